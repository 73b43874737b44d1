#include "kernels/ir/builder.hpp"

#include <algorithm>
#include <bit>

namespace whitecap::kernels {

Value& Builder::place_of(const Instruction& instruction) {
  auto hash = static_cast<std::uint64_t>(instruction.op);
  const auto mix = [&](std::uint64_t word) { hash = (std::rotl(hash, 29) ^ word) * 0x9e3779b97f4a7c15; };
  for_each_use(instruction, mix);
  mix(instruction.immediate);
  mix(std::bit_cast<std::uint64_t>(instruction.number));
  for (std::size_t place = hash >> 32;; ++place) {
    Value& known = known_[place & (known_.size() - 1)];
    if (known == no_value || code_[known] == instruction) return known;
  }
}

// A table is read anew after a barrier too: keeping its entries for a later stage would cost registers.
bool Builder::still_holds(Value earlier) const {
  const Instruction& instruction = code_[earlier];
  if (instruction.op != Op::load) return true;
  return earlier > (buffers_[instruction.buffer].space == Space::constant ? last_barrier_ : last_effect_);
}

Value Builder::emit(const Instruction& instruction) {
  const auto value = static_cast<Value>(code_.size());
  if (has_effect(instruction.op)) {
    last_effect_ = value;
    if (instruction.op == Op::barrier || instruction.op == Op::deliver) last_barrier_ = value;
  } else {
    if (2 * code_.size() >= known_.size()) {
      known_.assign(8 * std::bit_floor(code_.size()), no_value);
      for (Value earlier = 0; earlier < value; ++earlier) place_of(code_[earlier]) = earlier;
    }
    Value& known = place_of(instruction);
    if (known != no_value && still_holds(known)) return known;
    known = value;
  }
  bool same_everywhere = instruction.op != Op::thread;
  for_each_use(instruction, [&](Value use) { same_everywhere = same_everywhere && uniform_[use]; });
  code_.push_back(instruction);
  uniform_.push_back(same_everywhere);
  return value;
}

Value Builder::integer(std::int64_t value) {
  return emit({.op = Op::integer, .type = Type::integer, .immediate = value, .low = value, .high = value});
}

std::uint8_t Builder::declare(const Buffer& buffer) {
  const auto found = std::find_if(buffers_.begin(), buffers_.end(), [&](const Buffer& other) {
    return other.space == buffer.space && other.scalar == buffer.scalar && other.pointer == buffer.pointer;
  });
  const auto number = static_cast<std::uint8_t>(found - buffers_.begin());
  if (found == buffers_.end()) buffers_.push_back(buffer);
  return number;
}

void Builder::finish(Program& program) const {
  std::vector<bool> live(code_.size());
  for (std::size_t i = code_.size(); i-- > 0;) {
    if (has_effect(code_[i].op)) live[i] = true;
    if (live[i]) for_each_use(code_[i], [&](Value use) { live[use] = true; });
  }
  std::vector<Value> renamed(code_.size(), no_value);
  program.buffers = buffers_;
  program.code.clear();
  program.code.reserve(std::ranges::count(live, true));
  for (std::size_t i = 0; i < code_.size(); ++i) {
    if (!live[i]) continue;
    renamed[i] = static_cast<Value>(program.code.size());
    for_each_use(program.code.emplace_back(code_[i]), [&](Value& use) { use = renamed[use]; });
  }
}

}  // namespace whitecap::kernels

// Schedules a program's instructions, and places the waits of its clusters.
#include "kernels/ir/lowering.hpp"

#include <utility>

#include "kernels/ir/builder.hpp"

namespace whitecap::kernels {
namespace {

/// Copies a program's instructions in another order, or with new ones between them.
class Copy {
 public:
  explicit Copy(const Program& program) : from_(program), to_(program), renamed_(program.code.size()) {
    to_.code.clear();
  }

  void add(const Instruction& instruction) { to_.code.push_back(instruction); }

  void copy(std::size_t position) {
    renamed_[position] = static_cast<Value>(to_.code.size());
    for_each_use(to_.code.emplace_back(from_.code[position]), [&](Value& use) { use = renamed_[use]; });
  }

  Program take() { return std::move(to_); }

 private:
  const Program& from_;
  Program to_;
  std::vector<Value> renamed_;
};

}  // namespace

Phase phase_of(const Program& program, const Instruction& instruction) {
  if (has_effect(instruction.op)) return Phase::effects;
  if (instruction.op != Op::load)
    return instruction.type == Type::real || instruction.op == Op::call ? Phase::arithmetic : Phase::indices;
  const Buffer& buffer = program.buffers[instruction.buffer];
  if (is_index(buffer.scalar)) return Phase::indices;
  return buffer.space == Space::constant ? Phase::arithmetic : Phase::loads;
}

Program scheduled(const Program& program) {
  const std::vector<Instruction>& code = program.code;
  Copy result(program);
  for (std::size_t begin = 0, end = 0; begin < code.size(); begin = end) {
    while (end < code.size() && !has_effect(code[end].op)) ++end;
    while (end < code.size() && has_effect(code[end].op)) ++end;
    for (const Phase phase : {Phase::indices, Phase::loads, Phase::arithmetic, Phase::effects}) {
      for (std::size_t i = begin; i < end; ++i) {
        if (phase_of(program, code[i]) == phase) result.copy(i);
      }
    }
  }
  return result.take();
}

Program with_split_barriers(const Program& program) {
  Copy result(program);
  bool has_read_shared = false;
  bool arrived = false;
  for (std::size_t i = 0; i < program.code.size(); ++i) {
    const Instruction& instruction = program.code[i];
    const bool meets = instruction.op == Op::barrier && instruction.immediate == 1;
    if ((instruction.owner != no_value || instruction.op == Op::deliver || meets) && std::exchange(arrived, false))
      result.add({.op = Op::await});
    if (instruction.op == Op::load && program.buffers[instruction.buffer].space == Space::shared)
      has_read_shared = true;
    if (meets) {
      result.add({.op = Op::arrive, .immediate = has_read_shared ? 1 : 0});
      arrived = true;
    } else {
      result.copy(i);
    }
  }
  return result.take();
}

}  // namespace whitecap::kernels

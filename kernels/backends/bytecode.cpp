// Encodes a program for the GPU's interpreter: instructions become steps, and then values get words of the frame.
//
// Every real operation becomes a fused multiply-add with the same bits: a + b is a · 1 + b, and a · b is a · b − 0.
// The two halves of a butterfly differ only in their factor's sign, so they share one step and read their operands
// once.
#include "kernels/backends/bytecode.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <span>
#include <utility>
#include "kernels/ir/routines.hpp"

namespace whitecap::kernels::bytecode {
namespace {

static_assert(sizeof(Bundle) == 32 && max_frame_words < absent);
static_assert(std::tuple_size_v<decltype(Arguments::pointers)> <= shared_memory);

constexpr std::int64_t narrow = std::numeric_limits<std::int32_t>::max();

/// What the steps of one bundle have in common.
struct Kind {
  Action action = Action::end;
  std::uint8_t pointer = 0;
  Scalar scalar = Scalar::f32;
  std::uint8_t wide = 0;

  bool operator==(const Kind&) const = default;
};

/// A step whose operands and results still number values, not words.
struct UnplacedStep {
  Kind kind;
  std::int64_t immediate = 0;
  Value a = no_value;
  Value b = no_value;
  Value c = no_value;
  Value d = no_value;
  Value d2 = no_value;
};

bool is_store(Action action) { return action == Action::store_reals || action == Action::store; }
bool is_ordered(Action action) { return is_store(action) || action >= Action::block_barrier; }

class Lowering {
 public:
  explicit Lowering(const Program& program) : program_(program), values_(program.code.size(), no_value) {
    drafts.reserve(program.code.size());
    for (std::size_t i = 0; i < program.code.size(); ++i) values_[i] = lower(program.code[i]);
    for (int twice = 0; twice < 2; ++twice) emit({{Action::end}});
  }

  std::vector<UnplacedStep> drafts;
  std::vector<int> words;  ///< Of each value: 1 or 2.

 private:
  [[nodiscard]] const Instruction& code(Value value) const { return program_.code[value]; }
  [[nodiscard]] int real_words() const { return size_of(program_.precision) / 4; }

  [[nodiscard]] int words_of(const Instruction& instruction) const {
    if (instruction.type == Type::real) return real_words();
    return instruction.type == Type::integer && is_wide(instruction) ? 2 : 1;
  }

  [[nodiscard]] std::int64_t bits_of(double number) const {
    if (program_.precision == Scalar::f64) return std::bit_cast<std::int64_t>(number);
    return std::bit_cast<std::uint32_t>(static_cast<float>(number));
  }

  Value new_value(int size) {
    words.push_back(size);
    return static_cast<Value>(words.size()) - 1;
  }

  /// Stores wait until they fill a bundle, or until another access or a barrier comes.
  void emit(UnplacedStep draft) {
    const Action action = draft.kind.action;
    const auto bit = [&](Value value, int flag) { return value != no_value && words[value] == 2 ? flag : 0; };
    if (action >= Action::load_reals)
      draft.kind.wide = bit(draft.a, wide_a) | bit(draft.b, wide_b) | bit(draft.d, wide_d);
    const bool follows_stores = is_ordered(action) || action == Action::load_reals || action == Action::load;
    if (std::ssize(stores_) == bundle_steps || (follows_stores && !stores_.empty() && stores_[0].kind != draft.kind)) {
      drafts.insert(drafts.end(), stores_.begin(), stores_.end());
      stores_.clear();
    }
    (action == Action::store_reals ? stores_ : drafts).push_back(draft);
  }

  Value compute(UnplacedStep draft, int size) {
    draft.d = new_value(size);
    emit(draft);
    return draft.d;
  }

  [[nodiscard]] bool is_constant(Value value) const {
    return code(value).op == Op::integer || code(value).op == Op::real;
  }

  /// A constant is made again for each use, so it holds no word in between.
  Value use(Value value) {
    if (value == no_value) return no_value;
    if (!is_constant(value)) return values_[value];
    const Instruction& constant = code(value);
    const std::int64_t bits = constant.op == Op::real ? bits_of(constant.number) : constant.immediate;
    return compute({{Action::constant}, bits}, words_of(constant));
  }

  /// factor · a + b
  Value butterfly(double factor, Value a, Value b) {
    const UnplacedStep draft{{Action::butterfly}, bits_of(factor), use(a), use(b)};
    constexpr std::size_t reach = 6;
    for (std::size_t back = 1; back <= std::min(reach, drafts.size()); ++back) {
      UnplacedStep& other = drafts[drafts.size() - back];
      if (other.kind == draft.kind && other.a == draft.a && other.b == draft.b && other.d2 == no_value &&
          other.immediate == bits_of(-factor))
        return other.d2 = new_value(real_words());
    }
    return compute(draft, real_words());
  }

  /// ±a · b ± c
  Value multiply_add(Value a, Value b, Value c, std::int64_t signs) {
    if (is_constant(a)) std::swap(a, b);
    if (is_constant(b) && (signs & negate_addend) == 0)
      return butterfly(signs == negate_product ? -code(b).number : code(b).number, a, c);
    return compute({{Action::multiply_add}, signs, use(a), use(b), use(c)}, real_words());
  }

  Value binary(Action action, const Instruction& instruction) {
    Value a = instruction.operands[0];
    Value b = instruction.operands[1];
    if (action != Action::less && is_constant(a)) std::swap(a, b);
    UnplacedStep draft{.kind = {action}, .a = use(a)};
    if (is_constant(b)) {
      draft.immediate = code(b).immediate;
    } else {
      draft.b = use(b);
    }
    return compute(draft, words_of(instruction));
  }

  /// Returns a load's first scalar; the others follow it.
  Value access(const Instruction& instruction) {
    const Buffer& buffer = program_.buffers[instruction.buffer];
    const bool load = instruction.op == Op::load;
    Value address = instruction.address == no_value ? compute({{Action::constant}}, 1) : use(instruction.address);
    std::int64_t offset = instruction.immediate;
    if (std::abs(offset) > narrow - instruction.width)
      address = compute({{Action::add}, std::exchange(offset, 0), address}, 2);

    const auto first = static_cast<Value>(words.size());
    for (int part = 0; load && part < instruction.width; ++part)
      new_value(buffer.scalar == Scalar::index ? 1 : real_words());
    const auto scalar = [&](int part) {
      return part >= instruction.width ? no_value : load ? first + part : use(instruction.operands[part]);
    };
    const bool reals = buffer.scalar == program_.precision;
    const Kind kind{load ? (reals ? Action::load_reals : Action::load) : (reals ? Action::store_reals : Action::store),
                    buffer.space == Space::shared ? shared_memory : static_cast<std::uint8_t>(buffer.pointer),
                    buffer.scalar};
    for (int part = 0; part < instruction.width; part += 2) {
      emit({kind, offset + part, address, use(instruction.guard),
            program_.cluster > 1 ? use(instruction.owner) : no_value, scalar(part), scalar(part + 1)});
    }
    return first;
  }

  Value lower(const Instruction& instruction) {
    const Values& x = instruction.operands;
    const auto plain = [&](Action action) {
      return compute({{action}, instruction.immediate, use(x[0]), use(x[1]), use(x[2])}, words_of(instruction));
    };
    switch (instruction.op) {
      case Op::thread:
        return plain(Action::thread);
      case Op::rank:
        return plain(Action::rank);
      case Op::cluster:
        return plain(Action::cluster);
      case Op::integer_argument:
        return plain(Action::integer_argument);
      case Op::real_argument:
        return plain(Action::real_argument);
      case Op::scale:
        return plain(Action::scale);
      case Op::quotient:
        return plain(Action::quotient);
      case Op::convert:
        return plain(Action::convert);
      case Op::function:
        return plain(Action::function);
      case Op::add:
        return binary(Action::add, instruction);
      case Op::minimum:
        return binary(Action::minimum, instruction);
      case Op::less:
        return binary(Action::less, instruction);
      case Op::both:
        return binary(Action::both, instruction);
      case Op::negate:
        return butterfly(-1, x[0], no_value);
      case Op::sum:
        return butterfly(1, x[1], x[0]);
      case Op::difference:
        return butterfly(-1, x[1], x[0]);
      case Op::product:
        return multiply_add(x[0], x[1], no_value, 0);
      case Op::fma:
        return multiply_add(x[0], x[1], x[2], instruction.immediate);
      case Op::load:
      case Op::store:
        return access(instruction);
      case Op::part:
        return values_[x[0]] + static_cast<Value>(instruction.immediate);
      case Op::barrier:
      case Op::deliver: {
        const bool whole_cluster = instruction.op == Op::deliver || instruction.immediate == 1;
        emit({{whole_cluster && program_.cluster > 1 ? Action::cluster_barrier : Action::block_barrier}});
        return no_value;
      }
      case Op::integer:
      case Op::real:
      case Op::call:
      case Op::retire:
      case Op::prefetch:
      case Op::arrive:
      case Op::await:
        break;
    }
    return no_value;
  }

  const Program& program_;
  std::vector<Value> values_;  ///< Of each instruction.
  std::vector<UnplacedStep> stores_;
};

/// Drafts in the order in which they run, with where each bundle or lone step ends.
struct Bundles {
  std::vector<UnplacedStep> drafts;
  std::vector<std::size_t> ends;
};

/// Fills each bundle with the next drafts of its kind whose operands exist. Loads also bring forward the integer steps
/// that make their addresses and guards, and they pass no store or barrier. Stores pass nothing.
Bundles bundled(const std::vector<UnplacedStep>& drafts, std::size_t values) {
  constexpr std::size_t reach = 24;  // Looking further would keep more values alive.
  Bundles result;
  result.drafts.reserve(drafts.size());
  std::vector<char> taken(drafts.size());
  std::vector<char> made(values);
  const auto is_ready = [&](const UnplacedStep& draft) {
    return std::ranges::all_of(std::array{draft.a, draft.b, draft.c},
                               [&](Value v) { return v == no_value || made[v]; });
  };
  const auto emit = [&](std::span<const std::size_t> members) {
    for (const std::size_t member : members) {
      taken[member] = 1;
      const UnplacedStep& draft = result.drafts.emplace_back(drafts[member]);
      for (const Value value : {draft.d, draft.d2}) {
        if (value != no_value) made[value] = 1;
      }
    }
    result.ends.push_back(result.drafts.size());
  };

  std::vector<std::size_t> members;
  for (std::size_t first = 0; first < drafts.size(); ++first) {
    if (taken[first]) continue;
    const Kind kind = drafts[first].kind;
    const bool loads = kind.action == Action::load_reals;
    members.assign(1, first);
    const std::size_t end = is_bundled(kind.action) ? std::min(first + reach, drafts.size()) : first;
    for (std::size_t i = first + 1; i < end && std::ssize(members) < bundle_steps; ++i) {
      const UnplacedStep& draft = drafts[i];
      const Action action = draft.kind.action;
      if ((loads && is_ordered(action)) || (is_store(kind.action) && draft.kind != kind)) break;
      if (taken[i] || !is_ready(draft)) continue;
      if (draft.kind == kind) members.push_back(i);
      if (loads && action >= Action::constant && action <= Action::quotient) emit({&i, 1});
    }
    emit(members);
  }
  return result;
}

/// Hands out the lowest free words, which keeps the part of a frame that is in use small.
class Frame {
 public:
  /// Negative if the frame is full.
  int take(int words) {
    constexpr std::uint64_t even_bits = 0x5555555555555555;
    for (std::size_t i = 0; i < taken_.size(); ++i) {
      const std::uint64_t starts = words == 1 ? ~taken_[i] : ~taken_[i] & ~taken_[i] >> 1 & even_bits;
      if (starts == 0) continue;
      const int first = static_cast<int>(64 * i) + std::countr_zero(starts);
      size_ = std::max(size_, first + words);
      toggle(first, words);
      return size_ <= max_frame_words ? first : -1;
    }
    return -1;
  }

  void give_back(int first, int words) { toggle(first, words); }
  [[nodiscard]] int size() const { return size_; }

 private:
  void toggle(int first, int words) { taken_[first / 64] ^= std::uint64_t{words == 1 ? 1U : 3U} << first % 64; }

  std::array<std::uint64_t, (max_frame_words + 63) / 64> taken_{};
  int size_ = 0;
};

/// Writes the bundle of these drafts, whose values lie at `places`, and its immediates.
void write_bundle(std::byte* start, std::span<const UnplacedStep> drafts, const std::vector<int>& places,
                  Scalar precision) {
  const auto place = [&](Value value) { return value == no_value ? absent : static_cast<std::uint8_t>(places[value]); };
  const auto [action, pointer, scalar, wide] = drafts[0].kind;
  const std::size_t each = !is_bundled(action) ? 8 : action == Action::butterfly ? size_of(precision) : 4;
  Bundle bundle{action, pointer, scalar, wide};
  for (std::size_t i = 0; i < (is_bundled(action) ? bundle_steps : 1); ++i) {
    const UnplacedStep& draft = drafts[std::min(i, drafts.size() - 1)];
    bundle.c[i] = place(draft.c);
    bundle.places[i] = {place(draft.a), place(draft.b), place(draft.d), place(draft.d2)};
    std::memcpy(start + sizeof bundle + i * each, &draft.immediate, each);
  }
  std::memcpy(start, &bundle, sizeof bundle);
}

}  // namespace

std::optional<Code> encode(const Program& program) {
  if (calls(program)) return std::nullopt;
  const Lowering lowering(program);
  const auto [drafts, ends] = bundled(lowering.drafts, lowering.words.size());
  std::vector<std::size_t> last_use(lowering.words.size());
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    for (const Value value : {drafts[i].a, drafts[i].b, drafts[i].c, drafts[i].d, drafts[i].d2}) {
      if (value != no_value) last_use[value] = i;
    }
  }

  const std::size_t bundle_bytes = sizeof(Bundle) + std::size_t{bundle_steps} * size_of(program.precision);
  Code code{std::vector<std::byte>(ends.size() * bundle_bytes)};
  Frame frame;
  std::vector<int> places(lowering.words.size());
  for (std::size_t begin = 0; const std::size_t end : ends) {
    const std::span together = std::span(drafts).subspan(begin, end - begin);
    begin = end;
    const auto drop_if_dead = [&](Value value) {
      if (value == no_value || last_use[value] >= end) return;
      frame.give_back(places[value], lowering.words[value]);
      last_use[value] = SIZE_MAX;
    };
    // All operands are read before anything is written, so results may take their words.
    for (const UnplacedStep& draft : together) {
      for (const Value operand : {draft.a, draft.b, draft.c}) drop_if_dead(operand);
    }
    for (const UnplacedStep& draft : together) {
      for (const Value result : {draft.d, draft.d2}) {
        if (result == no_value || is_store(draft.kind.action)) continue;
        places[result] = frame.take(lowering.words[result]);
        if (places[result] < 0) return std::nullopt;
      }
    }
    for (const UnplacedStep& draft : together) {
      for (const Value value : {draft.d, draft.d2}) drop_if_dead(value);
    }
    write_bundle(&code.bytes[code.bundles++ * bundle_bytes], together, places, program.precision);
  }
  code.frame_words = frame.size();
  return code;
}

}  // namespace whitecap::kernels::bytecode

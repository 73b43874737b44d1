// The interpreter's steps, each written once as a plain loop and compiled for every instruction set.
#include "kernels/backends/interpreter_steps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

#include "kernels/ir/functions.hpp"
#include "whitecap/device/half.hpp"

namespace whitecap::kernels {

InstructionSet best_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    return InstructionSet::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return InstructionSet::avx2;
#endif
  return InstructionSet::baseline;
}

InstructionSet allowed_instruction_set() {
  const char* const variable = std::getenv("WHITECAP_SIMD");
  const std::string cap = variable == nullptr ? "" : variable;
  if (cap.empty() || cap == "avx512") return best_instruction_set();
  if (cap == "avx2") return std::min(InstructionSet::avx2, best_instruction_set());
  if (cap == "portable") return InstructionSet::baseline;
  throw std::invalid_argument("WHITECAP_SIMD is '" + cap + "', not avx512, avx2 or portable");
}

namespace interpreter {
namespace {

using Signed = std::int64_t;
using Unsigned = std::uint64_t;  // Padding lanes hold any number, so sums and products must be free to wrap.

#ifdef __x86_64__
template <Loop Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Step& step, const Chunk& chunk) {
  Body(step, chunk);
}

template <Loop Body>
[[gnu::target("avx512f,avx512dq,avx512bw,avx512vl,fma"), gnu::flatten]] void with_avx512(const Step& step,
                                                                                         const Chunk& chunk) {
  Body(step, chunk);
}
#endif

template <Loop Body>
Loop compiled_for([[maybe_unused]] InstructionSet instructions) {
#ifdef __x86_64__
  if (instructions == InstructionSet::avx512) return with_avx512<Body>;
  if (instructions == InstructionSet::avx2) return with_avx2<Body>;
#endif
  // GCC 12 fails to instantiate a template argument that nothing calls.
  return [](const Step& step, const Chunk& chunk) { Body(step, chunk); };
}

template <class T>
T* row(const Step& step, const Chunk& chunk, std::size_t index) {
  return reinterpret_cast<T*>(chunk.frame + step.rows[index]);
}

// Arithmetic.

template <class Each, class Result, class... Operand>
void map(Each function, Result* __restrict result, const Operand* __restrict... operands) {
  for (int i = 0; i < lanes; ++i) result[i] = static_cast<Result>(function(operands[i]...));
}

template <auto Each, class Result, class... Operand>
void each(const Step& step, const Chunk& chunk) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    map([](Operand... x) { return Each(x...); }, row<Result>(step, chunk, 0), row<Operand>(step, chunk, Index + 1)...);
  }
  (std::index_sequence_for<Operand...>{});
}

template <class T, class From>
void fill(const Step& step, const Chunk& chunk, From value) {
  std::fill_n(row<T>(step, chunk, 0), lanes, static_cast<T>(value));
}

void integer(const Step& step, const Chunk& chunk) { fill<Signed>(step, chunk, step.immediate); }
void cluster(const Step& step, const Chunk& chunk) { fill<Signed>(step, chunk, chunk.cluster); }

void integer_argument(const Step& step, const Chunk& chunk) {
  fill<Signed>(step, chunk, chunk.arguments->integers[step.immediate]);
}

template <class Real>
void real(const Step& step, const Chunk& chunk) {
  fill<Real>(step, chunk, std::bit_cast<double>(step.immediate));
}

template <class Real>
void real_argument(const Step& step, const Chunk& chunk) {
  const Arguments& given = *chunk.arguments;
  fill<Real>(step, chunk,
             static_cast<Real>(sizeof(Real) == 8 ? given.reals[step.immediate] : given.single_reals[step.immediate]));
}

void lane(const Step& step, const Chunk& chunk) {
  auto* result = row<Signed>(step, chunk, 0);
  for (int i = 0; i < lanes; ++i) result[i] = chunk.first_lane + i;
}

void scale(const Step& step, const Chunk& chunk) {
  const auto factor = static_cast<Unsigned>(step.immediate);
  map([=](Unsigned a) { return a * factor; }, row<Unsigned>(step, chunk, 0), row<Unsigned>(step, chunk, 1));
}

void quotient(const Step& step, const Chunk& chunk) {
  const auto divisor = static_cast<Unsigned>(step.immediate);
  auto* result = row<Unsigned>(step, chunk, 0);
  const auto* dividend = row<Unsigned>(step, chunk, 1);
  const int bits = std::bit_width(divisor - 1);
  if (std::has_single_bit(divisor)) return map([=](Unsigned a) { return a >> bits; }, result, dividend);

  Unsigned any = divisor;
  for (int i = 0; i < lanes; ++i) any |= dividend[i];
  if (any >> 31 != 0) return map([=](Unsigned a) { return a / divisor; }, result, dividend);
  // Vector units do not divide integers. Below 2³¹ a rounded-up reciprocal is exact (Granlund and Montgomery, 1994).
  const Unsigned reciprocal = (Unsigned{1} << (31 + bits)) / divisor + 1;
  map([=](Unsigned a) { return a * reciprocal >> (31 + bits); }, result, dividend);
}

Signed smaller(Signed a, Signed b) { return std::min(a, b); }

template <class Real, std::int64_t Signs>
Real fused(Real a, Real b, Real c) {
  return std::fma((Signs & negate_product) != 0 ? -a : a, b, (Signs & negate_addend) != 0 ? -c : c);
}

template <class Real, Function Applied, std::size_t... Operand>
void apply(const Step& step, const Chunk& chunk, std::index_sequence<Operand...> /*operands*/) {
  map(
      [](auto... x) {
        const std::array<Real, 3> all{x...};
        return evaluate(Applied, all[0], all[1], all[2]);
      },
      row<Real>(step, chunk, 0), row<const Real>(step, chunk, Operand + 1)...);
}

template <class Real, Function Applied>
void function(const Step& step, const Chunk& chunk) {
  apply<Real, Applied>(step, chunk, std::make_index_sequence<arity(Applied)>{});
}

template <class Real, std::size_t... Number>
Loop function_loop(std::int64_t number, InstructionSet set, std::index_sequence<Number...> /*all*/) {
  return std::array{compiled_for<function<Real, static_cast<Function>(Number)>>...}.at(number)(set);
}

template <class Real>
Loop compute_in(const Instruction& instruction, InstructionSet set) {
  switch (instruction.op) {
    case Op::integer:
      return compiled_for<integer>(set);
    case Op::thread:
      return compiled_for<lane>(set);
    case Op::cluster:
      return compiled_for<cluster>(set);
    case Op::integer_argument:
      return compiled_for<integer_argument>(set);
    case Op::add:
      return compiled_for<each<std::plus{}, Unsigned, Unsigned, Unsigned>>(set);
    case Op::scale:
      return compiled_for<scale>(set);
    case Op::quotient:
      return compiled_for<quotient>(set);
    case Op::minimum:
      return compiled_for<each<smaller, Signed, Signed, Signed>>(set);
    case Op::less:
      return compiled_for<each<std::less{}, Signed, Signed, Signed>>(set);
    case Op::both:
      return compiled_for<each<std::bit_and{}, Signed, Signed, Signed>>(set);
    case Op::real:
      return compiled_for<real<Real>>(set);
    case Op::real_argument:
      return (instruction.type == Type::integer ? compiled_for<real_argument<Signed>>
                                                : compiled_for<real_argument<Real>>)(set);
    case Op::negate:
      return compiled_for<each<std::negate{}, Real, Real>>(set);
    case Op::sum:
      return compiled_for<each<std::plus{}, Real, Real, Real>>(set);
    case Op::difference:
      return compiled_for<each<std::minus{}, Real, Real, Real>>(set);
    case Op::product:
      return compiled_for<each<std::multiplies{}, Real, Real, Real>>(set);
    case Op::fma:
      return std::array{compiled_for<each<fused<Real, 0>, Real, Real, Real, Real>>,
                        compiled_for<each<fused<Real, 1>, Real, Real, Real, Real>>,
                        compiled_for<each<fused<Real, 2>, Real, Real, Real, Real>>,
                        compiled_for<each<fused<Real, 3>, Real, Real, Real, Real>>}
          .at(instruction.immediate)(set);
    case Op::function:
      return function_loop<Real>(instruction.immediate, set, std::make_index_sequence<function_count>{});
    case Op::convert:
      return compiled_for<each<std::identity{}, Real, Signed>>(set);
    default:
      throw std::logic_error("the interpreter has no loop for this operation");
  }
}

template <class Real>
void call_routine(const Step& step, const Chunk& chunk) {
  for (int i = 0; i < lanes; ++i) {
    std::array<double, 2> element{};
    if (i < chunk.present && row<Signed>(step, chunk, 2)[i] != 0) {
      std::array<Signed, hook_indices> index{};
      for (int k = 0; k < hook_indices; ++k) index[k] = row<Signed>(step, chunk, 5 + k)[i];
      element = {row<Real>(step, chunk, 3)[i], row<Real>(step, chunk, 4)[i]};
      chunk.arguments->hooks.call(step.immediate, element.data(), index.data());
    }
    for (const int part : {0, 1}) row<Real>(step, chunk, part)[i] = static_cast<Real>(element[part]);
  }
}

// Memory.

/// How a group of lanes touches memory.
enum class Pattern : std::uint8_t { idle, adjacent, same, scattered, guarded };

/// The lanes of a group: a vector's worth, which is the run that the planner keeps contiguous.
template <class Bits>
constexpr int group = sizeof(Bits) == 8 ? 8 : 16;

struct Patterns {
  std::array<Pattern, lanes / 8> patterns;
  std::array<std::uint16_t, lanes / 8> active;  ///< A bit a lane.
};
static_assert(sizeof(Patterns) <= route_bytes);

template <int Group, bool Guarded>
void find_route(const Step& step, const Chunk& chunk) {
  Patterns& route = *row<Patterns>(step, chunk, 0);
  const auto width = static_cast<Unsigned>(step.immediate);
  for (int g = 0, first = 0; first < lanes; ++g, first += Group) {
    const Unsigned* address = row<Unsigned>(step, chunk, 1) + first;
    Unsigned active = (1U << std::clamp(chunk.present - first, 0, Group)) - 1;
    if constexpr (Guarded) {
      const Unsigned* guard = row<Unsigned>(step, chunk, 2) + first;
      Unsigned allowed = 0;
      for (Unsigned i = 0; i < Group; ++i) allowed |= guard[i] << i;
      active &= allowed;
    }
    Unsigned differs = 0;
    Unsigned strays = 0;
    for (Unsigned i = 0; i < Group; ++i) {
      differs |= address[i] - address[0];
      strays |= address[i] - address[0] - i * width;
    }
    Pattern pattern = Pattern::scattered;
    if (differs == 0) pattern = Pattern::same;
    if (strays == 0) pattern = Pattern::adjacent;
    if (active != (1U << Group) - 1) pattern = active == 0 ? Pattern::idle : Pattern::guarded;
    route.patterns[g] = pattern;
    route.active[g] = static_cast<std::uint16_t>(active);
  }
}

/// A chunk's load or store. Its elements pass through a run in which they are interleaved as in memory, so that each
/// takes one move. The run is shuffled apart or together as a whole: done a group at a time, that is not vectorised,
/// and a vector read so soon after the scattered writes would wait for them.
template <class Bits, int Width>
class Transfer {
 public:
  Transfer(const Step& step, const Chunk& chunk)
      : route_(*row<Patterns>(step, chunk, Width + 1)),
        address_(row<Signed>(step, chunk, Width)),
        memory_(chunk.memory[step.pointer]),
        immediate_(step.immediate) {}

  void read(Bits* __restrict run) const {
    for_each_group([&](int first, Pattern pattern, unsigned active) {
      Bits* const part = run + first * Width;
      const auto read_lane = [&](int i) { std::memcpy(part + i * Width, place(first + i), element_bytes); };
      if (pattern == Pattern::adjacent) {
        std::memcpy(part, place(first), count * element_bytes);
      } else if (pattern == Pattern::same) {
        for (int i = 0; i < count; ++i) std::memcpy(part + i * Width, place(first), element_bytes);
      } else if (pattern == Pattern::scattered) {
        for (int i = 0; i < count; ++i) read_lane(i);
      } else {
        std::fill_n(part, count * Width, 0);
        for (; active != 0; active &= active - 1) read_lane(std::countr_zero(active));
      }
    });
  }

  void write(const Bits* __restrict run) const {
    for_each_group([&](int first, Pattern pattern, unsigned active) {
      const Bits* const part = run + first * Width;
      const auto write_lane = [&](int i) { std::memcpy(place(first + i), part + i * Width, element_bytes); };
      if (pattern == Pattern::adjacent) {
        std::memcpy(place(first), part, count * element_bytes);
      } else if (pattern == Pattern::scattered) {
        for (int i = 0; i < count; ++i) write_lane(i);
      } else {
        for (; active != 0; active &= active - 1) write_lane(std::countr_zero(active));
      }
    });
  }

 private:
  static constexpr int count = group<Bits>;
  static constexpr std::size_t element_bytes = Width * sizeof(Bits);

  template <class Visit>
  void for_each_group(const Visit& visit) const {
#pragma GCC unroll 1
    for (int g = 0; g < lanes / count; ++g) visit(g * count, route_.patterns[g], route_.active[g]);
  }

  [[nodiscard]] std::byte* place(int lane) const {
    return memory_ + (address_[lane] + immediate_) * Signed{sizeof(Bits)};
  }

  const Patterns& route_;
  const Signed* address_;
  std::byte* memory_;
  std::int64_t immediate_;
};

template <class Bits, class... Part>
void shuffle_apart(const Bits* __restrict run, Part* __restrict... parts) {
  for (int i = 0; i < lanes; ++i) ((parts[i] = *run++), ...);
}

template <class Bits, class... Part>
void shuffle_together(Bits* __restrict run, const Part* __restrict... parts) {
  for (int i = 0; i < lanes; ++i) ((*run++ = parts[i]), ...);
}

template <class Bits, int Width, Op Direction>
void move(const Step& step, const Chunk& chunk) {
  const Transfer<Bits, Width> transfer(step, chunk);
  if constexpr (Width == 1) {
    Bits* const run = row<Bits>(step, chunk, 0);
    return Direction == Op::load ? transfer.read(run) : transfer.write(run);
  }
  alignas(64) std::array<Bits, std::size_t{lanes} * Width> run;
  [&]<std::size_t... Part>(std::index_sequence<Part...>) {
    if constexpr (Direction == Op::load) {
      transfer.read(run.data());
      shuffle_apart(run.data(), row<Bits>(step, chunk, Part)...);
    } else {
      shuffle_together(run.data(), row<Bits>(step, chunk, Part)...);
      transfer.write(run.data());
    }
  }
  (std::make_index_sequence<Width>{});
}

template <class Bits, Op Direction>
Loop move_of(int width, InstructionSet set) {
  if constexpr (sizeof(Bits) < 8) {
    if (width == 4) return compiled_for<move<Bits, 4, Direction>>(set);
  }
  return width == 2 ? compiled_for<move<Bits, 2, Direction>>(set) : compiled_for<move<Bits, 1, Direction>>(set);
}

template <Op Direction>
Loop move_of(Scalar scalar, int width, InstructionSet set) {
  if (size_of(scalar) == 1) return move_of<std::uint8_t, Direction>(width, set);
  if (size_of(scalar) == 2) return move_of<std::uint16_t, Direction>(width, set);
  if (size_of(scalar) == 4) return move_of<std::uint32_t, Direction>(width, set);
  return move_of<std::uint64_t, Direction>(width, set);
}

template <class Real>
Loop widen_to(Scalar scalar, InstructionSet set) {
  switch (scalar) {
    case Scalar::f32:
      return compiled_for<each<std::identity{}, Real, float>>(set);
    case Scalar::f64:
      return compiled_for<each<std::identity{}, Real, double>>(set);
    case Scalar::f16:
      return compiled_for<each<half::from_f16, Real, std::uint16_t>>(set);
    case Scalar::bf16:
      return compiled_for<each<half::from_bf16, Real, std::uint16_t>>(set);
    case Scalar::index:
      return compiled_for<each<std::identity{}, Signed, std::int32_t>>(set);
    case Scalar::wide_index:
      return nullptr;
    case Scalar::i8:
      return compiled_for<each<std::identity{}, Real, std::int8_t>>(set);
    case Scalar::i16:
      return compiled_for<each<std::identity{}, Real, std::int16_t>>(set);
    case Scalar::i32:
      return compiled_for<each<std::identity{}, Real, std::int32_t>>(set);
    case Scalar::i64:
      return compiled_for<each<std::identity{}, Real, std::int64_t>>(set);
    case Scalar::u8:
      break;
  }
  return compiled_for<each<std::identity{}, Real, std::uint8_t>>(set);
}

/// Padding lanes hold any number, which a plain conversion may not be given.
template <class Real>
std::uint8_t to_byte(Real x) {
  return x >= 0 && x <= 255 ? static_cast<std::uint8_t>(x) : 0;
}

template <class Real>
Loop narrow_from(Scalar scalar, InstructionSet set) {
  if (scalar == Scalar::f16) return compiled_for<each<half::to_f16, std::uint16_t, Real>>(set);
  if (scalar == Scalar::bf16) return compiled_for<each<half::to_bf16, std::uint16_t, Real>>(set);
  if (scalar == Scalar::index) return compiled_for<each<std::identity{}, std::int32_t, Signed>>(set);
  if (scalar == Scalar::u8) return compiled_for<each<to_byte<Real>, std::uint8_t, Real>>(set);
  if (scalar == Scalar::f64) return compiled_for<each<std::identity{}, double, Real>>(set);
  return compiled_for<each<std::identity{}, float, Real>>(set);
}

}  // namespace

Loop Loops::compute(const Instruction& instruction) const {
  return precision == Scalar::f64 ? compute_in<double>(instruction, instructions)
                                  : compute_in<float>(instruction, instructions);
}

Loop Loops::call() const { return precision == Scalar::f64 ? call_routine<double> : call_routine<float>; }

Loop Loops::route(Scalar scalar, bool guarded) const {
  constexpr int few = group<std::uint64_t>;
  constexpr int many = group<std::uint32_t>;
  if (size_of(scalar) == 8) {
    return (guarded ? compiled_for<find_route<few, true>> : compiled_for<find_route<few, false>>)(instructions);
  }
  return (guarded ? compiled_for<find_route<many, true>> : compiled_for<find_route<many, false>>)(instructions);
}

Loop Loops::load(Scalar scalar, int width) const { return move_of<Op::load>(scalar, width, instructions); }

Loop Loops::store(Scalar scalar, int width) const { return move_of<Op::store>(scalar, width, instructions); }

Loop Loops::widen(Scalar scalar) const {
  if (scalar == precision) return nullptr;
  return (precision == Scalar::f64 ? widen_to<double> : widen_to<float>)(scalar, instructions);
}

Loop Loops::narrow(Scalar scalar) const {
  if (scalar == precision) return nullptr;
  return (precision == Scalar::f64 ? narrow_from<double> : narrow_from<float>)(scalar, instructions);
}

}  // namespace interpreter
}  // namespace whitecap::kernels

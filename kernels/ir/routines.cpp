#include "kernels/ir/routines.hpp"

#include <algorithm>

#include "kernels/ir/memory.hpp"

namespace whitecap::kernels {

const RoutineFacts& facts_of(Routine routine) {
  // A hook's cost is a guess. What the others share is a block of Philox.
  static constexpr std::array<RoutineFacts, routine_count> all{{{"load_hook", 4},
                                                                {"store_hook", 4},
                                                                {"field_mode", 70, 2, 60},
                                                                {"uniform_f32", 4, 4, 60},
                                                                {"uniform_f64", 8, 4, 60},
                                                                {"normal_f32", 24, 4, 60},
                                                                {"normal_f64", 60, 4, 60}}};
  return all[routine];
}

bool calls(const Program& program, std::optional<Routine> routine) {
  return std::ranges::any_of(
      program.code, [&](const Instruction& i) { return i.op == Op::call && (!routine || i.immediate == *routine); });
}

Complex call(Builder& builder, Routine routine, const Complex& z, std::span<const Value> indices, const Flag& guard) {
  if (guard.never()) return {};
  Instruction instruction{.op = Op::call,
                          .width = 2,
                          .operands = {z.re.settle(builder), z.im.settle(builder)},
                          .guard = guard.value(),
                          .immediate = routine};
  std::ranges::copy(indices, instruction.operands.begin() + 2);
  const Value result = builder.emit(instruction);
  return {real_part(builder, result, 0), real_part(builder, result, 1)};
}

}  // namespace whitecap::kernels

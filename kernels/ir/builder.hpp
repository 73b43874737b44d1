// Collects a program's instructions, merging equal ones as they come and dropping dead ones at the end.
#pragma once

#include <vector>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels {

class Builder {
 public:
  Builder() { code_.reserve(usual_size); }

  /// The value of `instruction`, which is an earlier one's if that must be equal.
  Value emit(const Instruction& instruction);

  Value integer(std::int64_t value);

  /// Has later loads read their tables anew, which frees the registers that hold the entries.
  void forget_tables() { last_barrier_ = static_cast<Value>(code_.size()) - 1; }

  /// The number by which loads and stores name `buffer`.
  std::uint8_t declare(const Buffer& buffer);

  const Instruction& operator[](Value value) const { return code_[value]; }

  /// Whether a value is the same in all threads of a block.
  [[nodiscard]] bool uniform(Value value) const { return uniform_[value]; }

  /// Gives `program` the buffers, and the instructions on which a store or a barrier depends.
  void finish(Program& program) const;

 private:
  static constexpr std::size_t usual_size = 1 << 12;  ///< Of a program, so that few have to grow.

  /// The place in `known_` of an equal instruction, else a free one.
  Value& place_of(const Instruction& instruction);
  [[nodiscard]] bool still_holds(Value earlier) const;

  std::vector<Instruction> code_;
  std::vector<bool> uniform_;
  std::vector<Buffer> buffers_;
  std::vector<Value> known_ = std::vector<Value>(2 * usual_size, no_value);  ///< A hash table, at most half full.
  Value last_barrier_ = no_value;
  Value last_effect_ = no_value;
};

/// Calls `visit` on a reference to each value that `instruction` uses.
template <class AnyInstruction, class Visit>
void for_each_use(AnyInstruction& instruction, Visit visit) {
  for (auto& operand : instruction.operands) {
    if (operand != no_value) visit(operand);
  }
  for (auto* use : {&instruction.address, &instruction.guard, &instruction.owner}) {
    if (*use != no_value) visit(*use);
  }
}

constexpr bool has_effect(Op op) {
  return op == Op::store || op == Op::retire || op == Op::prefetch || op == Op::barrier || op == Op::deliver ||
         op == Op::arrive || op == Op::await;
}

}  // namespace whitecap::kernels

#include "plan/fusion/survey.hpp"

#include <algorithm>

#include "kernels/ir/routines.hpp"

namespace whitecap::plan::fusion {
namespace {

using namespace kernels;

/// Each digit is an integer argument, and the results go to shared memory.
Program program_of(const Formula& formula, const Sizes& sizes, int channels) {
  Builder builder;
  auto unknown = [&, count = 0]() mutable { return real_argument(builder, --count); };
  Signal values;
  for (int c = 0; c < channels; ++c) values.push_back({unknown(), unknown()});
  const auto at = [&](Digit digit) { return Index::given(builder, Op::integer_argument, sizes[digit] - 1, digit); };
  const auto store = [](const Array& array, const Index& address, const Complex& value, const Flag& guard) {
    array.store(address, value, guard);
  };
  const Array results(builder, {.space = Space::shared}, Array::Form::pairs);
  const auto reduce = [&](std::size_t /*number*/, const Complex& term, const Flag& guard) {
    results.store(0, term, guard);
  };
  for (const Complex& result : formula.emit({builder, at, values, true, true, store, reduce}))
    results.store(0, result, true);
  Program program;
  builder.finish(program);
  return program;
}

/// The program's integers, for those values of the digits.
std::vector<std::int64_t> integers_at(const Program& program, const Sizes& digits) {
  std::vector<std::int64_t> values;
  for (const Instruction& instruction : program.code) {
    const auto operand = [&](int k) { return values[instruction.operands[k]]; };
    const Op op = instruction.op;
    values.push_back(op == Op::integer            ? instruction.immediate
                     : op == Op::integer_argument ? digits[instruction.immediate]
                     : op == Op::add              ? operand(0) + operand(1)
                     : op == Op::scale            ? operand(0) * instruction.immediate
                     : op == Op::minimum          ? std::min(operand(0), operand(1))
                     : op == Op::quotient         ? operand(0) / instruction.immediate
                                                  : 0);
  }
  return values;
}

}  // namespace

Survey survey(const Formula& formula, const Sizes& sizes, const std::vector<Digit>& digits, int channels,
              Scalar precision) {
  const Program program = program_of(formula, sizes, channels);
  Survey result;
  std::vector<const Instruction*> accesses;
  const Instruction* call = nullptr;
  for (const Instruction& instruction : program.code) {
    const Op op = instruction.op;
    if (op == Op::call) {
      const RoutineFacts& facts = facts_of(static_cast<Routine>(instruction.immediate));
      result.instructions += facts.cost;
      result.shared_instructions += facts.shared_cost;
      call = &instruction;
      result.group = facts.group;
    }
    if (op == Op::function) result.instructions += cost_of(static_cast<Function>(instruction.immediate), precision);
    if (op >= Op::sum && op <= Op::fma) ++result.instructions;
    if ((op != Op::load && op != Op::store) || program.buffers[instruction.buffer].space == Space::shared) continue;
    ++result.instructions;
    accesses.push_back(&instruction);
    result.accesses.push_back({program.buffers[instruction.buffer].pointer, op == Op::store});
  }
  // An address may jump where an index wraps round, so the shorter of two steps counts.
  const Sizes origin(sizes.size());
  const std::vector<std::int64_t> start = integers_at(program, origin);
  for (std::size_t a = 0; a < accesses.size(); ++a)
    result.accesses[a].start = (start[accesses[a]->address] + accesses[a]->immediate) / accesses[a]->width;
  for (const Digit digit : digits) {
    Sizes moved = origin;
    std::vector<std::int64_t> before = start;
    for (moved[digit] = 1; moved[digit] <= 2; ++moved[digit]) {
      const std::vector<std::int64_t> after = integers_at(program, moved);
      const auto moved_by = [&](int k) { return after[call->operands[k]] - before[call->operands[k]]; };
      if (call != nullptr) result.group_strides.emplace(digit, moved_by(4) * result.group + moved_by(5));
      for (std::size_t a = 0; a < accesses.size(); ++a) {
        const std::int64_t step = (after[accesses[a]->address] - before[accesses[a]->address]) / accesses[a]->width;
        const auto [stride, first] = result.accesses[a].strides.emplace(digit, step);
        if (!first && moved[digit] < sizes[digit] && std::abs(step) < std::abs(stride->second)) stride->second = step;
      }
      before = after;
    }
  }
  return result;
}

}  // namespace whitecap::plan::fusion

// The checks that need no run: that each instruction is well formed and has operands of the right types.
#include "kernels/checker/types.hpp"

#include <array>
#include <bit>

#include "kernels/checker/checker.hpp"
#include "kernels/ir/builder.hpp"
#include "kernels/ir/functions.hpp"

namespace whitecap::kernels::checker {
namespace {

struct Signature {
  const char* name = "";
  Type result = Type::none;
  std::array<Type, Values().size()> operands{};
  bool immediate_is_valid = true;
};

bool is_access(const Instruction& instruction) { return instruction.op == Op::load || instruction.op == Op::store; }

Type type_in(const Program& program, const Instruction& access) {
  return is_index(program.buffers[access.buffer].scalar) ? Type::integer : Type::real;
}

Signature signature(const Program& program, const Instruction& instruction) {
  using enum Type;
  const auto below = [&](std::size_t limit) { return static_cast<std::uint64_t>(instruction.immediate) < limit; };
  switch (instruction.op) {
    case Op::integer:  // Also a constant flag.
      return {"integer", instruction.type == flag && below(2) ? flag : integer};
    case Op::thread:
      return {"thread", integer};
    case Op::rank:
      return {"rank", integer};
    case Op::cluster:
      return {"cluster", integer};
    case Op::integer_argument:
      return {"integer_argument", integer, {}, below(Arguments{}.integers.size())};
    case Op::add:
      return {"add", integer, {integer, integer}};
    case Op::scale:
      return {"scale", integer, {integer}};
    case Op::quotient:
      return {"quotient", integer, {integer}, instruction.immediate > 0};
    case Op::minimum:
      return {"minimum", integer, {integer, integer}};
    case Op::less:
      return {"less", flag, {integer, integer}};
    case Op::both:
      return {"both", flag, {flag, flag}};
    case Op::real:
      return {"real", real};
    case Op::real_argument:
      return {"real_argument", instruction.type == integer ? integer : real, {}, below(Arguments{}.reals.size())};
    case Op::negate:
      return {"negate", real, {real}};
    case Op::sum:
      return {"sum", real, {real, real}};
    case Op::difference:
      return {"difference", real, {real, real}};
    case Op::product:
      return {"product", real, {real, real}};
    case Op::fma:
      return {"fma", real, {real, real, real}, below((negate_product | negate_addend) + 1)};
    case Op::function: {
      Signature applied{"function", real, {}, below(function_count)};
      std::fill_n(applied.operands.begin(), arity(static_cast<Function>(instruction.immediate)), real);
      return applied;
    }
    case Op::convert: {
      const Value operand = instruction.operands[0];
      return {"convert", real, {operand != no_value && program.code[operand].type == flag ? flag : integer}};
    }
    case Op::load:
      return {"load", instruction.type};
    case Op::call: {
      Signature call{"call", none, {real, real}, below(routine_count)};
      for (std::size_t i = 2; i < call.operands.size() && instruction.operands[i] != no_value; ++i) {
        call.operands[i] = integer;
      }
      return call;
    }
    case Op::part: {
      const Instruction& load = program.code[instruction.operands[0]];
      if (load.op == Op::call) return {"part", real, {load.type}, below(load.width)};
      return {"part", type_in(program, load), {load.type}, below(load.width)};
    }
    case Op::store: {
      Signature store{"store"};
      std::fill_n(store.operands.begin(), instruction.width, type_in(program, instruction));
      return store;
    }
    case Op::retire:
      return {"retire", none, {flag}};
    case Op::prefetch:
      return {"prefetch"};
    case Op::barrier:
      return {"barrier", none, {}, below(2)};
    case Op::deliver:
      return {"deliver", none, {integer}};
    case Op::arrive:
      return {"arrive", none, {}, below(2)};
    case Op::await:
      return {"await"};
  }
  return {"unknown operation", none, {}, false};
}

/// What is wrong with the references that `signature` follows, or null.
const char* reference_fault(const Program& program, const Instruction& instruction, Value position) {
  bool ordered = true;
  for_each_use(instruction, [&](Value value) { ordered = ordered && value >= 0 && value < position; });
  if (!ordered) return "it uses a value that is not made before it";
  if (instruction.op == Op::part) {
    const Op whole = instruction.operands[0] == no_value ? Op::part : program.code[instruction.operands[0]].op;
    if (whole != Op::load && whole != Op::call) return "it is part of no load or call";
  }
  if (instruction.op == Op::call && instruction.width != 2) return "its width is impossible";
  if (!is_access(instruction)) return nullptr;
  if (instruction.buffer >= program.buffers.size()) return "it names no buffer";
  const int bytes = instruction.width * size_of(program.buffers[instruction.buffer].scalar);
  if (!std::has_single_bit(instruction.width) || instruction.width > 4 || bytes > 16) return "its width is impossible";
  return nullptr;
}

const char* type_fault(const Program& program, const Instruction& instruction) {
  const auto has_type = [&](Value value, Type type) {
    return value == no_value ? type == Type::none : program.code[value].type == type;
  };
  const auto may_be = [&](Value value, Type type) { return value == no_value || has_type(value, type); };

  const Signature expected = signature(program, instruction);
  if (instruction.type != expected.result) return "its result has the wrong type";
  if (!expected.immediate_is_valid) return "its immediate is out of range";
  for (std::size_t i = 0; i < expected.operands.size(); ++i) {
    if (!has_type(instruction.operands[i], expected.operands[i])) return "an operand has the wrong type";
  }
  if (!may_be(instruction.guard, Type::flag)) return "its guard has the wrong type";
  if (!is_access(instruction)) return nullptr;

  const Buffer& buffer = program.buffers[instruction.buffer];
  const bool stores = instruction.op == Op::store;
  if (!may_be(instruction.address, Type::integer) ||
      !may_be(instruction.owner, stores && buffer.space == Space::shared ? Type::integer : Type::none)) {
    return "its address or owner has the wrong type";
  }
  if (stores && buffer.space == Space::constant) return "it stores to a constant buffer";
  if (stores && is_sample(buffer.scalar) && buffer.scalar != Scalar::u8) return "it stores samples";
  if (static_cast<std::size_t>(buffer.pointer) >= Arguments{}.pointers.size()) return "its buffer names no pointer";
  return nullptr;
}

}  // namespace

std::string name_instruction(const Program& program, std::size_t position) {
  const Instruction& instruction = program.code[position];
  std::string name = "instruction " + std::to_string(position) + " (" + signature(program, instruction).name;
  if (is_access(instruction)) {
    constexpr std::array spaces{"global", "constant", "shared"};
    name += " of " + std::to_string(instruction.width) + " scalars, " +
            spaces[static_cast<int>(program.buffers[instruction.buffer].space)] + " buffer " +
            std::to_string(instruction.buffer);
  }
  return name + ")";
}

void check_types(const Program& program) {
  for (Value position = 0; const Instruction& instruction : program.code) {
    if (const char* fault = reference_fault(program, instruction, position)) {
      throw ProgramFault("instruction " + std::to_string(position) + ": " + fault);
    }
    if (const char* fault = type_fault(program, instruction)) {
      throw ProgramFault(name_instruction(program, position) + ": " + fault);
    }
    ++position;
  }
}

}  // namespace whitecap::kernels::checker

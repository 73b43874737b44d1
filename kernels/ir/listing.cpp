// Prints each instruction under the name that program.hpp gives it.
#include "kernels/ir/listing.hpp"

#include <array>
#include <charconv>

#include "kernels/ir/functions.hpp"

namespace whitecap::kernels {
namespace {

using std::to_string;

constexpr std::array op_names{"integer",    "thread",  "rank",          "cluster",  "integer_argument",
                              "add",        "scale",   "quotient",      "minimum",  "less",
                              "both",       "real",    "real_argument", "negate",   "sum",
                              "difference", "product", "fma",           "function", "convert",
                              "load",       "call",    "part",          "store",    "retire",
                              "prefetch",   "barrier", "deliver"};
static_assert(op_names.size() == static_cast<std::size_t>(Op::deliver) + 1);

const char* scalar_name(Scalar scalar) {
  constexpr std::array names{"f32", "f64", "f16", "bf16", "index", "i8", "i16", "i32", "i64", "u8", "wide_index"};
  return names.at(static_cast<std::size_t>(scalar));
}

std::string value_name(Value value) { return "v" + to_string(value); }

/// What follows the operands.
std::string immediate_of(const Instruction& instruction) {
  const std::int64_t immediate = instruction.immediate;
  switch (instruction.op) {
    case Op::real: {
      std::array<char, 32> digits{};
      return " " + std::string(digits.begin(), std::to_chars(digits.begin(), digits.end(), instruction.number).ptr);
    }
    case Op::load:
    case Op::store:
    case Op::prefetch:
      return " b" + to_string(instruction.buffer) + "[" +
             (instruction.address == no_value ? "" : value_name(instruction.address) + " + ") + to_string(immediate) +
             "]" + (instruction.width > 1 ? " x" + to_string(instruction.width) : "");
    case Op::barrier:
      return immediate == 1 ? " cluster" : " block";
    case Op::integer:
    case Op::integer_argument:
    case Op::scale:
    case Op::quotient:
    case Op::real_argument:
    case Op::call:
    case Op::part:
      return " " + to_string(immediate);
    default:
      return "";
  }
}

std::string line_of(const Instruction& instruction) {
  std::string text = instruction.op == Op::function ? name_of(static_cast<Function>(instruction.immediate))
                                                    : op_names.at(static_cast<std::size_t>(instruction.op));
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const std::int64_t sign = i == 0 ? negate_product : i == 2 ? negate_addend : 0;
    const bool negated = instruction.op == Op::fma && (instruction.immediate & sign) != 0;
    if (instruction.operands[i] != no_value) text += (negated ? " -" : " ") + value_name(instruction.operands[i]);
  }
  text += immediate_of(instruction);
  if (instruction.owner != no_value) text += " in block " + value_name(instruction.owner);
  if (instruction.guard != no_value) text += " if " + value_name(instruction.guard);
  return text;
}

}  // namespace

std::string listing_of(const Program& program) {
  constexpr std::array spaces{"global", "constant", "shared"};
  std::string text = "  " + std::string(scalar_name(program.precision)) + ", " + to_string(program.threads) +
                     " threads, " + to_string(program.shared_bytes) + " bytes of shared memory\n";
  for (std::size_t i = 0; i < program.buffers.size(); ++i) {
    const Buffer& buffer = program.buffers[i];
    text += "  b" + to_string(i) + ": " + spaces.at(static_cast<std::size_t>(buffer.space)) + " " +
            scalar_name(buffer.scalar) +
            (buffer.space == Space::shared ? "" : " at pointer " + to_string(buffer.pointer)) + "\n";
  }
  for (Value value = 0; value < std::ssize(program.code); ++value) {
    const Instruction& instruction = program.code[value];
    const bool named = instruction.type != Type::none || instruction.op == Op::load || instruction.op == Op::call;
    text += "  " + (named ? value_name(value) + " = " : "") + line_of(instruction) + "\n";
  }
  return text;
}

}  // namespace whitecap::kernels

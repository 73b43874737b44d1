// The C++ renderer.
#include "kernels/backends/cpp_renderer.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "kernels/backends/printer.hpp"
#include "kernels/ir/functions.hpp"
#include "kernels/ir/lowering.hpp"
#include "kernels/ir/routines.hpp"

namespace whitecap::kernels {
namespace {

std::string value_type(const Instruction& instruction) {
  if (instruction.type == Type::integer) return is_wide(instruction) ? "wide" : "int";
  return instruction.type == Type::flag ? "bool" : "real";
}

}  // namespace

std::string CppRenderer::render() {
  text_ = "extern \"C\" __global__ void " + attributes() + " " + kernel_name + "(Arguments arguments) {\n" +
          "  extern __shared__ Run<double, 2> shared[];\n" + opening();
  // NVRTC takes two reads of a parameter for different values, and would then share no work between calls.
  if (calls(program_)) text_ += "  const Constants constants = arguments.hook_constants;\n";
  const auto count = static_cast<Value>(program_.code.size());
  for (Value next = 0; next < count;) {
    const auto take = [&](Phase phase) {
      std::vector<Value> values;
      for (; next < count && phase_of(program_, code(next)) == phase; ++next) {
        if (!is_inline(code(next))) values.push_back(next);
      }
      return values;
    };
    for (const Value index : take(Phase::indices)) {
      declare_pointer(code(index));
      render_phase({index}, false);
    }
    const Value first = next;
    const std::array phases{take(Phase::loads), take(Phase::arithmetic), take(Phase::effects)};
    for (Value value = first; value < next; ++value) declare_pointer(code(value));
    for (const std::vector<Value>& values : phases) render_phase(values, &values == &phases.back());
  }
  write("}\n");
  return std::move(text_);
}

// HIP reads a second bound as waves, and its compiler finds the occupancy well enough alone.
std::string CppRenderer::attributes() const { return "__launch_bounds__(" + std::to_string(program_.threads) + ")"; }

std::string CppRenderer::opening() const {
  std::string text;
  for (std::size_t number = 0; number < program_.buffers.size(); ++number) text += declare_buffer(number);
  return text;
}

std::string CppRenderer::declare_buffer(std::size_t number) const {
  const Buffer& b = program_.buffers[number];
  const std::string type = (b.space == Space::constant ? "const " : "") + type_name(b.scalar) + "*";
  return "  " + type + " const b" + std::to_string(number) + " = (" + type + ")" +
         (b.space == Space::shared ? "shared;\n" : "arguments.pointers[" + std::to_string(b.pointer) + "];\n");
}

void CppRenderer::render_phase(const std::vector<Value>& values, bool effects) {
  std::vector<Group> groups;
  for (auto first = values.begin(); first != values.end(); first += std::ssize(groups.back())) {
    groups.emplace_back(
        first, std::find_if(first, values.end(), [&](Value v) { return code(v).guard != code(*first).guard; }));
  }
  for (const Group group : groups) {
    for (const Value value : group) {
      if (code(value).op == Op::load || code(value).op == Op::call) declare_result(value);
    }
    // A branch keeps the assembler from putting its loads off, but the loads of many branches would wait in turn.
    render_group(group, effects || groups.size() > 2);
  }
}

void CppRenderer::declare_result(Value value) {
  write("  " + run_type(code(value)) + " " + name(value) + (code(value).guard == no_value ? ";\n" : " = {};\n"));
}

void CppRenderer::render_group(Group group, bool /*avoid_branch*/) {
  const Value guard = code(group[0]).guard;
  if (guard != no_value) write("  if (" + name(guard) + ") {\n");
  for (const Value value : group) render_statement(value);
  if (guard != no_value) write("  }\n");
}

void CppRenderer::render_statement(Value value) { write_statement(value, statement(value)); }

void CppRenderer::write_statement(Value value, const std::string& statement) {
  write((code(value).guard == no_value ? "  " : "    ") + statement + ";\n");
}

bool CppRenderer::is_inline(const Instruction& instruction) {
  return instruction.op == Op::integer || instruction.op == Op::real ||
         (instruction.op == Op::part && instruction.type == Type::real);
}

std::string CppRenderer::run_type(const Instruction& access) const {
  if (access.op == Op::call) return "Run<real, " + std::to_string(access.width) + ">";
  return "Run<" + type_name(buffer(access).scalar) + ", " + std::to_string(access.width) + ">";
}

std::string CppRenderer::name(Value value) const {
  return is_inline(code(value)) ? expression(code(value)) : "v" + std::to_string(value);
}

std::string CppRenderer::not_finite(bool nan) const { return nan ? "__builtin_nan(\"\")" : "__builtin_huge_val()"; }

/// Hexadecimal, so that neither rounding nor the locale can change it.
std::string CppRenderer::literal(double number) const {
  const bool single = program_.precision == Scalar::f32;
  const double size = std::abs(single ? static_cast<float>(number) : number);
  if (!std::isfinite(size)) return (number < 0 ? "(-(real)" : "((real)") + not_finite(std::isnan(size)) + ")";
  std::array<char, 32> digits{};
  char* const end = std::to_chars(digits.begin(), digits.end(), size, std::chars_format::hex).ptr;
  const std::string text = "0x" + std::string(digits.begin(), end) + (single ? "f" : "");
  return std::signbit(number) ? "(-" + text + ")" : text;
}

std::string CppRenderer::pointer(const Instruction& access) {
  return "b" + std::to_string(access.buffer) + "_" + std::to_string(access.address);
}

/// Once, and outside any branch.
void CppRenderer::declare_pointer(const Instruction& access) {
  if (access.address == no_value || !pointers_.emplace(access.buffer, access.address).second) return;
  write("  const auto " + pointer(access) + " = " + address(access) + ";\n");
}

/// The block's part is added first, so that threads keep only their own narrow one.
std::string CppRenderer::address(const Instruction& access) const {
  const Instruction& sum = code(access.address);
  const bool split = sum.op == Op::add && buffer(access).space != Space::shared;
  return "b" + std::to_string(access.buffer) + " + " +
         (split ? name(sum.operands[0]) + " + " + name(sum.operands[1]) : name(access.address));
}

std::string CppRenderer::access(Value value) const {
  const Instruction& instruction = code(value);
  const Scalar scalar = buffer(instruction).scalar;
  const std::string place =
      run_type(instruction) + "*)(" + pointer(instruction) + " + " + std::to_string(instruction.immediate) + ")";
  if (instruction.op == Op::load) return name(value) + " = *(const " + place;
  std::string list;
  for (int i = 0; i < instruction.width; ++i) {
    const std::string text = name(instruction.operands[i]);
    const std::string conversion = is_16_bit(scalar)              ? "to_" + type_name(scalar)
                                   : scalar != program_.precision ? "(" + type_name(scalar) + ")"
                                                                  : "";
    list.append(i == 0 ? "" : ", ").append(conversion.empty() ? text : conversion + "(" + text + ")");
  }
  return "*(" + place + " = {{" + list + "}}";
}

std::string CppRenderer::call(Value value) const {
  const auto routine = static_cast<Routine>(code(value).immediate);
  std::string text = name(value) + " = call<" + facts_of(routine).name + ">(arguments.hook_data[" +
                     (routine == store_hook ? "1" : "0") + "], &constants";
  for (const Value operand : code(value).operands) {
    if (operand != no_value) text += ", " + name(operand);
  }
  return text + ")";
}

std::string CppRenderer::statement(Value value) const {
  const Instruction& instruction = code(value);
  switch (instruction.op) {
    case Op::load:
    case Op::store:
      return access(value);
    case Op::call:
      return call(value);
    case Op::prefetch:
      return {};
    case Op::retire:
      return "if (!" + name(instruction.operands[0]) + ") return";
    case Op::barrier:
      return "__syncthreads()";
    default:
      return "const " + value_type(instruction) + " " + name(value) + " = " + expression(instruction);
  }
}

std::string CppRenderer::expression(const Instruction& instruction) const {
  const auto operand = [&](int i) { return name(instruction.operands[i]); };
  const auto infix = [&](const char* sign) { return operand(0) + sign + operand(1); };
  const std::string immediate = std::to_string(instruction.immediate);
  const std::string widened = is_wide(instruction) ? "(wide)" : "";
  const std::string cluster = std::to_string(program_.cluster) + "u";
  switch (instruction.op) {
    case Op::integer:
      return instruction.immediate < 0 ? "(" + immediate + ")" : immediate;
    case Op::thread:
      return "threadIdx.x";
    case Op::rank:
      return "blockIdx.x % " + cluster;
    case Op::cluster:
      return "blockIdx.x / " + cluster + " + arguments.first_cluster";
    case Op::integer_argument:
      return "arguments.integers[" + immediate + "]";
    case Op::add:
      return widened + infix(" + ");
    case Op::scale:
      return widened + operand(0) + " * " + immediate;
    case Op::quotient:
      return (is_wide(code(instruction.operands[0])) ? "(unsigned long long)" : "(unsigned)") + operand(0) + " / " +
             immediate + "u";
    case Op::minimum:
      return infix(" < ") + " ? " + infix(" : ");
    case Op::less:
      return infix(" < ");
    case Op::both:
      return infix(" & ");
    case Op::real:
      return literal(instruction.number);
    case Op::real_argument:
      if (instruction.type == Type::integer) return "(wide)arguments.reals[" + immediate + "]";
      return (program_.precision == Scalar::f32 ? "arguments.single_reals[" : "arguments.reals[") + immediate + "]";
    case Op::negate:
      return "-" + operand(0);
    case Op::sum:
      return infix(" + ");
    case Op::difference:
      return infix(" - ");
    case Op::product:
      return infix(" * ");
    case Op::fma:
      return std::string(program_.precision == Scalar::f32 ? "fmaf(" : "fma(") +
             ((instruction.immediate & negate_product) != 0 ? "-" : "") + infix(", ") +
             ((instruction.immediate & negate_addend) != 0 ? ", -" : ", ") + operand(2) + ")";
    case Op::function: {
      const auto function = static_cast<Function>(instruction.immediate);
      std::string text = std::string("apply_") + name_of(function) + "(" + operand(0);
      for (int i = 1; i < arity(function); ++i) text += ", " + operand(i);
      return text + ")";
    }
    case Op::convert:
      return "(real)" + operand(0);
    case Op::part: {
      const std::string part = operand(0) + ".at[" + immediate + "]";
      const Instruction& whole = code(instruction.operands[0]);
      if (whole.op == Op::call || instruction.type == Type::integer || buffer(whole).scalar == program_.precision)
        return part;
      return "(real)" + (is_16_bit(buffer(whole).scalar) ? "widen(" + part + ")" : part);
    }
    default:
      break;
  }
  return {};
}

}  // namespace whitecap::kernels

#include "kernels/backends/printer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>
#include <span>
#include <utility>

#include "kernels/backends/ptx.hpp"
#include "kernels/ir/builder.hpp"
#include "kernels/ir/functions.hpp"

namespace whitecap::kernels {
namespace {

bool is_16_bit(Scalar scalar) { return scalar == Scalar::f16 || scalar == Scalar::bf16; }

class Printer {
 public:
  Printer(const Program& program, const Target& target) : program_(program), target_(target), assembly_(program) {}

  std::string run() {
    print_head();
    const auto count = static_cast<Value>(program_.code.size());
    for (Value begin = 0, end = 0; begin < count; begin = end) {
      while (end < count && !has_effect(code(end).op)) ++end;
      while (end < count && has_effect(code(end).op)) ++end;
      print_stretch(begin, end);
    }
    write("}\n");
    return std::move(text_);
  }

 private:
  [[nodiscard]] const Instruction& code(Value value) const { return program_.code[value]; }
  [[nodiscard]] const Buffer& buffer(const Instruction& access) const { return program_.buffers[access.buffer]; }

  [[nodiscard]] bool is_cuda() const { return target_.dialect == Dialect::cuda; }

  /// Whether an instruction is printed as PTX, or is a part of a load that is.
  [[nodiscard]] bool is_assembled(const Instruction& instruction) const {
    const Op op = instruction.op;
    if (op == Op::part) return is_assembled(code(instruction.operands[0]));
    if (op == Op::load || op == Op::store) return is_cuda() && buffer(instruction).scalar == program_.precision;
    return is_cuda() && op >= Op::negate && op <= Op::fma;
  }

  void write(const std::string& source) { text_.append(assembly_.finish()).append(source); }

  void print_head() {
    text_ = prelude(program_, target_.dialect);
    text_ += "extern \"C\" __global__ void __launch_bounds__(" + std::to_string(program_.threads);
    // HIP reads the second bound as waves, and its compiler finds the occupancy well enough alone.
    text_ += target_.dialect == Dialect::hip ? ") " : ", " + std::to_string(program_.resident) + ") ";
    if (program_.cluster > 1) text_ += "__cluster_dims__(" + std::to_string(program_.cluster) + ", 1, 1) ";
    text_ += std::string(kernel_name) + "(Arguments arguments) {\n";
    text_ += "  extern __shared__ Run<double, 2> shared[];\n";
    if (is_cuda()) {
      text_ += "  " + assembly_.declarations() + ";\n";
      text_ += "  const unsigned shared_address = __cvta_generic_to_shared(shared);\n";
    }
    if (starts_early(program_, target_)) text_ += ptx::await_predecessor;
    if (program_.cluster > 1) {
      text_ += "  const unsigned mailbox = shared_address + " + std::to_string(program_.shared_bytes - mailbox_bytes) +
               ";\n";
      text_ += "  open_mailbox(mailbox);\n";
    }
    for (std::size_t i = 0; i < program_.buffers.size(); ++i) {
      const Buffer& b = program_.buffers[i];
      if (is_cuda() && b.space == Space::shared) continue;
      const std::string type = (b.space == Space::constant ? "const " : "") + type_name(b.scalar) + "*";
      text_ += "  " + type + " const b" + std::to_string(i) + " = (" + type + ")";
      text_ += b.space == Space::shared ? "shared;\n" : "arguments.pointers[" + std::to_string(b.pointer) + "];\n";
    }
  }

  /// Instructions without effects, then stores and barriers. Indices come first and loads of data next, so that
  /// the loads are all in flight before anything waits for one.
  void print_stretch(Value begin, Value end) {
    std::vector<Value> loads;
    std::vector<Value> effects;
    std::vector<Value> arithmetic;
    for (Value v = begin; v < end; ++v) {
      const Instruction& instruction = code(v);
      const bool load = instruction.op == Op::load;
      if (is_inline(instruction)) continue;
      if (has_effect(instruction.op)) {
        effects.push_back(v);
      } else if (load && buffer(instruction).space != Space::constant) {
        loads.push_back(v);
        has_read_shared_ = has_read_shared_ || buffer(instruction).space == Space::shared;
      } else if (instruction.type == Type::real || instruction.op == Op::call ||
                 (load && buffer(instruction).scalar != Scalar::index)) {
        arithmetic.push_back(v);
      } else {
        if (load) declare_pointer(instruction);
        print_group({&v, 1});
      }
    }
    for (Value v = begin; v < end; ++v) {
      if (code(v).address != no_value) declare_pointer(code(v));
    }
    for (const auto* values : {&loads, &arithmetic, &effects}) {
      std::vector<std::span<const Value>> groups;
      for (auto first = values->begin(); first != values->end(); first += std::ssize(groups.back())) {
        groups.emplace_back(
            first, std::find_if(first, values->end(), [&](Value v) { return code(v).guard != code(*first).guard; }));
      }
      // A branch keeps the assembler from putting its loads off, but the loads of many branches would wait in turn.
      for (const std::span<const Value> group : groups) print_group(group, values == &effects || groups.size() > 2);
    }
  }

  /// Instructions that have the same guard, or none. Global accesses may take it as a predicate, and need no branch.
  void print_group(std::span<const Value> group, bool predicated = false) {
    const Value guard = code(group[0]).guard;
    // The wait for the other blocks comes as late as it can, after the butterflies.
    if (code(group[0]).owner != no_value && std::exchange(arrived_, false)) write("  await_cluster();\n");
    for (const Value v : group) {
      if (code(v).op != Op::load && code(v).op != Op::call) continue;
      if (!is_assembled(code(v))) {
        write("  " + run_type(code(v)) + " " + name(v) + (guard == no_value ? ";\n" : " = {};\n"));
      } else if (guard != no_value) {
        assembly_.clear(v);
      }
    }
    const auto is_global = [&](Value v) {
      return code(v).address != no_value && is_assembled(code(v)) && buffer(code(v)).space == Space::global;
    };
    if (guard != no_value && predicated && std::ranges::all_of(group, is_global)) {
      assembly_.guard(name(guard));
      for (const Value v : group) assemble(v);
      return assembly_.unguard();
    }
    if (guard != no_value) write("  if (" + name(guard) + ") {\n");
    for (const Value v : group) {
      if (is_assembled(code(v))) {
        assemble(v);
      } else {
        write((guard == no_value ? "  " : "    ") + statement(v) + ";\n");
      }
    }
    if (guard != no_value) write("  }\n");
  }

  void assemble(Value value) {
    const Instruction& instruction = code(value);
    std::vector<std::string> operands;
    operands.reserve(4);
    for (const Value operand : instruction.operands) {
      if (operand == no_value) break;
      operands.push_back(code(operand).op == Op::real  ? assembly_.literal(code(operand).number)
                         : is_assembled(code(operand)) ? register_of(operand)
                                                       : assembly_.given(name(operand)));
    }
    if (instruction.op != Op::load && instruction.op != Op::store) return assembly_.compute(value, std::move(operands));
    assembly_.access(value, place_of(instruction), std::move(operands));
  }

  ptx::Place place_of(const Instruction& access) {
    // The assembler would keep a read-only entry in a register until a later stage reads it again, and spill.
    return {pointer(access), access.owner == no_value ? "" : name(access.owner),
            buffer(access).space == Space::constant && entries_read_.emplace(access.address, access.immediate).second};
  }

  [[nodiscard]] std::string register_of(Value value) const {
    const Instruction& real = code(value);
    return real.op == Op::part ? ptx::register_of(real.operands[0], real.immediate) : ptx::register_of(value);
  }

  [[nodiscard]] static bool is_inline(const Instruction& instruction) {
    return instruction.op == Op::integer || instruction.op == Op::real ||
           (instruction.op == Op::part && instruction.type == Type::real);
  }

  [[nodiscard]] bool is_wide(const Instruction& instruction) const {
    return target_.wide_indices || instruction.low < -std::numeric_limits<std::int32_t>::max() ||
           instruction.high > std::numeric_limits<std::int32_t>::max();
  }

  [[nodiscard]] std::string run_type(const Instruction& access) const {
    if (access.op == Op::call) return "Run<real, " + std::to_string(access.width) + ">";
    return "Run<" + type_name(buffer(access).scalar) + ", " + std::to_string(access.width) + ">";
  }

  [[nodiscard]] std::string value_type(const Instruction& instruction) const {
    if (instruction.type == Type::integer) return is_wide(instruction) ? "wide" : "int";
    return instruction.type == Type::flag ? "bool" : "real";
  }

  [[nodiscard]] std::string name(Value value) const {
    if (code(value).type == Type::real && is_assembled(code(value))) return assembly_.reading(register_of(value));
    return is_inline(code(value)) ? expression(code(value)) : "v" + std::to_string(value);
  }

  /// Hexadecimal, so that neither rounding nor the locale can change it.
  [[nodiscard]] std::string literal(double number) const {
    const bool single = program_.precision == Scalar::f32;
    const double size = std::abs(single ? static_cast<float>(number) : number);
    if (!std::isfinite(size))
      return std::isnan(size) ? "(real)__builtin_nan(\"\")"
             : number < 0     ? "(-(real)__builtin_huge_val())"
                              : "(real)__builtin_huge_val()";
    std::array<char, 32> digits{};
    char* const end = std::to_chars(digits.begin(), digits.end(), size, std::chars_format::hex).ptr;
    const std::string text = "0x" + std::string(digits.begin(), end) + (single ? "f" : "");
    return std::signbit(number) ? "(-" + text + ")" : text;
  }

  [[nodiscard]] static std::string pointer(const Instruction& access) {
    return "b" + std::to_string(access.buffer) + "_" + std::to_string(access.address);
  }

  /// Once, and outside any branch. The block's part is added first, so that threads keep only their own narrow one.
  void declare_pointer(const Instruction& access) {
    if (!pointers_.emplace(access.buffer, access.address).second) return;
    const Instruction& address = code(access.address);
    write("  const auto " + pointer(access) + " = ");
    if (is_cuda() && buffer(access).space == Space::shared) {
      text_ += "shared_address + (int)" + name(access.address) + " * " +
               std::to_string(size_of(buffer(access).scalar)) + ";\n";
      return;
    }
    const bool split = address.op == Op::add && buffer(access).space != Space::shared;
    text_ += "b" + std::to_string(access.buffer) + " + " +
             (split ? name(address.operands[0]) + " + " + name(address.operands[1]) : name(access.address)) + ";\n";
  }

  std::string access(Value value) {
    const Instruction& instruction = code(value);
    const Scalar scalar = buffer(instruction).scalar;
    if (is_cuda() && scalar == Scalar::index)
      return ptx::load_index(name(value) + ".at[0]", place_of(instruction), instruction.immediate);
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

  [[nodiscard]] std::string call(Value value) const {
    const std::int64_t hook = code(value).immediate;
    const std::string function = code(value).width == 4 ? "call_pair" : std::string("call<") + hook_names[hook] + ">";
    std::string text =
        name(value) + " = " + function + "(arguments.hook_data[" + std::to_string(hook) + "], arguments.hook_constants";
    std::string ranges;  // They let the compiler settle a hook's tests of its indices.
    for (const Value operand : code(value).operands) {
      if (operand == no_value) continue;
      text += ", " + name(operand);
      if (!is_cuda() || is_inline(code(operand)) || code(operand).type != Type::integer) continue;
      ranges += "__builtin_assume(" + name(operand) + " >= " + std::to_string(code(operand).low) +
                "); __builtin_assume(" + name(operand) + " <= " + std::to_string(code(operand).high) + "); ";
    }
    return ranges + text + ")";
  }

  std::string statement(Value value) {
    const Instruction& instruction = code(value);
    switch (instruction.op) {
      case Op::load:
      case Op::store:
        return access(value);
      case Op::call:
        return call(value);
      case Op::prefetch:
        return R"(asm volatile("prefetch.global.L2 [%0];" :: "l"()" + pointer(instruction) + " + " +
               std::to_string(instruction.immediate) + "))";
      case Op::retire:
        return "if (!" + name(instruction.operands[0]) + ") return";
      case Op::deliver:
        return "receive(mailbox, (int)" + name(instruction.operands[0]) + ", " + std::to_string(deliveries_++ % 2) +
               ")";
      case Op::barrier:
        if (instruction.immediate == 0) return "__syncthreads()";
        arrived_ = true;
        return has_read_shared_ ? "finish_reads(); arrive()" : "arrive()";
      default:
        return "const " + value_type(instruction) + " " + name(value) + " = " + expression(instruction);
    }
  }

  [[nodiscard]] std::string expression(const Instruction& instruction) const {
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

  const Program& program_;
  const Target& target_;
  ptx::Assembly assembly_;
  std::string text_;
  bool has_read_shared_ = false;
  bool arrived_ = false;  ///< At the cluster's barrier, without having waited yet.
  int deliveries_ = 0;
  std::set<std::pair<int, Value>> pointers_;
  std::set<std::pair<Value, std::int64_t>> entries_read_;
};

}  // namespace

// The assembler may move a read-only load above the wait, which is harmless only if no kernel wrote that memory.
bool starts_early(const Program& program, const Target& target) {
  const auto is_filter = [](const Buffer& b) { return b.space == Space::constant && b.pointer != tables_pointer; };
  return target.early_launch && std::ranges::none_of(program.buffers, is_filter) && !calls(program, load_hook) &&
         !calls(program, store_hook);
}

std::string print(const Program& program, const Target& target, const HookSources& hooks) {
  std::string text = Printer(program, target).run();
  for (const int hook : {load_hook, store_hook}) {
    if (calls(program, hook)) text += hooks[hook];
  }
  return text;
}

}  // namespace whitecap::kernels

#include "kernels/printer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>
#include <string_view>
#include <utility>

#include "kernels/builder.hpp"
#include "kernels/ptx.hpp"

namespace whitecap::kernels {
namespace {

constexpr std::string_view common_prelude = R"(typedef long long wide;
template <class T, int N> struct alignas(N * sizeof(T)) Run { T at[N]; };
struct Arguments {
  void* pointers[6]; wide first_cluster; wide integers[2]; double reals[3]; float single_reals[3];
)";

constexpr std::string_view bf16_prelude = R"(struct bf16 { unsigned short bits; };
union Word { float number; unsigned bits; };
__device__ inline float widen(bf16 x) { Word w; w.bits = (unsigned)x.bits << 16; return w.number; }
__device__ inline bf16 to_bf16(float x) {
  Word w; w.number = x;
  return {(unsigned short)(x != x ? 0x7fff : (w.bits + 0x7fff + (w.bits >> 16 & 1)) >> 16)};
}
)";

constexpr std::string_view hip_f16_prelude = R"(typedef _Float16 f16;
__device__ inline float widen(f16 x) { return (float)x; }
__device__ inline f16 to_f16(float x) { return (f16)x; }
)";

constexpr std::string_view hook_prelude = R"(template <auto Hook>
__device__ __forceinline__ Run<real, 2> call(const void* data, const void* constants, real re, real im, wide i = 0,
                                             wide j = 0, wide k = 0, wide l = 0, wide m = 0, wide n = 0) {
  const wide index[] = {i, j, k, l, m, n};
  Hook(re, im, index, data, constants);
  return {{re, im}};
}
)";

bool calls(const Program& program, int hook) {
  return std::ranges::any_of(program.code,
                             [&](const Instruction& i) { return i.op == Op::call && i.immediate == hook; });
}

std::string type_name(Scalar scalar) {
  constexpr std::array names{"float", "double", "f16", "bf16", "int", "signed char", "short"};
  return names[static_cast<std::size_t>(scalar)];
}

bool is_16_bit(Scalar scalar) { return scalar == Scalar::f16 || scalar == Scalar::bf16; }

class Printer {
 public:
  Printer(const Program& program, const Target& target) : program_(program), target_(target) {}

  std::string run() {
    print_head();
    const auto count = static_cast<Value>(program_.code.size());
    for (Value begin = 0, end = 0; begin < count; begin = end) {
      while (end < count && !has_effect(code(end).op)) ++end;
      while (end < count && has_effect(code(end).op)) ++end;
      print_stretch(begin, end);
    }
    return text_ + "}\n";
  }

 private:
  [[nodiscard]] const Instruction& code(Value value) const { return program_.code[value]; }
  [[nodiscard]] const Buffer& buffer(const Instruction& access) const { return program_.buffers[access.buffer]; }

  [[nodiscard]] bool is_cuda() const { return target_.dialect == Dialect::cuda; }

  void print_head() {
    const auto uses = [&](Scalar scalar) {
      return std::any_of(program_.buffers.begin(), program_.buffers.end(),
                         [&](const Buffer& b) { return b.scalar == scalar; });
    };
    text_ = common_prelude;
    // A launch copies only what the kernel declares.
    const bool hooked = std::ranges::count(program_.code, Op::call, &Instruction::op) > 0;
    text_ += hooked ? "  const void* hook_data[2]; wide hook_constants[16];\n};\n" : "};\n";
    if (uses(Scalar::bf16)) text_ += bf16_prelude;
    if (uses(Scalar::f16)) text_ += target_.dialect == Dialect::hip ? hip_f16_prelude : ptx::f16_prelude;
    if (program_.cluster > 1) text_ += ptx::cluster_prelude;
    text_ += "typedef " + type_name(program_.precision) + " real;\n";
    if (calls(program_, load_hook) || calls(program_, store_hook)) text_ += hook_prelude;
    for (const int hook : {load_hook, store_hook}) {
      if (calls(program_, hook)) text_ += hook_head(hook) + ";\n";
    }
    text_ += "extern \"C\" __global__ void __launch_bounds__(" + std::to_string(program_.threads);
    // HIP reads the second bound as waves, and its compiler finds the occupancy well enough alone.
    text_ += target_.dialect == Dialect::hip ? ") " : ", " + std::to_string(program_.resident) + ") ";
    if (program_.cluster > 1) text_ += "__cluster_dims__(" + std::to_string(program_.cluster) + ", 1, 1) ";
    text_ += std::string(kernel_name) + "(Arguments arguments) {\n";
    text_ += "  extern __shared__ Run<double, 2> shared[];\n";
    if (is_cuda()) text_ += "  const unsigned shared_address = __cvta_generic_to_shared(shared);\n";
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
  /// the loads are all in flight before anything waits for one, and those with one guard share a branch.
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
                 (load && buffer(instruction).scalar != Scalar::i32)) {
        arithmetic.push_back(v);
      } else {
        if (load) declare_pointer(instruction);
        print_group({v});
      }
    }
    for (Value v = begin; v < end; ++v) {
      if (code(v).address != no_value) declare_pointer(code(v));
    }
    for (const auto* values : {&loads, &arithmetic, &effects}) {
      for (auto first = values->begin(); first != values->end();) {
        const auto last =
            std::find_if(first, values->end(), [&](Value v) { return code(v).guard != code(*first).guard; });
        print_group({first, last});
        first = last;
      }
    }
  }

  /// Instructions that have the same guard, or none.
  void print_group(const std::vector<Value>& group) {
    const Value guard = code(group[0]).guard;
    // The wait for the other blocks comes as late as it can, after the butterflies.
    if (code(group[0]).owner != no_value && std::exchange(arrived_, false)) text_ += "  await_cluster();\n";
    for (const Value v : group) {
      if (code(v).op == Op::load || code(v).op == Op::call)
        text_ += "  " + run_type(code(v)) + " " + name(v) + (guard == no_value ? ";\n" : " = {};\n");
    }
    if (guard != no_value) text_ += "  if (" + name(guard) + ") {\n";
    for (const Value v : group) {
      if (!is_inline(code(v))) text_ += (guard == no_value ? "  " : "    ") + statement(v) + ";\n";
    }
    if (guard != no_value) text_ += "  }\n";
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
    if (access.op == Op::call) return "Run<real, 2>";
    return "Run<" + type_name(buffer(access).scalar) + ", " + std::to_string(access.width) + ">";
  }

  [[nodiscard]] std::string value_type(const Instruction& instruction) const {
    if (instruction.type == Type::integer) return is_wide(instruction) ? "wide" : "int";
    return instruction.type == Type::flag ? "bool" : "real";
  }

  [[nodiscard]] std::string name(Value value) const {
    return is_inline(code(value)) ? expression(code(value)) : "v" + std::to_string(value);
  }

  /// Hexadecimal, so that neither rounding nor the locale can change it.
  [[nodiscard]] std::string literal(double number) const {
    const bool single = program_.precision == Scalar::f32;
    const double size = std::abs(single ? static_cast<float>(number) : number);
    std::array<char, 32> digits{};
    char* const end = std::to_chars(digits.begin(), digits.end(), size, std::chars_format::hex).ptr;
    const std::string text = "0x" + std::string(digits.begin(), end) + (single ? "f" : "");
    return number < 0 ? "(-" + text + ")" : text;
  }

  [[nodiscard]] static std::string pointer(const Instruction& access) {
    return "b" + std::to_string(access.buffer) + "_" + std::to_string(access.address);
  }

  /// Once, and outside any branch. The block's part is added first, so that the thread's part stays narrow.
  void declare_pointer(const Instruction& access) {
    if (!pointers_.emplace(access.buffer, access.address).second) return;
    const Instruction& address = code(access.address);
    text_ += "  const auto " + pointer(access) + " = ";
    if (is_cuda() && buffer(access).space == Space::shared) {
      text_ += "shared_address + (int)" + name(access.address) + " * " +
               std::to_string(size_of(buffer(access).scalar)) + ";\n";
      return;
    }
    const bool split = address.op == Op::add && is_wide(address);
    text_ += "b" + std::to_string(access.buffer) + " + " +
             (split ? name(address.operands[0]) + " + " + name(address.operands[1]) : name(access.address)) + ";\n";
  }

  std::string access(Value value) {
    const Instruction& instruction = code(value);
    const Scalar scalar = buffer(instruction).scalar;
    const bool load = instruction.op == Op::load;
    ptx::Operands operands{.pointer = pointer(instruction),
                           .owner = instruction.owner == no_value ? "" : name(instruction.owner)};
    std::string list;
    for (int i = 0; i < instruction.width; ++i) {
      std::string& text = operands.values[i];
      text = load ? name(value) + ".at[" + std::to_string(i) + "]" : name(instruction.operands[i]);
      if (!load && is_16_bit(scalar)) text = "to_" + type_name(scalar).append("(").append(text).append(")");
      list.append(i == 0 ? "" : ", ").append(text);
    }
    // The assembler would keep a read-only entry in a register until a later stage reads it again, and spill.
    operands.read_only = buffer(instruction).space == Space::constant &&
                         entries_read_.emplace(instruction.address, instruction.immediate).second;
    if (is_cuda() && !is_sample(scalar)) return ptx::access(instruction, buffer(instruction), operands);
    const std::string place =
        run_type(instruction) + "*)(" + operands.pointer + " + " + std::to_string(instruction.immediate) + ")";
    return load ? name(value) + " = *(const " + place : "*(" + place + " = {{" + list + "}}";
  }

  [[nodiscard]] std::string call(Value value) const {
    const std::int64_t hook = code(value).immediate;
    std::string text = name(value) + " = call<" + hook_names[hook] + ">(arguments.hook_data[" + std::to_string(hook) +
                       "], arguments.hook_constants";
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

      case Op::part: {
        const std::string part = operand(0) + ".at[" + immediate + "]";
        const Instruction& whole = code(instruction.operands[0]);
        if (whole.op == Op::call) return part;
        if (is_sample(buffer(whole).scalar)) return "(real)" + part;
        return is_16_bit(buffer(whole).scalar) ? "widen(" + part + ")" : part;
      }
      default:
        break;
    }
    return {};
  }

  const Program& program_;
  const Target& target_;
  std::string text_;
  bool has_read_shared_ = false;
  bool arrived_ = false;  ///< At the cluster's barrier, without having waited yet.
  int deliveries_ = 0;
  std::set<std::pair<int, Value>> pointers_;
  std::set<std::pair<Value, std::int64_t>> entries_read_;
};

}  // namespace

std::string hook_head(int hook) {
  return std::string("__device__ __forceinline__ void ") + hook_names[hook] +
         "(real& re, real& im, const wide* index, const void* address, const void* constants)";
}

std::string print(const Program& program, const Target& target, const HookSources& hooks) {
  std::string text = Printer(program, target).run();
  for (const int hook : {load_hook, store_hook}) {
    if (calls(program, hook)) text += hooks[hook];
  }
  return text;
}

}  // namespace whitecap::kernels

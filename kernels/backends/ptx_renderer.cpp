// NVIDIA's renderer. Indices, conversions, functions and hooks stay C++, where the compiler's optimiser improves them.
#include "kernels/backends/ptx_renderer.hpp"

#include "kernels/backends/cpp_renderer.hpp"
#include "kernels/backends/prelude.hpp"
#include "kernels/backends/ptx.hpp"

namespace whitecap::kernels {
namespace {

/// The next kernel's blocks may wait on the device beside a grid of so many. Beside a larger one they would crowd
/// onto the multiprocessors that happen to be free.
constexpr int small_grid = 16;

class PtxRenderer final : public CppRenderer {
 public:
  PtxRenderer(const Program& program, bool early) : CppRenderer(program), early_(early), assembly_(program) {}

 private:
  /// Whether an instruction is written as PTX, or is a part of a load that is.
  [[nodiscard]] bool is_assembled(const Instruction& instruction) const {
    const Op op = instruction.op;
    if (op == Op::part) return is_assembled(code(instruction.operands[0]));
    if (op == Op::load || op == Op::store) return buffer(instruction).scalar == program().precision;
    return op >= Op::negate && op <= Op::fma;
  }

  /// One or two 16-bit values are loaded into one 32-bit register. With a variable for each, the compiler spends
  /// several instructions on each after a branch.
  [[nodiscard]] bool loads_halves(const Instruction& instruction) const {
    return instruction.op == Op::load && instruction.width <= 2 && is_16_bit(buffer(instruction).scalar);
  }

  [[nodiscard]] std::string attributes() const override {
    const std::string text =
        "__launch_bounds__(" + std::to_string(program().threads) + ", " + std::to_string(program().resident) + ")";
    return program().cluster == 1 ? text : text + " __cluster_dims__(" + std::to_string(program().cluster) + ", 1, 1)";
  }

  [[nodiscard]] std::string not_finite(bool nan) const override {
    return nan ? "__int_as_float(0x7fc00000)" : "__int_as_float(0x7f800000)";
  }

  [[nodiscard]] std::string opening() const override {
    std::string text = "  " + assembly_.declarations() + ";\n";
    text += "  const unsigned shared_address = __cvta_generic_to_shared(shared);\n";
    if (early_) text += ptx::follow_predecessor(small_grid);
    if (program().cluster > 1) {
      text += "  const unsigned mailbox = shared_address + " + std::to_string(program().shared_bytes - mailbox_bytes) +
              ";\n  open_mailbox(mailbox);\n";
    }
    for (std::size_t number = 0; number < program().buffers.size(); ++number) {
      if (program().buffers[number].space != Space::shared) text += declare_buffer(number);
    }
    return text;
  }

  void write(const std::string& source) override { CppRenderer::write(assembly_.finish() + source); }

  [[nodiscard]] std::string name(Value value) const override {
    if (const Instruction& part = code(value); part.op == Op::part && loads_halves(code(part.operands[0]))) {
      return "(real)widen_" + type_name(buffer(code(part.operands[0])).scalar) + "(" + name(part.operands[0]) + ", " +
             std::to_string(part.immediate) + ")";
    }
    const bool in_register = code(value).type == Type::real && is_assembled(code(value));
    return in_register ? assembly_.reading(register_of(value)) : CppRenderer::name(value);
  }

  [[nodiscard]] std::string address(const Instruction& access) const override {
    if (buffer(access).space != Space::shared) return CppRenderer::address(access);
    return "shared_address + (int)" + name(access.address) + " * " + std::to_string(size_of(buffer(access).scalar));
  }

  void declare_result(Value value) override {
    if (loads_halves(code(value))) return write("  unsigned " + name(value) + " = 0;\n");
    if (!is_assembled(code(value))) return CppRenderer::declare_result(value);
    if (code(value).guard != no_value) assembly_.clear(value);
  }

  /// Global accesses may take their guard as a predicate.
  void render_group(Group group, bool avoid_branch) override {
    const Value guard = code(group[0]).guard;
    const auto is_global = [&](Value v) {
      return code(v).address != no_value && is_assembled(code(v)) && buffer(code(v)).space == Space::global;
    };
    if (guard == no_value || !avoid_branch || !std::ranges::all_of(group, is_global))
      return CppRenderer::render_group(group, avoid_branch);
    assembly_.guard(name(guard));
    for (const Value value : group) assemble(value);
    assembly_.unguard();
  }

  void render_statement(Value value) override {
    const Instruction& instruction = code(value);
    if (is_assembled(instruction)) return assemble(value);
    const std::string immediate = std::to_string(instruction.immediate);
    switch (instruction.op) {
      case Op::load:
        if (loads_halves(instruction)) {
          return write_statement(value, name(value) + " = *(const unsigned" + (instruction.width == 1 ? " short" : "") +
                                            "*)(" + pointer(instruction) + " + " + immediate + ")");
        }
        if (buffer(instruction).scalar != Scalar::index) break;
        return write_statement(value,
                               ptx::load_index(name(value) + ".at[0]", place_of(instruction), instruction.immediate));
      case Op::call:
        state_ranges(value);
        break;
      case Op::prefetch:
        return write_statement(value, R"(asm volatile("prefetch.global.L2 [%0];" :: "l"()" + pointer(instruction) +
                                          " + " + immediate + "))");
      case Op::arrive:
        return write_statement(value, instruction.immediate == 1 ? "finish_reads(); arrive()" : "arrive()");
      case Op::await:
        return write_statement(value, "await_cluster()");
      case Op::deliver:
        return write_statement(value, "receive(mailbox, (int)" + name(instruction.operands[0]) + ", " +
                                          std::to_string(deliveries_++ % 2) + ")");
      default:
        break;
    }
    CppRenderer::render_statement(value);
  }

  /// They let the compiler settle a routine's tests of its indices.
  void state_ranges(Value call) {
    for (const Value operand : code(call).operands) {
      if (operand == no_value || is_inline(code(operand)) || code(operand).type != Type::integer ||
          code(operand).low < 0)
        continue;
      write_statement(call, "__builtin_assume(" + name(operand) + " >= " + std::to_string(code(operand).low) +
                                "); __builtin_assume(" + name(operand) + " <= " + std::to_string(code(operand).high) +
                                ")");
    }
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

  bool early_;
  ptx::Assembly assembly_;
  int deliveries_ = 0;
  std::set<std::pair<Value, std::int64_t>> entries_read_;
};

}  // namespace

std::string render_for_nvidia(const Program& program, bool early) { return PtxRenderer(program, early).render(); }

}  // namespace whitecap::kernels

#include "kernels/backends/ptx.hpp"

#include <bit>
#include <charconv>
#include <cstdlib>
#include <utility>

namespace whitecap::kernels::ptx {
namespace {

std::string listed(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list.append(list.empty() ? "" : ", ").append(item);
  return list;
}

}  // namespace

const std::string_view f16_prelude = R"(struct f16 { unsigned short bits; };
__device__ inline float widen(f16 x) { float y; asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x.bits)); return y; }
__device__ inline float widen_f16(unsigned word, int half) {
  f16 low, high;
  asm("mov.b32 {%0, %1}, %2;" : "=h"(low.bits), "=h"(high.bits) : "r"(word));
  return widen(half == 0 ? low : high);
}
__device__ inline f16 to_f16(float x) { f16 y; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(y.bits) : "f"(x)); return y; }
)";

// Values cross a cluster by asynchronous stores, which the receiver's mailbox counts. So the cluster's own barrier
// only has to say that memory may be overwritten. Its usual fence spans the GPU; one within the block is enough, but
// __syncthreads is not: it lets loads stay queued, and a store from another block can overtake them.
const std::string_view cluster_prelude = R"(__device__ inline void open_mailbox(unsigned box) {
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" :: "r"(box) : "memory");
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}
__device__ inline void finish_reads() { asm volatile("fence.acq_rel.cta;" ::: "memory"); }
__device__ inline void arrive() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }
__device__ inline void await_cluster() { asm volatile("barrier.cluster.wait;" ::: "memory"); }
__device__ inline void receive(unsigned box, int bytes, int phase) {
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" :: "r"(box), "r"(bytes) : "memory");
  }
  asm volatile("{ .reg .pred full; again: mbarrier.try_wait.parity.shared::cta.b64 full, [%0], %1; @!full bra again; }"
               :: "r"(box), "r"(phase) : "memory");
}
__device__ inline unsigned in_block(unsigned address, int rank) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  return address;
}
)";

std::string follow_predecessor(int small_grid) {
  return "  asm volatile(\"griddepcontrol.wait;\" ::: \"memory\");\n  if (gridDim.x <= " + std::to_string(small_grid) +
         ") asm volatile(\"griddepcontrol.launch_dependents;\");\n";
}

std::string load_index(const std::string& variable, const Place& place, std::int64_t offset) {
  return std::string("asm volatile(\"ld.global") + (place.read_only ? ".nc" : "") + ".s32 %0, [%1+" +
         std::to_string(4 * offset) + "];\" : \"=r\"(" + variable + ") : \"l\"(" + place.pointer + "))";
}

std::string register_of(Value value, std::int64_t part) { return "xyzw"[part] + std::to_string(value); }

Assembly::Assembly(const Program& program)
    : program_(program), single_(program.precision == Scalar::f32), type_(single_ ? ".f32 " : ".f64 ") {}

std::string Assembly::declarations() const {
  const std::string count = "<" + std::to_string(program_.code.size()) + ">";
  return "asm volatile(\".reg " + type_ + listed({"x" + count, "y" + count, "z" + count, "w" + count}) +
         "; .reg .pred guard;\")";
}

std::string Assembly::reading(const std::string& name) const {
  return "[]() __attribute__((always_inline)) { real r; asm volatile(\"mov" + type_ + "%0, " + name +
         ";\" : \"=" + (single_ ? "f" : "d") + "\"(r)); return r; }()";
}

std::string Assembly::literal(double number) const {
  const std::uint64_t bits =
      single_ ? std::bit_cast<std::uint32_t>(static_cast<float>(number)) : std::bit_cast<std::uint64_t>(number);
  std::array<char, 16> digits{};
  const std::string hex(digits.begin(), std::to_chars(digits.begin(), digits.end(), bits, 16).ptr);
  return (single_ ? "0f" : "0d") + std::string((single_ ? 8 : 16) - hex.size(), '0') + hex;
}

void Assembly::compute(Value value, std::vector<std::string> operands) {
  const Instruction& instruction = program_.code[value];
  const auto negate = [&](std::int64_t sign, int operand) {
    if ((instruction.immediate & sign) == 0) return;
    const std::string spare = register_of(value, operand + 1);
    add("neg", {spare, std::exchange(operands[operand], spare)});
  };
  negate(negate_product, 0);
  negate(negate_addend, 2);
  // Naming the rounding keeps the assembler from contracting.
  const Op op = instruction.op;
  add(op == Op::negate       ? "neg"
      : op == Op::sum        ? "add.rn"
      : op == Op::difference ? "sub.rn"
      : op == Op::product    ? "mul.rn"
                             : "fma.rn",
      {register_of(value), listed(operands)});
}

void Assembly::clear(Value load) {
  for (int part = 0; part < program_.code[load].width; ++part) add("mov", {register_of(load, part), literal(0)});
}

void Assembly::access(Value value, const Place& place, std::vector<std::string> operands) {
  const Instruction& instruction = program_.code[value];
  const bool load = instruction.op == Op::load;
  const bool shared = program_.buffers[instruction.buffer].space == Space::shared;
  const bool remote = !place.owner.empty();
  for (int part = 0; load && part < instruction.width; ++part) operands.push_back(register_of(value, part));
  const std::string data = instruction.width > 1 ? "{" + listed(operands) + "}" : operands[0];
  const std::string vector = instruction.width > 1 ? ".v" + std::to_string(instruction.width) : "";

  // An offset has 32 bits. A remote address counts from the owner's mailbox, the one address known to be in range.
  const std::int64_t bytes = instruction.immediate * size_of(program_.precision);
  const bool near = std::abs(bytes) < (1 << 30);
  const std::string mailbox = "in_block(mailbox, " + place.owner + ")";
  const std::string base = bind(shared ? 'r' : 'l', (remote ? mailbox + " - mailbox + " : "") + place.pointer +
                                                        (near ? "" : " + " + std::to_string(instruction.immediate)));
  const std::string address = "[" + base + (near && bytes != 0 ? "+" + std::to_string(bytes) : "") + "]";
  const std::string space = shared ? ".shared" : place.read_only ? ".global.nc" : ".global";

  if (load) return add("ld" + space + vector, {data, address});
  if (!remote) return add("st" + space + vector, {address, data});
  add("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes" + vector,
      {address, data, "[" + bind('r', mailbox) + "]"});
}

void Assembly::guard(const std::string& flag) {
  text_.append("    \"setp.ne.b32 guard, ").append(bind('r', "(int)" + flag)).append(", 0;\"\n");
  predicate_ = "@guard ";
}

std::string Assembly::finish() {
  if (text_.empty()) return {};
  return "  asm volatile(\n" + std::exchange(text_, {}) + "    :: " + listed(std::exchange(bound_, {})) + ");\n";
}

std::string Assembly::bind(char constraint, const std::string& expression) {
  const std::string operand = std::string{'"', constraint} + "\"(" + expression + ")";
  const auto number = std::ranges::find(bound_, operand) - bound_.begin();
  if (number == std::ssize(bound_)) bound_.push_back(operand);
  return "%" + std::to_string(number);
}

void Assembly::add(std::string_view operation, std::initializer_list<std::string_view> operands) {
  text_.append("    \"").append(predicate_).append(operation).append(type_);
  for (const std::string_view operand : operands) text_.append(operand).append(", ");
  text_.replace(text_.size() - 2, 2, ";\"\n");
}

}  // namespace whitecap::kernels::ptx

#include "kernels/ptx.hpp"

#include <cstdlib>

namespace whitecap::kernels::ptx {

const std::string_view f16_prelude = R"(struct f16 { unsigned short bits; };
__device__ inline float widen(f16 x) { float y; asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x.bits)); return y; }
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

std::string access(const Instruction& instruction, const Buffer& buffer, const Operands& operands) {
  constexpr std::array types{"f32", "f64", "b16", "b16", "s32"};
  constexpr std::array constraints{"f", "d", "h", "h", "r"};
  const auto scalar = static_cast<std::size_t>(buffer.scalar);
  const bool load = instruction.op == Op::load;
  const bool shared = buffer.space == Space::shared;
  const bool remote = !operands.owner.empty();

  std::string registers;
  std::string values;
  for (int i = 0; i < instruction.width; ++i) {
    registers += (i == 0 ? "%" : ", %") + std::to_string(i);
    values += std::string(i == 0 ? "\"" : ", \"") + (load ? "=" : "") + constraints[scalar] + "\"(" +
              operands.values[i] + (size_of(buffer.scalar) == 2 ? ".bits)" : ")");
  }
  if (instruction.width > 1) registers = "{" + registers + "}";

  // An offset has 32 bits. A remote address counts from the owner's mailbox, the one address known to be in range.
  const std::int64_t bytes = instruction.immediate * size_of(buffer.scalar);
  const bool near = std::abs(bytes) < (1 << 30);
  const std::string mailbox = "in_block(mailbox, " + operands.owner + ")";
  const std::string place =
      "[%" + std::to_string(instruction.width) + (near && bytes != 0 ? "+" + std::to_string(bytes) : "") + "]";
  const std::string address = (shared ? "\"r\"(" : "\"l\"(") + (remote ? mailbox + " - mailbox + " : "") +
                              operands.pointer + (near ? "" : " + " + std::to_string(instruction.immediate)) + ")";
  const std::string form =
      (instruction.width > 1 ? ".v" + std::to_string(instruction.width) : "") + "." + types[scalar] + " ";
  const std::string space = shared ? ".shared" : operands.read_only ? ".global.nc" : ".global";

  if (load)
    return "asm volatile(\"ld" + space + form + registers + ", " + place + ";\" : " + values + " : " + address + ")";
  if (!remote)
    return "asm volatile(\"st" + space + form + place + ", " + registers + ";\" :: " + values + ", " + address + ")";
  return "asm volatile(\"st.async.weak.shared::cluster.mbarrier::complete_tx::bytes" + form + place + ", " + registers +
         ", [%" + std::to_string(instruction.width + 1) + "];\" :: " + values + ", " + address + ", \"r\"(" + mailbox +
         "))";
}

}  // namespace whitecap::kernels::ptx

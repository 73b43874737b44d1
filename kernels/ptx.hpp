// NVIDIA's side of the printed source: its preludes, and memory accesses as inline PTX.
#pragma once

#include <string>
#include <string_view>

#include "kernels/program.hpp"

namespace whitecap::kernels::ptx {

extern const std::string_view f16_prelude;

/// Declares open_mailbox, finish_reads, arrive, await_cluster, receive and in_block.
extern const std::string_view cluster_prelude;

/// The source text of an access's operands.
struct Operands {
  std::string pointer;                ///< Without the instruction's immediate.
  std::array<std::string, 4> values;  ///< Places to load to, or values to store.
  bool read_only = false;             ///< Take the path for memory that nothing writes.
  std::string owner;                  ///< Empty for the block's own memory.
};

/// A load or a store. Accesses that NVRTC cannot analyse halve its time, and leave it nothing to improve anyway.
std::string access(const Instruction& instruction, const Buffer& buffer, const Operands& operands);

}  // namespace whitecap::kernels::ptx

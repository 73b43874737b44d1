// Memory for one thread's tiles and short lines: the CPU's counterpart of a GPU's shared memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "plan/cpu/machine.hpp"

namespace whitecap::plan::cpu {

/// A buffer for a line or a batch entry is scratch up to this size, and workspace beyond it.
constexpr std::int64_t largest_scratch_buffer = 2 << 20;

/// Borrows that many bytes. A few come from the stack, and more from a block that stays with the core.
class Scratch {
 public:
  explicit Scratch(std::int64_t bytes) {
    if (bytes > static_cast<std::int64_t>(sizeof local_)) borrow(bytes);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (block_ != nullptr) give_back();
  }

  [[nodiscard]] std::byte* data() { return block_ == nullptr ? local_ : block_ + cache_line; }

  /// Frees the blocks that no thread is using.
  static void trim();

 private:
  void borrow(std::int64_t bytes);
  void give_back();

  std::byte* block_ = nullptr;  ///< Its first cache line holds its size.
  alignas(cache_line) std::byte local_[8 << 10];
};

}  // namespace whitecap::plan::cpu

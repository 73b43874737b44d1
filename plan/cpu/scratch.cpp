#include "plan/cpu/scratch.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <new>

namespace whitecap::plan::cpu {
namespace {

constexpr std::int64_t largest_kept = 8 << 20;

/// One core's idle blocks. A thread that shares out its work holds two. They have no destructor, since a transform may
/// still run at exit.
struct alignas(cache_line) Shelf {
  std::array<std::atomic<std::byte*>, 2> blocks{};
};
constinit std::array<Shelf, 512> shelves;

Shelf& this_shelf() { return shelves[static_cast<unsigned>(sched_getcpu()) % shelves.size()]; }

std::int64_t& capacity(std::byte* block) { return *reinterpret_cast<std::int64_t*>(block); }

void release(std::byte* block) { operator delete (block, std::align_val_t{cache_line}); }

}  // namespace

void Scratch::borrow(std::int64_t bytes) {
  for (std::atomic<std::byte*>& place : this_shelf().blocks) {
    if (place.load(std::memory_order_relaxed) == nullptr) continue;
    std::byte* const block = place.exchange(nullptr);
    if (block != nullptr && capacity(block) >= bytes) {
      block_ = block;
      return;
    }
    release(block);
  }
  block_ = static_cast<std::byte*>(operator new (bytes + cache_line, std::align_val_t{cache_line}));
  capacity(block_) = bytes;
}

void Scratch::give_back() {
  if (capacity(block_) <= largest_kept) {
    auto& blocks = this_shelf().blocks;
    // Borrowing takes from the front and this fills from the back, so nested borrowers each meet their own block again.
    for (auto place = blocks.rbegin(); place != blocks.rend(); ++place) {
      std::byte* empty = nullptr;
      if (place->load(std::memory_order_relaxed) == nullptr && place->compare_exchange_strong(empty, block_)) return;
    }
  }
  release(block_);
}

void Scratch::trim() {
  for (Shelf& shelf : shelves) {
    for (std::atomic<std::byte*>& place : shelf.blocks) {
      if (place != nullptr) release(place.exchange(nullptr));
    }
  }
}

}  // namespace whitecap::plan::cpu

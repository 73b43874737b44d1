// Keeps the blocks of dropped tables, in sizes that are powers of two.
#include "library/backends/table_memory.hpp"

#include <algorithm>
#include <bit>

namespace whitecap::library {
namespace {

/// Drivers cut smaller blocks from pages that they keep themselves.
constexpr std::size_t least_block = 256 << 10;
constexpr std::size_t most_block = 16 << 20;
constexpr std::size_t most_spare_bytes = 64 << 20;

}  // namespace

struct TableMemory::Loan {
  Loan() = default;
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  ~Loan() {
    const std::shared_ptr<Spares> spares = lender.lock();
    if (!spares) return;
    fence.reset();
    const std::lock_guard lock(spares->mutex);
    spares->blocks.splice(spares->blocks.begin(), block);
    const auto excess = std::ranges::find_if(spares->blocks, [total = std::size_t{0}](const auto& spare) mutable {
      return (total += spare->bytes()) > most_spare_bytes;
    });
    block.splice(block.end(), spares->blocks, excess, spares->blocks.end());
  }

  Blocks block;  ///< A list, so that handing it back allocates nothing.
  /// Freeing it waits for queued work, and unlike synchronising the device, spoils no capture in progress.
  std::shared_ptr<DeviceMemory> fence;
  std::weak_ptr<Spares> lender;
};

std::shared_ptr<DeviceMemory> TableMemory::take(std::size_t bytes) {
  if (bytes < least_block || bytes > most_block) return context_.allocate(bytes);
  const std::size_t size = std::bit_ceil(bytes);
  const auto loan = std::make_shared<Loan>();
  loan->fence = context_.allocate(1);
  {
    const std::lock_guard lock(spares_->mutex);
    const auto spare = std::ranges::find(spares_->blocks, size, &DeviceMemory::bytes);
    if (spare != spares_->blocks.end()) loan->block.splice(loan->block.end(), spares_->blocks, spare);
  }
  if (loan->block.empty()) loan->block.push_back(context_.allocate(size));
  loan->lender = spares_;
  return {loan, loan->block.front().get()};
}

void TableMemory::trim() {
  Blocks dropped;  // They end after the lock, since that waits for the device.
  const std::lock_guard lock(spares_->mutex);
  dropped.swap(spares_->blocks);
}

}  // namespace whitecap::library

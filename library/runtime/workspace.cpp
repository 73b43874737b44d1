// The workspace manager: blocks of device memory, each guarded by an event and lent to one stream's work at a time.
#include "library/runtime/workspace.hpp"

#include <algorithm>

#include "library/support/errors.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

/// Past this many blocks, streams take turns. More would seldom run at once.
constexpr std::size_t max_blocks = 8;

/// The most that a GPU's pool holds beside its largest block, and that the CPU's holds idle. Work that needs more fills
/// a card by itself, so streams lose little by taking turns.
constexpr std::size_t spare_bytes = 256 << 20;

}  // namespace

whitecap_allocator checked_allocator(const whitecap_allocator* allocator) {
  if (allocator == nullptr) return {};
  if (allocator->allocate == nullptr || allocator->release == nullptr)
    throw std::invalid_argument("the allocator needs both an allocate and a release function");
  return *allocator;
}

WorkspacePool::Loan borrow_from(const whitecap_allocator& allocator, std::size_t bytes, Stream stream) {
  void* const data = allocator.allocate(allocator.user, bytes, stream);
  if (data == nullptr) {
    throw Error(WHITECAP_OUT_OF_MEMORY,
                "the caller's allocator has no " + std::to_string(bytes) + " bytes of workspace");
  }
  if (reinterpret_cast<std::uintptr_t>(data) % 16 != 0) {
    allocator.release(allocator.user, data, bytes, stream);
    throw std::invalid_argument("the caller's allocator returned memory that is not aligned to 16 bytes");
  }
  return {data, bytes, nullptr, allocator};
}

struct WorkspacePool::Block {
  Block(const std::shared_ptr<Driver>& owner, std::size_t bytes)
      : driver(*owner), memory(owner, bytes), event(owner->create_event()) {}
  ~Block() {
    clean_up(driver, [&] { driver.destroy_event(event); });
  }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  Driver& driver;
  DeviceMemory memory;
  Event event;                   ///< Follows the latest work that used the block.
  std::optional<Stream> stream;  ///< That work's.
  bool lent = false;
};

WorkspacePool::WorkspacePool(std::shared_ptr<Driver> driver) : driver_(std::move(driver)) {}

WorkspacePool::~WorkspacePool() = default;

WorkspacePool::Loan WorkspacePool::borrow(std::size_t bytes, Stream stream) {
  std::unique_lock lock(mutex_);
  if (const whitecap_allocator allocator = allocator_; allocator.allocate != nullptr) {
    lock.unlock();
    return borrow_from(allocator, bytes, stream);
  }
  Block* block = nullptr;
  while ((block = take(bytes, stream)) == nullptr) repaid_.wait(lock);
  // Even on what seems the same stream: a new stream may have the handle of one whose work is still running.
  if (block->stream) driver_->wait(stream, block->event);
  block->lent = true;
  return {block->memory.data(), bytes, block};
}

WorkspacePool::Loan WorkspacePool::borrow_for_graph(std::size_t bytes, Stream stream) {
  const whitecap_allocator source = allocator();
  return source.during_capture != 0 ? borrow_from(source, bytes, stream) : Loan{};
}

void WorkspacePool::repay(const Loan& loan, Stream stream) noexcept {
  if (loan.block == nullptr) return loan.allocator.release(loan.allocator.user, loan.data, loan.bytes, stream);
  const std::lock_guard lock(mutex_);
  try {
    driver_->record(loan.block->event, stream);
    loan.block->stream = stream;
    loan.block->lent = false;
  } catch (...) {  // With no event to guard it, the block is safe only once it is freed, which waits.
    blocks_.remove_if([&](const Block& block) { return &block == loan.block; });
  }
  if (!driver_->queues_work() && total_bytes() > spare_bytes) shed_idle_blocks();
  repaid_.notify_all();
}

void WorkspacePool::shed_idle_blocks() {
  std::size_t kept = 0;
  blocks_.remove_if([&](const Block& block) {
    if (block.lent) return false;
    const bool fits = kept + block.memory.bytes() <= spare_bytes;
    if (fits) kept += block.memory.bytes();
    return !fits;
  });
}

WorkspacePool::Block* WorkspacePool::take(std::size_t bytes, Stream stream) {
  Block* busy = nullptr;
  for (Block& block : blocks_) {
    if (block.lent || block.memory.bytes() < bytes) continue;
    if (block.stream == stream) return &block;
    if (busy == nullptr) busy = &block;
  }
  for (Block& block : blocks_) {
    if (!block.lent && block.memory.bytes() >= bytes && driver_->finished(block.event)) return &block;
  }
  if (busy != nullptr && !has_room(bytes)) return busy;
  try {
    return grow(bytes, stream);
  } catch (const Error& error) {
    const bool fits_later =
        std::ranges::any_of(blocks_, [&](const Block& block) { return block.memory.bytes() >= bytes; });
    if (error.status() != WHITECAP_OUT_OF_MEMORY || !fits_later) throw;
    return busy;
  }
}

WorkspacePool::Block* WorkspacePool::grow(std::size_t bytes, Stream stream) {
  const bool crowded = !has_room(bytes);
  blocks_.remove_if([&](const Block& block) {
    const bool outgrown = !block.lent && block.memory.bytes() < bytes;
    return outgrown && (crowded || block.stream == stream || driver_->finished(block.event));
  });
  // A plan made before the limit was lowered may need more than all of it.
  if (!has_room(bytes) && !blocks_.empty()) return nullptr;
  Block& block = blocks_.emplace_back(driver_, bytes);
  log("workspace: a block of %zu bytes; blocks held: %zu", bytes, blocks_.size());
  return &block;
}

bool WorkspacePool::has_room(std::size_t bytes) const {
  const std::size_t total = total_bytes() + bytes;
  if (total > static_cast<std::size_t>(limit_)) return false;
  // On the CPU a block is lent for a whole transform, and only a block for each calling thread keeps them all at work.
  if (!driver_->queues_work()) return true;
  std::size_t largest = bytes;
  for (const Block& block : blocks_) largest = std::max(largest, block.memory.bytes());
  return blocks_.size() < max_blocks && total - largest <= spare_bytes;
}

std::size_t WorkspacePool::total_bytes() const {
  std::size_t total = 0;
  for (const Block& block : blocks_) total += block.memory.bytes();
  return total;
}

std::shared_ptr<void> WorkspacePool::lease(std::size_t bytes) {
  const auto memory = std::make_shared<DeviceMemory>(driver_, bytes);
  *leased_bytes_ += bytes;
  return {memory->data(), [memory, leased = leased_bytes_](void*) { *leased -= memory->bytes(); }};
}

void WorkspacePool::trim() {
  const std::lock_guard lock(mutex_);
  blocks_.remove_if([](const Block& block) { return !block.lent; });
}

void WorkspacePool::set_limit(std::size_t bytes) {
  limit_ = static_cast<std::int64_t>(std::min<std::size_t>(bytes, INT64_MAX));
  if (bytes_held() > bytes) trim();
}

void WorkspacePool::set_allocator(const whitecap_allocator& allocator) {
  trim();
  const std::lock_guard lock(mutex_);
  allocator_ = allocator;
}

whitecap_allocator WorkspacePool::allocator() {
  const std::lock_guard lock(mutex_);
  return allocator_;
}

std::size_t WorkspacePool::bytes_held() {
  const std::lock_guard lock(mutex_);
  return total_bytes() + *leased_bytes_;
}

}  // namespace whitecap::library

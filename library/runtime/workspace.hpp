// The workspace manager: blocks of device memory, each guarded by an event and lent to one stream's work at a time.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "library/device/driver.hpp"
#include "whitecap/context.h"

namespace whitecap::library {

class WorkspacePool {
 public:
  struct Block;

  /// Memory that a stream's work may use until the loan is repaid.
  struct Loan {
    void* data = nullptr;
    std::size_t bytes = 0;
    Block* block = nullptr;  ///< Null if the memory is from `allocator`.
    whitecap_allocator allocator{};
  };

  explicit WorkspacePool(std::shared_ptr<Driver> driver);
  ~WorkspacePool();

  /// The stream must not be capturing, and the thread must hold no other loan.
  Loan borrow(std::size_t bytes, Stream stream);
  /// For a stream that is capturing. Empty unless the caller's allocator serves captures.
  Loan borrow_for_graph(std::size_t bytes, Stream stream);
  /// Call once the work is queued.
  void repay(const Loan& loan, Stream stream) noexcept;

  /// A small block for lasting state, outside the limit. It may outlive the pool, and its end waits for queued work.
  std::shared_ptr<void> lease(std::size_t bytes);

  /// Frees every block that is not on loan.
  void trim();

  [[nodiscard]] std::int64_t limit() const { return limit_; }
  void set_limit(std::size_t bytes);
  void set_allocator(const whitecap_allocator& allocator);
  [[nodiscard]] whitecap_allocator allocator();
  [[nodiscard]] std::size_t bytes_held();

 private:
  /// By preference the stream's own last block, an idle one, a new one, or one that another stream still uses.
  /// Both return null if the caller has to wait for a loan to be repaid.
  Block* take(std::size_t bytes, Stream stream);
  Block* grow(std::size_t bytes, Stream stream);
  void shed_idle_blocks();
  [[nodiscard]] bool has_room(std::size_t bytes) const;
  [[nodiscard]] std::size_t total_bytes() const;

  std::shared_ptr<Driver> driver_;
  std::atomic<std::int64_t> limit_{INT64_MAX};
  std::mutex mutex_;
  std::condition_variable repaid_;
  std::list<Block> blocks_;
  whitecap_allocator allocator_{};
  std::shared_ptr<std::atomic<std::size_t>> leased_bytes_ = std::make_shared<std::atomic<std::size_t>>(0);
};

/// A caller's allocator, or an empty one for null. Throws std::invalid_argument if it lacks a function.
whitecap_allocator checked_allocator(const whitecap_allocator* allocator);

/// Throws WHITECAP_OUT_OF_MEMORY if the allocator has no memory to give.
WorkspacePool::Loan borrow_from(const whitecap_allocator& allocator, std::size_t bytes, Stream stream);

}  // namespace whitecap::library

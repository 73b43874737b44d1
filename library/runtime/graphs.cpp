// Keeps alive what captured graphs use, since a graph may outlive the plans and generators that filled it.
#include "library/runtime/graphs.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace whitecap::library {
namespace {

/// What the smallest object counts for, with the driver's own record of it.
constexpr std::size_t least_bytes = 4 << 10;

struct Reference {
  std::shared_ptr<const void> object;
  Reference* next = nullptr;
};

/// A list without a lock or a destructor: the driver's own thread adds to it, at any time until the process ends.
std::atomic<Reference*> abandoned{nullptr};

void abandon(void* pointer) {
  auto* const reference = static_cast<Reference*>(pointer);
  reference->next = abandoned.load();
  while (!abandoned.compare_exchange_weak(reference->next, reference)) {
  }
}

}  // namespace

void GraphKeeper::keep(Stream stream, std::shared_ptr<const void> object, std::optional<std::size_t> bytes) {
  collect();
  {
    const std::lock_guard lock(mutex_);
    const std::size_t total = kept_bytes_ + std::max(bytes.value_or(0), least_bytes);
    if (kept_.contains(object)) return;
    if (!driver_.graphs_own_objects() || (bytes && total <= allowance_)) {
      kept_.insert(std::move(object));
      kept_bytes_ = total;
      return;
    }
  }
  driver_.attach_to_graph(stream, new Reference{std::move(object)}, abandon);
}

void* GraphKeeper::workspace(Stream stream, std::size_t bytes,
                             const std::function<std::shared_ptr<DeviceMemory>(std::size_t)>& allocate) {
  const Capture capture{driver_.capture_id(stream), stream, std::this_thread::get_id()};
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(blocks_, [](const auto& entry) { return entry.second.expired(); });
    if (const auto block = blocks_[capture].lock()) {
      if (block->bytes() >= bytes) return block->data();
      // The graph keeps the blocks that it outgrows. Growing by half each time bounds them by twice the last.
      bytes = std::max(bytes, block->bytes() + block->bytes() / 2);
    }
  }
  const std::shared_ptr<DeviceMemory> block = allocate(bytes);
  keep(stream, block);
  const std::lock_guard lock(mutex_);
  blocks_[capture] = block;
  return block->data();
}

void GraphKeeper::collect() {
  for (Reference* reference = abandoned.exchange(nullptr); reference != nullptr;) {
    delete std::exchange(reference, reference->next);
  }
}

}  // namespace whitecap::library

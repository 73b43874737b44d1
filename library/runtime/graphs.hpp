// Keeps alive what captured graphs use, since a graph may outlive the plans and generators that filled it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <tuple>

#include "library/device/driver.hpp"

namespace whitecap::library {

class GraphKeeper {
 public:
  explicit GraphKeeper(Driver& driver) : driver_(driver) {}

  /// Keeps an object for as long as the graph that a stream is capturing. Where graphs cannot own objects, or if its
  /// `bytes` fit in the allowance, it lasts as long as this keeper instead.
  void keep(Stream stream, std::shared_ptr<const void> object, std::optional<std::size_t> bytes = {});

  /// The bytes that this keeper may hold for graphs that could own them. CUDA takes 2 µs longer to launch a graph
  /// that owns anything.
  [[nodiscard]] std::size_t allowance() const { return allowance_; }
  void set_allowance(std::size_t bytes) { allowance_ = bytes; }

  /// Workspace that belongs to that graph. Work captured in a row on one stream runs in a row, so it shares a block.
  void* workspace(Stream stream, std::size_t bytes,
                  const std::function<std::shared_ptr<DeviceMemory>(std::size_t)>& allocate);

  /// Releases what ended graphs have left. They cannot: their callbacks must not call the driver.
  static void collect();

 private:
  /// The thread is part of it because the per-thread default stream has one handle in all threads.
  using Capture = std::tuple<std::uint64_t, Stream, std::thread::id>;

  Driver& driver_;
  std::atomic<std::size_t> allowance_ = 0;
  std::mutex mutex_;
  std::set<std::shared_ptr<const void>> kept_;
  std::size_t kept_bytes_ = 0;
  std::map<Capture, std::weak_ptr<DeviceMemory>> blocks_;
};

}  // namespace whitecap::library

// Keeps alive what captured graphs use, since a graph may outlive the plans and generators that filled it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <tuple>

#include "library/device/driver.hpp"

namespace whitecap::library {

class GraphKeeper {
 public:
  explicit GraphKeeper(Driver& driver) : driver_(driver) {}

  /// Keeps an object for as long as the graph that a stream is capturing; where graphs cannot own objects, for as
  /// long as this keeper.
  void keep(Stream stream, std::shared_ptr<const void> object);

  /// Workspace that belongs to that graph. Work captured in a row on one stream runs in a row, so it shares a block.
  void* workspace(Stream stream, std::size_t bytes,
                  const std::function<std::shared_ptr<DeviceMemory>(std::size_t)>& allocate);

  /// Releases what ended graphs have left. They cannot: their callbacks must not call the driver.
  static void collect();

 private:
  /// The thread is part of it because the per-thread default stream has one handle in all threads.
  using Capture = std::tuple<std::uint64_t, Stream, std::thread::id>;

  Driver& driver_;
  std::mutex mutex_;
  std::set<std::shared_ptr<const void>> kept_;
  std::map<Capture, std::weak_ptr<DeviceMemory>> blocks_;
};

}  // namespace whitecap::library

// Work spread over the cores.
#include "kernels/support/workers.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <thread>

namespace whitecap::kernels {
namespace {

TEST(Workers, CoverTheRangeOnceAndPassOnFailures) {
  std::vector<std::atomic<int>> visits(1000);
  parallel_for(1000, 7, [&](std::int64_t begin, std::int64_t end) {
    for (; begin < end; ++begin) ++visits[begin];
  });
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), 1000);
  EXPECT_THROW(parallel_for(100, 1, [](auto, auto) { throw std::length_error("failed"); }), std::length_error);
}

TEST(Workers, UseEveryCore) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  const auto everyone_came = [&] {
    const std::scoped_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
    return std::ssize(seen) == core_count();
  };
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  parallel_for(core_count(), 1, [&](auto, auto) {
    while (!everyone_came() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  });
  EXPECT_EQ(std::ssize(seen), core_count());
}

}  // namespace
}  // namespace whitecap::kernels

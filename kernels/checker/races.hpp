// Finds races, by remembering who touched each place in memory last.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels::checker {

/// An access, or several that no barrier orders.
struct Touch {
  static constexpr std::int16_t several = -1;
  static constexpr std::uint32_t in_flight = UINT32_MAX;  ///< The time of a store that awaits delivery.

  std::uint32_t time = 0;  ///< 0 if there was none.
  std::int16_t block = 0;
  std::int16_t thread = 0;
};

/// Time advances at each barrier and each new cluster.
class Clock {
 public:
  /// Ordered before nothing, like a touch by another cluster.
  static constexpr Touch before_launch{.time = 1};

  void start_cluster() {
    cluster_start_ = ++now_;
    cluster_barrier_ = block_barrier_ = ++now_;
    has_met_ = false;
  }

  void barrier(bool whole_cluster) {
    block_barrier_ = ++now_;
    if (whole_cluster) await(now_);
  }

  /// Returns the time that `await` orders: the present one, or without a fence the start.
  std::uint32_t arrive(bool fenced) { return fenced ? ++now_ : cluster_start_; }

  void await(std::uint32_t arrival) {
    cluster_barrier_ = std::max(cluster_barrier_, arrival);
    has_met_ = true;
  }

  [[nodiscard]] Touch touch(int block, int thread) const {
    return {now_, static_cast<std::int16_t>(block), static_cast<std::int16_t>(thread)};
  }

  /// This is ordered before all that the cluster does.
  [[nodiscard]] Touch at_cluster_start() const { return {.time = cluster_start_}; }

  [[nodiscard]] bool in_this_cluster(const Touch& touch) const { return touch.time >= cluster_start_; }
  [[nodiscard]] bool cluster_has_met() const { return has_met_; }

  /// Whether a GPU is bound to finish `earlier` before it starts `present`.
  [[nodiscard]] bool ordered(const Touch& earlier, const Touch& present) const {
    if (!in_this_cluster(earlier)) return earlier.time == 0;
    if (earlier.time < cluster_barrier_) return true;
    return earlier.block == present.block && (earlier.time < block_barrier_ || earlier.thread == present.thread);
  }

  /// One touch that is ordered before just what both are.
  [[nodiscard]] Touch merge(const Touch& earlier, const Touch& present) const {
    if (ordered(earlier, present)) return present;
    if (!in_this_cluster(earlier)) return earlier;
    return {now_, earlier.block == present.block ? present.block : Touch::several, Touch::several};
  }

 private:
  std::uint32_t now_ = before_launch.time;
  std::uint32_t cluster_start_ = 0;
  std::uint32_t cluster_barrier_ = 0;
  std::uint32_t block_barrier_ = 0;
  bool has_met_ = false;
};

struct History {
  Touch write;
  Touch reads;
};

/// Histories of global memory, kept in pages so that a sparse layout costs only what it touches.
class GlobalHistory {
 public:
  History& operator[](std::uintptr_t place) {
    if (place / page_size != page_number_) {
      page_number_ = place / page_size;
      page_ = &pages_[page_number_];
    }
    return (*page_)[place % page_size];
  }

 private:
  static constexpr std::size_t page_size = 256;
  using Page = std::array<History, page_size>;

  std::unordered_map<std::uintptr_t, Page> pages_;
  std::uintptr_t page_number_ = UINTPTR_MAX;
  Page* page_ = nullptr;
};

/// One thread's load or store.
struct Visit {
  Space space = Space::global;
  bool stores = false;
  bool sent = false;  ///< A store with an owner.
  int block = 0;
  int thread = 0;
  std::uintptr_t address = 0;  ///< In shared memory, an offset in the whole cluster's.
  int bytes = 0;
  std::int64_t scalar = 0;  ///< What messages call the place.
};

class RaceDetector {
 public:
  explicit RaceDetector(const Program& program);

  void start_cluster();
  void barrier(bool whole_cluster);

  /// The halves of a cluster's barrier. Each returns false if it comes out of turn.
  [[nodiscard]] bool arrive(bool fenced);
  [[nodiscard]] bool await();

  /// In shared memory a delivery orders only the stores that were sent. In global memory it counts as a cluster's
  /// barrier, because what a thread sends is computed from what it loaded.
  void deliver();

  /// Whether all the cluster's blocks are known to have started.
  [[nodiscard]] bool cluster_has_met() const { return shared_clock_.cluster_has_met(); }

  /// Returns what is wrong with the visit, if anything.
  std::optional<std::string> record(const Visit& visit);

 private:
  int grain_bits_ = 3;  ///< One History stands for the smallest scalar.
  Clock shared_clock_;
  Clock global_clock_;
  std::optional<std::uint32_t> arrival_;
  std::vector<History> shared_;
  GlobalHistory global_;
  std::vector<std::uintptr_t> undelivered_;
};

}  // namespace whitecap::kernels::checker

// Fetches the next piece of work's memory a little at a time, so that it arrives while this piece is computed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "plan/cpu/machine.hpp"

namespace whitecap::plan::cpu {

class Prefetcher {
 public:
  /// More would push the present piece out of the cache.
  static constexpr std::int64_t most_bytes = l2_bytes / 4;

  /// `runs` runs of `bytes`, each `stride` after the last.
  struct Region {
    const std::byte* start = nullptr;
    std::int64_t bytes = 0;
    std::int64_t runs = 0;
    std::int64_t stride = 0;
  };

  /// For work of that cost, over which it spreads the regions.
  explicit Prefetcher(double cost) : cost_(cost) {}
  Prefetcher(const Region& input, const Region& output, double cost) : cost_(cost) {
    add(input);
    add(output);
  }

  /// One that begins where an earlier one does is left out, as are all but the first few.
  void add(const Region& region) {
    const auto is_same = [&](const Cursor& cursor) { return cursor.start == region.start; };
    if (region.runs == 0 || count_ == cursors_.size() ||
        std::any_of(cursors_.data(), cursors_.data() + count_, is_same))
      return;
    const auto misalignment = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(region.start) % cache_line);
    const double pace = static_cast<double>(region.bytes * region.runs) / cost_;
    cursors_[count_++] = {region.start, region.bytes + misalignment, region.runs, region.stride, pace, 0};
  }

  /// Whether there is memory to fetch, and enough arithmetic to do meanwhile.
  [[nodiscard]] bool is_useful() const {
    double pace = 0;
    for (std::size_t i = 0; i < count_; ++i) pace += cursors_[i].pace;
    return pace > 0 && pace < most_pace;
  }

  /// Call before each small part of the work.
  void advance(double cost) {
    for (std::size_t i = 0; i < count_; ++i) cursors_[i].advance(cost);
  }

 private:
  static constexpr double most_pace = 16;

  struct Cursor {
    void advance(double cost) {
      for (auto due = static_cast<std::int64_t>(cost * pace) + 1; due > 0 && runs > 0;) {
        const std::int64_t end = std::min(bytes, done + due);
        due -= end - done;
        for (; done < end; done += cache_line) __builtin_prefetch(start + done, 0, 2);
        if (done < bytes) return;
        start += stride;
        --runs;
        done = 0;
      }
    }

    const std::byte* start;
    std::int64_t bytes;
    std::int64_t runs;
    std::int64_t stride;
    double pace;  ///< Bytes a cycle.
    std::int64_t done;
  };

  double cost_;
  std::size_t count_ = 0;
  std::array<Cursor, 12> cursors_;
};

}  // namespace whitecap::plan::cpu

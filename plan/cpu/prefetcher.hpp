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

  /// Spreads both regions over work of that cost.
  Prefetcher(const Region& input, const Region& output, double cost)
      : cursors_{Cursor(input, cost), Cursor(output.start == input.start ? Region{} : output, cost)} {}

  /// Call before each small part of the work.
  void advance(double cost) {
    for (Cursor& cursor : cursors_) cursor.advance(cost);
  }

 private:
  struct Cursor {
    Cursor(const Region& region, double cost)
        : left(region), pace(static_cast<double>(region.bytes * region.runs) / cost) {
      const auto misalignment = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(left.start) % cache_line);
      left.bytes += misalignment;
    }

    void advance(double cost) {
      for (auto due = static_cast<std::int64_t>(cost * pace) + 1; due > 0 && left.runs > 0;) {
        const std::int64_t end = std::min(left.bytes, done + due);
        due -= end - done;
        for (; done < end; done += cache_line) __builtin_prefetch(left.start + done, 0, 2);
        if (done < left.bytes) return;
        left.start += left.stride;
        --left.runs;
        done = 0;
      }
    }

    Region left;
    double pace;  ///< Bytes a cycle.
    std::int64_t done = 0;
  };

  std::array<Cursor, 2> cursors_;
};

}  // namespace whitecap::plan::cpu

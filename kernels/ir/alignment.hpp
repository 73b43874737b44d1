// What a program's wide accesses ask of its pointers, and the same program for pointers that do not oblige.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels {

class Alignment {
 public:
  explicit Alignment(const Program& program);

  /// Whether it asks for more than a scalar's alignment. The tables, which are always aligned, do not count.
  [[nodiscard]] bool matters() const { return !masks_.empty(); }

  [[nodiscard]] bool holds(const Arguments& arguments) const {
    std::uintptr_t bits = 0;
    for (const auto& [pointer, mask] : masks_)
      bits |= reinterpret_cast<std::uintptr_t>(arguments.pointers[pointer]) & mask;
    return bits == 0;
  }

 private:
  std::vector<std::pair<int, std::uintptr_t>> masks_;  ///< Pointers, with the bits that must be 0 in each.
};

/// The same arithmetic, with the caller's arrays read and written one scalar at a time.
Program for_any_alignment(const Program& program);

}  // namespace whitecap::kernels

// Whether strided elements share memory, with each other or between the two sides of a pass.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace whitecap::plan {

struct Extent {
  std::int64_t length = 1;
  std::int64_t stride = 0;

  bool operator==(const Extent&) const = default;
};

/// If two elements coincide, the axis to blame and the one that it runs into (the same, for a stride of 0).
std::optional<std::pair<std::size_t, std::size_t>> find_overlap(const std::vector<Extent>& axes);

/// The bytes that one of many equal pieces of work touches on one side, with strides in bytes.
struct Footprint {
  std::vector<Extent> axes;
  std::int64_t element_bytes = 0;
};

/// Whether it is certain that no piece writes what another reads, when `pieces` shifts both footprints alike.
bool pieces_are_apart(const Footprint& read, const Footprint& written, std::vector<Extent> pieces);

}  // namespace whitecap::plan

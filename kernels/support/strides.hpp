// Strided layouts: dense ones, the memory that one spans, and whether elements share memory.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace whitecap::kernels {

/// One axis of an array.
struct Extent {
  std::int64_t length = 1;
  std::int64_t stride = 0;

  bool operator==(const Extent&) const = default;
};

std::vector<Extent> extents_of(const std::vector<std::int64_t>& shape, const std::vector<std::int64_t>& strides);

/// The strides of a dense array whose axes lie in that order, the slowest first.
std::vector<std::int64_t> dense_strides(const std::vector<std::int64_t>& shape, const std::vector<int>& order);
std::vector<std::int64_t> row_major_strides(const std::vector<std::int64_t>& shape);

/// The same set of addresses with as few axes as possible, the fastest first.
std::vector<Extent> merged(std::vector<Extent> axes);

/// The bytes [begin, end) around a pointer.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// What an array that is not empty covers, around the element whose indices are all 0.
Span span_of(const std::vector<Extent>& axes, std::int64_t element_bytes);

/// If two elements coincide, the axis to blame and the one that it runs into (the same, for a stride of 0).
std::optional<std::pair<std::size_t, std::size_t>> find_overlap(const std::vector<Extent>& axes);

/// Checks a caller's strides. Throws std::length_error if they span more than 2^56 elements, and std::invalid_argument
/// if elements of an array that is `written` coincide. Messages have each axis's `name`, and `noun` for its stride.
void check_strides(const std::vector<Extent>& axes, bool written, const std::function<std::string(std::size_t)>& name,
                   const std::string& noun = "stride");

/// The bytes that one of many equal pieces of work touches on one side, with strides in bytes.
struct Footprint {
  std::vector<Extent> axes;
  std::int64_t element_bytes = 0;
};

/// Whether it is certain that no piece writes what another reads, when `pieces` shifts both footprints alike.
bool pieces_are_apart(const Footprint& read, const Footprint& written, std::vector<Extent> pieces);

}  // namespace whitecap::kernels

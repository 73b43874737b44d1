// Joe and Kuo's direction numbers (2008), unpacked on first use. NOTICE has their licence.
#pragma once

#include <cstdint>
#include <vector>

#include "whitecap/device/portable.hpp"

namespace whitecap::rng {

/// See direction_place.
struct DirectionTable {
  int dimensions;
  std::vector<u32> reversed;
};

/// One that has at least so many dimensions, and lasts as long as the process.
const DirectionTable& direction_table(int dimensions);

/// Of the caller's numbers, 64 for each dimension. `shifts` may be null.
std::vector<u32> make_table(int dimensions, const std::uint64_t* directions, const std::uint64_t* shifts);

/// The length of a table.
u64 table_words(int dimensions);

/// Throws std::invalid_argument or std::length_error unless all these dimensions exist.
void check_dimensions(int first, int count);

/// 64 for each dimension.
void copy_directions(int first, int count, std::uint64_t* directions);

/// As pack_directions.py writes them.
const u8* packed_directions();

}  // namespace whitecap::rng

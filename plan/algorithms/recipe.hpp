// The ways to factor a DFT that fits in a tile.
#pragma once

#include <cstdint>
#include <vector>

namespace whitecap::plan {

/// Larger primes go through Rader's or Bluestein's convolution.
constexpr int largest_butterfly_prime = 31;

/// One stage's worth of a DFT: a butterfly, or a convolution whose DFTs have these radices. It is Rader's if their
/// product is size − 1, else Bluestein's.
struct Factor {
  std::int64_t size = 1;
  std::vector<std::int64_t> radices;

  bool operator==(const Factor&) const = default;
};

using Recipe = std::vector<Factor>;

/// Promising and varied recipes for a length, the likeliest first. A real DFT's first factor takes the real values.
/// No tile of them holds more than `capacity` elements.
std::vector<Recipe> recipes(std::int64_t length, bool real, std::int64_t capacity);

/// Whether butterflies alone can do this length.
bool is_smooth(std::int64_t length);

/// The shortest few periods for Bluestein's convolution, and the shortest power of two. Those for `real` values give
/// only the lower half of the spectrum.
std::vector<std::int64_t> chirp_periods(std::int64_t length, bool real = false);

/// For each radix, the index of the first of those with which it is linked by common factors. The products of these
/// groups are coprime.
std::vector<std::size_t> coprime_groups(const std::vector<std::int64_t>& radices);

}  // namespace whitecap::plan

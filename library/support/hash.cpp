#include "library/support/hash.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>

namespace whitecap::library {
namespace {

/// Austin Appleby's MurmurHash64A.
std::uint64_t murmur_hash(std::string_view bytes) {
  constexpr std::uint64_t seed = 0xc70f6907;
  constexpr std::uint64_t multiplier = 0xc6a4a7935bd1e995;
  const auto fold = [](std::uint64_t word) { return word ^ (word >> 47); };
  const auto little_endian = [](std::string_view piece) {
    std::uint64_t word = 0;
    for (std::size_t at = 0; at < piece.size(); ++at)
      word |= std::uint64_t{static_cast<unsigned char>(piece[at])} << (8 * at);
    return word;
  };
  std::uint64_t state = seed ^ (bytes.size() * multiplier);
  for (; bytes.size() >= 8; bytes.remove_prefix(8))
    state = (state ^ (fold(little_endian(bytes.substr(0, 8)) * multiplier) * multiplier)) * multiplier;
  if (!bytes.empty()) state = (state ^ little_endian(bytes)) * multiplier;
  return fold(fold(state) * multiplier);
}

}  // namespace

std::string hash(std::string_view bytes) {
  std::array<char, hash_digits + 1> digits{};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64, murmur_hash(bytes));
  return digits.data();
}

}  // namespace whitecap::library

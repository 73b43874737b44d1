// Reads each dimension's primitive polynomial and first numbers, and continues them by its recurrence.
#include "rng/sobol/directions.hpp"

#include <array>
#include <stdexcept>
#include <string>

#include "rng/sobol/steps.hpp"
#include "whitecap/sobol.h"

namespace whitecap::rng {
namespace {

/// Reads numbers from the packed bits, lowest bit first.
class BitReader {
 public:
  u64 take(u32 bits) {
    for (; held_ < bits; held_ += 8) buffer_ |= u64{*next_++} << held_;
    const u64 number = buffer_ & ((u64{1} << bits) - 1);
    buffer_ >>= bits;
    held_ -= bits;
    return number;
  }

 private:
  const u8* next_ = packed_directions();
  u64 buffer_ = 0;
  u32 held_ = 0;
};

std::array<u64, 64> next_dimension(BitReader& reader) {
  std::array<u64, 64> numbers{};
  const auto degree = static_cast<u32>(reader.take(5));
  const u64 middle_terms = reader.take(degree - 1);
  for (u32 k = 0; k < degree; ++k) numbers[k] = (2 * reader.take(k) + 1) << (63 - k);
  for (u32 k = degree; k < 64; ++k) {
    numbers[k] = numbers[k - degree] ^ numbers[k - degree] >> degree;
    for (u32 back = 1; back < degree; ++back)
      numbers[k] ^= numbers[k - back] * (middle_terms >> (degree - 1 - back) & 1);
  }
  return numbers;
}

void store(std::vector<u32>& table, u32 dimension, u64 k, u64 number) {
  const u64 place = direction_place(dimension, k);
  table[place] = reversed_bits(high_word(number));
  table[place + high_words] = reversed_bits(low_word(number));
}

/// Never destroyed, because callers' static destructors may still draw.
const DirectionTable* unpack_table(int dimensions) {
  auto* const table = new DirectionTable{dimensions, std::vector<u32>(table_words(dimensions))};
  for (u64 k = 0; k < 64; ++k) store(table->reversed, 0, k, u64{1} << (63 - k));  // Van der Corput's sequence.
  BitReader reader;
  for (int dimension = 1; dimension < dimensions; ++dimension) {
    const std::array<u64, 64> numbers = next_dimension(reader);
    for (u64 k = 0; k < 64; ++k) store(table->reversed, dimension, k, numbers[k]);
  }
  return table;
}

template <int Dimensions>
const DirectionTable& table_of() {
  static const DirectionTable* const table = unpack_table(Dimensions);
  return *table;
}

}  // namespace

const DirectionTable& direction_table(int dimensions) {
  if (dimensions <= 80) return table_of<80>();
  return dimensions <= 1200 ? table_of<1200>() : table_of<WHITECAP_SOBOL_MAX_DIMENSIONS>();
}

std::vector<u32> make_table(int dimensions, const std::uint64_t* directions, const std::uint64_t* shifts) {
  std::vector<u32> table(table_words(dimensions));
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    for (u64 k = 0; k < 64; ++k) store(table, dimension, k, *directions++);
    if (shifts != nullptr) store(table, dimension, shift_number, shifts[dimension]);
  }
  return table;
}

u64 table_words(int dimensions) { return 2 * high_words * divided_up(dimensions, direction_band); }

void check_dimensions(int first, int count) {
  if (first < 0) throw std::invalid_argument("the first dimension, " + std::to_string(first) + ", is negative");
  if (count < 0) throw std::invalid_argument("the number of dimensions, " + std::to_string(count) + ", is negative");
  if (count > WHITECAP_SOBOL_MAX_DIMENSIONS - first) {
    throw std::length_error("Sobol points have at most " + std::to_string(WHITECAP_SOBOL_MAX_DIMENSIONS) +
                            " dimensions, not " + std::to_string(i64{first} + count));
  }
}

void copy_directions(int first, int count, std::uint64_t* directions) {
  const DirectionTable& table = direction_table(first + count);
  for (int dimension = first; dimension < first + count; ++dimension) {
    for (u64 k = 0; k < 64; ++k)
      *directions++ = reversed_bits(direction_at<u64>(&table.reversed[direction_place(dimension, k)]));
  }
}

}  // namespace whitecap::rng

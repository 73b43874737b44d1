// The CPU's codelets: short vector loops on a tile, compiled for each instruction set and precision.
//
// A tile holds several lines, one in each lane of a vector. A *slot* is one vector's offset in the tile, in bytes.
// A complex value takes a *row* of two slots, which differ in one bit: its imaginary part is at `slot ^ vector_bytes`.
// So naming the other slot of a row exchanges the two parts, which turns a forward DFT into an inverse one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace whitecap::kernels::cpu {

using Slot = std::uint32_t;

/// Radices up to this one have both kinds of butterfly. The primes from there to `largest_radix` have only `first`.
constexpr int largest_twiddled_radix = 16;
constexpr int largest_radix = 31;

/// How numbers lie in memory: in the working precision, or in a format that is converted on the way.
enum class Storage : std::uint8_t { native, f16, bf16, i8, i16 };

/// Moves `count` numbers or pairs of each line between memory and tiles.
struct Move {
  Storage storage = Storage::native;
  std::int64_t count = 0;
  const Slot* slots = nullptr;    ///< One for each, then harmless ones up to a multiple of the lanes.
  std::ptrdiff_t stride = 0;      ///< Across lines: the bytes from one of a line's elements to the next.
  std::ptrdiff_t tile_bytes = 0;  ///< From one tile to the next.
  std::int64_t ahead = 0;         ///< Across lines: if positive, memory is prefetched so many elements early.
};

/// What differs between the calls of one move.
struct Batch {
  std::byte* memory = nullptr;
  const std::ptrdiff_t* offsets = nullptr;  ///< Along lines: where each begins, in bytes, for whole tiles.
  std::int64_t lines = 0;                   ///< They fill consecutive tiles.
  std::byte* tiles = nullptr;
  Slot flip = 0;     ///< Each slot is xor-ed with it.
  double scale = 1;  ///< Of stored values.
};

/// Constants that differ between lanes, a row of them for each row of data: coarse · (1 + fine) with one complex
/// number of `coarse` for each row, or just `fine` if `coarse` is null.
struct LaneConstants {
  const void* fine = nullptr;
  const void* coarse = nullptr;
};

/// One instruction set's codelets in one precision. Tables hold numbers of that precision, complex ones as pairs.
struct Codelets {
  using Transfer = void (*)(const Move&, const Batch&);
  struct Transfers {
    Transfer load;
    Transfer store;
  };

  int vector_bytes;
  int lanes;
  int registers;

  Transfers along;         ///< Each line is contiguous, so blocks of them are transposed.
  Transfers across;        ///< Neighbouring lines' numbers are neighbours in memory.
  Transfers across_pairs;  ///< The same for interleaved complex numbers.

  /// Multiplies `count` squares of adjacent rows by a row of factors each, and then exchanges rows and lanes in each.
  void (*turn_squares)(std::byte* rows, std::int64_t count, const void* factors);

  /// `count` DFTs of adjacent rows, in place and `step` bytes apart.
  void (*first[largest_radix + 1])(std::byte* rows, std::int64_t count, std::ptrdiff_t step);
  /// `count` DFTs of rows that are `stride` bytes apart, each one row after the last. All of a DFT's inputs but the
  /// first are multiplied by the next twiddles.
  void (*twiddled[largest_twiddled_radix + 1])(std::byte* rows, std::ptrdiff_t stride, std::int64_t count,
                                               const void* twiddles);

  /// Slots named by a table.
  struct Places {
    std::byte* base;
    const Slot* slots;
  };

  void (*clear)(Places to, std::int64_t count, Slot flip);
  /// Copies slots, each times its real factor.
  void (*scale)(Places to, Places from, std::int64_t count, const void* factors);
  /// Copies rows, each times its complex factor unless `factors` is null.
  void (*multiply)(Places to, Places from, std::int64_t count, const void* factors);
  void (*multiply_lanes)(Places to, Places from, std::int64_t count, LaneConstants factors);
  /// One row is the sum of two.
  void (*add)(std::byte* tile, Slot to, Slot a, Slot b);

  /// The step between a real DFT of length 2m and a complex one of length m, in place on the rows 0 to m. With
  /// a = z[k] + conj z[m − k], b = z[k] − conj z[m − k] and the factor t of each k ≤ m / 2, it sets
  /// z[k] = weight · a + t · b and z[m − k] = conj(weight · a − t · b).
  void (*untangle)(Places rows, std::int64_t m, double weight, const void* factors);
  /// The same on a line of interleaved numbers in memory, for begin ≤ k < end ≤ m / 2 + 1, and times `scale`. The
  /// factors run through the lanes from k = begin on, and share one coarse number.
  void (*untangle_line)(std::byte* to, const std::byte* from, std::int64_t m, std::int64_t begin, std::int64_t end,
                        double weight, double scale, LaneConstants factors);
};

/// Each source of vectors/, and the generated one, defines its function for the width that it is compiled for.
template <int VectorBytes>
void set_moves(Codelets& f32, Codelets& f64);
template <int VectorBytes>
void set_arithmetic(Codelets& f32, Codelets& f64);
template <int VectorBytes>
void set_butterflies(Codelets& f32, Codelets& f64);

}  // namespace whitecap::kernels::cpu

// The processor as one transform sees it: codelets of one precision, and tables in that precision.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/ir/program.hpp"

namespace whitecap::plan::cpu {

using kernels::Scalar;
using kernels::cpu::Codelets;
using kernels::cpu::Slot;
using Exact = std::complex<long double>;

/// What plans assume of one core. They never ask the processor, so results depend only on the instruction set.
constexpr std::int64_t l1_bytes = 32 << 10;
constexpr std::int64_t l2_bytes = 1 << 20;
constexpr std::size_t cache_line = 64;

/// Uninitialised memory that begins on a cache line. Copies share it.
class Table {
 public:
  Table() = default;
  Table(Scalar precision, std::int64_t numbers);

  void set_real(std::int64_t i, long double value) const;
  void set_complex(std::int64_t i, const Exact& value) const;
  [[nodiscard]] Exact complex(std::int64_t i) const;
  /// Of real number i, or null if there is no table.
  [[nodiscard]] std::byte* address(std::int64_t i = 0) const { return bytes_ ? bytes_.get() + i * size_ : nullptr; }

 private:
  std::shared_ptr<std::byte> bytes_;
  std::int64_t size_ = 0;
};

struct Tile;

/// How a tile does a complex DFT of one length.
struct Factoring {
  std::vector<std::int64_t> factors;  ///< In the order of their stages.
  std::int64_t period = 0;  ///< For a prime with no butterfly, the length of Rader's or Bluestein's convolution.
  std::int64_t rows = 1;    ///< About how many the tile needs.
  double cost = 0;          ///< Cycles, while the tile is in the first cache.
};

struct Machine {
  Machine(const kernels::cpu::VectorSet& set, Scalar working);

  [[nodiscard]] Table table(std::int64_t numbers);
  [[nodiscard]] Table complex_table(std::int64_t count, const std::function<Exact(std::int64_t)>& entry);

  /// Once all tables have been made.
  void forget_recipes() {
    factorings.clear();
    dfts.clear();
  }

  const char* name;
  const Codelets* codelets;
  Scalar precision;
  std::int64_t real_bytes;
  std::int64_t lanes;
  Slot vector_bytes;
  Slot row_bytes;

  std::int64_t table_bytes = 0;  ///< Of all tables made so far.
  std::map<std::int64_t, Factoring> factorings;
  std::map<std::int64_t, std::shared_ptr<const Tile>> dfts;
};

/// A constant for each element of many lines, arranged as the tiles that hold those lines.
class LaneTable {
 public:
  using Entry = std::function<Exact(std::int64_t row, std::int64_t line)>;

  LaneTable() = default;
  /// Every entry on its own. Without `entry` the table is left for the caller to fill.
  LaneTable(Machine& machine, std::int64_t rows, std::int64_t lines, const Entry& entry);
  /// Entries that turn by a constant angle from each line to the next. Many are stored as products of two.
  static LaneTable turning(Machine& machine, std::int64_t rows, std::int64_t lines, const Entry& entry);

  [[nodiscard]] kernels::cpu::LaneConstants of_tile(std::int64_t tile) const {
    return {fine_of(tile), coarse_.address(2 * rows_ * (tile >> shift_))};
  }
  [[nodiscard]] std::byte* fine_of(std::int64_t tile) const {
    return fine_.address(2 * rows_ * lanes_ * (tile & (tiles_a_span() - 1)));
  }
  /// Runs of this many tiles share their coarse factors.
  [[nodiscard]] std::int64_t tiles_a_span() const { return std::int64_t{1} << shift_; }

 private:
  Table fine_;
  Table coarse_;
  std::int64_t rows_ = 0;
  std::int64_t lanes_ = 0;
  int shift_ = 48;
};

}  // namespace whitecap::plan::cpu

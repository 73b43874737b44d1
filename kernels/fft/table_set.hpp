// A kernel's tables before they are in a device's memory: the short ones as bytes, and the long ones as formulas.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/fft/pass.hpp"
#include "kernels/ir/arithmetic.hpp"

namespace whitecap::kernels {

/// A table of a sequence's elements, as complex numbers.
struct TableFormula {
  struct Digit {
    std::int64_t size = 1;
    std::int64_t weight = 1;
  };

  std::int64_t offset = 0;  ///< In bytes.
  Sequence sequence;
  std::vector<Digit> digits;  ///< Of an entry's place, the fastest first. Their weighted sum numbers its element.
  bool multiplied = false;    ///< Instead, the product of the two digits does.

  [[nodiscard]] std::int64_t count() const;
  /// The number of the sequence's element that an entry holds.
  [[nodiscard]] std::int64_t element(std::int64_t entry) const;
  [[nodiscard]] bool is_spectrum() const;
  /// Whether the host would take longer to fill it than a GPU takes to start.
  [[nodiscard]] bool is_long() const;
};

struct TableSet {
  struct Piece {
    std::int64_t offset = 0;
    std::vector<std::byte> bytes;
  };

  Scalar precision = Scalar::f32;
  std::int64_t bytes = 0;  ///< Of them all.
  std::vector<Piece> pieces;
  std::vector<TableFormula> formulas;
};

/// Writes so many entries, rounded to a scalar: whole numbers for Scalar::index, else complex ones.
void write_entries(std::byte* start, Scalar scalar, std::int64_t count,
                   const std::function<Exact(std::int64_t)>& entry);

/// Computes a table on the host, at `start` and not at its offset.
void write_table(std::byte* start, const TableFormula& formula, Scalar precision);

/// All the tables, computed on the host.
std::vector<std::byte> filled(const TableSet& tables);

/// A program whose long tables are still to be filled.
struct Draft {
  Program program;
  TableSet tables;
};

}  // namespace whitecap::kernels

// One fixed GPU kernel for each precision that fills long tables: roots, chirps, and Bluestein's and Rader's spectra.
//
// Like the host, it computes with more digits than a table keeps: in f64 for f32, and in pairs of f64 for f64.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kernels/fft/table_set.hpp"

namespace whitecap::kernels {

constexpr const char* table_kernel_name = "whitecap_tables";
constexpr int table_kernel_threads = 256;

/// Self-contained source. The kernel takes one TableStep, and runs on a grid of any size.
std::string table_kernel_source(Scalar precision);

/// One launch. The source declares the same fields.
struct TableStep {
  enum class Action : std::int64_t { roots, chirp, chirp_filter, rader_filter, spectrum, butterflies };
  static constexpr std::size_t max_digits = 40;

  Action action = Action::roots;
  std::int64_t count = 0;  ///< Of entries, or of butterflies.
  const void* input = nullptr;
  void* output = nullptr;
  const void* roots = nullptr;  ///< For each byte of an exponent, 256 roots of unity.
  std::int64_t order = 1;       ///< Of those roots.
  std::int64_t step = 1;        ///< As in Sequence; the generator's inverse for Rader; a butterfly's radix.
  std::int64_t start = 0;       ///< As in Sequence; the length of the DFTs that butterflies combine.
  std::array<double, 2> scale{};
  std::int64_t multiplied = 0;
  std::int64_t digit_count = 0;
  std::array<TableFormula::Digit, max_digits> digits{};
};

/// How one table is filled.
class TableFilling {
 public:
  TableFilling(TableFormula formula, Scalar precision);

  [[nodiscard]] const TableFormula& formula() const { return formula_; }
  [[nodiscard]] Scalar precision() const { return precision_; }
  /// What the launches read, as a multiple of 16 bytes.
  [[nodiscard]] std::span<const std::byte> roots() const { return std::as_bytes(std::span(roots_)); }
  /// Only a spectrum needs any.
  [[nodiscard]] std::size_t scratch_bytes() const { return period_ * 8 * size_of(precision_); }

  /// The launches, given where those lie on the device.
  [[nodiscard]] std::vector<TableStep> steps(std::byte* table, const std::byte* roots, void* scratch) const;

 private:
  void add_roots(std::int64_t order);

  TableFormula formula_;
  Scalar precision_;
  std::int64_t order_;
  std::int64_t period_ = 0;                   ///< Of a spectrum.
  std::vector<std::array<double, 4>> roots_;  ///< Of `order_`, then of `period_`; each part as a sum of two numbers.
  std::size_t first_period_root_ = 0;
};

}  // namespace whitecap::kernels

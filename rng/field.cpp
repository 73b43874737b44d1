// Checks a field's description, and turns its power spectrum into the table that field_mode.hpp reads.
#include "rng/field.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <stdexcept>

#include "kernels/backends/prelude.hpp"
#include "rng/cpu/instructions.hpp"
#include "rng/engines.hpp"
#include "rng/field_extended.hpp"
#include "rng/field_mode.hpp"
#include "rng/sampler.hpp"
#include "rng/sources.hpp"

namespace whitecap::rng {
namespace {

using std::to_string;

constexpr double max_aspect = 1e9;  // The square of a wavenumber must fit f32.
constexpr std::size_t max_rows = std::size_t{1} << 28;
/// Enough to part the rows of an evenly spaced table.
constexpr std::size_t buckets_a_row = 16;
/// A table with more rows than this gets one bucket a row, so that the buckets do not dwarf it.
constexpr std::size_t many_buckets = std::size_t{1} << 20;

/// A mode that lies on an end of the table is inside it, however its wavenumber was rounded.
constexpr double end_slack = 0x1p-20;

std::string stated(const char* list, std::size_t position, double value) {
  return list + ("[" + to_string(position)) + "] is " + text_of(value);
}

double longest_side(const whitecap_field& field) { return *std::max_element(field.box, field.box + field.rank); }

Extended fundamental_of(const whitecap_field& field) { return Extended::two_pi() / longest_side(field); }

/// Without the rows that no mode reads, whose power may be of quite another size.
whitecap_field trimmed(whitecap_field field, double highest) {
  const double* const end = field.wavenumbers + field.rows;
  const double* const first = std::upper_bound(field.wavenumbers + 1, end, fundamental_of(field)) - 1;
  field.rows = std::upper_bound(first, end - 1, highest * fundamental_of(field)) + 1 - first;
  field.power += first - field.wavenumbers;
  field.wavenumbers = first;
  return field;
}

/// The table's rows between rows of zeros. Each variance is divided by the square of `unit`.
template <typename Real>
std::vector<SpectrumRow<Real>> rows_of(const whitecap_field& field, Real& unit) {
  Extended volume = 1;
  for (int axis = 0; axis < field.rank; ++axis) volume = volume * field.box[axis];
  const Extended peak = *std::max_element(field.power, field.power + field.rows) / volume;
  unit = peak > 0 ? std::ldexp(Real{1}, peak.binary_logarithm() / 2) : 1;
  if (!std::isnormal(unit)) {
    throw std::invalid_argument("the power over the box's volume gives amplitudes outside the range of the precision");
  }

  const Extended fundamental = fundamental_of(field);
  std::vector<SpectrumRow<Real>> rows{{}};
  const auto add = [&](Extended wavenumber, Extended power, bool joined) {
    SpectrumRow<Real>& last = rows.back();
    const Extended scaled = power / volume / unit / unit;
    const Real variance = scaled.to<Real>();
    last.end = std::min((wavenumber / fundamental).to<Real>(), std::numeric_limits<Real>::max());
    if (joined && last.end > last.start) last.slope = (variance - last.variance) / (last.end - last.start);
    rows.push_back({last.end, std::numeric_limits<Real>::max(), variance, 0});
  };
  add(Extended(field.wavenumbers[0]) * (1 - end_slack), field.power[0], false);
  for (std::size_t row = 0; row < field.rows; ++row) add(field.wavenumbers[row], field.power[row], true);
  add(Extended(field.wavenumbers[field.rows - 1]) * (1 + end_slack), 0, false);
  return rows;
}

/// Returns the widest stretch of rows that lies wholly inside one bucket, relative to its wavenumber.
template <typename Real>
Real fill_buckets(std::vector<SpectrumRow<Real>>& buckets, const std::vector<SpectrumRow<Real>>& rows, u32 shift,
                  Real highest) {
  using Bits = typename Format<Real>::Bits;
  Real hidden = 0;
  auto row = rows.begin();
  for (Bits bucket = 0; bucket < buckets.size(); ++bucket) {
    const Real end = row->end;
    while (row->end <= std::min(bits_as<Real>(bits_as<Bits>(Real{1}) + (bucket << shift)), highest)) ++row;
    if (bucket > 0 && row->start > end) hidden = std::max(hidden, (row->start - end) / end);
    buckets[bucket] = *row;
  }
  return hidden;
}

/// Fills the grid's `crowded` and the constants but for their keys.
template <typename Real>
std::vector<std::byte> table_of(const whitecap_field& field, FieldGrid& grid, FieldConstants<Real>& constants) {
  double corner = 1;
  for (int axis = 0; axis < field.rank; ++axis) {
    const double fundamental = longest_side(field) / field.box[axis];
    constants.fundamentals[3 - field.rank + axis] = static_cast<Real>(fundamental);
    corner = std::hypot(corner, fundamental * (static_cast<double>(field.shape[axis]) / 2 + 1));
  }
  const auto highest = static_cast<Real>(corner * 1.001);
  const std::vector<SpectrumRow<Real>> rows = rows_of(trimmed(field, highest), constants.unit);

  // The fewer the buckets, the fewer cache lines a wave's look-ups touch. Rows that they hide are found by a search,
  // which is rare if those are as narrow as the ends' slack.
  const std::size_t enough = std::min(buckets_a_row * rows.size(), std::max(rows.size(), many_buckets));
  std::vector<SpectrumRow<Real>> table;
  for (constants.shift = Format<Real>::digits - 1;; --constants.shift) {
    table.resize(constants.buckets = constants.bucket(highest) + 2);
    const Real hidden = fill_buckets(table, rows, constants.shift, highest);
    grid.crowded = hidden > 0;
    if (hidden < 2 * end_slack || table.size() >= enough) break;
  }
  constants.rows = rows.size();
  table.insert(table.end(), rows.begin(), rows.end());
  const std::span<const std::byte> bytes = std::as_bytes(std::span(table));
  return {bytes.begin(), bytes.end()};
}

/// The routine's data is the grid, which only the CPU reads, and then the table.
constexpr std::size_t grid_bytes = 64;

/// The grid is a constant of the source, so that most tests of an index fold away.
std::string source_of(const FieldGrid& grid) {
  std::string lengths;
  for (const int length : grid.lengths) lengths += to_string(length) + ", ";
  return std::string(field_header_text()) + kernels::routine_head(kernels::field_mode) +
         " {\n  const auto mode = whitecap::rng::mode_at<real>({{" + lengths + "}, " +
         (grid.transformed ? "true, " : "false, ") + (grid.crowded ? "true" : "false") +
         "}, index, (const char*)address + " + to_string(grid_bytes) +
         ", constants);\n  re = mode.re;\n  im = mode.im;\n}\n";
}

/// Neighbours along the last axis, in a loop that the compiler turns into vector instructions. Those on its zero and
/// Nyquist planes come out wrong.
template <typename Real>
void draw_run(const FieldGrid& grid, const FieldConstants<Real>& constants, const SpectrumRow<Real>* table,
              const std::int64_t* first, std::int64_t count, double* elements) {
  const auto pair = static_cast<u32>(first[2]);
  const auto pairs = static_cast<u32>(first[3] + count + 1) / 2;
  std::array<int, 3> m{};
  for (const int axis : {0, 1}) m[axis] = frequency(static_cast<int>(first[axis]), grid.lengths[axis]);

  std::array<Real, kernels::most_native_elements + 2> variances;
  for (u32 i = 0; i < 2 * pairs; ++i) {
    m[2] = static_cast<int>(2 * pair + i);
    variances[i] = constants.variance(table, grid.crowded, m.data());
  }
  std::array<Real, 2 * variances.size()> parts;
  for (std::size_t i = 0; i < pairs; ++i) {
    const PairWords<Real> words(constants.keys, m.data(), pair + static_cast<u32>(i));
    WHITECAP_RNG_UNROLL
    for (std::size_t k = 0; k < 2; ++k) {
      const Mode<Real> mode = draw_mode(words, k == 1, variances[2 * i + k], constants.unit);
      parts[4 * i + 2 * k] = mode.re;
      parts[4 * i + 2 * k + 1] = mode.im;
    }
  }
  std::copy_n(parts.data() + 2 * first[3], 2 * count, elements);
}

template <typename Real>
void native(double* elements, const std::int64_t* first, std::int64_t count, const void* data, const void* bits) {
  const auto& grid = *static_cast<const FieldGrid*>(data);
  const auto* table = reinterpret_cast<const SpectrumRow<Real>*>(static_cast<const std::byte*>(data) + grid_bytes);
  const bool is_long = count >= 8;
  if (is_long) draw_run(grid, *static_cast<const FieldConstants<Real>*>(bits), table, first, count, elements);
  for (std::int64_t i = 0, j = 2 * first[2] + first[3]; i < count; ++i, ++j) {
    if (is_long && j != 0 && 2 * j != grid.lengths[2]) continue;
    const std::array index{first[0], first[1], j / 2, j % 2};
    const Mode<Real> mode = mode_at<Real>(grid, index.data(), table, bits);
    elements[2 * i] = mode.re;
    elements[2 * i + 1] = mode.im;
  }
}

template <typename Real>
FieldModes modes_in(const whitecap_field& field, FieldGrid grid) {
  FieldConstants<Real> constants{};
  std::vector<std::byte> data = table_of(field, grid, constants);
  data.insert(data.begin(), grid_bytes, {});
  std::memcpy(data.data(), &grid, sizeof grid);
  const auto seeded = [constants](std::uint64_t seed) {
    FieldConstants<Real> keyed = constants;
    keyed.keys = RoundKeys::of(seed);
    FieldRoutine::Constants bits{};
    static_assert(sizeof keyed <= sizeof bits && sizeof grid <= grid_bytes);
    std::memcpy(bits.data(), &keyed, sizeof keyed);
    return bits;
  };
  return {{seeded, source_of(grid), with_widest_vectors<native<Real>>()}, std::move(data)};
}

void validate_table(const whitecap_field& field) {
  if (field.rows < 2) {
    throw std::invalid_argument("the power spectrum needs at least 2 rows, but has " + to_string(field.rows));
  }
  if (field.rows > max_rows) {
    throw std::length_error("the power spectrum has " + to_string(field.rows) + " rows, but the limit is 2^28");
  }
  for (const auto& [name, list] : {std::pair("wavenumbers", field.wavenumbers), std::pair("power", field.power)}) {
    if (list == nullptr) throw std::invalid_argument(std::string(name) + " is null");
    for (std::size_t row = 0; row < field.rows; ++row) {
      if (std::isfinite(list[row]) && list[row] >= 0) continue;
      throw std::invalid_argument(stated(name, row, list[row]) + ", but it must be finite and not negative");
    }
  }
  for (std::size_t row = 1; row < field.rows; ++row) {
    if (field.wavenumbers[row] > field.wavenumbers[row - 1]) continue;
    throw std::invalid_argument(stated("wavenumbers", row, field.wavenumbers[row]) + ", but they must ascend and " +
                                stated("wavenumbers", row - 1, field.wavenumbers[row - 1]));
  }
}

}  // namespace

void validate(const whitecap_field& field) {
  if (field.rank < 1 || field.rank > 3) {
    throw std::invalid_argument("the rank is " + to_string(field.rank) + ", but a field has 1 to 3 axes");
  }
  for (int axis = 0; axis < field.rank; ++axis) {
    const std::string length = "axis " + to_string(axis) + ": length " + to_string(field.shape[axis]);
    if (field.shape[axis] < 1) throw std::invalid_argument(length + " is less than 1");
    if (field.shape[axis] > INT32_MAX) throw std::length_error(length + " is past a field's limit of 2^31 - 1");
    if (!std::isfinite(field.box[axis]) || field.box[axis] <= 0) {
      throw std::invalid_argument(stated("box", axis, field.box[axis]) + ", but it must be finite and positive");
    }
  }
  for (int axis = 0; axis < field.rank; ++axis) {
    if (longest_side(field) <= max_aspect * field.box[axis]) continue;
    throw std::length_error(stated("box", axis, field.box[axis]) + ", but the limit is 1e-9 of the longest side");
  }
  validate_table(field);
}

FieldModes modes_of(const whitecap_field& field, bool transformed) {
  FieldGrid grid{{1, 1, 1}, transformed};
  for (int axis = 0; axis < field.rank; ++axis)
    grid.lengths[3 - field.rank + axis] = static_cast<int>(field.shape[axis]);
  return field.precision == WHITECAP_F64 ? modes_in<double>(field, grid) : modes_in<float>(field, grid);
}

}  // namespace whitecap::rng

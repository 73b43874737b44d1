// Fills tables on the host, in more digits than they keep.
#include "kernels/fft/table_set.hpp"

#include <cstring>

#include "kernels/fft/sequences.hpp"
#include "kernels/support/workers.hpp"

namespace whitecap::kernels {
namespace {

constexpr std::int64_t entries_a_thread = 256;

template <class T>
void write(std::byte*& place, long double number) {
  const auto rounded = static_cast<T>(number);
  std::memcpy(place, &rounded, sizeof rounded);
  place += sizeof rounded;
}

}  // namespace

std::int64_t TableFormula::count() const {
  std::int64_t entries = 1;
  for (const Digit& digit : digits) entries *= digit.size;
  return entries;
}

std::int64_t TableFormula::element(std::int64_t entry) const {
  if (multiplied) return entry % digits[0].size * (entry / digits[0].size);
  std::int64_t k = 0;
  for (const auto& [size, weight] : digits) {
    k += entry % size * weight;
    entry /= size;
  }
  return k;
}

bool TableFormula::is_spectrum() const {
  return sequence.kind == Sequence::Kind::chirp_spectrum || sequence.kind == Sequence::Kind::rader_spectrum;
}

bool TableFormula::is_long() const { return count() >= (is_spectrum() ? 4096 : 8192); }

void write_entries(std::byte* start, Scalar scalar, std::int64_t count,
                   const std::function<Exact(std::int64_t)>& entry) {
  const bool complex = scalar != Scalar::index;
  const int entry_bytes = size_of(scalar) * (complex ? 2 : 1);
  const auto put = !complex ? write<std::int32_t> : scalar == Scalar::f64 ? write<double> : write<float>;
  parallel_for(count, entries_a_thread, [&](std::int64_t begin, std::int64_t end) {
    std::byte* place = start + begin * entry_bytes;
    for (std::int64_t i = begin; i < end; ++i) {
      const Exact value = entry(i);
      put(place, value.real());
      if (complex) put(place, value.imag());
    }
  });
}

void write_table(std::byte* start, const TableFormula& formula, Scalar precision) {
  const auto element = elements_of(formula.sequence, precision);
  write_entries(start, precision, formula.count(), [&](std::int64_t i) { return element(formula.element(i)); });
}

std::vector<std::byte> filled(const TableSet& tables) {
  std::vector<std::byte> bytes(tables.bytes);
  for (const TableSet::Piece& piece : tables.pieces) std::ranges::copy(piece.bytes, bytes.begin() + piece.offset);
  for (const TableFormula& formula : tables.formulas) write_table(&bytes[formula.offset], formula, tables.precision);
  return bytes;
}

}  // namespace whitecap::kernels

#include "plan/cpu/machine.hpp"

#include <algorithm>
#include <bit>
#include <new>

#include "kernels/support/numbers.hpp"
#include "kernels/support/workers.hpp"

namespace whitecap::plan::cpu {
namespace {

constexpr std::int64_t entries_a_thread = 8192;
/// Up to here the angles within a tile are too large for products to be accurate, and whole tables are small.
constexpr std::int64_t most_whole_entries = 8192;

}  // namespace

Table::Table(Scalar precision, std::int64_t numbers)
    : bytes_(static_cast<std::byte*>(operator new (numbers* kernels::size_of(precision), std::align_val_t{cache_line})),
             [](std::byte* bytes) { operator delete (bytes, std::align_val_t{cache_line}); }),
      size_(kernels::size_of(precision)) {}

void Table::set_real(std::int64_t i, long double value) const {
  if (size_ == sizeof(float)) {
    reinterpret_cast<float*>(bytes_.get())[i] = static_cast<float>(value);
  } else {
    reinterpret_cast<double*>(bytes_.get())[i] = static_cast<double>(value);
  }
}

void Table::set_complex(std::int64_t i, const Exact& value) const {
  set_real(2 * i, value.real());
  set_real(2 * i + 1, value.imag());
}

Exact Table::complex(std::int64_t i) const {
  if (size_ == sizeof(float)) return reinterpret_cast<const std::complex<float>*>(bytes_.get())[i];
  return reinterpret_cast<const std::complex<double>*>(bytes_.get())[i];
}

Machine::Machine(const kernels::cpu::VectorSet& set, Scalar working)
    : name(set.name),
      codelets(working == Scalar::f64 ? &set.f64 : &set.f32),
      precision(working),
      real_bytes(kernels::size_of(working)),
      lanes(codelets->lanes),
      vector_bytes(codelets->vector_bytes),
      row_bytes(2 * vector_bytes) {}

Table Machine::table(std::int64_t numbers) {
  Table made(precision, numbers);
  table_bytes += numbers * real_bytes;
  return made;
}

Table Machine::complex_table(std::int64_t count, const std::function<Exact(std::int64_t)>& entry) {
  Table made = table(2 * count);
  kernels::parallel_for(count, entries_a_thread, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) made.set_complex(i, entry(i));
  });
  return made;
}

LaneTable::LaneTable(Machine& machine, std::int64_t rows, std::int64_t lines, const Entry& entry)
    : fine_(machine.table(2 * rows * kernels::round_up(lines, machine.lanes))), rows_(rows), lanes_(machine.lanes) {
  if (!entry) return;
  const auto fill = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      const std::int64_t first = i / rows * lanes_;
      const std::int64_t row = i % rows;
      for (std::int64_t lane = 0; lane < lanes_; ++lane) {
        const Exact value = first + lane < lines ? entry(row, first + lane) : 0;
        fine_.set_real(2 * i * lanes_ + lane, value.real());
        fine_.set_real((2 * i + 1) * lanes_ + lane, value.imag());
      }
    }
  };
  kernels::parallel_for(rows * kernels::ceil_quotient(lines, lanes_), entries_a_thread / lanes_, fill);
}

LaneTable LaneTable::turning(Machine& machine, std::int64_t rows, std::int64_t lines, const Entry& entry) {
  if (rows * lines <= most_whole_entries || lines <= 2 * machine.lanes) return {machine, rows, lines, entry};
  const int bits = std::bit_width(static_cast<std::uint64_t>(lines - 1)) / 2 + (rows == 1 ? 1 : -1);
  const std::int64_t span = std::max(machine.lanes, std::int64_t{1} << bits);
  std::vector<Exact> inverses(rows);
  for (std::int64_t row = 0; row < rows; ++row) inverses[row] = std::conj(entry(row, 0)) / std::norm(entry(row, 0));
  LaneTable table(machine, rows, span, [&](std::int64_t row, std::int64_t line) {
    return kernels::multiply(entry(row, line), inverses[row]) - 1.0L;
  });
  table.shift_ = std::countr_zero(static_cast<std::uint64_t>(span / machine.lanes));
  table.coarse_ = machine.complex_table(rows * kernels::ceil_quotient(lines, span),
                                        [&](std::int64_t i) { return entry(i % rows, i / rows * span); });
  return table;
}

}  // namespace whitecap::plan::cpu

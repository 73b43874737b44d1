#include "kernels/fft/tables.hpp"

#include <bit>

namespace whitecap::kernels {
namespace {

constexpr std::int64_t cache_line = 128;

}  // namespace

Array Tables::place(const Key& key, Scalar scalar, std::int64_t count,
                    const std::function<void(std::int64_t, std::int64_t)>& write) {
  const bool complex = scalar != Scalar::index;
  const auto [entry, fresh] = starts_.try_emplace(key, round_up(set_.bytes, cache_line));
  if (fresh) {
    const std::int64_t bytes = count * size_of(scalar) * (complex ? 2 : 1);
    set_.bytes = entry->second + bytes;
    write(entry->second, bytes);
  }
  return {*builder_,
          {.space = Space::constant, .scalar = scalar, .pointer = tables_pointer},
          complex ? Array::Form::pairs : Array::Form::real,
          entry->second / size_of(scalar)};
}

std::byte* Tables::extend(std::int64_t offset, std::int64_t bytes) {
  if (set_.pieces.empty() || (!set_.formulas.empty() && set_.formulas.back().offset > set_.pieces.back().offset))
    set_.pieces.push_back({offset});
  TableSet::Piece& piece = set_.pieces.back();
  piece.bytes.resize(offset + bytes - piece.offset);
  return piece.bytes.data() + (offset - piece.offset);
}

Array Tables::table(const Key& key, Scalar scalar, std::int64_t count, const std::function<Entries()>& prepare) {
  return place(key, scalar, count, [&](std::int64_t offset, std::int64_t bytes) {
    write_entries(extend(offset, bytes), scalar, count, prepare());
  });
}

Array Tables::table(const Key& key, TableFormula formula) {
  return place(key, set_.precision, formula.count(), [&](std::int64_t offset, std::int64_t bytes) {
    formula.offset = offset;
    if (formula.is_long()) return set_.formulas.push_back(formula);
    write_table(extend(offset, bytes), formula, set_.precision);
  });
}

Complex Tables::root(std::int64_t order, std::int64_t unit, const Line& row, const Line& column, bool two_level,
                     const Flag& guard) {
  if (unit == 0 || row.number.high() == 0 || column.number.high() == 0) return {1, 0};
  const auto look_up = [&](Purpose purpose, std::int64_t step, const Index& column_place, std::int64_t places) {
    const auto prepare = [&]() -> Entries {
      return [&, &root = roots_.try_emplace(order, order).first->second](std::int64_t i) {
        const Exact w = root(product_modulo(row.count == 1 ? step : step * (i / places), i % places, order));
        return purpose == roots_less_one ? w - 1.0L : w;
      };
    };
    const Key key{purpose, order, step, row.count, places};
    const Index entry = (row.count == 1 ? 0 : row.number * places) + column_place;
    const TableFormula formula{
        .sequence = {.length = order, .step = step}, .digits = {{places}, {row.count}}, .multiplied = row.count > 1};
    // Short tables share their roots of unity, which take longer to compute than the entries.
    if (purpose == roots && formula.is_long()) return table(key, formula).load(entry, guard);
    return table(key, set_.precision, row.count * places, prepare).load(entry, guard);
  };
  // A ragged tile's idle elements lie past the last column.
  const Index inside = minimum(column.number, column.count - 1);
  if (!two_level) return look_up(roots, unit, inside, column.count);
  // With the fine factor stored less one, the product is as good as two roundings.
  const std::int64_t fine = std::int64_t{1} << (std::bit_width(static_cast<std::uint64_t>(column.count)) / 2);
  const Complex coarse = look_up(roots, unit * fine, inside / fine, ceil_quotient(column.count, fine));
  return fused(coarse, look_up(roots_less_one, unit, inside % fine, fine), coarse);
}

Complex Tables::element(const Product& product, const std::vector<std::int64_t>& sizes, const std::vector<Index>& at,
                        const Flag& guard) {
  const Sequence& s = product.sequence;
  Key key{sequence, static_cast<std::int64_t>(s.kind), s.length, s.period, s.step, s.start};
  TableFormula formula{.sequence = s};
  Index entry;
  for (const auto& [digit, weight] : product.index) {
    entry = entry + minimum(at[digit], sizes[digit] - 1) * formula.count();
    formula.digits.push_back({sizes[digit], weight});
    key.insert(key.end(), {sizes[digit], weight});
  }
  const Complex value = table(key, std::move(formula)).load(entry, guard);
  return product.inverse ? conj(value) : value;
}

Index Tables::power(const Reindex& reindex, const std::vector<std::int64_t>& sizes, const Index& index) {
  const std::int64_t p = sizes[reindex.whole];
  const bool inverse = reindex.order == Reindex::Order::inverse_powers;
  Key key{powers, p, inverse ? 1 : 0};
  TableFormula exponents;
  for (const auto& [digit, weight] : reindex.exponent) {
    exponents.digits.push_back({sizes[digit], inverse ? p - 1 - weight : weight});
    key.insert(key.end(), {sizes[digit], weight});
  }
  const auto prepare = [&]() -> Entries {
    return [&, all = generator_powers(p)](std::int64_t i) { return Exact(all[exponents.element(i) % (p - 1)]); };
  };
  return table(key, Scalar::index, p - 1, prepare).load_index(index, 1, p - 1);
}

}  // namespace whitecap::kernels

#include "kernels/fft/tables.hpp"

#include <bit>
#include <cstring>
#include <numeric>

#include "kernels/fft/sequences.hpp"
#include "kernels/support/workers.hpp"

namespace whitecap::kernels {
namespace {

constexpr std::int64_t cache_line = 128;

template <class T>
void write(std::byte*& place, long double number) {
  const auto rounded = static_cast<T>(number);
  std::memcpy(place, &rounded, sizeof rounded);
  place += sizeof rounded;
}

}  // namespace

Array Tables::table(const Key& key, Scalar scalar, std::int64_t count, const std::function<Entries()>& prepare) {
  const bool complex = scalar != Scalar::index;
  const auto [entry, fresh] = starts_.try_emplace(key, round_up(std::ssize(bytes_), cache_line));
  if (fresh) {
    const int entry_bytes = size_of(scalar) * (complex ? 2 : 1);
    bytes_.resize(entry->second + count * entry_bytes);
    const Entries entries = prepare();
    const auto put = !complex ? write<std::int32_t> : scalar == Scalar::f64 ? write<double> : write<float>;
    std::byte* const start = bytes_.data() + entry->second;
    parallel_for(count, elements_a_thread, [&](std::int64_t begin, std::int64_t end) {
      std::byte* place = start + begin * entry_bytes;
      for (std::int64_t i = begin; i < end; ++i) {
        const Exact value = entries(i);
        put(place, value.real());
        if (complex) put(place, value.imag());
      }
    });
  }
  return {*builder_,
          {.space = Space::constant, .scalar = scalar, .pointer = tables_pointer},
          complex ? Array::Form::pairs : Array::Form::real,
          entry->second / size_of(scalar)};
}

Complex Tables::root(std::int64_t order, std::int64_t unit, const Line& row, const Line& column, bool two_level,
                     const Flag& guard) {
  if (unit == 0 || row.number.high() == 0 || column.number.high() == 0) return {1, 0};
  const auto look_up = [&](Purpose purpose, std::int64_t step, const Index& place, std::int64_t places) {
    const auto prepare = [&]() -> Entries {
      return [&, &root = roots_.try_emplace(order, order).first->second](std::int64_t i) {
        const Exact w = root(product_modulo(row.count == 1 ? step : step * (i / places), i % places, order));
        return purpose == roots_less_one ? w - 1.0L : w;
      };
    };
    return table({purpose, order, step, row.count, places}, precision_, row.count * places, prepare)
        .load((row.count == 1 ? 0 : row.number * places) + place, guard);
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
  Index place;
  std::int64_t count = 1;
  for (const auto& [digit, weight] : product.index) {
    place = place + minimum(at[digit], sizes[digit] - 1) * count;
    count *= sizes[digit];
    key.insert(key.end(), {sizes[digit], weight});
  }
  const auto prepare = [&]() -> Entries {
    return [&, element = elements_of(s, precision_)](std::int64_t i) {
      std::int64_t k = 0;
      for (const auto& [digit, weight] : product.index) {
        k += i % sizes[digit] * weight;
        i /= sizes[digit];
      }
      return element(k);
    };
  };
  const Complex value = table(key, precision_, count, prepare).load(place, guard);
  return product.inverse ? conj(value) : value;
}

Index Tables::power(std::int64_t p, bool inverse, const Index& exponent) {
  const auto prepare = [&]() -> Entries {
    return [&, all = generator_powers(p)](std::int64_t q) { return Exact(all[inverse ? (p - 1 - q) % (p - 1) : q]); };
  };
  return table({powers, p, inverse ? 1 : 0}, Scalar::index, p - 1, prepare).load_index(exponent, 1, p - 1);
}

}  // namespace whitecap::kernels

// The codelets between butterflies: products with tables, and the step that makes a DFT real.
#include "kernels/cpu/vectors/vector.hpp"

namespace whitecap::kernels::cpu {
namespace {

using Places = Codelets::Places;

template <class T>
using Row = Pair<Vector<T>>;

template <class T>
[[gnu::always_inline]] inline Row<T> load_row(const std::byte* tile, Slot slot) {
  return {load<Vector<T>>(tile + slot), load<Vector<T>>(tile + (slot ^ vector_bytes))};
}

template <class T>
[[gnu::always_inline]] inline void store_row(std::byte* tile, Slot slot, Row<T> z) {
  store(tile + slot, z.re);
  store(tile + (slot ^ vector_bytes), z.im);
}

/// Entry i of a table of numbers or vectors.
template <class V>
[[gnu::always_inline]] inline Pair<V> entry(const void* table, std::int64_t i) {
  const V* const pair = static_cast<const V*>(table) + 2 * i;
  return {pair[0], pair[1]};
}

/// coarse · (1 + fine). With the fine factor stored less one, the product is as good as two roundings.
template <class V, class T>
[[gnu::always_inline]] inline Pair<V> refined(Pair<T> coarse, Pair<V> fine) {
  return {coarse.re + fine.re * coarse.re - fine.im * coarse.im, coarse.im + fine.re * coarse.im + fine.im * coarse.re};
}

struct Ends {
  Slot to;
  Slot from;
};

template <class Work>
[[gnu::always_inline]] inline void for_each_pair(Places to, Places from, std::int64_t count, Work work) {
  in_fours(
      count,
      [=](std::int64_t i) {
        return Ends{to.slots[i], from.slots[i]};
      },
      work);
}

void clear(Places to, std::int64_t count, Slot flip) {
  in_fours(
      count, [=](std::int64_t i) { return to.slots[i] ^ flip; },
      [=](std::int64_t, Slot slot) { store(to.base + slot, Vector<float>{}); });
}

template <class T>
[[gnu::flatten]] void scale(Places to, Places from, std::int64_t count, const void* factors) {
  for_each_pair(to, from, count, [=](std::int64_t i, Ends slots) {
    store(to.base + slots.to, load<Vector<T>>(from.base + slots.from) * static_cast<const T*>(factors)[i]);
  });
}

template <class T, class Change>
[[gnu::always_inline]] inline void copy_rows(Places to, Places from, std::int64_t count, Change change) {
  for_each_pair(to, from, count, [=](std::int64_t i, Ends slots) {
    store_row<T>(to.base, slots.to, change(load_row<T>(from.base, slots.from), i));
  });
}

template <class T>
[[gnu::flatten]] void multiply(Places to, Places from, std::int64_t count, const void* factors) {
  if (factors == nullptr) return copy_rows<T>(to, from, count, [](Row<T> z, std::int64_t) { return z; });
  copy_rows<T>(to, from, count, [=](Row<T> z, std::int64_t i) { return z * entry<T>(factors, i); });
}

template <class T>
[[gnu::flatten]] void multiply_lanes(Places to, Places from, std::int64_t count, LaneConstants factors) {
  if (factors.coarse == nullptr)
    return copy_rows<T>(to, from, count,
                        [=](Row<T> z, std::int64_t i) { return z * entry<Vector<T>>(factors.fine, i); });
  copy_rows<T>(to, from, count, [=](Row<T> z, std::int64_t i) {
    return z * refined(entry<T>(factors.coarse, i), entry<Vector<T>>(factors.fine, i));
  });
}

template <class T>
void add(std::byte* tile, Slot to, Slot a, Slot b) {
  const Row<T> x = load_row<T>(tile, a);
  const Row<T> y = load_row<T>(tile, b);
  store_row<T>(tile, to, {x.re + y.re, x.im + y.im});
}

template <class V, class T, class Factor>
[[gnu::always_inline]] inline void untangle_pair(Pair<V>& low, Pair<V>& high, T weight, Pair<Factor> factor) {
  const Pair<V> a{low.re + high.re, low.im - high.im};
  const Pair<V> b = Pair<V>{low.re - high.re, low.im + high.im} * factor;
  low = {a.re * weight + b.re, a.im * weight + b.im};
  high = {a.re * weight - b.re, b.im - a.im * weight};
}

template <class T>
[[gnu::flatten]] void untangle(Places rows, std::int64_t m, double weight, const void* factors) {
  const auto mirrored = [=](std::int64_t k) { return Ends{rows.slots[k], rows.slots[m - k]}; };
  in_fours(m / 2 + 1, mirrored, [=](std::int64_t k, Ends slots) {
    const auto [near, far] = slots;
    Row<T> low = load_row<T>(rows.base, near);
    Row<T> high = load_row<T>(rows.base, far);
    untangle_pair(low, high, T(weight), entry<T>(factors, k));
    store_row<T>(rows.base, far, high);
    store_row<T>(rows.base, near, low);
  });
}

/// The shuffles that separate and interleave, for numbers that lie in memory backwards.
template <int Odd>
constexpr int unzip_backwards(int lane, int lanes) {
  return 2 * (lanes - 1 - lane) + Odd;
}
template <int Upper>
constexpr int zip_backwards(int lane, int lanes) {
  return lane % 2 * lanes + lanes - 1 - Upper * lanes / 2 - lane / 2;
}

template <class T>
void untangle_line(std::byte* to, const std::byte* from, std::int64_t m, std::int64_t begin, std::int64_t end,
                   double weight, double scale, LaneConstants factors) {
  using V = Vector<T>;
  constexpr std::int64_t size = 2 * sizeof(T);
  const T times = scale;
  const auto factors_of = [&](std::int64_t k) __attribute__((always_inline)) {
    const Row<T> fine = entry<V>(factors.fine, (k - begin) / lanes<T>);
    return factors.coarse == nullptr ? fine : refined(entry<T>(factors.coarse, 0), fine);
  };
  std::int64_t k = begin;
  for (; k + lanes<T> <= end; k += lanes<T>) {
    const std::int64_t near = k * size;
    const std::int64_t far = (m - k - lanes<T> + 1) * size;
    Row<T> low = separate<T>(load<V>(from + near), load<V>(from + near + vector_bytes));
    const V a = load<V>(from + far);
    const V b = load<V>(from + far + vector_bytes);
    Row<T> high{shuffle<T, unzip_backwards<0>>(a, b), shuffle<T, unzip_backwards<1>>(a, b)};
    untangle_pair(low, high, T(weight), factors_of(k));
    low = {low.re * times, low.im * times};
    high = {high.re * times, high.im * times};
    store(to + far, shuffle<T, zip_backwards<0>>(high.re, high.im));
    store(to + far + vector_bytes, shuffle<T, zip_backwards<1>>(high.re, high.im));
    store(to + near, interleave<T, 0>(low));
    store(to + near + vector_bytes, interleave<T, 1>(low));
  }
  if (k == end) return;
  const Row<T> last = factors_of(k);
  for (int lane = 0; k < end; ++k, ++lane) {
    auto low = load<Pair<T>>(from + k * size);
    auto high = load<Pair<T>>(from + (m - k) * size);
    untangle_pair(low, high, T(weight), Pair<T>{last.re[lane], last.im[lane]});
    store(to + (m - k) * size, Pair<T>{high.re * times, high.im * times});
    store(to + k * size, Pair<T>{low.re * times, low.im * times});
  }
}

template <class T>
void set(Codelets& codelets) {
  codelets.clear = clear;
  codelets.scale = scale<T>;
  codelets.multiply = multiply<T>;
  codelets.multiply_lanes = multiply_lanes<T>;
  codelets.add = add<T>;
  codelets.untangle = untangle<T>;
  codelets.untangle_line = untangle_line<T>;
}

}  // namespace

template <>
void set_arithmetic<vector_bytes>(Codelets& f32, Codelets& f64) {
  set<float>(f32);
  set<double>(f64);
}

}  // namespace whitecap::kernels::cpu

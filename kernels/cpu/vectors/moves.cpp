// Moves lines between memory and the lanes of tiles, and between lanes and rows.
#include "kernels/cpu/vectors/access.hpp"

namespace whitecap::kernels::cpu {
namespace {

constexpr int cache_line = 64;

/// Transposes squares of 16 bytes a side within the vectors, and then the squares themselves. On x86 and NEON each
/// shuffle is one instruction.
template <class T>
[[gnu::always_inline]] inline void transpose(Vector<T> (&block)[lanes<T>]) {
  constexpr int side = 16 / sizeof(T);
  constexpr int n = lanes<T>;
#pragma GCC unroll 4
  for (int round = 1; round < n; round *= 2) {
    Vector<T> next[n];
#pragma GCC unroll 8
    for (int pair = 0; pair < n / 2; ++pair) {
      if (round < side) {
        const int first = pair / (side / 2) * side + pair % (side / 2);
        next[2 * pair] = shuffle<T, zip<0, side>>(block[first], block[first + side / 2]);
        next[2 * pair + 1] = shuffle<T, zip<1, side>>(block[first], block[first + side / 2]);
      } else {
        const int first = pair / side * 2 * side + pair % side;
        next[pair] = shuffle<T, unzip<0, side>>(block[first], block[first + side]);
        next[pair + n / 2] = shuffle<T, unzip<1, side>>(block[first], block[first + side]);
      }
    }
#pragma GCC unroll 16
    for (int i = 0; i < n; ++i) block[i] = next[i];
  }
}

template <class T>
void turn_squares(std::byte* rows, std::int64_t count, const void* factors) {
  const auto* factor = static_cast<const Pair<Vector<T>>*>(factors);
  for (; count > 0; --count, rows += lanes<T> * row_bytes, factor += lanes<T>) {
    Vector<T> re[lanes<T>];
    Vector<T> im[lanes<T>];
#pragma GCC unroll 16
    for (int l = 0; l < lanes<T>; ++l) {
      const std::byte* const row = rows + l * row_bytes;
      const auto z = Pair<Vector<T>>{load<Vector<T>>(row), load<Vector<T>>(row + vector_bytes)} * factor[l];
      re[l] = z.re;
      im[l] = z.im;
    }
    transpose<T>(re);
#pragma GCC unroll 16
    for (int l = 0; l < lanes<T>; ++l) store(rows + l * row_bytes, re[l]);
    transpose<T>(im);
#pragma GCC unroll 16
    for (int l = 0; l < lanes<T>; ++l) store(rows + l * row_bytes + vector_bytes, im[l]);
  }
}

/// The numbers [begin, end) of one tile's lines, a square block at a time.
template <class T, bool Stores, class Access, bool AllLines>
void along(const Move& move, const Batch& batch, std::int64_t line, std::int64_t begin, std::int64_t end) {
  std::byte* const memory = batch.memory;
  const std::ptrdiff_t* const offsets = batch.offsets + line;
  std::byte* const tile = batch.tiles + line / lanes<T> * move.tile_bytes;
  const Slot flip = batch.flip;
  const std::int64_t lines = AllLines ? lanes<T> : batch.lines - line;
  const Slot* const slots = move.slots;
  const T factor = batch.scale;
  for (std::int64_t i = begin; i < end; i += lanes<T>) {
    const Access access(move.storage, end - i);
    std::byte* const column = memory + i * access.size;
    Vector<T> block[lanes<T>];
#pragma GCC unroll 16
    for (int l = 0; l < lanes<T>; ++l) {
      if constexpr (Stores) {
        block[l] = load<Vector<T>>(tile + (slots[i + l] ^ flip)) * factor;
      } else {
        block[l] = access.read(column + offsets[l < lines ? l : 0]);
      }
    }
    transpose<T>(block);
    // Several addresses are fetched before their stores, as in in_fours.
    constexpr int run = lanes<T> < 8 ? lanes<T> : 8;
#pragma GCC unroll 2
    for (int first = 0; first < lanes<T>; first += run) {
      std::ptrdiff_t places[run];
#pragma GCC unroll 8
      for (int l = first; l < first + run; ++l) places[l - first] = Stores ? offsets[l] : slots[i + l] ^ flip;
#pragma GCC unroll 8
      for (int l = first; l < first + run; ++l) {
        if (!Stores) store(tile + places[l - first], block[l]);
        if (Stores && l < lines) access.write(column + places[l - first], block[l]);
      }
    }
  }
}

template <class T, bool Stores>
void move_along(const Move& move, const Batch& batch) {
  const bool native = move.storage == Storage::native;
  for (std::int64_t line = 0; line < batch.lines; line += lanes<T>) {
    const std::int64_t whole = native && line + lanes<T> <= batch.lines ? move.count & -lanes<T> : 0;
    if (whole > 0) along<T, Stores, Whole<T>, true>(move, batch, line, 0, whole);
    if (whole == move.count) continue;
    (native ? along<T, Stores, Partial<T>, false> : along<T, Stores, Converted<T>, false>)(move, batch, line, whole,
                                                                                           move.count);
  }
}

/// The lines [begin, end), which are whole tiles or else one tile's first lanes.
template <class T, bool Stores, int Width, class Access>
void across(const Move& move, const Batch& batch, std::int64_t begin, std::int64_t end) {
  const Access low(move.storage, (end - begin) * Width);
  const Access high(move.storage, (end - begin) * Width - lanes<T>);
  const Slot flip = batch.flip;
  const T factor = batch.scale;
  const auto one = [&](std::byte * memory, std::byte * tile, Slot slot) __attribute__((always_inline)) {
    std::byte* const upper = memory + lanes<T> * low.size;
    std::byte* const re = tile + slot;
    std::byte* const im = tile + (slot ^ vector_bytes);
    if constexpr (Width == 1 && Stores) {
      low.write(memory, load<Vector<T>>(re) * factor);
    } else if constexpr (Width == 1) {
      store(re, low.read(memory));
    } else if constexpr (Stores) {
      const Pair<Vector<T>> z{load<Vector<T>>(re) * factor, load<Vector<T>>(im) * factor};
      low.write(memory, interleave<T, 0>(z));
      high.write(upper, interleave<T, 1>(z));
    } else {
      const Pair<Vector<T>> z = separate<T>(low.read(memory), high.read(upper));
      store(re, z.re);
      store(im, z.im);
    }
  };

  const Slot* const slots = move.slots;
  const std::int64_t count = move.count;
  const std::int64_t ahead = move.ahead;
  const std::ptrdiff_t stride = move.stride;
  const std::ptrdiff_t tile_bytes = move.tile_bytes;
  std::byte* memory = batch.memory + begin * Width * low.size;
  std::byte* const tiles = batch.tiles + begin / lanes<T> * tile_bytes;
  const std::int64_t bytes = (end - begin) * Width * low.size;
  const std::int64_t step = lanes<T> * Width * low.size;
  if (ahead == 0 && (count >= 4 || bytes <= step)) {
    std::byte* tile = tiles;
    for (std::int64_t offset = 0; offset < bytes; offset += step, tile += tile_bytes) {
      std::byte* element = memory + offset;
      in_fours(
          count, [=](std::int64_t i) { return slots[i] ^ flip; },
          [&](std::int64_t, Slot slot) __attribute__((always_inline)) {
            one(element, tile, slot);
            element += stride;
          });
    }
    return;
  }
  for (std::int64_t i = 0; i < count; ++i, memory += stride) {
    if (ahead > 0 && i + ahead < count) {
      const std::byte* const later = memory + ahead * stride;
      for (std::int64_t offset = 0; offset < bytes; offset += cache_line) __builtin_prefetch(later + offset, 0, 2);
      __builtin_prefetch(later + bytes - 1, 0, 2);
    }
    std::byte* tile = tiles;
    const Slot slot = slots[i] ^ flip;
    for (std::int64_t offset = 0; offset < bytes; offset += step, tile += tile_bytes) one(memory + offset, tile, slot);
  }
}

template <class T, bool Stores, int Width>
void move_across(const Move& move, const Batch& batch) {
  const std::int64_t whole = batch.lines / lanes<T> * lanes<T>;
  const bool native = move.storage == Storage::native;
  if (whole > 0)
    (native ? across<T, Stores, Width, Whole<T>> : across<T, Stores, Width, Converted<T>>)(move, batch, 0, whole);
  if (whole < batch.lines) {
    (native ? across<T, Stores, Width, Partial<T>> : across<T, Stores, Width, Converted<T>>)(move, batch, whole,
                                                                                             batch.lines);
  }
}

template <class T>
void set(Codelets& codelets) {
  codelets.turn_squares = turn_squares<T>;
  codelets.along = {move_along<T, false>, move_along<T, true>};
  codelets.across = {move_across<T, false, 1>, move_across<T, true, 1>};
  codelets.across_pairs = {move_across<T, false, 2>, move_across<T, true, 2>};
}

}  // namespace

template <>
void set_moves<vector_bytes>(Codelets& f32, Codelets& f64) {
  set<float>(f32);
  set<double>(f64);
}

}  // namespace whitecap::kernels::cpu

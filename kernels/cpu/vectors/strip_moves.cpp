// Moves rows of elements between arrays and strips.
#include "kernels/cpu/strips.hpp"
#include "kernels/cpu/vectors/access.hpp"

namespace whitecap::kernels::cpu {
namespace {

/// How numbers of type T are kept in an array, as `Stored`.
template <class T, class Stored>
struct Plain {
  static constexpr int size = sizeof(Stored);
  static constexpr bool native = size == sizeof(T) && Stored(0.5) != 0;
  static T read(const std::byte* from) { return static_cast<T>(load<Stored>(from)); }
  static void write(std::byte* to, T value) { store(to, static_cast<Stored>(value)); }
};

template <float (*Widen)(std::uint16_t), std::uint16_t (*Narrow)(float)>
struct Half {
  static constexpr int size = 2;
  static constexpr bool native = false;
  static float read(const std::byte* from) { return Widen(load<std::uint16_t>(from)); }
  static void write(std::byte* to, float value) { store(to, Narrow(value)); }
};

/// A vector's worth of such numbers, or else the first `count`.
template <class T, class Format, bool All>
struct Run {
  explicit Run(std::int64_t numbers) : count(All ? lanes<T> : clamped(numbers, lanes<T>)) {}
  int count;

  Vector<T> read(const std::byte* from) const {
    if constexpr (Format::native) {
      return All ? load<Vector<T>>(from) : Partial<T>(Storage::native, count).read(from);
    } else {
      T values[lanes<T>]{};
      for (int lane = 0; lane < (All ? lanes<T> : count); ++lane)
        values[lane] = Format::read(from + lane * Format::size);
      return load<Vector<T>>(values);
    }
  }

  void write(std::byte* to, Vector<T> vector) const {
    if constexpr (Format::native) {
      All ? store(to, vector) : Partial<T>(Storage::native, count).write(to, vector);
    } else {
      T values[lanes<T>];
      store(values, vector);
      for (int lane = 0; lane < (All ? lanes<T> : count); ++lane) Format::write(to + lane * Format::size, values[lane]);
    }
  }
};

template <class T>
Vector<T> counting() {
  Vector<T> numbers{};
#pragma GCC unroll 16
  for (int lane = 0; lane < lanes<T>; ++lane) numbers[lane] = lane;
  return numbers;
}

enum class Way : std::uint8_t { load, store, add, maximise };

/// What is written over an old number or vector.
template <Way How, class V>
V combined(V old, V given) {
  if constexpr (How == Way::maximise) return larger(old, given);
  return How == Way::add ? old + given : given;
}

/// For elements that are neighbours in memory.
template <class T, class Format, Way How, int Parts>
void contiguous(const StripRows& given) {
  constexpr int size = Format::size;
  const StripRows rows = given;
  const auto move = [&](auto low, auto high, std::byte* memory, std::int64_t offset) {
    std::byte* const upper = memory + lanes<T> * size;
    if constexpr (How == Way::load && Parts == 1) {
      store(rows.real + offset, low.read(memory));
    } else if constexpr (How == Way::load) {
      const Pair<Vector<T>> z = separate<T>(low.read(memory), high.read(upper));
      store(rows.real + offset, z.re);
      store(rows.imaginary + offset, z.im);
    } else {
      const auto put = [](auto run, std::byte* to, Vector<T> values) {
        run.write(to, How == Way::store ? values : combined<How>(run.read(to), values));
      };
      const auto re = load<Vector<T>>(rows.real + offset);
      if constexpr (Parts == 1) return put(low, memory, re);
      const Pair<Vector<T>> z{re, load<Vector<T>>(rows.imaginary + offset)};
      put(low, memory, interleave<T, 0>(z));
      put(high, upper, interleave<T, 1>(z));
    }
  };
  const std::int64_t whole = rows.count & -lanes<T>;
  const Run<T, Format, true> all(lanes<T>);
  const Run<T, Format, false> low((rows.count - whole) * Parts);
  const Run<T, Format, false> high((rows.count - whole) * Parts - lanes<T>);
  for (std::int64_t row = 0; row < rows.rows; ++row) {
    std::byte* const memory = rows.memory + row * rows.row_step;
    const std::int64_t first = row * rows.count;
    for (std::int64_t i = 0; i < whole; i += lanes<T>)
      move(all, all, memory + i * Parts * size, (first + i) * sizeof(T));
    if (whole < rows.count) move(low, high, memory + whole * Parts * size, (first + whole) * sizeof(T));
  }
}

/// One part of each element, a number at a time, and in the order that they have in memory.
template <class T, class Format, Way How>
void singly(const StripRows& rows, std::byte* memory, std::byte* strip) {
  struct Loop {
    std::int64_t count;
    std::ptrdiff_t in_memory;
    std::ptrdiff_t in_strip;
  };
  const Loop along{rows.count, rows.step, sizeof(T)};
  const Loop across{rows.rows, rows.row_step, rows.count * along.in_strip};
  const bool transposed = rows.rows >= 4 && __builtin_labs(rows.row_step) < __builtin_labs(rows.step);
  const Loop outer = transposed ? along : across;
  const Loop inner = transposed ? across : along;
  for (std::int64_t j = 0; j < outer.count; ++j) {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < inner.count; ++i) {
      std::byte* const element = memory + j * outer.in_memory + i * inner.in_memory;
      std::byte* const number = strip + j * outer.in_strip + i * inner.in_strip;
      if constexpr (How == Way::load) store(number, Format::read(element));
      if constexpr (How != Way::load) Format::write(element, combined<How>(Format::read(element), load<T>(number)));
    }
  }
}

/// One part of rows that are each a single element in memory.
template <class T, class Format, Way How>
void repeated(const StripRows& given, std::byte* memory, std::byte* strip) {
  const StripRows rows = given;
  const std::int64_t bytes = rows.count * sizeof(T);
  for (std::int64_t row = 0; row < rows.rows; ++row, strip += bytes) {
    std::byte* const element = memory + row * rows.row_step;
    if constexpr (How == Way::load) {
      const Vector<T> value = Format::read(element) - Vector<T>{};
      for (std::int64_t i = 0; i < bytes; i += vector_bytes) store(strip + i, value);
    } else {
      const Vector<T> neutral = (How == Way::add ? T(0) : T(-__builtin_inf())) - Vector<T>{};
      Vector<T> all =
          counting<T>() < T(rows.count % lanes<T>) ? load<Vector<T>>(strip + (bytes & -vector_bytes)) : neutral;
      for (std::int64_t i = 0; i + vector_bytes <= bytes; i += vector_bytes)
        all = combined<How>(all, load<Vector<T>>(strip + i));
#pragma GCC unroll 4
      for (int left = lanes<T>; left > 1; left /= 2)
        all = combined<How>(shuffle<T, unzip<0>>(all, all), shuffle<T, unzip<1>>(all, all));
      Format::write(element, combined<How, T>(Format::read(element), all[0]));
    }
  }
}

/// What is left of the last vector must not hold stale numbers, which could be slow to compute with.
template <class T>
void clear_past_end(const StripRows& rows, std::byte* strip) {
  if (strip != nullptr) store(strip + rows.rows * rows.count * sizeof(T), Vector<T>{});
}

template <class T, class Format, Way How>
[[gnu::flatten]] void transfer(const StripRows& rows) {
  const int parts = rows.imaginary == nullptr ? 1 : 2;
  if (rows.step == parts * Format::size) {
    parts == 1 ? contiguous<T, Format, How, 1>(rows) : contiguous<T, Format, How, 2>(rows);
  } else {
#pragma GCC unroll 1
    for (int part = 0; part < parts; ++part) {
      std::byte* const memory = rows.memory + part * Format::size;
      std::byte* const strip = part == 0 ? rows.real : rows.imaginary;
      How != Way::store&& rows.step == 0 ? repeated<T, Format, How>(rows, memory, strip)
                                         : singly<T, Format, How>(rows, memory, strip);
    }
  }
  if (How != Way::load) return;
  clear_past_end<T>(rows, rows.real);
  clear_past_end<T>(rows, rows.imaginary);
}

template <class T>
void ramp(const StripRows& given, double start) {
  const StripRows rows = given;
  const Vector<T> rising = counting<T>() * T(rows.step);
  for (std::int64_t row = 0; row < rows.rows; ++row) {
    for (std::int64_t i = 0; i < rows.count; i += lanes<T>) {
      const T first = start + static_cast<double>(row * rows.row_step + i * rows.step);
      store(rows.real + (row * rows.count + i) * sizeof(T), rising + first);
    }
  }
  clear_past_end<T>(rows, rows.real);
}

template <class T, Scalar Stored, class Format>
void set(StripCodelets& codelets) {
  constexpr int number = static_cast<int>(Stored);
  codelets.load[number] = transfer<T, Format, Way::load>;
  if constexpr (!is_sample(Stored) || Stored == Scalar::u8) codelets.store[number] = transfer<T, Format, Way::store>;
  if constexpr (Format::native) {
    codelets.add = transfer<T, Format, Way::add>;
    codelets.maximise = transfer<T, Format, Way::maximise>;
    codelets.ramp = ramp<T>;
    codelets.number_bytes = sizeof(T);
  }
}

}  // namespace

template <>
void set_strip_moves<vector_bytes>(StripCodelets& f32, StripCodelets& f64) {
  set<float, Scalar::f32, Plain<float, float>>(f32);
  set<float, Scalar::f16, Half<half::from_f16, half::to_f16>>(f32);
  set<float, Scalar::bf16, Half<half::from_bf16, half::to_bf16>>(f32);
  set<float, Scalar::u8, Plain<float, std::uint8_t>>(f32);
  set<float, Scalar::i8, Plain<float, std::int8_t>>(f32);
  set<float, Scalar::i16, Plain<float, std::int16_t>>(f32);
  set<double, Scalar::f64, Plain<double, double>>(f64);
  set<double, Scalar::i32, Plain<double, std::int32_t>>(f64);
  set<double, Scalar::i64, Plain<double, std::int64_t>>(f64);
}

}  // namespace whitecap::kernels::cpu

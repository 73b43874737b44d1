// Moves rows of elements between arrays and strips.
#include "kernels/cpu/strips.hpp"
#include "kernels/cpu/vectors/access.hpp"

namespace whitecap::kernels::cpu {
namespace {

// How numbers of type T are kept in an array. Each reads and writes one number, and gives ways to reach a whole
// vector's worth or the first few.

template <class T>
struct Native {
  static constexpr int size = sizeof(T);
  static T read(const std::byte* from) { return load<T>(from); }
  static void write(std::byte* to, T value) { store(to, value); }
  static Whole<T> whole() { return {Storage::native, lanes<T>}; }
  static Partial<T> first(std::int64_t count) { return {Storage::native, count}; }
};

template <Storage Kind>
struct Half {
  static constexpr int size = 2;
  static float read(const std::byte* from) {
    return (Kind == Storage::f16 ? half::from_f16 : half::from_bf16)(load<std::uint16_t>(from));
  }
  static void write(std::byte* to, float value) {
    store(to, Kind == Storage::f16 ? half::to_f16(value) : half::to_bf16(value));
  }
  static Converted<float> whole() { return first(lanes<float>); }
  static Converted<float> first(std::int64_t count) { return {Kind, count}; }
};

template <class T, class Stored>
struct Integers {
  static constexpr int size = sizeof(Stored);
  static T read(const std::byte* from) { return static_cast<T>(load<Stored>(from)); }
  static void write(std::byte* to, T value) { store(to, static_cast<Stored>(value)); }

  struct Run {
    int count;

    Vector<T> read(const std::byte* from) const {
      std::byte padded[lanes<T> * size]{};
      if (count < lanes<T>) from = static_cast<std::byte*>(__builtin_memcpy(padded, from, count * sizeof(Stored)));
      return from_integers<T, Stored>(from);
    }
    void write(std::byte* to, Vector<T> vector) const {
      T values[lanes<T>];
      store(values, vector);
      for (int lane = 0; lane < count; ++lane) Integers::write(to + lane * size, values[lane]);
    }
  };
  static Run whole() { return {lanes<T>}; }
  static Run first(std::int64_t count) { return {clamped(count, lanes<T>)}; }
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
  const auto move = [&](auto low, auto high, auto numbers, std::byte* memory, std::int64_t offset) {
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
      const Vector<T> re = numbers.read(rows.real + offset);
      if constexpr (Parts == 1) return put(low, memory, re);
      const Pair<Vector<T>> z{re, numbers.read(rows.imaginary + offset)};
      put(low, memory, interleave<T, 0>(z));
      put(high, upper, interleave<T, 1>(z));
    }
  };
  const std::int64_t whole = rows.count & -lanes<T>;
  const auto rest = Native<T>::first(rows.count - whole);
  const auto all = Format::whole();
  const auto low = Format::first((rows.count - whole) * Parts);
  const auto high = Format::first((rows.count - whole) * Parts - lanes<T>);
  for (std::int64_t row = 0; row < rows.rows; ++row) {
    std::byte* const memory = rows.memory + row * rows.row_step;
    const std::int64_t first = row * rows.count;
    for (std::int64_t i = 0; i < whole; i += lanes<T>)
      move(all, all, Native<T>::whole(), memory + i * Parts * size, (first + i) * sizeof(T));
    if (whole < rows.count) move(low, high, rest, memory + whole * Parts * size, (first + whole) * sizeof(T));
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
      const Vector<T> rest = Native<T>::first(rows.count % lanes<T>).read(strip + (bytes & -vector_bytes));
      Vector<T> all = counting<T>() < T(rows.count % lanes<T>) ? rest : neutral;
      const auto one = [=](std::int64_t i) { return load<Vector<T>>(strip + i); };
      const auto two = [=](std::int64_t i) { return combined<How>(one(i), one(i + vector_bytes)); };
      // Four at a time, since each step of `all` must wait for the one before.
      std::int64_t i = 0;
      for (; i + 4 * vector_bytes <= bytes; i += 4 * vector_bytes)
        all = combined<How>(all, combined<How>(two(i), two(i + 2 * vector_bytes)));
      for (; i + vector_bytes <= bytes; i += vector_bytes) all = combined<How>(all, one(i));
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
      (rows.step == 0 && How != Way::store) ? repeated<T, Format, How>(rows, memory, strip)
                                            : singly<T, Format, How>(rows, memory, strip);
    }
  }
  if (How != Way::load) return;
  clear_past_end<T>(rows, rows.real);
  clear_past_end<T>(rows, rows.imaginary);
}

template <class T, Factor Second>
[[gnu::flatten]] void product(const StripRows& to, const StripRows& a, const StripRows& b) {
  const std::int64_t count = to.count;
  for (std::int64_t row = 0; row < to.rows; ++row) {
    std::byte* const result = to.memory + row * to.row_step;
    const std::byte* const first = a.memory + row * a.row_step;
    const std::byte* const second = b.memory + row * b.row_step;
    // From element i on. Complex elements take two vectors, and real ones take one.
    const auto multiply = [=](std::int64_t i, auto low, auto high, auto reals) {
      const std::int64_t offset = 2 * i * sizeof(T);
      const auto complex = [=](const std::byte* from) {
        return separate<T>(low.read(from + offset), high.read(from + offset + vector_bytes));
      };
      Pair<Vector<T>> z = complex(first);
      if constexpr (Second == Factor::real) {
        const Vector<T> factor = reals.read(second + offset / 2);
        z = {z.re * factor, z.im * factor};
      } else {
        const Pair<Vector<T>> factor = complex(second);
        z = z * Pair<Vector<T>>{factor.re, Second == Factor::conjugate ? -factor.im : factor.im};
      }
      low.write(result + offset, interleave<T, 0>(z));
      high.write(result + offset + vector_bytes, interleave<T, 1>(z));
    };
    using Numbers = Native<T>;
    std::int64_t i = 0;
    for (; i + lanes<T> <= count; i += lanes<T>) multiply(i, Numbers::whole(), Numbers::whole(), Numbers::whole());
    if (const std::int64_t left = count - i; left > 0)
      multiply(i, Numbers::first(2 * left), Numbers::first(2 * left - lanes<T>), Numbers::first(left));
  }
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
  if constexpr (Stored == Scalar::f32 || Stored == Scalar::f64) {
    codelets.add = transfer<T, Format, Way::add>;
    codelets.maximise = transfer<T, Format, Way::maximise>;
    codelets.products[static_cast<int>(Factor::complex)] = product<T, Factor::complex>;
    codelets.products[static_cast<int>(Factor::conjugate)] = product<T, Factor::conjugate>;
    codelets.products[static_cast<int>(Factor::real)] = product<T, Factor::real>;
    codelets.ramp = ramp<T>;
    codelets.number_bytes = sizeof(T);
  }
}

}  // namespace

template <>
void set_strip_moves<vector_bytes>(StripCodelets& f32, StripCodelets& f64) {
  set<float, Scalar::f32, Native<float>>(f32);
  set<float, Scalar::f16, Half<Storage::f16>>(f32);
  set<float, Scalar::bf16, Half<Storage::bf16>>(f32);
  set<float, Scalar::u8, Integers<float, std::uint8_t>>(f32);
  set<float, Scalar::i8, Integers<float, std::int8_t>>(f32);
  set<float, Scalar::i16, Integers<float, std::int16_t>>(f32);
  set<double, Scalar::f64, Native<double>>(f64);
  set<double, Scalar::i32, Integers<double, std::int32_t>>(f64);
  set<double, Scalar::i64, Integers<double, std::int64_t>>(f64);
}

}  // namespace whitecap::kernels::cpu

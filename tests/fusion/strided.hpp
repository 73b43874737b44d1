// Host arrays in any layout and storage, with canaries between and around their elements.
#pragma once

#include <random>
#include <vector>

#include "tests/support/reference.hpp"

namespace whitecap::fusion {

using reference::Shape;
using reference::Signal;

/// Seeded choices, the same under every standard library.
struct Dice {
  std::mt19937_64 engine;

  /// Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine() % (high - low + 1));
  }
  bool one_in(int n) { return between(1, n) == 1; }
};

/// Steps a row-major index. Returns false after the last.
bool advance(Shape& index, const Shape& shape);
std::int64_t flat(const Shape& index, const Shape& shape);

struct Strided {
  static constexpr std::byte canary{0xff};  ///< A NaN in every precision.

  Shape shape;
  Shape strides;
  kernels::Scalar scalar = kernels::Scalar::f32;
  int parts = 1;            ///< Numbers an element.
  std::int64_t origin = 0;  ///< The first element's place, in numbers.
  std::vector<std::byte> bytes;

  Strided() = default;

  /// Dense, or with dice sometimes transposed, padded, reversed or misaligned.
  Strided(Shape lengths, kernels::Scalar stored, bool complex, Dice* dice = nullptr);

  [[nodiscard]] std::int64_t origin_bytes() const { return origin * kernels::size_of(scalar); }
  [[nodiscard]] Signal read() const;
  void write(const Signal& values);

  /// With numbers that every storage holds exactly.
  void fill(Dice& dice);

  [[nodiscard]] bool canaries_live() const;

  /// Gives it that many bytes of memory on both sides of its first element, which must be enough.
  void widen(std::int64_t reach);

 private:
  [[nodiscard]] std::int64_t place(const Shape& index) const;
};

}  // namespace whitecap::fusion

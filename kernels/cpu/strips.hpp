// The codelets of a pipeline's arithmetic. Each does one operation on a *strip*: a few hundred real numbers in a row,
// which stay in the first cache from one operation to the next.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/ir/functions.hpp"

namespace whitecap::kernels::cpu {

/// The numbers in the widest vector. Unless its length is a multiple of that, a strip has room for that many
/// past its end, which codelets may overwrite.
constexpr int strip_slack = 16;

/// Of the operands a, b and c.
enum class Arithmetic : std::uint8_t {
  add,
  subtract,
  multiply,
  negate,
  multiply_add,       ///< a·b + c
  multiply_subtract,  ///< a·b − c
  subtract_product,   ///< c − a·b
  convert,            ///< a, which has the other precision. It is the only one that cannot work in place.
};

/// Numbers in a list of strips.
struct StripOperands {
  int to = 0;
  int from[3]{};
  int moves[3]{};  ///< 1, or 0 for an operand that is `strip_slack` copies of one number.
};

/// Rows of elements in an array, which lie end to end in a strip.
struct StripRows {
  std::byte* memory = nullptr;
  std::ptrdiff_t step = 0;  ///< The bytes from one element to the next.
  std::ptrdiff_t row_step = 0;
  std::int64_t count = 0;  ///< In each row.
  std::int64_t rows = 1;
  std::byte* real = nullptr;
  std::byte* imaginary = nullptr;  ///< Null if the elements are real.
};

/// How the second of two factors is read. The first is complex.
enum class Factor : std::uint8_t { complex, conjugate, real };

/// One instruction set's, for strips of one precision.
struct StripCodelets {
  using Compute = void (*)(std::byte* const* strips, const StripOperands& operands, std::int64_t count);
  using Transfer = void (*)(const StripRows& rows);
  using Product = void (*)(const StripRows& to, const StripRows& a, const StripRows& b);
  static constexpr int scalars = static_cast<int>(Scalar::u8) + 1;

  int number_bytes;
  Compute arithmetic[static_cast<int>(Arithmetic::convert) + 1];
  Compute functions[function_count];  ///< The roundings are for f32 strips.

  /// By the array's Scalar. f64 strips take f64, i32 and i64, and f32 strips the others.
  Transfer load[scalars];
  Transfer store[scalars];
  /// These two combine the strip with an array of its precision. With a step of 0, a whole row goes into one element.
  Transfer add;
  Transfer maximise;
  /// By Factor. These multiply contiguous rows straight from two arrays into a third, with no strips between.
  Product products[static_cast<int>(Factor::real) + 1];
  /// Fills `real` with start + step · element + row_step · row.
  void (*ramp)(const StripRows& rows, double start);
};

template <int VectorBytes>
void set_strip_moves(StripCodelets& f32, StripCodelets& f64);
template <int VectorBytes>
void set_strip_arithmetic(StripCodelets& f32, StripCodelets& f64);

}  // namespace whitecap::kernels::cpu

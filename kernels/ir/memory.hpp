// Loads and stores of real and complex elements.
#pragma once

#include <optional>

#include "kernels/ir/arithmetic.hpp"
#include "kernels/ir/index.hpp"

namespace whitecap::kernels {

/// One of the numbers that a load or a call gives.
Real real_part(Builder& builder, Value bundle, int part);

Real real_argument(Builder& builder, int number);

Real to_real(Builder& builder, const Index& index);

/// z where the flag holds, and 0 elsewhere.
Complex masked(Builder& builder, const Complex& z, const Flag& flag);

/// a where the flag holds, and b elsewhere.
Real selected(Builder& builder, const Flag& flag, const Real& a, const Real& b);

/// The sum of one term or more, or the maximum of their real parts. They are taken in pairs, so that a sum's error
/// grows with the logarithm of their number.
Complex reduced(Builder& builder, std::vector<Complex> terms, bool maximum);

/// An array of elements in one buffer, or in two if it is planar.
class Array {
 public:
  enum class Form : std::uint8_t {
    real,
    planar,  ///< The imaginary parts are at the next pointer.
    pairs,   ///< Interleaved, each pair aligned to its size.
  };

  /// `start` is the first element's place in the buffer, in scalars.
  Array(Builder& builder, const Buffer& buffer, Form form, std::int64_t start = 0);

  /// Zero where `guard` is false. A real array's elements have no imaginary part.
  [[nodiscard]] Complex load(const Index& element, const Flag& guard = true) const;

  /// A real array keeps the real part. `owner` is the block whose shared memory is meant, if it may be another.
  void store(const Index& element, const Complex& value, const Flag& guard,
             const std::optional<Index>& owner = std::nullopt) const;

  void prefetch(const Index& element, const Flag& guard) const;

  /// From a real array of indices, whose entries lie in [low, high].
  [[nodiscard]] Index load_index(const Index& element, std::int64_t low, std::int64_t high,
                                 const Flag& guard = true) const;

 private:
  /// The access that moves the real part (0) or the imaginary part (1), or both at once for pairs.
  [[nodiscard]] Instruction access(Op op, const Index& element, int part, const Flag& guard) const;

  Builder* builder_;
  Buffer buffer_;
  Form form_;
  std::int64_t start_;
};

}  // namespace whitecap::kernels

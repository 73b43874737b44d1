// What a Map step computes. The generator supplies an element's position and values, and the formula emits the rest.
#pragma once

#include <functional>

#include "kernels/fft/butterfly.hpp"
#include "kernels/fft/pass.hpp"
#include "kernels/ir/memory.hpp"

namespace whitecap::kernels {

/// One element, as a formula meets it.
struct Element {
  Builder& builder;
  std::function<Index(Digit)> at;  ///< Always within the digit's size: idle threads repeat a neighbour's element.
  const Signal& values;            ///< One for each channel.
  Flag exists;                     ///< Where it is false the position means nothing, so loads must have this guard.
  Flag genuine;                    ///< It exists, and is no idle thread's, whose values mean nothing.
  /// Stores once for each element of the array, whichever threads compute it.
  std::function<void(const Array&, const Index& address, const Complex& value, const Flag& guard)> store;
  /// Gives a term to the Map's reduction of that number, likewise once.
  std::function<void(std::size_t reduction, const Complex& term, const Flag& guard)> reduce;
};

/// What a side that is `scaled` does to an element: see namespace argument.
inline Complex signed_input(Builder& builder, const Complex& z) {
  return {z.re, z.im * real_argument(builder, argument::input_sign)};
}
inline Complex scaled_output(Builder& builder, const Complex& z) {
  return {z.re * real_argument(builder, argument::real_scale),
          z.im * real_argument(builder, argument::imaginary_scale)};
}

class Formula {
 public:
  virtual ~Formula() = default;

  /// The values of the channels that follow the step.
  [[nodiscard]] virtual Signal emit(const Element& element) const = 0;
};

}  // namespace whitecap::kernels

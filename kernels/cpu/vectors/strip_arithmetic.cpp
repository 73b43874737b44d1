// Sums, products and functions of strips.
#include "kernels/cpu/strips.hpp"
#include "kernels/cpu/vectors/elementary.hpp"

namespace whitecap::kernels::cpu {
namespace {

/// Steps through one operand.
template <class V>
class Cursor {
 public:
  Cursor(std::byte* const* strips, const StripOperands& operands, int which)
      : at_(strips[operands.from[which]]), step_(operands.moves[which] * sizeof(V)) {}

  V next() {
    at_ += step_;
    return load<V>(at_ - step_);
  }

 private:
  const std::byte* at_;
  std::size_t step_;
};

/// `work` is given three operands' cursors, and the numbers that are left.
template <class T, class Work>
void for_each_vector(std::byte* const* strips, const StripOperands& operands, std::int64_t count, Work work) {
  Cursor<Vector<T>> a(strips, operands, 0);
  Cursor<Vector<T>> b(strips, operands, 1);
  Cursor<Vector<T>> c(strips, operands, 2);
  for (std::byte* to = strips[operands.to]; count > 0; count -= lanes<T>, to += vector_bytes)
    store(to, work(a.next(), b.next(), c.next(), count));
}

template <class T, Arithmetic Which>
[[gnu::flatten]] void arithmetic(std::byte* const* strips, const StripOperands& operands, std::int64_t count) {
  using enum Arithmetic;
  using V = Vector<T>;
  for_each_vector<T>(strips, operands, count, [](V a, V b, V c, std::int64_t) {
    return Which == add                 ? a + b
           : Which == subtract          ? a - b
           : Which == multiply          ? a * b
           : Which == negate            ? -a
           : Which == multiply_add      ? a * b + c
           : Which == multiply_subtract ? a * b - c
                                        : c - a * b;
  });
}

template <class To, class From>
[[gnu::flatten]] void converted(std::byte* const* strips, const StripOperands& operands, std::int64_t count) {
  const std::byte* from = strips[operands.from[0]];
  const std::size_t step = operands.moves[0] * sizeof(From[lanes<float>]);
  for (std::byte* to = strips[operands.to]; count > 0; count -= lanes<float>) {
    From given[lanes<float>];
    To values[lanes<float>];
    __builtin_memcpy(given, from, sizeof given);
    for (int lane = 0; lane < lanes<float>; ++lane) values[lane] = static_cast<To>(given[lane]);
    __builtin_memcpy(to, values, sizeof values);
    from += step;
    to += sizeof values;
  }
}

template <float (*Widen)(std::uint16_t), std::uint16_t (*Narrow)(float)>
Vector<float> rounded(Vector<float> x) {
  float values[lanes<float>];
  store(values, x);
  for (float& value : values) value = Widen(Narrow(value));
  return load<Vector<float>>(values);
}

template <class T, Function F>
typename Elementary<T>::Result applied(Vector<T> a, Vector<T> b, Vector<T> c) {
  using E = Elementary<T>;
  if constexpr (F == Function::sqrt) return {E::sqrt(a)};
  if constexpr (F == Function::abs) return {E::abs(a)};
  if constexpr (F == Function::floor) return {E::floor(a)};
  if constexpr (F == Function::exp) return {E::exp(a)};
  if constexpr (F == Function::expm1) return E::expm1(a);
  if constexpr (F == Function::log) return E::log(a);
  if constexpr (F == Function::log2) return E::scaled_log(a, 1.4426950408889634);
  if constexpr (F == Function::log10) return E::scaled_log(a, 0.4342944819032518);
  if constexpr (F == Function::log1p) return E::log1p(a);
  if constexpr (F == Function::sin) return E::template sine<0>(a);
  if constexpr (F == Function::cos) return E::template sine<1>(a);
  if constexpr (F == Function::tanh) return {E::tanh(a)};
  if constexpr (F == Function::round_to_f16 && !E::wide) return {rounded<half::from_f16, half::to_f16>(a)};
  if constexpr (F == Function::round_to_bf16 && !E::wide) return {rounded<half::from_bf16, half::to_bf16>(a)};
  if constexpr (F == Function::divide) return {a / b};
  if constexpr (F == Function::hypot) return E::hypot(a, b);
  if constexpr (F == Function::atan2) return E::atan2(a, b);
  if constexpr (F == Function::pow) return E::pow(a, b);
  if constexpr (F == Function::fmod) return E::fmod(a, b);
  if constexpr (F == Function::copysign) return {E::copysign(a, b)};
  if constexpr (F == Function::minimum) return {-larger(-a, -b)};
  if constexpr (F == Function::maximum) return {larger(a, b)};
  if constexpr (F == Function::less) return {E::truth(a < b)};
  if constexpr (F == Function::less_equal) return {E::truth(a <= b)};
  if constexpr (F == Function::equal) return {E::truth(a == b)};
  if constexpr (F == Function::select) return {a != 0 ? b : c};
  static_assert(function_count == 27, "a new function needs a line here");
  return {a};
}

/// Replaces the unusual lanes among the first `count`.
template <class T>
[[gnu::noinline, gnu::cold]] Vector<T> mended(Function function, Vector<T> a, Vector<T> b,
                                              typename Elementary<T>::Result result, std::int64_t count) {
  for (int lane = 0; lane < lanes<T> && lane < count; ++lane) {
    if (result.unusual[lane] == 0) continue;
    const double x = a[lane];
    const double y = b[lane];
    result.value[lane] = function == Function::expm1   ? __builtin_expm1(x)
                         : function == Function::log   ? __builtin_log(x)
                         : function == Function::log2  ? __builtin_log2(x)
                         : function == Function::log10 ? __builtin_log10(x)
                         : function == Function::log1p ? __builtin_log1p(x)
                         : function == Function::sin   ? __builtin_sin(x)
                         : function == Function::cos   ? __builtin_cos(x)
                         : function == Function::hypot ? __builtin_hypot(x, y)
                         : function == Function::fmod  ? __builtin_fmod(x, y)
                         : function == Function::atan2 ? __builtin_atan2(x, y)
                                                       : __builtin_pow(x, y);
  }
  return result.value;
}

template <class T, Function F>
[[gnu::flatten]] void function(std::byte* const* strips, const StripOperands& operands, std::int64_t count) {
  using V = Vector<T>;
  constexpr bool has_unusual =
      (F >= Function::expm1 && F <= Function::cos) || (F >= Function::hypot && F <= Function::fmod);
  for_each_vector<T>(strips, operands, count, [](V a, V b, V c, std::int64_t left) {
    const auto result = applied<T, F>(a, b, c);
    return has_unusual && Elementary<T>::any(result.unusual) ? mended<T>(F, a, b, result, left) : result.value;
  });
}

template <class T, int Number = 0>
void set(StripCodelets& codelets) {
  if constexpr (Number < static_cast<int>(Arithmetic::convert))
    codelets.arithmetic[Number] = arithmetic<T, static_cast<Arithmetic>(Number)>;
  codelets.functions[Number] = function<T, static_cast<Function>(Number)>;
  if constexpr (Number + 1 < function_count) set<T, Number + 1>(codelets);
}

}  // namespace

template <>
void set_strip_arithmetic<vector_bytes>(StripCodelets& f32, StripCodelets& f64) {
  set<float>(f32);
  set<double>(f64);
  f32.arithmetic[static_cast<int>(Arithmetic::convert)] = converted<float, double>;
  f64.arithmetic[static_cast<int>(Arithmetic::convert)] = converted<double, float>;
}

}  // namespace whitecap::kernels::cpu

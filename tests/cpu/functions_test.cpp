// The vector functions against the C library's in long double, on each instruction set.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>

#include "kernels/cpu/dispatch.hpp"

namespace whitecap::kernels::cpu {
namespace {

template <class T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{0,
                        1,
                        2,
                        0.5,
                        3,
                        88.5,
                        89,
                        103,
                        709.5,
                        710,
                        744,
                        1e6,
                        1e7,
                        1e20,
                        1e-20,
                        Limits::epsilon(),
                        Limits::min(),
                        Limits::max(),
                        Limits::denorm_min(),
                        Limits::infinity(),
                        Limits::quiet_NaN(),
                        1 / Limits::epsilon() - T(0.5),
                        1 / Limits::epsilon() + 1};
  for (std::size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  return values;
}

/// Every pair of special values, and then numbers of all sizes, but mostly near 1.
template <class T>
std::array<std::vector<T>, 2> arguments() {
  std::array<std::vector<T>, 2> all;
  for (const T a : special_values<T>()) {
    for (const T b : special_values<T>()) {
      all[0].push_back(a);
      all[1].push_back(b);
    }
  }
  std::mt19937_64 random(1);
  std::uniform_real_distribution<T> uniform(-1, 1);
  for (std::vector<T>& values : all) {
    for (int i = 0; i < 4000; ++i) {
      const int spread = i % 4 == 0 ? std::numeric_limits<T>::max_exponent : i % 4 == 1 ? 22 : 7;
      values.push_back(std::ldexp(uniform(random), static_cast<int>(uniform(random) * static_cast<T>(spread))));
    }
  }
  return all;
}

template <class T>
void expect_right(const StripCodelets& codelets, Function function) {
  static const auto given = arguments<T>();
  auto [a, b] = given;
  const std::size_t count = a.size();
  std::vector<T> results;
  std::vector<std::byte*> strips;
  for (std::vector<T>* strip : {&results, &a, &b}) {
    strip->resize(count + strip_slack);
    strips.push_back(reinterpret_cast<std::byte*>(strip->data()));
  }
  codelets.functions[static_cast<int>(function)](strips.data(), {0, {1, 2, 1}, {1, 1, 1}}, std::ssize(given[0]));
  for (std::size_t i = 0; i < count; ++i) {
    const auto exact = evaluate<long double>(function, a[i], b[i], a[i]);
    const auto nearest = static_cast<T>(exact);
    const T unit = std::abs(nearest) - std::nextafter(std::abs(nearest), T(0));
    const bool close = results[i] == nearest || (std::isfinite(nearest) && std::abs(results[i] - exact) <= 4 * unit);
    if (std::isnan(nearest) ? std::isnan(results[i]) : close && std::signbit(results[i]) == std::signbit(nearest))
      continue;
    FAIL() << name_of(function) << " of " << a[i] << " and " << b[i] << " in " << sizeof(T) << " bytes is "
           << results[i] << ", not " << nearest << ": " << (results[i] - exact) / unit << " units off";
  }
}

TEST(VectorFunctions, AreWithinFourUnitsOfTheLastPlace) {
  for (const VectorSet* set : vector_sets()) {
    SCOPED_TRACE(set->name);
    for (int number = 0; number < function_count; ++number) {
      const auto function = static_cast<Function>(number);
      expect_right<float>(set->strips[0], function);
      if (function < Function::round_to_f32 || function > Function::round_to_bf16)
        expect_right<double>(set->strips[1], function);
    }
  }
}

}  // namespace
}  // namespace whitecap::kernels::cpu

#include "plan/algorithms/digits.hpp"

#include <utility>

namespace whitecap::plan {

Sum input_digits(Sizes& sizes, const std::vector<std::int64_t>& lengths) {
  Sum digits(lengths.size());
  std::int64_t weight = 1;
  for (std::size_t i = lengths.size(); i-- > 0; weight *= lengths[i])
    digits[i] = {new_digit(sizes, lengths[i]), weight};
  return digits;
}

kernels::Reindex split(const Sizes& sizes, Digit whole, Sum parts) {
  return {.whole = whole, .parts = std::move(parts), .taps = {{.end = sizes[whole]}}};
}

kernels::Reindex join(const Sizes& sizes, Sum parts, Digit whole) {
  return {.gather = false, .whole = whole, .parts = std::move(parts), .taps = {{.end = sizes[whole]}}};
}

kernels::Reindex fold(std::int64_t n, std::int64_t radix, Sum parts, Digit half) {
  using enum kernels::Tap::Part;
  return {
      .gather = false,
      .whole = half,
      .parts = std::move(parts),
      .taps = {{.begin = 1, .end = (n + 1) / 2},
               {.begin = 0, .end = 1, .part = real},
               {.begin = (n + 1) / 2, .end = n / 2 + 1, .part = real},
               {.begin = n / 2 + 1, .end = n, .start = n, .slope = -1, .part = conjugate, .mirrored_radix = radix}}};
}

}  // namespace whitecap::plan

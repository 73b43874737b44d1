#include "plan/algorithms/real.hpp"

#include <utility>

namespace whitecap::plan {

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

kernels::Reindex fold_lower_half(std::int64_t n, Sum parts, Digit half) {
  kernels::Reindex step = fold(n, 1, std::move(parts), half);
  step.taps.pop_back();
  step.taps[0].doubles = true;
  return step;
}

kernels::Reindex split_real(const Sizes& sizes, Digit whole, Sum parts) {
  kernels::Reindex step = split(sizes, whole, std::move(parts));
  step.taps[0].part = kernels::Tap::Part::real;
  return step;
}

}  // namespace whitecap::plan

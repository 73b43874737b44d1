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

}  // namespace whitecap::plan

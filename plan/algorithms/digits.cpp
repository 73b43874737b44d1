#include "plan/algorithms/digits.hpp"

#include <algorithm>
#include <utility>

namespace whitecap::plan {
namespace {

/// Follows an access inwards: through the first steps' gathers, or backwards through the last steps' scatters.
std::vector<Stride> strides_through(const kernels::Access& access, const Steps& steps, bool gathers) {
  std::vector<Stride> strides;
  strides.reserve(2 * access.address.size() + 2);
  for (const auto& [digit, weight] : access.address) strides.push_back({digit, std::abs(weight)});
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto* reindex = std::get_if<kernels::Reindex>(&steps[gathers ? i : steps.size() - 1 - i]);
    if (reindex == nullptr) continue;
    if (reindex->gather != gathers) break;
    const auto found = std::ranges::find(strides, reindex->whole, &Stride::digit);
    if (found == strides.end()) continue;
    const Stride whole = *found;
    strides.erase(found);
    const std::int64_t slope = reindex->permutes() ? 1 : std::abs(reindex->taps[0].slope);
    for (const auto& [digit, weight] : reindex->parts) {
      strides.push_back({digit, whole.elements * weight * slope, whole.permuted || reindex->permutes()});
    }
  }
  std::ranges::stable_sort(strides, {}, &Stride::elements);
  return strides;
}

}  // namespace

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

std::vector<Stride> gathered_strides(const kernels::Access& access, const Steps& steps) {
  return strides_through(access, steps, true);
}

std::vector<Stride> scattered_strides(const kernels::Access& access, const Steps& steps) {
  return strides_through(access, steps, false);
}

}  // namespace whitecap::plan

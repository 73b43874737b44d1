#include "plan/algorithms/digits.hpp"

#include <algorithm>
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

std::vector<Stride> gathered_strides(const kernels::Access& access, const Steps& steps) {
  std::vector<Stride> strides;
  for (const auto& [digit, weight] : access.address) strides.push_back({digit, std::abs(weight)});
  for (const Step& step : steps) {
    const auto* reindex = std::get_if<kernels::Reindex>(&step);
    if (reindex == nullptr) continue;
    const auto found =
        std::find_if(strides.begin(), strides.end(), [&](const Stride& s) { return s.digit == reindex->whole; });
    if (!reindex->gather) break;
    if (found == strides.end()) continue;
    const Stride whole = *found;
    strides.erase(found);
    const std::int64_t slope = reindex->taps.empty() ? 1 : std::abs(reindex->taps[0].slope);
    for (const auto& [digit, weight] : reindex->parts) {
      strides.push_back({digit, whole.elements * weight * slope, whole.permuted || reindex->taps.empty()});
    }
  }
  std::stable_sort(strides.begin(), strides.end(),
                   [](const Stride& a, const Stride& b) { return a.elements < b.elements; });
  return strides;
}

}  // namespace whitecap::plan

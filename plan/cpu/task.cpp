#include "plan/cpu/task.hpp"

#include <algorithm>

namespace whitecap::plan::cpu {

std::vector<Repeat> simplified(std::vector<Repeat> repeats) {
  std::erase_if(repeats, [](const Repeat& repeat) { return repeat.count == 1; });
  std::ranges::sort(repeats, {}, [](const Repeat& repeat) { return std::abs(repeat.to); });
  std::vector<Repeat> merged;
  for (const Repeat& repeat : repeats) {
    Repeat* const finer = merged.empty() ? nullptr : &merged.back();
    if (finer != nullptr && finer->count * finer->from == repeat.from && finer->count * finer->to == repeat.to) {
      finer->count *= repeat.count;
    } else {
      merged.push_back(repeat);
    }
  }
  return merged;
}

std::int64_t count_of(const std::vector<Repeat>& repeats) {
  std::int64_t count = 1;
  for (const Repeat& repeat : repeats) count *= repeat.count;
  return count;
}

}  // namespace whitecap::plan::cpu

#include "plan/algorithms/window.hpp"

namespace whitecap::plan {

void trim(Sizes& sizes, Route& route, std::optional<std::int64_t> input, std::optional<std::int64_t> output) {
  if (input && *input < route.layouts.front().extent) {
    const Digit whole = new_digit(sizes, *input);
    prepend(route.legs.front().entry, {split(sizes, whole, route.layouts.front().position)});
    route.layouts.front() = {{{whole}}, *input};
  }
  if (output && *output < route.layouts.back().extent) {
    const Digit whole = new_digit(sizes, *output);
    route.legs.back().exit.emplace_back(join(sizes, route.layouts.back().position, whole));
    route.layouts.back() = {{{whole}}, *output};
  }
}

}  // namespace whitecap::plan

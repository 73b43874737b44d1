#include "plan/algorithms/window.hpp"

#include <utility>

namespace whitecap::plan {

void enter_through(Sizes& sizes, Route& route, std::int64_t length, Sum parts, std::vector<kernels::Tap> taps) {
  const Digit whole = new_digit(sizes, length);
  prepend(route.legs.front().entry,
          {kernels::Reindex{.whole = whole, .parts = std::move(parts), .taps = std::move(taps)}});
  route.stops.front() = {{{whole}}, length};
}

void trim(Sizes& sizes, Route& route, std::optional<std::int64_t> input, std::optional<std::int64_t> output) {
  if (input && *input < route.stops.front().extent) {
    enter_through(sizes, route, *input, route.stops.front().position, {{.end = *input}});
  }
  if (output && *output < route.stops.back().extent) {
    const Digit whole = new_digit(sizes, *output);
    route.legs.back().exit.emplace_back(join(sizes, route.stops.back().position, whole));
    route.stops.back() = {{{whole}}, *output};
  }
}

}  // namespace whitecap::plan

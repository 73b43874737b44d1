#include "plan/algorithms/rader.hpp"

namespace whitecap::plan {

Stages rader_stages(Sizes& sizes, const kernels::Butterfly& butterfly, const std::vector<std::int64_t>& radices) {
  using kernels::Reindex;
  const std::int64_t p = sizes[butterfly.from];
  auto [index, stages] = cyclic_convolution(sizes, radices, {{kernels::Sequence::Kind::rader_spectrum, p, p - 1}});
  prepend(stages.front().steps, {Reindex{.whole = butterfly.from, .parts = index, .order = Reindex::Order::powers}});
  stages.back().steps.emplace_back(
      Reindex{.gather = false, .whole = butterfly.to, .parts = index, .order = Reindex::Order::inverse_powers});
  return stages;
}

}  // namespace whitecap::plan

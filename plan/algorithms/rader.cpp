#include "plan/algorithms/rader.hpp"

#include <algorithm>
#include <map>

#include "plan/algorithms/cooley_tukey.hpp"
#include "plan/algorithms/recipe.hpp"

namespace whitecap::plan {
namespace {

/// One of the coprime lengths whose product is the period.
struct Dimension {
  CooleyTukey transform;
  std::int64_t exponent_weight;   ///< A multiple of the other lengths.
  std::int64_t frequency_weight;  ///< Likewise, and 1 modulo this one.
};

Dimension make_dimension(Sizes& sizes, const std::vector<std::int64_t>& radices, std::int64_t period) {
  const std::int64_t length = product_of(radices);
  Dimension dimension{{sizes, radices}, period / length, period / length};
  while (dimension.frequency_weight % length != 1) dimension.frequency_weight += period / length;
  return dimension;
}

}  // namespace

Stages rader_stages(Sizes& sizes, const kernels::Butterfly& butterfly, const std::vector<std::int64_t>& radices) {
  using kernels::Reindex;
  const std::int64_t period = sizes[butterfly.from] - 1;
  const std::vector<std::size_t> groups = coprime_groups(radices);
  std::map<std::size_t, std::vector<std::int64_t>> by_group;
  for (std::size_t s = 0; s < radices.size(); ++s) by_group[groups[s]].push_back(radices[s]);
  std::map<std::size_t, Dimension> dimensions;
  for (const auto& [group, own] : by_group) dimensions.emplace(group, make_dimension(sizes, own, period));

  Stages stages(radices.size());
  Reindex gather{.whole = butterfly.from, .order = Reindex::Order::powers};
  kernels::Product filter{{kernels::Sequence::Kind::rader_spectrum, period + 1, period}};
  std::int64_t later = period;
  for (std::size_t s = 0; s < radices.size(); ++s) {
    auto& [transform, exponent_weight, frequency_weight] = dimensions.at(groups[s]);
    const kernels::Term input = transform.inputs()[transform.outputs().size()];
    transform.next_in_frequency(stages[s].steps);
    const kernels::Term output = transform.outputs().back();
    gather.parts.push_back({input.digit, later /= radices[s]});
    prepend(gather.exponent, {{input.digit, input.weight * exponent_weight}});
    filter.index.push_back({output.digit, output.weight * frequency_weight % period});
  }
  stages = there_and_back(std::move(stages), std::move(filter));
  prepend(stages.front().steps, {gather});
  stages.back().steps.emplace_back(Reindex{.gather = false,
                                           .whole = butterfly.to,
                                           .parts = gather.parts,
                                           .order = Reindex::Order::inverse_powers,
                                           .exponent = gather.exponent});
  return stages;
}

}  // namespace whitecap::plan

#include "plan/algorithms/cyclic_convolution.hpp"

#include "plan/algorithms/cooley_tukey.hpp"

namespace whitecap::plan {

void splice(Stages& stages, const Stages& more) {
  append(stages.back().steps, more.front().steps);
  stages.insert(stages.end(), more.begin() + 1, more.end());
}

void turn_back(Stages& stages, kernels::Product product) {
  const Stages back = kernels::adjoint(stages);
  stages.back().steps.emplace_back(std::move(product));
  splice(stages, back);
}

Convolution cyclic_convolution(Sizes& sizes, const std::vector<std::int64_t>& radices, kernels::Product filter,
                               std::int64_t weight) {
  CooleyTukey transform(sizes, radices);
  Stages stages(radices.size());
  for (kernels::Stage& stage : stages) transform.next_in_frequency(stage.steps);
  Sum frequency = transform.outputs();
  for (kernels::Term& term : frequency) term.weight *= weight;
  prepend(filter.index, frequency);
  turn_back(stages, std::move(filter));
  return {transform.inputs(), std::move(stages)};
}

}  // namespace whitecap::plan

#include "plan/algorithms/cyclic_convolution.hpp"

#include "plan/algorithms/cooley_tukey.hpp"

namespace whitecap::plan {

void splice(Stages& stages, const Stages& more) {
  append(stages.back().steps, more.front().steps);
  stages.insert(stages.end(), more.begin() + 1, more.end());
}

CyclicConvolution cyclic_convolution(Sizes& sizes, const std::vector<std::int64_t>& radices, kernels::Product filter,
                                     std::int64_t weight) {
  CooleyTukey transform(sizes, radices);
  Stages stages(radices.size());
  for (kernels::Stage& stage : stages) transform.next_in_frequency(stage.steps);
  Sum frequency = transform.outputs();
  for (kernels::Term& term : frequency) term.weight *= weight;
  prepend(filter.index, frequency);
  const Stages back = kernels::adjoint(stages);
  stages.back().steps.emplace_back(std::move(filter));
  splice(stages, back);
  return {transform.inputs(), std::move(stages)};
}

}  // namespace whitecap::plan

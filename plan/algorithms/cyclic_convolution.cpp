#include "plan/algorithms/cyclic_convolution.hpp"

#include "plan/algorithms/cooley_tukey.hpp"

namespace whitecap::plan {

void splice(Stages& stages, Stages more) {
  append(stages.back().steps, std::move(more.front().steps));
  more.erase(more.begin());
  append(stages, std::move(more));
}

CyclicConvolution cyclic_convolution(Sizes& sizes, const std::vector<std::int64_t>& radices, kernels::Product filter,
                                     std::int64_t weight) {
  CooleyTukey transform(sizes, radices);
  Stages stages(radices.size());
  for (kernels::Stage& stage : stages) transform.next_in_frequency(stage.steps);
  Sum frequency = transform.outputs();
  for (kernels::Term& term : frequency) term.weight *= weight;
  prepend(filter.index, frequency);
  Stages back = kernels::adjoint(stages);
  stages.back().steps.emplace_back(std::move(filter));
  splice(stages, std::move(back));
  return {transform.inputs(), std::move(stages)};
}

}  // namespace whitecap::plan

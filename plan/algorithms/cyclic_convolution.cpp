#include "plan/algorithms/cyclic_convolution.hpp"

#include "plan/algorithms/cooley_tukey.hpp"

namespace whitecap::plan {

void splice(Stages& stages, Stages more) {
  append(stages.back().steps, std::move(more.front().steps));
  more.erase(more.begin());
  append(stages, std::move(more));
}

Stages there_and_back(Stages dft, kernels::Product filter) {
  Stages back = kernels::adjoint(dft);
  dft.back().steps.emplace_back(std::move(filter));
  splice(dft, std::move(back));
  return dft;
}

CyclicConvolution cyclic_convolution(Sizes& sizes, const std::vector<std::int64_t>& radices, kernels::Product filter,
                                     std::int64_t weight) {
  CooleyTukey transform(sizes, radices);
  Stages stages(radices.size());
  for (kernels::Stage& stage : stages) transform.next_in_frequency(stage.steps);
  Sum frequency = transform.outputs();
  for (kernels::Term& term : frequency) term.weight *= weight;
  prepend(filter.index, frequency);
  return {transform.inputs(), there_and_back(std::move(stages), std::move(filter))};
}

}  // namespace whitecap::plan

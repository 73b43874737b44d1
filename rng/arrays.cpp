// Checks arrays of parameters on their own device, by the rules that check single numbers.
#include "rng/arrays.hpp"

#include "rng/each.hpp"

namespace whitecap::rng {
namespace {

/// The view without the axes along which no parameter changes. Its places are still those of the whole array.
View distinct(const View& view) {
  View result = view;
  result.rank = 0;
  result.rows = 1;
  if (!view.parameters.any()) result.row_length = 1;
  for (const ViewAxis& axis : std::span(view.outer, view.rank)) {
    if (!axis.parameters.any()) continue;
    result.outer[result.rank++] = axis;
    result.rows *= axis.length;
  }
  return result;
}

BadParameters<AnyForm> test_of(const Sampler& sampler, const View& view) {
  return {sampler.parameters, {sampler.kind}, distinct(view)};
}

void refuse(const Sampler& sampler, const BadParameters<AnyForm>::Evidence& bad) {
  sampler.check(bad.parameters, "element " + std::to_string(bad.place / sampler.parts) + ": ");
}

template <typename T>
void rescale(Machine& machine, const Sampler& sampler, const View& view, void* output) {
  machine.run(Rescale<T>{view, sampler.parameters, static_cast<T*>(output), sampler.kind == WHITECAP_UNIFORM,
                         sampler.kind == WHITECAP_LOG_NORMAL},
              piece_count(view, Rescale<T>::run), Rescale<T>::run);
}

}  // namespace

void check_array_memory(const Machine& machine, const Sampler& sampler, const BlockLayout& layout,
                        const Extent& output) {
  for (int i = 0; i < max_parameters; ++i) {
    const auto [begin, end] = layout.parameters[i];
    if (begin == end) continue;
    const Numbers& array = sampler.parameters.arrays[i];
    const int bytes = bytes_of(array.type);
    machine.check_input({array.data, begin * bytes, end * bytes}, bytes, output,
                        std::string("the array for ") + parameter_name(sampler.kind, i));
  }
}

void check_array_values(Machine& machine, const Sampler& sampler, const BlockLayout& layout) {
  const auto test = test_of(sampler, layout.view);
  if (const auto bad =
          machine.search(test, piece_count(test.view, test.run), test.run, sampler.check_spelling(test.view.rank))) {
    refuse(sampler, *bad);
  }
}

void fill_from_arrays(Machine& machine, const Sampler& sampler, const View& view, void* output) {
  const auto test = test_of(sampler, view);
  const auto fill = [&] { machine.fill(sampler, view, output); };
  if (const auto bad = machine.run_if_good(test, piece_count(test.view, test.run), test.run, fill,
                                           sampler.check_spelling(test.view.rank))) {
    refuse(sampler, *bad);
  }
}

void apply_arrays(Machine& machine, const Sampler& sampler, const View& view, void* output) {
  (sampler.value_bytes == 8 ? rescale<double> : rescale<float>)(machine, sampler, view, output);
}

}  // namespace whitecap::rng

// Plans: transforms and random fields.
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>

#include <array>

#include "launch.hpp"
#include "whitecap/fusion.hpp"

namespace whitecap::python {
namespace {

whitecap_precision precision_named(const std::string& name) {
  return named<whitecap_precision>("precision", name, {"float32", "float64", "float16", "bfloat16"});
}

using Axes = std::vector<std::array<std::int64_t, 3>>;

std::vector<whitecap_axis> axes_of(const Axes& rows) {
  std::vector<whitecap_axis> axes;
  for (const auto& [length, input, output] : rows) axes.push_back({length, input, output});
  return axes;
}

Plan make_transform(const Context& context, const std::string& kind, const std::string& precision, const Axes& axes,
                    const Axes& batch_axes, const Lengths& input_lengths, const Lengths& output_lengths,
                    const std::string& load, const std::string& store, const std::string& samples, bool real_output) {
  const Kind named_kind = kind_named(kind);
  Problem problem{named_kind.kind, precision_named(precision), axes_of(axes), axes_of(batch_axes)};
  if (problem.kind == WHITECAP_R2R) problem.r2r_kinds.assign(axes.size(), named_kind.r2r_kind);
  const auto input_type = named<whitecap_sample_type>("input type", samples, {precision, "int8", "int16"});
  return plan_fused(context, problem, {input_lengths, output_lengths, load, store, input_type, real_output});
}

using Column = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Plan make_field(const Context& context, const std::string& precision, const Lengths& shape, const Reals& box,
                const Column& wavenumbers, const Column& power) {
  const auto values = [](const Column& column) { return Reals(column.data(), column.data() + column.size()); };
  return plan_field(context, {precision_named(precision), shape, box, values(wavenumbers), values(power)});
}

/// Its arrays are the input, the filter and the two hooks' data, as far as it has them.
Executable executable_of(const Plan& plan, bool in_place, bool inverse, double scale, std::uint64_t seed) {
  const auto run = [=](const whitecap_pipeline_execution& given) {
    const whitecap_execution execution = Execution{.input = given.inputs[0],
                                                   .output = given.outputs[0],
                                                   .direction = inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD,
                                                   .scale = scale,
                                                   .stream = given.stream,
                                                   .workspace = given.workspace,
                                                   .workspace_bytes = given.workspace_bytes,
                                                   .filter = given.inputs[1],
                                                   .load_data = given.inputs[2],
                                                   .store_data = given.inputs[3],
                                                   .seed = seed,
                                                   .threads = given.threads}
                                             .view();
    return whitecap_execute_with(plan.get(), &execution);
  };
  return {run, [=] { return plan.workspace(in_place ? WHITECAP_IN_PLACE : WHITECAP_OUT_OF_PLACE); }, 4};
}

}  // namespace

void bind_transforms(nb::module_& module) {
  using namespace nb::literals;
  module.def("next_fast_length", next_fast_length);
  module.def("plan_transform", make_transform, WithoutGil());
  module.def("plan_field", make_field, WithoutGil());
  nb::class_<Plan>(module, "Plan")
      .def(
          "prepare", [](const Plan& plan) { plan.prepare(); }, WithoutGil())
      .def(
          "describe", [](const Plan& plan) { return plan.describe(); }, WithoutGil())
      .def("executable", executable_of, "in_place"_a = false, "inverse"_a = false, "scale"_a = 1.0, "seed"_a = 0);
}

}  // namespace whitecap::python

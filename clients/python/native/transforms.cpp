// Plans: transforms, convolutions and random fields.
#include <nanobind/stl/array.h>

#include <array>

#include "binding.hpp"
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
  const int number =
      named<int>("kind", kind, {"c2c", "r2c", "c2r", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"});
  Problem problem{static_cast<whitecap_kind>(std::min<int>(number, WHITECAP_R2R)), precision_named(precision),
                  axes_of(axes), axes_of(batch_axes)};
  if (problem.kind == WHITECAP_R2R) {
    problem.r2r_kinds.assign(axes.size(), static_cast<whitecap_r2r_kind>(number - WHITECAP_R2R));
  }
  const auto input_type = named<whitecap_sample_type>("input type", samples, {precision, "int8", "int16"});
  return plan_fused(context, problem, {input_lengths, output_lengths, load, store, input_type, real_output});
}

using ConvolutionAxes = std::vector<std::array<std::int64_t, 5>>;

std::vector<whitecap_convolution_axis> axes_of(const ConvolutionAxes& rows) {
  std::vector<whitecap_convolution_axis> axes;
  for (const auto& [length, taps, input, filter, output] : rows) axes.push_back({length, taps, input, filter, output});
  return axes;
}

Plan make_convolution(const Context& context, const std::string& mode, const std::string& precision, bool complex,
                      const ConvolutionAxes& axes, const ConvolutionAxes& batch_axes) {
  return plan_convolution(
      context,
      {named<whitecap_convolution_mode>("mode", mode, {"circular", "full", "same", "valid"}),
       precision_named(precision), axes_of(axes), axes_of(batch_axes), complex ? unsigned{WHITECAP_COMPLEX_DATA} : 0});
}

Plan make_field(const Context& context, const std::string& precision, const Lengths& shape, const Reals& box,
                const Reals& wavenumbers, const Reals& power) {
  return plan_field(context, {precision_named(precision), shape, box, wavenumbers, power});
}

void execute(const Plan& plan, Address output, Address stream, Address input, bool inverse, double scale,
             Address filter, Address load_data, Address store_data, std::uint64_t seed) {
  plan.execute({.input = pointer(input),
                .output = pointer(output),
                .direction = inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD,
                .scale = scale,
                .stream = pointer(stream),
                .filter = pointer(filter),
                .load_data = pointer(load_data),
                .store_data = pointer(store_data),
                .seed = seed});
}

}  // namespace

void bind_transforms(nb::module_& module) {
  using namespace nb::literals;
  module.def("next_fast_length", next_fast_length);
  module.def("plan_transform", make_transform, WithoutGil());
  module.def("plan_convolution", make_convolution, WithoutGil());
  module.def("plan_field", make_field, WithoutGil());
  nb::class_<Plan>(module, "Plan")
      .def(
          "prepare", [](const Plan& plan) { plan.prepare(); }, WithoutGil())
      .def(
          "describe", [](const Plan& plan) { return plan.describe(); }, WithoutGil())
      .def("execute", execute, WithoutGil(), "output"_a, "stream"_a, "input"_a = 0, "inverse"_a = false,
           "scale"_a = 1.0, "filter"_a = 0, "load_data"_a = 0, "store_data"_a = 0, "seed"_a = 0);
}

}  // namespace whitecap::python

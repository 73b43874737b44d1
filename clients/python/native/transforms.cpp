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

/// A Fourier transform's name, or a cosine or sine transform's for each of `rank` axes.
template <typename AnyProblem>
void set_kind(AnyProblem& problem, const std::string& name, std::size_t rank) {
  for (const whitecap_kind kind : {WHITECAP_C2C, WHITECAP_R2C, WHITECAP_C2R}) {
    problem.kind = kind;
    if (name == whitecap_kind_name(kind)) return;
  }
  problem.kind = WHITECAP_R2R;
  for (int k = 0; const char* own = whitecap_r2r_kind_name(static_cast<whitecap_r2r_kind>(k)); ++k) {
    if (name == own) return problem.r2r_kinds.assign(rank, static_cast<whitecap_r2r_kind>(k));
  }
  throw std::invalid_argument("kind '" + name + "' is not one of c2c, r2c, c2r, dct1 to dct4 and dst1 to dst4");
}

Plan make_transform(const Context& context, const std::string& kind, bool inverse, const std::string& norm,
                    bool orthogonalize, const std::vector<int>& axes, const Lengths& lengths,
                    const std::string& precision, const std::string& dtype, const Lengths& shape,
                    const Lengths& strides) {
  ArrayProblem problem = transform_of(kind, inverse, norm, orthogonalize, axes, lengths);
  problem.precision = precision_named(precision);
  problem.dtype = dtype_named(dtype);
  problem.shape = shape;
  problem.input_strides = strides;
  return plan_transform(context, problem);
}

Plan make_fused(const Context& context, const std::string& kind, const std::string& precision, const Lengths& shape,
                const std::vector<int>& axes, const Lengths& input_strides, const Lengths& output_strides,
                const Lengths& input_lengths, const Lengths& output_lengths, const std::string& load,
                const std::string& store, const std::string& samples, bool real_output) {
  Problem problem{.precision = precision_named(precision)};
  set_kind(problem, kind, axes.size());
  problem.set_shape(shape, axes, input_strides, output_strides);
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

ArrayProblem transform_of(const std::string& kind, bool inverse, const std::string& norm, bool orthogonalize,
                          const std::vector<int>& axes, const Lengths& lengths) {
  ArrayProblem problem{.direction = inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD,
                       .norm = named<whitecap_norm>("norm", norm, {"backward", "ortho", "forward"}),
                       .axes = axes,
                       .lengths = lengths,
                       .orthogonalize = orthogonalize};
  set_kind(problem, kind, axes.size());
  return problem;
}

void bind_transforms(nb::module_& module) {
  using namespace nb::literals;
  module.def("next_fast_length", next_fast_length);
  module.def("plan_transform", make_transform, WithoutGil());
  module.def("plan_fused", make_fused, WithoutGil());
  module.def("plan_field", make_field, WithoutGil());
  nb::class_<Plan>(module, "Plan")
      .def(
          "prepare", [](const Plan& plan) { plan.prepare(); }, WithoutGil())
      .def(
          "describe", [](const Plan& plan) { return plan.describe(); }, WithoutGil())
      .def("executable", executable_of, "in_place"_a = false, "inverse"_a = false, "scale"_a = 1.0, "seed"_a = 0);
}

}  // namespace whitecap::python

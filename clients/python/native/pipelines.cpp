// <whitecap/pipeline.h> as the class Pipeline, whose values are integers and whose types are names.
#include "pipelines.hpp"

#include <nanobind/stl/complex.h>

#include "launch.hpp"
#include "whitecap/wisdom.h"

namespace whitecap::python {
namespace {

using Pipeline = PipelineHandle;
using Value = whitecap_value;
using Values = std::vector<Value>;
using Axes = std::vector<int>;
using Mask = std::vector<bool>;
using Flags = std::vector<unsigned char>;

template <typename List>
int count_of(const List& list) {
  return static_cast<int>(list.size());
}

/// Calls a C function that adds a value.
template <typename Function, typename... Arguments>
Value add(const Pipeline& pipeline, Function function, Arguments... arguments) {
  Value result = 0;
  check(function(pipeline.get(), arguments..., &result));
  return result;
}

/// A method for a C function whose parameters are all plain numbers.
template <auto Function, typename... Arguments>
Value plain(const Pipeline& pipeline, Arguments... arguments) {
  return add(pipeline, Function, arguments...);
}

/// A method for a C function of a value and a list.
template <auto Function, typename List>
Value with_list(const Pipeline& pipeline, Value x, const List& list) {
  return add(pipeline, Function, x, count_of(list), list.data());
}

Values list_of(const Pipeline& pipeline, whitecap_role role) {
  int count = 0;
  check(whitecap_pipeline_list(pipeline.get(), role, &count, nullptr));
  Values values(count);
  check(whitecap_pipeline_list(pipeline.get(), role, &count, values.data()));
  return values;
}

Flags flags_of(const Pipeline& pipeline, whitecap_role role, const Mask& mask) {
  if (mask.size() != list_of(pipeline, role).size()) throw std::invalid_argument("a mask has the wrong length");
  return {mask.begin(), mask.end()};
}

/// The C API's list of strides: those given for the inputs, then null for each dense array.
std::vector<const std::int64_t*> strides_of(const Pipeline& pipeline, const std::vector<Lengths>& inputs) {
  std::vector<const std::int64_t*> lists;
  for (const Lengths& strides : inputs) lists.push_back(strides.data());
  lists.resize(list_of(pipeline, WHITECAP_INPUTS).size() + list_of(pipeline, WHITECAP_OUTPUTS).size());
  return lists;
}

Value transform(const Pipeline& pipeline, Value x, const std::string& name, bool inverse, const std::string& norm,
                bool orthogonalize, const Axes& axes, const Lengths& lengths) {
  const ArrayProblem problem = transform_of(name, inverse, norm, orthogonalize, axes, lengths);
  const whitecap_transform transform = problem.view().transform;
  return add(pipeline, whitecap_pipeline_transform, x, &transform);
}

void bind_values(nb::class_<Pipeline>& type) {
  using Length = std::int64_t;
  using Name = const std::string&;
  type.def("input",
           [](const Pipeline& self, Name dtype, const Lengths& shape) {
             return add(self, whitecap_pipeline_input, dtype_named(dtype), count_of(shape), shape.data());
           })
      .def("scalar",
           [](const Pipeline& self, Name dtype) { return add(self, whitecap_pipeline_scalar, dtype_named(dtype)); })
      .def("constant",
           [](const Pipeline& self, Name dtype, std::complex<double> z) {
             return add(self, whitecap_pipeline_constant, dtype_named(dtype), z.real(), z.imag());
           })
      .def("arange", [](const Pipeline& self, Name dtype,
                        Length length) { return add(self, whitecap_pipeline_arange, dtype_named(dtype), length); })
      .def("random",
           [](const Pipeline& self, const Values& keys, int kind, Name dtype, const Lengths& shape, Length offset) {
             return add(self, whitecap_pipeline_random, static_cast<whitecap_distribution_kind>(kind),
                        dtype_named(dtype), count_of(shape), shape.data(), keys.at(0), keys.at(1), offset);
           })
      .def("output", [](const Pipeline& self, Value x) { check(whitecap_pipeline_output(self.get(), x)); })
      .def("apply",
           [](const Pipeline& self, Name operation, const Values& operands) {
             return add(self, whitecap_pipeline_apply, operation.c_str(), count_of(operands), operands.data());
           })
      .def("cast", [](const Pipeline& self, Value x,
                      Name dtype) { return add(self, whitecap_pipeline_cast, x, dtype_named(dtype)); })
      .def("transform", transform)
      .def("convolve",
           [](const Pipeline& self, const Values& pair, Name mode, const Axes& axes, bool correlate) {
             return add(self, whitecap_pipeline_convolve, pair.at(0), pair.at(1),
                        named<whitecap_convolution_mode>("mode", mode, {"circular", "full", "same", "valid", "causal"}),
                        count_of(axes), axes.data(), correlate ? unsigned{WHITECAP_CORRELATE} : 0);
           })
      .def("slice", plain<whitecap_pipeline_slice, Value, int, Length, Length, Length>)
      .def("pad",
           [](const Pipeline& self, Value x, int axis, Length before, Length after, Name mode) {
             return add(self, whitecap_pipeline_pad, x, axis, before, after,
                        named<whitecap_padding>("mode", mode, {"constant", "reflect", "wrap", "edge"}));
           })
      .def("roll", plain<whitecap_pipeline_roll, Value, int, Length>)
      .def("transpose", with_list<whitecap_pipeline_transpose, Axes>)
      .def("reshape", with_list<whitecap_pipeline_reshape, Lengths>)
      .def("broadcast", with_list<whitecap_pipeline_broadcast, Lengths>)
      .def("concatenate",
           [](const Pipeline& self, const Values& pieces, int axis) {
             return add(self, whitecap_pipeline_concatenate, count_of(pieces), pieces.data(), axis);
           })
      .def("frames", plain<whitecap_pipeline_frames, Value, int, Length, Length>)
      .def("overlap_add", plain<whitecap_pipeline_overlap_add, Value, int, Length>)
      .def("sum",
           [](const Pipeline& self, Value x, const Axes& axes, bool keep, bool mean) {
             const unsigned flags = (keep ? WHITECAP_KEEP_AXES : 0) | (mean ? WHITECAP_MEAN : 0);
             return add(self, whitecap_pipeline_sum, x, count_of(axes), axes.data(), flags);
           })
      .def("extreme",
           [](const Pipeline& self, Value x, const Axes& axes, bool keep, bool least) {
             return add(self, least ? whitecap_pipeline_min : whitecap_pipeline_max, x, count_of(axes), axes.data(),
                        keep ? unsigned{WHITECAP_KEEP_AXES} : 0);
           })
      .def("call", [](const Pipeline& self, const Pipeline& inner, const Values& operands) {
        Values results = list_of(inner, WHITECAP_OUTPUTS);
        check(whitecap_pipeline_call(self.get(), inner.get(), count_of(operands), operands.data(), results.data()));
        return results;
      });
}

void bind_questions(nb::class_<Pipeline>& type) {
  type.def("array",
           [](const Pipeline& self, Value x) {
             whitecap_array array{};
             check(whitecap_pipeline_array(self.get(), x, &array));
             const Lengths shape(array.shape, array.shape + array.rank);
             return nb::make_tuple(whitecap_dtype_name(array.dtype), nb::tuple(nb::cast(shape)));
           })
      .def("inputs", [](const Pipeline& self) { return list_of(self, WHITECAP_INPUTS); })
      .def("scalars", [](const Pipeline& self) { return list_of(self, WHITECAP_SCALARS); })
      .def("outputs", [](const Pipeline& self) { return list_of(self, WHITECAP_OUTPUTS); })
      .def("uses",
           [](const Pipeline& self, Value x) {
             int used = 0;
             check(whitecap_pipeline_uses(self.get(), x, &used));
             return used != 0;
           })
      .def("save", [](const Pipeline& self) { return text_of(whitecap_pipeline_save, self.get()); })
      .def(
          "explain",
          [](const Pipeline& self, const std::vector<Lengths>& strides, const std::string& target) {
            return text_of(whitecap_pipeline_explain, self.get(), strides_of(self, strides).data(), target.c_str(), 0U);
          },
          WithoutGil())
      .def(
          "describe",
          [](const Pipeline& self, const std::vector<Lengths>& strides, const Context& context) {
            return text_of(whitecap_pipeline_plan_describe, self.plan(context, strides_of(self, strides).data()).get());
          },
          WithoutGil());
}

Executable executable_of(const Pipeline& pipeline, const std::vector<Lengths>& strides, const Context& context) {
  const PipelinePlan plan = pipeline.plan(context, strides_of(pipeline, strides).data());
  return {[plan](const whitecap_pipeline_execution& given) { return whitecap_pipeline_execute(plan.get(), &given); },
          [plan] { return workspace_of(plan); }};
}

nb::tuple tune(const Pipeline& pipeline, const std::vector<Lengths>& strides, const Context& context) {
  whitecap_tuning result{};
  {
    const GilReleased released;
    check(whitecap_tune_pipeline(context.get(), pipeline.get(), strides_of(pipeline, strides).data(), nullptr, nullptr,
                                 &result));
  }
  return nb::make_tuple(result.improved != 0, result.default_seconds, result.seconds);
}

}  // namespace

whitecap_dtype dtype_named(const std::string& name) {
  static const auto* const names = new std::vector(names_of(whitecap_dtype_name));
  const auto found = std::ranges::find(*names, name);
  if (found == names->end()) throw nb::type_error(("a pipeline has no values of type " + name).c_str());
  return static_cast<whitecap_dtype>(found - names->begin());
}

void bind_pipelines(nb::module_& module) {
  module.def("dtype_names", [] { return names_of(whitecap_dtype_name); });
  nb::class_<Pipeline> type(module, "Pipeline");
  bind_values(type);
  bind_questions(type);
  type.def("__init__", [](Pipeline* place) { new (place) Pipeline(Pipeline::from(whitecap_pipeline_create)); })
      .def_static("load", [](const std::string& text) { return Pipeline::from(whitecap_pipeline_load, text.c_str()); })
      .def("vjp",
           [](const Pipeline& self, const Mask& inputs, const Mask& outputs) {
             return Pipeline::from(whitecap_pipeline_vjp, self.get(), flags_of(self, WHITECAP_INPUTS, inputs).data(),
                                   flags_of(self, WHITECAP_OUTPUTS, outputs).data());
           })
      .def("jvp",
           [](const Pipeline& self, const Mask& inputs) {
             return Pipeline::from(whitecap_pipeline_jvp, self.get(), flags_of(self, WHITECAP_INPUTS, inputs).data());
           })
      .def("batched",
           [](const Pipeline& self, const Mask& inputs, std::int64_t size) {
             return Pipeline::from(whitecap_pipeline_batched, self.get(),
                                   flags_of(self, WHITECAP_INPUTS, inputs).data(), size);
           })
      .def("part",
           [](const Pipeline& self, int input, int axis, std::int64_t parts) {
             Axes axes(list_of(self, WHITECAP_INPUTS).size() + list_of(self, WHITECAP_OUTPUTS).size());
             Pipeline part = Pipeline::from(whitecap_pipeline_part, self.get(), input, axis, parts, axes.data());
             return nb::make_tuple(std::move(part), axes);
           })
      .def("tune", tune)
      .def("executable", executable_of, WithoutGil());
}

}  // namespace whitecap::python

// From the descriptions in fusion.h to the planner's. All of these check what they are given.
#include "library/api/fused_problems.hpp"

#include <array>

#include "library/api/problems.hpp"
#include "plan/pipeline/convolution.hpp"

namespace whitecap::library {
namespace {

static_assert(WHITECAP_MAX_HOOK_AXES == kernels::hook_indices);
static_assert(static_cast<plan::pipeline::Mode>(WHITECAP_CAUSAL) == plan::pipeline::Mode::causal);

using namespace plan::pipeline;

/// Ends a preset's graph with y, times the execution's scale.
void add_scaled_output(Value y, Type type) { add_output(retyped(y * scalar(*y.graph, Category::real), type)); }

Type modes_type(const whitecap_field& field) {
  return {Category::complex, working_precision(scalar_of(field.precision))};
}

Shape spectrum_shape(const whitecap_field& field) {
  Shape shape(field.shape, field.shape + field.rank);
  shape.back() = shape.back() / 2 + 1;
  return shape;
}

}  // namespace

plan::Problem problem_of(const whitecap_problem* problem, const whitecap_fusion& fusion) {
  plan::Problem result = unchecked_problem_of(problem);
  for (std::size_t index = 0; index < result.axes.size(); ++index) {
    if (fusion.input_lengths != nullptr) result.axes[index].input_length = fusion.input_lengths[index];
    if (fusion.output_lengths != nullptr) result.axes[index].output_length = fusion.output_lengths[index];
  }
  result.load_hook = fusion.load_hook != nullptr;
  result.store_hook = fusion.store_hook != nullptr;
  result.real_output = fusion.real_output != 0;
  if (const int type = checked(fusion.input_type, WHITECAP_SAMPLES_INT16, "sample type")) {
    result.input_scalar = type == WHITECAP_SAMPLES_INT8 ? kernels::Scalar::i8 : kernels::Scalar::i16;
  }
  plan::validate(result);
  return result;
}

Preset preset_of(const whitecap_convolution& given) {
  check_flags(given.flags, WHITECAP_COMPLEX_DATA | WHITECAP_CORRELATE | WHITECAP_FILTER_SPECTRUM, "convolution flag");
  const auto has = [&](whitecap_convolution_flag flag) { return (given.flags & flag) != 0; };
  const Type type{has(WHITECAP_COMPLEX_DATA) ? Category::complex : Category::real, scalar_of(given.precision)};
  Convolution convolution{.mode = static_cast<Mode>(checked(given.mode, WHITECAP_CAUSAL, "convolution mode")),
                          .correlate = has(WHITECAP_CORRELATE),
                          .filter_is_spectrum = has(WHITECAP_FILTER_SPECTRUM)};
  const auto axes = items(given.axes, given.rank, "the rank", "axes");
  const auto batch = items(given.batch_axes, given.batch_rank, "the batch rank", "batch_axes");
  if (axes.empty()) throw std::invalid_argument("rank 0: a convolution needs at least one axis");

  Preset result{.strides = std::vector<Shape>(3)};
  Shape signal;
  Shape filter;
  const auto add = [&](const whitecap_convolution_axis& axis, std::int64_t filter_length) {
    signal.push_back(axis.length);
    filter.push_back(filter_length);
    result.strides[0].push_back(axis.input_stride);
    result.strides[1].push_back(axis.filter_stride);
    result.strides[2].push_back(axis.output_stride);
  };
  for (const auto& axis : batch) add(axis, axis.filter_stride == 0 ? 1 : axis.length);
  for (const auto& axis : axes) {
    const ConvolvedAxis convolved{static_cast<int>(signal.size()), axis.filter_length, axis.period};
    check_axis(convolution, convolved, axis.length, static_cast<int>(convolution.axes.size()));
    convolution.axes.push_back(convolved);
    add(axis, !convolution.filter_is_spectrum ? axis.filter_length : axis.period != 0 ? axis.period : axis.length);
  }
  if (convolution.filter_is_spectrum && !type.is_complex()) filter.back() = filter.back() / 2 + 1;

  Graph& graph = result.graph;
  const Value x = input(graph, type, signal);
  const Value h = input(graph, convolution.filter_is_spectrum ? complex_type(type) : type, filter);
  const Value y = convolve(x, h, convolution);
  add_scaled_output(y, type);
  const auto name = [&](std::size_t k) {
    return k < batch.size() ? "batch " + axis_name(k) : axis_name(k - batch.size());
  };
  settle_strides(x->shape, result.strides[0], false, name, "input stride");
  settle_strides(h->shape, result.strides[1], false, name, "filter stride");
  settle_strides(y->shape, result.strides[2], true, name, "output stride");
  return result;
}

Preset preset_of(const whitecap_field& field) {
  rng::validate(field);
  const Shape shape(field.shape, field.shape + field.rank);
  check_shape(shape);
  Preset result{.strides = {kernels::row_major_strides(shape)}, .field = rng::modes_of(field, true)};
  TransformOptions inverse{{.kind = plan::Kind::c2r, .inverse = true}, shape, Norm::forward};
  for (int axis = 0; axis < field.rank; ++axis) inverse.transform.axes.push_back(axis);
  const Value modes = field_modes(result.graph, modes_type(field), Shape(field.rank), spectrum_shape(field));
  add_scaled_output(transform(modes, inverse), {Category::real, scalar_of(field.precision)});
  return result;
}

Preset preset_of(const whitecap_field& field, const std::int64_t* first, const whitecap_axis* block) {
  rng::validate(field);
  required(first, "first");
  required(block, "the block");
  const Shape all = spectrum_shape(field);
  Shape shape;
  Shape strides;
  for (int axis = 0; axis < field.rank; ++axis) {
    const std::int64_t length = shape.emplace_back(block[axis].length);
    strides.push_back(block[axis].output_stride);
    if (first[axis] < 0 || length < 0 || length > all[axis] - first[axis]) {
      throw std::invalid_argument(axis_name(axis) + ": " + std::to_string(length) + " modes from " +
                                  std::to_string(first[axis]) + " on are not among its " + std::to_string(all[axis]));
    }
  }
  check_shape(shape);
  settle_strides(shape, strides, true, axis_name, "output stride");
  Preset result{.strides = {strides}, .field = rng::modes_of(field, false)};
  add_scaled_output(field_modes(result.graph, modes_type(field), {first, first + field.rank}, shape),
                    {Category::complex, scalar_of(field.precision)});
  return result;
}

}  // namespace whitecap::library

// The C entry points that build pipelines, ask about them and derive others from them.
#include <algorithm>

#include "library/api/pipelines.hpp"
#include "library/api/problems.hpp"
#include "plan/pipeline/convolution.hpp"
#include "plan/pipeline/operations.hpp"
#include "plan/pipeline/parts.hpp"

using namespace whitecap;
using namespace whitecap::library;
using namespace whitecap::plan::pipeline;

namespace {

static_assert(WHITECAP_MAX_PIPELINE_VALUES == max_nodes && WHITECAP_INT64 + 1 == dtype_count);
static_assert(WHITECAP_SHARED == no_axis && WHITECAP_SUMMED == summed);

Value value_in(Graph& graph, whitecap_value number) {
  if (number < 0 || number >= graph.size())
    throw std::invalid_argument("the pipeline has no value " + std::to_string(number));
  return {&graph, number};
}

Values values_in(Graph& graph, int count, const whitecap_value* numbers) {
  check_not_negative(count, "the count");
  Values values;
  for (int k = 0; k < count; ++k) values.push_back(value_in(graph, (&required(numbers, "the list of values"))[k]));
  return values;
}

Mask mask_of(const unsigned char* flags, std::size_t count) {
  return flags == nullptr ? Mask(count, true) : Mask(flags, flags + count);
}

Graph first_nodes(const Graph& graph, int count) {
  Graph first;
  for (Id id = 0; id < count; ++id) first.add(graph[id]);
  first.outputs = graph.outputs;
  return first;
}

/// The body of an entry point that adds to a graph. A failure takes its nodes back, since they count towards the limit.
template <class Body>
whitecap_status extend(whitecap_pipeline* pipeline, const Body& body) {
  return guard([&] {
    const std::shared_ptr<Graph> graph = graph_of(pipeline);
    const int size = graph->size();
    try {
      body(*graph);
    } catch (...) {
      if (graph->size() > size) *graph = first_nodes(*graph, size);
      throw;
    }
  });
}

/// The same for one value, which `make` returns.
template <class Make>
whitecap_status add(whitecap_pipeline* pipeline, whitecap_value* result, const Make& make) {
  return extend(pipeline, [&](Graph& graph) {
    whitecap_value& place = required(result, "the pointer for the value");
    place = make(graph).id;
  });
}

/// The same for an operation on one value.
template <class Make>
whitecap_status add(whitecap_pipeline* pipeline, whitecap_value x, whitecap_value* result, const Make& make) {
  return add(pipeline, result, [&](Graph& graph) { return make(value_in(graph, x)); });
}

template <class Make>
whitecap_status create(whitecap_pipeline** pipeline, const Make& make) {
  return guard([&] {
    whitecap_pipeline*& place = required(pipeline, "the pointer for the pipeline");
    place = Pipelines::add(std::make_shared<Graph>(make()));
  });
}

whitecap_status add_extreme(whitecap_pipeline* pipeline, whitecap_value x, int count, const int* axes, unsigned flags,
                            bool least, whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) {
    check_flags(flags, WHITECAP_KEEP_AXES, least ? "minimum flag" : "maximum flag");
    return extreme(value, listed(axes, count, "axes"), flags != 0, least);
  });
}

}  // namespace

TransformOptions whitecap::library::options_of(const whitecap_transform& given) {
  TransformOptions options{
      .transform = {static_cast<plan::Kind>(checked(given.kind, WHITECAP_R2R, "kind")),
                    checked(given.direction, WHITECAP_INVERSE, "direction") == WHITECAP_INVERSE,
                    listed(given.axes, given.rank, "axes")},
      .lengths = given.lengths != nullptr ? listed(given.lengths, given.rank, "lengths") : Shape(given.rank, -1),
      .norm = static_cast<Norm>(checked(given.norm, WHITECAP_NORM_FORWARD, "norm")),
      .orthogonalize = given.orthogonalize != 0};
  for (const whitecap_r2r_kind kind : listed(given.r2r_kinds, given.kind == WHITECAP_R2R ? given.rank : 0, "r2r_kinds"))
    options.transform.symmetries.push_back(static_cast<plan::Symmetry>(checked(kind, WHITECAP_DST4, "R2R kind")));
  return options;
}

const char* whitecap_dtype_name(whitecap_dtype dtype) {
  return dtype >= 0 && dtype < dtype_count ? name_of(type_numbered(dtype)) : nullptr;
}

whitecap_status whitecap_pipeline_create(whitecap_pipeline** pipeline) {
  return create(pipeline, [] { return Graph(); });
}

whitecap_status whitecap_pipeline_destroy(whitecap_pipeline* pipeline) {
  return guard([&] { Pipelines::remove(pipeline, "the pipeline"); });
}

whitecap_status whitecap_pipeline_input(whitecap_pipeline* pipeline, whitecap_dtype dtype, int rank,
                                        const int64_t* shape, whitecap_value* result) {
  return add(pipeline, result,
             [&](Graph& graph) { return input(graph, type_numbered(dtype), listed(shape, rank, "the shape")); });
}

whitecap_status whitecap_pipeline_scalar(whitecap_pipeline* pipeline, whitecap_dtype dtype, whitecap_value* result) {
  return add(pipeline, result, [&](Graph& graph) { return scalar(graph, type_numbered(dtype).category); });
}

whitecap_status whitecap_pipeline_constant(whitecap_pipeline* pipeline, whitecap_dtype dtype, double real,
                                           double imaginary, whitecap_value* result) {
  return add(pipeline, result, [&](Graph& graph) {
    const Category category = type_numbered(dtype).category;
    if (category == Category::complex) return join(constant(graph, real), constant(graph, imaginary));
    return constant(graph, category == Category::boolean ? real != 0 : real, category);
  });
}

whitecap_status whitecap_pipeline_arange(whitecap_pipeline* pipeline, whitecap_dtype dtype, int64_t length,
                                         whitecap_value* result) {
  return add(pipeline, result, [&](Graph& graph) {
    const Type type = type_numbered(dtype);
    return cast(make(graph, {Op::arange, weak_type(Category::integer), {length}}), type);
  });
}

whitecap_status whitecap_pipeline_random(whitecap_pipeline* pipeline, whitecap_distribution_kind kind,
                                         whitecap_dtype dtype, int rank, const int64_t* shape, whitecap_value seed,
                                         whitecap_value stream, int64_t offset, whitecap_value* result) {
  return add(pipeline, result, [&](Graph& graph) {
    if (kind != WHITECAP_UNIFORM && kind != WHITECAP_NORMAL)
      throw std::invalid_argument("random: the kind is " + std::to_string(kind) +
                                  ", not WHITECAP_UNIFORM or WHITECAP_NORMAL");
    return random(kind == WHITECAP_NORMAL, type_numbered(dtype), listed(shape, rank, "the shape"),
                  value_in(graph, seed), value_in(graph, stream), offset);
  });
}

whitecap_status whitecap_pipeline_output(whitecap_pipeline* pipeline, whitecap_value value) {
  return extend(pipeline, [&](Graph& graph) { add_output(value_in(graph, value)); });
}

whitecap_status whitecap_pipeline_apply(whitecap_pipeline* pipeline, const char* operation, int count,
                                        const whitecap_value* operands, whitecap_value* result) {
  return add(pipeline, result, [&](Graph& graph) {
    return plan::pipeline::apply(&required(operation, "the operation"), values_in(graph, count, operands));
  });
}

whitecap_status whitecap_pipeline_cast(whitecap_pipeline* pipeline, whitecap_value x, whitecap_dtype dtype,
                                       whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) { return cast(value, type_numbered(dtype)); });
}

whitecap_status whitecap_pipeline_transform(whitecap_pipeline* pipeline, whitecap_value x,
                                            const whitecap_transform* transform, whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) {
    return plan::pipeline::transform(value, options_of(required(transform, "the transform")));
  });
}

whitecap_status whitecap_pipeline_slice(whitecap_pipeline* pipeline, whitecap_value x, int axis, int64_t start,
                                        int64_t step, int64_t length, whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) { return slice(value, axis, start, step, length); });
}

whitecap_status whitecap_pipeline_pad(whitecap_pipeline* pipeline, whitecap_value x, int axis, int64_t before,
                                      int64_t after, whitecap_padding padding, whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) {
    return pad(value, axis, before, after, static_cast<Padding>(checked(padding, WHITECAP_PAD_EDGE, "padding")));
  });
}

whitecap_status whitecap_pipeline_roll(whitecap_pipeline* pipeline, whitecap_value x, int axis, int64_t shift,
                                       whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) { return roll(value, axis, shift); });
}

whitecap_status whitecap_pipeline_transpose(whitecap_pipeline* pipeline, whitecap_value x, int rank, const int* order,
                                            whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) { return transpose(value, listed(order, rank, "the order")); });
}

whitecap_status whitecap_pipeline_reshape(whitecap_pipeline* pipeline, whitecap_value x, int rank, const int64_t* shape,
                                          whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) { return reshape(value, listed(shape, rank, "the shape")); });
}

whitecap_status whitecap_pipeline_broadcast(whitecap_pipeline* pipeline, whitecap_value x, int rank,
                                            const int64_t* shape, whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) { return broadcast(value, listed(shape, rank, "the shape")); });
}

whitecap_status whitecap_pipeline_concatenate(whitecap_pipeline* pipeline, int count, const whitecap_value* pieces,
                                              int axis, whitecap_value* result) {
  return add(pipeline, result, [&](Graph& graph) { return concatenate(values_in(graph, count, pieces), axis); });
}

whitecap_status whitecap_pipeline_frames(whitecap_pipeline* pipeline, whitecap_value x, int axis, int64_t length,
                                         int64_t hop, whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) { return frames(value, axis, length, hop); });
}

whitecap_status whitecap_pipeline_overlap_add(whitecap_pipeline* pipeline, whitecap_value x, int axis, int64_t hop,
                                              whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) { return overlap_add(value, axis, hop); });
}

whitecap_status whitecap_pipeline_sum(whitecap_pipeline* pipeline, whitecap_value x, int count, const int* axes,
                                      unsigned flags, whitecap_value* result) {
  return add(pipeline, x, result, [&](Value value) {
    check_flags(flags, WHITECAP_KEEP_AXES | WHITECAP_MEAN, "sum flag");
    return sum(value, listed(axes, count, "axes"), (flags & WHITECAP_KEEP_AXES) != 0, (flags & WHITECAP_MEAN) != 0);
  });
}

whitecap_status whitecap_pipeline_convolve(whitecap_pipeline* pipeline, whitecap_value x, whitecap_value h,
                                           whitecap_convolution_mode mode, int count, const int* axes, unsigned flags,
                                           whitecap_value* result) {
  return add(pipeline, x, result, [&](Value signal) {
    check_flags(flags, WHITECAP_CORRELATE, "pipeline convolution flag");
    return convolve(signal, value_in(*signal.graph, h),
                    static_cast<Mode>(checked(mode, WHITECAP_CAUSAL, "convolution mode")), listed(axes, count, "axes"),
                    flags != 0);
  });
}

whitecap_status whitecap_pipeline_max(whitecap_pipeline* pipeline, whitecap_value x, int count, const int* axes,
                                      unsigned flags, whitecap_value* result) {
  return add_extreme(pipeline, x, count, axes, flags, false, result);
}

whitecap_status whitecap_pipeline_min(whitecap_pipeline* pipeline, whitecap_value x, int count, const int* axes,
                                      unsigned flags, whitecap_value* result) {
  return add_extreme(pipeline, x, count, axes, flags, true, result);
}

whitecap_status whitecap_pipeline_call(whitecap_pipeline* pipeline, const whitecap_pipeline* inner, int count,
                                       const whitecap_value* operands, whitecap_value* results) {
  return extend(pipeline, [&](Graph& graph) {
    const Values outputs = call(graph, *graph_of(inner), values_in(graph, count, operands));
    for (std::size_t k = 0; k < outputs.size(); ++k)
      (&required(results, "the list for the results"))[k] = outputs[k].id;
  });
}

whitecap_status whitecap_pipeline_array(const whitecap_pipeline* pipeline, whitecap_value value,
                                        whitecap_array* array) {
  return guard([&] {
    whitecap_array& result = required(array, "the pointer for the array");
    const std::shared_ptr<Graph> graph = graph_of(pipeline);
    const Value x = value_in(*graph, value);
    result = {static_cast<whitecap_dtype>(number_of(x->type)), x.rank()};
    std::ranges::copy(x->shape, result.shape);
  });
}

whitecap_status whitecap_pipeline_list(const whitecap_pipeline* pipeline, whitecap_role role, int* count,
                                       whitecap_value* values) {
  return guard([&] {
    const std::shared_ptr<Graph> graph = graph_of(pipeline);
    const std::vector<Id>& all =
        *std::array{&graph->inputs, &graph->scalars, &graph->outputs}[checked(role, WHITECAP_OUTPUTS, "role")];
    required(count, "the pointer for the count") = static_cast<int>(all.size());
    if (values != nullptr) std::ranges::copy(all, values);
  });
}

whitecap_status whitecap_pipeline_uses(const whitecap_pipeline* pipeline, whitecap_value value, int* used) {
  return guard([&] {
    const std::shared_ptr<Graph> graph = graph_of(pipeline);
    required(used, "the pointer for the answer") = graph->live()[value_in(*graph, value).id] ? 1 : 0;
  });
}

whitecap_status whitecap_pipeline_vjp(const whitecap_pipeline* pipeline, const unsigned char* inputs,
                                      const unsigned char* outputs, whitecap_pipeline** derived) {
  return create(derived, [&] {
    const std::shared_ptr<Graph> graph = graph_of(pipeline);
    return vjp(*graph, mask_of(inputs, graph->inputs.size()), mask_of(outputs, graph->outputs.size()));
  });
}

whitecap_status whitecap_pipeline_jvp(const whitecap_pipeline* pipeline, const unsigned char* inputs,
                                      whitecap_pipeline** derived) {
  return create(derived, [&] {
    const std::shared_ptr<Graph> graph = graph_of(pipeline);
    return jvp(*graph, mask_of(inputs, graph->inputs.size()));
  });
}

whitecap_status whitecap_pipeline_batched(const whitecap_pipeline* pipeline, const unsigned char* inputs, int64_t size,
                                          whitecap_pipeline** derived) {
  return create(derived, [&] {
    const std::shared_ptr<Graph> graph = graph_of(pipeline);
    return batched(*graph, mask_of(inputs, graph->inputs.size()), size);
  });
}

whitecap_status whitecap_pipeline_part(const whitecap_pipeline* pipeline, int input, int axis, int64_t parts, int* axes,
                                       whitecap_pipeline** derived) {
  return create(derived, [&] {
    Part part = part_of(*graph_of(pipeline), input, axis, parts);
    std::ranges::copy(part.axes, &required(axes, "the pointer for the axes"));
    return std::move(part.graph);
  });
}

whitecap_status whitecap_pipeline_save(const whitecap_pipeline* pipeline, char** text) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    result = export_text(save(*graph_of(pipeline)));
  });
}

whitecap_status whitecap_pipeline_load(const char* text, whitecap_pipeline** pipeline) {
  return create(pipeline, [&] { return load(&required(text, "the text")); });
}

// The C entry points for plans and their execution.
#include <algorithm>
#include <array>

#include "library/api/plans.hpp"
#include "library/api/problems.hpp"
#include "library/tune/tuner.hpp"

using namespace whitecap::library;

namespace {

std::shared_ptr<const Plan> plan_of(const whitecap_plan* handle) { return Plans::get(handle, "the plan"); }

whitecap_status plan_row_major(whitecap_context* context, const RowMajor& layout, whitecap_plan** plan) {
  return create_plan(context, plan, [&](const std::shared_ptr<Context>& owner) {
    whitecap::plan::Problem out_of_place = problem_of(layout, false);
    return std::make_shared<FftPlan>(owner, std::move(out_of_place), problem_of(layout, true));
  });
}

template <class Named>
const char* name_up_to(int number, int last) {
  return number >= 0 && number <= last ? whitecap::plan::name_of(static_cast<Named>(number)) : nullptr;
}

}  // namespace

const char* whitecap_kind_name(whitecap_kind kind) { return name_up_to<whitecap::plan::Kind>(kind, WHITECAP_R2R); }

const char* whitecap_r2r_kind_name(whitecap_r2r_kind kind) {
  return name_up_to<whitecap::plan::Symmetry>(kind, WHITECAP_DST4);
}

const char* whitecap_precision_name(whitecap_precision precision) {
  return name_up_to<whitecap::kernels::Scalar>(precision, WHITECAP_BF16);
}

whitecap_status whitecap_problem_set_shape(whitecap_problem* problem, whitecap_placement placement, int dimensions,
                                           const int64_t* shape, const int64_t* input_strides,
                                           const int64_t* output_strides, const int* axes, whitecap_axis* storage) {
  return guard([&] {
    whitecap_problem& given = required(problem, "the problem");
    const whitecap::plan::Problem made = problem_of({given.kind, listed(shape, dimensions, "the shape"), input_strides,
                                                     output_strides, listed(axes, given.rank, "axes")},
                                                    is_in_place(placement));
    std::ranges::transform(all_axes(made), &required(storage, "the storage"), [](const whitecap::plan::Axis& axis) {
      return whitecap_axis{axis.length, axis.input_stride, axis.output_stride};
    });
    given.axes = storage;
    given.batch_axes = storage + given.rank;
    given.batch_rank = dimensions - given.rank;
  });
}

whitecap_status whitecap_plan_create(whitecap_context* context, const whitecap_problem* problem, whitecap_plan** plan) {
  return create_plan(context, plan, [&](const std::shared_ptr<Context>& owner) {
    const whitecap::plan::Problem valid = problem_of(problem);
    if ((problem->flags & WHITECAP_TUNE) != 0) tune_if_new(*owner, valid);
    return std::make_shared<FftPlan>(owner, valid, valid);
  });
}

whitecap_status whitecap_plan_1d(whitecap_context* context, int64_t n, whitecap_kind kind, whitecap_precision precision,
                                 int64_t batch, whitecap_plan** plan) {
  return plan_row_major(context, {1, &n, kind, precision, batch}, plan);
}

whitecap_status whitecap_plan_2d(whitecap_context* context, int64_t n0, int64_t n1, whitecap_kind kind,
                                 whitecap_precision precision, whitecap_plan** plan) {
  return plan_row_major(context, {2, std::array{n0, n1}.data(), kind, precision}, plan);
}

whitecap_status whitecap_plan_3d(whitecap_context* context, int64_t n0, int64_t n1, int64_t n2, whitecap_kind kind,
                                 whitecap_precision precision, whitecap_plan** plan) {
  return plan_row_major(context, {3, std::array{n0, n1, n2}.data(), kind, precision}, plan);
}

whitecap_status whitecap_plan_many(whitecap_context* context, int rank, const int64_t* n, const int64_t* input_embed,
                                   int64_t input_stride, int64_t input_distance, const int64_t* output_embed,
                                   int64_t output_stride, int64_t output_distance, whitecap_kind kind,
                                   whitecap_precision precision, int64_t batch, whitecap_plan** plan) {
  const Embedding input{input_embed, input_stride, input_distance};
  const Embedding output{output_embed, output_stride, output_distance};
  return plan_row_major(context, {rank, n, kind, precision, batch, input, output}, plan);
}

whitecap_status whitecap_plan_destroy(whitecap_plan* plan) {
  return guard([&] { Plans::remove(plan, "the plan"); });
}

whitecap_status whitecap_plan_prepare(const whitecap_plan* plan, whitecap_placement placement) {
  return guard([&] { plan_of(plan)->prepare(is_in_place(placement)); });
}

whitecap_status whitecap_plan_workspace(const whitecap_plan* plan, whitecap_placement placement, size_t* bytes) {
  return guard([&] {
    size_t& result = required(bytes, "the pointer for the size");
    result = plan_of(plan)->facts(is_in_place(placement)).workspace_bytes;
  });
}

whitecap_status whitecap_plan_facts(const whitecap_plan* plan, whitecap_placement placement, whitecap_facts* facts) {
  return guard([&] {
    whitecap_facts& result = required(facts, "the pointer for the facts");
    result = plan_of(plan)->facts(is_in_place(placement));
  });
}

whitecap_status whitecap_plan_describe(const whitecap_plan* plan, whitecap_placement placement, char** text) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    result = export_text(plan_of(plan)->describe(is_in_place(placement)));
  });
}

whitecap_execution whitecap_execution_defaults() { return {.direction = WHITECAP_FORWARD, .scale = 1}; }

whitecap_status whitecap_execute(const whitecap_plan* plan, const void* input, void* output,
                                 whitecap_direction direction, whitecap_stream stream) {
  const whitecap_execution execution{
      .input = input, .output = output, .direction = direction, .scale = 1, .stream = stream};
  return whitecap_execute_with(plan, &execution);
}

whitecap_status whitecap_execute_with(const whitecap_plan* plan, const whitecap_execution* execution) {
  return guard([&] { plan_of(plan)->execute(required(execution, "the execution")); });
}

whitecap_status whitecap_next_fast_length(int64_t n, int64_t* length) {
  return guard([&] { required(length, "the pointer for the length") = whitecap::plan::next_fast_length(n); });
}

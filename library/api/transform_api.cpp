// The C entry points for plans of SciPy's transforms, and for their adjoints.
#include <algorithm>

#include "library/api/pipelines.hpp"
#include "library/api/plans.hpp"
#include "library/api/problems.hpp"
#include "library/pipeline/transform_plan.hpp"
#include "whitecap/transform.h"

using namespace whitecap::library;
using namespace whitecap::plan::pipeline;
using whitecap::plan::Kind;

namespace {

StridedArray array_of(Type type, const Shape& shape, const std::int64_t* strides) {
  check_shape(shape);
  return {type, shape, strides_or_dense(shape, strides)};
}

ArrayProblem checked_problem(const whitecap_array_problem& given) {
  if (const unsigned others = given.flags & ~unsigned{WHITECAP_OVERWRITE_INPUT})
    throw std::invalid_argument("a transform of arrays cannot have the plan flag " + std::to_string(others));
  const StridedArray read =
      array_of(type_numbered(given.dtype), listed(given.shape, given.rank, "the shape"), given.input_strides);
  // It is also what a zeroed struct says.
  if (given.precision == WHITECAP_F32 && read.type.is_floating() && is_wide(read.type))
    throw std::invalid_argument(std::string("precision f32 would round an input of ") + name_of(read.type) +
                                ": set it to WHITECAP_F64");
  Graph graph;
  const TransformOptions options = settled(input(graph, read.type, read.shape), options_of(given.transform));

  const whitecap::plan::pipeline::Transform& transform = options.transform;
  Shape shape = read.shape;
  for (std::size_t i = 0; i < transform.axes.size(); ++i) shape[transform.axes[i]] = options.lengths[i];
  if (transform.kind == Kind::r2c) shape[transform.axes.back()] = options.lengths.back() / 2 + 1;
  const bool complex = transform.kind == Kind::r2r ? read.type.is_complex() : transform.kind != Kind::c2r;
  const Type type{complex ? Category::complex : Category::real, scalar_of(given.precision)};
  return {options, read, array_of(type, shape, given.output_strides), given.flags != 0};
}

}  // namespace

whitecap_status whitecap_plan_transform(whitecap_context* context, const whitecap_array_problem* problem,
                                        whitecap_array* output, whitecap_plan** plan) {
  return create_plan(context, plan, [&](const std::shared_ptr<Context>& owner) {
    const ArrayProblem valid = checked_problem(required(problem, "the problem"));
    auto result = std::make_shared<TransformPlan>(owner, valid);
    if (output != nullptr) {
      *output = {static_cast<whitecap_dtype>(number_of(valid.output.type)), problem->rank};
      std::ranges::copy(valid.output.shape, output->shape);
    }
    return result;
  });
}

whitecap_status whitecap_plan_adjoint(const whitecap_plan* plan, whitecap_plan** adjoint) {
  return guard([&] {
    whitecap_plan*& result = required(adjoint, "the pointer for the adjoint");
    const auto own = std::dynamic_pointer_cast<const TransformPlan>(Plans::get(plan, "the plan"));
    if (!own) throw std::invalid_argument("only a plan from whitecap_plan_transform has an adjoint");
    result = Plans::add(own->adjoint());
  });
}

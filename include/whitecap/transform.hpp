// Plans for SciPy's transforms of strided arrays in C++, and their adjoints.
#ifndef WHITECAP_TRANSFORM_HPP
#define WHITECAP_TRANSFORM_HPP

#include <cstdint>
#include <vector>

#include "whitecap/fft.hpp"
#include "whitecap/transform.h"

namespace whitecap {

/// A whitecap_array_problem that owns its lists. An empty list of lengths or strides is the default.
struct ArrayProblem {
  whitecap_kind kind = WHITECAP_C2C;
  whitecap_direction direction = WHITECAP_FORWARD;
  whitecap_norm norm = WHITECAP_NORM_BACKWARD;
  std::vector<int> axes{};
  std::vector<std::int64_t> lengths{};
  std::vector<whitecap_r2r_kind> r2r_kinds{};
  bool orthogonalize = false;
  whitecap_precision precision = WHITECAP_F32;
  whitecap_dtype dtype = WHITECAP_COMPLEX64;
  std::vector<std::int64_t> shape{};
  std::vector<std::int64_t> input_strides{};
  std::vector<std::int64_t> output_strides{};
  unsigned flags = 0;

  /// Valid until this problem changes.
  [[nodiscard]] whitecap_array_problem view() const {
    const whitecap_transform transform{kind,
                                       direction,
                                       norm,
                                       static_cast<int>(axes.size()),
                                       axes.data(),
                                       list_or_null(lengths, axes.size(), "lengths"),
                                       list_or_null(r2r_kinds, axes.size(), "r2r_kinds"),
                                       orthogonalize ? 1 : 0};
    return {transform,
            precision,
            dtype,
            static_cast<int>(shape.size()),
            shape.data(),
            list_or_null(input_strides, shape.size(), "input_strides"),
            list_or_null(output_strides, shape.size(), "output_strides"),
            flags};
  }
};

/// A plan that computes what SciPy does. `output` receives the result's type and shape.
inline Plan plan_transform(const Context& context, const ArrayProblem& problem, whitecap_array* output = nullptr) {
  const whitecap_array_problem view = problem.view();
  return Plan(handle_of(whitecap_plan_destroy, whitecap_plan_transform, context.get(), &view, output));
}

/// The adjoint of such a plan: it reads an array like that plan's output, and writes one like its input.
inline Plan adjoint(const Plan& plan) {
  return Plan(handle_of(whitecap_plan_destroy, whitecap_plan_adjoint, plan.get()));
}

}  // namespace whitecap

#endif

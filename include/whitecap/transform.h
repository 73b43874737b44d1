/* Plans for SciPy's transforms of strided arrays, with their norms, padding and conversions, and their adjoints. */
#ifndef WHITECAP_TRANSFORM_H
#define WHITECAP_TRANSFORM_H

#include "whitecap/pipeline.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A transform and the two arrays that it runs between. Zero the struct, then set what you need. */
typedef struct whitecap_array_problem {
  whitecap_transform transform;
  whitecap_precision precision; /**< Of the output. The input is converted to it, but never from f64 to f32. */
  whitecap_dtype dtype;         /**< Of the input, like the next three. */
  int rank;
  const int64_t* shape;
  const int64_t* input_strides;  /**< In elements. NULL means dense and row-major. */
  const int64_t* output_strides; /**< Likewise. */
  unsigned flags;                /**< WHITECAP_OVERWRITE_INPUT, or 0. */
} whitecap_array_problem;

/**
 * A plan that computes what SciPy does: so irfftn is C2R with the inverse direction, and hfftn with the forward one.
 * `output` may be NULL; else it receives the result's type and shape.
 *
 * The plan has its own direction. An execution's `scale` multiplies that of the norm.
 */
WHITECAP_API whitecap_status whitecap_plan_transform(whitecap_context* context, const whitecap_array_problem* problem,
                                                     whitecap_array* output, whitecap_plan** plan);

/**
 * The adjoint of a plan from whitecap_plan_transform, or of such an adjoint. It reads an array that is laid out as that
 * plan's output, and writes one that is laid out as its input, which must hold floating-point numbers.
 */
WHITECAP_API whitecap_status whitecap_plan_adjoint(const whitecap_plan* plan, whitecap_plan** adjoint);

#ifdef __cplusplus
}
#endif
#endif

/* Work that rides in a transform's own passes: hooks, padding and cropping, convolution and random fields. */
#ifndef WHITECAP_FUSION_H
#define WHITECAP_FUSION_H

#include "whitecap/fft.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The most axes, transformed and batch together, of a plan with a hook. */
#define WHITECAP_MAX_HOOK_AXES 6

/** How the input's real numbers are stored. */
typedef enum whitecap_sample_type WHITECAP_INT {
  WHITECAP_SAMPLES_DEFAULT = 0, /**< In the plan's precision. */
  WHITECAP_SAMPLES_INT8 = 1,
  WHITECAP_SAMPLES_INT16 = 2
} whitecap_sample_type;

/**
 * What a plan does besides its transform. Zero the struct, then set what you need.
 *
 * A hook is a few C statements that run for each element, inside the first or the last pass. They may change `re` and
 * `im`, of the type `real` (float or double), and may read `index[k]`, the element's position along axis k (the
 * problem's axes, then its batch axes), and `data`, the pointer that the execution gives. They must have no other
 * effect: elements come in any order, and some more than once.
 */
typedef struct whitecap_fusion {
  const int64_t* input_lengths;  /**< For each transformed axis, how many elements exist; the rest are zeros. */
  const int64_t* output_lengths; /**< For each transformed axis, how many elements are stored. */
  const char* load_hook;         /**< Runs on each element that exists, after it is read. */
  const char* store_hook;        /**< Runs on each element after the scale, before it is written. */
  whitecap_sample_type input_type;
  int real_output; /**< Nonzero: a complex output is stored as real numbers, each element's `re`. */
} whitecap_fusion;

/** As whitecap_plan_create. A hook that does not compile fails here, with the compiler's message. */
WHITECAP_API whitecap_status whitecap_plan_fused(whitecap_context* context, const whitecap_problem* problem,
                                                 const whitecap_fusion* fusion, whitecap_plan** plan);

/** Which outputs a convolution of n values with m gives. The linear modes are SciPy's. */
typedef enum whitecap_convolution_mode WHITECAP_INT {
  WHITECAP_CIRCULAR = 0, /**< n; the filter is no longer than the signal. */
  WHITECAP_FULL = 1,     /**< n + m - 1. */
  WHITECAP_SAME = 2,     /**< The n from (m - 1) / 2 on. */
  WHITECAP_VALID = 3,    /**< The n - m + 1 that no padding touches; m is at most n. */
  WHITECAP_CAUSAL = 4    /**< The first n. */
} whitecap_convolution_mode;

typedef enum whitecap_convolution_flag WHITECAP_INT {
  WHITECAP_COMPLEX_DATA = 1, /**< Signal, filter and output are complex. */
  /** Linear modes convolve with the reversed, conjugated filter; the circular one gives the sum of x[i + j] conj(h[j]).
   */
  WHITECAP_CORRELATE = 2,
  /** The filter is given as its unscaled forward transform at each axis's `period`, R2C for real data. */
  WHITECAP_FILTER_SPECTRUM = 4
} whitecap_convolution_flag;

/** A convolved axis, or a batch axis, of which only `length` and the strides are read. */
typedef struct whitecap_convolution_axis {
  int64_t length;        /**< The signal's. */
  int64_t filter_length; /**< In space, also if the filter is given as a spectrum. */
  int64_t input_stride;
  int64_t filter_stride; /**< 0 along a batch axis whose entries share a filter. */
  int64_t output_stride;
  /** The transforms' length, at least `filter_length`; 0 lets the planner choose, unless a linear mode's filter is a
   * spectrum. A period too short for the whole signal cuts it into blocks, by overlap-save. */
  int64_t period;
} whitecap_convolution_axis;

typedef struct whitecap_convolution {
  whitecap_convolution_mode mode;
  whitecap_precision precision;
  int rank;
  const whitecap_convolution_axis* axes;
  int batch_rank;
  const whitecap_convolution_axis* batch_axes;
  unsigned flags; /**< Any of whitecap_convolution_flag. */
} whitecap_convolution;

/** A plan whose executions convolve `input` with `filter`, out of place. The result needs no scale. */
WHITECAP_API whitecap_status whitecap_plan_convolution(whitecap_context* context,
                                                       const whitecap_convolution* convolution, whitecap_plan** plan);

/**
 * A real Gaussian random field on a periodic grid: f(x) is the sum of c(k) exp(i k.x) over the grid's wavevectors
 * k = 2 pi m / box, where the mean of |c(k)|^2 is P(|k|) divided by the box's volume, and c(0) = 0.
 */
typedef struct whitecap_field {
  whitecap_precision precision;
  int rank;                  /**< 1 to 3. */
  int64_t shape[3];          /**< Row-major. */
  double box[3];             /**< The grid's period along each axis. */
  size_t rows;               /**< Of the table, which the plan copies. */
  const double* wavenumbers; /**< Ascending. */
  const double* power;       /**< P at each wavenumber; linear between them, and 0 outside the table. */
} whitecap_field;

/** A plan whose executions take no input, and write the dense field of their `seed`. */
WHITECAP_API whitecap_status whitecap_plan_field(whitecap_context* context, const whitecap_field* field,
                                                 whitecap_plan** plan);

/**
 * A plan whose executions write a block of the field's c(k), in the order of a C2R transform's input. Along axis i it
 * has `block[i].length` modes from `first[i]` on, `block[i].output_stride` apart.
 */
WHITECAP_API whitecap_status whitecap_plan_field_modes(whitecap_context* context, const whitecap_field* field,
                                                       const int64_t* first, const whitecap_axis* block,
                                                       whitecap_plan** plan);

#ifdef __cplusplus
}
#endif
#endif

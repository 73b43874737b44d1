/*
 * Pipelines: whole array programs, with transforms in them, that are planned and run as a few passes over memory.
 *
 * Describe the program once, value by value. Shapes broadcast, and types are promoted, as in NumPy 2. Then plan it for
 * a context and execute the plan. A call that fails leaves the pipeline as it was. Negative axes count from the end.
 */
#ifndef WHITECAP_PIPELINE_H
#define WHITECAP_PIPELINE_H

#include "whitecap/fusion.h"
#include "whitecap/random.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The most values of a pipeline, counting those that its operations make on the way. */
#define WHITECAP_MAX_PIPELINE_VALUES 20000

/** How an array's elements are stored. Arithmetic is in f64 if any value needs that, and else in f32. */
typedef enum whitecap_dtype WHITECAP_INT {
  WHITECAP_FLOAT32 = 0,
  WHITECAP_FLOAT64 = 1,
  WHITECAP_FLOAT16 = 2,
  WHITECAP_BFLOAT16 = 3,
  WHITECAP_COMPLEX64 = 4,
  WHITECAP_COMPLEX128 = 5,
  WHITECAP_COMPLEX32 = 6,  /**< Two f16. */
  WHITECAP_BCOMPLEX32 = 7, /**< Two bf16. */
  WHITECAP_BOOL = 8,       /**< A byte that is 0 or 1. */
  WHITECAP_UINT8 = 9,      /**< Integers may be inputs but not outputs. They are exact up to 2^53. */
  WHITECAP_INT8 = 10,
  WHITECAP_INT16 = 11,
  WHITECAP_INT32 = 12,
  WHITECAP_INT64 = 13
} whitecap_dtype;

/** NumPy's name, such as "complex64"; NULL past the last. */
WHITECAP_API const char* whitecap_dtype_name(whitecap_dtype dtype);

/** A program under construction, or finished. It needs no device. Only one thread at a time may add to it. */
typedef struct whitecap_pipeline whitecap_pipeline;

/** An array or a number within one pipeline. */
typedef int32_t whitecap_value;

/** A value's type and shape. */
typedef struct whitecap_array {
  whitecap_dtype dtype;
  int rank;
  int64_t shape[WHITECAP_MAX_AXES];
} whitecap_array;

/** An empty pipeline. */
WHITECAP_API whitecap_status whitecap_pipeline_create(whitecap_pipeline** pipeline);

/** Releases the handle. Plans made from it stay usable. NULL is ignored. */
WHITECAP_API whitecap_status whitecap_pipeline_destroy(whitecap_pipeline* pipeline);

/* Where values come from, and where they go. */

/** The next array that each execution is given. */
WHITECAP_API whitecap_status whitecap_pipeline_input(whitecap_pipeline* pipeline, whitecap_dtype dtype, int rank,
                                                     const int64_t* shape, whitecap_value* result);

/**
 * The next number that each execution is given. Like Python's numbers in NumPy, it takes the precision of the arrays
 * that it meets, so `dtype` says only whether it is a truth value, an integer, real or complex.
 */
WHITECAP_API whitecap_status whitecap_pipeline_scalar(whitecap_pipeline* pipeline, whitecap_dtype dtype,
                                                      whitecap_value* result);

/** The same for a number that is known now. Cast it to give it a precision of its own. */
WHITECAP_API whitecap_status whitecap_pipeline_constant(whitecap_pipeline* pipeline, whitecap_dtype dtype, double real,
                                                        double imaginary, whitecap_value* result);

/** The array 0, 1, ..., length - 1, which takes no memory. */
WHITECAP_API whitecap_status whitecap_pipeline_arange(whitecap_pipeline* pipeline, whitecap_dtype dtype, int64_t length,
                                                      whitecap_value* result);

/**
 * Random values, which are drawn where they are used and take no memory. They are those of a Philox fill of this shape
 * from `offset` words on: WHITECAP_UNIFORM in [0, 1) or the standard WHITECAP_NORMAL, in float32 or float64.
 *
 * `seed` and `stream` are int32 or int64 inputs, or integer scalars, constants or aranges, and are read exactly. They
 * may be sliced and reshaped, but not computed with. They broadcast against the shape, so a column of streams gives a
 * fill in each row.
 */
WHITECAP_API whitecap_status whitecap_pipeline_random(whitecap_pipeline* pipeline, whitecap_distribution_kind kind,
                                                      whitecap_dtype dtype, int rank, const int64_t* shape,
                                                      whitecap_value seed, whitecap_value stream, int64_t offset,
                                                      whitecap_value* result);

/** Makes a value the next array that each execution writes. */
WHITECAP_API whitecap_status whitecap_pipeline_output(whitecap_pipeline* pipeline, whitecap_value value);

/* Operations. */

/**
 * Applies an operation to each element. The names and meanings are NumPy's:
 * add, subtract, multiply, divide, power, negative, positive, reciprocal, square, sqrt, absolute, sign, conjugate,
 * real, imag, angle, exp, exp2, expm1, log, log2, log10, log1p, sin, cos, tan, sinh, cosh, tanh, arctan, arctan2,
 * arcsin, arccos, hypot, floor, ceil, trunc, rint, floor_divide, remainder, fmod, copysign, minimum, maximum, less,
 * less_equal, greater, greater_equal, equal, not_equal, isnan, logical_and, logical_or, logical_xor, logical_not and
 * where. "complex" joins a real and an imaginary part. "stop_gradient" gives its operand, which derivatives take for a
 * constant.
 */
WHITECAP_API whitecap_status whitecap_pipeline_apply(whitecap_pipeline* pipeline, const char* operation, int count,
                                                     const whitecap_value* operands, whitecap_value* result);

/** Rounds to another type. A complex value cannot become real, nor a floating-point one an integer. */
WHITECAP_API whitecap_status whitecap_pipeline_cast(whitecap_pipeline* pipeline, whitecap_value x, whitecap_dtype dtype,
                                                    whitecap_value* result);

/** Which direction is divided by the length, as in SciPy. */
typedef enum whitecap_norm WHITECAP_INT {
  WHITECAP_NORM_BACKWARD = 0,
  WHITECAP_NORM_ORTHO = 1, /**< Each by its square root. */
  WHITECAP_NORM_FORWARD = 2
} whitecap_norm;

/**
 * One of SciPy's transforms. Zero the struct, then set what you need. 16-bit values give f32 results, and integers f64.
 *
 * C2C is fftn, or in the inverse direction ifftn. R2C is rfftn or ihfftn, and C2R is hfftn or irfftn: so unlike a
 * plan's, a C2R transform here needs the inverse direction to undo an R2C. R2R is dctn, dstn or their inverses.
 */
typedef struct whitecap_transform {
  whitecap_kind kind;
  whitecap_direction direction;
  whitecap_norm norm;
  int rank;
  const int* axes;        /**< R2C and C2R halve the last of them. */
  const int64_t* lengths; /**< To which the input is padded or cropped. NULL, or -1 for an axis, is SciPy's default. */
  const whitecap_r2r_kind* r2r_kinds; /**< For R2R, one per axis. */
  int orthogonalize;                  /**< Nonzero: weigh the ends of an R2R transform as SciPy's option does. */
} whitecap_transform;

/** A Fourier, cosine or sine transform of x. */
WHITECAP_API whitecap_status whitecap_pipeline_transform(whitecap_pipeline* pipeline, whitecap_value x,
                                                         const whitecap_transform* transform, whitecap_value* result);

/**
 * The convolution of x with a filter h of the same rank over some axes. They broadcast along the others. `flags` is 0
 * or WHITECAP_CORRELATE. A long signal with a short filter is cut into blocks.
 */
WHITECAP_API whitecap_status whitecap_pipeline_convolve(whitecap_pipeline* pipeline, whitecap_value x, whitecap_value h,
                                                        whitecap_convolution_mode mode, int count, const int* axes,
                                                        unsigned flags, whitecap_value* result);

/** Along one axis, the `length` elements start, start + step, ..., which must all exist. The step may be negative. */
WHITECAP_API whitecap_status whitecap_pipeline_slice(whitecap_pipeline* pipeline, whitecap_value x, int axis,
                                                     int64_t start, int64_t step, int64_t length,
                                                     whitecap_value* result);

typedef enum whitecap_padding WHITECAP_INT {
  WHITECAP_PAD_ZEROS = 0,
  WHITECAP_PAD_REFLECT = 1, /**< The mirror image about the end element; shorter than the axis. */
  WHITECAP_PAD_WRAP = 2,    /**< The other end; no longer than the axis. */
  WHITECAP_PAD_EDGE = 3     /**< The end element. */
} whitecap_padding;

/** Lengthens an axis at both ends. */
WHITECAP_API whitecap_status whitecap_pipeline_pad(whitecap_pipeline* pipeline, whitecap_value x, int axis,
                                                   int64_t before, int64_t after, whitecap_padding padding,
                                                   whitecap_value* result);

/** Moves element i of an axis to i + shift, cyclically. A shift of length / 2 is fftshift. */
WHITECAP_API whitecap_status whitecap_pipeline_roll(whitecap_pipeline* pipeline, whitecap_value x, int axis,
                                                    int64_t shift, whitecap_value* result);

/** Axis k of the result is axis `order[k]` of x. */
WHITECAP_API whitecap_status whitecap_pipeline_transpose(whitecap_pipeline* pipeline, whitecap_value x, int rank,
                                                         const int* order, whitecap_value* result);

/** The same elements, in row-major order, in another shape. One length may be -1. */
WHITECAP_API whitecap_status whitecap_pipeline_reshape(whitecap_pipeline* pipeline, whitecap_value x, int rank,
                                                       const int64_t* shape, whitecap_value* result);

/** Repeats x to fill a shape. */
WHITECAP_API whitecap_status whitecap_pipeline_broadcast(whitecap_pipeline* pipeline, whitecap_value x, int rank,
                                                         const int64_t* shape, whitecap_value* result);

/** Joins values along an axis that they have. */
WHITECAP_API whitecap_status whitecap_pipeline_concatenate(whitecap_pipeline* pipeline, int count,
                                                           const whitecap_value* pieces, int axis,
                                                           whitecap_value* result);

/** Replaces an axis by two: all the frames that fit, `hop` elements apart, and the `length` elements of each. */
WHITECAP_API whitecap_status whitecap_pipeline_frames(whitecap_pipeline* pipeline, whitecap_value x, int axis,
                                                      int64_t length, int64_t hop, whitecap_value* result);

/** The adjoint of that: adds the frames along `axis`, whose elements lie along the next axis, `hop` apart. */
WHITECAP_API whitecap_status whitecap_pipeline_overlap_add(whitecap_pipeline* pipeline, whitecap_value x, int axis,
                                                           int64_t hop, whitecap_value* result);

typedef enum whitecap_sum_flag WHITECAP_INT {
  WHITECAP_KEEP_AXES = 1, /**< The axes stay, with length 1. */
  WHITECAP_MEAN = 2       /**< Divide by the number of terms. */
} whitecap_sum_flag;

/** The sum over some axes. Its order is fixed, so two executions give the same bits. */
WHITECAP_API whitecap_status whitecap_pipeline_sum(whitecap_pipeline* pipeline, whitecap_value x, int count,
                                                   const int* axes, unsigned flags, whitecap_value* result);

/** The largest value over some axes, which must not be empty; a NaN if any is one. It takes WHITECAP_KEEP_AXES. */
WHITECAP_API whitecap_status whitecap_pipeline_max(whitecap_pipeline* pipeline, whitecap_value x, int count,
                                                   const int* axes, unsigned flags, whitecap_value* result);

/** Likewise the smallest. */
WHITECAP_API whitecap_status whitecap_pipeline_min(whitecap_pipeline* pipeline, whitecap_value x, int count,
                                                   const int* axes, unsigned flags, whitecap_value* result);

/** Adds all of `inner`. `operands` stand for its inputs and then its scalars; `results` receives its outputs. */
WHITECAP_API whitecap_status whitecap_pipeline_call(whitecap_pipeline* pipeline, const whitecap_pipeline* inner,
                                                    int count, const whitecap_value* operands, whitecap_value* results);

/* Questions. */

/** A value's type and shape. */
WHITECAP_API whitecap_status whitecap_pipeline_array(const whitecap_pipeline* pipeline, whitecap_value value,
                                                     whitecap_array* array);

typedef enum whitecap_role WHITECAP_INT {
  WHITECAP_INPUTS = 0,
  WHITECAP_SCALARS = 1,
  WHITECAP_OUTPUTS = 2
} whitecap_role;

/** How many inputs, scalars or outputs there are. `values` may be NULL; else it receives them, in order. */
WHITECAP_API whitecap_status whitecap_pipeline_list(const whitecap_pipeline* pipeline, whitecap_role role, int* count,
                                                    whitecap_value* values);

/** Whether any output depends on a value. An execution may give NULL for an input that none depends on. */
WHITECAP_API whitecap_status whitecap_pipeline_uses(const whitecap_pipeline* pipeline, whitecap_value value, int* used);

/* Pipelines made from others. A mask has a flag for each input or output, and NULL stands for all. */

/**
 * The reverse derivative. Its inputs are the pipeline's, and then the gradient of each output in `outputs`. Its outputs
 * are the gradients of the inputs in `inputs`. The gradient of z = x + iy is dL/dx + i dL/dy, as in PyTorch.
 */
WHITECAP_API whitecap_status whitecap_pipeline_vjp(const whitecap_pipeline* pipeline, const unsigned char* inputs,
                                                   const unsigned char* outputs, whitecap_pipeline** derived);

/**
 * The forward derivative. Its inputs are the pipeline's, and then a tangent of each input in `inputs`. Its outputs are
 * the tangents of all outputs.
 */
WHITECAP_API whitecap_status whitecap_pipeline_jvp(const whitecap_pipeline* pipeline, const unsigned char* inputs,
                                                   whitecap_pipeline** derived);

/** The same work `size` times: the inputs in `inputs`, and all outputs, get a new first axis. */
WHITECAP_API whitecap_status whitecap_pipeline_batched(const whitecap_pipeline* pipeline, const unsigned char* inputs,
                                                       int64_t size, whitecap_pipeline** derived);

/** What whitecap_pipeline_part gives in place of an axis. */
typedef enum whitecap_uncut WHITECAP_INT {
  WHITECAP_SHARED = -1, /**< The array is the same for all parts. */
  WHITECAP_SUMMED = -2  /**< The output is the sum of the parts' outputs, as the gradient of shared weights is. */
} whitecap_uncut;

/**
 * The work of one of several equal parts of a batch, such as one device's. The batch is an axis of the input numbered
 * `input`. `axes` receives, for each input and then each output, the axis that is cut, or a whitecap_uncut.
 * It refuses an axis whose entries meet, except in sums that the outputs are linear in.
 */
WHITECAP_API whitecap_status whitecap_pipeline_part(const whitecap_pipeline* pipeline, int input, int axis,
                                                    int64_t parts, int* axes, whitecap_pipeline** derived);

/** The pipeline as text, to be freed with whitecap_text_free. Equal programs give equal text. */
WHITECAP_API whitecap_status whitecap_pipeline_save(const whitecap_pipeline* pipeline, char** text);

/** The pipeline that was saved as this text. */
WHITECAP_API whitecap_status whitecap_pipeline_load(const char* text, whitecap_pipeline** pipeline);

/* Plans. */

/** A pipeline's passes on one device. It is immutable: any number of threads and streams may share one. */
typedef struct whitecap_pipeline_plan whitecap_pipeline_plan;

/**
 * Plans a pipeline as it is now. `strides` has a list for each input and then each output, counted in its elements.
 * NULL, for one list or for all, means dense and row-major. An input's strides may be 0 or negative.
 */
WHITECAP_API whitecap_status whitecap_pipeline_plan_create(whitecap_context* context, const whitecap_pipeline* pipeline,
                                                           const int64_t* const* strides,
                                                           whitecap_pipeline_plan** plan);

/** Releases the handle. Work already queued or captured still runs. NULL is ignored. */
WHITECAP_API whitecap_status whitecap_pipeline_plan_destroy(whitecap_pipeline_plan* plan);

/** Compiles the plan now, so that its first execution does not. */
WHITECAP_API whitecap_status whitecap_pipeline_plan_prepare(const whitecap_pipeline_plan* plan);

/** The exact workspace of one execution. */
WHITECAP_API whitecap_status whitecap_pipeline_plan_workspace(const whitecap_pipeline_plan* plan, size_t* bytes);

/** As whitecap_plan_facts. */
WHITECAP_API whitecap_status whitecap_pipeline_plan_facts(const whitecap_pipeline_plan* plan, whitecap_facts* facts);

/** The passes as text, to be freed with whitecap_text_free. The last line reads like "2 passes, 0 bytes of workspace".
 */
WHITECAP_API whitecap_status whitecap_pipeline_plan_describe(const whitecap_pipeline_plan* plan, char** text);

/** As whitecap_explain: the passes on a target such as "sm_90", or for NULL on the default device. */
WHITECAP_API whitecap_status whitecap_pipeline_explain(const whitecap_pipeline* pipeline, const int64_t* const* strides,
                                                       const char* target, unsigned flags, char** text);

/** Everything one execution can be given. Zero the struct, then set what you need. */
typedef struct whitecap_pipeline_execution {
  const void* const* inputs; /**< For each, the element whose indices are all 0. */
  void* const* outputs;      /**< None may overlap an input or another output. */
  const double* scalars;     /**< The real and the imaginary part of each. */
  whitecap_stream stream;
  void* workspace; /**< The caller's own buffer, aligned to 16 bytes; NULL borrows the context's. */
  size_t workspace_bytes;
  int threads; /**< The most CPU threads that it takes; 0 leaves that to the context. */
} whitecap_pipeline_execution;

/** Queues the pipeline on a stream and returns without waiting. */
WHITECAP_API whitecap_status whitecap_pipeline_execute(const whitecap_pipeline_plan* plan,
                                                       const whitecap_pipeline_execution* execution);

#ifdef __cplusplus
}
#endif
#endif

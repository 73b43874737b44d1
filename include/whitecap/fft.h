/* Plans for Fourier, cosine and sine transforms, and their execution. */
#ifndef WHITECAP_FFT_H
#define WHITECAP_FFT_H

#include "whitecap/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The most axes of a problem, transformed and batch together. */
#define WHITECAP_MAX_AXES 64
/** The most elements of a problem, batch included. */
#define WHITECAP_MAX_ELEMENTS (INT64_C(1) << 40)

typedef enum whitecap_kind WHITECAP_INT {
  WHITECAP_C2C = 0,
  WHITECAP_R2C = 1, /**< Forward. The last listed axis is halved: it has length / 2 + 1 outputs. */
  WHITECAP_C2R = 2, /**< Inverse. The last listed axis has length / 2 + 1 inputs. */
  WHITECAP_R2R = 3  /**< A cosine or sine transform along each axis. */
} whitecap_kind;

/** Unnormalised, as FFTW's REDFT and RODFT kinds and SciPy's norm="backward". */
typedef enum whitecap_r2r_kind WHITECAP_INT {
  WHITECAP_DCT1 = 0,
  WHITECAP_DCT2 = 1,
  WHITECAP_DCT3 = 2,
  WHITECAP_DCT4 = 3,
  WHITECAP_DST1 = 4,
  WHITECAP_DST2 = 5,
  WHITECAP_DST3 = 6,
  WHITECAP_DST4 = 7
} whitecap_r2r_kind;

/** "c2c", "r2c", "c2r" or "r2r"; NULL past the last, as for the next two. */
WHITECAP_API const char* whitecap_kind_name(whitecap_kind kind);

/** "dct1" to "dct4", and "dst1" to "dst4". */
WHITECAP_API const char* whitecap_r2r_kind_name(whitecap_r2r_kind kind);

/** "f32", "f64", "f16" or "bf16". */
WHITECAP_API const char* whitecap_precision_name(whitecap_precision precision);

/** Forward is exp(-2 pi i jk / n). Only C2C plans read the direction. */
typedef enum whitecap_direction WHITECAP_INT { WHITECAP_FORWARD = 0, WHITECAP_INVERSE = 1 } whitecap_direction;

typedef enum whitecap_placement WHITECAP_INT { WHITECAP_OUT_OF_PLACE = 0, WHITECAP_IN_PLACE = 1 } whitecap_placement;

typedef enum whitecap_plan_flag WHITECAP_INT {
  WHITECAP_OVERWRITE_INPUT = 1, /**< An out-of-place transform may use its input as scratch. */
  WHITECAP_PLANAR_INPUT = 2,    /**< Complex input is two real arrays with the same strides. */
  WHITECAP_PLANAR_OUTPUT = 4,   /**< Complex output is two real arrays with the same strides. */
  WHITECAP_TUNE = 8             /**< whitecap_plan_create first tunes each placement that wisdom does not cover. */
} whitecap_plan_flag;

/** One axis. Each stride counts its own side's elements, real or complex, and may be negative. */
typedef struct whitecap_axis {
  int64_t length; /**< For the halved axis of a real transform, the number of real values. */
  int64_t input_stride;
  int64_t output_stride;
} whitecap_axis;

/** A transform over `axes`, repeated over `batch_axes`. Zero the struct, then set what you need. */
typedef struct whitecap_problem {
  whitecap_kind kind;
  whitecap_precision precision;
  int rank;
  const whitecap_axis* axes;
  int batch_rank;
  const whitecap_axis* batch_axes;
  const whitecap_r2r_kind* r2r_kinds; /**< For R2R, one per axis. */
  unsigned flags;                     /**< Any of whitecap_plan_flag. */
} whitecap_problem;

/**
 * Sets the axes and batch axes of a problem that has its `kind` and `rank`, from arrays of `dimensions` axes. `axes`
 * lists those to transform, and `storage` has room for all. `shape` is the real side's for R2C and C2R. NULL strides
 * mean dense and row-major; in place, the halved axis of real data is then padded to 2 (n / 2 + 1).
 */
WHITECAP_API whitecap_status whitecap_problem_set_shape(whitecap_problem* problem, whitecap_placement placement,
                                                        int dimensions, const int64_t* shape,
                                                        const int64_t* input_strides, const int64_t* output_strides,
                                                        const int* axes, whitecap_axis* storage);

/** Everything one execution can be given. Start from whitecap_execution_defaults(). */
typedef struct whitecap_execution {
  const void* input;            /**< The element whose indices are all 0. */
  void* output;                 /**< Equal to `input` for a transform in place; any other overlap is refused. */
  const void* input_imaginary;  /**< With WHITECAP_PLANAR_INPUT. */
  void* output_imaginary;       /**< With WHITECAP_PLANAR_OUTPUT. */
  whitecap_direction direction; /**< Forward by default. */
  double scale;                 /**< Multiplies the output inside the last pass; 1 by default, and never 0. */
  whitecap_stream stream;
  void* workspace; /**< The caller's own buffer, aligned to 16 bytes; NULL borrows the context's. */
  size_t workspace_bytes;
  const void* filter;     /**< A convolution's. */
  const void* load_data;  /**< The load hook's `data`. */
  const void* store_data; /**< The store hook's `data`. */
  uint64_t seed;          /**< A random field's. */
  int threads;            /**< The most CPU threads that it takes; 0 leaves that to the context. */
} whitecap_execution;

/** An immutable transform. Any number of threads and streams may share one. */
typedef struct whitecap_plan whitecap_plan;

/** Plans any problem. A GPU interprets the first executions while its kernels compile; see whitecap_plan_prepare. */
WHITECAP_API whitecap_status whitecap_plan_create(whitecap_context* context, const whitecap_problem* problem,
                                                  whitecap_plan** plan);

/** A plan for `batch` dense rows, as cuFFT's. In place, the rows of real data are padded to 2 (n / 2 + 1). */
WHITECAP_API whitecap_status whitecap_plan_1d(whitecap_context* context, int64_t n, whitecap_kind kind,
                                              whitecap_precision precision, int64_t batch, whitecap_plan** plan);

/** The same for one row-major array of n0 rows of n1. */
WHITECAP_API whitecap_status whitecap_plan_2d(whitecap_context* context, int64_t n0, int64_t n1, whitecap_kind kind,
                                              whitecap_precision precision, whitecap_plan** plan);

/** The same for one row-major array whose fastest axis has length n2. */
WHITECAP_API whitecap_status whitecap_plan_3d(whitecap_context* context, int64_t n0, int64_t n1, int64_t n2,
                                              whitecap_kind kind, whitecap_precision precision, whitecap_plan** plan);

/** cuFFT's advanced layout. A side whose embed is NULL is dense, and its stride and distance are ignored. */
WHITECAP_API whitecap_status whitecap_plan_many(whitecap_context* context, int rank, const int64_t* n,
                                                const int64_t* input_embed, int64_t input_stride,
                                                int64_t input_distance, const int64_t* output_embed,
                                                int64_t output_stride, int64_t output_distance, whitecap_kind kind,
                                                whitecap_precision precision, int64_t batch, whitecap_plan** plan);

/** Releases the handle. Work already queued or captured still runs. NULL is ignored. */
WHITECAP_API whitecap_status whitecap_plan_destroy(whitecap_plan* plan);

/** Compiles a placement now, so that every execution has its full speed. Both directions share their kernels. */
WHITECAP_API whitecap_status whitecap_plan_prepare(const whitecap_plan* plan, whitecap_placement placement);

/** The exact workspace of one execution. Compiles nothing. */
WHITECAP_API whitecap_status whitecap_plan_workspace(const whitecap_plan* plan, whitecap_placement placement,
                                                     size_t* bytes);

/** What one execution of a plan does. */
typedef struct whitecap_facts {
  int passes; /**< Its trips through memory. */
  size_t workspace_bytes;
  double scale; /**< The factor of the plan's own norm, or 1. */
} whitecap_facts;

/** The facts of one placement. Compiles nothing. */
WHITECAP_API whitecap_status whitecap_plan_facts(const whitecap_plan* plan, whitecap_placement placement,
                                                 whitecap_facts* facts);

/** The passes as text, to be freed with whitecap_text_free. Compiles nothing. */
WHITECAP_API whitecap_status whitecap_plan_describe(const whitecap_plan* plan, whitecap_placement placement,
                                                    char** text);

typedef enum whitecap_explain_flag WHITECAP_INT {
  WHITECAP_EXPLAIN_SOURCE = 1,  /**< Add each kernel's source. */
  WHITECAP_EXPLAIN_COMPILE = 2, /**< Compile each kernel and add its registers, spills and shared memory. */
  WHITECAP_EXPLAIN_STEPS = 4,   /**< Add each pass's digits, addresses and steps. */
  WHITECAP_EXPLAIN_IR = 8       /**< Add each kernel's program, before it becomes source. */
} whitecap_explain_flag;

/** The passes of a target such as "sm_90", which needs no device; or for NULL the default device's, with its wisdom. */
WHITECAP_API whitecap_status whitecap_explain(const whitecap_problem* problem, whitecap_placement placement,
                                              const char* target, unsigned flags, char** text);

/** Queues an unscaled transform on a stream and returns without waiting. */
WHITECAP_API whitecap_status whitecap_execute(const whitecap_plan* plan, const void* input, void* output,
                                              whitecap_direction direction, whitecap_stream stream);

/** Null pointers, forward, a scale of 1, the default stream and the context's workspace. */
WHITECAP_API whitecap_execution whitecap_execution_defaults(void);

/** As whitecap_execute, with a scale, planar data, the caller's workspace or a fused plan's operands. */
WHITECAP_API whitecap_status whitecap_execute_with(const whitecap_plan* plan, const whitecap_execution* execution);

/** The smallest length of at least n whose prime factors are at most 7. */
WHITECAP_API whitecap_status whitecap_next_fast_length(int64_t n, int64_t* length);

#ifdef __cplusplus
}
#endif
#endif

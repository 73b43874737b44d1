/* Generators of random numbers, and the distributions that they fill arrays with. */
#ifndef WHITECAP_RANDOM_H
#define WHITECAP_RANDOM_H

#include "whitecap/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The largest mean of a Poisson distribution. */
#define WHITECAP_MAX_LAMBDA 1e9

typedef enum whitecap_engine WHITECAP_INT {
  WHITECAP_PHILOX = 0, /**< Philox4x32-10. */
  WHITECAP_XORWOW = 1,
  WHITECAP_MRG32K3A = 2
} whitecap_engine;

/** "philox", "xorwow" or "mrg32k3a". Engines count from 0, and past the last one the result is NULL. */
WHITECAP_API const char* whitecap_engine_name(whitecap_engine engine);

/**
 * In the native ordering a value depends on engine, seed, stream, offset and distribution alone.
 *
 * The others reproduce a vendor's host API, with its dependence on earlier calls, for u32 bits and for uniform (always
 * on (0, 1]), normal and log-normal values in f32 and f64. Any other distribution is exact, but its values are not the
 * vendor's. They need stream 0, the state on the host, and whitecap_random_fill or a dense whole array.
 */
typedef enum whitecap_ordering WHITECAP_INT {
  WHITECAP_ORDERING_NATIVE = 0,
  WHITECAP_ORDERING_CURAND = 1,        /**< CURAND_ORDERING_PSEUDO_DEFAULT and _BEST. */
  WHITECAP_ORDERING_CURAND_LEGACY = 2, /**< CURAND_ORDERING_PSEUDO_LEGACY. */
  WHITECAP_ORDERING_ROCRAND = 3        /**< ROCRAND_ORDERING_PSEUDO_DEFAULT, _BEST and _LEGACY. */
} whitecap_ordering;

/** "native", "curand", "curand-legacy" or "rocrand"; NULL past the last. */
WHITECAP_API const char* whitecap_ordering_name(whitecap_ordering ordering);

/** An element's type. The first four equal whitecap_precision's. A value takes one word, or two if it has 64 bits. */
typedef enum whitecap_type WHITECAP_INT {
  WHITECAP_TYPE_F32 = 0,
  WHITECAP_TYPE_F64 = 1,
  WHITECAP_TYPE_F16 = 2,
  WHITECAP_TYPE_BF16 = 3,
  WHITECAP_TYPE_U8 = 4,
  WHITECAP_TYPE_U16 = 5,
  WHITECAP_TYPE_U32 = 6,
  WHITECAP_TYPE_U64 = 7,
  WHITECAP_TYPE_I8 = 8,
  WHITECAP_TYPE_I16 = 9,
  WHITECAP_TYPE_I32 = 10,
  WHITECAP_TYPE_I64 = 11
} whitecap_type;

typedef enum whitecap_distribution_kind WHITECAP_INT {
  WHITECAP_BITS = 0,
  WHITECAP_INTEGERS = 1,
  WHITECAP_UNIFORM = 2,
  WHITECAP_NORMAL = 3,
  WHITECAP_COMPLEX_NORMAL = 4,
  WHITECAP_LOG_NORMAL = 5,
  WHITECAP_EXPONENTIAL = 6,
  WHITECAP_BERNOULLI = 7,
  WHITECAP_GAMMA = 8,
  WHITECAP_POISSON = 9,
  WHITECAP_INTEGERS_BELOW = 10,
  WHITECAP_CHI_SQUARED = 11,
  WHITECAP_CAUCHY = 12,
  WHITECAP_GUMBEL = 13,
  WHITECAP_LAPLACE = 14,
  WHITECAP_LOGISTIC = 15,
  WHITECAP_PARETO = 16,
  WHITECAP_POWER = 17,
  WHITECAP_RAYLEIGH = 18,
  WHITECAP_TRIANGULAR = 19,
  WHITECAP_WEIBULL = 20,
  WHITECAP_BETA = 21,
  WHITECAP_STUDENT_T = 22,
  WHITECAP_FISHER_F = 23,
  WHITECAP_BINOMIAL = 24,
  WHITECAP_GEOMETRIC = 25,
  WHITECAP_NEGATIVE_BINOMIAL = 26
} whitecap_distribution_kind;

/** The name of the function that makes it, less "whitecap_": "log_normal", for example. NULL past the last kind. */
WHITECAP_API const char* whitecap_distribution_name(whitecap_distribution_kind kind);

/** The name of parameter 0, 1 or 2, as in the function that makes it. NULL past its last. */
WHITECAP_API const char* whitecap_parameter_name(whitecap_distribution_kind kind, int parameter);

/** Its customary value, such as 1 for a scale; NaN if it has none. */
WHITECAP_API double whitecap_parameter_default(whitecap_distribution_kind kind, int parameter);

/** 1 if the kind's values can have this type, else 0. */
WHITECAP_API int whitecap_distribution_takes(whitecap_distribution_kind kind, whitecap_type type);

/** Which ends of its range a uniform value can take. */
typedef enum whitecap_interval WHITECAP_INT {
  WHITECAP_CLOSED_OPEN = 0, /**< [low, high) */
  WHITECAP_OPEN_CLOSED = 1, /**< (low, high] */
  WHITECAP_OPEN = 2         /**< (low, high) */
} whitecap_interval;

/** A parameter with a value for each element. See whitecap_with_array. */
typedef struct whitecap_parameter_array {
  int used; /**< 0: the parameter is one number. */
  whitecap_type type;
  const void* data;
  const int64_t* strides;
} whitecap_parameter_array;

/** What to draw, and as which type. The functions below make one; a fill checks it. */
typedef struct whitecap_distribution {
  whitecap_distribution_kind kind;
  whitecap_type type;
  double a; /**< The first real parameter of the function that made it. */
  double b; /**< The second. */
  int64_t low;
  int64_t high;
  whitecap_interval interval;
  double c; /**< The third real parameter. */
  whitecap_parameter_array arrays[3];
} whitecap_distribution;

/** Raw bits, in any integer type. */
WHITECAP_API whitecap_distribution whitecap_bits(whitecap_type type);

/** Unbiased integers from low to high, both included. For WHITECAP_TYPE_U64 the bounds are read as unsigned. */
WHITECAP_API whitecap_distribution whitecap_integers(whitecap_type type, int64_t low, int64_t high);

/** The same without `high` itself. */
WHITECAP_API whitecap_distribution whitecap_integers_below(whitecap_type type, int64_t low, int64_t high);

/** Uniform values, or `low` if the bounds are equal. This and all up to whitecap_fisher_f take any real type. */
WHITECAP_API whitecap_distribution whitecap_uniform(whitecap_type type, double low, double high,
                                                    whitecap_interval interval);

/** Normal values, which are always finite and reach past 9 sigma. */
WHITECAP_API whitecap_distribution whitecap_normal(whitecap_type type, double mean, double sigma);
/** An element is a pair of `type`, with mean 0 and E|z|^2 = sigma^2. It takes the words of two values. */
WHITECAP_API whitecap_distribution whitecap_complex_normal(whitecap_type type, double sigma);
/** The exponential of a normal value with this mean and sigma. */
WHITECAP_API whitecap_distribution whitecap_log_normal(whitecap_type type, double mean, double sigma);

/** Exponential values whose mean is `scale`. */
WHITECAP_API whitecap_distribution whitecap_exponential(whitecap_type type, double scale);

/** Gamma-distributed values whose mean is shape * scale. */
WHITECAP_API whitecap_distribution whitecap_gamma(whitecap_type type, double shape, double scale);

/** The sum of the squares of `df` standard normal values. `df` need not be whole. */
WHITECAP_API whitecap_distribution whitecap_chi_squared(whitecap_type type, double df);

/** Cauchy values, whose quartiles are `scale` from the median. */
WHITECAP_API whitecap_distribution whitecap_cauchy(whitecap_type type, double location, double scale);

/** Gumbel's distribution of maxima: the distribution function is exp(-exp((location - x) / scale)). */
WHITECAP_API whitecap_distribution whitecap_gumbel(whitecap_type type, double location, double scale);

/** Exponential values on either side of `location`. */
WHITECAP_API whitecap_distribution whitecap_laplace(whitecap_type type, double location, double scale);

/** The distribution function is 1 / (1 + exp((location - x) / scale)). */
WHITECAP_API whitecap_distribution whitecap_logistic(whitecap_type type, double location, double scale);

/** Pareto values less 1, as NumPy's are: the mass above x is (1 + x)^-shape. */
WHITECAP_API whitecap_distribution whitecap_pareto(whitecap_type type, double shape);

/** Values from 0 to 1 whose distribution function is x^shape. */
WHITECAP_API whitecap_distribution whitecap_power(whitecap_type type, double shape);

/** The length of a pair of normal values whose sigma is `scale`. */
WHITECAP_API whitecap_distribution whitecap_rayleigh(whitecap_type type, double scale);

/** The density rises in a line from `left` to `mode`, and falls in a line to `right`. */
WHITECAP_API whitecap_distribution whitecap_triangular(whitecap_type type, double left, double mode, double right);

/** The mass above x is exp(-x^shape). */
WHITECAP_API whitecap_distribution whitecap_weibull(whitecap_type type, double shape);

/** Values from 0 to 1 whose density is proportional to x^(a - 1) (1 - x)^(b - 1). */
WHITECAP_API whitecap_distribution whitecap_beta(whitecap_type type, double a, double b);

/** Student's t with `df` degrees of freedom. */
WHITECAP_API whitecap_distribution whitecap_student_t(whitecap_type type, double df);

/** The ratio of two chi-squared values, each divided by its degrees of freedom. */
WHITECAP_API whitecap_distribution whitecap_fisher_f(whitecap_type type, double dfnum, double dfden);

/** 1 with probability p, else 0, in any type. */
WHITECAP_API whitecap_distribution whitecap_bernoulli(whitecap_type type, double p);

/** Exact Poisson counts. This and the next three take 32-bit or 64-bit integer types. */
WHITECAP_API whitecap_distribution whitecap_poisson(whitecap_type type, double lambda);

/** The successes in `n` trials, a whole number of at most 2^53. */
WHITECAP_API whitecap_distribution whitecap_binomial(whitecap_type type, double n, double p);

/** The trials up to and including the first success. */
WHITECAP_API whitecap_distribution whitecap_geometric(whitecap_type type, double p);

/** The failures before success number `n`, which need not be whole. Counts that could pass 1e9 are refused. */
WHITECAP_API whitecap_distribution whitecap_negative_binomial(whitecap_type type, double n, double p);

/**
 * The same distribution with parameter 0, 1 or 2 read from an array on the generator's device. Each element gets the
 * bits that its own parameters would give as single numbers, and the same checks. Integers' bounds need an integer
 * type.
 *
 * `strides` has one stride for each axis of the block that is filled, in elements; 0 broadcasts. NULL is dense
 * row-major. It must last until the fill returns. The fill waits for its stream, to check the values. In a captured
 * graph it cannot: there an element with a bad parameter gets all bits set, which is NaN or -1.
 */
WHITECAP_API whitecap_distribution whitecap_with_array(whitecap_distribution distribution, int parameter,
                                                       const void* data, whitecap_type type, const int64_t* strides);

/** Poisson counts with a mean for each element, from a dense array: a short form of whitecap_with_array. */
WHITECAP_API whitecap_distribution whitecap_poisson_each(whitecap_type type, const void* lambdas,
                                                         whitecap_type lambda_type);

/** The size of one element, or 0 if the type is not a whitecap_type. */
WHITECAP_API size_t whitecap_element_bytes(const whitecap_distribution* distribution);

/** Where a generator stands. All zeros is Philox in the native ordering, with seed 0. */
typedef struct whitecap_generator_state {
  whitecap_engine engine;
  whitecap_ordering ordering;
  uint64_t seed;
  uint64_t stream;
  /** The 32-bit words drawn so far. In a vendor's ordering: its offset, plus the units drawn since that was set. */
  uint64_t offset;
} whitecap_generator_state;

typedef enum whitecap_generator_flag WHITECAP_INT {
  /**
   * Seed, stream and offset live on the device, so that a captured fill gives new values at each replay. Capturing any
   * other generator is an error. The caller orders such a generator's work, as for any other device memory.
   */
  WHITECAP_STATE_ON_DEVICE = 1
} whitecap_generator_flag;

/** A position in a random stream. Threads may share one: each fill takes its own words. */
typedef struct whitecap_generator whitecap_generator;

/** `flags` is any of whitecap_generator_flag. */
WHITECAP_API whitecap_status whitecap_generator_create(whitecap_context* context, const whitecap_generator_state* state,
                                                       unsigned flags, whitecap_generator** generator);

/** A handle that fills on another context's device from the same position. The state must be on the host. */
WHITECAP_API whitecap_status whitecap_generator_share(const whitecap_generator* generator, whitecap_context* context,
                                                      whitecap_generator** shared);

/** Releases the handle. Work already queued or captured still runs. NULL is ignored. */
WHITECAP_API whitecap_status whitecap_generator_destroy(whitecap_generator* generator);

/** Reads the state. This and the next three use `stream` only for a state on the device; reading waits for it. */
WHITECAP_API whitecap_status whitecap_generator_get_state(const whitecap_generator* generator,
                                                          whitecap_generator_state* state, whitecap_stream stream);

/** Reseeds or moves the generator, as if it were new. A state on the device keeps its engine. */
WHITECAP_API whitecap_status whitecap_generator_set_state(whitecap_generator* generator,
                                                          const whitecap_generator_state* state,
                                                          whitecap_stream stream);

/** The state as one line of text, with a vendor ordering's history, to be freed with whitecap_text_free. */
WHITECAP_API whitecap_status whitecap_generator_save(const whitecap_generator* generator, char** text,
                                                     whitecap_stream stream);

/** Continues from a state saved on any device. */
WHITECAP_API whitecap_status whitecap_generator_restore(whitecap_generator* generator, const char* text,
                                                        whitecap_stream stream);

/** Queues `count` values, at most 2^48, and advances the offset past them. A failed call consumes nothing. */
WHITECAP_API whitecap_status whitecap_random_fill(whitecap_generator* generator,
                                                  const whitecap_distribution* distribution, void* output,
                                                  int64_t count, whitecap_stream stream);

/**
 * Writes the next element to host memory at once, whatever the generator's device, from a buffer of the stream's words.
 * Value and offset are those of a fill of one. The state must be on the host, and the parameters single numbers.
 */
WHITECAP_API whitecap_status whitecap_random_value(whitecap_generator* generator,
                                                   const whitecap_distribution* distribution, void* value);

/** A strided view, which may be one block of a larger row-major array. */
typedef struct whitecap_block {
  int rank; /**< At most 64. Rank 0 is one element. */
  const int64_t* shape;
  const int64_t* strides;      /**< In elements, and may be negative. NULL is dense row-major. */
  const int64_t* global_shape; /**< NULL: the view is the whole array. */
  const int64_t* start;        /**< The block's first index in the whole array. NULL is all zeros. */
} whitecap_block;

/**
 * Gives each element of the view the value that a fill of the whole array would have put there, and advances the
 * offset past the whole array, even if the block is empty. `output` is the view's element whose indices are all 0.
 */
WHITECAP_API whitecap_status whitecap_random_fill_block(whitecap_generator* generator,
                                                        const whitecap_distribution* distribution, void* output,
                                                        const whitecap_block* block, whitecap_stream stream);

/**
 * The same fill with no generator, for programs that keep their state in their own arrays. `position` points to a seed,
 * a stream and an offset on the context's device, which are read when the work runs. `next` receives those that follow,
 * and may be `position`. It never waits for a GPU: there an element with a bad parameter gets all bits set.
 */
WHITECAP_API whitecap_status whitecap_random_fill_from(whitecap_context* context, whitecap_engine engine,
                                                       const uint64_t* position, uint64_t* next,
                                                       const whitecap_distribution* distribution, void* output,
                                                       const whitecap_block* block, whitecap_stream stream);

#ifdef __cplusplus
}
#endif
#endif

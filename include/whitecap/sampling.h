/*
 * Random choices, permutations and vectors. Arrays are dense, row-major and on the generator's device, unless a
 * function says otherwise. Results are the same on every device, and a call that fails consumes nothing.
 *
 * A call that reads parameters on the device waits for its stream, to check them. In a captured graph it cannot: there
 * bad parameters give results with all bits set, which is NaN or -1.
 */
#ifndef WHITECAP_SAMPLING_H
#define WHITECAP_SAMPLING_H

#include "whitecap/random.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The most weights, and the most items that one call permutes or chooses without replacement. */
#define WHITECAP_MAX_ITEMS 4294967295LL

/**
 * Takes the workspace of this handle's choices, permutations and vectors from an allocator. NULL restores the
 * context's. A call allocates at most once, before it locks the generator, so the allocator may take locks of its own.
 */
WHITECAP_API whitecap_status whitecap_generator_set_allocator(whitecap_generator* generator,
                                                              const whitecap_allocator* allocator);

typedef enum whitecap_choice_flag WHITECAP_INT {
  WHITECAP_WITHOUT_REPLACEMENT = 1, /**< Each index is drawn from those that are left. */
  WHITECAP_PROBABILITIES = 2        /**< Refuse weights whose sum is not 1, within the root of their type's epsilon. */
} whitecap_choice_flag;

/** What to choose from: the indices from 0 to `size` - 1. */
typedef struct whitecap_population {
  int64_t size;
  const void* weights; /**< One for each index, finite and not negative. NULL makes all equally likely. */
  whitecap_type weight_type;
} whitecap_population;

/** Writes `count` indices, in the order in which they were drawn. `flags` is any of whitecap_choice_flag. */
WHITECAP_API whitecap_status whitecap_random_choice(whitecap_generator* generator,
                                                    const whitecap_population* population, unsigned flags,
                                                    int64_t* output, int64_t count, whitecap_stream stream);

/** Writes `rows` independent permutations of the indices from 0 to `length` - 1. Every order is equally likely. */
WHITECAP_API whitecap_status whitecap_random_permutations(whitecap_generator* generator, int64_t length,
                                                          int64_t* output, int64_t rows, whitecap_stream stream);

/** Reorders `count` items of `item_bytes` each in place: item i becomes the one that the next permutation names. */
WHITECAP_API whitecap_status whitecap_random_shuffle(whitecap_generator* generator, void* items, int64_t count,
                                                     size_t item_bytes, whitecap_stream stream);

/** Rows of parameters for the rows of a result. */
typedef struct whitecap_parameter_rows {
  const void* data;
  whitecap_type type;
  int64_t stride; /**< From one row to the next, in elements. 0 gives every row the same parameters. */
} whitecap_parameter_rows;

/** Writes `rows` Dirichlet vectors of `length` values, in any real type. A concentration of 0 gives the value 0. */
WHITECAP_API whitecap_status whitecap_random_dirichlet(whitecap_generator* generator, int64_t length,
                                                       const whitecap_parameter_rows* alpha, whitecap_type type,
                                                       void* output, int64_t rows, whitecap_stream stream);

/**
 * Writes `rows` vectors that count how often each of `length` outcomes came up. A row of `trials` is one number. As in
 * NumPy, the last outcome has whatever probability the others leave.
 */
WHITECAP_API whitecap_status whitecap_random_multinomial(whitecap_generator* generator, int64_t length,
                                                         const whitecap_parameter_rows* trials,
                                                         const whitecap_parameter_rows* probabilities, int64_t* output,
                                                         int64_t rows, whitecap_stream stream);

typedef struct whitecap_multivariate_normal {
  int64_t length;
  const void* mean;
  whitecap_type mean_type;
  const void* covariance; /**< Symmetric and positive semidefinite. In a captured graph, positive definite. */
  whitecap_type covariance_type;
  double tolerance; /**< How far from that it may be, once scaled to a diagonal of ones. Try 1e-8. */
} whitecap_multivariate_normal;

/** Writes `rows` vectors, as f32 or f64. Each call factors the covariance. */
WHITECAP_API whitecap_status whitecap_random_multivariate_normal(whitecap_generator* generator,
                                                                 const whitecap_multivariate_normal* distribution,
                                                                 whitecap_type type, void* output, int64_t rows,
                                                                 whitecap_stream stream);

#ifdef __cplusplus
}
#endif
#endif

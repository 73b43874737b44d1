/* Sobol's quasi-random points, with Joe and Kuo's direction numbers. A coordinate depends on its indices alone. */
#ifndef WHITECAP_SOBOL_H
#define WHITECAP_SOBOL_H

#include "whitecap/random.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WHITECAP_SOBOL_MAX_DIMENSIONS 21201

/** A sequence. Its points are in Gray-code order and, unless scrambled, start at 0 and equal SciPy's and cuRAND's. */
typedef struct whitecap_sobol {
  int bits;      /**< 32 or 64: the bits of a coordinate. The sequence has 2^bits points. */
  int scrambled; /**< Not 0: Owen-scrambled by the seed. */
  uint64_t seed;
  /** A vendor's ordering gives uniform values by that vendor's formulas, on (0, 1], and normal ones by cuRAND's. */
  whitecap_ordering ordering;
  /** NULL, or what whitecap_sobol_make_table wrote, copied to the device. It must hold every dimension that is drawn.
   */
  const void* table;
} whitecap_sobol;

/** Some dimensions of some points, and where they go. */
typedef struct whitecap_sobol_block {
  uint64_t first_point;
  int64_t points;
  int first_dimension;
  int dimensions;
  /** In elements. If both are 0, each point's coordinates are together: the strides are `dimensions` and 1. */
  int64_t point_stride;
  int64_t dimension_stride;
} whitecap_sobol_block;

/**
 * Queues a block's coordinates as 32-bit or 64-bit whitecap_bits, or as whitecap_uniform, whitecap_normal or
 * whitecap_log_normal values in f32 or f64. A normal value is the quantile at the middle of the coordinate's cell, so
 * it is finite even for point 0. The parameters must be single numbers. There is no state: a captured fill writes the
 * same block at each replay.
 */
WHITECAP_API whitecap_status whitecap_sobol_fill(whitecap_context* context, const whitecap_sobol* sobol,
                                                 const whitecap_distribution* distribution, void* output,
                                                 const whitecap_sobol_block* block, whitecap_stream stream);

/**
 * Writes 64 direction numbers for each of so many dimensions to host memory, for <whitecap/device/sobol.hpp>. The
 * 32-bit sequence's are the high halves of the first 32.
 */
WHITECAP_API whitecap_status whitecap_sobol_directions(int first_dimension, int dimensions, uint64_t* directions);

/** The size of a table of so many dimensions. */
WHITECAP_API size_t whitecap_sobol_table_bytes(int dimensions);

/**
 * Writes a table for a sequence with other direction numbers, given as by whitecap_sobol_directions. Point 0 is
 * `shifts`, one for each dimension, or 0 if that is NULL. All three arrays are in host memory.
 */
WHITECAP_API whitecap_status whitecap_sobol_make_table(int dimensions, const uint64_t* directions,
                                                       const uint64_t* shifts, void* table);

#ifdef __cplusplus
}
#endif
#endif

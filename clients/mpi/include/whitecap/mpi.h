/*
 * Transforms, random fills and random fields of arrays that are spread over the ranks of an MPI communicator.
 *
 * Every call is collective but whitecap_mpi_propose, whitecap_mpi_last_error and the two that describe a plan. A
 * failure on any rank gives every rank the same status and message. Link whitecap_mpi.
 */
#ifndef WHITECAP_MPI_H
#define WHITECAP_MPI_H

#include <mpi.h>

#include "whitecap/fusion.h"
#include "whitecap/random.h"

#ifdef __cplusplus
extern "C" {
#endif

/** One rank's part of a 2D or 3D array, stored densely. A box with a length of 0 is empty. */
typedef struct whitecap_mpi_box {
  int64_t start[3];
  int64_t length[3];
} whitecap_mpi_box;

/** How whitecap_mpi_propose cuts an array. In 2D, pencils are slabs. */
typedef enum whitecap_mpi_split WHITECAP_INT {
  WHITECAP_MPI_SLABS = 0,             /**< Along axis 0. */
  WHITECAP_MPI_PENCILS = 1,           /**< Along axes 0 and 1. */
  WHITECAP_MPI_TRANSPOSED_SLABS = 2,  /**< Along axis 1: where a transform of slabs ends, after one exchange. */
  WHITECAP_MPI_TRANSPOSED_PENCILS = 3 /**< Along axes 1 and 2: where a transform of pencils ends, after two. */
} whitecap_mpi_split;

/** Which memory MPI is given. Ranks may differ in it. */
typedef enum whitecap_mpi_transport WHITECAP_INT {
  WHITECAP_MPI_AUTOMATIC = 0,     /**< The device's on the CPU, or if Open MPI says it can reach it; else the host's. */
  WHITECAP_MPI_DEVICE_MEMORY = 1, /**< For any MPI that is GPU-aware. */
  WHITECAP_MPI_HOST_MEMORY = 2    /**< Each exchange goes through two pinned buffers. */
} whitecap_mpi_transport;

/** Where one side of a transform lies on this rank. */
typedef struct whitecap_mpi_layout {
  whitecap_mpi_box box;
  int order[3]; /**< The axes in memory from slowest to fastest, the same on every rank. All zeros is row-major. */
} whitecap_mpi_layout;

/**
 * A transform over all axes of an array. Zero the struct, then set what you need. Each side's boxes must cover its
 * array exactly once. The complex side of a real transform has n / 2 + 1 elements along the last axis.
 */
typedef struct whitecap_mpi_problem {
  whitecap_kind kind;           /**< C2C, R2C or C2R. */
  whitecap_precision precision; /**< F32 or F64. */
  int rank;                     /**< The number of axes, 2 or 3. */
  int64_t shape[3];             /**< For a real transform, the real array's. */
  whitecap_mpi_layout input;
  whitecap_mpi_layout output;
  int in_place; /**< Nonzero: input and output may be one buffer, with room for the larger. */
  whitecap_mpi_transport transport;
} whitecap_mpi_problem;

/** A distributed transform with its buffers. It runs one execution at a time. */
typedef struct whitecap_mpi_plan whitecap_mpi_plan;

/** A sentence on this thread's latest failure in whitecap_mpi, valid until its next one. */
WHITECAP_API const char* whitecap_mpi_last_error(void);

/** The calling rank's box in an even split of an array with `rank` axes. Needs no communication. */
WHITECAP_API whitecap_status whitecap_mpi_propose(MPI_Comm communicator, int rank, const int64_t* shape,
                                                  whitecap_mpi_split split, whitecap_mpi_box* box);

/** Plans, compiles and allocates. The plan keeps a duplicate of the communicator. */
WHITECAP_API whitecap_status whitecap_mpi_plan_create(whitecap_context* context, MPI_Comm communicator,
                                                      const whitecap_mpi_problem* problem, whitecap_mpi_plan** plan);

/** A plan for the 2D or 3D field that whitecap_plan_field gives on one device, whatever the number of ranks. */
WHITECAP_API whitecap_status whitecap_mpi_plan_field(whitecap_context* context, MPI_Comm communicator,
                                                     const whitecap_field* field, const whitecap_mpi_layout* output,
                                                     whitecap_mpi_transport transport, whitecap_mpi_plan** plan);

/** NULL is ignored. It may follow MPI_Finalize. */
WHITECAP_API whitecap_status whitecap_mpi_plan_destroy(whitecap_mpi_plan* plan);

/** This rank's steps as text, to be freed with whitecap_text_free. */
WHITECAP_API whitecap_status whitecap_mpi_plan_describe(const whitecap_mpi_plan* plan, char** text);

/** The device memory that the plan holds on this rank, and the pinned host memory. */
WHITECAP_API whitecap_status whitecap_mpi_plan_memory(const whitecap_mpi_plan* plan, size_t* device_bytes,
                                                      size_t* host_bytes);

/**
 * Transforms after the stream's earlier work, multiplies by `scale`, and returns when the output is complete. A
 * separate input is preserved. The pointer of an empty box may be NULL. Only C2C plans read the direction.
 */
WHITECAP_API whitecap_status whitecap_mpi_execute(whitecap_mpi_plan* plan, const void* input, void* output,
                                                  whitecap_direction direction, double scale, whitecap_stream stream);

/** Writes this rank's box of the field of a seed, and returns when it is complete. */
WHITECAP_API whitecap_status whitecap_mpi_execute_field(whitecap_mpi_plan* plan, uint64_t seed, void* output,
                                                        whitecap_stream stream);

/**
 * Queues this rank's box of the values that one whitecap_random_fill of the whole row-major array would give, and
 * advances the generator past the whole array. The ranks' generators must be in the same state. Boxes may overlap, as
 * halos do. A failed call consumes nothing on any rank.
 */
WHITECAP_API whitecap_status whitecap_mpi_random_fill(whitecap_generator* generator, MPI_Comm communicator,
                                                      const whitecap_distribution* distribution, int rank,
                                                      const int64_t* shape, const whitecap_mpi_layout* layout,
                                                      void* output, whitecap_stream stream);

#ifdef __cplusplus
}
#endif
#endif

/* Statuses, contexts, device memory and streams: what transforms and generators share. */
#ifndef WHITECAP_CONTEXT_H
#define WHITECAP_CONTEXT_H

#include <stddef.h>
#include <stdint.h>

#define WHITECAP_API __attribute__((visibility("default")))

/* A C caller may put any int in an enumeration. C++ can read that, and refuse it, only if the type is fixed. */
#ifdef __cplusplus
#define WHITECAP_INT : int
#else
#define WHITECAP_INT
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** What every call returns. After a failure, whitecap_last_error() names the cause. */
typedef enum whitecap_status WHITECAP_INT {
  WHITECAP_SUCCESS = 0,
  WHITECAP_INVALID_ARGUMENT = 1, /**< Nothing was written. */
  WHITECAP_LIMIT_EXCEEDED = 2,   /**< Past a stated limit, or past the workspace limit. */
  WHITECAP_OUT_OF_MEMORY = 3,
  WHITECAP_UNAVAILABLE = 4, /**< The device, its driver or its compiler is missing. */
  WHITECAP_COMPILE_ERROR = 5,
  WHITECAP_DEVICE_ERROR = 6,
  WHITECAP_INTERNAL_ERROR = 7
} whitecap_status;

/** How real numbers are stored. Arithmetic on the 16-bit types is done in f32. */
typedef enum whitecap_precision WHITECAP_INT {
  WHITECAP_F32 = 0,
  WHITECAP_F64 = 1,
  WHITECAP_F16 = 2,
  WHITECAP_BF16 = 3
} whitecap_precision;

/** A device with its kernel cache and workspace. Any number of threads may share one. */
typedef struct whitecap_context whitecap_context;

/** A hipStream_t or cudaStream_t; NULL is the default stream. The CPU device finishes work before it returns. */
typedef void* whitecap_stream;

/** The library's version, such as "0.2.0". */
WHITECAP_API const char* whitecap_version(void);

/** A sentence on this thread's latest failure, valid until its next one. */
WHITECAP_API const char* whitecap_last_error(void);

/** Devices, compilers and the cache as text, with the reason for each unavailable back end. */
WHITECAP_API whitecap_status whitecap_info(char** text);

/** Frees text that the library returned. */
WHITECAP_API void whitecap_text_free(char* text);

/** Opens "cpu", "cuda:N" or "hip:N". NULL takes WHITECAP_DEVICE, else a GPU if there is one, else the CPU.
 * "cuda:current" works in the thread's current CUDA context, for programs that make their own. */
WHITECAP_API whitecap_status whitecap_context_create(const char* device, whitecap_context** context);

/** Releases the handle. Plans and generators made from it stay usable. NULL is ignored. */
WHITECAP_API whitecap_status whitecap_context_destroy(whitecap_context* context);

/** The device in the form that whitecap_context_create takes, such as "cuda:0". */
WHITECAP_API const char* whitecap_context_device(const whitecap_context* context);

/** The device's product name, such as "NVIDIA H200". */
WHITECAP_API const char* whitecap_context_device_name(const whitecap_context* context);

/** Caps the workspace of plans made from now on. Batches are cut to fit. */
WHITECAP_API whitecap_status whitecap_context_set_workspace_limit(whitecap_context* context, size_t bytes);

/** The most host threads that one call takes. The default is WHITECAP_THREADS, else 0, which is every core. */
WHITECAP_API whitecap_status whitecap_context_set_threads(whitecap_context* context, int threads);

/** Lets the context keep up to so many bytes of the kernels and tables that captured graphs use, until it ends. It must
 * then outlive those graphs. CUDA launches a graph that owns nothing about 2 microseconds sooner. The default is 0. */
WHITECAP_API whitecap_status whitecap_context_keep_for_graphs(whitecap_context* context, size_t bytes);

/** Gives back idle workspace, the tables and kernels that no plan or graph uses, and the host's free heap. */
WHITECAP_API whitecap_status whitecap_context_trim(whitecap_context* context);

/** The workspace that the context holds now, idle or in use. */
WHITECAP_API whitecap_status whitecap_context_workspace_held(const whitecap_context* context, size_t* bytes);

/** A stream-ordered allocator, such as a framework's memory pool. Any thread may call it. */
typedef struct whitecap_allocator {
  /** Device memory aligned to 16 bytes, for work about to be queued on the stream; NULL if there is none. */
  void* (*allocate)(void* user, size_t bytes, whitecap_stream stream);
  /** Called once that work is queued, which may be before it has run. */
  void (*release)(void* user, void* pointer, size_t bytes, whitecap_stream stream);
  void* user;
  /** Not 0 if it also serves a stream that is capturing a graph, as cudaMallocAsync and PyTorch's allocator do. */
  int during_capture;
} whitecap_allocator;

/** Takes each execution's workspace from an allocator. NULL restores the pool. */
WHITECAP_API whitecap_status whitecap_context_set_allocator(whitecap_context* context,
                                                            const whitecap_allocator* allocator);

/** Device memory, for callers with no GPU runtime of their own. */
WHITECAP_API whitecap_status whitecap_malloc(whitecap_context* context, size_t bytes, void** pointer);

/** Frees memory from whitecap_malloc, after all queued work. NULL is ignored. */
WHITECAP_API whitecap_status whitecap_free(whitecap_context* context, void* pointer);

/** Pinned host memory, which the device copies to and from at full speed. */
WHITECAP_API whitecap_status whitecap_malloc_host(whitecap_context* context, size_t bytes, void** pointer);

/** Frees memory from whitecap_malloc_host. NULL is ignored. */
WHITECAP_API whitecap_status whitecap_free_host(whitecap_context* context, void* pointer);

/** Copies between any of host and device memory after the stream's earlier work, and waits for the copy. */
WHITECAP_API whitecap_status whitecap_copy(whitecap_context* context, void* destination, const void* source,
                                           size_t bytes, whitecap_stream stream);

/** A stream that is not ordered with the default one, for callers with no GPU runtime of their own. */
WHITECAP_API whitecap_status whitecap_stream_create(whitecap_context* context, whitecap_stream* stream);

/** Releases a stream from whitecap_stream_create. Work already queued still runs. NULL is ignored. */
WHITECAP_API whitecap_status whitecap_stream_destroy(whitecap_context* context, whitecap_stream stream);

/** Waits for a stream's work. It may be any stream of the context's device. */
WHITECAP_API whitecap_status whitecap_stream_synchronize(whitecap_context* context, whitecap_stream stream);

#ifdef __cplusplus
}
#endif
#endif

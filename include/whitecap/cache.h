/* The cache of compiled kernels on disk, which WHITECAP_CACHE_DIR places and WHITECAP_CACHE_MIB bounds. */
#ifndef WHITECAP_CACHE_H
#define WHITECAP_CACHE_H

#include "whitecap/fft.h"
#include "whitecap/random.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Its folder, contents and limit as a line of text, to be freed with whitecap_text_free. */
WHITECAP_API whitecap_status whitecap_cache_describe(char** text);

/** Deletes its kernels, and no other files. */
WHITECAP_API whitecap_status whitecap_cache_clear(void);

/**
 * Compiles a transform's kernels into the cache, for any pointers and no workspace limit. `target` is as
 * whitecap_info prints it, and then no device is needed; NULL is the default device's.
 */
WHITECAP_API whitecap_status whitecap_cache_add_transform(const whitecap_problem* problem, whitecap_placement placement,
                                                          const char* target);

/** The same for whitecap_random_fill, with a generator in the native ordering whose state is on the host. */
WHITECAP_API whitecap_status whitecap_cache_add_random(whitecap_engine engine,
                                                       const whitecap_distribution* distribution, const char* target);

#ifdef __cplusplus
}
#endif
#endif

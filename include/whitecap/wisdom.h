/* Tuning, which times the candidate plans of a transform or a pipeline, and wisdom, the text that keeps what it found.
 */
#ifndef WHITECAP_WISDOM_H
#define WHITECAP_WISDOM_H

#include "whitecap/fft.h"
#include "whitecap/fusion.h"
#include "whitecap/pipeline.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct whitecap_tuning {
  int improved;           /**< Whether a candidate clearly beat the default plan. */
  double default_seconds; /**< One execution of the default plan. */
  double seconds;         /**< One execution of what plans will now use. */
} whitecap_tuning;

/** Called on the tuning thread with a line on what step 1, 2 and so on up to `steps` found. */
typedef void (*whitecap_progress)(void* user, int step, int steps, const char* finding);

/**
 * Tunes one placement of a problem on arrays of its own, even if wisdom covers it. The result goes into the context's
 * wisdom, for plans made from now on, and into its file. If that file cannot be added to, the call fails and only the
 * context keeps the result. `progress` and `result` may be NULL.
 */
WHITECAP_API whitecap_status whitecap_tune(whitecap_context* context, const whitecap_problem* problem,
                                           whitecap_placement placement, whitecap_progress progress, void* user,
                                           whitecap_tuning* result);

/** The same for the plans that whitecap_pipeline_plan_create makes of this pipeline and these strides. */
WHITECAP_API whitecap_status whitecap_tune_pipeline(whitecap_context* context, const whitecap_pipeline* pipeline,
                                                    const int64_t* const* strides, whitecap_progress progress,
                                                    void* user, whitecap_tuning* result);

/** The same for the plans that whitecap_plan_convolution makes. */
WHITECAP_API whitecap_status whitecap_tune_convolution(whitecap_context* context,
                                                       const whitecap_convolution* convolution,
                                                       whitecap_progress progress, void* user, whitecap_tuning* result);

/** The path of the context's wisdom file, or "" if it has none, to be freed with whitecap_text_free. */
WHITECAP_API whitecap_status whitecap_wisdom_file(const whitecap_context* context, char** path);

/** All of the context's wisdom, other devices' included, to be freed with whitecap_text_free. */
WHITECAP_API whitecap_status whitecap_wisdom_export(const whitecap_context* context, char** text);

/** Adds wisdom to the context, replacing entries for the same problems. A damaged text adds nothing. */
WHITECAP_API whitecap_status whitecap_wisdom_import(whitecap_context* context, const char* text);

/** As whitecap_wisdom_import, from a file. */
WHITECAP_API whitecap_status whitecap_wisdom_load(whitecap_context* context, const char* path);

/** Merges the context's wisdom into a file; NULL is its own. A damaged or foreign file is an error, and stays. */
WHITECAP_API whitecap_status whitecap_wisdom_save(whitecap_context* context, const char* path);

#ifdef __cplusplus
}
#endif
#endif

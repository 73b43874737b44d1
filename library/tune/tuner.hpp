// Tunes transforms and pipelines, and keeps what it finds as wisdom.
#pragma once

#include "library/fft/wisdom_store.hpp"
#include "library/tune/contest.hpp"

namespace whitecap::library {

Entrants entrants_of(const plan::Problem& problem, const kernels::Target& target, const plan::Request& request);
Entrants entrants_of(const PipelineProblem& problem, const kernels::Target& target);

/// Both measure a problem and add the result to the context's wisdom and its file, if it has one. If that file cannot
/// take it, the context keeps the result and they throw.
Tuning tune(Context& context, const plan::Problem& problem, bool in_place, const Progress& progress);
Tuning tune(Context& context, const PipelineProblem& problem, const Progress& progress);

/// For WHITECAP_TUNE: tunes each placement that wisdom does not cover. A lack of memory or of a file is only logged.
void tune_if_new(Context& context, const plan::Problem& problem);

}  // namespace whitecap::library

// The CPU's vector loops for the laws that are ratios of gamma values. They take every gamma value's first try, and
// leave a value to the law itself if one might have been rejected.
#pragma once

#include "whitecap/device/ratios.hpp"

namespace whitecap::rng {

/// Consecutive values, at most cpu_run of them.
struct RatioRun {
  const u32* words;
  int words_each;
  Site first;
  u64 count;
  double* values;
  u64* doubts;  ///< Not 0 where the value is still to be drawn.
};

void guess_ratios(const BetaLaw& law, const RatioRun& run);
void guess_ratios(const StudentTLaw& law, const RatioRun& run);
void guess_ratios(const FisherFLaw& law, const RatioRun& run);

}  // namespace whitecap::rng

// Checks the pointers of one execution against its problem, its device and each other.
#pragma once

#include "library/runtime/submission.hpp"
#include "plan/problem/problem.hpp"
#include "whitecap/fft.h"

namespace whitecap::library {

/// A problem with the extents that every execution needs.
struct Layout {
  explicit Layout(plan::Problem valid);

  plan::Problem problem;
  bool empty;  ///< Whether the batch is.
  kernels::Scalar input_scalar;
  plan::Span input;
  plan::Span output;
};

/// Whether the bytes around two pointers meet.
inline bool overlap(const void* a, plan::Span around_a, const void* b, plan::Span around_b) {
  const std::intptr_t apart = reinterpret_cast<std::intptr_t>(a) - reinterpret_cast<std::intptr_t>(b);
  return apart + around_a.begin < around_b.end && around_b.begin < apart + around_a.end;
}

bool runs_in_place(const plan::Problem& problem, const whitecap_execution& execution);

/// Throws std::invalid_argument for a pointer that is null, misaligned or out of reach, or for a forbidden overlap.
void check_arrays(const Submission& submission, const Layout& layout, const whitecap_execution& execution);

/// The same for the caller's workspace, of which that many bytes will be used.
void check_workspace(const Submission& submission, const Layout& layout, const whitecap_execution& execution,
                     std::int64_t bytes);

/// Throws std::invalid_argument for a senseless direction, scale or count of threads.
void check_settings(const whitecap_execution& execution);

/// Throws std::invalid_argument unless a caller's workspace of that size is on the device and has the bytes needed.
void require_workspace(const Submission& submission, const void* workspace, std::size_t size, std::size_t needed);

}  // namespace whitecap::library

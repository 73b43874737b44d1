// Runs a case and judges what it did.
#pragma once

#include <string>

#include "tests/accuracy/case.hpp"
#include "tests/accuracy/executor.hpp"

namespace whitecap::accuracy {

/// Transforms row-major values, batch axes first, twice. The gaps and margins of the arrays hold NaNs. Throws if
/// anything but the output changes, or if the second run differs from the first by a bit.
Signal run(const Executor& executor, const Case& test, const Signal& input);

/// Values that the case's precision holds exactly. A zero stride repeats them.
Signal make_input(const Case& test);

struct Verdict {
  std::string fault;  ///< Empty if the case passed.
  bool refused = false;
  double relative = 0;  ///< As fractions of their bounds.
  double largest = 0;
};

Verdict verify(const Executor& executor, const Case& test);

}  // namespace whitecap::accuracy

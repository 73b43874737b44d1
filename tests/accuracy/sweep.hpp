// Runs many cases on all cores, and reports their failures by cause.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/accuracy/case.hpp"

namespace whitecap::accuracy {

enum class Refusals : std::uint8_t {
  under_a_limit,  ///< A case with a workspace limit may be refused; no other may.
  any,
};

/// Adds a failure to the running test for each cause, with the smallest cases that show it, and one if most cases
/// are refused. Prints the worst errors.
void expect_accurate(const std::vector<Case>& cases, Refusals allowed = Refusals::under_a_limit);

/// Each of the lines on each of the executor's targets.
std::vector<Case> on_every_target(const std::vector<std::string>& lines);

struct Range {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

/// What an environment variable says, as in "1..1024", or else `usual`.
Range range_from_environment(const char* variable, Range usual);

/// Makes a crash print the case that its thread was running.
void name_cases_that_crash();

}  // namespace whitecap::accuracy

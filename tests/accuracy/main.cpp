// Runs the tests, or else the cases whose lines are its arguments.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>

#include "tests/accuracy/sweep.hpp"
#include "tests/accuracy/verify.hpp"

namespace whitecap::accuracy {
namespace {

bool run_alone(const char* line) try {
  const Case test = parse_case(line);
  std::puts(to_string(test).c_str());
  std::fputs(executor().describe(test).c_str(), stdout);
  const Verdict verdict = verify(executor(), test);
  std::printf("%.3g of the relative bound, %.3g of the largest: %s\n", verdict.relative, verdict.largest,
              verdict.fault.empty() ? "passed" : verdict.fault.c_str());
  return verdict.fault.empty();
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return false;
}

}  // namespace
}  // namespace whitecap::accuracy

int main(int count, char** arguments) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  testing::InitGoogleTest(&count, arguments);
  whitecap::accuracy::name_cases_that_crash();
  if (count == 1) return RUN_ALL_TESTS();
  return std::count_if(arguments + 1, arguments + count, whitecap::accuracy::run_alone) == count - 1 ? 0 : 1;
}

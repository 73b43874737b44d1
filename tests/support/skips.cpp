// Lets ctest see the tests that GoogleTest skips, which would otherwise count as passed.
//
// They are written to the file WHITECAP_SKIPS, which ctest prints at its end. A run in which nothing else happens exits
// with the status by which ctest knows a skipped entry.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

namespace {

constexpr int skipped_status = 77;

class SkipRecorder : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    if (file_ == nullptr || !test.result()->Skipped()) return;
    const std::string reason = test.result()->GetTestPartResult(0).message();
    std::ofstream(file_, std::ios::app) << test.test_suite_name() << "." << test.name() << ": "
                                        << reason.substr(0, reason.find('\n')) << "\n";
  }

  void OnTestProgramEnd(const testing::UnitTest& tests) override {
    if (file_ != nullptr && tests.Passed() && tests.successful_test_count() == 0) std::exit(skipped_status);
  }

  const char* file_ = std::getenv("WHITECAP_SKIPS");
};

[[maybe_unused]] const bool registered = [] {
  testing::UnitTest::GetInstance()->listeners().Append(new SkipRecorder);
  return true;
}();

}  // namespace

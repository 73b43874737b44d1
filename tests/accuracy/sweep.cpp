// Runs many cases on all cores, and reports their failures by cause.
#include "tests/accuracy/sweep.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <map>
#include <regex>

#include "kernels/support/workers.hpp"
#include "tests/accuracy/verify.hpp"

namespace whitecap::accuracy {
namespace {

thread_local std::string last_words;

std::vector<Verdict> verify_all(const std::vector<Case>& cases) {
  std::vector<Verdict> verdicts(cases.size());
  std::atomic<std::size_t> next = 0;
  kernels::parallel_for(kernels::core_count(), 1, [&](std::int64_t, std::int64_t) {
    for (std::size_t i = 0; (i = next++) < cases.size();) {
      last_words = "crashed in '" + to_string(cases[i]) + "'\n";
      verdicts[i] = verify(executor(), cases[i]);
    }
    last_words.clear();
  });
  return verdicts;
}

void report_failures(const std::vector<Case>& cases, const std::vector<Verdict>& verdicts,
                     std::vector<std::size_t> failed) {
  std::ranges::stable_sort(
      failed, {}, [&](std::size_t i) { return reference::product(Layout(cases[i].problem, End::input).lengths); });
  std::map<std::string, std::vector<std::size_t>> causes;
  const std::regex numbers("-?[0-9][0-9.]*");
  for (const std::size_t i : failed) causes[std::regex_replace(verdicts[i].fault, numbers, "#")].push_back(i);
  for (const auto& [cause, members] : causes) {
    constexpr std::size_t shown = 5;
    std::string text = std::to_string(members.size()) + " of " + std::to_string(cases.size()) +
                       " cases fail alike. To run one alone, give its line to this program.";
    for (const std::size_t i : std::span(members).first(std::min(shown, members.size()))) {
      text += "\n  '" + to_string(cases[i]) + "'\n      " + verdicts[i].fault;
    }
    ADD_FAILURE() << text;
  }
}

}  // namespace

void expect_accurate(const std::vector<Case>& cases, Refusals allowed) {
  ASSERT_FALSE(cases.empty());
  const std::vector<Verdict> verdicts = verify_all(cases);
  std::vector<std::size_t> failed;
  std::size_t refused = 0;
  Verdict worst;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Verdict& verdict = verdicts[i];
    if (verdict.refused && (allowed == Refusals::any || cases[i].workspace_limit != INT64_MAX)) {
      ++refused;
    } else if (!verdict.fault.empty()) {
      failed.push_back(i);
    } else {
      worst = {.relative = std::max(worst.relative, verdict.relative),
               .largest = std::max(worst.largest, verdict.largest)};
    }
  }
  std::printf("%zu cases passed, %zu were refused; at worst %.2f of the relative bound and %.2f of the largest\n",
              cases.size() - refused - failed.size(), refused, worst.relative, worst.largest);
  report_failures(cases, verdicts, failed);
  EXPECT_LT(refused, allowed == Refusals::any ? cases.size() : cases.size() / 2 + 1);
}

std::vector<Case> on_every_target(const std::vector<std::string>& lines) {
  std::vector<Case> cases;
  for (const std::string& line : lines) {
    for (const std::string& target : executor().targets()) cases.emplace_back(parse_case(line)).target = target;
  }
  return cases;
}

Range range_from_environment(const char* variable, Range usual) {
  const char* text = std::getenv(variable);
  if (text != nullptr && std::sscanf(text, "%" SCNd64 "..%" SCNd64, &usual.first, &usual.last) != 2) {
    throw std::invalid_argument(std::string(variable) + " is '" + text + "', not a range like 1..1024");
  }
  return usual;
}

void name_cases_that_crash() {
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT}) {
    std::signal(number, [](int caught) {
      std::ignore = write(STDERR_FILENO, last_words.data(), last_words.size());
      std::signal(caught, SIG_DFL);
      std::raise(caught);
    });
  }
}

}  // namespace whitecap::accuracy

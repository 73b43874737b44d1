// whitecap check: the self-test, a line for each check as it runs.
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <memory>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/self_test.hpp"

namespace whitecap::cli {
namespace {

Outcome outcome_of(const Check& check, const Context& context) {
  try {
    return check.run(context);
  } catch (const Error& error) {
    return {false, error.what()};
  }
}

void run(const std::string& device) {
  // Each case runs once, which would otherwise try only the GPU's interpreter and none of its compiled kernels.
  setenv("WHITECAP_COMPILE", "wait", /*overwrite=*/0);
  const Context context(device);
  std::cout << "Whitecap " << whitecap_version() << " on " << context.device() << ", " << context.device_name() << '\n';
  std::vector<Check> checks;
  for (const auto group : {transform_checks, fusion_checks, generator_checks, sampling_checks}) {
    std::ranges::move(group(), std::back_inserter(checks));
  }

  std::size_t passed = 0;
  std::size_t skipped = 0;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    std::cout << std::right << std::setw(3) << i + 1 << '/' << checks.size() << "  " << std::left << std::setw(36)
              << checks[i].name << std::flush;
    const Outcome outcome = outcome_of(checks[i], context);
    std::cout << (outcome.passed ? "ok      " : outcome.skipped ? "skipped " : "FAILED  ") << outcome.detail << '\n';
    if (outcome.passed) ++passed;
    if (outcome.skipped) ++skipped;
  }
  const std::size_t failed = checks.size() - passed - skipped;
  std::cout << passed << " passed, " << failed << " failed";
  if (skipped > 0) std::cout << ", " << skipped << " skipped";
  std::cout << std::endl;
  if (failed > 0) throw std::runtime_error("the self-test failed");
}

}  // namespace

void add_check_command(CLI::App& app) {
  const auto device = std::make_shared<std::string>();
  CLI::App& command =
      *app.add_subcommand("check", "Test the accuracy of transforms, fused plans and generators on this machine");
  clients::add_device_option(command, *device);
  command.callback([device] { run(*device); });
}

}  // namespace whitecap::cli

// whitecap tune: times a transform's candidate plans, and keeps a clear win as wisdom.
#include <iomanip>
#include <iostream>
#include <memory>
#include <optional>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/commands/problem_options.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::cli {
namespace {

struct Options : ProblemOptions {
  std::string device;
  std::optional<std::size_t> workspace_limit;
};

void run(const Options& options) {
  const Problem problem = options.problem();
  const Context context(options.device);
  if (options.workspace_limit) context.set_workspace_limit(*options.workspace_limit);
  // This refuses a senseless problem, and then a file that could not keep the result, before the wait.
  if (Plan(context, problem).facts(options.placement()).passes == 0)
    throw std::invalid_argument("an empty batch has nothing to tune");
  const std::string file = wisdom_file(context);
  if (!file.empty()) save_wisdom(context);

  std::cerr << "Tuning on " << context.device() << ", " << context.device_name() << '\n';
  const whitecap_tuning result =
      tune(context, problem, options.placement(), [](int step, int steps, const std::string& finding) {
        std::cerr << '[' << step << '/' << steps << "] " << finding << '\n';
      });
  std::cout << Plan(context, problem).describe(options.placement()) << std::fixed << std::setprecision(1);
  if (result.seconds == 0) {
    std::cout << "The CPU has one plan for each transform, so there is nothing to tune.\n";
    return;
  }
  if (result.improved != 0) {
    std::cout << "Tuned: " << 1e6 * result.seconds << " us, against " << 1e6 * result.default_seconds
              << " us for the default plan.\n";
  } else {
    std::cout << "The default plan stays: nothing clearly beat its " << 1e6 * result.seconds << " us.\n";
  }
  std::cout << (file.empty() ? "Not kept: there is no wisdom file" : "Kept in " + file) << '\n';
}

}  // namespace

void add_tune_command(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand("tune", "Time a transform's candidate plans, and keep a clear win as wisdom");
  options->add_to(command);
  clients::add_device_option(command, options->device);
  command.add_option("--workspace-limit", options->workspace_limit, "In bytes, as the program's context sets it")
      ->transform(clients::decimal<std::size_t>());
  command.callback([options] { run(*options); });
}

}  // namespace whitecap::cli

// whitecap plan: the passes of a transform, on this machine's device or on any target.
#include <iostream>
#include <memory>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/commands/problem_options.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::cli {
namespace {

struct Options : ProblemOptions {
  std::string target;
  bool steps = false;
  bool ir = false;
  bool source = false;
  bool compile = false;
};

void run(const Options& options) {
  const Problem problem = options.problem();
  const unsigned flags = (options.steps ? WHITECAP_EXPLAIN_STEPS : 0) | (options.ir ? WHITECAP_EXPLAIN_IR : 0) |
                         (options.source ? WHITECAP_EXPLAIN_SOURCE : 0) |
                         (options.compile ? WHITECAP_EXPLAIN_COMPILE : 0);
  std::cout << explain(problem.view(), options.target, options.placement(), flags);
}

}  // namespace

void add_plan_command(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand("plan", "Show the passes of a transform");
  options->add_to(command);
  command.add_option("--target", options->target, "Such as sm_90, gfx942 or cpu; by default this machine's device");
  command.add_flag("--steps", options->steps, "Print each pass's digits, addresses and steps");
  command.add_flag("--ir", options->ir, "Print each kernel's program, before it becomes source");
  command.add_flag("--source", options->source, "Print each kernel's source");
  command.add_flag("--compile", options->compile, "Compile each kernel; print its registers, spills and shared memory");
  command.callback([options] { run(*options); });
}

}  // namespace whitecap::cli

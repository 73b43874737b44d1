// whitecap plan: the passes of a transform, on this machine's device or on any target.
#include <iostream>
#include <memory>

#include "clients/cli/commands/commands.hpp"
#include "clients/common/transform.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::cli {
namespace {

struct Options {
  clients::Transform transform;
  std::string shape;
  std::string target;
  bool in_place = false;
  bool overwrite_input = false;
  bool source = false;
  bool compile = false;
};

void run(const Options& options) {
  clients::Transform transform = options.transform;
  transform.shape = clients::parse_shape(options.shape);
  const whitecap_placement placement = options.in_place ? WHITECAP_IN_PLACE : WHITECAP_OUT_OF_PLACE;
  Problem problem = clients::dense_problem(transform, placement);
  if (options.overwrite_input) problem.flags |= WHITECAP_OVERWRITE_INPUT;
  const unsigned flags =
      (options.source ? WHITECAP_EXPLAIN_SOURCE : 0) | (options.compile ? WHITECAP_EXPLAIN_COMPILE : 0);
  std::cout << explain(problem.view(), options.target, placement, flags);
}

}  // namespace

void add_plan_command(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  clients::Transform& transform = options->transform;
  CLI::App& command = *app.add_subcommand("plan", "Show the passes of a transform");
  clients::add_choice(command, "kind", transform.kind, clients::kind_names, "Complex, real forward or real inverse")
      ->required();
  clients::add_choice(command, "precision", transform.precision, clients::precision_names, "Of the data")->required();
  command.add_option("shape", options->shape, "Row-major lengths, as in 128x128x128; of the real side")->required();
  command.add_option("--batch", transform.batch, "The number of transforms")
      ->transform(clients::decimal<std::int64_t>(0));
  command.add_option("--target", options->target, "Such as sm_90, gfx942 or cpu; by default this machine's device");
  command.add_flag("--in-place", options->in_place, "The output replaces the input; rows of real data are padded");
  command.add_flag("--overwrite-input", options->overwrite_input, "The input may serve as scratch");
  command.add_flag("--source", options->source, "Print each kernel's source");
  command.add_flag("--compile", options->compile, "Compile each kernel; print its registers, spills and shared memory");
  command.callback([options] { run(*options); });
}

}  // namespace whitecap::cli

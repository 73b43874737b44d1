// whitecap cache: shows, clears and pre-fills the cache of compiled kernels.
#include <iostream>
#include <memory>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/commands/problem_options.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::cli {
namespace {

struct Options {
  clients::Transform transform;
  std::vector<std::string> shapes;
  whitecap_engine engine = WHITECAP_PHILOX;
  std::string target;

  [[nodiscard]] const char* target_or_null() const { return target.empty() ? nullptr : target.c_str(); }
};

void fill_transforms(const Options& options) {
  clients::Transform transform = options.transform;
  for (const std::string& shape : options.shapes) {
    transform.shape = clients::parse_shape(shape);
    for (const whitecap_placement placement : {WHITECAP_OUT_OF_PLACE, WHITECAP_IN_PLACE}) {
      const Problem problem = clients::dense_problem(transform, placement);
      const whitecap_problem view = problem.view();
      check(whitecap_cache_add_transform(&view, placement, options.target_or_null()));
    }
  }
}

void fill_random(const Options& options) {
  std::vector distributions{whitecap_bits(WHITECAP_TYPE_U32), whitecap_bits(WHITECAP_TYPE_U64)};
  for (const whitecap_type type : {WHITECAP_TYPE_F32, WHITECAP_TYPE_F64}) {
    distributions.insert(distributions.end(),
                         {whitecap_uniform(type, 0, 1, WHITECAP_CLOSED_OPEN), whitecap_normal(type, 0, 1)});
  }
  for (const whitecap_distribution& distribution : distributions) {
    check(whitecap_cache_add_random(options.engine, &distribution, options.target_or_null()));
  }
}

}  // namespace

void add_cache_command(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand("cache", "Show, clear or pre-fill the cache of compiled kernels");
  command.require_subcommand(0, 1);
  // This one runs after any subcommand's.
  command.callback([] { std::cout << text_of(whitecap_cache_describe) << '\n'; });
  command.add_subcommand("show", "Show its folder and size");
  command.add_subcommand("clear", "Delete its kernels")->callback([] { check(whitecap_cache_clear()); });

  CLI::App& fill = *command.add_subcommand("fill", "Compile transforms into it, both in and out of place");
  add_transform_options(fill, options->transform);
  fill.add_option("shapes", options->shapes, shape_help)->required();
  fill.callback([options] { fill_transforms(*options); });

  CLI::App& random =
      *command.add_subcommand("fill-random", "Compile 32-bit and 64-bit words, uniforms and normals into it");
  clients::add_choice(random, "--engine", options->engine, clients::engine_names, "philox by default");
  random.callback([options] { fill_random(*options); });

  for (CLI::App* filler : {&fill, &random}) {
    filler->add_option("--target", options->target,
                       "As whitecap info prints it on a node with the card; by default this machine's device");
  }
}

}  // namespace whitecap::cli

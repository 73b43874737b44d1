// What the subcommands of `whitecap rand` share.
#pragma once

#include <functional>
#include <memory>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/npy.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::cli {

struct RandOptions {
  std::string output;
  std::string shape;
  std::string type;
  std::string device;
  whitecap_generator_state state = {};
};

/// A subcommand with an output, a shape, a device and a seed. The first of `types` is the default.
CLI::App& add_rand_subcommand(CLI::App& rand, const std::string& name, const std::string& description,
                              const std::vector<std::string>& types, RandOptions& options);

/// Engine, stream and offset.
void add_generator_options(CLI::App& command, RandOptions& options);

/// Queues so many items at an address on the device.
using Draw = std::function<void(void*, std::int64_t)>;

/// Draws in chunks, so that memory stays small. An item does not depend on how a request is cut.
void write_items(OutputFile& file, const Context& context, const std::string& type, std::size_t item_bytes,
                 std::int64_t count, const Draw& draw);

/// Sobol's points, choices, permutations and vectors.
void add_sampling_subcommands(CLI::App& rand);

}  // namespace whitecap::cli

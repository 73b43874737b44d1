// whitecap info: devices, compilers and the cache.
#include <iostream>

#include "clients/cli/commands/commands.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::cli {

void add_info_command(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("info", "List devices, compilers and the cache, and why a back end is missing");
  command.callback([] { std::cout << info(); });
}

}  // namespace whitecap::cli

// whitecap run: becomes the drop-in libraries' launcher, which reads the rest of the command line.
#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "clients/cli/commands/commands.hpp"
#include "whitecap/context.h"

namespace whitecap::cli {
namespace {

/// Beside the libwhitecap that this program has loaded. A string that the library owns tells which file that is.
std::string launcher_path() {
  Dl_info library{};
  dladdr(whitecap_version(), &library);
  return std::filesystem::canonical(library.dli_fname).parent_path() / "whitecap" / "dropin" / "whitecap-run";
}

}  // namespace

void add_run_command(CLI::App& app, char** end_of_arguments) {
  CLI::App& command =
      *app.add_subcommand("run", "Run PROGRAM ARGS... with Whitecap in place of cuFFT, cuRAND, hipFFT and hipRAND");
  // The remaining words are taken before the parser can read anything into them.
  command.preparse_callback([end_of_arguments](std::size_t remaining) {
    const std::string launcher = launcher_path();
    execv(launcher.c_str(), end_of_arguments - remaining - 1);
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(),
                            "cannot run " + launcher + ", which -DWHITECAP_DROPIN=ON builds");
  });
}

}  // namespace whitecap::cli

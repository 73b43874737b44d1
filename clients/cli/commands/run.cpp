// whitecap run: becomes a program, with the drop-in libraries preloaded.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "clients/cli/commands/commands.hpp"
#include "whitecap/context.h"

namespace whitecap::cli {
namespace {

namespace fs = std::filesystem;

/// Beside the libwhitecap that this program has loaded. A string that the library owns tells which file that is.
fs::path dropin_folder() {
  Dl_info library{};
  dladdr(whitecap_version(), &library);
  return fs::canonical(library.dli_fname).parent_path() / "whitecap" / "dropin";
}

/// The caller's own preloads stay first, as sanitizers and tracers need.
std::string preload_list() {
  const fs::path folder = dropin_folder();
  if (folder.string().find_first_of(" :") != std::string::npos) {
    throw std::runtime_error("LD_PRELOAD cannot name a path with a space or a colon: move Whitecap out of " +
                             folder.string());
  }
  const char* const inherited = std::getenv("LD_PRELOAD");
  std::string list = inherited == nullptr ? "" : inherited;
  for (const char* name : {"libcufft.so.12", "libcurand.so.10", "libhipfft.so.0", "libhiprand.so.1"}) {
    // The loader would only warn, and the program would run on the vendor's library.
    if (!fs::exists(folder / name)) {
      throw std::runtime_error((folder / name).string() + " is missing: build with -DWHITECAP_DROPIN=ON");
    }
    list += (list.empty() ? "" : ":") + (folder / name).string();
  }
  return list;
}

/// The words end with a null pointer, as main's do.
void run(char** words) {
  if (words[0] == nullptr) throw CLI::RequiredError("PROGRAM");
  if (setenv("LD_PRELOAD", preload_list().c_str(), 1) == 0) execvp(words[0], words);
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), std::string("cannot run ") + words[0]);
}

}  // namespace

void add_run_command(CLI::App& app, char** end_of_arguments) {
  CLI::App& command =
      *app.add_subcommand("run", "Run PROGRAM ARGS... with Whitecap in place of cuFFT, cuRAND, hipFFT and hipRAND");
  // The remaining words are the program's, so they are taken before the parser can read anything into them.
  command.preparse_callback([end_of_arguments](std::size_t remaining) {
    char** const words = end_of_arguments - remaining;
    const std::string_view first = remaining == 0 ? "" : words[0];
    if (first == "--") run(words + 1);
    if (!first.starts_with('-')) run(words);
  });
}

}  // namespace whitecap::cli

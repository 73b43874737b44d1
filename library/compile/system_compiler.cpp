// Compiles C++ for the CPU with the system's compiler, in a private temporary folder.
#include "library/compile/system_compiler.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include "library/support/errors.hpp"
#include "library/support/log.hpp"
#include "library/support/memo.hpp"

namespace whitecap::library {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void unavailable(const std::string& what, int error, const char* advice) {
  throw Error(WHITECAP_UNAVAILABLE, "cannot " + what + " (" + std::generic_category().message(error) + "): " + advice);
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    const fs::path parent = environment("TMPDIR").empty() ? "/tmp" : fs::absolute(environment("TMPDIR"));
    std::string name = parent / "whitecap-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) unavailable("write in " + parent.string(), errno, "set TMPDIR");
    path_ = name;
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  fs::path operator/(const char* name) const { return path_ / name; }

 private:
  fs::path path_;
};

/// Runs a command with its messages in a file. Its status is not read, as a caller that ignores SIGCHLD has none.
void run(std::vector<std::string> command, const fs::path& messages) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, messages.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    unavailable("run " + command[0], error, "a hook on the CPU needs a C++ compiler; install one or set WHITECAP_CXX");
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

Memo<std::string, NativeCode>& recent_code() {
  static auto* const memo = new Memo<std::string, NativeCode>(64, 16 << 20);  // Outlives callers' statics.
  return *memo;
}

}  // namespace

NativeCode::NativeCode(const std::string& text) {
  const Stopwatch watch;
  const TemporaryFolder folder;
  const fs::path source = folder / "hooks.cpp";
  const fs::path binary = folder / "hooks.so";
  const fs::path messages = folder / "messages";
  if (!(std::ofstream(source) << text << std::flush)) unavailable("write " + source.string(), errno, "set TMPDIR");
  const std::string compiler(environment("WHITECAP_CXX").empty() ? "c++" : environment("WHITECAP_CXX"));
  run({compiler, "-std=c++17", "-O2", "-ffp-contract=off", "-fno-math-errno", "-fPIC", "-shared", "-Wl,-z,defs",
       "-fvisibility-inlines-hidden", "-o", binary, source},
      messages);
  if (!fs::exists(binary)) {
    std::ifstream file(messages);
    std::string said(std::istreambuf_iterator<char>(file), {});
    said.erase(said.find_last_not_of('\n') + 1);
    throw Error(WHITECAP_COMPILE_ERROR, "cannot compile a hook with " + compiler + ": " + said);
  }
  void* const handle = dlopen(binary.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw Error(WHITECAP_UNAVAILABLE, "cannot load a hook (" + std::string(dlerror()) +  // NOLINT(*-mt-unsafe)
                                          "): set TMPDIR to a folder that may hold programs");
  }
  library_.reset(handle, dlclose);
  bytes_ = text.size() + fs::file_size(binary);
  log("compile hooks with %s: %ld ms", compiler.c_str(), watch.microseconds() / 1000);
}

void* NativeCode::symbol(const std::string& name) const { return dlsym(library_.get(), name.c_str()); }

std::shared_ptr<const NativeCode> compile_native(const std::string& text) {
  return recent_code().get(text, [&] { return std::make_shared<NativeCode>(text); });
}

void forget_native_code() { recent_code().clear(); }

}  // namespace whitecap::library

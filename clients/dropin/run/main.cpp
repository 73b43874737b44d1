// The launcher behind `whitecap run` and `python -m whitecap run`. It preloads the libraries that lie beside it.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "clients/dropin/common/library.hpp"
#include "clients/dropin/common/record.hpp"
#include "clients/dropin/run/report.hpp"

namespace whitecap::dropin {
namespace {

namespace fs = std::filesystem;

constexpr int failure = 1;
constexpr int misuse = 2;

constexpr const char* help = R"(Run a program with Whitecap in place of cuFFT, cuRAND, hipFFT and hipRAND
Usage: whitecap run [--report] [--] PROGRAM [ARGS...]

Options:
  -h,--help  Print this help message and exit
  --report   When the program ends, print what Whitecap ran, and what went to the vendor's library and why
)";

[[noreturn]] void fail(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

/// The caller's own preloads stay first, as sanitizers and tracers need.
std::string preload_list(const fs::path& folder) {
  if (folder.string().find_first_of(" :") != std::string::npos) {
    throw std::runtime_error("LD_PRELOAD cannot name a path with a space or a colon: move Whitecap out of " +
                             folder.string());
  }
  std::string list = environment("LD_PRELOAD");
  for (const char* name :
       {"libcufft.so.12", "libcufft.so.11", "libcurand.so.10", "libhipfft.so.0", "libhiprand.so.1"}) {
    // The loader would only warn, and the program would run on the vendor's library.
    if (!fs::exists(folder / name))
      throw std::runtime_error((folder / name).string() + " is missing: reinstall Whitecap");
    list += (list.empty() ? "" : ":") + (folder / name).string();
  }
  return list;
}

[[noreturn]] void become(char** words) {
  const std::string action = std::string("run ") + words[0];
  execvp(words[0], words);
  fail(action);
}

/// Runs the program as a child, and passes on the signals that other processes send. Returns waitpid's status.
int supervise(char** words) {
  sigset_t watched;
  sigset_t inherited;
  sigemptyset(&watched);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) sigaddset(&watched, number);
  sigprocmask(SIG_BLOCK, &watched, &inherited);
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0) fail("start a process");
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &inherited, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    become(words);
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    // The terminal's signals come from the kernel, and reach the child directly.
    if (sigwaitinfo(&watched, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code <= 0)
      kill(child, signal.si_signo);
  }
  return status;
}

/// Ends this process in the way that the child ended.
int imitate(int status) {
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  sigset_t none;
  sigemptyset(&none);
  std::signal(WTERMSIG(status), SIG_DFL);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

int run_and_report(char** words, const fs::path& folder) {
  std::error_code error;
  const fs::path temporary = fs::temp_directory_path(error);
  if (error) throw std::runtime_error("the report needs a folder in TMPDIR: " + error.message());
  std::string path = fs::absolute(temporary / "whitecap-report-XXXXXX");
  const int file = mkstemp(path.data());
  if (file < 0) fail("create " + path);
  close(file);
  setenv(report_variable, path.c_str(), 1);
  int status = 0;
  try {
    status = supervise(words);
  } catch (const std::system_error&) {
    // The program never started. Without the file there is no report.
    fs::remove(path);
    throw;
  }
  const std::string report = fs::exists(path) ? report_of(path, folder) : "";
  fs::remove(path);
  std::fputs(report.c_str(), stderr);
  return imitate(status);
}

int complain(const std::string& cause) {
  std::fprintf(stderr, "whitecap: %s\nAdd --help for the options.\n", cause.c_str());
  return misuse;
}

/// The words end with a null pointer, as main's do.
int run(char** words) {
  bool report = false;
  while (words[0] != nullptr && words[0][0] == '-') {
    const std::string option = *words++;
    if (option == "--") break;
    if (option == "-h" || option == "--help") return std::fputs(help, stdout) < 0 ? failure : 0;
    if (option != "--report") return complain("run has no option " + option);
    report = true;
  }
  if (words[0] == nullptr) return complain("PROGRAM is required");
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  setenv("WHITECAP_GRAPH_EDGES", "plain", 0);  // The program's own code may not know the other kind.
  setenv("LD_PRELOAD", preload_list(folder).c_str(), 1);
  // A program built with AddressSanitizer aborts behind any preload, in case that replaces malloc. These do not.
  setenv("ASAN_OPTIONS", ("verify_asan_link_order=0:" + environment("ASAN_OPTIONS")).c_str(), 1);
  if (report) return run_and_report(words, folder);
  become(words);
}

}  // namespace
}  // namespace whitecap::dropin

int main(int /*argc*/, char** argv) {
  try {
    return whitecap::dropin::run(argv + 1);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "whitecap: %s\n", error.what());
    return whitecap::dropin::failure;
  }
}

// What the library must know about the process around it: its environment, its forks and its memory.
#include "library/support/process.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>

#include "library/support/errors.hpp"
#include "library/support/text.hpp"

namespace whitecap::library {
namespace {

std::atomic<int> active_calls{0};
std::atomic<bool> forked_during_call{false};

[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
  if (active_calls > 0) forked_during_call = true;
});

}  // namespace

std::string_view environment(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

int environment_number(const char* name, int otherwise) {
  const std::string_view text = environment(name);
  const int number = text.empty() ? otherwise : whole_number(text);
  if (number < 0) throw std::invalid_argument(name + (" is \"" + std::string(text)) + "\", not a whole number");
  return number;
}

ActiveCall::ActiveCall() {
  if (forked_during_call) {
    throw Error(WHITECAP_UNAVAILABLE,
                "this process was forked while another thread was inside Whitecap; start workers with spawn or exec");
  }
  ++active_calls;
}

ActiveCall::~ActiveCall() { --active_calls; }

bool host_can_read(const void* address) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{const_cast<void*>(address), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
}

std::optional<int> try_in_child(const std::function<int()>& trial) {
  // The answer comes by a pipe, because a program that ignores SIGCHLD gets no exit status.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return 0;
  const pid_t child = fork();
  if (child == 0) {
    std::atexit([] { _exit(1); });  // Before any of the program's own handlers.
    const int nowhere = open("/dev/null", O_WRONLY);
    for (const int output : {STDOUT_FILENO, STDERR_FILENO}) {
      if (output != ends[1]) dup2(nowhere, output);
    }
    const int result = [&]() noexcept { return trial(); }();
    _exit(write(ends[1], &result, sizeof result) < 0 ? 1 : 0);
  }
  close(ends[1]);
  int result = 0;
  bool ended = false;
  if (child > 0) {
    pollfd answer{ends[0], POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&answer, 1, 30'000)) > 0) {
      ended = TEMP_FAILURE_RETRY(read(ends[0], &result, sizeof result)) == 0;
    } else {
      kill(child, SIGKILL);
    }
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  }
  close(ends[0]);
  return ended ? std::nullopt : std::optional(result);
}

void release_free_heap() { malloc_trim(0); }

}  // namespace whitecap::library

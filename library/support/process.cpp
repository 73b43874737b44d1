// What the library must know about the process around it: its environment, and that it has forked or is exiting.
#include "library/support/process.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "library/support/errors.hpp"

namespace whitecap::library {
namespace {

std::atomic<int> active_calls{0};
std::atomic<bool> forked_during_call{false};
std::atomic<bool> forked_with_gpu{false};
std::atomic<bool> exiting{false};

[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
  if (active_calls > 0) forked_during_call = true;
});

}  // namespace

std::string_view environment(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

ActiveCall::ActiveCall() {
  if (forked_during_call) {
    throw Error(WHITECAP_UNAVAILABLE,
                "this process was forked while another thread was inside Whitecap; start workers with spawn or exec");
  }
  ++active_calls;
}

ActiveCall::~ActiveCall() { --active_calls; }

void watch_gpu_runtime() {
  pthread_atfork(nullptr, nullptr, [] { forked_with_gpu = true; });
  // Exit handlers run in reverse, so this one precedes those that the runtime has just registered.
  std::atexit([] { exiting = true; });
}

void require_gpu_runtime() {
  if (forked_with_gpu) {
    throw Error(WHITECAP_UNAVAILABLE,
                "this process was forked after its parent opened a GPU, and cannot use one; start workers with spawn "
                "or exec");
  }
  if (exiting) throw Error(WHITECAP_UNAVAILABLE, "the process is exiting, and the GPU's runtime may have shut down");
}

}  // namespace whitecap::library

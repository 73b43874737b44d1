// Calls into vendors' libraries, which survive neither a fork nor their own exit handlers.
#include "library/support/vendor_calls.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "library/support/errors.hpp"

namespace whitecap::library {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How long exit() waits for a call, which may be waiting for a kernel that never ends.
constexpr auto longest_wait = 30s;
/// How long other threads sleep after that, for the process to end.
constexpr auto last_sleep = 5s;

enum class Access : std::uint8_t { open, exiting_thread_only, exiting, forked };

struct Gate {
  std::atomic<Access> access = Access::open;
  std::atomic<int> threads_inside = 0;
};

std::array<Gate, 2> gates;
std::atomic<Clock::time_point> sleep_until{Clock::time_point::max()};
std::atomic<bool> runtime_started = false;
thread_local std::array<int, 2> depths{};
thread_local bool exiting_thread = false;

Gate& gate_of(Vendor vendor) { return gates[static_cast<int>(vendor)]; }
int& depth_of(Vendor vendor) { return depths[static_cast<int>(vendor)]; }

bool admits(Access access) {
  return access == Access::open || (access == Access::exiting_thread_only && exiting_thread);
}

void sleep_through_exit(Access access) {
  if (access == Access::forked || exiting_thread) return;
  while (Clock::now() < sleep_until.load()) std::this_thread::sleep_for(10ms);
}

void close_gate(Vendor vendor, Access access) {
  Gate& gate = gate_of(vendor);
  exiting_thread = true;
  if (gate.access >= access) return;
  sleep_until = Clock::time_point::max();
  gate.access = access;
  const Clock::time_point deadline = Clock::now() + longest_wait;
  const int own = depth_of(vendor) > 0 ? 1 : 0;
  while (gate.threads_inside > own && Clock::now() < deadline) std::this_thread::sleep_for(1ms);
  sleep_until = Clock::now() + last_sleep;
}

/// A compiler makes static objects as it runs, so their destructors precede any exit handler that we have registered.
/// Only the exiting thread's own objects are destroyed sooner.
struct MainThreadWatch {
  ~MainThreadWatch() {
    if (gettid() == getpid()) close_gate(Vendor::compiler, Access::exiting_thread_only);
  }
};

[[maybe_unused]] const int fork_handler = [] {
  [[maybe_unused]] thread_local const MainThreadWatch watch;
  return pthread_atfork(nullptr, nullptr, [] {
    if (runtime_started) gate_of(Vendor::runtime).access = Access::forked;
    for (Gate& gate : gates) {
      if (gate.threads_inside > 0) gate.access = Access::forked;
    }
  });
}();

}  // namespace

void watch_vendor(Vendor vendor) {
  if (vendor == Vendor::runtime) runtime_started = true;
  // Exit handlers run in reverse, so this one precedes those that the library has just registered.
  std::atexit([] {
    close_gate(Vendor::compiler, Access::exiting);
    close_gate(Vendor::runtime, Access::exiting);
  });
}

void require_vendor(Vendor vendor) {
  const Access access = gate_of(vendor).access;
  if (admits(access) || depth_of(vendor) > 0) return;
  sleep_through_exit(access);
  if (access != Access::forked) {
    throw Error(WHITECAP_UNAVAILABLE, "the process is exiting, and the GPU's libraries may have shut down");
  }
  throw Error(WHITECAP_UNAVAILABLE,
              std::string("this process was forked ") +
                  (vendor == Vendor::runtime ? "after its parent opened a GPU, and cannot use one"
                                             : "while its parent was compiling a kernel, and cannot compile") +
                  "; start workers with spawn or exec");
}

VendorCall::VendorCall(Vendor vendor) noexcept : vendor_(vendor), allowed_(true) {
  if (depth_of(vendor)++ > 0) return;
  Gate& gate = gate_of(vendor);
  ++gate.threads_inside;
  const Access access = gate.access;
  if (admits(access)) return;
  --gate.threads_inside;
  --depth_of(vendor);
  allowed_ = false;
  sleep_through_exit(access);
}

VendorCall::~VendorCall() {
  if (allowed_ && --depth_of(vendor_) == 0) --gate_of(vendor_).threads_inside;
}

}  // namespace whitecap::library

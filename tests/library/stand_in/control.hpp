// How tests steer and inspect the stand-in HIP runtime. They find these functions in it by name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>

namespace whitecap::stand_in {

/// What the runtime holds for its callers.
struct Holdings {
  std::int64_t bytes = 0;
  std::int64_t allocations = 0;
  std::int64_t modules = 0;
  std::int64_t events = 0;
  std::int64_t streams = 0;
  std::int64_t programs = 0;

  bool operator==(const Holdings&) const = default;
};

struct State {
  // Tests set these.
  std::int64_t capacity = std::int64_t{1} << 32;  ///< Bytes of device memory.
  std::int64_t fail_in = -1;                      ///< So many more calls succeed, and the next one fails.
  std::string fail_only;                          ///< If set, `fail_in` counts only this function's calls.
  bool hollow = false;                            ///< Compile nothing, and let launches do nothing.

  std::function<void()> before_launch;  ///< Runs inside each launch, outside the runtime's lock.

  Holdings held;
  std::int64_t compilations = 0;
  std::int64_t launches = 0;
  std::int64_t waits = 0;         ///< Calls that made the host wait for the device.
  const char* failed = nullptr;   ///< The function that `fail_in` struck.
  std::set<std::string> counted;  ///< The functions that `fail_in` counted.
};

}  // namespace whitecap::stand_in

/// Touch it only while no other thread is in the runtime.
extern "C" whitecap::stand_in::State* stand_in_state();

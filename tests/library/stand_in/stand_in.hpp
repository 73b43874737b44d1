// What the parts of the stand-in HIP runtime share.
//
// It is as unforgiving as a real one may be. Work waits in its stream until the host waits, and then the streams take
// turns, one operation each. Freed memory is unmapped. Whatever would crash or corrupt on a card ends the process.
// Its releases differ as the sources of ROCm 5.6 to 6.2 and chipStar 1.2.1 do, and as ROCm 7's changelog says.
#pragma once

#include <hip/hip_runtime_api.h>

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "tests/library/stand_in/control.hpp"

namespace whitecap::stand_in {

/// Guards the whole runtime.
using Lock = std::lock_guard<std::recursive_mutex>;
std::recursive_mutex& mutex();
State& state();

/// The modules and events that callers hold. Those left at exit are the runtime's own, and no leak.
std::set<void*>& objects();

[[noreturn]] void crash(const char* reason);

/// Whether this call is the one to fail.
bool strikes(const char* function);

/// STAND_IN_RELEASE: "5", "6", "7" or "chipstar".
std::string_view release();

/// Keeps a failure as the thread's last error, and returns it. As on ROCm 7, no success overwrites it.
hipError_t failure(hipError_t error);

/// Ends the streams that callers have made, with their work.
void destroy_streams();

/// Runs all queued work.
void drain();

/// Whether a capture forbids this thread to allocate, load or poll. If so, that capture is now spoilt.
bool spoils_capture();

/// Queues work on a stream, or adds it to the graph that the stream is capturing.
void enqueue(void* stream, std::function<void()> work);

}  // namespace whitecap::stand_in

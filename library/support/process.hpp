// What the library must know about the process around it: its environment, and that it has forked or is exiting.
#pragma once

#include <string_view>

namespace whitecap::library {

/// An environment variable; empty if it is unset or the process is privileged.
std::string_view environment(const char* name);

/// Counts a C call in progress. Throws in the child of a fork that interrupted one, where locks may be held for ever.
class ActiveCall {
 public:
  ActiveCall();
  ~ActiveCall();
  ActiveCall(const ActiveCall&) = delete;
  ActiveCall& operator=(const ActiveCall&) = delete;
};

/// Call once a GPU runtime is initialised. It is out of bounds in forked children, and from its own exit handlers on.
void watch_gpu_runtime();

/// Throws where the GPU runtimes are out of bounds.
void require_gpu_runtime();

}  // namespace whitecap::library

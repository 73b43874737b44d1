// What the library must know about the process around it: its environment, its forks and its memory.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace whitecap::library {

/// An environment variable; empty if it is unset or the process is privileged.
std::string_view environment(const char* name);
/// The same as a whole number, or `otherwise` if it is empty. Throws std::invalid_argument for other text.
int environment_number(const char* name, int otherwise);

/// Counts a C call in progress. Throws in the child of a fork that interrupted one, where locks may be held for ever.
class ActiveCall {
 public:
  ActiveCall();
  ~ActiveCall();
  ActiveCall(const ActiveCall&) = delete;
  ActiveCall& operator=(const ActiveCall&) = delete;
};

/// Whether an address is in memory that the host can read. False also where the system will not tell.
bool host_can_read(const void* address);

/// What `trial` returns in a forked copy of this process, whose output is discarded: nothing if it ends that process
/// instead, and 0 if it cannot be tried or does not finish in half a minute.
std::optional<int> try_in_child(const std::function<int()>& trial);

/// Hands the heap's free pages back to the system.
void release_free_heap();

}  // namespace whitecap::library

// A vendor's library, loaded at run time so that the benchmark builds with no SDK.
#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

namespace whitecap::bench {

/// Stays loaded until the process ends.
class SharedLibrary {
 public:
  /// Opens the first of `names` that loads, or throws std::runtime_error.
  SharedLibrary(std::initializer_list<const char*> names, int flags = 0) {
    for (const char* name : names) {
      if ((handle_ = dlopen(name, RTLD_NOW | flags)) != nullptr) return;
    }
    throw std::runtime_error(std::string("cannot load ") + *names.begin() + ": " + dlerror());
  }

  /// Calls a C function. The arguments' types must be those of its parameters.
  template <class Result, class... Arguments>
  Result invoke(const std::string& name, Arguments... arguments) const {
    return function<Result (*)(Arguments...)>(name)(arguments...);
  }

  /// Calls a function that returns a status, and throws unless that is 0.
  template <class... Arguments>
  void call(const std::string& name, Arguments... arguments) const {
    require(invoke<int>(name, arguments...), name);
  }

  /// For calls inside a timed loop, which should not look up a name.
  template <class Pointer>
  Pointer function(const std::string& name) const {
    void* address = dlsym(handle_, name.c_str());
    if (address == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<Pointer>(address);
  }

  static void require(int status, std::string_view name) {
    if (status != 0) throw std::runtime_error(std::string(name) + " failed with status " + std::to_string(status));
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace whitecap::bench

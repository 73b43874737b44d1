// Wraps a caller's statements as functions, in the same words for every compiler.
#include "library/fft/hooks.hpp"

#include <string>

#include "kernels/ir/routines.hpp"

namespace whitecap::library {
namespace {

// The compilers read C++ and no standard header. This gives a hook what it would have as C: a pointer that needs no
// cast, and the usual names.
constexpr const char* scope = R"(
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
  typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t;
  typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;
  typedef unsigned long long uint64_t;
  const AnyPointer data{address};
)";

constexpr const char* any_pointer = R"( {
struct AnyPointer {
  const void* address;
  template <class T> __device__ operator T*() const { return (T*)address; }
  __device__ explicit operator bool() const { return address != nullptr; }
};
}
)";

std::string definition(kernels::Routine hook, const char* statements) {
  const std::string name = facts_of(hook).name;
  return "namespace in_" + name + any_pointer + kernels::routine_head(hook) + " {\n  using in_" + name +
         "::AnyPointer;" + scope + "  {\n#line 1 \"" + name + "\"\n" + statements + "\n  }\n}\n";
}

}  // namespace

Hooks user_hooks(const std::array<const char*, 2>& statements, kernels::Scalar precision, Backend& backend) {
  kernels::HookSources sources;
  for (const kernels::Routine hook : {kernels::load_hook, kernels::store_hook}) {
    if (statements[hook] != nullptr) sources[hook] = definition(hook, statements[hook]);
  }
  return {sources, backend.link(sources, precision)};
}

}  // namespace whitecap::library

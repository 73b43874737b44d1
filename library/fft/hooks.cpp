// Wraps a caller's statements as functions, in the same words for every compiler.
#include "library/fft/hooks.hpp"

#include <string>

#include "library/compile/system_compiler.hpp"

namespace whitecap::library {
namespace {

using kernels::hook_names;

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

std::string definition(int hook, const char* statements) {
  const std::string name = hook_names[hook];
  return "namespace in_" + name + any_pointer + kernels::hook_head(hook) + " {\n  using in_" + name + "::AnyPointer;" +
         scope + "  {\n#line 1 \"" + name + "\"\n" + statements + "\n  }\n}\n";
}

std::string native_entry(const std::string& name) {
  return "extern \"C\" void native_" + name +
         "(real* element, const wide* index, const void* data, const void* constants) { " + name +
         "(element[0], element[1], index, data, constants); }\n";
}

}  // namespace

Hooks user_hooks(const std::array<const char*, 2>& statements, kernels::Scalar precision, bool for_cpu) {
  Hooks hooks;
  std::string text;
  for (int hook = 0; hook < std::ssize(hook_names); ++hook) {
    if (statements[hook] == nullptr) continue;
    hooks.sources[hook] = definition(hook, statements[hook]);
    text += hooks.sources[hook] + native_entry(hook_names[hook]);
  }
  if (!for_cpu || text.empty()) return hooks;

  const std::string real = precision == kernels::Scalar::f64 ? "double" : "float";
  const std::shared_ptr<const NativeCode> code = compile_native(
      "#include <math.h>\n#define __device__\n#define __forceinline__ static inline\ntypedef __INT64_TYPE__ "
      "wide;\ntypedef " +
      real + " real;\n" + text);
  const auto entry = [&](const std::string& name) {
    return reinterpret_cast<kernels::NativeHook>(code->symbol("native_" + name));
  };
  return {.native = {entry(hook_names[0]), entry(hook_names[1])}, .code = code};
}

}  // namespace whitecap::library

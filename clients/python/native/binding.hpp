// What the parts of whitecap._native share: integers for pointers, and names for enumerations.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "whitecap/transform.hpp"

namespace nb = nanobind;

namespace whitecap::python {

using Address = std::uintptr_t;
using Lengths = std::vector<std::int64_t>;
using Reals = std::vector<double>;

/// Calls a function of Python's C API that may take the GIL. Once the interpreter is exiting, that ends a daemon thread
/// by unwinding its stack, which would abort the process in a C++ frame. The thread sleeps instead, as in Python 3.14.
template <typename Function, typename... Arguments>
auto entering_python(Function function, Arguments... arguments) noexcept {
  try {
    return function(arguments...);
  } catch (...) {
    for (;;) pause();
  }
}

class GilReleased {
 public:
  GilReleased() = default;
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased() { entering_python(PyEval_RestoreThread, state_); }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

using WithoutGil = nb::call_guard<GilReleased>;

/// Calls a Python object with arguments that are Python objects.
template <typename... Handles>
nb::object invoke(nb::handle callable, const Handles&... arguments) {
  PyObject* result = entering_python(PyObject_CallFunctionObjArgs, callable.ptr(), arguments.ptr()..., nullptr);
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

inline void* pointer(Address address) { return reinterpret_cast<void*>(address); }

/// The enumerator that `name` stands for. `names` is in the enumeration's order.
template <typename Enum>
Enum named(const std::string& what, const std::string& name, std::initializer_list<std::string_view> names) {
  if (const auto* found = std::ranges::find(names, name); found != names.end()) {
    return static_cast<Enum>(found - names.begin());
  }
  std::string message = what + " '" + name + "' is not one of";
  for (const std::string_view choice : names) (message += choice == *names.begin() ? " " : ", ") += choice;
  throw std::invalid_argument(message);
}

/// Every name of an enumeration, by the C API's function for them.
template <typename Enum>
std::vector<std::string> names_of(const char* (*name_of)(Enum)) {
  std::vector<std::string> names;
  while (const char* name = name_of(static_cast<Enum>(names.size()))) names.emplace_back(name);
  return names;
}

whitecap_dtype dtype_named(const std::string& name);

/// The members of Python's Transform, which are whitecap_transform's. They leave the arrays to be set.
ArrayProblem transform_of(const std::string& kind, bool inverse, const std::string& norm, bool orthogonalize,
                          const std::vector<int>& axes, const Lengths& lengths);

void bind_cache(nb::module_& module);
void bind_fills(nb::module_& module);
void bind_launches(nb::module_& module);
void bind_pipelines(nb::module_& module);
void bind_transforms(nb::module_& module);
void bind_random(nb::module_& module);
void bind_xla(nb::module_& module);

}  // namespace whitecap::python

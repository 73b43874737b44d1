// What the parts of whitecap._native share: integers for pointers, and names for enumerations.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "whitecap/context.hpp"

namespace nb = nanobind;

namespace whitecap::python {

using Address = std::uintptr_t;
using Lengths = std::vector<std::int64_t>;
using Reals = std::vector<double>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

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

void bind_transforms(nb::module_& module);
void bind_random(nb::module_& module);

}  // namespace whitecap::python

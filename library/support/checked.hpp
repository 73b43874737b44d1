// Checks a caller's enumerator, which may be any int.
#pragma once

#include <stdexcept>
#include <string>

namespace whitecap::library {

inline int checked(int number, int last, const char* name) {
  if (number < 0 || number > last)
    throw std::invalid_argument("there is no " + (name + (" " + std::to_string(number))));
  return number;
}

}  // namespace whitecap::library

// Checks a caller's enumerators, flags and counts, each of which may be any int.
#pragma once

#include <stdexcept>
#include <string>

namespace whitecap::library {

/// An enumerator from 0 to `last`.
inline int checked(int number, int last, const char* name) {
  if (number < 0 || number > last)
    throw std::invalid_argument("there is no " + (name + (" " + std::to_string(number))));
  return number;
}

/// `noun` is as in "plan flag".
inline void check_flags(unsigned flags, unsigned known, const char* noun) {
  if (const unsigned unknown = flags & ~known)
    throw std::invalid_argument("there is no " + (noun + (" " + std::to_string(unknown))));
}

inline void check_not_negative(int number, const char* name) {
  if (number < 0) throw std::invalid_argument(name + (" is " + std::to_string(number)) + ", which is negative");
}

}  // namespace whitecap::library

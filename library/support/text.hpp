// The pieces of users' names and settings.
#pragma once

#include <charconv>
#include <string_view>
#include <utility>

namespace whitecap::library {

/// The text before the first separator and the text after it.
inline std::pair<std::string_view, std::string_view> split(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  return {text.substr(0, at), at == std::string_view::npos ? "" : text.substr(at + 1)};
}

/// Negative unless the whole text is a number.
inline int whole_number(std::string_view text) {
  int number = -1;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end ? number : -1;
}

}  // namespace whitecap::library

// Wisdom: what tuning found, and its text. docs/tuning.md defines the format.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/search/choice.hpp"

namespace whitecap::plan {

constexpr std::size_t max_wisdom_bytes = 16 << 20;

/// Keys stay text, so a release carries along the entries that mean nothing to it.
struct Wisdom {
  struct Key {
    std::string device;
    std::string target;
    std::string problem;
    std::string request;

    auto operator<=>(const Key&) const = default;
  };

  struct Entry {
    Choices passes;
    std::string measured;     ///< For people to read.
    std::string comments;     ///< The whole lines before and inside it.
    std::size_t packing = 0;  ///< How many of a pipeline's alternatives come before the one with these passes.

    bool operator==(const Entry&) const = default;
  };

  std::map<Key, Entry> entries;
  std::string heading;  ///< The comment lines outside the entries.

  /// The newer entry for a key replaces the older, and the comments of both stay.
  void merge(const Wisdom& newer);

  bool operator==(const Wisdom&) const = default;
};

/// Whether a transform has a key: those with hooks, padding or converted input have none.
bool is_tunable(const Problem& problem);

/// The `problem` of a tunable transform's key. Equivalent descriptions share it.
std::string wisdom_name(const Problem& problem);

Wisdom::Key wisdom_key(std::string_view device, std::string_view target, std::string problem, const Request& request);

/// Reads versions 1 and 2. Throws std::invalid_argument for a damaged or foreign text, and std::length_error past
/// max_wisdom_bytes.
Wisdom parse_wisdom(std::string_view text);

/// Writes version 2.
std::string print_wisdom(const Wisdom& wisdom);

}  // namespace whitecap::plan

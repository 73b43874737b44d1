// What the planner chose for one pass: enough to tell that tiling from every other of the same problem.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "plan/search/schedule.hpp"

namespace whitecap::plan {

/// In the order of Sequence::Kind. They are part of wisdom's format.
constexpr std::array<std::string_view, 4> sequence_words{"turn", "chirp", "bluestein", "rader"};

struct Choice {
  /// A butterfly, or if `radix` is 0 a product with a sequence. Twiddles and reindexings follow from these.
  struct Step {
    std::int64_t radix = 0;
    bool real = false;
    bool inverse = false;
    kernels::Sequence::Kind sequence = kernels::Sequence::Kind::roots;

    auto operator<=>(const Step&) const = default;
  };

  struct Stage {
    std::vector<Step> steps;  ///< None in a stage that only copies.
    bool remote = false;      ///< Whether a cluster's blocks exchange before it.

    auto operator<=>(const Stage&) const = default;
  };

  std::vector<Stage> stages;
  std::vector<std::int64_t> widths;  ///< Those above 1.
  std::int64_t cluster = 1;
  std::int64_t threads = 1;
  std::int64_t resident = 1;
  std::string unknown;  ///< Instead of all the rest, text that means nothing to this release. It matches no pass.

  auto operator<=>(const Choice&) const = default;
};

/// One for each pass. None means that the cost model chooses.
using Choices = std::vector<Choice>;

Choice choice_of(const kernels::Pass& pass);
Choices choices_of(const Schedule& schedule);

/// As version 2 of the wisdom format has it: "stages=12/10//9 widths=16 cluster=2 threads=480 resident=2".
std::string print_choice(const Choice& choice);
Choice parse_choice(std::string_view text);

/// From version 1: "stages 12 | 10 || 9, 16 wide, clusters of 2 x 480 threads, 2 resident".
Choice parse_version_1_choice(std::string_view text);

}  // namespace whitecap::plan

// Runs a fused plan on host arrays: on this machine's device, or for any target under the checking interpreter.
#pragma once

#include <string>
#include <variant>

#include "kernels/ir/target.hpp"
#include "tests/fusion/strided.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::fusion {

struct Fused {
  Problem problem;
  Fusion fusion;
};

struct Modes {
  Field field;
  Shape first;
  std::vector<whitecap_axis> block;
};

using Description = std::variant<Fused, Convolution, Field, Modes>;

struct Job {
  Description description;
  Strided input;
  Strided filter;
  Strided output;
  std::array<Strided, 2> hook_data;
  Execution settings{};   ///< All but the pointers.
  bool in_place = false;  ///< The output's memory holds the input.
  bool cramped = false;   ///< It gets less workspace than it would like.
};

/// The context of this machine's device.
const Context& device();

/// Changes the job's output. `place` is "device", or a target. Throws if the input or the filter changes.
void run(Job& job, const std::string& place);

/// The problem and its passes, for a failure's message.
std::string describe(const Job& job, const std::string& place);

/// Each pass's source for a GPU.
std::vector<std::string> sources(const Description& description, const kernels::Target& target);

}  // namespace whitecap::fusion

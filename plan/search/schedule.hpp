// The planner's result: a flat list of passes, and the launches that one execution makes of them.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernels/fft/pass.hpp"
#include "kernels/ir/target.hpp"
#include "plan/problem/problem.hpp"

namespace whitecap::plan {

/// Batches are cut to stay below this even where the caller allows more.
constexpr std::int64_t ample_workspace = 256 << 20;

/// The circumstances of an execution that change its passes.
struct Request {
  bool in_place = false;
  std::int64_t workspace_limit = INT64_MAX;

  auto operator<=>(const Request&) const = default;
};

enum class Array : std::uint8_t { input, output, workspace };

/// Where a pass reads or writes.
struct Place {
  Array array = Array::input;
  std::int64_t offset = 0;  ///< In bytes.
  std::int64_t step = 0;    ///< Bytes from one entry of the loop's batch axis to the next.
  int number = 0;           ///< Among a pipeline's inputs, its outputs, or its arrays in workspace.
};

struct Operand {
  Place place;
  bool written = false;
};

struct ScheduledPass {
  kernels::Pass pass;
  Place source;
  Place destination;
  std::vector<Operand> arrays;  ///< A pipeline's pass has these instead of those two,
  std::vector<int> scalars;     ///< and takes the results of the schedule's formula that have these numbers.
};

/// How passes go through a batch axis a piece at a time, so that the pieces share the workspace.
struct Loop {
  std::int64_t entries = 1;
  std::int64_t entries_at_once = 1;
};

/// From the parts of a pipeline's scalars to those that its passes take.
using ScalarsFormula = std::function<std::vector<double>(const double*)>;

struct Schedule {
  std::vector<ScheduledPass> passes;  ///< Empty for an empty batch.
  Loop loop;
  std::int64_t workspace_bytes = 0;
  ScalarsFormula scalars;
};

/// Every other pass takes its tiles from the last to the first, so that it begins with what the cache still holds.
constexpr bool runs_backwards(std::size_t pass) { return pass % 2 == 1; }

/// Throws std::invalid_argument if the request is in place and the problem's layout cannot be.
void check_placement(const Problem& problem, const Request& request);

/// Plans a valid problem. Throws std::invalid_argument if its layout cannot run in place, and std::length_error if
/// nothing fits the workspace limit.
Schedule make_schedule(const Problem& problem, const kernels::Target& target, const Request& request);

/// One line. Stages are parted by "|", or by "||" where a cluster's blocks exchange; "r" marks a butterfly on real
/// values and "'" an inverse one.
std::string describe(const kernels::Pass& pass);

/// A line if the batch is cut, or else nothing.
std::string describe(const Loop& loop);

/// A few lines a pass. The last reads like "2 passes, 0 bytes of workspace" and ends with a newline.
std::string describe(const Schedule& schedule);

struct Operands {
  void* input = nullptr;
  void* input_imaginary = nullptr;
  void* output = nullptr;
  void* output_imaginary = nullptr;
  void* workspace = nullptr;
  bool inverse = false;  ///< Only for C2C.
  double scale = 1;
  const void* const* inputs = nullptr;  ///< A pipeline's, like the next two.
  void* const* outputs = nullptr;
  const double* scalars = nullptr;
  const kernels::HookArguments* hooks = nullptr;  ///< If any routine is called.
};

/// Receives a pass's number, how many clusters of blocks to run, and its arguments, all but the tables' pointer.
using Launcher = std::function<void(std::size_t pass, std::int64_t clusters, kernels::Arguments& arguments)>;

/// Makes one execution's launches, in order.
void launch_all(const Schedule& schedule, const Operands& operands, const Launcher& launch);

}  // namespace whitecap::plan

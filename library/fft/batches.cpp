// Lets transforms that differ only in their batch count share one plan.
#include "library/fft/batches.hpp"

#include <bit>
#include <stdexcept>

#include "kernels/support/numbers.hpp"

namespace whitecap::library {
namespace {

/// Larger arrays are planned for their own count: they take longer to transform, and may be cut into pieces.
constexpr std::int64_t most_bytes = 64 << 20;

/// Likewise, so that the planner would never have cut the batch.
constexpr std::int64_t most_workspace = 256 << 20;

/// Entries up to this size get nearly the same tiles at any count. For longer ones the count decides whether they are
/// worth splitting, and a plan for a count twice as large or small can take twice the time.
constexpr std::int64_t short_entry_bytes = 32 << 10;

std::int64_t length_of(plan::Span span) { return span.end - span.begin; }

/// Merged where they chain, and the slowest first.
std::vector<plan::Axis> batch_of(const plan::Problem& problem) {
  std::vector<plan::Axis> batch = plan::normalised(problem).batch;
  for (plan::Axis& axis : batch) axis.number = 0;
  return batch;
}

/// Whether the entries of the slowest batch axis lie apart wherever they are written, however many there are.
bool entries_are_apart(plan::Problem problem, const plan::Request& request) {
  const plan::Axis axis = problem.batch[0];
  problem.batch[0].length = 1;
  const std::int64_t input_step = axis.input_stride * plan::format(problem, plan::Side::input).element_bytes();
  const std::int64_t output_step = axis.output_stride * plan::format(problem, plan::Side::output).element_bytes();
  if (length_of(plan::output_span(problem)) > std::abs(output_step)) return false;
  if (request.in_place && input_step != output_step) return false;
  return (!request.in_place && !problem.overwrite_input) ||
         length_of(plan::input_span(problem)) <= std::abs(input_step);
}

std::int64_t typical_count(const plan::Problem& problem) {
  const std::int64_t count = problem.batch[0].length;
  std::int64_t entry_bytes =
      plan::format(problem, problem.kind == plan::Kind::c2r ? plan::Side::output : plan::Side::input).element_bytes();
  for (const plan::Axis& axis : plan::all_axes(problem)) entry_bytes *= axis.length;
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count)));
  if (entry_bytes / count <= short_entry_bytes) return std::int64_t{1} << bits / 2 * 2;
  return kernels::round_up(count, std::int64_t{1} << std::max(0, bits - 4));
}

}  // namespace

std::optional<plan::Problem> typical_problem(const plan::Problem& problem, const plan::Request& request) {
  if (problem.load_hook || problem.store_hook || plan::is_empty(problem)) return std::nullopt;
  if (std::max(length_of(plan::input_span(problem)), length_of(plan::output_span(problem))) > most_bytes)
    return std::nullopt;
  plan::Problem typical = problem;
  typical.batch = batch_of(problem);
  if (typical.batch.empty() || !entries_are_apart(typical, request)) return std::nullopt;
  typical.batch[0].length = typical_count(typical);
  // Where strides are equal, the planner might take the axes in another order.
  return typical == problem || batch_of(typical) != typical.batch ? std::nullopt : std::optional(std::move(typical));
}

std::optional<plan::Schedule> with_own_count(plan::Schedule typical, const plan::Problem& problem,
                                             const plan::Request& request) {
  plan::Loop& loop = typical.loop;
  const bool counted = std::ranges::all_of(typical.passes, [](const auto& each) { return each.pass.counted; });
  if (!counted || loop.entries_at_once != loop.entries) return std::nullopt;

  // Workspace has one or two parts, each of a fixed size for every entry. The second starts at a multiple of 16 bytes.
  std::int64_t second = 0;
  for (const plan::ScheduledPass& scheduled : typical.passes) {
    if (scheduled.source.array == plan::Array::workspace) second = std::max(second, scheduled.source.offset);
  }
  const std::int64_t count = batch_of(problem)[0].length;
  const std::int64_t own_second = kernels::round_up(second / loop.entries * count, 16);
  typical.workspace_bytes = own_second + (typical.workspace_bytes - second) / loop.entries * count;
  if (typical.workspace_bytes > std::min(request.workspace_limit, most_workspace)) return std::nullopt;

  loop.entries = loop.entries_at_once = count;
  for (plan::ScheduledPass& scheduled : typical.passes) {
    scheduled.pass.sizes[scheduled.pass.spectators.back().digit] = count;
    for (plan::Place* place : {&scheduled.source, &scheduled.destination}) {
      if (place->array == plan::Array::workspace && place->offset > 0) place->offset = own_second;
    }
  }
  return typical;
}

plan::Schedule usual_schedule(const plan::Problem& problem, const plan::Request& request,
                              const std::function<plan::Schedule(const plan::Problem&)>& plan_for) {
  std::optional<plan::Schedule> shared;
  try {
    if (const std::optional<plan::Problem> typical = typical_problem(problem, request))
      shared = with_own_count(plan_for(*typical), problem, request);
  } catch (const std::length_error&) {  // The problem's own count may still fit the workspace limit.
    shared.reset();
  }
  return shared ? std::move(*shared) : plan_for(problem);
}

plan::Schedule usual_schedule(const plan::Problem& problem, const kernels::Target& target,
                              const plan::Request& request) {
  return usual_schedule(problem, request,
                        [&](const plan::Problem& planned) { return plan::make_schedule(planned, target, request); });
}

}  // namespace whitecap::library

#include "plan/schedule.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "kernels/numbers.hpp"
#include "plan/buffers.hpp"

namespace whitecap::plan {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();
/// Packings whose rough estimate is further than this from the best one's are not looked at closely.
constexpr double close_enough = 1.15;
constexpr int most_packings = 4;
/// Workspace has to buy at least this much speed.
constexpr double workspace_penalty = 1.03;

void check_placement(const Problem& problem, const Request& request) {
  const Axis& halved = problem.axes.back();
  const bool real = problem.kind == Kind::r2c || problem.kind == Kind::c2r;
  if (request.in_place && real && halved.length > 1 && (halved.input_stride != 1 || halved.output_stride != 1)) {
    throw std::invalid_argument("axis " + std::to_string(problem.axes.size() - 1) +
                                ": in place, the halved axis needs strides of 1, not " +
                                std::to_string(halved.input_stride) + " and " + std::to_string(halved.output_stride));
  }
}

void shrink(kernels::Target& room) {
  if (room.max_cluster == 1) room.shared_bytes /= 2;
  room.max_cluster = 1;
}

/// Gives each pass its cheapest tiling, and returns their cycles together.
double tile(Outline& outline, const kernels::Target& target) {
  double total = 0;
  for (std::size_t p = 0; p < outline.sketches.size() && total < impossible; ++p) {
    double least = impossible;
    for_each_tiling(outline.sketches[p], target, [&](const kernels::Pass& pass, const Demand& demand) {
      if (const double cost = cycles(demand, target); cost < least) {
        least = cost;
        outline.schedule.passes[p].pass = pass;
      }
    });
    total += least;
  }
  const Schedule& schedule = outline.schedule;
  return total * static_cast<double>(schedule.entries) / static_cast<double>(schedule.entries_at_once) *
         (schedule.workspace_bytes > 0 ? workspace_penalty : 1);
}

}  // namespace

Schedule make_schedule(const Problem& problem, const kernels::Target& target, const Request& request) {
  check_placement(problem, request);
  if (is_empty(problem)) return {};
  const Problem normal = normalised(problem);
  Schedule best;
  double least = impossible;
  double first_estimate = impossible;
  std::int64_t least_workspace = INT64_MAX;
  int tried = 0;
  // The rough estimate may take tiles to fit that do not. Then it is shown less and less room.
  for (kernels::Target room = target; least == impossible && room.shared_bytes >= 256; shrink(room)) {
    for (const Packing& packing : packings(normal, room)) {
      if (tried == most_packings || packing.cycles > close_enough * first_estimate) break;
      Outline outline = make_outline(normal, packing, request);
      if (outline.schedule.workspace_bytes > request.workspace_limit) {
        least_workspace = std::min(least_workspace, outline.schedule.workspace_bytes);
        continue;
      }
      const double cost = tile(outline, target);
      if (cost == impossible) continue;
      ++tried;
      first_estimate = std::min(first_estimate, packing.cycles);
      if (cost < least) {
        least = cost;
        best = std::move(outline.schedule);
      }
    }
  }
  if (least < impossible) return best;
  if (least_workspace == INT64_MAX) throw std::logic_error("no plan for this problem fits the target " + target.name);
  throw std::length_error("this transform needs " + std::to_string(least_workspace) +
                          " bytes of workspace, and the limit is " + std::to_string(request.workspace_limit));
}

void launch_all(const Schedule& schedule, const Operands& operands, const Launcher& launch) {
  namespace argument = kernels::argument;
  // An inverse transform is the forward one between two conjugations.
  const bool conjugated = operands.inverse && !schedule.passes.empty() && schedule.passes[0].pass.input.scaled;
  kernels::Arguments arguments;
  arguments.reals[argument::input_sign] = conjugated ? -1 : 1;
  arguments.reals[argument::real_scale] = operands.scale;
  arguments.reals[argument::imaginary_scale] = conjugated ? -operands.scale : operands.scale;
  std::transform(arguments.reals.begin(), arguments.reals.end(), arguments.single_reals.begin(),
                 [](double x) { return static_cast<float>(x); });

  const std::array<std::array<void*, 2>, 3> arrays{{{operands.input, operands.input_imaginary},
                                                    {operands.output, operands.output_imaginary},
                                                    {operands.workspace, nullptr}}};
  for (std::int64_t first = 0; first < schedule.entries; first += schedule.entries_at_once) {
    const std::int64_t count = std::min(schedule.entries_at_once, schedule.entries - first);
    const auto point = [&](int pointer, const Place& place) {
      for (int plane = 0; plane < 2; ++plane) {
        auto* const start = static_cast<std::byte*>(arrays[static_cast<std::size_t>(place.array)][plane]);
        arguments.pointers[pointer + plane] = start == nullptr ? nullptr : start + place.offset + first * place.step;
      }
    };
    for (std::size_t p = 0; p < schedule.passes.size(); ++p) {
      const auto& [pass, source, destination] = schedule.passes[p];
      point(argument::input, source);
      point(argument::output, destination);
      arguments.first_cluster = 0;
      arguments.integers[argument::count] = count;
      launch(p, pass.counted ? pass.tiles(count) : pass.tiles(), arguments);
    }
  }
}

}  // namespace whitecap::plan

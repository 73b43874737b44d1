#include "plan/search/schedule.hpp"

#include <algorithm>
#include <stdexcept>

#include "plan/search/search.hpp"

namespace whitecap::plan {
void check_placement(const Problem& problem, const Request& request) {
  const Axis& halved = problem.axes.back();
  const bool real = is_halved(problem.kind);
  if (request.in_place && real && halved.length > 1 && (halved.input_stride != 1 || halved.output_stride != 1)) {
    throw std::invalid_argument("axis " + std::to_string(problem.axes.size() - 1) +
                                ": in place, the halved axis needs strides of 1, not " +
                                std::to_string(halved.input_stride) + " and " + std::to_string(halved.output_stride));
  }
}

namespace {

void give_operands(const ScheduledPass& pass, const Operands& operands, const std::vector<double>& scalars,
                   kernels::Arguments& arguments) {
  arguments.first_cluster = 0;
  for (std::size_t k = 0; k < pass.arrays.size(); ++k) {
    const Place& place = pass.arrays[k].place;
    void* const start = place.array == Array::input    ? const_cast<void*>(operands.inputs[place.number])
                        : place.array == Array::output ? operands.outputs[place.number]
                                                       : operands.workspace;
    arguments.pointers[kernels::argument::first_array + k] = static_cast<std::byte*>(start) + place.offset;
  }
  for (std::size_t k = 0; k < pass.scalars.size(); ++k) {
    arguments.reals[k] = scalars[pass.scalars[k]];
    arguments.single_reals[k] = static_cast<float>(arguments.reals[k]);
  }
}

}  // namespace

Schedule make_schedule(const Problem& problem, const kernels::Target& target, const Request& request) {
  check_placement(problem, request);
  if (is_empty(problem)) return {};
  return std::move(search(normalised(problem), target, request).front().schedule);
}

void launch_all(const Schedule& schedule, const Operands& operands, const Launcher& launch) {
  namespace argument = kernels::argument;
  // An inverse transform is the forward one between two conjugations.
  kernels::Arguments arguments;
  if (operands.hooks != nullptr) arguments.hooks = *operands.hooks;
  arguments.reals[argument::input_sign] = operands.inverse ? -1 : 1;
  arguments.reals[argument::real_scale] = operands.scale;
  arguments.reals[argument::imaginary_scale] =
      arguments.reals[argument::input_sign] * arguments.reals[argument::real_scale];
  std::transform(arguments.reals.begin(), arguments.reals.end(), arguments.single_reals.begin(),
                 [](double x) { return static_cast<float>(x); });

  const std::array arrays{operands.input, operands.output, operands.workspace};
  const std::array<void*, 3> imaginary_planes{operands.input_imaginary, operands.output_imaginary};
  const std::vector<double> scalars =
      schedule.scalars && operands.scalars != nullptr ? schedule.scalars(operands.scalars) : std::vector<double>();
  const Loop& loop = schedule.loop;
  for (std::int64_t first = 0; first < loop.entries; first += loop.entries_at_once) {
    const std::int64_t count = std::min(loop.entries_at_once, loop.entries - first);
    const auto pointer = [&](const std::array<void*, 3>& starts, const Place& place) -> void* {
      auto* const start = static_cast<std::byte*>(starts[static_cast<std::size_t>(place.array)]);
      return start == nullptr ? nullptr : start + place.offset + first * place.step;
    };
    for (std::size_t p = 0; p < schedule.passes.size(); ++p) {
      const auto& [pass, source, destination, mapped_arrays, taken] = schedule.passes[p];
      if (pass.input.mapped) {
        give_operands(schedule.passes[p], operands, scalars, arguments);
        launch(p, pass.tiles(), arguments);
        continue;
      }
      arguments.pointers[argument::input] = pointer(arrays, source);
      arguments.pointers[argument::input + 1] = pointer(imaginary_planes, source);
      arguments.pointers[argument::output] = pointer(arrays, destination);
      arguments.pointers[argument::output + 1] = pointer(imaginary_planes, destination);
      arguments.first_cluster = 0;
      arguments.integers[argument::count] = count;
      arguments.integers[argument::first_entry] = first;
      launch(p, pass.counted ? pass.tiles(count) : pass.tiles(), arguments);
    }
  }
}

}  // namespace whitecap::plan

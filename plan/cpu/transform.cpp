#include "plan/cpu/transform.hpp"

#include <algorithm>
#include <stdexcept>

#include "plan/cpu/axes.hpp"
#include "plan/cpu/copies.hpp"

namespace whitecap::plan::cpu {
namespace {

Format format_of(const Problem& problem, Side side) {
  const kernels::Access access = format(problem, side);
  using enum Format::Parts;
  return {.scalar = access.scalar,
          .parts = access.real     ? real
                   : access.planar ? planes
                                   : offset,
          .imaginary = kernels::size_of(access.scalar),
          .exchange = problem.kind == Kind::c2c ? Format::Exchange::if_inverse : Format::Exchange::never,
          .scaled = side == Side::output};
}

Task task_of(const Problem& problem, const Request& request) {
  Task task{.kind = problem.kind,
            .from = format_of(problem, Side::input),
            .to = format_of(problem, Side::output),
            .in_place = request.in_place,
            .workspace_limit = request.workspace_limit};
  const std::vector<Extent> input = extents(problem, Side::input);
  const std::vector<Extent> output = extents(problem, Side::output);
  task.overwrite = (request.in_place || problem.overwrite_input) && !find_overlap(input);
  for (std::size_t i = 0; i < input.size(); ++i) {
    // An axis with one element may have any stride.
    const Extent from{input[i].length, input[i].length == 1 ? 0 : input[i].stride * task.from.element_bytes()};
    const Extent to{output[i].length, output[i].length == 1 ? 0 : output[i].stride * task.to.element_bytes()};
    if (i < problem.axes.size()) {
      task.axes.push_back({problem.axes[i].length, from, to, problem.axes[i].symmetry});
    } else {
      task.repeats.push_back({from.length, from.stride, to.stride});
    }
  }
  return task;
}

/// Whether no line along the last axis writes what another one reads, if the two arrays are one.
bool lines_are_apart(const Task& task) {
  std::vector<Repeat> others = task.repeats;
  for (std::size_t i = 0; i + 1 < task.axes.size(); ++i) {
    const TaskAxis& axis = task.axes[i];
    others.push_back({std::max(axis.from.length, axis.to.length), axis.from.stride, axis.to.stride});
  }
  if (count_of(others) == 1) return true;
  std::vector<Extent> lines;
  for (const Repeat& repeat : others) {
    if (repeat.from != repeat.to) return false;
    lines.push_back({repeat.count, repeat.from});
  }
  const TaskAxis& last = task.axes.back();
  return pieces_are_apart({{{last.from.length, last.from.stride}}, task.from.element_bytes()},
                          {{{last.to.length, last.to.stride}}, task.to.element_bytes()}, lines);
}

/// Copies the whole input to a dense buffer first.
NodePointer through_a_copy(Machine& machine, Task task) {
  const Format dense = working_format(machine, task.from.parts != Format::Parts::real);
  std::int64_t bytes = dense.element_bytes();
  std::vector<Repeat> elements;
  const auto nest = [&](std::int64_t length, std::int64_t& stride) {
    elements.push_back({length, stride, bytes});
    stride = std::exchange(bytes, bytes * length);
  };
  for (auto axis = task.axes.rbegin(); axis != task.axes.rend(); ++axis) nest(axis->from.length, axis->from.stride);
  for (auto repeat = task.repeats.rbegin(); repeat != task.repeats.rend(); ++repeat) nest(repeat->count, repeat->from);

  auto chain = std::make_unique<Chain>(bytes);
  chain->add(copy_pass(machine, task.from.plain(), dense, elements), Chain::source, Chain::buffer);
  const Format::Exchange exchange = task.from.exchange;
  task.from = dense;
  task.from.exchange = exchange;
  task.in_place = false;
  task.overwrite = true;
  task.workspace_limit = chain->remaining(task.workspace_limit);
  chain->add(plan_axes(machine, task), Chain::buffer, Chain::destination);
  return chain;
}

}  // namespace

bool takes(const Problem& problem) { return !problem.load_hook && !problem.store_hook; }

Transform::Transform(const Problem& problem, const Request& request)
    : Transform(problem, request, kernels::cpu::chosen_vector_set()) {
  // A few short lines, such as one of 64 points, may fill the tiles of AVX2 but not those of AVX-512.
  if (machine_->vector_bytes < 64 || !root_ || root_->reads > 2 * machine_->lanes * machine_->row_bytes) return;
  Transform narrower(problem, request, *kernels::cpu::vector_sets()[1]);
  if (narrower.root_->cost >= root_->cost) return;
  root_.swap(narrower.root_);
  machine_.swap(narrower.machine_);
}

Transform::Transform(const Problem& problem, const Request& request, const kernels::cpu::VectorSet& set)
    : machine_(std::make_unique<Machine>(set, kernels::working_precision(problem.precision))) {
  check_placement(problem, request);
  if (is_empty(problem)) return;
  const Task task = task_of(normalised(problem), request);
  root_ = measured(
      task.in_place && !lines_are_apart(task) ? through_a_copy(*machine_, task) : plan_axes(*machine_, task), task);
  if (root_->workspace > request.workspace_limit) {
    throw std::length_error("this transform needs " + std::to_string(root_->workspace) +
                            " bytes of workspace, and the limit is " + std::to_string(request.workspace_limit));
  }
}

Transform::~Transform() = default;

std::int64_t Transform::workspace_bytes() const { return root_ ? root_->workspace : 0; }

int Transform::passes() const { return root_ ? static_cast<int>(root_->passes.size()) : 0; }

std::string Transform::describe() const {
  return describe_passes(root_ ? root_->passes : std::vector<std::string>{},
                         std::to_string(machine_->lanes) + " lanes of " + machine_->name, workspace_bytes());
}

std::int64_t Transform::prepare() const {
  const std::scoped_lock lock(preparing_);
  if (!prepared_ && root_) root_->prepare(*machine_);
  machine_->forget_recipes();
  prepared_ = true;
  return machine_->table_bytes;
}

void Transform::run(const Operands& operands) const {
  if (!root_) return;
  if (!prepared_) prepare();
  const auto bytes = [](void* pointer) { return static_cast<std::byte*>(pointer); };
  run_tree(*root_, {bytes(operands.input), bytes(operands.input_imaginary)},
           {bytes(operands.output), bytes(operands.output_imaginary)},
           {.inverse = operands.inverse, .scale = operands.scale, .workspace = bytes(operands.workspace)});
}

}  // namespace whitecap::plan::cpu

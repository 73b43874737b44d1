#include "plan/fusion/course.hpp"

#include <algorithm>

namespace whitecap::plan::fusion {
namespace {

/// Whether padding would change the rows of some array, and keep some pass from taking them as one.
bool padding_has_a_price(const Tasks& tasks, int family, const Course& course) {
  std::vector<int> order = course.order;
  std::erase_if(order, [&](int axis) { return std::ranges::count(course.axes, axis) == 0; });
  const auto is_ragged = [&](const Task& task) {
    return task.family == family && task.extent[order.back()].length() % 16 != 0;
  };
  if (order.size() < 2 || std::ranges::none_of(tasks.tasks, is_ragged)) return false;
  for (std::size_t v = 0; v < course.passes(); ++v) {
    const auto is_idle = [&](int axis) {
      const AxisLayout& layout =
          course.sequence.boundaries[v].layouts[std::ranges::find(course.axes, axis) - course.axes.begin()];
      return std::ranges::count(course.sequence.passes[v].idle, layout.position[0].digit) != 0;
    };
    if (course.passes() > 1 && std::all_of(order.end() - 2, order.end(), is_idle)) return true;
  }
  return false;
}

std::size_t legs_of(const Packing& packing) {
  std::size_t legs = 0;
  for (const std::vector<LegLength>& pass : packing.passes) legs += pass.size();
  return legs;
}

}  // namespace

std::vector<Course> courses(const Tasks& tasks, int number, kernels::Target target, int crowding, bool fewest_legs) {
  const Family& family = tasks.families[number];
  const Id first = std::ranges::find(tasks.tasks, number, &Task::family)->node;
  Course course{.f64 = family.f64, .order = slowest_first(tasks.strides[first])};

  const int halved = is_halved(family.kind) ? family.axes.back() : -1;
  Shape spectrum = family.shape;
  if (halved >= 0) spectrum[halved] = spectrum[halved] / 2 + 1;
  const std::array strides{dense_strides(family.shape, course.order), dense_strides(spectrum, course.order)};
  Problem problem{.kind = family.kind, .precision = family.f64 ? kernels::Scalar::f64 : kernels::Scalar::f32};
  const auto add = [&](int axis, std::vector<Axis>& list) {
    list.push_back({family.shape[axis], strides[0][axis], strides[1][axis]});
    course.axes.push_back(axis);
  };
  for (const int axis : course.order) {
    const auto place = std::ranges::find(family.axes, axis);
    if (place == family.axes.end() || axis == halved) continue;
    add(axis, problem.axes);
    problem.axes.back().symmetry = family.symmetries[place - family.axes.begin()];
  }
  if (halved >= 0) add(halved, problem.axes);
  for (const int axis : course.order) {
    if (family.shape[axis] > 1 && std::ranges::count(family.axes, axis) == 0) add(axis, problem.batch);
  }

  if (crowding > 1) target.max_cluster = 1;
  target.shared_bytes /= std::max(1, crowding / 2);
  std::vector<Packing> all = packings(problem, target);
  if (fewest_legs && !all.empty()) {
    const std::size_t fewest = legs_of(*std::ranges::min_element(all, {}, legs_of));
    std::erase_if(all, [&](const Packing& packing) { return legs_of(packing) > fewest; });
  }
  std::ranges::stable_sort(all, {}, &Packing::cycles);
  // The estimates are for a lone transform, and fusing changes what a pass is worth. So each count of passes is kept,
  // and so is the best way to keep every axis whole, which alone can leave out lines that have no effect.
  const auto uncut = std::ranges::find(all, problem.axes.size(), legs_of);
  std::vector<Course> found;
  std::map<std::size_t, int> taken;
  for (const Packing& packing : all) {
    const bool outdone = taken[packing.passes.size()]++ >= (packing.cycles < 1.05 * all[0].cycles ? 2 : 1);
    if (outdone && (uncut == all.end() || &packing != &*uncut)) continue;
    course.sequence = make_sequence(problem, packing);
    course.packing = packing;
    found.push_back(course);
    if (padding_has_a_price(tasks, number, course)) found.emplace_back(course).padded = false;
  }
  return found;
}

}  // namespace whitecap::plan::fusion

#include "plan/fusion/passes.hpp"

#include <algorithm>
#include <utility>

namespace whitecap::plan::fusion {
namespace {

using Job = Task::Job;

Shape lengths_of(const Box& box) {
  Shape lengths;
  for (const Range& range : box) lengths.push_back(range.length());
  return lengths;
}

/// The order of an array's axes once it has one for its channels in front.
std::vector<int> behind_channels(std::vector<int> order) {
  for (int& axis : order) ++axis;
  order.insert(order.begin(), 0);
  return order;
}

struct Located {
  Place place;
  Stored array;
};

/// The transforms that start at one junction and finish at another. Between their passes they share an array.
struct Bundle {
  int from = 0;
  int to = 0;

  auto operator<=>(const Bundle&) const = default;
};

/// A visit of a family's course, as one pass runs it.
struct Traversal {
  const Course& course;
  std::size_t visit;
  bool backwards;  ///< At first: a pass turns round at each junction within it.
  Sizes sizes;
  Box domain;  ///< By axis, where the indices begin that the pass has any work for.

  /// Where the pass is after so many runs of the legs.
  [[nodiscard]] std::size_t boundary(std::size_t runs) const { return visit + (backwards == (runs % 2 == 0) ? 1 : 0); }

  /// The steps that lead from a run's legs to that boundary.
  [[nodiscard]] Steps steps_to(std::size_t b) const {
    const auto& outer = course.itinerary.visits[visit].sketch.outer;
    return b > visit ? outer[1] : kernels::adjoint(outer[0]);
  }

  [[nodiscard]] Coordinates coordinates(std::size_t b) const {
    Coordinates result{std::vector<Sum>(domain.size()), domain};
    for (std::size_t k = 0; k < course.axes.size(); ++k)
      result.positions[course.axes[k]] = course.itinerary.boundaries[b].stops[k].position;
    return result;
  }

  /// Leaves out the lines that are all padding, or that nothing reads.
  void keep_to(const Box& box) {
    for (std::size_t k = 0; k < course.axes.size(); ++k) {
      const Sum& position = course.itinerary.boundaries[visit].stops[k].position;
      if (position.size() != 1 || std::ranges::count(course.itinerary.visits[visit].idle, position[0].digit) == 0)
        continue;
      domain[course.axes[k]] = box[course.axes[k]];
      sizes[position[0].digit] = box[course.axes[k]].length();
    }
  }
};

class Passes {
 public:
  Passes(const std::shared_ptr<const Tasks>& all, const Junctions& junctions, const std::vector<Course>& courses,
         const kernels::Target& target)
      : shared_(all), all_(*all), graph_(all->graph), junctions_(junctions), courses_(courses), target_(target) {}

  Drafts run(std::optional<int> only) {
    for (const std::vector<int>& pass : junctions_.passes) {
      const int family = junctions_.all[pass[0]].family;
      if (family == no_family) {
        add_pointwise(pass[0]);
      } else if (family == only.value_or(family)) {
        pass.size() > 1 ? add_chain(pass) : add_junction(pass[0]);
      }
    }
    return std::move(result_);
  }

 private:
  // Arrays.

  /// A dense array of its own in workspace.
  Located new_array(bool complex, bool f64, const Box& box, const std::vector<int>& order) {
    const pipeline::Type type{complex ? pipeline::Category::complex : pipeline::Category::real,
                              f64 ? kernels::Scalar::f64 : kernels::Scalar::f32};
    result_.workspace_bytes.push_back(pipeline::elements(lengths_of(box)) * type.bytes());
    return {{.array = Array::workspace, .number = static_cast<int>(result_.workspace_bytes.size()) - 1},
            {0, type, dense_strides(lengths_of(box), order), box}};
  }

  const Located& array_of(Id leaf) {
    if (const auto known = leaves_.find(leaf); known != leaves_.end()) return known->second;
    const Node& node = graph_[leaf];
    const auto output = static_cast<int>(std::ranges::find(graph_.outputs, leaf) - graph_.outputs.begin());
    if (node.op != Op::input && output == std::ssize(graph_.outputs))
      return leaves_[leaf] = new_array(node.type.is_complex(), all_.f64[leaf] && is_wide(node.type),
                                       all_.tasks[all_.task_of[leaf]].box, slowest_first(all_.strides[leaf]));
    const Place place = node.op == Op::input
                            ? Place{.array = Array::input, .number = static_cast<int>(node.integers[0])}
                            : Place{.array = Array::output,
                                    .offset = all_.destinations[output].element * node.type.bytes(),
                                    .number = all_.destinations[output].output};
    return leaves_[leaf] = {place, {0, node.type, all_.strides[leaf], whole(node.shape)}};
  }

  /// The hull of some starts' or finishes' extents along the transformed axes, and all of the others.
  [[nodiscard]] Box extent_of(const std::vector<int>& tasks, Box box = {}) const {
    const Task& first = all_.tasks[tasks[0]];
    const Shape& shape = graph_[first.job == Job::start ? graph_[first.node].operands[0] : first.node].shape;
    for (const int t : tasks) widen(box, all_.tasks[t].extent, &shape);
    Box result = whole(shape);
    for (const int axis : all_.families[first.family].axes) result[axis] = box[axis];
    return result;
  }

  /// What a junction works on. If it stores anything, that is all that is read there, whether or not it has an effect.
  [[nodiscard]] Box box_of(int number) const {
    const Junction& junction = junctions_.all[number];
    std::vector<int> transforms = with_job(all_, junction, Job::finish);
    Box box;
    for (const int t : junction.tasks) {
      const auto overhangs = [&](const Use& use) { return use.partial && is_at(use.leaf, number); };
      if (all_.tasks[t].job == Job::keep && std::ranges::any_of(all_.tasks[t].uses, overhangs))
        return whole(graph_[all_.tasks[transforms[0]].node].shape);
    }
    if (std::ranges::any_of(junction.tasks, [&](int t) { return is_stored(t); })) {
      for (const int t : transforms) widen(box, all_.tasks[t].box);
    }
    append(transforms, with_job(all_, junction, Job::start));
    return extent_of(transforms, box);
  }

  [[nodiscard]] bool is_stored(int task) const {
    const auto elsewhere = [&](int reader) { return junctions_.of_task[reader] != junctions_.of_task[task]; };
    return std::ranges::any_of(all_.tasks[task].readers, elsewhere) ||
           (all_.tasks[task].job != Job::start && std::ranges::count(graph_.outputs, all_.tasks[task].node) != 0);
  }

  [[nodiscard]] bool is_at(Id leaf, int junction) const {
    return all_.task_of[leaf] != no_task && junctions_.of_task[all_.task_of[leaf]] == junction;
  }

  [[nodiscard]] Bundle bundle_of(int task) const {
    const int start = all_.tasks[task].job == Job::start ? task : task - 1;
    return {junctions_.of_task[start], junctions_.of_task[start + 1]};
  }

  /// The starts of its transforms.
  [[nodiscard]] std::vector<int> members_of(Bundle bundle) const {
    std::vector<int> starts = with_job(all_, junctions_.all[bundle.from], Job::start);
    std::erase_if(starts, [&](int t) { return bundle_of(t) != bundle; });
    return starts;
  }

  /// At a boundary: its channels, and then each axis. One that is still, or already, whole keeps to their extents.
  [[nodiscard]] Box box_of(Bundle bundle, std::size_t b) const {
    const Junction& from = junctions_.all[bundle.from];
    const Course& course = courses_[from.family];
    const std::vector<Boundary>& boundaries = course.itinerary.boundaries;
    const std::vector<int> starts = members_of(bundle);
    std::vector<int> finishes = starts;
    for (int& task : finishes) ++task;
    std::array ends{extent_of(starts), extent_of(finishes)};
    if (from.end == End::spectrum) std::swap(ends[0], ends[1]);
    Box box(course.order.size(), {0, 1});
    for (std::size_t k = 0; k < course.axes.size(); ++k) {
      const Stop& stop = boundaries[b].stops[k];
      const auto is_as = [&](const Boundary& end) {
        return stop.position.size() == 1 && contains(end.stops[k].position, stop.position[0].digit);
      };
      const int axis = course.axes[k];
      box[axis] = is_as(boundaries.front())  ? ends[0][axis]
                  : is_as(boundaries.back()) ? ends[1][axis]
                                             : Range{0, stop.extent};
    }
    box.insert(box.begin(), {0, std::ssize(starts)});
    return box;
  }

  /// Whether each tile would write the very places that it has read.
  static bool works_in_place(const Traversal& traversal, const Stored& read, std::size_t b, const Stored& written,
                             std::size_t c) {
    const auto& boundaries = traversal.course.itinerary.boundaries;
    const Visit& visit = traversal.course.itinerary.visits[traversal.visit];
    const auto alike = [&](const kernels::Term& x, const kernels::Term& y) {
      const auto is_named = [&](Digit digit) { return std::ranges::count(visit.named, digit) != 0; };
      return x.weight == y.weight && traversal.sizes[x.digit] == traversal.sizes[y.digit] &&
             (x.digit == y.digit || (!is_named(x.digit) && !is_named(y.digit)));
    };
    const auto same_places = [&](const Stop& x, const Stop& y) {
      return std::ranges::equal(x.position, y.position, alike);
    };
    return traversal.steps_to(b).empty() && read.type == written.type && read.box[0].end >= written.box[0].end &&
           std::equal(read.box.begin() + 1, read.box.end(), written.box.begin() + 1) && traversal.steps_to(c).empty() &&
           std::ranges::equal(boundaries[b].stops, boundaries[c].stops, same_places);
  }

  /// Gives a bundle the array that a pass writes. That is one of those in `read`, if it can be.
  const Located& destination(Bundle bundle, const Traversal& traversal, std::size_t runs, std::vector<Located>& read) {
    const std::size_t b = traversal.boundary(runs);
    Located& located = bundles_[{bundle, b}] =
        new_array(!traversal.course.itinerary.boundaries[b].real, traversal.course.f64, box_of(bundle, b),
                  behind_channels(traversal.course.order));
    const auto source = std::ranges::find_if(read, [&](const Located& other) {
      return works_in_place(traversal, other.array, traversal.boundary(0), located.array, b);
    });
    if (source != read.end()) {
      located.place = source->place;
      result_.workspace_bytes.pop_back();
      read.erase(source);
    }
    return located;
  }

  // Formulas.

  std::shared_ptr<PlacedFormula> formula_of(int junction, Coordinates coordinates, Drafter& drafter) {
    const auto formula = std::make_shared<JunctionFormula>();
    formula->coordinates = std::move(coordinates);
    formula->tasks = shared_;
    const auto reach = [&](Id leaf, bool written) {
      return drafter.reach(array_of(leaf).place, array_of(leaf).array, written);
    };
    for (const int t : junctions_.all[junction].tasks) {
      const Task& task = all_.tasks[t];
      for (const Use& use : task.uses) {
        if (graph_[use.leaf].op == Op::scalar) {
          const int real_part = 2 * static_cast<int>(graph_[use.leaf].integers[0]);
          formula->scalars[use.leaf] = drafter.reach_scalar(real_part);
          if (graph_[use.leaf].type.is_complex()) drafter.reach_scalar(real_part + 1);
        } else if (!is_at(use.leaf, junction)) {
          formula->arrays[use.leaf] = reach(use.leaf, false);
        }
      }
      formula->members.push_back(
          {t, junctions_.placements[t], is_stored(t) ? std::optional(reach(task.node, true)) : std::nullopt});
    }
    return formula;
  }

  /// The junction as the Map that follows so many runs of the legs.
  void add_map(int junction, const Traversal& traversal, std::size_t runs, Drafter& drafter) {
    const std::size_t b = traversal.boundary(runs);
    const auto starting = static_cast<int>(with_job(all_, junctions_.all[junction], Job::start).size());
    drafter.add(formula_of(junction, traversal.coordinates(b), drafter), starting,
                traversal.course.itinerary.boundaries[b].real, traversal.course.order,
                runs > 0 && starting > 0 ? traversal.steps_to(b) : Steps());
  }

  /// The loads that begin a pass, or the stores that end it. `counter` is a digit that counts channels, if any.
  static void add_transfer(std::vector<Channel> channels, const Traversal& traversal, std::size_t runs, Sum counter,
                           Drafter& drafter) {
    const std::size_t b = traversal.boundary(runs);
    const int count = runs > 0 ? 0 : static_cast<int>(channels.size());
    const auto formula = std::make_shared<Transfer>(std::move(channels), runs > 0);
    formula->coordinates = traversal.coordinates(b);
    formula->coordinates.positions.insert(formula->coordinates.positions.begin(), std::move(counter));
    formula->coordinates.domain.emplace(formula->coordinates.domain.begin());
    drafter.add(formula, count, traversal.course.itinerary.boundaries[b].real, behind_channels(traversal.course.order));
  }

  // Passes.

  [[nodiscard]] Traversal traversal_of(int family, std::size_t visit, bool backwards) const {
    const Course& course = courses_[family];
    return {course, visit, backwards, course.itinerary.sizes, Box(course.order.size())};
  }

  void finish(const Traversal& traversal, std::size_t runs, Drafter& drafter,
              const std::vector<Digit>& more_idle = {}) {
    Visit visit = traversal.course.itinerary.visits[traversal.visit];
    visit.sketch.adjoint = traversal.backwards;
    visit.sketch.outer = {kernels::adjoint(traversal.steps_to(traversal.boundary(0))),
                          traversal.steps_to(traversal.boundary(runs))};
    append(visit.idle, more_idle);
    result_.passes.push_back(drafter.finish(std::move(visit.sketch), visit.named, visit.idle));
    result_.passes.back().course = traversal.course.number;
  }

  void add_pointwise(int junction) {
    const Id node = all_.tasks[junctions_.all[junction].tasks[0]].node;
    Sizes sizes = graph_[node].shape;
    if (sizes.empty()) sizes = {1};
    Coordinates coordinates{{}, Box(graph_[node].shape.size())};
    std::vector<Digit> digits;
    for (Digit digit = 0; digit < std::ssize(graph_[node].shape); ++digit) {
      coordinates.positions.push_back({{digit}});
      digits.push_back(digit);
    }
    Drafter drafter(sizes, all_.f64[node], target_);
    drafter.add(formula_of(junction, coordinates, drafter), 0, false, slowest_first(all_.strides[node]));
    result_.passes.push_back(drafter.finish({}, {}, digits, true));
  }

  void add_chain(const std::vector<int>& chain) {
    const Junction& first = junctions_.all[chain[0]];
    const Traversal traversal = traversal_of(first.family, 0, first.end == End::spectrum);
    Drafter drafter(traversal.sizes, traversal.course.f64, target_);
    for (std::size_t runs = 0; runs < chain.size(); ++runs) add_map(chain[runs], traversal, runs, drafter);
    finish(traversal, chain.size() - 1, drafter);
  }

  /// The passes between a bundle's first and its last. They take its transforms as a batch.
  void add_middle_passes(Bundle bundle) {
    const Junction& from = junctions_.all[bundle.from];
    const std::size_t passes = courses_[from.family].passes();
    for (std::size_t k = 1; k + 1 < passes; ++k) {
      const bool backwards = from.end == End::spectrum;
      Traversal traversal = traversal_of(from.family, backwards ? passes - 1 - k : k, backwards);
      std::vector read{bundles_.at({bundle, traversal.boundary(0)})};
      const Box& box = read[0].array.box;
      traversal.keep_to({box.begin() + 1, box.end()});
      const Digit counter = new_digit(traversal.sizes, box[0].end);
      Drafter drafter(traversal.sizes, traversal.course.f64, target_);
      add_transfer({{drafter.reach(read[0].place, read[0].array, false)}}, traversal, 0, {{counter}}, drafter);
      const Located& written = destination(bundle, traversal, 1, read);
      add_transfer({{drafter.reach(written.place, written.array, true)}}, traversal, 1, {{counter}}, drafter);
      finish(traversal, 1, drafter, {counter});
    }
  }

  /// The last pass of the transforms that finish at a junction, and the first of those that start there.
  void add_junction(int number) {
    const Junction& junction = junctions_.all[number];
    const std::vector<int> finishing = with_job(all_, junction, Job::finish);
    const std::vector<int> starting = with_job(all_, junction, Job::start);
    const auto channel_of = [&](int task) {
      const std::vector<int> members = members_of(bundle_of(task));
      return std::ranges::find(members, all_.tasks[task].job == Job::start ? task : task - 1) - members.begin();
    };
    const bool at_signal = junction.end == End::signal;
    Traversal traversal = traversal_of(junction.family, at_signal ? 0 : courses_[junction.family].passes() - 1,
                                       at_signal != finishing.empty());
    traversal.keep_to(box_of(number));
    Drafter drafter(traversal.sizes, traversal.course.f64, target_);

    std::vector<Located> read;
    std::vector<Channel> channels;
    for (const int t : finishing) {
      if (channel_of(t) == 0) add_middle_passes(bundle_of(t));
      const Located& located = bundles_.at({bundle_of(t), traversal.boundary(0)});
      if (channel_of(t) == 0) read.push_back(located);
      channels.push_back({drafter.reach(located.place, located.array, false), channel_of(t)});
    }
    std::size_t runs = finishing.empty() ? 0 : 1;
    if (runs > 0) add_transfer(std::exchange(channels, {}), traversal, 0, {}, drafter);
    add_map(number, traversal, runs, drafter);
    if (!starting.empty()) ++runs;
    for (const int t : starting) {
      const Located& located = channel_of(t) == 0 ? destination(bundle_of(t), traversal, runs, read)
                                                  : bundles_.at({bundle_of(t), traversal.boundary(runs)});
      channels.push_back({drafter.reach(located.place, located.array, true), channel_of(t)});
    }
    if (!starting.empty()) add_transfer(channels, traversal, runs, {}, drafter);
    finish(traversal, runs, drafter);
  }

  const std::shared_ptr<const Tasks>& shared_;
  const Tasks& all_;
  const Graph& graph_;
  const Junctions& junctions_;
  const std::vector<Course>& courses_;
  const kernels::Target& target_;
  std::map<Id, Located> leaves_;
  std::map<std::pair<Bundle, std::size_t>, Located> bundles_;  ///< By boundary.
  Drafts result_;
};

}  // namespace

Drafts draft_passes(const std::shared_ptr<const Tasks>& tasks, const Junctions& junctions,
                    const std::vector<Course>& courses, const kernels::Target& target, std::optional<int> family) {
  return Passes(tasks, junctions, courses, target).run(family);
}

}  // namespace whitecap::plan::fusion

#include "plan/fusion/passes.hpp"

#include <algorithm>
#include <utility>

#include "plan/fusion/reductions.hpp"

namespace whitecap::plan::fusion {
namespace {

using Job = Task::Job;

/// The elements that one multiprocessor transforms in about the time of a launch.
constexpr std::int64_t elements_worth_a_pass = 4096;

/// The transforms that start at one junction and finish at another. Between their passes they share an array.
struct Bundle {
  int from = 0;
  int to = 0;

  auto operator<=>(const Bundle&) const = default;
};

/// A pass of a family's course, as one pass runs it.
struct Traversal {
  const Course& course;
  std::size_t pass;
  bool backwards;  ///< At first: a pass turns round at each junction within it.
  Sizes sizes;
  Box domain;  ///< By axis, where the indices begin that the pass has any work for.

  /// Where the pass is after so many runs of the legs.
  [[nodiscard]] std::size_t boundary(std::size_t runs) const { return pass + (backwards == (runs % 2 == 0) ? 1 : 0); }

  /// The steps that lead from a run's legs to that boundary.
  [[nodiscard]] Steps steps_to(std::size_t b) const {
    const auto& outer = course.sequence.passes[pass].outer;
    return b > pass ? outer[1] : kernels::adjoint(outer[0]);
  }

  [[nodiscard]] Coordinates coordinates(std::size_t b) const {
    Coordinates result{std::vector<Sum>(domain.size()), domain};
    for (std::size_t k = 0; k < course.axes.size(); ++k)
      result.positions[course.axes[k]] = course.sequence.boundaries[b].layouts[k].position;
    return result;
  }

  /// Whether an axis is one digit that the pass does nothing to.
  [[nodiscard]] bool is_idle(int axis) const {
    const Sum position = coordinates(pass).positions[axis];
    return position.size() == 1 && std::ranges::count(course.sequence.passes[pass].idle, position[0].digit) != 0;
  }

  /// Leaves out the lines that are all padding, or that nothing reads.
  void keep_to(const Box& box) {
    for (const int axis : course.axes) {
      if (!is_idle(axis)) continue;
      domain[axis] = box[axis];
      sizes[coordinates(pass).positions[axis][0].digit] = box[axis].length();
    }
  }

  /// Where the pass puts a reduction whose result has that shape, or one element in any shape.
  [[nodiscard]] Results results(const Shape& shape) const {
    Results found{{std::vector<Sum>(shape.size()), Box(shape.size())}};
    std::vector<Digit> spectators = course.sequence.passes[pass].named;
    append(spectators, course.sequence.passes[pass].idle);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) continue;
      found.kept.positions[axis] = coordinates(pass).positions[axis];
      found.kept.domain[axis] = domain[axis];
      std::erase(spectators, found.kept.positions[axis][0].digit);
    }
    // A tile is wide along the axis that is fastest in memory.
    const Sum fastest = coordinates(pass).positions[course.order.back()];
    std::stable_partition(spectators.begin(), spectators.end(), [&](Digit digit) { return contains(fastest, digit); });
    for (const Digit digit : spectators)
      found.partial.push_back({digit, std::exchange(found.count, found.count * sizes[digit])});
    return found;
  }
};

class Passes {
 public:
  Passes(const std::shared_ptr<const Tasks>& all, const Junctions& junctions, const std::vector<Course>& courses,
         const kernels::Target& target)
      : all_(*all),
        graph_(all->graph),
        junctions_(junctions),
        courses_(courses),
        target_(target),
        arrays_(all, junctions) {}

  Drafts run(std::optional<int> only) {
    for (const std::vector<int>& pass : junctions_.passes) {
      const int family = junctions_.all[pass[0]].family;
      if (family == no_family) {
        add_without_transforms(pass[0]);
      } else if (family == only.value_or(family)) {
        pass.size() > 1 ? add_chain(pass) : add_junction(pass[0]);
      }
    }
    return {std::move(passes_), std::move(arrays_.workspace_bytes)};
  }

 private:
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
      const auto overhangs = [&](const Use& use) { return use.partial && arrays_.is_at(use.leaf, number); };
      if (all_.tasks[t].job > Job::finish && std::ranges::any_of(all_.tasks[t].uses, overhangs))
        return whole(graph_[all_.tasks[transforms[0]].node].shape);
    }
    if (std::ranges::any_of(junction.tasks, [&](int t) { return arrays_.is_stored(t); })) {
      for (const int t : transforms) widen(box, all_.tasks[t].box);
    }
    append(transforms, with_job(all_, junction, Job::start));
    return extent_of(transforms, box);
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
    const std::vector<Boundary>& boundaries = course.sequence.boundaries;
    const std::vector<int> starts = members_of(bundle);
    std::vector<int> finishes = starts;
    for (int& task : finishes) ++task;
    std::array ends{extent_of(starts), extent_of(finishes)};
    if (from.end == End::spectrum) std::swap(ends[0], ends[1]);
    Box box(course.order.size(), {0, 1});
    for (std::size_t k = 0; k < course.axes.size(); ++k) {
      const AxisLayout& layout = boundaries[b].layouts[k];
      const auto is_as = [&](const Boundary& end) {
        return layout.position.size() == 1 && contains(end.layouts[k].position, layout.position[0].digit);
      };
      const int axis = course.axes[k];
      box[axis] = is_as(boundaries.front())  ? ends[0][axis]
                  : is_as(boundaries.back()) ? ends[1][axis]
                                             : Range{0, layout.extent};
    }
    box.insert(box.begin(), {0, std::ssize(starts)});
    return box;
  }

  /// Whether each tile would write the very places that it has read.
  static bool works_in_place(const Traversal& traversal, const Stored& read, std::size_t b, const Stored& written,
                             std::size_t c) {
    const auto& boundaries = traversal.course.sequence.boundaries;
    const PassWork& work = traversal.course.sequence.passes[traversal.pass];
    const auto alike = [&](const kernels::Term& x, const kernels::Term& y) {
      const auto is_named = [&](Digit digit) { return std::ranges::count(work.named, digit) != 0; };
      return x.weight == y.weight && traversal.sizes[x.digit] == traversal.sizes[y.digit] &&
             (x.digit == y.digit || (!is_named(x.digit) && !is_named(y.digit)));
    };
    const auto same_places = [&](const AxisLayout& x, const AxisLayout& y) {
      return std::ranges::equal(x.position, y.position, alike);
    };
    return traversal.steps_to(b).empty() && read.type == written.type && read.box[0].end >= written.box[0].end &&
           std::equal(read.box.begin() + 1, read.box.end(), written.box.begin() + 1) && traversal.steps_to(c).empty() &&
           std::ranges::equal(boundaries[b].layouts, boundaries[c].layouts, same_places);
  }

  /// Gives a bundle the array that a pass writes. That is one of those in `read`, if it can be.
  const Located& destination(Bundle bundle, const Traversal& traversal, std::size_t runs, std::vector<Located>& read) {
    const std::size_t b = traversal.boundary(runs);
    Located& located = bundles_[{bundle, b}] =
        arrays_.new_array(!traversal.course.sequence.boundaries[b].real, traversal.course.f64, box_of(bundle, b),
                          behind_channels(traversal.course.order), traversal.course.padded);
    const auto source = std::ranges::find_if(read, [&](const Located& other) {
      return works_in_place(traversal, other.array, traversal.boundary(0), located.array, b);
    });
    if (source != read.end()) {
      located.place = source->place;
      arrays_.workspace_bytes.pop_back();
      read.erase(source);
    }
    return located;
  }

  // Formulas.

  /// The junction as the Map that follows so many runs of the legs.
  void add_map(int junction, const Traversal& traversal, std::size_t runs, Drafter& drafter) {
    const std::size_t b = traversal.boundary(runs);
    const auto starting = static_cast<int>(with_job(all_, junctions_.all[junction], Job::start).size());
    drafter.add(arrays_.formula_of(junction, traversal.coordinates(b), drafter), starting,
                traversal.course.sequence.boundaries[b].real, traversal.course.order,
                runs > 0 && starting > 0 ? traversal.steps_to(b) : Steps());
    for (const int t : with_job(all_, junctions_.all[junction], Job::reduce)) {
      if (auto partials = add_reduction(arrays_, t, traversal.results(graph_[all_.tasks[t].node].shape), drafter))
        unfinished_.emplace(t, std::move(*partials));
    }
  }

  /// The loads that begin a pass, or the stores that end it. `counter` is a digit that counts channels, if any.
  static void add_transfer(std::vector<Channel> channels, const Traversal& traversal, std::size_t runs, Sum counter,
                           Drafter& drafter) {
    const std::size_t b = traversal.boundary(runs);
    const int count = runs > 0 ? 0 : static_cast<int>(channels.size());
    const auto formula =
        std::make_shared<Transfer>(std::move(channels), runs > 0 ? Transfer::Way::store : Transfer::Way::load,
                                   traversal.coordinates(b), std::move(counter));
    drafter.add(formula, count, traversal.course.sequence.boundaries[b].real, behind_channels(traversal.course.order));
  }

  // Passes.

  [[nodiscard]] Traversal traversal_of(int family, std::size_t pass, bool backwards) const {
    const Course& course = courses_[family];
    return {course, pass, backwards, course.sequence.sizes, Box(course.order.size())};
  }

  void finish(const Traversal& traversal, std::size_t runs, Drafter& drafter,
              const std::vector<Digit>& more_idle = {}) {
    PassWork work = traversal.course.sequence.passes[traversal.pass];
    work.adjoint = traversal.backwards;
    work.outer = {kernels::adjoint(traversal.steps_to(traversal.boundary(0))),
                  traversal.steps_to(traversal.boundary(runs))};
    append(work.idle, more_idle);
    passes_.push_back(drafter.finish(std::move(work)));
    passes_.back().course = traversal.course.number;
    for (const auto& [task, partials] : std::exchange(unfinished_, {}))
      append(passes_, reduction_passes(arrays_, task, partials, target_));
  }

  /// A pass of a junction's Map alone, over a box of its elements.
  void add_pointwise(int junction, const Box& box, bool f64, const std::vector<int>& order) {
    Coordinates coordinates{{}, box};
    std::vector<Digit> digits;
    for (Digit digit = 0; digit < std::ssize(box); ++digit) {
      coordinates.positions.push_back({{digit}});
      digits.push_back(digit);
    }
    Drafter drafter(box.empty() ? Sizes{1} : lengths_of(box), f64, target_);
    drafter.add(arrays_.formula_of(junction, coordinates, drafter), 0, false, order);
    passes_.push_back(drafter.finish({.idle = digits}, true));
  }

  void add_without_transforms(int junction) {
    const int task = junctions_.all[junction].tasks[0];
    const Id node = all_.tasks[task].node;
    if (all_.tasks[task].job == Job::reduce) {
      append(passes_, reduction_passes(arrays_, task, std::nullopt, target_));
    } else if (!arrays_.is_epilogue(task)) {
      add_pointwise(junction, whole(graph_[node].shape), all_.f64[node], slowest_first(all_.strides[node]));
    }
  }

  /// Where a junction stores many lines on which its transforms have no effect, those get passes without transforms.
  /// Returns the box that is left.
  Box leave_out_idle_lines(int number, const Traversal& traversal) {
    const Junction& junction = junctions_.all[number];
    Box box = box_of(number);
    if (!with_job(all_, junction, Job::start).empty() || !with_job(all_, junction, Job::reduce).empty()) return box;
    const std::vector<int> finishing = with_job(all_, junction, Job::finish);
    const Shape& shape = graph_[all_.tasks[finishing[0]].node].shape;
    const Box live = extent_of(finishing);
    std::vector<Box> idle;
    Box left = box;
    for (const int axis : traversal.course.order) {
      if (!traversal.is_idle(axis) || box[axis].length() < shape[axis] || live[axis].length() == shape[axis]) continue;
      idle.emplace_back(left)[axis] = around(live[axis].end, shape[axis] - live[axis].length(), shape[axis]);
      left[axis] = live[axis];
    }
    const std::int64_t spared = pipeline::elements(lengths_of(box)) - pipeline::elements(lengths_of(left));
    if (spared < std::ssize(idle) * elements_worth_a_pass * target_.multiprocessors ||
        3 * spared < pipeline::elements(lengths_of(box)))
      return box;
    for (const Box& lines : idle) add_pointwise(number, lines, traversal.course.f64, traversal.course.order);
    return left;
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
    traversal.keep_to(leave_out_idle_lines(number, traversal));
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

  const Tasks& all_;
  const Graph& graph_;
  const Junctions& junctions_;
  const std::vector<Course>& courses_;
  const kernels::Target& target_;
  Arrays arrays_;
  std::map<int, Located> unfinished_;  ///< By task, the partial results of the pass being drafted.
  std::map<std::pair<Bundle, std::size_t>, Located> bundles_;  ///< By boundary.
  std::vector<PassDraft> passes_;
};

}  // namespace

Drafts draft_passes(const std::shared_ptr<const Tasks>& tasks, const Junctions& junctions,
                    const std::vector<Course>& courses, const kernels::Target& target, std::optional<int> family) {
  return Passes(tasks, junctions, courses, target).run(family);
}

}  // namespace whitecap::plan::fusion

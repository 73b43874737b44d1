#include "plan/fusion/junctions.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "kernels/ir/program.hpp"

namespace whitecap::plan::fusion {
namespace {

using Job = Task::Job;

constexpr std::size_t most_arrays = kernels::Arguments().pointers.size() - 1;
constexpr std::size_t most_scalars = kernels::Arguments().reals.size();
static_assert(most_leaves <= most_scalars && most_leaves + 4 <= most_arrays);

/// A task tries to share a junction with at most so many earlier readers of the same large array.
constexpr std::size_t most_siblings = 8;

class Joiner {
 public:
  Joiner(const Tasks& all, const std::vector<Limits>& limits)
      : all_(all), tasks_(all.tasks), limits_(limits), readers_(all.graph.size()) {
    for (int t = 0; t < std::ssize(tasks_); ++t) {
      result_.all.push_back({{t}, tasks_[t].family, tasks_[t].end});
      result_.of_task.push_back(t);
    }
    result_.placements.resize(tasks_.size());
  }

  Junctions run(const std::vector<bool>& wanted) {
    for (int t = 0; t < std::ssize(tasks_); ++t) {
      if (tasks_[t].job == Job::finish || !wanted[t]) continue;
      last_ = tasks_[t].job == Job::start ? t + 1 : t;
      join_sources(t);
      if (first_with(junction_of(t), Job::finish) == no_task) join_siblings(t);
    }
    std::vector<bool> placed(tasks_.size());
    for (int t = 0; t < std::ssize(tasks_); ++t) {
      if (wanted[t]) place(result_.of_task[t], placed);
    }
    return std::move(result_);
  }

 private:
  Junction& junction_of(int task) { return result_.all[result_.of_task[task]]; }

  [[nodiscard]] int first_with(const Junction& junction, Job job) const {
    const auto found = std::ranges::find(junction.tasks, job, [&](int t) { return tasks_[t].job; });
    return found == junction.tasks.end() ? no_task : *found;
  }

  [[nodiscard]] std::vector<Id> placement_through(const Use& use) const {
    std::vector<Id> views = result_.placements[all_.task_of[use.leaf]];
    const Graph& graph = all_.graph;
    for (const Id view : use.views) {
      const bool undoes = !views.empty() && graph[view].op == Op::reshape && graph[views.back()].op == Op::reshape &&
                          graph[view].shape == graph[graph[views.back()].operands[0]].shape;
      undoes ? views.pop_back() : views.push_back(view);
    }
    return views;
  }

  /// Whether the element that a task needs of a leaf is the one in hand, if the two are at one junction.
  [[nodiscard]] bool finds_in_registers(int task, const Use& use) const {
    const auto alike = [&](Id a, Id b) {
      const Node& x = all_.graph[a];
      const Node& y = all_.graph[b];
      return x.op == y.op && x.integers == y.integers && x.shape == y.shape;
    };
    return use.local && tasks_[all_.task_of[use.leaf]].job != Job::reduce &&
           std::ranges::equal(placement_through(use), result_.placements[task], alike);
  }

  /// Whether all the elements that a tile has for one value of its spectators are terms of one result.
  [[nodiscard]] bool can_reduce(int t, int family, const std::vector<Id>& placement) const {
    const Shape& result = all_.graph[tasks_[t].node].shape;
    const auto is_reduced = [&](std::int64_t axis) { return result[axis] == 1; };
    const auto is_along_reduced = [&](Id id) {
      const Node& view = all_.graph[id];
      return (view.op == Op::shift || view.op == Op::roll) && view.shape.size() == result.size() &&
             is_reduced(view.integers[0]);
    };
    return limits_[family].reducing &&
           (pipeline::elements(result) == 1 || (std::ranges::all_of(placement, is_along_reduced) &&
                                                std::ranges::all_of(all_.families[family].axes, is_reduced)));
  }

  /// A keep belongs to no family until it has joined a junction that has one.
  void join_sources(int t) {
    for (const bool of_a_family : {true, false}) {
      for (const Use& use : tasks_[t].uses) {
        const int source = all_.task_of[use.leaf];
        if (source == no_task || !use.local || (junction_of(source).family != no_family) != of_a_family) continue;
        const bool adopts = of_a_family && junction_of(t).family == no_family;
        if (adopts && all_.f64[tasks_[t].node] && !all_.families[junction_of(source).family].f64) continue;
        if (adopts && tasks_[t].job == Job::reduce &&
            !can_reduce(t, junction_of(source).family, placement_through(use)))
          continue;
        if (adopts) {
          junction_of(t) = {{t}, junction_of(source).family, junction_of(source).end};
          result_.placements[t] = placement_through(use);
        }
        if (try_join(source, t) || !adopts) continue;
        junction_of(t).family = no_family;
        result_.placements[t].clear();
      }
    }
  }

  /// Tasks that read the same large array from memory may read it once.
  void join_siblings(int t) {
    const std::int64_t size = pipeline::elements(all_.graph[tasks_[t].node].shape);
    for (const Use& use : tasks_[t].uses) {
      if (4 * pipeline::elements(all_.graph[use.leaf].shape) < size || all_.graph[use.leaf].shape.empty()) continue;
      std::vector<int>& siblings = readers_[use.leaf];
      for (const int sibling : siblings) {
        if (tasks_[sibling].job == tasks_[t].job && first_with(junction_of(sibling), Job::finish) == no_task)
          try_join(sibling, t);
      }
      siblings.insert(siblings.begin(), t);
      siblings.resize(std::min(siblings.size(), most_siblings));
    }
  }

  /// Joins two tasks' junctions, and whatever others that entails. If the result cannot run, nothing changes.
  bool try_join(int a, int b) {
    const Junction& x = junction_of(a);
    const Junction& y = junction_of(b);
    if (&x == &y) return true;
    const bool alike = x.family == no_family ? all_.graph[tasks_[a].node].shape == all_.graph[tasks_[b].node].shape &&
                                                   all_.f64[tasks_[a].node] == all_.f64[tasks_[b].node]
                                             : x.end == y.end;
    const bool reduces_alone = x.family == no_family && (tasks_[a].job == Job::reduce || tasks_[b].job == Job::reduce);
    if (x.family != y.family || !alike || reduces_alone) return false;
    std::vector<std::pair<int, Junction>> before;
    unite(a, b, before);
    if (can_run(pass_of(result_.of_task[a]))) return true;
    for (auto change = before.rbegin(); change != before.rend(); ++change) {
      for (const int t : change->second.tasks) result_.of_task[t] = change->first;
      result_.all[change->first] = std::move(change->second);
    }
    return false;
  }

  /// Single-pass transforms that start together are channels of one tile, so they finish together too.
  void unite(int a, int b, std::vector<std::pair<int, Junction>>& before) {
    const int kept = result_.of_task[a];
    const int emptied = result_.of_task[b];
    if (kept == emptied) return;
    const Junction x = before.emplace_back(kept, result_.all[kept]).second;
    const Junction y = before.emplace_back(emptied, result_.all[emptied]).second;
    result_.all[kept].tasks.clear();
    result_.all[emptied].tasks.clear();
    std::ranges::merge(x.tasks, y.tasks, std::back_inserter(result_.all[kept].tasks));
    for (const int t : y.tasks) result_.of_task[t] = kept;
    for (const Job job : {Job::start, Job::finish}) {
      const int other_end = job == Job::start ? 1 : -1;
      if (is_single_pass(x) && first_with(x, job) != no_task && first_with(y, job) != no_task)
        unite(first_with(x, job) + other_end, first_with(y, job) + other_end, before);
    }
  }

  [[nodiscard]] bool is_single_pass(const Junction& junction) const {
    return junction.family != no_family && limits_[junction.family].single_pass;
  }

  /// The junctions that share a pass with this one, in their order; or none if they are too many, or form a ring.
  [[nodiscard]] std::vector<int> pass_of(int junction) const {
    std::vector<int> pass{junction};
    if (!is_single_pass(result_.all[junction])) return pass;
    const int most = limits_[result_.all[junction].family].chained + 1;
    for (int t = 0; std::ssize(pass) <= most && (t = first_with(result_.all[pass.front()], Job::finish)) != no_task;)
      pass.insert(pass.begin(), result_.of_task[t - 1]);
    for (int t = 0; std::ssize(pass) <= most && (t = first_with(result_.all[pass.back()], Job::start)) != no_task;)
      pass.push_back(result_.of_task[t + 1]);
    return std::ssize(pass) <= most ? pass : std::vector<int>();
  }

  [[nodiscard]] bool is_within_limits(const Junction& junction) const {
    if (junction.family == no_family) return true;
    const Limits& limits = limits_[junction.family];
    const auto finishing = std::ssize(with_job(all_, junction, Job::finish));
    const auto starting = std::ssize(with_job(all_, junction, Job::start));
    return finishing <= limits.finishing && starting <= limits.starting &&
           (limits.chained > 1 || finishing == 0 || starting == 0);
  }

  [[nodiscard]] bool can_run(const std::vector<int>& pass) const {
    std::set<Id> arrays;
    std::set<Id> scalars;
    std::size_t transforms = 0;
    for (const int junction : pass) {
      if (!is_within_limits(result_.all[junction])) return false;
      for (const int t : result_.all[junction].tasks) {
        if (tasks_[t].job != Job::start) arrays.insert(tasks_[t].node);
        if (tasks_[t].job <= Job::finish && pass.size() == 1) ++transforms;
        for (const Use& use : tasks_[t].uses) {
          (all_.graph[use.leaf].op == Op::scalar ? scalars : arrays).insert(use.leaf);
          const int source = all_.task_of[use.leaf];
          if (source == no_task || std::ranges::count(pass, result_.of_task[source]) == 0) continue;
          if (result_.of_task[source] != junction || !finds_in_registers(t, use)) return false;
        }
      }
    }
    // Transforms that come from one junction, or go to one, share an array. Few have one each.
    return !pass.empty() && arrays.size() + transforms <= most_arrays &&
           parts_in(all_.graph, scalars) <= most_scalars && !waits_for_itself(pass);
  }

  /// Whether a pass would need the result of another that needs its own.
  [[nodiscard]] bool waits_for_itself(const std::vector<int>& pass) const {
    std::set<int> seen(pass.begin(), pass.end());
    std::vector<int> waiting = pass;
    for (std::size_t next = 0; next < waiting.size(); ++next) {
      const Junction& junction = result_.all[waiting[next]];
      for (const int t : junction.tasks) {
        const bool starts = tasks_[t].job == Job::start;
        for (const int later : starts ? std::vector{t + 1} : tasks_[t].readers) {
          if (later > last_) continue;
          const int reached = result_.of_task[later];
          const bool returns = std::ranges::count(pass, reached) != 0;
          if (returns && (next >= pass.size() || (starts && !is_single_pass(junction)))) return true;
          if (seen.contains(reached)) continue;
          for (const int member : pass_of(reached)) {
            if (seen.insert(member).second) waiting.push_back(member);
          }
        }
      }
    }
    return false;
  }

  /// Lists a junction's pass after those that it reads.
  void place(int junction, std::vector<bool>& placed) {
    if (placed[junction]) return;
    const std::vector<int> pass = pass_of(junction);
    for (const int member : pass) placed[member] = true;
    for (const int member : pass) {
      for (const int t : result_.all[member].tasks) {
        if (tasks_[t].job == Job::finish) place(result_.of_task[t - 1], placed);
        for (const Use& use : tasks_[t].uses) {
          if (all_.task_of[use.leaf] != no_task) place(result_.of_task[all_.task_of[use.leaf]], placed);
        }
      }
    }
    result_.passes.push_back(pass);
  }

  const Tasks& all_;
  const std::vector<Task>& tasks_;
  const std::vector<Limits>& limits_;
  std::vector<std::vector<int>> readers_;  ///< By node, the latest first.
  Junctions result_;
  int last_ = 0;  ///< Later tasks have not been looked at.
};

}  // namespace

Junctions join_tasks(const Tasks& tasks, const std::vector<Limits>& limits, const std::vector<bool>& wanted) {
  return Joiner(tasks, limits).run(wanted);
}

std::vector<int> with_job(const Tasks& tasks, const Junction& junction, Task::Job job) {
  std::vector<int> found;
  std::ranges::copy_if(junction.tasks, std::back_inserter(found), [&](int t) { return tasks.tasks[t].job == job; });
  return found;
}

}  // namespace whitecap::plan::fusion

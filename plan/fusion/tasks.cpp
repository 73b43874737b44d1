#include "plan/fusion/tasks.hpp"

#include <algorithm>

#include "plan/algorithms/cosine.hpp"
#include "plan/fusion/pruning.hpp"

namespace whitecap::plan::fusion {
namespace {

using Job = Task::Job;

/// Whether a cosine or sine transform can be another's steps run backwards.
bool is_reversible(const pipeline::Transform& t) {
  return t.kind == Kind::r2r && std::ranges::all_of(t.symmetries, [](Symmetry s) { return reverse_of(s).has_value(); });
}

bool is_its_own_reverse(const pipeline::Transform& t) {
  return t.kind == Kind::c2c ||
         (t.kind == Kind::r2r && std::ranges::all_of(t.symmetries, [](Symmetry s) { return reverse_of(s) == s; }));
}

Family family_of(const Graph& graph, const Node& node) {
  const pipeline::Transform t = pipeline::Transform::of(node);
  Family family{t.kind == Kind::c2r ? Kind::r2c : t.kind,
                t.kind == Kind::c2r ? node.shape : graph[node.operands[0]].shape, t.axes};
  family.f64 = node.type.scalar == kernels::Scalar::f64;
  std::sort(family.axes.begin(), family.axes.end() - (is_halved(t.kind) ? 1 : 0));
  for (const int axis : family.axes) {
    const Symmetry symmetry = t.symmetries[std::ranges::find(t.axes, axis) - t.axes.begin()];
    family.symmetries.push_back(is_reversible(t) ? reverse_of(symmetry).value_or(symmetry) : symmetry);
  }
  return family;
}

class Lister {
 public:
  explicit Lister(Tasks& all) : all_(all), graph_(all.graph), depths_(graph_.size()) {
    all_.task_of.assign(graph_.size(), no_task);
  }

  void run() {
    const std::vector<bool> live = graph_.live();
    for (Id id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      for (const Id operand : node.operands)
        depths_[id] = std::max(depths_[id], depths_[operand] + (node.op == Op::transform));
      if (!all_.leaves[id] || !live[id] || is_argument(node.op) || pipeline::elements(node.shape) == 0) continue;
      Task task{node.op == Op::transform ? Job::start : is_long_reduction(graph_, id) ? Job::reduce : Job::keep, id};
      find_uses(task);
      if (task.job == Job::start) {
        choose_family(task);
        all_.tasks.push_back(task);
        task = {.job = Job::finish, .node = id, .family = task.family, .end = opposite(task.end)};
      }
      if (std::ranges::count(graph_.outputs, id) != 0 || task.job == Job::reduce) task.box = whole(node.shape);
      all_.task_of[id] = static_cast<int>(all_.tasks.size());
      all_.tasks.push_back(std::move(task));
    }
  }

 private:
  /// Works out a general element of the task, and watches which elements of which leaves that takes.
  void find_uses(Task& task) {
    const Id root = task.job == Job::keep ? task.node : graph_[task.node].operands[0];
    const Shape& shape = graph_[root].shape;
    kernels::Builder builder;
    Indices own;
    for (const std::int64_t length : shape)
      own.push_back(Index::given(builder, kernels::Op::integer_argument, length - 1, std::ssize(own)));

    std::vector<Indices> first_indices;
    std::optional<Evaluator> evaluator;
    const auto use_leaf = [&](Id leaf, const Indices& indices, const Flag& guard) {
      const auto place = std::ranges::find(task.uses, leaf, &Use::leaf) - task.uses.begin();
      const bool in_place = graph_[leaf].shape == shape && equal(indices, own);
      const std::vector<Id>& path = evaluator->path();
      const auto mixes = [&](Id id) { return graph_[id].op == Op::broadcast || !is_view(graph_[id].op); };
      const bool local = in_place || (guard.always() && std::ranges::none_of(path, mixes));
      if (place == std::ssize(task.uses)) {
        task.uses.push_back({.leaf = leaf, .local = true});
        if (!in_place) task.uses.back().views.assign(path.rbegin(), path.rend());
        first_indices.push_back(indices);
      }
      Use& use = task.uses[place];
      use.local = use.local && local && equal(indices, first_indices[place]);
      use.partial = use.partial || !guard.always();
      note_reading(leaf, indices);
      const kernels::Real unknown = real_argument(builder, leaf);
      return Complex{unknown, graph_[leaf].type.is_complex() ? unknown : kernels::Real()};
    };
    evaluator.emplace(graph_, all_.leaves, builder, use_leaf, [&](Id leaf, const Indices& indices, const Flag& guard) {
      use_leaf(leaf, indices, guard);
      return builder.integer(0);
    });
    task.job == Job::keep ? evaluator->definition(root, own, true) : evaluator->value(root, own, true);
    std::ranges::stable_sort(task.uses, std::greater{}, [&](const Use& use) { return depths_[use.leaf]; });
  }

  void note_reading(Id leaf, const Indices& indices) {
    if (all_.task_of[leaf] == no_task) return;
    Task& source = all_.tasks[all_.task_of[leaf]];
    Box box;
    for (const Index& index : indices) box.push_back({index.low(), index.high() + 1});
    widen(source.box, box);
    const auto reader = static_cast<int>(all_.tasks.size());
    if (source.readers.empty() || source.readers.back() != reader) source.readers.push_back(reader);
  }

  /// A complex transform can begin at either end, since conjugations are free, and so can one of type IV. It begins
  /// where its input is made.
  void choose_family(Task& start) {
    const Node& node = graph_[start.node];
    const Family family = family_of(graph_, node);
    start.family = static_cast<int>(std::ranges::find(all_.families, family) - all_.families.begin());
    if (start.family == std::ssize(all_.families)) all_.families.push_back(family);
    const pipeline::Transform t = pipeline::Transform::of(node);
    start.end =
        t.inverse || t.kind == Kind::c2r || (is_reversible(t) && !is_its_own_reverse(t)) ? End::spectrum : End::signal;
    if (is_its_own_reverse(t)) start.end = end_before(start, start.family).value_or(start.end);
  }

  [[nodiscard]] std::optional<End> end_before(const Task& task, int family) const {
    const auto made = std::ranges::find_if(
        task.uses, [&](const Use& use) { return use.local && use.views.empty() && all_.task_of[use.leaf] != no_task; });
    if (made == task.uses.end()) return std::nullopt;
    const Task& source = all_.tasks[all_.task_of[made->leaf]];
    if (source.job == Job::keep) return end_before(source, family);
    return source.family == family ? std::optional(source.end) : std::nullopt;
  }

  Tasks& all_;
  const Graph& graph_;
  std::vector<int> depths_;  ///< By node, the most transforms on a way to it.
};

}  // namespace

std::vector<bool> tasks_near(const Tasks& all, int family) {
  std::vector<bool> near(all.tasks.size());
  std::vector<bool> touched(all.graph.size());
  const auto add_if = [&](std::size_t t, bool linked) {
    const Task& task = all.tasks[t];
    if (task.family != family && (task.family != no_family || !linked)) return;
    near[t] = touched[task.node] = true;
    for (const Use& use : task.uses) touched[use.leaf] = touched[use.leaf] || !all.graph[use.leaf].shape.empty();
  };
  for (std::size_t t = near.size(); t-- > 0;) add_if(t, touched[all.tasks[t].node]);
  for (std::size_t t = 0; t < near.size(); ++t)
    add_if(t, std::ranges::any_of(all.tasks[t].uses, [&](const Use& use) { return touched[use.leaf]; }));
  return near;
}

Tasks make_tasks(CutGraph graph) {
  Tasks all{std::move(graph)};
  Lister(all).run();
  const Pruning pruning = prune(all.graph);
  // A value can be live and still go unread, if only padding is taken from it.
  for (Task& task : all.tasks) {
    if (task.box.empty()) task.box = Box(all.graph[task.node].shape.size(), {0, 1});
    const Node& node = all.graph[task.node];
    const Box& need = pruning.needs[task.node];
    task.extent = task.job == Job::start ? pruning.supports[node.operands[0]]
                  : need.empty()         ? task.box
                                         : common(task.box, need, node.shape);
  }
  for (const Id input : all.graph.inputs) {
    const Box& need = pruning.needs[input];
    if (!need.empty() && 3 * pipeline::elements(lengths_of(need)) < 2 * pipeline::elements(all.graph[input].shape))
      all.needs[input] = need;
  }
  return all;
}

}  // namespace whitecap::plan::fusion

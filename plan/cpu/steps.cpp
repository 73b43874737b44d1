#include "plan/cpu/steps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/support/numbers.hpp"
#include "plan/cpu/absorbed.hpp"
#include "plan/fusion/cuts.hpp"

namespace whitecap::plan::cpu {
namespace {

using pipeline::elements;
using pipeline::Id;
using pipeline::Op;
using pipeline::Shape;
using pipeline::Type;
using Owner = StoredArray::Owner;

/// Of a value that is worked out anew for each of its uses.
constexpr double most_repeated_operations = 24;
// Limits on a formula, in nodes.
constexpr int largest_size = 400;
constexpr int most_depth = 100;

/// A reduction of so few terms is written out as one formula.
constexpr std::int64_t most_inline_terms = 8;
/// The terms that are added one after another, so that a sum's error grows only with the logarithm of their count.
/// Along the fastest axis the lanes of a vector share a longer run.
constexpr std::int64_t most_terms = 32;
constexpr std::int64_t most_contiguous_terms = 4096;

Type working_type(Type type) {
  return {type.is_complex() ? type.category : pipeline::Category::real,
          is_wide(type) ? kernels::Scalar::f64 : kernels::Scalar::f32};
}

double operations_of(const Term& term) {
  if (term.kind == Term::Kind::draw) return draw_operations;
  if (term.kind != Term::Kind::function) return 1;
  return std::floor(1 + cost_of(static_cast<kernels::Function>(term.code), kernels::Scalar::f32) / 4);
}

/// For each element, on average.
double operations_of(const Step& step) {
  double all = 0;
  for (const Formula& formula : step.formulas) {
    const double count = elements_in(formula.variables.region());
    for (const Term& term : formula.terms) {
      if (!term.uniform) all += count * operations_of(term);
    }
  }
  return all / static_cast<double>(elements(step.shape));
}

/// Sets what a step reads, and orders its axes as the array that varies along the most of them does.
void survey(Step& step, const std::vector<const Access*>& accesses, const std::vector<StoredArray>& arrays) {
  Shape strides(step.shape.size());
  for (const Access* access : accesses) {
    if (access->array == none) continue;
    const StoredArray& array = arrays[access->array];
    std::vector<int> follows(step.shape.size(), none);
    Shape own(step.shape.size());
    const Affine address = address_of(access->indices, array.strides);
    for (int axis = 0; axis < std::ssize(follows); ++axis) {
      const auto other = std::ranges::find(access->indices, Affine::variable(axis)) - access->indices.begin();
      if (other < std::ssize(array.shape) && array.shape[other] == step.shape[axis])
        follows[axis] = static_cast<int>(other);
      own[axis] = address.factor_of(axis);
    }
    if (std::ranges::count(own, 0) < std::ranges::count(strides, 0)) strides = own;
    auto read = std::ranges::find(step.reads, access->array, &Step::Read::array);
    if (read == step.reads.end()) read = step.reads.insert(read, {access->array, follows});
    for (std::size_t axis = 0; axis < follows.size(); ++axis) {
      if (read->follows[axis] != follows[axis]) read->follows[axis] = none;
    }
  }
  step.order = fusion::slowest_first(strides);
}

/// Chooses the values to store, in one sweep from the inputs to the outputs.
class Chooser {
 public:
  Chooser(const pipeline::Graph& graph, const std::vector<Shape>& strides)
      : graph_(graph),
        strides_(strides),
        only_users_(only_users(graph)),
        sources_{graph, {}, std::vector(graph.size(), none), std::vector<bool>(graph.size())},
        facts_(graph.size()) {}

  Steps run() {
    const std::vector<bool> live = graph_.live();
    find_uses(live);
    for (Id id = 0; id < graph_.size(); ++id) {
      if (live[id]) visit(id);
    }
    for (int k = 0; k < std::ssize(graph_.outputs); ++k) {
      const Id id = graph_.outputs[k];
      const int array = sources_.stored[id];
      const bool done =
          array != none && sources_.arrays[array].owner == Owner::output && sources_.arrays[array].number == k;
      if (!done && elements(graph_[id].shape) > 0) add(formula_step(id, graph_[id].shape, graph_[id].type), output(k));
    }
    drop_unused();
    return {std::move(sources_.arrays), std::move(steps_)};
  }

 private:
  struct Facts {
    int output = none;
    Id owner = none;          ///< The nearest user that does more than take it element for element.
    bool shared = false;      ///< It has several such.
    std::int64_t copies = 1;  ///< The most that a broadcast makes of it.
    bool absorbed = false;    ///< It lies between a transform and the node that is stored for it.

    int size = 0;  ///< At least the nodes of its formula, each as often as it is seen through different views.
    int depth = 0;
  };

  void find_uses(const std::vector<bool>& live) {
    for (int k = 0; k < std::ssize(graph_.outputs); ++k) facts_[graph_.outputs[k]].output = k;
    for (Id id = graph_.size(); id-- > 0;) {
      if (!live[id]) continue;
      const pipeline::Node& node = graph_[id];
      const Facts& own = facts_[id];
      const Id owner = own.shared || own.output != none || !is_elementwise(node.op) ? id : own.owner;
      for (const Id operand : node.operands) {
        Facts& facts = facts_[operand];
        facts.shared =
            facts.shared || (facts.owner != none && facts.owner != owner) || (only_shows(node) && own.shared);
        facts.owner = owner;
        const std::int64_t copies =
            node.op == Op::broadcast ? elements(node.shape) / elements(graph_[operand].shape) : 1;
        if (only_shows(node)) facts.copies = std::max(facts.copies, std::min<std::int64_t>(copies * own.copies, 1024));
      }
    }
  }

  static bool only_shows(const pipeline::Node& node) { return is_view(node.op) || node.op == Op::retype; }

  void visit(Id id) {
    const pipeline::Node& node = graph_[id];
    Facts& facts = facts_[id];
    if (sources_.stored[id] != none || facts.absorbed || elements(node.shape) == 0) return;
    if (node.op == Op::input) {
      const int number = static_cast<int>(node.integers[0]);
      sources_.arrays.push_back({Owner::input, number, node.type, node.shape, strides_[number]});
      return mark_stored(id);
    }
    if (node.op == Op::transform) return add_transform(id);
    if (is_reduction(node.op) && elements(graph_[node.operands[0]].shape) > most_inline_terms * elements(node.shape))
      return add_long_reduction(id);

    bool uniform = node.op != Op::arange && node.op != Op::draw && node.op != Op::shift && node.op != Op::shear &&
                   !is_reduction(node.op);
    for (const Id operand : node.operands) {
      uniform = uniform && sources_.uniform[operand];
      facts.size += facts_[operand].size;
      facts.depth = std::max(facts.depth, facts_[operand].depth + 1);
    }
    if (!uniform) ++facts.size;
    const bool needed =
        is_reduction(node.op) || facts.size > largest_size || facts.depth > most_depth || fills_output(id);
    if (needed || (!uniform && !only_shows(node) && (facts.shared || facts.copies > 1))) {
      Step step = formula_step(id, node.shape, working_type(node.type));
      if (needed || is_dear_to_repeat(step, facts)) {
        add(std::move(step), array_for(id));
        return mark_stored(id);
      }
    }
    sources_.uniform[id] = uniform;
  }

  /// The plan's own arrays weigh most, since they would have to be kept until the last use.
  [[nodiscard]] bool is_dear_to_repeat(const Step& step, const Facts& facts) const {
    int weight = 0;
    for (const Step::Read& read : step.reads) {
      const StoredArray& array = sources_.arrays[read.array];
      if (2 * elements(array.shape) > elements(step.shape)) weight += array.owner == Owner::plan ? 2 : 1;
    }
    return step.operations > (facts.copies > 4 ? 2 : most_repeated_operations) || (facts.shared && weight > 3);
  }

  /// Its array is the latest.
  void mark_stored(Id id) {
    sources_.stored[id] = static_cast<int>(sources_.arrays.size()) - 1;
    facts_[id].size = 1;
    facts_[id].depth = 0;
  }

  /// Whether it is an output that holds its values without rounding them, so that other steps can read it there.
  [[nodiscard]] bool fills_output(Id id) const {
    return facts_[id].output != none && graph_[id].type == working_type(graph_[id].type);
  }

  [[nodiscard]] StoredArray output(int k) const {
    const pipeline::Node& node = graph_[graph_.outputs[k]];
    return {Owner::output, k, node.type, node.shape, strides_[graph_.inputs.size() + k]};
  }

  [[nodiscard]] StoredArray array_for(Id id) const {
    return fills_output(id) ? output(facts_[id].output)
                            : StoredArray{.type = working_type(graph_[id].type), .shape = graph_[id].shape};
  }

  void add(Step step, StoredArray result) {
    if (result.owner == Owner::plan) {
      result.strides = dense_strides(result.shape, step.order);
    } else if (!step.reduction) {
      step.order = fusion::slowest_first(result.strides);
    }
    step.result = static_cast<int>(sources_.arrays.size());
    sources_.arrays.push_back(std::move(result));
    steps_.push_back(std::move(step));
  }

  [[nodiscard]] Step formula_step(Id id, const Shape& shape, Type type) const {
    Step step{.shape = shape, .together = Shape(shape.size(), 1), .formulas = formulas_of(sources_, id, shape, type)};
    std::vector<const Access*> accesses;
    for (const Formula& formula : step.formulas) {
      for (const Access& access : formula.accesses) accesses.push_back(&access);
    }
    survey(step, accesses, sources_.arrays);
    step.operations = operations_of(step);
    return step;
  }

  /// A tree of short ones, which begins with the fastest axes.
  void add_long_reduction(Id id) {
    const pipeline::Node& node = graph_[id];
    Id source = node.operands[0];
    for (Shape shape = graph_[source].shape; shape != node.shape; source = id) {
      Step step = formula_step(source, shape, working_type(node.type));
      step.reduction = node.op;
      std::int64_t room = most_contiguous_terms;
      bool fastest = true;
      for (auto axis = step.order.rbegin(); axis != step.order.rend(); ++axis) {
        if (shape[*axis] == 1) continue;
        const std::int64_t whole = shape[*axis] / node.shape[*axis];
        if (!std::exchange(fastest, false) || whole == 1) room = std::min(room, most_terms);
        step.together[*axis] = whole <= room ? whole : std::bit_floor<std::uint64_t>(room);
        room /= step.together[*axis];
        shape[*axis] = kernels::ceil_quotient(shape[*axis], step.together[*axis]);
      }
      add(std::move(step),
          shape == node.shape ? array_for(id) : StoredArray{.type = working_type(node.type), .shape = shape});
      mark_stored(id);
    }
  }

  /// Whether a node only appends zeros to an axis, or only drops its last elements.
  [[nodiscard]] bool resizes(Id id, int axis, bool longer) const {
    const pipeline::Node& node = graph_[id];
    return node.op == Op::shift && node.integers == Shape{axis, 0, 1} &&
           (node.shape[axis] > graph_[node.operands[0]].shape[axis]) == longer;
  }

  /// Whether a transform's stores can do the work of its result's user: a crop, or a product with one real number.
  bool absorbs(Step::Lines& lines, Id result) const {
    const Id next = only_users_[result];
    const pipeline::Node& user = graph_[next];
    if (user.op != Op::multiply || user.type != graph_[result].type) return resizes(next, lines.axis, false);
    Id id = user.operands[user.operands[0] == result ? 1 : 0];
    while (graph_[id].op == Op::broadcast || graph_[id].op == Op::reshape || graph_[id].op == Op::retype)
      id = graph_[id].operands[0];
    const pipeline::Node& factor = graph_[id];
    const bool is_constant = factor.op == Op::constant && lines.scale == 1;
    const bool is_scalar = factor.op == Op::scalar && !factor.type.is_complex() && lines.scalar == none;
    if (is_constant) lines.scale = factor.number();
    if (is_scalar) lines.scalar = static_cast<int>(factor.integers[0]);
    return is_constant || is_scalar;
  }

  void add_transform(Id id) {
    const pipeline::Node& node = graph_[id];
    const pipeline::Transform how = pipeline::Transform::of(node);
    const int axis = how.axes[0];
    const AbsorbedNodes around = absorbed_by(graph_, only_users_, id);
    Id source = around.operand;
    Step::Lines lines{how.kind, how.inverse, how.symmetries[0], axis,
                      (how.kind == Kind::c2r ? node : graph_[source]).shape[axis]};
    while (sources_.stored[source] == none && resizes(source, axis, true)) source = graph_[source].operands[0];
    lines.extras = around.extras[axis];
    lines.given = graph_[source].shape[axis];
    const Type real = working_type(real_type(node.type));
    lines.source = input_of(source, how.kind == Kind::c2c || how.kind == Kind::c2r ? complex_type(real) : real);

    while (id != around.result) facts_[id = only_users_[id]].absorbed = true;
    while (only_users_[id] != none && absorbs(lines, id)) facts_[id = only_users_[id]].absorbed = true;
    only_users_[id] = none;  // Or the next transform would do the last of those nodes again.
    Step step{.shape = graph_[id].shape, .together = Shape(node.shape.size(), 1), .lines = lines};
    step.together[axis] = step.shape[axis];
    survey(step, {&lines.source}, sources_.arrays);
    if (lines.given != step.shape[axis]) step.reads[0].follows[axis] = none;
    add(std::move(step), array_for(id));
    mark_stored(id);
  }

  /// Where a transform finds its operand, which its loads widen to `type`. A small part of one of the plan's arrays is
  /// copied, so that the rest of it need not leave the cache.
  Access input_of(Id id, Type type) {
    if (const std::optional<Access> direct = as_strided(sources_, id)) {
      const StoredArray& array = sources_.arrays[direct->array];
      const kernels::Scalar scalar = array.type.scalar;
      if ((scalar == type.scalar || size_of(scalar) == 2 || scalar == kernels::Scalar::i8) &&
          (array.owner != Owner::plan || 4 * elements(graph_[id].shape) > 3 * elements(array.shape)))
        return *direct;
    }
    add(formula_step(id, graph_[id].shape, type), {.type = type, .shape = graph_[id].shape});
    const int before = std::exchange(sources_.stored[id], steps_.back().result);
    const Access whole = *as_strided(sources_, id);
    sources_.stored[id] = before;
    return whole;
  }

  /// Padding and crops can hide all of a value.
  void drop_unused() {
    std::vector<bool> read(sources_.arrays.size());
    const auto is_unused = [&](const Step& step) {
      return !read[step.result] && sources_.arrays[step.result].owner == Owner::plan;
    };
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      for (const Step::Read& each : step->reads) read[each.array] = read[each.array] || !is_unused(*step);
    }
    std::erase_if(steps_, is_unused);
  }

  const pipeline::Graph& graph_;
  const std::vector<Shape>& strides_;
  std::vector<Id> only_users_;
  Sources sources_;
  std::vector<Facts> facts_;
  std::vector<Step> steps_;
};

}  // namespace

Steps steps_of(const pipeline::Graph& graph, const std::vector<Shape>& strides) {
  return Chooser(graph, strides).run();
}

}  // namespace whitecap::plan::cpu

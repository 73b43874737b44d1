#include "plan/cpu/formula.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>

namespace whitecap::plan::cpu {
namespace {

using kernels::Function;
using kernels::cpu::Arithmetic;
using pipeline::Id;
using pipeline::Op;
using pipeline::Shape;

constexpr std::size_t most_regions = 64;
constexpr std::int64_t least_elements_to_cut = 512;

/// Which element of a node is wanted. Its array is not set.
using Position = Access;

Position general_position(const Shape& shape) {
  Position at;
  for (int axis = 0; axis < std::ssize(shape); ++axis)
    at.indices.push_back(shape[axis] == 1 ? Affine{} : Affine::variable(axis));
  return at;
}

/// Whenever the axes so far have as many elements in both shapes, they are done with, so most need no division.
std::vector<Affine> reshaped(Variables& variables, const Shape& shape, const std::vector<Affine>& indices,
                             const Shape& source) {
  std::vector<Affine> result;
  Affine flat;
  std::int64_t count = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    flat = flat * shape[axis] + indices[axis];
    count *= shape[axis];
    std::size_t end = result.size();
    std::int64_t matched = 1;
    while (matched < count) matched *= source[end++];
    while (matched == count && result.size() < end) {
      const std::int64_t length = source[result.size()];
      matched = count /= length;
      result.push_back(length == 1 ? Affine{} : variables.quotient(flat, count));
      flat = flat + result.back() * -count;
    }
  }
  result.resize(source.size());
  return result;
}

/// Moves a position from a view to its operand. False if the element is never within that.
bool follow(Variables& variables, const pipeline::Node& view, const Shape& source, Position& at) {
  const std::vector<std::int64_t>& k = view.integers;
  const std::vector<Affine> seen = at.indices;
  if (view.op == Op::reshape) at.indices = reshaped(variables, view.shape, seen, source);
  if (view.op == Op::roll) at.indices[k[0]] = variables.remainder(seen[k[0]] + Affine{k[1]}, source[k[0]]);
  for (std::size_t axis = 0; axis < source.size(); ++axis) {
    if (view.op == Op::transpose) at.indices[k[axis]] = seen[axis];
    if (view.op == Op::broadcast && source[axis] == 1) at.indices[axis] = {};
  }
  if (view.op != Op::shift && view.op != Op::shear) return true;
  const Guard guard{view.op == Op::shift ? seen[k[0]] * k[2] + Affine{k[1]} : seen[k[0]] + seen[k[1]] * k[2],
                    source[k[0]]};
  const Interval range = variables.bounds(guard.index);
  const bool is_crop = view.op == Op::shift && !pads(view, source);
  if (!is_crop && (range.begin < 0 || range.end > guard.length) && std::ranges::count(at.guards, guard) == 0)
    at.guards.push_back(guard);
  at.indices[k[0]] = guard.length == 1 ? Affine{} : guard.index;
  return range.end > 0 && range.begin < guard.length;
}

class Writer {
 public:
  Writer(const Sources& sources, Region region) : sources_(sources), formula_{Variables(std::move(region))} {}

  Formula write(Id id, const Shape& shape, pipeline::Type type) {
    const int position = intern(general_position(shape));
    const Complex z = value(id, position);
    if (sources_.graph[id].op == Op::multiply && formula_.accesses.size() == 2) find_product(id, position);
    for (int part = 0; part < (type.is_complex() ? 2 : 1); ++part)
      formula_.result[part] = term_of(z[part], is_wide(type));
    drop_unused();
    return std::move(formula_);
  }

 private:
  /// A sign waits for the next sum. With no term it is the imaginary part of a real value, or padding.
  struct Real {
    int term = none;
    bool negated = false;

    Real operator-() const { return {term, !negated}; }
  };
  using Complex = std::array<Real, 2>;

  int intern(Position at) { return numbered(std::move(at), position_numbers_, positions_); }

  int add(Term term) {
    const auto varies = [&](int operand) { return operand != none && !formula_.terms[operand].uniform; };
    term.uniform =
        term.kind != Term::Kind::access && term.kind != Term::Kind::draw && std::ranges::none_of(term.operands, varies);
    return numbered(term, term_numbers_, formula_.terms);
  }

  template <class T, class List>
  static int numbered(T item, std::map<T, int>& numbers, List& all) {
    const auto [place, fresh] = numbers.emplace(std::move(item), std::ssize(all));
    if (fresh) all.push_back(place->first);
    return place->second;
  }

  int compute(Arithmetic which, bool wide, int a, int b = none) {
    return add({Term::Kind::arithmetic, wide, static_cast<int>(which), {a, b, none}});
  }

  int unsigned_term_of(Real x, bool wide) {
    if (x.term == none) return add({Term::Kind::literal, wide});
    return formula_.terms[x.term].wide == wide ? x.term : compute(Arithmetic::convert, wide, x.term);
  }

  int term_of(Real x, bool wide) {
    const int term = unsigned_term_of(x, wide);
    return x.negated && x.term != none ? compute(Arithmetic::negate, wide, term) : term;
  }

  Real sum(Real a, Real b, bool wide) {
    if (a.term == none || b.term == none) return a.term == none ? b : a;
    if (a.negated) std::swap(a, b);
    const int first = term_of(a, wide);
    return {compute(b.negated ? Arithmetic::subtract : Arithmetic::add, wide, first, unsigned_term_of(b, wide))};
  }

  Complex sum(const Complex& a, const Complex& b, bool wide) { return {sum(a[0], b[0], wide), sum(a[1], b[1], wide)}; }

  /// Zeros are multiplied like any number, since the other factor may be infinite.
  Real product(Real a, Real b, bool wide) {
    const int first = unsigned_term_of(a, wide);
    return {compute(Arithmetic::multiply, wide, first, unsigned_term_of(b, wide)), a.negated != b.negated};
  }

  Real apply(Function function, bool wide, const std::array<Real, 3>& operands) {
    Term term{Term::Kind::function, wide, static_cast<int>(function)};
    for (int k = 0; k < arity(function); ++k) term.operands[k] = term_of(operands[k], wide);
    return {add(term)};
  }

  int access(const Access& which, bool wide) {
    return add({Term::Kind::access, wide, numbered(which, access_numbers_, formula_.accesses)});
  }

  Complex value(Id id, int position) {
    if (sources_.uniform[id]) position = 0;
    if (const auto known = values_.find({id, position}); known != values_.end()) return known->second;
    return values_[{id, position}] = definition(id, position);
  }

  Complex definition(Id id, int position) {
    const pipeline::Node& node = sources_.graph[id];
    const Position& at = positions_[position];
    if (const int array = sources_.stored[id]; array != none) {
      const pipeline::Type type = sources_.arrays[array].type;
      const int real = access({array, at.indices, at.guards}, is_wide(type));
      return {
          {{real}, {type.is_complex() ? add({Term::Kind::imaginary, is_wide(type), 0, {real, none, none}}) : none}}};
    }
    if (node.op == Op::constant) return {{{add({Term::Kind::literal, true, node.integers[0]})}}};
    if (node.op == Op::arange) return {{{access(at, is_wide(node.type) || node.shape[0] > 1 << 24)}}};
    if (node.op == Op::scalar) {
      const auto part = [&](int which) { return add({Term::Kind::scalar, true, 2 * node.integers[0] + which}); };
      return {{{part(0)}, {node.type.is_complex() ? part(1) : none}}};
    }
    if (node.op == Op::draw) return draw(node, at);
    if (is_elementwise(node.op)) return elementwise(node, position);
    if (sources_.uniform[id]) return value(node.operands[0], 0);
    return is_reduction(node.op) ? short_reduction(node, at) : viewed(node, at);
  }

  Complex draw(const pipeline::Node& node, const Position& at) {
    Term term{Term::Kind::draw, is_wide(node.type), node.integers[0]};
    for (int k = 0; k < 3; ++k) term.operands[k] = integer(node.operands[k], at);
    const int real = add(term);
    return {{{real}, {node.type.is_complex() ? add({Term::Kind::imaginary, term.wide, 0, {real, none, none}}) : none}}};
  }

  /// One of a draw's indices.
  int integer(Id id, Position at) {
    const pipeline::Graph& graph = sources_.graph;
    for (; !graph[id].operands.empty(); id = graph[id].operands[0]) {
      if (is_view(graph[id].op) && !follow(formula_.variables, graph[id], graph[graph[id].operands[0]].shape, at))
        return add({Term::Kind::literal, true});
    }
    if (graph[id].op == Op::constant || graph[id].op == Op::scalar) return term_of(definition(id, 0)[0], true);
    if (graph[id].op == Op::input) at.array = sources_.stored[id];
    at.bits = graph[id].op == Op::input && graph[id].type.scalar == kernels::Scalar::i64;
    return access(at, true);
  }

  Complex elementwise(const pipeline::Node& node, int position) {
    std::array<Complex, 3> x;
    for (std::size_t k = 0; k < node.operands.size(); ++k) x[k] = value(node.operands[k], position);
    const auto type = [&](std::size_t k) { return sources_.graph[node.operands[k]].type; };
    bool wide = is_wide(node.type);
    if (node.op == Op::add) return sum(x[0], x[1], wide);
    if (node.op == Op::negate) return {-x[0][0], -x[0][1]};
    if (node.op == Op::conjugate) return {x[0][0], -x[0][1]};
    if (node.op == Op::real || node.op == Op::imaginary) return {x[0][node.op == Op::real ? 0 : 1]};
    if (node.op == Op::join) return {x[0][0], x[1][0]};
    if (node.op == Op::retype) return x[0];
    if (node.op == Op::multiply) {
      const auto times = [&](int i, int j) {
        return (i == 0 || type(0).is_complex()) && (j == 0 || type(1).is_complex()) ? product(x[0][i], x[1][j], wide)
                                                                                    : Real{};
      };
      return sum({times(0, 0), times(0, 1)}, {-times(1, 1), times(1, 0)}, wide);
    }
    const Function function = node.function();
    if (function == Function::round_to_f32) return {{{term_of(x[0][0], false)}}};
    if (compares(function)) wide = is_wide(promoted(type(0), type(1)));
    return {apply(function, wide, {x[0][0], x[1][0], x[2][0]})};
  }

  Complex viewed(const pipeline::Node& view, const Position& at) {
    Position inner = at;
    if (!follow(formula_.variables, view, sources_.graph[view.operands[0]].shape, inner)) return {};
    Complex z = value(view.operands[0], intern(inner));
    for (Real& part : z) {
      if (inner.guards.size() == at.guards.size() || part.term == none) continue;
      const Term term = formula_.terms[part.term];
      const Term::Kind whole = term.kind == Term::Kind::imaginary ? formula_.terms[term.operands[0]].kind : term.kind;
      if (!part.negated && whole == Term::Kind::access) continue;
      const int inside = access({none, {Affine{1}}, inner.guards}, term.wide);
      part = apply(Function::select, term.wide, {Real{inside}, part, Real{}});
    }
    return z;
  }

  Complex short_reduction(const pipeline::Node& node, Position at) {
    const Shape& source = sources_.graph[node.operands[0]].shape;
    Complex total;
    for (std::int64_t t = 0; t < pipeline::elements(source) / pipeline::elements(node.shape); ++t) {
      for (std::int64_t axis = 0, rest = t; axis < std::ssize(source); ++axis) {
        if (source[axis] != node.shape[axis])
          at.indices[axis] = {std::exchange(rest, rest / source[axis]) % source[axis]};
      }
      const Complex next = value(node.operands[0], intern(at));
      const bool wide = is_wide(node.type);
      total = node.op == Op::sum || t == 0 ? sum(total, next, wide)
                                           : Complex{apply(Function::maximum, wide, {total[0], next[0]})};
    }
    return total;
  }

  void find_product(Id id, int position) {
    using kernels::cpu::Factor;
    std::array<Factor, 2> factors{};
    std::array<int, 2> accesses{};
    for (int k = 0; k < 2; ++k) {
      const Id operand = sources_.graph[id].operands[k];
      const auto known = values_.find({operand, position});
      if (known == values_.end()) return;
      const auto [re, im] = known->second;
      const bool is_complex = sources_.graph[operand].type.is_complex();
      if (re.term == none || re.negated || formula_.terms[re.term].kind != Term::Kind::access) return;
      if (is_complex && (im.term != re.term + 1 || formula_.terms[im.term].kind != Term::Kind::imaginary)) return;
      factors[k] = !is_complex ? Factor::real : im.negated ? Factor::conjugate : Factor::complex;
      accesses[k] = static_cast<int>(formula_.terms[re.term].code);
    }
    const int first = factors[0] == Factor::complex ? 0 : 1;
    if (factors[first] == Factor::complex && accesses[0] != accesses[1])
      formula_.product = {accesses[first], factors[1 - first]};
  }

  void drop_unused() {
    std::vector<Term> terms = std::exchange(formula_.terms, {});
    const std::vector<Access> accesses = std::exchange(formula_.accesses, {});
    // Entry 0 is for `none`.
    std::vector<bool> used(terms.size() + 1);
    for (const int part : formula_.result) used[part + 1] = true;
    for (std::size_t t = terms.size(); t > 0; --t) {
      // Loading both parts of an element is faster than picking out one.
      if (terms[t - 1].kind == Term::Kind::imaginary && used[t - 1]) used[t] = true;
      for (const int operand : terms[t - 1].operands) used[operand + 1] = used[operand + 1] || used[t];
    }
    std::vector<int> renamed{none};
    for (Term& term : terms) {
      renamed.push_back(static_cast<int>(formula_.terms.size()));
      if (!used[renamed.size() - 1]) continue;
      for (int& operand : term.operands) operand = renamed[operand + 1];
      if (term.kind == Term::Kind::access)
        formula_.accesses.push_back(accesses[std::exchange(term.code, std::ssize(formula_.accesses))]);
      formula_.terms.push_back(term);
    }
    for (int& part : formula_.result) part = renamed[part + 1];
  }

  const Sources& sources_;
  Formula formula_;
  std::deque<Position> positions_;
  std::map<Position, int> position_numbers_;
  std::map<Access, int> access_numbers_;
  std::map<Term, int> term_numbers_;
  std::map<std::pair<Id, int>, Complex> values_;
};

using Seam = std::pair<int, std::int64_t>;  ///< An axis, and the first index after the seam.

/// Adds the seams along x's coarsest variable outside which it is known whether x ≥ level.
void add_seams(const Variables& variables, const Affine& x, std::int64_t level, std::vector<Seam>& seams) {
  if (x.terms.empty()) return;
  const auto [variable, factor] = std::ranges::max(x.terms, {}, [](const auto& term) { return std::abs(term.second); });
  const Interval own = variables.bounds(Affine::variable(variable));
  const Interval rest = variables.bounds(x + Affine::variable(variable) * -factor);
  for (const std::int64_t other : {rest.begin, rest.end - 1}) {
    const std::int64_t index =
        1 + (factor > 0 ? floor_quotient(level - 1 - other, factor) : floor_quotient(other - level, -factor));
    if (index <= own.begin || index >= own.end) continue;
    if (variable < variables.rank()) {
      seams.emplace_back(variable, index);
    } else if (x.terms.size() == 1) {
      add_seams(variables, variables.definition(variable).dividend, index * variables.definition(variable).divisor,
                seams);
    }
  }
}

/// The middle one on the first axis along which a guard or a quotient changes.
std::optional<Seam> seam_of(const Formula& formula) {
  const Variables& variables = formula.variables;
  std::vector<Seam> seams;
  const auto reaches = [&](const Affine& x, std::int64_t level) { add_seams(variables, x, level, seams); };
  std::vector<const Affine*> all;
  for (const Access& access : formula.accesses) {
    for (const Affine& index : access.indices) all.push_back(&index);
    for (const Guard& guard : access.guards) {
      all.push_back(&guard.index);
      reaches(guard.index, 0);
      reaches(guard.index, guard.length);
    }
  }
  for (const int variable : variables.quotients_in(all)) {
    const Interval values = variables.bounds(Affine::variable(variable));
    if (values.length() == 2) reaches(Affine::variable(variable), values.begin + 1);
  }
  if (seams.empty()) return std::nullopt;
  std::ranges::sort(seams);
  return seams[std::ranges::count(seams, seams[0].first, &Seam::first) / 2];
}

}  // namespace

std::vector<Formula> formulas_of(const Sources& sources, Id id, const Shape& shape, pipeline::Type type) {
  std::vector<Formula> done;
  for (std::deque<Region> waiting{all_of(shape)}; !waiting.empty(); waiting.pop_front()) {
    Formula formula = Writer(sources, waiting.front()).write(id, shape, type);
    const auto seam = seam_of(formula);
    if (!seam || done.size() + waiting.size() >= most_regions || pipeline::elements(shape) < least_elements_to_cut) {
      done.push_back(std::move(formula));
      continue;
    }
    waiting.emplace_back(waiting.front())[seam->first].end = seam->second;
    waiting.emplace_back(waiting.front())[seam->first].begin = seam->second;
  }
  return done;
}

std::optional<Access> as_strided(const Sources& sources, Id id) {
  const pipeline::Graph& graph = sources.graph;
  Variables variables(all_of(graph[id].shape));
  Position at = general_position(graph[id].shape);
  for (; sources.stored[id] == none; id = graph[id].operands[0]) {
    const pipeline::Node& node = graph[id];
    if (node.op != Op::retype && !(is_view(node.op) && follow(variables, node, graph[node.operands[0]].shape, at)))
      return std::nullopt;
  }
  at.array = sources.stored[id];
  const StoredArray& array = sources.arrays[at.array];
  const auto divides = [&](const Affine& x) { return variables.has_quotients(x); };
  const bool uneven = array.owner == StoredArray::Owner::plan ? std::ranges::any_of(at.indices, divides)
                                                              : divides(address_of(at.indices, array.strides));
  return uneven || !at.guards.empty() ? std::nullopt : std::optional(at);
}

}  // namespace whitecap::plan::cpu

// Random programs. They mostly transform the same axes there and back, as real ones do, with anything in between.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/pipeline/trial.hpp"

namespace whitecap::pipeline_tests {
namespace {

using namespace plan::pipeline;
using kernels::Scalar;
using plan::Kind;

class Author {
 public:
  Author(std::uint64_t seed, std::int64_t most) : random_(seed), most_(most), f64_(one_in(4)) {
    const int rank = 1 + below(4);
    for (std::int64_t room = most; std::ssize(shape_) < rank; room /= shape_.back()) {
      const double share = std::pow(static_cast<double>(room), 1.0 / static_cast<double>(rank - std::ssize(shape_)));
      const std::int64_t limit = std::clamp<std::int64_t>(std::llround(share * (one_in(3) ? 4 : 1)), 1, room);
      const std::int64_t any = 1 + below(limit);
      shape_.push_back(one_in(2) ? static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(limit))) : any);
    }
    std::ranges::shuffle(shape_, random_);
    axes_ = some_axes(rank);
    if (one_in(3)) {  // A stack of fields.
      shape_.insert(shape_.begin(), 2 + below(2));
      for (int& axis : axes_) ++axis;
    }
    kind_ = one_in(5) ? Kind::r2r : one_in(2) ? Kind::r2c : Kind::c2c;
  }

  Graph write() {
    for (int count = 1 + below(3); count > 0; --count)
      values_.push_back(new_input(shape_, kind_ == Kind::c2c && !one_in(4)));
    for (int steps = 2 + below(12); steps > 0; --steps) {
      const Value x =
          values_[values_.size() - 1 - (one_in(2) ? 0 : below(std::min<std::int64_t>(std::ssize(values_), 4)))];
      const int choice = below(10);
      const Value y = choice < 4 ? transformed(x) : choice < 8 ? mixed(x) : windowed(x);
      if (elements(y->shape) <= 4 * most_) values_.push_back(y);
    }
    add_output(values_.back());
    if (const Value x = values_[below(std::ssize(values_))]; x.rank() > 0 && one_in(2))
      add_output(sum(x * conjugate(x), some_axes(x.rank()), one_in(2), true));
    for (int more = below(3); more > 0; --more) add_output(values_[below(std::ssize(values_))]);
    return std::move(graph_);
  }

 private:
  int below(std::int64_t limit) { return static_cast<int>(random_() % limit); }
  bool one_in(int chances) { return below(chances) == 0; }

  std::vector<int> some_axes(int rank) {
    std::vector<int> axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    if (one_in(3)) std::ranges::shuffle(axes, random_);
    axes.erase(axes.begin(), axes.begin() + below(rank));
    return axes;
  }

  Value new_input(const Shape& shape, bool complex) {
    const Type type{complex ? Category::complex : Category::real, f64_ ? Scalar::f64 : Scalar::f32};
    if (!complex && one_in(8)) return noise(shape);
    if (!one_in(6)) return input(graph_, type, shape);
    const Type stored = type_numbered(below(dtype_count));
    return cast(input(graph_, complex ? stored : real_type(stored), shape), type);
  }

  /// Its seed and stream come from any kind of source, and one that is an array may vary along any axes.
  Value noise(const Shape& shape) {
    const auto key = [&] {
      if (one_in(2))
        return one_in(2) ? scalar(graph_, Category::integer) : constant(graph_, below(9), Category::integer);
      Shape own = shape;
      for (std::int64_t& length : own) length = one_in(4) ? length : 1;
      return input(graph_, {Category::integer, one_in(2) ? Scalar::i32 : Scalar::i64}, own);
    };
    const Values keys{key(), key()};
    const bool normal = one_in(2);
    const Type type{Category::real, f64_ ? Scalar::f64 : Scalar::f32};
    return random(normal, type, shape, keys[0], keys[1], one_in(2) ? 0 : below(9));
  }

  Value transformed(Value x) {
    if (x.rank() == 0) return x;
    const bool usual = x.rank() == std::ssize(shape_) && !one_in(8);
    TransformOptions options{.transform = {kind_, one_in(2), usual ? axes_ : some_axes(x.rank())}, .norm = Norm::ortho};
    Transform& t = options.transform;
    if (kind_ == Kind::r2c) {
      t.kind = x->type.is_complex() ? Kind::c2r : Kind::r2c;
      t.inverse = (t.kind == Kind::c2r) != one_in(6);
    }
    for (const int axis : t.axes) {
      options.lengths.push_back(usual ? shape_[axis] : x->shape[axis] + below(3));
      t.symmetries.push_back(
          static_cast<plan::Symmetry>(std::max(usual ? symmetry_ : below(8), options.lengths.back() == 1 ? 1 : 0)));
    }
    options.orthogonalize = one_in(2);
    return transform(x, options);
  }

  /// Another value that broadcasts to the shape of x: an earlier one, an input, a scalar or an index.
  Value partner(Value x) {
    Values alike = values_;
    std::erase_if(alike, [&](Value y) { return y->shape != x->shape || y.id == x.id; });
    if (!alike.empty() && !one_in(3)) return alike[below(std::ssize(alike))];
    if (one_in(5)) return scalar(graph_, x->type.is_complex() && one_in(2) ? Category::complex : Category::real);
    if (x.rank() > 0 && one_in(6)) {
      const Value index = make(graph_, {Op::arange, real_type(x->type), {x->shape.back()}});
      return index * (1.0 / static_cast<double>(x->shape.back()));
    }
    Shape shape = x->shape;
    for (std::int64_t& length : shape) length = one_in(3) ? 1 : length;
    if (one_in(8)) return noise(shape);
    return new_input(shape, x->type.is_complex() && one_in(2));
  }

  /// A mask of the frequencies, along one axis, that lie near some centre.
  Value band(Value x) {
    const int axis = below(x.rank());
    const std::int64_t n = x->shape[axis];
    const Value i = make(graph_, {Op::arange, real_type(x->type), {n}});
    const Value k = where(apply("less", {i, constant(graph_, 0.5 * static_cast<double>(n))}), i,
                          i - constant(graph_, static_cast<double>(n)));
    const Value distance = apply("absolute", {k - constant(graph_, one_in(2) ? 0 : below(n))});
    Shape shape(x.rank(), 1);
    shape[axis] = n;
    return reshape(apply("less", {distance, constant(graph_, 0.5 + below(n / 2 + 1))}), shape);
  }

  /// Each field of x times another of y.
  Value restacked(Value x, Value y) {
    Values fields;
    for (std::int64_t i = 0; i < x->shape[0]; ++i)
      fields.push_back(slice(x, 0, i, 1, 1) * slice(y, 0, below(x->shape[0]), 1, 1));
    return concatenate(fields, 0);
  }

  Value mixed(Value x) {
    const Value y = partner(x);
    const Value one = constant(graph_, 1);
    switch (below(11)) {
      case 0:
        return (x + y) * 0.75;
      case 1:
        return x / (apply("absolute", {y}) + one);
      case 2:
        return x->type.is_complex() ? x * apply("exp", {join(constant(graph_, 0), real(y))})
                                    : apply("tanh", {x}) - real(y);
      case 3:
        return where(input(graph_, boolean_type(), x->shape), x, conjugate(y));
      case 4:
        if (one_in(3))
          return x - extreme(real(x), x.rank() > 0 ? some_axes(x.rank()) : std::vector<int>(), true, one_in(2)) * 0.25;
        return x - sum(x, x.rank() > 0 ? some_axes(x.rank()) : std::vector<int>(), true, true);
      case 5:
      case 6:
        return x.rank() == 0 ? x : one_in(2) ? where(band(x), x, constant(graph_, 0)) : x * band(x) * band(x);
      case 7:
        return x.rank() == 0 || x->shape[0] > 3 ? x : restacked(x, broadcast(y, x->shape));
      case 8:
        return cast(x * cast(y, {y->type.category, Scalar::f64}), promoted(x->type, y->type));
      default:
        return x * y;
    }
  }

  Value windowed(Value x) {
    if (x.rank() == 0) return x;
    const int axis = below(x.rank());
    const std::int64_t n = x->shape[axis];
    const std::int64_t part = 1 + below(n);
    std::vector<int> order(x.rank());
    std::iota(order.begin(), order.end(), 0);
    switch (below(11)) {
      case 0:
        return slice(x, axis, n - 1, -2, (n + 1) / 2);
      case 1:
        return pad(x, axis, part - 1, below(n), static_cast<Padding>(below(4)));
      case 2:
        return roll(x, axis, one_in(2) ? n / 2 : part);
      case 3:
        return roll(roll(x, axis, part) * 0.5, axis, -part);
      case 4:
        std::ranges::shuffle(order, random_);
        return transpose(x, order);
      case 5:
        return one_in(2) ? reshape(x, {-1, n}) : concatenate({x, x * 0.5}, axis);
      case 6:
        return frames(x, axis, part, 1 + below(part + 2));
      case 7:
        return axis + 1 < x.rank() ? overlap_add(x, axis, 1 + below(x->shape[axis + 1] + 1)) * (1 / std::sqrt(n)) : x;
      case 8:
        return sum(x * conjugate(x), some_axes(x.rank()), one_in(2), true);
      default:
        return slice(x, axis, one_in(2) ? 0 : below(n - part + 1), 1, part);
    }
  }

  std::mt19937_64 random_;
  std::int64_t most_;
  bool f64_;
  Graph graph_;
  Shape shape_;
  std::vector<int> axes_;
  Kind kind_;
  int symmetry_ = below(8);
  Values values_;
};

}  // namespace

Graph random_program(std::uint64_t seed, std::int64_t elements) { return Author(seed, elements).write(); }

}  // namespace whitecap::pipeline_tests

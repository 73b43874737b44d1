// SciPy's conventions around the unscaled transforms (lengths, norms, weights), and the transforms' adjoints.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {
namespace {

using enum Symmetry;

/// The kind that undoes each.
Symmetry partner(Symmetry symmetry) {
  return symmetry == dct2   ? dct3
         : symmetry == dct3 ? dct2
         : symmetry == dst2 ? dst3
         : symmetry == dst3 ? dst2
                            : symmetry;
}

/// The inputs that are their own mirror images, so that a transform counts them once and the others twice.
struct Ends {
  bool first = false;
  bool last = false;
};

Ends ends_of(Symmetry symmetry) { return {symmetry == dct1 || symmetry == dct3, symmetry == dct1 || symmetry == dst3}; }

/// Multiplies the ends of an axis by one factor, and the rest by another.
Value weighed(Value x, int axis, Ends ends, double factor, double otherwise = 1) {
  if (!ends.first && !ends.last) return x * otherwise;
  const std::int64_t n = x->shape[axis];
  const auto run = [&](double weight, std::int64_t length) {
    Shape shape(x.rank(), 1);
    shape[axis] = length;
    return broadcast(constant(*x.graph, weight), shape);
  };
  return x * concatenate({run(factor, ends.first), run(otherwise, n - ends.first - ends.last), run(factor, ends.last)},
                         axis);
}

/// The period of the data that an R2R transform mirrors.
double period(Symmetry symmetry, std::int64_t n) {
  return 2 * static_cast<double>(n + (symmetry == dct1 ? -1 : symmetry == dst1 ? 1 : 0));
}

/// The transform without its axes of length 1, along which it only scales. `last` is the halved axis's real length.
Value unscaled(Value x, const Transform& given, std::int64_t last) {
  const bool halved = is_halved(given.kind);
  const bool flat = halved && last == 1;
  Transform t{flat ? Kind::c2c : given.kind, given.inverse || given.kind == Kind::c2r};
  for (std::size_t i = 0; i < given.axes.size(); ++i) {
    const Symmetry symmetry = given.kind == Kind::r2r ? given.symmetries[i] : dct1;
    if (x->shape[given.axes[i]] > 1) {
      t.axes.push_back(given.axes[i]);
      t.symmetries.push_back(symmetry);
    } else if (given.kind == Kind::r2r) {
      x = x * (symmetry == dct4 || symmetry == dst4   ? std::numbers::sqrt2
               : symmetry == dct3 || symmetry == dst3 ? 1
                                                      : 2);
    }
  }
  Shape shape = x->shape;
  if (halved) shape[given.axes.back()] = given.kind == Kind::c2r ? last : last / 2 + 1;
  const bool complex = t.kind == Kind::c2c || t.kind == Kind::r2c;
  const Type type = complex ? complex_type(x->type) : real_type(x->type);
  const Value y =
      t.axes.empty() ? retyped(x, type) : make(*x.graph, {Op::transform, type, shape, {x.id}, t.integers()});
  return given.kind == Kind::c2r ? real(y) : y;
}

Value cosine_transform(Value x, const Transform& t, bool orthogonalize) {
  if (x->type.is_complex())
    return join(cosine_transform(real(x), t, orthogonalize), cosine_transform(imaginary(x), t, orthogonalize));
  const std::size_t weighted = orthogonalize ? t.axes.size() : 0;
  for (std::size_t i = 0; i < weighted; ++i) x = weighed(x, t.axes[i], ends_of(t.symmetries[i]), std::numbers::sqrt2);
  x = unscaled(x, t, 0);
  for (std::size_t i = 0; i < weighted; ++i)
    x = weighed(x, t.axes[i], ends_of(partner(t.symmetries[i])), std::numbers::sqrt2 / 2);
  return x;
}

}  // namespace

TransformOptions settled(Value x, TransformOptions options) {
  Transform& t = options.transform;
  for (auto axis = t.axes.begin(); axis != t.axes.end(); ++axis) {
    *axis = axis_of(x, *axis, "transform");
    if (std::find(t.axes.begin(), axis, *axis) != axis)
      throw std::invalid_argument("transform: axis " + std::to_string(*axis) + " is repeated");
  }
  if (t.axes.empty() && is_halved(t.kind)) throw std::invalid_argument("transform: a real transform needs an axis");
  if (t.kind == Kind::r2c && x->type.is_complex())
    throw std::invalid_argument(std::string("transform: the input must be real, not ") + name_of(x->type));
  for (std::size_t i = 0; i < t.axes.size(); ++i) {
    const bool spectrum = t.kind == Kind::c2r && i + 1 == t.axes.size();
    const std::int64_t own = x->shape[t.axes[i]];
    std::int64_t& n = options.lengths[i];
    if (n == -1) n = !spectrum ? own : own == 1 && t.axes.size() > 1 ? 1 : 2 * (own - 1);
    const int least = t.kind == Kind::r2r && t.symmetries[i] == dct1 ? 2 : 1;
    if (n < least) {
      throw std::invalid_argument("transform: axis " + std::to_string(t.axes[i]) + ": length " + std::to_string(n) +
                                  " is less than " + std::to_string(least) +
                                  (least == 2 ? ", which a DCT-I needs" : ""));
    }
    check_shape({n});
  }
  return options;
}

double scale_of(const TransformOptions& options) {
  const Transform& t = options.transform;
  double size = 1;
  for (std::size_t i = 0; i < t.axes.size(); ++i)
    size *= t.kind == Kind::r2r ? period(t.symmetries[i], options.lengths[i]) : static_cast<double>(options.lengths[i]);
  const bool divides = options.norm == (t.inverse ? Norm::backward : Norm::forward);
  return options.norm == Norm::ortho ? 1 / std::sqrt(size) : divides ? 1 / size : 1;
}

std::optional<Transform> plain_transform(const TransformOptions& options) {
  Transform t = options.transform;
  if (t.axes.empty() || t.kind == (t.inverse ? Kind::r2c : Kind::c2r)) return std::nullopt;
  for (Symmetry& symmetry : t.symmetries) {
    if (options.orthogonalize && (symmetry == dct1 || partner(symmetry) != symmetry)) return std::nullopt;
    if (t.inverse) symmetry = partner(symmetry);
  }
  return t;
}

Value transform(Value x, TransformOptions options) {
  options = settled(x, std::move(options));
  Transform& t = options.transform;
  if (t.axes.empty()) return x;
  const kernels::Scalar scalar = x->type.is_floating() ? working_precision(x->type.scalar) : kernels::Scalar::f64;
  x = retyped(x, {std::max(x->type.category, Category::real), scalar});
  for (std::size_t i = 0; i < t.axes.size(); ++i) {
    const std::int64_t n = options.lengths[i];
    x = shift(x, t.axes[i], 0, t.kind == Kind::c2r && i + 1 == t.axes.size() ? n / 2 + 1 : n);
  }
  const double scale = scale_of(options);
  if (t.kind == Kind::r2r) {
    if (t.inverse) std::ranges::transform(t.symmetries, t.symmetries.begin(), partner);
    return cosine_transform(x, t, options.orthogonalize) * scale;
  }
  // The other direction of a real transform conjugates its spectrum.
  const bool conjugates_output = t.kind == Kind::r2c && std::exchange(t.inverse, false);
  const Value y = unscaled(t.kind == Kind::c2r && !t.inverse ? conjugate(x) : x, t, options.lengths.back());
  return (conjugates_output ? conjugate(y) : y) * scale;
}

// A transform is a symmetric or unitary matrix after weights of 1 at its ends and 2 elsewhere. So its adjoint is the
// transform that undoes it, without that one's weights and with its own.
Value adjoint_transform(Value y, Value gradient) {
  const Transform own = Transform::of((*y.graph)[y.id]);
  Transform back = own;
  const int halved = own.axes.back();
  if (own.kind == Kind::c2c) {
    back.inverse = !own.inverse;
    return unscaled(gradient, back, 0);
  }
  if (own.kind != Kind::r2r) {
    const std::int64_t n = (own.kind == Kind::c2r ? y : y.operand(0))->shape[halved];
    const Ends ends{true, n % 2 == 0};
    back.kind = own.kind == Kind::c2r ? Kind::r2c : Kind::c2r;
    if (own.kind == Kind::r2c) return unscaled(weighed(gradient, halved, ends, 1, 0.5), back, n);
    return weighed(unscaled(gradient, back, n), halved, ends, 1, 2);
  }
  std::ranges::transform(own.symmetries, back.symmetries.begin(), partner);
  for (std::size_t i = 0; i < own.axes.size(); ++i)
    gradient = weighed(gradient, own.axes[i], ends_of(back.symmetries[i]), 2);
  gradient = unscaled(gradient, back, 0);
  for (std::size_t i = 0; i < own.axes.size(); ++i)
    gradient = weighed(gradient, own.axes[i], ends_of(own.symmetries[i]), 0.5);
  return gradient;
}

}  // namespace whitecap::plan::pipeline

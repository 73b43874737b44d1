#include "tests/pipeline/reference.hpp"

#include <algorithm>
#include "whitecap/device/direct.hpp"

namespace whitecap::pipeline_tests {
namespace {

using namespace plan::pipeline;

/// The element's place in a dense array, or −1 if it lies outside.
std::int64_t place_of(const Shape& index, const Shape& shape) {
  std::int64_t place = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (index[axis] < 0 || index[axis] >= shape[axis]) return -1;
    place = place * shape[axis] + index[axis];
  }
  return place;
}

Signal view(const Node& node, const Shape& source, const Signal& x) {
  if (node.op == Op::reshape) return x;
  const Shape& k = node.integers;
  Signal y;
  for_each_index(node.shape, [&](const Shape& index) {
    Shape from = index;
    if (node.op == Op::shift) from[k[0]] = k[1] + k[2] * index[k[0]];
    if (node.op == Op::roll) from[k[0]] = (index[k[0]] + k[1]) % source[k[0]];
    if (node.op == Op::shear) from[k[0]] += k[2] * index[k[1]];
    for (std::size_t axis = 0; axis < source.size(); ++axis) {
      if (node.op == Op::transpose) from[k[axis]] = index[axis];
      if (node.op == Op::broadcast) from[axis] %= source[axis];
    }
    const std::int64_t place = place_of(from, source);
    y.push_back(place < 0 ? 0 : x[place]);
  });
  return y;
}

Signal reduction(const Node& node, const Shape& source, const Signal& x) {
  Signal y(elements(node.shape), node.op == Op::sum ? 0 : -HUGE_VALL);
  auto term = x.begin();
  for_each_index(source, [&](Shape index) {
    for (std::size_t axis = 0; axis < index.size(); ++axis) index[axis] %= node.shape[axis];
    Complex& result = y[place_of(index, node.shape)];
    result = node.op == Op::sum ? result + *term : std::max(result.real(), term->real());
    ++term;
  });
  return y;
}

/// Moves the transformed axes to the end, and back again afterwards.
Signal transform(const Node& node, const Shape& source, const Signal& x) {
  const Transform t = Transform::of(node);
  Node there{Op::transpose};
  for (int axis = 0; axis < std::ssize(source); ++axis) {
    if (std::ranges::count(t.axes, axis) == 0) there.integers.push_back(axis);
  }
  there.integers.insert(there.integers.end(), t.axes.begin(), t.axes.end());
  Node back{Op::transpose, {}, node.shape, {}, there.integers};
  Shape moved;
  for (std::int64_t place = 0; const std::int64_t axis : there.integers) {
    there.shape.push_back(source[axis]);
    moved.push_back(node.shape[axis]);
    back.integers[axis] = place++;
  }
  const Shape& signal = t.kind == plan::Kind::c2r ? moved : there.shape;
  const Shape lengths(signal.end() - std::ssize(t.axes), signal.end());
  Signal y = view(there, source, x);
  y = t.kind == plan::Kind::c2c   ? reference::c2c(y, lengths, t.inverse)
      : t.kind == plan::Kind::r2c ? reference::r2c(y, lengths)
      : t.kind == plan::Kind::c2r ? reference::c2r(y, lengths)
                                  : reference::r2r(y, lengths, t.symmetries);
  return view(back, moved, y);
}

long double drawn(kernels::Routine routine, std::uint64_t seed, std::uint64_t stream, std::uint64_t offset) {
  if (routine == kernels::normal_f32) return rng::philox_normal<float>(seed, stream, offset);
  if (routine == kernels::normal_f64) return rng::philox_normal<double>(seed, stream, offset);
  rng::Philox engine(seed, stream, offset);
  const std::uint32_t word = engine();
  return routine == kernels::uniform_f32 ? rng::Uniform<float>()(word, 0)
                                         : rng::Uniform<double>()(rng::joined(word, engine()), 0);
}

Complex elementwise(const Node& node, const std::array<Complex, 3>& x) {
  switch (node.op) {
    case Op::add:
      return x[0] + x[1];
    case Op::multiply:
      return x[0] * x[1];
    case Op::negate:
      return -x[0];
    case Op::conjugate:
      return std::conj(x[0]);
    case Op::real:
      return x[0].real();
    case Op::imaginary:
      return x[0].imag();
    case Op::join:
      return {x[0].real(), x[1].real()};
    case Op::draw:
      return drawn(node.routine(), std::llround(x[0].real()), std::llround(x[1].real()), std::llround(x[2].real()));
    case Op::function:
      return kernels::evaluate(node.function(), x[0].real(), x[1].real(), x[2].real());
    default:
      return x[0];
  }
}

}  // namespace

std::vector<Signal> evaluate(const Graph& graph, const std::vector<Signal>& inputs, const Signal& scalars) {
  const std::vector<bool> live = graph.live();
  std::vector<Signal> values(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    Signal& y = values[id];
    if (!live[id]) continue;
    if (node.op == Op::input) y = inputs[node.integers[0]];
    if (node.op == Op::scalar) y = {scalars[node.integers[0]]};
    if (node.op == Op::constant) y = {node.number()};
    for (std::int64_t i = 0; node.op == Op::arange && i < node.shape[0]; ++i) y.emplace_back(i);
    for (std::int64_t i = 0; is_elementwise(node.op) && i < elements(node.shape); ++i) {
      std::array<Complex, 3> x;
      for (std::size_t k = 0; k < node.operands.size(); ++k) x[k] = values[node.operands[k]][i];
      y.push_back(elementwise(node, x));
    }
    if (node.op >= Op::shift)
      y = (is_view(node.op)        ? view
           : is_reduction(node.op) ? reduction
                                   : transform)(node, graph[node.operands[0]].shape, values[node.operands[0]]);
  }
  std::vector<Signal> outputs;
  for (const Id output : graph.outputs) outputs.push_back(values[output]);
  return outputs;
}

}  // namespace whitecap::pipeline_tests

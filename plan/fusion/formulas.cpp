#include "plan/fusion/formulas.hpp"

#include "kernels/fft/steps.hpp"
#include "plan/algorithms/cosine.hpp"
#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::fusion {
namespace {

using kernels::Element;
using kernels::Signal;

kernels::Array array_of(kernels::Builder& builder, const Stored& stored) {
  using enum kernels::Array::Form;
  return {builder, {.scalar = stored.type.scalar, .pointer = stored.pointer}, stored.type.is_complex() ? pairs : real};
}

Index place_in(const Range& range, const Index& index) {
  return range.period == 0 ? index - range.begin : (index - range.begin) % range.period;
}

Index address_of(const Stored& stored, const Indices& indices) {
  Index address;
  for (std::size_t axis = 0; axis < indices.size(); ++axis)
    address = address + place_in(stored.box[axis], indices[axis]) * stored.strides[axis];
  return address;
}

Flag holds(const Box& box, const Indices& indices) {
  Flag inside = true;
  for (std::size_t axis = 0; axis < indices.size() && !inside.never(); ++axis)
    inside = inside & in_range(place_in(box[axis], indices[axis]), 0, box[axis].length());
  return inside;
}

void store(const Element& element, const Stored& stored, const Indices& indices, const Complex& value,
           const Flag& guard) {
  element.store(array_of(element.builder, stored), address_of(stored, indices), value,
                guard & holds(stored.box, indices));
}

kernels::Value exact_argument(kernels::Builder& builder, int number) {
  return builder.emit({.op = kernels::Op::real_argument,
                       .type = kernels::Type::integer,
                       .immediate = number,
                       .low = INT64_MIN,
                       .high = INT64_MAX});
}

kernels::Value exact_load(kernels::Builder& builder, Stored array, const Indices& indices, const Flag& guard) {
  array.type.scalar = array.type.scalar == kernels::Scalar::i64 ? kernels::Scalar::wide_index : kernels::Scalar::index;
  return array_of(builder, array).load_index(address_of(array, indices), INT64_MIN, INT64_MAX, guard).value(builder);
}

/// A complex transform that runs its family's packing in the other direction does so between two conjugations.
Complex directed(const Node& transform, End start, const Complex& z) {
  if (transform.op != Op::transform) return z;
  const pipeline::Transform t = pipeline::Transform::of(transform);
  return t.kind == Kind::c2c && t.inverse != (start == End::spectrum) ? conj(z) : z;
}

/// The factor for an input of a transform of type III that runs type II's steps backwards.
kernels::Real weight_of(const Node& transform, End start, const Indices& indices, kernels::Builder& builder) {
  const pipeline::Transform t = pipeline::Transform::of(transform);
  kernels::Real weight = 1;
  for (std::size_t k = 0; t.kind == Kind::r2r && start == End::spectrum && k < t.axes.size(); ++k) {
    if (reverse_of(t.symmetries[k]) == t.symmetries[k]) continue;
    const std::optional<std::int64_t> index = unhalved_index(t.symmetries[k], transform.shape[t.axes[k]]);
    weight = weight * selected(builder, index ? in_range(indices[t.axes[k]], *index, *index + 1) : Flag(false), 1, 0.5);
  }
  return weight;
}

}  // namespace

Indices Coordinates::of(const Element& element) const {
  const auto value = [&](kernels::Digit digit) {
    const auto found = merged.find(digit);
    if (found == merged.end()) return element.at(digit);
    const auto& [carrier, weight, size] = found->second;
    return kernels::digit_of(element.at(carrier), weight, size);
  };
  Indices indices(domain.size());
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    for (const auto& [digit, weight] : positions[axis]) indices[axis] = indices[axis] + value(digit) * weight;
    const auto [begin, end, period] = domain[axis];
    indices[axis] = period == 0 ? indices[axis] + begin : (indices[axis] + begin + period) % period;
  }
  return indices;
}

Transfer::Transfer(std::vector<Channel> channels, Way way, Coordinates placed, kernels::Sum counter)
    : PlacedFormula(std::move(placed)), channels_(std::move(channels)), way_(way) {
  coordinates.positions.insert(coordinates.positions.begin(), std::move(counter));
  coordinates.domain.emplace(coordinates.domain.begin());
}

Signal Transfer::emit(const Element& element) const {
  Indices indices = coordinates.of(element);
  const Index first = indices[0];
  Signal loaded;
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    const auto& [array, number] = channels_[c];
    indices[0] = first + number;
    if (way_ == Way::store) {
      store(element, array, indices, element.values[c], true);
    } else {
      loaded.push_back(array_of(element.builder, array)
                           .load(address_of(array, indices), element.exists & holds(array.box, indices)));
    }
  }
  if (way_ != Way::reduce) return loaded;
  element.reduce(0, loaded[0], true);
  return {};
}

Signal JunctionFormula::emit(const Element& element) const {
  kernels::Builder& builder = element.builder;
  const Graph& graph = tasks->graph;
  std::map<Id, Complex> in_hand;
  const auto leaf_value = [&](Id leaf, const Indices& indices, const Flag& guard) -> Complex {
    if (const auto found = in_hand.find(leaf); found != in_hand.end()) return found->second;
    if (const auto found = scalars.find(leaf); found != scalars.end()) {
      return {real_argument(builder, found->second),
              graph[leaf].type.is_complex() ? real_argument(builder, found->second + 1) : kernels::Real()};
    }
    // One that the task was seen not to use can only be met in padding.
    const auto found = arrays.find(leaf);
    if (found == arrays.end()) return {};
    const auto need = tasks->needs.find(leaf);
    const Flag wanted = need == tasks->needs.end() ? guard : guard & holds(need->second, indices);
    return array_of(builder, found->second).load(address_of(found->second, indices), wanted);
  };
  const auto leaf_integer = [&](Id leaf, const Indices& indices, const Flag& guard) {
    if (const auto found = scalars.find(leaf); found != scalars.end()) return exact_argument(builder, found->second);
    const auto found = arrays.find(leaf);
    return found == arrays.end() ? builder.integer(0) : exact_load(builder, found->second, indices, guard);
  };
  Evaluator evaluator(graph, tasks->leaves, builder, leaf_value, leaf_integer);

  const Indices here = coordinates.of(element);
  Signal started;
  auto channel = element.values.begin();
  std::size_t reductions = 0;
  for (const auto& [number, job, placement, stored] : members) {
    const Task& task = tasks->tasks[number];
    const Node& node = graph[task.node];
    if (job == Task::Job::start) {
      started.push_back(directed(node, task.end, evaluator.value(node.operands[0], here, element.exists)) *
                        weight_of(node, task.end, here, builder));
      continue;
    }
    Indices indices = here;
    Flag inside = true;
    for (const Id view : placement)
      indices = evaluator.follow(undone(graph[view], graph[graph[view].operands[0]].shape), graph[view].shape, indices,
                                 inside, inside);
    if (job == Task::Job::reduce) {
      element.reduce(reductions++, evaluator.value(node.operands[0], indices, element.exists & inside), inside);
      continue;
    }
    Complex value;
    if (job == Task::Job::finish) {
      if (channel != element.values.end()) value = directed(node, opposite(task.end), *channel++);
    } else if (!inside.never()) {
      value = evaluator.definition(task.node, indices, element.exists & inside);
    }
    if (!node.type.is_complex()) value.im = {};
    in_hand[task.node] = value;
    if (stored) store(element, *stored, indices, value, inside);
  }
  return started;
}

}  // namespace whitecap::plan::fusion

// Random sources. A draw is a pure function of integers, so it can be worked out wherever it is used.
#include <stdexcept>

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {
namespace {

Value count_to(Graph& graph, std::int64_t end) {
  return make(graph, {Op::arange, weak_type(Category::integer), {end}});
}

/// Padding would give integers that no source has.
bool is_padded(Value x) {
  for (; !x->operands.empty(); x = x.operand(0)) {
    if (x->op == Op::shift && pads((*x.graph)[x.id], x.operand(0)->shape)) return true;
  }
  return false;
}

void check_key(Value key, const char* name) {
  if (key->type.category == Category::integer && source_of_integer(*key.graph, key.id) && !is_padded(key)) return;
  throw std::invalid_argument(std::string("random: the ") + name +
                              " must be an int32 or int64 input, or an integer scalar, constant or arange. It may be "
                              "sliced and reshaped, but not padded or computed with");
}

}  // namespace

Value random(bool normal, Type type, const Shape& shape, Value seed, Value stream, std::int64_t offset) {
  if (type.category != Category::real || size_of(type.scalar) < 4)
    throw std::invalid_argument(std::string("random: the type is ") + name_of(type) + ", not float32 or float64");
  check_key(seed, "seed");
  check_key(stream, "stream");
  check_shape(shape);
  const bool wide = is_wide(type);
  const std::int64_t words = wide ? 2 : 1;
  if (offset < 0) throw std::invalid_argument("random: the offset " + std::to_string(offset) + " is negative");
  if (offset > max_elements - words * elements(shape))
    throw std::length_error("random: from the offset " + std::to_string(offset) +
                            " on, the words pass the limit of 2^40");
  const Value all = count_to(*seed.graph, offset + words * elements(shape));
  const kernels::Routine routine = normal ? (wide ? kernels::normal_f64 : kernels::normal_f32)
                                          : (wide ? kernels::uniform_f64 : kernels::uniform_f32);
  return primitive(Op::draw, type, {seed, stream, reshape(slice(all, 0, offset, words, elements(shape)), shape)},
                   {routine});
}

Value field_modes(Graph& graph, Type type, const Shape& first, const Shape& shape) {
  Values indices(3 - shape.size(), constant(graph, 0, Category::integer));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    Shape line(shape.size(), 1);
    line[axis] = shape[axis];
    indices.push_back(reshape(shift(count_to(graph, first[axis] + shape[axis]), 0, first[axis], shape[axis]), line));
  }
  return primitive(Op::draw, type, indices, {kernels::field_mode});
}

}  // namespace whitecap::plan::pipeline

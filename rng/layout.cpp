// Checks a block, and merges the axes that continue each other in the output, in the stream and in the parameters'
// arrays.
#include "rng/layout.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "kernels/support/strides.hpp"

namespace whitecap::rng {
namespace {

constexpr int max_rank = 64;
constexpr int block_bits = 48;
constexpr int whole_bits = 60;
constexpr int span_bits = 56;

/// a b + c, for numbers that are not negative.
i64 within_limit(i64 a, i64 b, i64 c, int bits, const char* what) {
  i64 result = 0;
  if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result) || result > i64{1} << bits) {
    throw std::length_error(std::string(what) + " more than 2^" + std::to_string(bits) + " elements");
  }
  return result;
}

i64 elements_of(const std::int64_t* shape, int rank, int bits, const char* what) {
  if (std::find(shape, shape + rank, 0) != shape + rank) return 0;
  i64 product = 1;
  for (int axis = 0; axis < rank; ++axis) product = within_limit(product, shape[axis], 0, bits, what);
  return product;
}

std::string on_axis(int axis) { return "axis " + std::to_string(axis) + ": "; }

void check_extents(const whitecap_block& block, const std::int64_t* whole) {
  for (int axis = 0; axis < block.rank; ++axis) {
    const i64 length = block.shape[axis];
    const i64 start = block.start != nullptr ? block.start[axis] : 0;
    if (length < 0) throw std::invalid_argument(on_axis(axis) + "length " + std::to_string(length) + " is negative");
    if (start < 0 || start > whole[axis] || length > whole[axis] - start) {
      throw std::invalid_argument(on_axis(axis) + "a block of length " + std::to_string(length) + " at " +
                                  std::to_string(start) + " is not inside the whole length " +
                                  std::to_string(whole[axis]));
    }
  }
}

void check_strides(const whitecap_block& block) {
  if (block.rank == 0 || (block.rank == 1 && block.strides[0] == 1)) return;  // A small fill has no time to allocate.
  const auto name = [](std::size_t axis) { return "axis " + std::to_string(axis); };
  kernels::check_strides(
      kernels::extents_of({block.shape, block.shape + block.rank}, {block.strides, block.strides + block.rank}), true,
      name);
}

/// An axis's stride in each parameter's array. Widens the bounds of those arrays by it.
Offsets parameter_strides(std::span<const whitecap_parameter_array> arrays, int axis, i64 length, i64 dense_stride,
                          BlockLayout& layout) {
  Offsets strides{};
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].used == 0) continue;
    const i64 stride = strides.at[i] = arrays[i].strides != nullptr ? arrays[i].strides[axis] : dense_stride;
    auto& [begin, end] = layout.parameters.at(i);
    within_limit(std::abs(std::max<i64>(stride, -INT64_MAX)), length - 1, end - begin, span_bits,
                 "a parameter's array spans");
    (stride < 0 ? begin : end) += (length - 1) * stride;
  }
  return strides;
}

/// The view's own row is passed apart, as the axis inside all the others.
void add_outer_axis(ViewAxis& row, View& view, const ViewAxis& outer) {
  ViewAxis& inner = view.rank == 0 ? row : view.outer[view.rank - 1];
  Offsets gaps = outer.parameters;
  gaps.add(inner.parameters, -static_cast<i64>(inner.length));
  if (inner.length == 1 && outer.distance == 1) {
    inner = outer;
  } else if (outer.distance == inner.length * inner.distance &&
             outer.stride == static_cast<i64>(inner.length) * inner.stride && !gaps.any()) {
    inner.length *= outer.length;
  } else {
    view.outer[view.rank++] = outer;
  }
}

}  // namespace

BlockLayout lay_out(const whitecap_block& block, int parts, std::span<const whitecap_parameter_array> arrays) {
  if (block.rank < 0 || block.rank > max_rank) {
    throw std::invalid_argument("rank " + std::to_string(block.rank) + " is not from 0 to " + std::to_string(max_rank));
  }
  if (block.rank > 0 && block.shape == nullptr) throw std::invalid_argument("the block's shape is null");
  const std::int64_t* whole = block.global_shape != nullptr ? block.global_shape : block.shape;
  check_extents(block, whole);
  const i64 count = elements_of(block.shape, block.rank, block_bits, "the fill has");
  BlockLayout layout{};
  layout.whole = parts * elements_of(whole, block.rank, whole_bits, "the whole array has");
  if (count == 0) return layout;
  if (block.strides != nullptr) check_strides(block);

  ViewAxis row{static_cast<u64>(parts), 1, 1};
  layout.end = parts;
  for (std::size_t i = 0; i < arrays.size(); ++i) layout.parameters.at(i).second = arrays[i].used != 0 ? 1 : 0;
  u64 distance = parts;
  i64 dense_stride = 1;
  for (int axis = block.rank - 1; axis >= 0; --axis) {
    const i64 length = block.shape[axis];
    if (length > 1) {
      const i64 stride = parts * (block.strides != nullptr ? block.strides[axis] : dense_stride);
      (stride < 0 ? layout.begin : layout.end) += (length - 1) * stride;
      add_outer_axis(
          row, layout.view,
          {static_cast<u64>(length), stride, distance, parameter_strides(arrays, axis, length, dense_stride, layout)});
    }
    if (block.start != nullptr) layout.view.first += block.start[axis] * distance;
    distance *= whole[axis];
    dense_stride *= length;
  }
  layout.view.row_length = row.length;
  layout.view.stride = row.stride;
  layout.view.parameters = row.parameters;
  layout.view.rows = parts * count / layout.view.row_length;
  return layout;
}

}  // namespace whitecap::rng

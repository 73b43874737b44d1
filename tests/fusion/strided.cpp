// Lays out, reads and writes host arrays.
#include "tests/fusion/strided.hpp"

#include <algorithm>
#include <numeric>

#include "tests/accuracy/storage.hpp"

namespace whitecap::fusion {
namespace {

using kernels::Scalar;

constexpr std::int64_t margin = 16;

}  // namespace

bool advance(Shape& index, const Shape& shape) {
  for (std::size_t axis = shape.size(); axis-- > 0; index[axis] = 0) {
    if (++index[axis] < shape[axis]) return true;
  }
  return false;
}

std::int64_t flat(const Shape& index, const Shape& shape) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) position = position * shape[axis] + index[axis];
  return position;
}

Strided::Strided(Shape lengths, Scalar stored, bool complex, Dice* dice)
    : shape(std::move(lengths)), strides(shape.size()), scalar(stored), parts(complex ? 2 : 1), origin(margin) {
  const bool odd = dice != nullptr && dice->one_in(2);
  const auto sometimes = [&] { return odd && dice->one_in(4); };
  std::vector<std::size_t> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  for (std::size_t& axis : order) {
    if (sometimes()) std::swap(axis, order[0]);
  }
  std::int64_t stride = 1;
  for (const std::size_t axis : order) {
    if (sometimes()) stride += dice->between(1, 3);
    strides[axis] = sometimes() ? -stride : stride;
    if (strides[axis] < 0) origin += (shape[axis] - 1) * stride * parts;
    stride *= shape[axis];
  }
  if (sometimes()) ++origin;
  bytes.assign((stride * parts + 2 * margin) * kernels::size_of(scalar), canary);
}

std::int64_t Strided::place(const Shape& index) const {
  return origin + parts * std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
}

Signal Strided::read() const {
  const auto number = [&](std::int64_t i) -> double {
    if (scalar == Scalar::i8) return reinterpret_cast<const std::int8_t*>(bytes.data())[i];
    if (scalar == Scalar::i16) return reinterpret_cast<const std::int16_t*>(bytes.data())[i];
    return accuracy::Numbers{scalar, const_cast<std::byte*>(bytes.data())}.get(i);
  };
  Signal values(reference::product(shape));
  for (Shape index(shape.size()); reference::Complex & value : values) {
    value = {number(place(index)), parts == 2 ? number(place(index) + 1) : 0};
    advance(index, shape);
  }
  return values;
}

void Strided::write(const Signal& values) {
  const auto set = [&](std::int64_t i, long double number) {
    if (scalar == Scalar::i8) {
      reinterpret_cast<std::int8_t*>(bytes.data())[i] = static_cast<std::int8_t>(number);
    } else if (scalar == Scalar::i16) {
      reinterpret_cast<std::int16_t*>(bytes.data())[i] = static_cast<std::int16_t>(number);
    } else {
      accuracy::Numbers{scalar, bytes.data()}.set(i, static_cast<double>(number));
    }
  };
  for (Shape index(shape.size()); const reference::Complex& value : values) {
    set(place(index), value.real());
    if (parts == 2) set(place(index) + 1, value.imag());
    advance(index, shape);
  }
}

void Strided::fill(Dice& dice) {
  const std::int64_t limit = scalar == Scalar::i16 ? 32768 : 128;
  const long double unit = kernels::is_sample(scalar) ? 1 : 0x1p-7L;
  const auto draw = [&] { return unit * dice.between(-limit, limit - 1); };
  Signal values(reference::product(shape));
  for (reference::Complex& value : values) value = {draw(), draw()};
  write(values);
}

void Strided::widen(std::int64_t reach) {
  bytes.insert(bytes.begin(), reach - origin_bytes(), canary);
  bytes.resize(2 * reach, canary);
  origin = reach / kernels::size_of(scalar);
}

bool Strided::canaries_live() const {
  std::vector<std::byte> rest = bytes;
  const int size = kernels::size_of(scalar);
  Shape index(shape.size());
  do {
    std::fill_n(rest.begin() + place(index) * size, parts * size, canary);
  } while (advance(index, shape));
  return std::ranges::count(rest, canary) == std::ssize(rest);
}

}  // namespace whitecap::fusion

// Parses, prints and lays out dense transforms.
#include "clients/common/transform.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <stdexcept>

namespace whitecap::clients {
namespace {

Shape halved(Shape shape) {
  shape.back() = shape.back() / 2 + 1;
  return shape;
}

std::size_t array_bytes(const Transform& transform, Shape shape, bool complex) {
  shape.push_back(transform.batch);
  return static_cast<std::size_t>(element_count(shape)) * real_bytes(transform.precision) * (complex ? 2 : 1);
}

}  // namespace

Shape parse_shape(std::string_view text) {
  Shape shape;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find('x', begin), text.size());
    std::int64_t length = 0;
    const auto [last, error] = std::from_chars(text.data() + begin, text.data() + end, length);
    if (error != std::errc{} || last != text.data() + end || length < 1) {
      throw std::invalid_argument("'" + std::string(text) + "' is not a shape: give positive lengths, as in 9x35");
    }
    shape.push_back(length);
    begin = end + 1;
  }
  if (shape.size() > WHITECAP_MAX_AXES) {
    throw std::invalid_argument("a shape has at most " + std::to_string(WHITECAP_MAX_AXES) + " axes, not " +
                                std::to_string(shape.size()));
  }
  element_count(shape);
  return shape;
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const std::int64_t length : shape) text.append(text.empty() ? "" : "x").append(std::to_string(length));
  return text;
}

std::int64_t element_count(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t length : shape) {
    if (__builtin_mul_overflow(count, std::max<std::int64_t>(length, 1), &count) || count > WHITECAP_MAX_ELEMENTS) {
      throw std::invalid_argument(shape_text(shape) + " is past the limit of 2^40 elements");
    }
  }
  return std::ranges::count(shape, 0) == 0 ? count : 0;
}

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

std::size_t real_bytes(whitecap_precision precision) {
  return precision == WHITECAP_F64 ? 8 : precision == WHITECAP_F32 ? 4 : 2;
}

std::vector<std::string> kind_names() {
  std::vector<std::string> names;
  for (const whitecap_kind kind : {WHITECAP_C2C, WHITECAP_R2C, WHITECAP_C2R})
    names.emplace_back(whitecap_kind_name(kind));
  for (const auto& [name, kind] : names_from(whitecap_r2r_kind_name)) names.push_back(name);
  return names;
}

void Transform::set_kind(const std::string& name) {
  const auto fourier = names_from(whitecap_kind_name);
  kind = fourier.contains(name) ? fourier.at(name) : WHITECAP_R2R;
  if (kind == WHITECAP_R2R) r2r_kind = names_from(whitecap_r2r_kind_name).at(name);
}

Shape Transform::input_shape() const { return kind == WHITECAP_C2R ? halved(shape) : shape; }
Shape Transform::output_shape() const { return kind == WHITECAP_R2C ? halved(shape) : shape; }

std::size_t Transform::input_bytes() const { return array_bytes(*this, input_shape(), has_complex_input()); }

std::size_t Transform::output_bytes() const { return array_bytes(*this, output_shape(), has_complex_output()); }

std::string Transform::name() const {
  return std::string(kind == WHITECAP_R2R ? whitecap_r2r_kind_name(r2r_kind) : whitecap_kind_name(kind)) + " " +
         precision_name(precision) + " " + shape_text(shape);
}

Problem dense_problem(const Transform& transform, whitecap_placement placement) {
  Shape shape = transform.shape;
  std::vector<int> axes(shape.size());
  std::iota(axes.begin(), axes.end(), -static_cast<int>(axes.size()));
  if (transform.batch != 1) shape.insert(shape.begin(), transform.batch);
  Problem problem{transform.kind, transform.precision};
  problem.set_shape(shape, axes, {}, {}, placement);
  if (transform.kind == WHITECAP_R2R) problem.r2r_kinds.assign(axes.size(), transform.r2r_kind);
  return problem;
}

}  // namespace whitecap::clients

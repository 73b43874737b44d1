// The arguments that describe a transform to cuFFT or hipFFT, checked as the vendor checks them.
#include "clients/dropin/fft/layout.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace whitecap::dropin::fft {
namespace {

struct DataType {
  int number;
  whitecap_precision precision;
  bool complex;
};

/// cudaDataType and hipDataType agree.
constexpr std::array<DataType, 8> data_types{{{0, WHITECAP_F32, false},
                                              {4, WHITECAP_F32, true},
                                              {1, WHITECAP_F64, false},
                                              {5, WHITECAP_F64, true},
                                              {2, WHITECAP_F16, false},
                                              {6, WHITECAP_F16, true},
                                              {14, WHITECAP_BF16, false},
                                              {15, WHITECAP_BF16, true}}};

DataType data_type(int number) {
  const auto found = std::find_if(data_types.begin(), data_types.end(), [&](auto t) { return t.number == number; });
  require(found != data_types.end(), either(invalid_type, not_implemented), "a data type is not one of floating point");
  return *found;
}

bool is_positive(std::int64_t number) { return number > 0; }

Layout dense_layout(const std::vector<std::int64_t>& lengths, Type type, std::int64_t batch) {
  require(std::ranges::all_of(lengths, is_positive), invalid_size, "a length is not positive");
  require(batch > 0, invalid_size, "the batch is not positive");
  return {type, lengths, batch, {}, {}};
}

/// The first length sets no stride, so the vendors ignore it.
Embedding checked(Embedding embedding) {
  require(std::all_of(embedding.lengths.begin() + 1, embedding.lengths.end(), is_positive), invalid_size,
          "an embedding's length is not positive");
  return embedding;
}

std::vector<int> axes_from(int first, std::size_t count) {
  std::vector<int> axes(count);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

}  // namespace

int status_of(whitecap_status status) {
  switch (status) {
    case WHITECAP_INVALID_ARGUMENT:
      return invalid_value;
    case WHITECAP_LIMIT_EXCEEDED:
      return invalid_size;
    case WHITECAP_OUT_OF_MEMORY:
      return alloc_failed;
    case WHITECAP_UNAVAILABLE:
      return setup_failed;
    case WHITECAP_DEVICE_ERROR:
      return exec_failed;
    default:
      return internal_error;
  }
}

Type type_of(int type) {
  constexpr int c2c = 0x29, r2c = 0x2a, c2r = 0x2c, in_double = 0x40;
  const int single = type & ~in_double;
  require(single == c2c || single == r2c || single == c2r, either(invalid_type, not_implemented),
          "there is no such type of transform");
  const whitecap_kind kind = single == c2c ? WHITECAP_C2C : single == r2c ? WHITECAP_R2C : WHITECAP_C2R;
  return {kind, type == single ? WHITECAP_F32 : WHITECAP_F64};
}

std::vector<std::int64_t> shape_of(const Layout& layout) {
  std::vector<std::int64_t> shape = layout.lengths;
  shape.insert(shape.begin(), layout.batch);
  return shape;
}

// An embedding is a dense array whose items are `stride` elements long.
std::vector<std::int64_t> strides_of(const Embedding& embedding) {
  std::vector<std::int64_t> shape = embedding.lengths;
  shape.front() = 1;
  shape.push_back(embedding.stride);
  Problem dense;
  dense.set_shape(shape, axes_from(0, embedding.lengths.size()));
  std::vector strides{embedding.distance};
  for (const whitecap_axis& axis : dense.axes) strides.push_back(axis.input_stride);
  return strides;
}

Problem problem_of(const Layout& layout, const std::vector<std::int64_t>& input_strides,
                   const std::vector<std::int64_t>& output_strides) {
  Problem problem{layout.type.kind, layout.type.precision};
  problem.set_shape(shape_of(layout), axes_from(1, layout.lengths.size()), input_strides, output_strides);
  return problem;
}

std::string name_of(const Layout& layout) {
  std::string name = whitecap_kind_name(layout.type.kind);
  name.append(" ").append(whitecap_precision_name(layout.type.precision));
  for (const std::int64_t& length : layout.lengths)
    name += (&length == layout.lengths.data() ? " " : "x") + std::to_string(length);
  return layout.batch == 1 ? name : name + " batch " + std::to_string(layout.batch);
}

int data_type_of(whitecap_precision precision, bool complex) {
  const auto matches = [&](const DataType& type) { return type.precision == precision && type.complex == complex; };
  return std::find_if(data_types.begin(), data_types.end(), matches)->number;
}

Layout with_data_types(Layout layout, int input, int output, int execution) {
  const auto [from, to, work] = std::array{data_type(input), data_type(output), data_type(execution)};
  require(from.precision == to.precision && from.precision == work.precision, either(invalid_type, invalid_value),
          "the three data types differ in precision");
  require(from.complex || to.complex, either(invalid_type, invalid_value), "input and output are both real");
  layout.type = {!from.complex ? WHITECAP_R2C : to.complex ? WHITECAP_C2C : WHITECAP_C2R, from.precision};
  return layout;
}

void check_rank(int rank) { require(rank >= 1 && rank <= 3, invalid_value, "the rank is not 1, 2 or 3"); }

Layout basic_layout(const std::vector<std::int64_t>& lengths, int type, int batch) {
  return dense_layout(lengths, type_of(type), batch);
}

template <typename Int>
Layout advanced_layout(int rank, const Int* n, const Int* inembed, Int istride, Int idist, const Int* onembed,
                       Int ostride, Int odist, Type type, Int batch) {
  check_rank(rank);
  require(n != nullptr, invalid_value, "n is null");
  const bool dense = inembed == nullptr;
  require(dense == (onembed == nullptr), invalid_value, "only one of inembed and onembed is null");
  require(dense || std::min({istride, idist, ostride, odist}) >= either(1, 0), invalid_value,
          "a stride or a distance is too small");

  Layout layout = dense_layout({n, n + rank}, type, batch);
  if (dense) return layout;
  layout.input = checked({{inembed, inembed + rank}, istride, idist});
  layout.output = checked({{onembed, onembed + rank}, ostride, odist});
  return layout;
}

template Layout advanced_layout(int, const int*, const int*, int, int, const int*, int, int, Type, int);
using Wide = long long;
template Layout advanced_layout(int, const Wide*, const Wide*, Wide, Wide, const Wide*, Wide, Wide, Type, Wide);

}  // namespace whitecap::dropin::fft

// The arguments that describe a transform to cuFFT or hipFFT, checked as the vendor checks them.
#include "clients/dropin/fft/layout.hpp"

#include <algorithm>
#include <array>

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

Layout dense_layout(const std::vector<std::int64_t>& lengths, Type type, std::int64_t batch) {
  Layout layout{type, {}, {batch}, true};
  for (const std::int64_t length : lengths) {
    require(length > 0, invalid_size, "a length is not positive");
    layout.axes.push_back({length});
  }
  require(batch > 0, invalid_size, "the batch is not positive");
  return layout;
}

/// Element (b, x, y, z) lies at b * distance + ((x * embed[1] + y) * embed[2] + z) * stride. Rows of the input may
/// overlap, which whitecap_plan_many would refuse: PyTorch passes sliding windows that way.
template <typename Int>
void lay_out(Layout& layout, std::int64_t whitecap_axis::*side, const Int* embed, std::int64_t stride, Int distance) {
  layout.batch.*side = distance;
  layout.axes.back().*side = stride;
  for (std::size_t axis = layout.axes.size() - 1; axis > 0; --axis) {
    require(embed[axis] > 0, invalid_size, "an embedding's length is not positive");
    require(!__builtin_mul_overflow(stride, embed[axis], &stride), invalid_size, "an embedding is too large");
    layout.axes[axis - 1].*side = stride;
  }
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

std::string name_of(const Layout& layout) {
  std::string name = whitecap_kind_name(layout.type.kind);
  name.append(" ").append(whitecap_precision_name(layout.type.precision));
  for (const whitecap_axis& axis : layout.axes)
    name += (&axis == layout.axes.data() ? " " : "x") + std::to_string(axis.length);
  return layout.batch.length == 1 ? name : name + " batch " + std::to_string(layout.batch.length);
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
  layout.dense = false;
  layout.input_embed.assign(inembed, inembed + rank);
  layout.output_embed.assign(onembed, onembed + rank);
  lay_out(layout, &whitecap_axis::input_stride, inembed, istride, idist);
  lay_out(layout, &whitecap_axis::output_stride, onembed, ostride, odist);
  return layout;
}

template Layout advanced_layout(int, const int*, const int*, int, int, const int*, int, int, Type, int);
using Wide = long long;
template Layout advanced_layout(int, const Wide*, const Wide*, Wide, Wide, const Wide*, Wide, Wide, Type, Wide);

}  // namespace whitecap::dropin::fft

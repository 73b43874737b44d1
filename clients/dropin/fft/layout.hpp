// The arguments that describe a transform to cuFFT or hipFFT, checked as the vendor checks them.
#pragma once

#include <cstdint>
#include <vector>

#include "clients/dropin/common/calls.hpp"
#include "whitecap/fft.hpp"

namespace whitecap::dropin::fft {

/// The two vendors number these alike.
enum Status {
  invalid_plan = 1,
  alloc_failed = 2,
  invalid_type = 3,
  invalid_value = 4,
  internal_error = 5,
  exec_failed = 6,
  setup_failed = 7,
  invalid_size = 8,
  no_workspace = 13,
  not_implemented = 14,
  not_supported = 16,
};

int status_of(whitecap_status status);

struct Type {
  whitecap_kind kind;
  whitecap_precision precision;
};

inline std::size_t complex_bytes(whitecap_precision precision) {
  return precision == WHITECAP_F64 ? 16 : precision == WHITECAP_F32 ? 8 : 4;
}

/// From a cufftType.
Type type_of(int type);

/// One side of the advanced layout, as the program gave it.
struct Embedding {
  std::vector<std::int64_t> lengths;
  std::int64_t stride = 1;
  std::int64_t distance = 1;
};

struct Layout {
  Type type;
  std::vector<std::int64_t> lengths;
  std::int64_t batch;
  Embedding input;
  Embedding output;

  /// Whether it is the vendors' basic layout, whose strides depend on the placement.
  [[nodiscard]] bool dense() const { return input.lengths.empty(); }
};

/// The batch, and then the lengths.
std::vector<std::int64_t> shape_of(const Layout& layout);

/// The strides that go with that shape.
std::vector<std::int64_t> strides_of(const Embedding& embedding);

/// The layout's transform between arrays with these strides. Empty ones are dense.
Problem problem_of(const Layout& layout, const std::vector<std::int64_t>& input_strides,
                   const std::vector<std::int64_t>& output_strides);

/// Such as "c2c f32 64x64 batch 5".
std::string name_of(const Layout& layout);

/// The cudaDataType or hipDataType of a real or a complex number.
int data_type_of(whitecap_precision precision, bool complex);

void check_rank(int rank);

/// The layout of Plan1d, Plan2d and Plan3d.
Layout basic_layout(const std::vector<std::int64_t>& lengths, int type, int batch = 1);

/// The layout of PlanMany, with `int` or `long long` sizes.
template <typename Int>
Layout advanced_layout(int rank, const Int* n, const Int* inembed, Int istride, Int idist, const Int* onembed,
                       Int ostride, Int odist, Type type, Int batch);

/// Gives a layout the type that three cudaDataTypes state.
Layout with_data_types(Layout layout, int input, int output, int execution);

}  // namespace whitecap::dropin::fft

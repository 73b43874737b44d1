// A real transform in place with strides along its halved axis, which Whitecap plans only out of place.
#include "clients/dropin/fft/staging.hpp"

namespace whitecap::dropin::fft {
namespace {

/// The spectrum's, with a last axis of length 1. A transform along that axis is a copy.
std::vector<std::int64_t> copy_shape(const Layout& layout) {
  std::vector<std::int64_t> shape = shape_of(layout);
  shape.back() = shape.back() / 2 + 1;
  shape.push_back(1);
  return shape;
}

std::size_t spectrum_bytes(const Layout& layout) {
  std::size_t bytes = complex_bytes(layout.type.precision);
  for (const std::int64_t length : copy_shape(layout)) bytes *= length;
  return bytes;
}

}  // namespace

bool needs_staging_in_place(const Layout& layout) {
  return layout.type.kind != WHITECAP_C2C && (layout.input.stride != 1 || layout.output.stride != 1);
}

StagedTransform::StagedTransform(const Context& context, const Layout& layout)
    : spectrum_(context, spectrum_bytes(layout)) {
  const bool forward = layout.type.kind == WHITECAP_R2C;
  std::vector<std::int64_t> spectrum_strides = strides_of(forward ? layout.output : layout.input);
  spectrum_strides.push_back(1);
  Problem copy{WHITECAP_C2C, layout.type.precision};
  if (forward) {
    copy.set_shape(copy_shape(layout), {-1}, {}, spectrum_strides);
    steps_ = {{context, problem_of(layout, strides_of(layout.input), {})}, {context, copy}};
  } else {
    copy.set_shape(copy_shape(layout), {-1}, spectrum_strides, {});
    steps_ = {{context, copy}, {context, problem_of(layout, {}, strides_of(layout.output))}};
  }
}

void StagedTransform::execute(void* data, const whitecap_execution& settings) const {
  steps_[0].execute({.input = data, .output = spectrum_.data(), .scale = settings.scale, .stream = settings.stream});
  try {
    steps_[1].execute({.input = spectrum_.data(), .output = data, .stream = settings.stream});
  } catch (const Error& error) {
    insist(error.status() != WHITECAP_DEVICE_ERROR, exec_failed, error.what());
    throw;
  }
}

}  // namespace whitecap::dropin::fft

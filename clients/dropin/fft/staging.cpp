// A real transform in place with strides along its halved axis, which Whitecap plans only out of place.
#include "clients/dropin/fft/staging.hpp"

namespace whitecap::dropin::fft {
namespace {

std::int64_t spectrum_length(const Layout& layout, std::size_t axis) {
  const std::int64_t length = layout.axes[axis].length;
  return axis + 1 == layout.axes.size() ? length / 2 + 1 : length;
}

std::size_t spectrum_bytes(const Layout& layout) {
  std::size_t bytes = complex_bytes(layout.type.precision) * layout.batch.length;
  for (std::size_t axis = 0; axis < layout.axes.size(); ++axis) bytes *= spectrum_length(layout, axis);
  return bytes;
}

}  // namespace

bool needs_staging_in_place(const Layout& layout) {
  if (layout.dense || layout.type.kind == WHITECAP_C2C) return false;
  return layout.axes.back().input_stride != 1 || layout.axes.back().output_stride != 1;
}

StagedTransform::StagedTransform(const Context& context, const Layout& layout)
    : spectrum_(context, spectrum_bytes(layout)) {
  const auto [kind, precision] = layout.type;
  const bool forward = kind == WHITECAP_R2C;
  Problem transform{kind, precision, layout.axes, {layout.batch}};
  // A batch of transforms of length 1.
  Problem copy{WHITECAP_C2C, precision, {{1, 1, 1}}};
  std::int64_t dense = 1;
  const auto stage = [&](whitecap_axis& axis, std::int64_t length) {
    const std::int64_t given = std::exchange(forward ? axis.output_stride : axis.input_stride, dense);
    copy.batch_axes.push_back({length, forward ? dense : given, forward ? given : dense});
    dense *= length;
  };
  for (std::size_t axis = layout.axes.size(); axis-- > 0;) stage(transform.axes[axis], spectrum_length(layout, axis));
  stage(transform.batch_axes[0], layout.batch.length);
  steps_ = {{context, forward ? transform : copy}, {context, forward ? copy : transform}};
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

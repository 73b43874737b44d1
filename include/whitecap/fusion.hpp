// Plans with hooks or padding, convolutions and random fields in C++.
#ifndef WHITECAP_FUSION_HPP
#define WHITECAP_FUSION_HPP

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "whitecap/fft.hpp"
#include "whitecap/fusion.h"

namespace whitecap {

/// A whitecap_fusion that owns its lists and texts. What is empty is left out.
struct Fusion {
  std::vector<std::int64_t> input_lengths{};
  std::vector<std::int64_t> output_lengths{};
  std::string load_hook{};
  std::string store_hook{};
  whitecap_sample_type input_type = WHITECAP_SAMPLES_DEFAULT;
  bool real_output = false;

  /// For a problem of that rank. Valid until this fusion changes.
  [[nodiscard]] whitecap_fusion view(std::size_t rank) const {
    const auto list = [&](const std::vector<std::int64_t>& lengths) {
      if (!lengths.empty() && lengths.size() != rank) {
        throw Error(WHITECAP_INVALID_ARGUMENT, "input_lengths and output_lengths need one length for each axis");
      }
      return lengths.empty() ? nullptr : lengths.data();
    };
    const auto text = [](const std::string& hook) { return hook.empty() ? nullptr : hook.c_str(); };
    return {list(input_lengths), list(output_lengths), text(load_hook),
            text(store_hook),    input_type,           real_output ? 1 : 0};
  }
};

/// A whitecap_convolution that owns its lists.
struct Convolution {
  whitecap_convolution_mode mode = WHITECAP_CIRCULAR;
  whitecap_precision precision = WHITECAP_F32;
  std::vector<whitecap_convolution_axis> axes{};
  std::vector<whitecap_convolution_axis> batch_axes{};
  unsigned flags = 0;

  /// Valid until this convolution changes.
  [[nodiscard]] whitecap_convolution view() const {
    return {mode,
            precision,
            static_cast<int>(axes.size()),
            axes.data(),
            static_cast<int>(batch_axes.size()),
            batch_axes.data(),
            flags};
  }
};

/// A whitecap_field that owns its lists.
struct Field {
  whitecap_precision precision = WHITECAP_F32;
  std::vector<std::int64_t> shape{};
  std::vector<double> box{};
  std::vector<double> wavenumbers{};
  std::vector<double> power{};

  /// Valid until this field changes.
  [[nodiscard]] whitecap_field view() const {
    if (box.size() != shape.size() || power.size() != wavenumbers.size()) {
      throw Error(WHITECAP_INVALID_ARGUMENT,
                  "a field needs a side of the box for each axis, and a power for each wavenumber");
    }
    whitecap_field field{precision,   static_cast<int>(shape.size()), {}, {}, power.size(), wavenumbers.data(),
                         power.data()};
    const std::size_t count = std::min(shape.size(), std::size(field.shape));
    std::copy_n(shape.begin(), count, field.shape);
    std::copy_n(box.begin(), count, field.box);
    return field;
  }
};

/// A transform with hooks, padding, cropping or integer samples. A hook that does not compile throws here.
inline Plan plan_fused(const Context& context, const Problem& problem, const Fusion& fusion) {
  const whitecap_problem transform = problem.view();
  const whitecap_fusion rest = fusion.view(problem.axes.size());
  return Plan(handle_of(whitecap_plan_destroy, whitecap_plan_fused, context.get(), &transform, &rest));
}

/// Its executions convolve `input` with `filter`, out of place.
inline Plan plan_convolution(const Context& context, const Convolution& convolution) {
  const whitecap_convolution view = convolution.view();
  return Plan(handle_of(whitecap_plan_destroy, whitecap_plan_convolution, context.get(), &view));
}

/// Its executions take no input, and write the dense field of their `seed`.
inline Plan plan_field(const Context& context, const Field& field) {
  const whitecap_field view = field.view();
  return Plan(handle_of(whitecap_plan_destroy, whitecap_plan_field, context.get(), &view));
}

/// Its executions write a block of the field's Fourier modes, as whitecap_plan_field_modes describes.
inline Plan plan_field_modes(const Context& context, const Field& field, const std::vector<std::int64_t>& first,
                             const std::vector<whitecap_axis>& block) {
  if (first.size() != field.shape.size() || block.size() != field.shape.size()) {
    throw Error(WHITECAP_INVALID_ARGUMENT, "a block of modes needs a first mode and an axis for each of the field's");
  }
  const whitecap_field view = field.view();
  return Plan(
      handle_of(whitecap_plan_destroy, whitecap_plan_field_modes, context.get(), &view, first.data(), block.data()));
}

}  // namespace whitecap

#endif

// Reads and writes real numbers in any of the stored precisions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/ir/program.hpp"
#include "whitecap/device/half.hpp"

namespace whitecap::accuracy {

/// An array of real numbers on the host.
struct Numbers {
  kernels::Scalar precision;
  void* data;

  [[nodiscard]] double get(std::int64_t i) const {
    using enum kernels::Scalar;
    if (precision == f32) return static_cast<const float*>(data)[i];
    if (precision == f64) return static_cast<const double*>(data)[i];
    const std::uint16_t bits = static_cast<const std::uint16_t*>(data)[i];
    return precision == f16 ? half::from_f16(bits) : half::from_bf16(bits);
  }

  void set(std::int64_t i, double value) const {
    using enum kernels::Scalar;
    const auto single = static_cast<float>(value);
    if (precision == f32) {
      static_cast<float*>(data)[i] = single;
    } else if (precision == f64) {
      static_cast<double*>(data)[i] = value;
    } else {
      static_cast<std::uint16_t*>(data)[i] = precision == f16 ? half::to_f16(single) : half::to_bf16(single);
    }
  }
};

}  // namespace whitecap::accuracy

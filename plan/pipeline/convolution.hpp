// Convolution by transforms: x ∗ h = DFT⁻¹(DFT(x) · DFT(h)), at a period so long that nothing wanted wraps round.
//
// A long signal with a short filter is cut into overlapping blocks, each of which gives the outputs that do not wrap
// round. That is overlap-save (Stockham, "High-speed convolution and correlation", 1966).
#pragma once

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {

/// As whitecap_convolution_mode.
enum class Mode : std::uint8_t { circular, full, same, valid, causal };

struct ConvolvedAxis {
  int axis = 0;
  std::int64_t filter_length = 1;  ///< In space, also if the filter is a spectrum.
  std::int64_t period = 0;         ///< 0 leaves the choice to `convolve`.
};

struct Convolution {
  Mode mode = Mode::circular;
  std::vector<ConvolvedAxis> axes;  ///< The spectrum of real data has half of the last.
  bool correlate = false;
  bool filter_is_spectrum = false;
};

/// Throws std::invalid_argument unless a signal of that length can have the axis's filter and period. Messages number
/// the axis so.
void check_axis(const Convolution& convolution, const ConvolvedAxis& axis, std::int64_t length, int number);

/// x and h have the same rank, and broadcast along the axes that are not convolved.
Value convolve(Value x, Value h, Convolution convolution);

/// The same for a filter in space, with axes as a caller lists them.
Value convolve(Value x, Value h, Mode mode, const std::vector<int>& axes, bool correlate);

}  // namespace whitecap::plan::pipeline

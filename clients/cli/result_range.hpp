// Finds results that overflowed or vanished in their precision.
#pragma once

#include <cstddef>
#include <vector>

#include "whitecap/transform.hpp"

namespace whitecap::cli {

/// Throws std::range_error if a transform of finite values is not finite, or if the whole output rounded to zero.
/// The arrays are dense. A transform whose own input holds NaN or infinity may give anything.
void require_result_in_range(const ArrayProblem& problem, const std::vector<std::byte>& input,
                             const std::vector<std::int64_t>& output_shape, const std::vector<std::byte>& output,
                             double scale);

}  // namespace whitecap::cli

// Compares which transforms of a batch are finite before and after.
#include "clients/cli/result_range.hpp"

#include <algorithm>
#include <functional>
#include <sstream>

#include "clients/cli/storage.hpp"
#include "clients/common/transform.hpp"

namespace whitecap::cli {
namespace {

using clients::Shape;

/// For each transform of the batch, whether one side of it is finite.
std::vector<bool> finite_entries(const ArrayProblem& problem, const Shape& shape, std::span<const std::byte> data) {
  Shape batch = shape;
  for (const int axis : problem.axes) batch[axis] = 1;
  std::vector<bool> finite(clients::element_count(batch), true);
  const Shape strides = clients::row_major_strides(shape);
  const std::size_t size = data.size() / clients::element_count(shape);
  for (std::size_t element = 0; element < data.size() / size; ++element) {
    if (all_finite(data.subspan(element * size, size), problem.precision)) continue;
    std::size_t entry = 0;
    for (std::size_t k = 0; k < batch.size(); ++k) entry = entry * batch[k] + element / strides[k] % batch[k];
    finite[entry] = false;
  }
  return finite;
}

bool overflowed(const std::vector<bool>& before, const std::vector<bool>& after) {
  return !std::ranges::equal(before, after, std::less_equal{});
}

}  // namespace

void require_result_in_range(const ArrayProblem& problem, const std::vector<std::byte>& input,
                             const Shape& output_shape, const std::vector<std::byte>& output, double scale) {
  const whitecap_precision precision = problem.precision;
  const bool finite = all_finite(output, precision);
  const double largest = largest_magnitude(input, precision);
  const bool vanished =
      finite && largest > 0 && largest * scale < least_normal(precision) && largest_magnitude(output, precision) == 0;
  if (finite
          ? !vanished
          : !overflowed(finite_entries(problem, problem.shape, input), finite_entries(problem, output_shape, output)))
    return;
  std::ostringstream message;
  message << "the transform of values up to " << largest << " is too " << (vanished ? "small" : "large") << " for "
          << clients::precision_name(precision)
          << (precision == WHITECAP_F64 ? ": scale the input" : ": choose a wider --precision, or scale the input");
  throw std::range_error(message.str());
}

}  // namespace whitecap::cli

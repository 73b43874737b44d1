// Compares which transforms of a batch are finite before and after.
#include "clients/cli/result_range.hpp"

#include <sstream>

#include "clients/cli/storage.hpp"
#include "clients/common/transform.hpp"

namespace whitecap::cli {
namespace {

/// For each transform of the batch, whether one side of it is finite.
std::vector<bool> finite_entries(const Problem& problem, std::span<const std::byte> data, bool complex,
                                 std::int64_t whitecap_axis::*stride) {
  std::size_t entries = 1;
  for (const whitecap_axis& axis : problem.batch_axes) entries *= axis.length;
  std::vector<bool> finite(entries, true);
  const std::size_t size = clients::real_bytes(problem.precision) * (complex ? 2 : 1);
  for (std::size_t element = 0; element < data.size() / size; ++element) {
    if (all_finite(data.subspan(element * size, size), problem.precision)) continue;
    std::size_t entry = 0;
    for (const whitecap_axis& axis : problem.batch_axes)
      entry = entry * axis.length + element / axis.*stride % axis.length;
    finite[entry] = false;
  }
  return finite;
}

bool overflowed(const Problem& problem, const std::vector<std::byte>& input, const std::vector<std::byte>& output) {
  if (all_finite(output, problem.precision)) return false;
  const auto before = finite_entries(problem, input, problem.kind != WHITECAP_R2C, &whitecap_axis::input_stride);
  const auto after = finite_entries(problem, output, problem.kind != WHITECAP_C2R, &whitecap_axis::output_stride);
  for (std::size_t entry = 0; entry < before.size(); ++entry) {
    if (before[entry] && !after[entry]) return true;
  }
  return false;
}

}  // namespace

void require_result_in_range(const Problem& problem, const std::vector<std::byte>& input,
                             const std::vector<std::byte>& output, double scale) {
  const whitecap_precision precision = problem.precision;
  const double largest = largest_magnitude(input, precision);
  const bool vanished = largest > 0 && largest * scale < least_normal(precision) && all_finite(output, precision) &&
                        largest_magnitude(output, precision) == 0;
  if (!vanished && !overflowed(problem, input, output)) return;
  std::ostringstream message;
  message << "the transform of values up to " << largest << " is too " << (vanished ? "small" : "large") << " for "
          << clients::precision_name(precision)
          << (precision == WHITECAP_F64 ? ": scale the input" : ": choose a wider --precision, or scale the input");
  throw std::range_error(message.str());
}

}  // namespace whitecap::cli

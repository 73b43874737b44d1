// From the descriptions in fusion.h to the planner's. All of these check what they are given.
#include "library/api/fused_problems.hpp"

#include <array>

#include "library/api/problems.hpp"
#include "rng/field.hpp"

namespace whitecap::library {
namespace {

static_assert(WHITECAP_MAX_HOOK_AXES == kernels::hook_indices);
static_assert(static_cast<plan::Mode>(WHITECAP_CAUSAL) == plan::Mode::causal);

plan::Problem drawn(plan::Problem problem) {
  problem.load_hook = problem.no_input = true;
  plan::validate(problem);
  return problem;
}

}  // namespace

plan::Problem problem_of(const whitecap_problem* problem, const whitecap_fusion& fusion) {
  plan::Problem result = unchecked_problem_of(problem);
  for (std::size_t index = 0; index < result.axes.size(); ++index) {
    if (fusion.input_lengths != nullptr) result.axes[index].input_length = fusion.input_lengths[index];
    if (fusion.output_lengths != nullptr) result.axes[index].output_length = fusion.output_lengths[index];
  }
  result.load_hook = fusion.load_hook != nullptr;
  result.store_hook = fusion.store_hook != nullptr;
  result.real_output = fusion.real_output != 0;
  if (const int type = checked(fusion.input_type, WHITECAP_SAMPLES_INT16, "sample type")) {
    result.input_scalar = type == WHITECAP_SAMPLES_INT8 ? kernels::Scalar::i8 : kernels::Scalar::i16;
  }
  plan::validate(result);
  return result;
}

plan::Problem problem_of(const whitecap_convolution& convolution) {
  constexpr unsigned known_flags = WHITECAP_COMPLEX_DATA | WHITECAP_CORRELATE | WHITECAP_FILTER_SPECTRUM;
  if (const unsigned unknown = convolution.flags & ~known_flags) {
    throw std::invalid_argument("there is no convolution flag " + std::to_string(unknown));
  }
  const auto has = [&](whitecap_convolution_flag flag) { return (convolution.flags & flag) != 0; };
  plan::Problem result{
      .kind = has(WHITECAP_COMPLEX_DATA) ? plan::Kind::complex_convolution : plan::Kind::real_convolution,
      .precision = scalar_of(convolution.precision),
      .mode = static_cast<plan::Mode>(checked(convolution.mode, WHITECAP_CAUSAL, "convolution mode")),
      .correlate = has(WHITECAP_CORRELATE),
      .filter_is_spectrum = has(WHITECAP_FILTER_SPECTRUM)};
  const auto strided = [](const whitecap_convolution_axis& axis) {
    return plan::Axis{.length = axis.length,
                      .input_stride = axis.input_stride,
                      .output_stride = axis.output_stride,
                      .filter_stride = axis.filter_stride};
  };
  for (const auto& axis : items(convolution.axes, convolution.rank, "the rank", "axes")) {
    result.axes.push_back(strided(axis));
    result.axes.back().filter_length = axis.filter_length;
    result.axes.back().period = axis.period;
  }
  for (const auto& axis : items(convolution.batch_axes, convolution.batch_rank, "the batch rank", "batch_axes")) {
    result.batch.push_back(strided(axis));
  }
  plan::validate(result);
  return result;
}

plan::Problem problem_of(const whitecap_field& field) {
  rng::validate(field);
  return drawn(problem_of(RowMajor{field.rank, field.shape, WHITECAP_C2R, field.precision}, false));
}

plan::Problem problem_of(const whitecap_field& field, const std::int64_t* first, const whitecap_axis* block) {
  rng::validate(field);
  required(first, "first");
  required(block, "the block");
  plan::Problem result{.precision = scalar_of(field.precision), .axes = {{}}};
  for (int axis = 0; axis < field.rank; ++axis) {
    const std::int64_t modes = axis + 1 == field.rank ? field.shape[axis] / 2 + 1 : field.shape[axis];
    const std::int64_t length = block[axis].length;
    if (first[axis] < 0 || length < 0 || length > modes - first[axis]) {
      throw std::invalid_argument("axis " + std::to_string(axis) + ": " + std::to_string(length) + " modes from " +
                                  std::to_string(first[axis]) + " on are not among its " + std::to_string(modes));
    }
    result.batch.push_back({length, block[axis].output_stride, block[axis].output_stride});
  }
  return drawn(result);
}

}  // namespace whitecap::library

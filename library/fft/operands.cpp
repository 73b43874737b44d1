// Checks the pointers of one execution against its problem, its device and each other.
#include "library/fft/operands.hpp"

#include <array>

#include "library/support/checked.hpp"

namespace whitecap::library {
namespace {

struct Array {
  const char* name;
  const void* pointer;
  plan::Span span;
  bool used = true;

  [[nodiscard]] std::intptr_t address() const { return reinterpret_cast<std::intptr_t>(pointer); }
};

/// The input's two planes, and the output's.
std::array<Array, 4> arrays_of(const Layout& layout, const whitecap_execution& execution) {
  return {{{"the input", execution.input, layout.input},
           {"the imaginary input", execution.input_imaginary, layout.input, layout.problem.planar_input},
           {"the output", execution.output, layout.output},
           {"the imaginary output", execution.output_imaginary, layout.output, layout.problem.planar_output}}};
}

std::array<Array, 2> hook_data_of(const Layout& layout, const whitecap_execution& execution) {
  return {{{"the load hook's data",
            execution.load_data,
            {0, 1},
            layout.problem.load_hook && execution.load_data != nullptr},
           {"the store hook's data",
            execution.store_data,
            {0, 1},
            layout.problem.store_hook && execution.store_data != nullptr}}};
}

bool overlap(const Array& a, const Array& b) {
  return a.used && b.used && library::overlap(a.pointer, a.span, b.pointer, b.span);
}

void require_apart(const Array& a, const Array& b, const char* advice = "") {
  if (overlap(a, b)) throw std::invalid_argument(std::string(a.name) + " overlaps " + b.name + advice);
}

/// Two planes may interleave, provided that they could be one more batch axis.
void check_output_planes(plan::Problem problem, const Array& real, const Array& imaginary) {
  const std::int64_t distance = (imaginary.address() - real.address()) / kernels::size_of(problem.precision);
  problem.batch.push_back({2, 0, distance});
  try {
    plan::validate(problem);
  } catch (const std::invalid_argument&) {
    require_apart(imaginary, real);
  }
}

}  // namespace

Layout::Layout(plan::Problem valid)
    : problem(std::move(valid)),
      empty(plan::is_empty(problem)),
      input_scalar(problem.input_scalar.value_or(problem.precision)),
      input(plan::input_span(problem)),
      output(plan::output_span(problem)) {}

void check_settings(const whitecap_execution& execution) {
  checked(execution.direction, WHITECAP_INVERSE, "direction");
  if (execution.scale == 0)
    throw std::invalid_argument("the scale is 0: set it to 1, as whitecap_execution_defaults() does in C");
  check_not_negative(execution.threads, "threads");
}

bool runs_in_place(const plan::Problem& problem, const whitecap_execution& execution) {
  return execution.input == execution.output ||
         (problem.planar_input && problem.planar_output && execution.input_imaginary == execution.output_imaginary);
}

void check_arrays(const Submission& submission, const Layout& layout, const whitecap_execution& execution) {
  const std::array<Array, 4> arrays = arrays_of(layout, execution);
  const auto& [input, imaginary_input, output, imaginary_output] = arrays;
  for (const Array& array : arrays) {
    if (!array.used) continue;
    const kernels::Scalar scalar = &array <= &imaginary_input ? layout.input_scalar : layout.problem.precision;
    submission.check_pointer(array.pointer, array.span.begin, array.span.end, kernels::size_of(scalar), array.name);
  }
  // Only a hook knows how far its data reach, so the first byte stands for them.
  for (const Array& data : hook_data_of(layout, execution)) {
    if (!data.used) continue;
    submission.check_pointer(data.pointer, 0, 1, 1, data.name);
    for (const Array& written : {output, imaginary_output})
      require_apart(data, written, ": a hook would read values that are being written");
  }
  if (overlap(output, imaginary_output)) check_output_planes(layout.problem, output, imaginary_output);

  const bool same_real = input.pointer == output.pointer;
  const bool same_imaginary =
      imaginary_input.used && imaginary_output.used && imaginary_input.pointer == imaginary_output.pointer;
  constexpr const char* advice = ": in place, the two pointers must be equal";
  if (!same_real) require_apart(output, input, advice);
  if (!same_imaginary) require_apart(imaginary_output, imaginary_input, advice);
  if (same_real && same_imaginary) return;
  require_apart(output, imaginary_input);
  require_apart(imaginary_output, input);
}

void require_workspace(const Submission& submission, const void* workspace, std::size_t size, std::size_t needed) {
  if (size < needed) {
    throw std::invalid_argument("the workspace has " + std::to_string(size) + " bytes, but this execution needs " +
                                std::to_string(needed));
  }
  submission.check_pointer(workspace, 0, static_cast<std::int64_t>(needed), 16, "the workspace");
}

void check_workspace(const Submission& submission, const Layout& layout, const whitecap_execution& execution,
                     std::int64_t bytes) {
  require_workspace(submission, execution.workspace, execution.workspace_bytes, bytes);
  const Array workspace{"the workspace", execution.workspace, {0, bytes}};
  for (const Array& array : arrays_of(layout, execution)) require_apart(workspace, array);
  for (const Array& data : hook_data_of(layout, execution)) require_apart(workspace, data);
}

}  // namespace whitecap::library

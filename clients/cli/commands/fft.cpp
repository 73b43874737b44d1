// whitecap fft: transforms a .npy file as NumPy's fftn, ifftn, rfftn and irfftn do.
#include <algorithm>
#include <memory>
#include <stdexcept>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/execute.hpp"
#include "clients/cli/npy.hpp"
#include "clients/cli/result_range.hpp"
#include "clients/cli/storage.hpp"

namespace whitecap::cli {
namespace {

using clients::Shape;

struct Options {
  std::string input;
  std::string output;
  std::string device;
  std::vector<int> axes;
  std::string shape;
  std::string precision;
  whitecap_norm norm = WHITECAP_NORM_BACKWARD;
  bool real = false;
  bool inverse = false;

  whitecap_kind kind() const { return !real ? WHITECAP_C2C : inverse ? WHITECAP_C2R : WHITECAP_R2C; }
};

/// The axes that were named, else the last `length_count`, else all.
std::vector<int> transformed_axes(const Options& options, int rank, int length_count) {
  if (rank == 0) throw std::invalid_argument(options.input + " holds a single number, with no axes to transform");
  const int available = options.axes.empty() ? rank : static_cast<int>(options.axes.size());
  if (length_count > available || (length_count > 0 && !options.axes.empty() && length_count != available)) {
    throw std::invalid_argument("--shape gives " + std::to_string(length_count) + " lengths for " +
                                std::to_string(available) + " axes");
  }
  std::vector<int> axes;
  for (const int named : options.axes) {
    if (named < -rank || named >= rank) {
      throw std::invalid_argument("axis " + std::to_string(named) + " is out of range: " + options.input + " has " +
                                  std::to_string(rank) + " axes");
    }
    const int axis = (named + rank) % rank;
    if (std::ranges::count(axes, axis) > 0)
      throw std::invalid_argument("axis " + std::to_string(axis) + " is named twice");
    axes.push_back(axis);
  }
  if (!axes.empty()) return axes;
  for (int axis = length_count > 0 ? rank - length_count : 0; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

/// The input is cropped or padded on the host, so that only what is transformed is converted.
ArrayProblem problem_of(const Options& options, const Shape& file_shape, whitecap_precision precision) {
  const Shape given = options.shape.empty() ? Shape{} : clients::parse_shape(options.shape);
  const auto axes = transformed_axes(options, static_cast<int>(file_shape.size()), static_cast<int>(given.size()));
  Shape shape = file_shape;
  for (std::size_t i = 0; i < given.size(); ++i) shape[axes[i]] = given[i];
  if (!given.empty() && options.kind() == WHITECAP_C2R) shape[axes.back()] = given.back() / 2 + 1;
  for (const int axis : axes) {
    const bool lone_bin = given.empty() && options.kind() == WHITECAP_C2R && axis == axes.back() && shape[axis] == 1;
    if (shape[axis] == 0 || lone_bin)
      throw std::invalid_argument("axis " + std::to_string(axis) + " has length 0: give --shape");
  }
  // The complex types follow the real ones, which are in the order of the precisions.
  const int dtype = int{precision} + (options.kind() == WHITECAP_R2C ? 0 : int{WHITECAP_COMPLEX64});
  return {.kind = options.kind(),
          .direction = options.inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD,
          .norm = options.norm,
          .axes = axes,
          .lengths = given,
          .precision = precision,
          .dtype = static_cast<whitecap_dtype>(dtype),
          .shape = shape,
          .flags = WHITECAP_OVERWRITE_INPUT};
}

/// NumPy's rule: integers are transformed in f64, and floats of up to 32 bits in f32.
whitecap_precision precision_of(const Options& options, ElementType type) {
  if (!options.precision.empty()) return clients::precision_names.at(options.precision);
  return (type.kind == 'f' || type.is_complex()) && type.part_bytes() <= 4 ? WHITECAP_F32 : WHITECAP_F64;
}

void run(const Options& options) {
  OutputFile file(options.output);
  Array array = read_npy(options.input);
  if (options.kind() == WHITECAP_R2C && array.type.is_complex()) {
    throw std::invalid_argument("--real needs real input, but " + options.input + " holds " + array.type.name());
  }
  const whitecap_precision precision = precision_of(options, array.type);
  const ArrayProblem problem = problem_of(options, array.shape, precision);
  const Context context(options.device);
  whitecap_array output{};
  const Plan plan = plan_transform(context, problem, &output);
  const Shape shape(output.shape, output.shape + output.rank);
  const std::size_t output_parts = options.kind() == WHITECAP_C2R ? 1 : 2;
  const std::size_t output_bytes = clients::element_count(shape) * output_parts * clients::real_bytes(precision);

  std::vector<std::byte> data = stored_as(array, precision, options.kind() != WHITECAP_R2C, problem.shape);
  array = {};
  if (output_bytes > 0) {
    std::vector<std::byte> result = execute_on_host(context, plan, data, output_bytes, {});
    require_result_in_range(problem, data, shape, result, plan.facts().scale);
    data = std::move(result);
  }
  // NumPy has no bf16 and no complex f16.
  if (clients::real_bytes(precision) == 2) data = widened_to_f32(data, precision);

  const std::size_t part_bytes = precision == WHITECAP_F64 ? 8 : 4;
  write_npy_header(file, {output_parts == 2 ? 'c' : 'f', output_parts * part_bytes}, shape);
  file.write(data.data(), data.size());
  file.commit();
}

}  // namespace

void add_fft_command(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand("fft", "Transform a .npy file, as numpy.fft's fftn, ifftn, rfftn or irfftn");
  command.add_option("input", options->input, "A .npy file of numbers, or - for standard input")->required();
  command.add_option("output", options->output, "The .npy file to write, or - for standard output")->required();
  command.add_option("--axes", options->axes, "The axes to transform, as in 0,2 or -1; all by default")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(clients::decimal(-WHITECAP_MAX_AXES, WHITECAP_MAX_AXES));
  command.add_flag("--real", options->real, "Real input or, with --inverse, real output; halves the last of the axes");
  command.add_flag("--inverse", options->inverse, "The inverse transform");
  command.add_option("--shape", options->shape, "The transform's lengths, as in 9x35; the input is cropped or padded");
  clients::add_choice(
      command, "--norm", options->norm,
      {{"backward", WHITECAP_NORM_BACKWARD}, {"ortho", WHITECAP_NORM_ORTHO}, {"forward", WHITECAP_NORM_FORWARD}},
      "Which direction is scaled by 1/N (backward by default), or both by its root");
  command.add_option("--precision", options->precision, "Of the data on the device; by default as NumPy chooses")
      ->check(CLI::IsMember(clients::precision_names));
  clients::add_device_option(command, options->device);
  command.callback([options] { run(*options); });
}

}  // namespace whitecap::cli

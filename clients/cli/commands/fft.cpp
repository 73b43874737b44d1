// whitecap fft: transforms a .npy file as NumPy's fftn, ifftn, rfftn and irfftn do.
#include <algorithm>
#include <cmath>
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

enum class Norm { backward, ortho, forward };

struct Options {
  std::string input;
  std::string output;
  std::string device;
  std::vector<int> axes;
  std::string shape;
  std::string precision;
  Norm norm = Norm::backward;
  bool real = false;
  bool inverse = false;

  whitecap_kind kind() const { return !real ? WHITECAP_C2C : inverse ? WHITECAP_C2R : WHITECAP_R2C; }
};

/// The axes that were named, else the last `length_count`, else all.
std::vector<std::size_t> transformed_axes(const Options& options, int rank, int length_count) {
  if (rank == 0) throw std::invalid_argument(options.input + " holds a single number, with no axes to transform");
  const int available = options.axes.empty() ? rank : static_cast<int>(options.axes.size());
  if (length_count > available || (length_count > 0 && !options.axes.empty() && length_count != available)) {
    throw std::invalid_argument("--shape gives " + std::to_string(length_count) + " lengths for " +
                                std::to_string(available) + " axes");
  }
  std::vector<std::size_t> axes;
  for (const int named : options.axes) {
    if (named < -rank || named >= rank) {
      throw std::invalid_argument("axis " + std::to_string(named) + " is out of range: " + options.input + " has " +
                                  std::to_string(rank) + " axes");
    }
    const std::size_t axis = (named + rank) % rank;
    if (std::ranges::count(axes, axis) > 0)
      throw std::invalid_argument("axis " + std::to_string(axis) + " is named twice");
    axes.push_back(axis);
  }
  if (!axes.empty()) return axes;
  for (int axis = length_count > 0 ? rank - length_count : 0; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

struct Layout {
  Shape input;
  Shape output;
  Problem problem;
};

Layout layout_of(const Options& options, const Shape& file_shape, whitecap_precision precision) {
  const Shape given = options.shape.empty() ? Shape{} : clients::parse_shape(options.shape);
  const auto axes = transformed_axes(options, static_cast<int>(file_shape.size()), static_cast<int>(given.size()));
  const std::size_t halved = axes.back();

  Shape lengths = file_shape;
  if (options.kind() == WHITECAP_C2R) lengths[halved] = 2 * (lengths[halved] - 1);
  for (std::size_t i = 0; i < given.size(); ++i) lengths[axes[i]] = given[i];
  clients::element_count(lengths);

  Layout layout{lengths, lengths, {options.kind(), precision}};
  if (options.real) (options.inverse ? layout.input : layout.output)[halved] = lengths[halved] / 2 + 1;
  const Shape input_strides = clients::row_major_strides(layout.input);
  const Shape output_strides = clients::row_major_strides(layout.output);
  const auto axis_at = [&](std::size_t i) { return whitecap_axis{lengths[i], input_strides[i], output_strides[i]}; };
  for (const std::size_t axis : axes) {
    if (lengths[axis] < 1) throw std::invalid_argument("axis " + std::to_string(axis) + " has length 0: give --shape");
    layout.problem.axes.push_back(axis_at(axis));
  }
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) layout.problem.batch_axes.push_back(axis_at(axis));
  }
  layout.problem.flags = WHITECAP_OVERWRITE_INPUT;
  return layout;
}

/// NumPy's rule: integers are transformed in f64, and floats of up to 32 bits in f32.
whitecap_precision precision_of(const Options& options, ElementType type) {
  if (!options.precision.empty()) return clients::precision_names.at(options.precision);
  return (type.kind == 'f' || type.is_complex()) && type.part_bytes() <= 4 ? WHITECAP_F32 : WHITECAP_F64;
}

double scale_of(const Options& options, const Problem& problem) {
  double count = 1;
  for (const whitecap_axis& axis : problem.axes) count *= static_cast<double>(axis.length);
  if (options.norm == Norm::ortho) return 1 / std::sqrt(count);
  return options.inverse == (options.norm == Norm::backward) ? 1 / count : 1;
}

void run(const Options& options) {
  OutputFile file(options.output);
  Array array = read_npy(options.input);
  if (options.kind() == WHITECAP_R2C && array.type.is_complex()) {
    throw std::invalid_argument("--real needs real input, but " + options.input + " holds " + array.type.name());
  }
  const whitecap_precision precision = precision_of(options, array.type);
  const Layout layout = layout_of(options, array.shape, precision);
  const std::size_t output_parts = options.kind() == WHITECAP_C2R ? 1 : 2;
  const std::size_t output_bytes =
      clients::element_count(layout.output) * output_parts * clients::real_bytes(precision);

  std::vector<std::byte> data = stored_as(array, precision, options.kind() != WHITECAP_R2C, layout.input);
  array = {};
  if (output_bytes > 0) {
    const Context context(options.device);
    const double scale = scale_of(options, layout.problem);
    std::vector<std::byte> result = execute_on_host(context, Plan(context, layout.problem), data, output_bytes,
                                                    {.inverse = options.inverse, .scale = scale});
    require_result_in_range(layout.problem, data, result, scale);
    data = std::move(result);
  }
  // NumPy has no bf16 and no complex f16.
  if (clients::real_bytes(precision) == 2) data = widened_to_f32(data, precision);

  const std::size_t part_bytes = precision == WHITECAP_F64 ? 8 : 4;
  write_npy_header(file, {output_parts == 2 ? 'c' : 'f', output_parts * part_bytes}, layout.output);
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
  clients::add_choice(command, "--norm", options->norm,
                      {{"backward", Norm::backward}, {"ortho", Norm::ortho}, {"forward", Norm::forward}},
                      "Which direction is scaled by 1/N (backward by default), or both by its root");
  command.add_option("--precision", options->precision, "Of the data on the device; by default as NumPy chooses")
      ->check(CLI::IsMember(clients::precision_names));
  clients::add_device_option(command, options->device);
  command.callback([options] { run(*options); });
}

}  // namespace whitecap::cli

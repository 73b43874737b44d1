// whitecap field: a Gaussian random field as a .npy file or a picture, and its measured spectrum.
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <memory>
#include <sstream>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/field_picture.hpp"
#include "clients/cli/npy.hpp"
#include "clients/cli/power_table.hpp"

namespace whitecap::cli {
namespace {

struct Options {
  std::string output;
  std::string shape = "512x512";
  std::string box = "1";
  std::string table;
  std::vector<std::size_t> columns;
  std::string device;
  double slope = -3;
  double amplitude = 1;
  std::uint64_t seed = 0;
  whitecap_precision precision = WHITECAP_F32;
};

/// One number is the longest side of a box whose cells are cubes.
std::vector<double> parse_box(const std::string& text, const clients::Shape& shape) {
  std::vector<double> box;
  std::istringstream words(text + "x");
  for (std::string word; std::getline(words, word, 'x');) {
    double side = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), side);
    box.push_back(error == std::errc{} && end == word.data() + word.size() && std::isfinite(side) ? side : 0);
  }
  if (std::ranges::min(box) <= 0 || (box.size() != 1 && box.size() != shape.size())) {
    throw std::invalid_argument("--box '" + text + "' is not one positive number, or one for each axis as in 2x1.5");
  }
  if (box.size() == shape.size()) return box;
  std::vector<double> sides;
  const auto longest = static_cast<double>(std::ranges::max(shape));
  for (const std::int64_t length : shape) sides.push_back(box[0] * (static_cast<double>(length) / longest));
  return sides;
}

/// As a table that NumPy's loadtxt reads.
void print(std::FILE* stream, const std::vector<Shell>& shells) {
  std::fprintf(stream, "#%11s %12s %12s %12s\n", "k", "modes", "asked", "measured");
  for (const Shell& shell : shells) {
    std::fprintf(stream, "%12.5g %12lld %12.5g %12.5g\n", shell.wavenumber, static_cast<long long>(shell.modes),
                 shell.asked, shell.measured);
  }
}

void run(const Options& options) {
  Field field{.precision = options.precision, .shape = clients::parse_shape(options.shape)};
  field.box = parse_box(options.box, field.shape);
  options.table.empty() ? set_power_law(field, options.amplitude, options.slope)
                        : read_power_table(field, options.table, options.columns);

  const Context context(options.device);
  const Plan plan = plan_field(context, field);
  OutputFile file(options.output);
  const std::size_t size = clients::real_bytes(field.precision);
  const Buffer<std::byte> on_device(context, clients::element_count(field.shape) * size);
  plan.execute({.output = on_device.data(), .seed = options.seed});
  const std::vector<Shell> shells = measure_spectrum(context, field, on_device.data());
  if (!std::ranges::all_of(shells, [](const Shell& shell) { return std::isfinite(shell.measured); })) {
    throw std::range_error("the field's values are too large for " + clients::precision_name(field.precision));
  }
  if (!options.table.empty()) require_power(field, shells);

  const std::vector<std::byte> values = on_device.download();
  if (strcasecmp(std::filesystem::path(options.output).extension().c_str(), ".png") == 0) {
    picture_of(field, values, shells).write_png(file);
  } else {
    write_npy_header(file, {'f', size}, field.shape);
    file.write(values.data(), values.size());
  }
  file.commit();
  print(options.output == "-" ? stderr : stdout, shells);
}

}  // namespace

void add_field_command(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand("field", "Write a Gaussian random field, and print its measured spectrum");
  command.option_defaults()->always_capture_default();
  command.add_option("output", options->output, "A .png or .npy file, or - for .npy on standard output")->required();
  command.add_option("--shape", options->shape, "1 to 3 row-major lengths");
  command.add_option("--box", options->box, "The longest side's period, or each side's as in 2x1.5");
  CLI::Option* table = command.add_option("--power", options->table, "A text file with k and P(k) on each line");
  command.add_option("--columns", options->columns, "The table's columns of k and P, counted from 1, as in 1,3")
      ->delimiter(',')
      ->expected(2)
      ->allow_extra_args(false)
      ->default_str("")
      ->transform(clients::decimal<std::size_t>(1))
      ->needs(table);
  command.add_option("--slope", options->slope, "Of the power law P(k) = amplitude * k^slope")->excludes(table);
  command.add_option("--amplitude", options->amplitude, "Of the power law")->excludes(table);
  command.add_option("--seed", options->seed)->transform(clients::decimal<std::uint64_t>());
  clients::add_choice(command, "--precision", options->precision, {{"f32", WHITECAP_F32}, {"f64", WHITECAP_F64}},
                      "f32 by default");
  clients::add_device_option(command, options->device);
  command.callback([options] { run(*options); });
}

}  // namespace whitecap::cli

// whitecap rand: random values as a .npy file, or endless words for a test battery.
#include <algorithm>
#include <cmath>
#include <csignal>
#include <system_error>

#include "clients/cli/commands/rand_options.hpp"
#include "clients/cli/storage.hpp"

namespace whitecap::cli {
namespace {

struct Options : RandOptions {
  whitecap_distribution distribution = {};
};

void write_values(OutputFile& file, const Options& options, std::int64_t count) {
  const Context context(options.device);
  const Generator generator(context, options.state);
  whitecap_distribution distribution = options.distribution;
  distribution.type = type_names.at(options.type);
  write_items(file, context, options.type, whitecap_element_bytes(&distribution), count,
              [&](void* values, std::int64_t chunk) { generator.fill(distribution, values, chunk); });
}

void write_endlessly(const Options& options) {
  if (options.distribution.kind != WHITECAP_BITS || options.output != "-") {
    throw std::invalid_argument("give --shape: only 'rand bits -' is endless");
  }
  std::signal(SIGPIPE, SIG_IGN);
  try {
    OutputFile file(options.output);
    write_values(file, options, INT64_MAX);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) throw;  // The reader has had enough.
  }
}

void run(const Options& options) {
  if (options.shape.empty()) return write_endlessly(options);
  ElementType type = element_type(type_names.at(options.type));
  if (options.distribution.kind == WHITECAP_COMPLEX_NORMAL) type = {'c', 2 * type.bytes};

  const clients::Shape shape = clients::parse_shape(options.shape);
  OutputFile file(options.output);
  write_npy_header(file, type, shape);
  write_values(file, options, clients::element_count(shape));
  file.commit();
}

/// Those of NumPy's that the distribution takes, with the default first.
std::vector<std::string> types_of(whitecap_distribution_kind kind) {
  std::vector<std::string> types = {"f32", "f64", "f16", "i64", "i32", "i16", "i8", "u64", "u32", "u16", "u8"};
  std::erase_if(types, [&](const std::string& type) {
    return whitecap_distribution_takes(kind, type_names.at(type)) == 0 ||
           (kind == WHITECAP_COMPLEX_NORMAL && type == "f16");
  });
  if (kind == WHITECAP_BITS) std::swap(types[0], *std::ranges::find(types, "u32"));
  if (kind == WHITECAP_BERNOULLI) std::swap(types[0], types.back());
  return types;
}

/// For a u64, the library would read a negative bound as a large one.
void add_bounds(CLI::App& command, Options& options) {
  const auto fits_type = [&options](const std::string& text) {
    return options.type[0] == 'u' && text.starts_with('-') ? "an unsigned type has no negative values" : "";
  };
  options.distribution.high = options.distribution.kind == WHITECAP_INTEGERS ? 1 : 2;
  for (const auto& [name, bound] :
       {std::pair("--low", &options.distribution.low), std::pair("--high", &options.distribution.high)}) {
    command.add_option(name, *bound)
        ->transform(clients::decimal<std::int64_t>())
        ->check(fits_type)
        ->capture_default_str()
        ->group("Parameters");
  }
}

/// A distribution's shape is --k, since --shape is the array's.
void add_parameters(CLI::App& command, whitecap_distribution& distribution) {
  const whitecap_distribution_kind kind = distribution.kind;
  const std::array values = {&distribution.a, &distribution.b, &distribution.c};
  for (int i = 0; whitecap_parameter_name(kind, i) != nullptr; ++i) {
    const std::string name = whitecap_parameter_name(kind, i);
    double& value = *values.at(i);
    value = kind == WHITECAP_GAMMA ? 1 : whitecap_parameter_default(kind, i);
    CLI::Option* option = command.add_option(name == "shape" ? "--k" : "--" + name, value)->group("Parameters");
    std::isnan(value) ? option->required() : option->capture_default_str();
  }
}

std::string description_of(whitecap_distribution_kind kind) {
  switch (kind) {
    case WHITECAP_BITS:
      return "Raw bits; with no shape, endless on standard output";
    case WHITECAP_INTEGERS:
      return "Integers from low to high, both included";
    case WHITECAP_INTEGERS_BELOW:
      return "The same without high";
    default:
      return "Values of that distribution";
  }
}

void add_distribution(CLI::App& rand, whitecap_distribution_kind kind) {
  const auto options = std::make_shared<Options>();
  options->distribution.kind = kind;
  std::string name = whitecap_distribution_name(kind);
  std::ranges::replace(name, '_', '-');
  CLI::App& command = add_rand_subcommand(rand, name, description_of(kind), types_of(kind), *options);
  add_generator_options(command, *options);
  clients::add_choice(command, "--ordering", options->state.ordering, clients::names_from(whitecap_ordering_name),
                      "Whose streams to reproduce; native by default");
  if (kind == WHITECAP_INTEGERS || kind == WHITECAP_INTEGERS_BELOW) {
    add_bounds(command, *options);
  } else {
    add_parameters(command, options->distribution);
  }
  command.callback([options] { run(*options); });
}

}  // namespace

CLI::App& add_rand_subcommand(CLI::App& rand, const std::string& name, const std::string& description,
                              const std::vector<std::string>& types, RandOptions& options) {
  CLI::App& command = *rand.add_subcommand(name, description);
  options.type = types.at(0);
  command.add_option("output", options.output, "The .npy file to write, or - for standard output")->required();
  command.add_option("--shape", options.shape, "Row-major lengths, as in 1000x1000");
  command.add_option("--type", options.type, "Of each value")->check(CLI::IsMember(types))->capture_default_str();
  command.add_option("--seed", options.state.seed, "0 by default")->transform(clients::decimal<std::uint64_t>());
  clients::add_device_option(command, options.device);
  return command;
}

void add_generator_options(CLI::App& command, RandOptions& options) {
  const CLI::Validator word = clients::decimal<std::uint64_t>();
  clients::add_choice(command, "--engine", options.state.engine, clients::engine_names, "philox by default");
  command.add_option("--stream", options.state.stream, "One of a seed's independent streams")->transform(word);
  command.add_option("--offset", options.state.offset, "The 32-bit words to skip")->transform(word);
}

void write_items(OutputFile& file, const Context& context, const std::string& type, std::size_t item_bytes,
                 std::int64_t count, const Draw& draw) {
  const auto chunk = static_cast<std::int64_t>(std::max<std::size_t>(1, (std::size_t{1} << 23) / item_bytes));
  const Buffer<std::byte> values(context, std::min(count, chunk) * item_bytes);
  for (; count > 0; count -= chunk) {
    draw(values.data(), std::min(count, chunk));
    const std::vector<std::byte> bytes = values.download();
    if (type[0] == 'f' && !all_finite(bytes, clients::precision_names.at(type))) {
      throw std::range_error("these parameters give values that are too large for " + type);
    }
    file.write(bytes.data(), std::min(count, chunk) * item_bytes);
  }
}

void add_rand_command(CLI::App& app) {
  CLI::App& rand = *app.add_subcommand("rand", "Write random values as a .npy file, or endless bits");
  rand.require_subcommand(1);
  for (const auto& [name, kind] : clients::names_from(whitecap_distribution_name)) add_distribution(rand, kind);
  add_sampling_subcommands(rand);
}

}  // namespace whitecap::cli

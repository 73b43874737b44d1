// whitecap rand: random values as a .npy file, or endless words for a test battery.
#include <algorithm>
#include <csignal>
#include <memory>
#include <system_error>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/npy.hpp"
#include "clients/cli/storage.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::cli {
namespace {

using Names = std::vector<std::string>;

const Names real_types = {"f32", "f64", "f16"};
const Names integer_types = {"u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64"};

struct Options {
  std::string output;
  std::string shape;
  std::string type;
  std::string device;
  whitecap_generator_state state = {};
  whitecap_distribution distribution = {};
};

/// Draws in chunks, so that memory stays small. A value does not depend on how a request is cut.
void write_values(OutputFile& file, const Options& options, std::size_t element_bytes, std::int64_t count) {
  constexpr std::int64_t chunk = std::int64_t{1} << 21;
  const Context context(options.device);
  const Generator generator(context, options.state);
  whitecap_distribution distribution = options.distribution;
  distribution.type = type_names.at(options.type);
  const Buffer<std::byte> values(context, std::min(count, chunk) * element_bytes);
  for (; count > 0; count -= chunk) {
    generator.fill(distribution, values.data(), std::min(count, chunk));
    const std::vector<std::byte> bytes = values.download();
    if (options.type[0] == 'f' && !all_finite(bytes, clients::precision_names.at(options.type))) {
      throw std::range_error("these parameters give values that are too large for " + options.type);
    }
    file.write(bytes.data(), std::min(count, chunk) * element_bytes);
  }
}

void write_endlessly(const Options& options, std::size_t element_bytes) {
  if (options.distribution.kind != WHITECAP_BITS || options.output != "-") {
    throw std::invalid_argument("give --shape: only 'rand bits -' is endless");
  }
  std::signal(SIGPIPE, SIG_IGN);
  try {
    OutputFile file(options.output);
    write_values(file, options, element_bytes, INT64_MAX);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) throw;  // The reader has had enough.
  }
}

void run(const Options& options) {
  ElementType type = element_type(type_names.at(options.type));
  if (options.distribution.kind == WHITECAP_COMPLEX_NORMAL) type = {'c', 2 * type.bytes};
  if (options.shape.empty()) return write_endlessly(options, type.bytes);

  const clients::Shape shape = clients::parse_shape(options.shape);
  OutputFile file(options.output);
  write_npy_header(file, type, shape);
  write_values(file, options, type.bytes, clients::element_count(shape));
  file.commit();
}

/// One distribution's subcommand, with the options that all of them have.
class Subcommand {
 public:
  Subcommand(CLI::App& rand, const std::string& name, const std::string& description, const std::string& default_type,
             const Names& types)
      : command_(*rand.add_subcommand(name, description)) {
    whitecap_generator_state& state = options_->state;
    const CLI::Validator word = clients::decimal<std::uint64_t>();
    options_->type = default_type;
    command_.add_option("output", options_->output, "The .npy file to write, or - for standard output")->required();
    command_.add_option("--shape", options_->shape, "Row-major lengths, as in 1000x1000");
    command_.add_option("--type", options_->type, "Of each value")->check(CLI::IsMember(types))->capture_default_str();
    clients::add_choice(command_, "--engine", state.engine, clients::engine_names, "philox by default");
    clients::add_choice(command_, "--ordering", state.ordering,
                        {{"native", WHITECAP_ORDERING_NATIVE},
                         {"curand", WHITECAP_ORDERING_CURAND},
                         {"curand-legacy", WHITECAP_ORDERING_CURAND_LEGACY},
                         {"rocrand", WHITECAP_ORDERING_ROCRAND}},
                        "Whose streams to reproduce; native by default");
    command_.add_option("--seed", state.seed, "0 by default")->transform(word);
    command_.add_option("--stream", state.stream, "One of a seed's independent streams")->transform(word);
    command_.add_option("--offset", state.offset, "The 32-bit words to skip")->transform(word);
    clients::add_device_option(command_, options_->device);
    command_.callback([options = options_] { run(*options); });
  }

  /// Sets the distribution with its default parameters. Its type is set when it is drawn.
  Subcommand& draws(const whitecap_distribution& distribution) {
    options_->distribution = distribution;
    return *this;
  }

  Subcommand& parameter(const std::string& name, double whitecap_distribution::*member) {
    command_.add_option(name, options_->distribution.*member)->capture_default_str()->group("Parameters");
    return *this;
  }

  /// For a u64, the library would read a negative bound as a large one.
  Subcommand& bound(const std::string& name, std::int64_t whitecap_distribution::*member) {
    const auto fits_type = [options = options_](const std::string& text) {
      return options->type[0] == 'u' && text.starts_with('-') ? "an unsigned type has no negative values" : "";
    };
    command_.add_option(name, options_->distribution.*member)
        ->transform(clients::decimal<std::int64_t>())
        ->check(fits_type)
        ->capture_default_str()
        ->group("Parameters");
    return *this;
  }

 private:
  CLI::App& command_;
  std::shared_ptr<Options> options_ = std::make_shared<Options>();
};

}  // namespace

void add_rand_command(CLI::App& app) {
  CLI::App& rand = *app.add_subcommand("rand", "Write random values as a .npy file, or endless bits");
  rand.require_subcommand(1);
  constexpr auto a = &whitecap_distribution::a;
  constexpr auto b = &whitecap_distribution::b;
  constexpr whitecap_type any = WHITECAP_TYPE_F32;

  Subcommand(rand, "bits", "Raw bits; with no shape, endless on standard output", "u32", integer_types)
      .draws(whitecap_bits(any));
  Subcommand(rand, "integers", "Integers from low to high, both included", "i64", integer_types)
      .draws(whitecap_integers(any, 0, 1))
      .bound("--low", &whitecap_distribution::low)
      .bound("--high", &whitecap_distribution::high);
  Subcommand(rand, "uniform", "Uniform on [low, high)", "f32", real_types)
      .draws(whitecap_uniform(any, 0, 1, WHITECAP_CLOSED_OPEN))
      .parameter("--low", a)
      .parameter("--high", b);
  Subcommand(rand, "normal", "Normal", "f32", real_types)
      .draws(whitecap_normal(any, 0, 1))
      .parameter("--mean", a)
      .parameter("--sigma", b);
  Subcommand(rand, "complex-normal", "Complex normal, with E|z|^2 = sigma^2", "f32", {"f32", "f64"})
      .draws(whitecap_complex_normal(any, 1))
      .parameter("--sigma", a);
  Subcommand(rand, "log-normal", "The exponential of a normal value", "f32", real_types)
      .draws(whitecap_log_normal(any, 0, 1))
      .parameter("--mean", a)
      .parameter("--sigma", b);
  Subcommand(rand, "exponential", "Exponential, with mean scale", "f32", real_types)
      .draws(whitecap_exponential(any, 1))
      .parameter("--scale", a);
  Subcommand(rand, "gamma", "Gamma, with shape parameter k", "f32", real_types)
      .draws(whitecap_gamma(any, 1, 1))
      .parameter("--k", a)
      .parameter("--scale", b);
  Subcommand(rand, "bernoulli", "1 with probability p, else 0", "u8", integer_types)
      .draws(whitecap_bernoulli(any, 0.5))
      .parameter("--p", a);
  Subcommand(rand, "poisson", "Poisson counts with mean lambda", "i64", {"u32", "u64", "i32", "i64"})
      .draws(whitecap_poisson(any, 1))
      .parameter("--lambda", a);
}

}  // namespace whitecap::cli

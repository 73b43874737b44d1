// whitecap rand's subcommands whose items are not single values: Sobol's points, permutations, choices and vectors.
#include "clients/cli/commands/rand_options.hpp"

namespace whitecap::cli {
namespace {

using clients::Shape;

const std::vector<std::string> real_types = {"f32", "f64"};

struct Options : RandOptions {
  std::string distribution = "uniform";
  int bits = 32;
  bool plain = false;
  std::string weights;
  std::int64_t count = 0;
  bool without_replacement = false;
  std::vector<double> parameters;
  std::vector<double> covariance;

  whitecap_type value_type() const { return type_names.at(type); }
};

/// Writes an array whose items each fill its last axis.
void write_rows(const Options& options, const Context& context, const Shape& shape, const Draw& draw) {
  const ElementType type = element_type(options.value_type());
  const std::int64_t rows = clients::element_count(shape) / shape.back();
  OutputFile file(options.output);
  write_npy_header(file, type, shape);
  write_items(file, context, options.type, shape.back() * type.bytes, rows, draw);
  file.commit();
}

/// The shape, and then an axis for the parameters' elements.
Shape vectors_shape(const Options& options) {
  Shape shape = clients::parse_shape(options.shape);
  shape.push_back(std::ssize(options.parameters));
  return shape;
}

void sobol(const Options& options, const Context& context) {
  const Shape shape = clients::parse_shape(options.shape);
  if (shape.size() != 2 || shape[1] > WHITECAP_SOBOL_MAX_DIMENSIONS) {
    throw std::invalid_argument("--shape '" + options.shape + "' is not POINTSxDIMENSIONS, with at most " +
                                std::to_string(WHITECAP_SOBOL_MAX_DIMENSIONS) + " dimensions");
  }
  const whitecap_type type = options.value_type();
  const whitecap_distribution distribution = options.distribution == "normal" ? whitecap_normal(type, 0, 1)
                                             : options.type[0] == 'u'
                                                 ? whitecap_bits(type)
                                                 : whitecap_uniform(type, 0, 1, WHITECAP_CLOSED_OPEN);
  const Sobol sequence(context, {options.bits, options.plain ? 0 : 1, options.state.seed, WHITECAP_ORDERING_NATIVE});
  std::uint64_t first = options.state.offset;
  write_rows(options, context, shape, [&](void* values, std::int64_t points) {
    if (first < options.state.offset) throw std::invalid_argument("the points run past the sequence's end");
    sequence.fill(distribution, values, points, static_cast<int>(shape[1]), first);
    first += points;
  });
}

void permutation(const Options& options, const Context& context) {
  const Shape shape = clients::parse_shape(options.shape);
  const Generator generator(context, options.state);
  write_rows(options, context, shape, [&](void* values, std::int64_t rows) {
    generator.permutations(shape.back(), static_cast<std::int64_t*>(values), rows);
  });
}

/// In one call, since without replacement each index depends on those before it.
void choice(const Options& options, const Context& context) {
  whitecap_population population{options.count, nullptr, WHITECAP_TYPE_F64};
  std::vector<std::byte> weights;
  if (!options.weights.empty()) {
    const Array array = read_npy(options.weights);
    if (array.shape.size() != 1 || array.type.is_complex() || array.data.empty()) {
      throw std::invalid_argument(options.weights + " is not a vector of real weights");
    }
    weights = stored_as(array, WHITECAP_F64, false, array.shape);
    population.size = array.shape[0];
  }
  const Buffer<std::byte> on_device(context, weights);
  if (!weights.empty()) population.weights = on_device.data();

  const Shape shape = clients::parse_shape(options.shape);
  OutputFile file(options.output);
  const Buffer<std::int64_t> indices(context, clients::element_count(shape));
  Generator(context, options.state)
      .choice(population, options.without_replacement ? WHITECAP_WITHOUT_REPLACEMENT : 0, indices.data(),
              clients::element_count(shape));
  write_npy_header(file, element_type(WHITECAP_TYPE_I64), shape);
  file.write(indices.download().data(), indices.bytes());
  file.commit();
}

void dirichlet(const Options& options, const Context& context) {
  const Generator generator(context, options.state);
  const Buffer<double> alpha(context, options.parameters);
  write_rows(options, context, vectors_shape(options), [&](void* values, std::int64_t rows) {
    generator.dirichlet(std::ssize(options.parameters), {alpha.data(), WHITECAP_TYPE_F64, 0}, options.value_type(),
                        values, rows);
  });
}

void multinomial(const Options& options, const Context& context) {
  const Generator generator(context, options.state);
  const Buffer<std::int64_t> trials(context, std::vector{options.count});
  const Buffer<double> probabilities(context, options.parameters);
  write_rows(options, context, vectors_shape(options), [&](void* values, std::int64_t rows) {
    generator.multinomial(std::ssize(options.parameters), {trials.data(), WHITECAP_TYPE_I64, 0},
                          {probabilities.data(), WHITECAP_TYPE_F64, 0}, static_cast<std::int64_t*>(values), rows);
  });
}

void multivariate_normal(const Options& options, const Context& context) {
  const std::int64_t length = std::ssize(options.parameters);
  if (std::ssize(options.covariance) != length * length) {
    throw std::invalid_argument("--covariance has " + std::to_string(options.covariance.size()) +
                                " values, but a mean of " + std::to_string(length) + " needs " +
                                std::to_string(length * length));
  }
  const Generator generator(context, options.state);
  const Buffer<double> mean(context, options.parameters);
  const Buffer<double> covariance(context, options.covariance);
  write_rows(options, context, vectors_shape(options), [&](void* values, std::int64_t rows) {
    generator.multivariate_normal({length, mean.data(), WHITECAP_TYPE_F64, covariance.data(), WHITECAP_TYPE_F64, 1e-8},
                                  options.value_type(), values, rows);
  });
}

struct Subcommand {
  CLI::App& command;
  Options& options;

  void add_list(const std::string& name, std::vector<double>& values, const std::string& description) const {
    command.add_option(name, values, description)->delimiter(',')->allow_extra_args(false)->required();
  }
};

Subcommand add(CLI::App& rand, const std::string& name, const std::string& description,
               const std::vector<std::string>& types, void (*run)(const Options&, const Context&)) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = add_rand_subcommand(rand, name, description, types, *options);
  command.get_option("--shape")->required();
  if (run != sobol) add_generator_options(command, *options);
  command.callback([=] { run(*options, Context(options->device)); });
  return {command, *options};
}

}  // namespace

void add_sampling_subcommands(CLI::App& rand) {
  const Subcommand points = add(rand, "sobol", "Sobol's points, one a row", {"f32", "f64", "u32", "u64"}, sobol);
  points.command.add_option("--distribution", points.options.distribution, "Of the coordinates")
      ->check(CLI::IsMember({"uniform", "normal"}))
      ->capture_default_str();
  points.command.add_option("--bits", points.options.bits, "Of a coordinate: 32 or 64")->capture_default_str();
  points.command.add_flag("--no-scramble", points.options.plain, "The plain sequence")->excludes("--seed");
  points.command.add_option("--offset", points.options.state.offset, "The points to skip")
      ->transform(clients::decimal<std::uint64_t>());

  add(rand, "permutation", "A permutation of 0, 1, ... along the last axis", {"i64"}, permutation);

  const Subcommand chosen = add(rand, "choice", "Indices from 0, equally likely or by weights", {"i64"}, choice);
  CLI::App& from = *chosen.command.add_option_group("Population")->require_option(1);
  from.add_option("--size", chosen.options.count, "How many equally likely indices there are")
      ->transform(clients::decimal<std::int64_t>(1));
  from.add_option("--weights", chosen.options.weights, "A .npy file with a weight for each index");
  chosen.command.add_flag("--without-replacement", chosen.options.without_replacement, "No index comes twice");

  const Subcommand shares = add(rand, "dirichlet", "Dirichlet vectors, along a further axis", real_types, dirichlet);
  shares.add_list("--alpha", shares.options.parameters, "The concentrations, as in 1,2,5");

  const Subcommand counts = add(rand, "multinomial", "Counts of outcomes, along a further axis", {"i64"}, multinomial);
  counts.command.add_option("--n", counts.options.count, "The trials")
      ->transform(clients::decimal<std::int64_t>(0))
      ->required();
  counts.add_list("--p", counts.options.parameters, "The probabilities, as in 0.2,0.3,0.5");

  const Subcommand normal =
      add(rand, "multivariate-normal", "Normal vectors, along a further axis", real_types, multivariate_normal);
  normal.add_list("--mean", normal.options.parameters, "As in 0,0");
  normal.add_list("--covariance", normal.options.covariance, "Row by row, as in 2,1,1,3");
}

}  // namespace whitecap::cli

// Generators and their fills.
#include "whitecap/random.hpp"

#include "binding.hpp"

namespace whitecap::python {
namespace {

whitecap_type type_named(const std::string& name) {
  return named<whitecap_type>("dtype", name,
                              {"float32", "float64", "float16", "bfloat16", "uint8", "uint16", "uint32", "uint64",
                               "int8", "int16", "int32", "int64"});
}

void make_generator(Generator* place, const Context& context, const std::string& engine, const std::string& ordering,
                    std::uint64_t seed, std::uint64_t stream) {
  new (place) Generator(
      context,
      {named<whitecap_engine>("engine", engine, {"philox", "xorwow", "mrg32k3a"}),
       named<whitecap_ordering>("ordering", ordering, {"native", "curand", "curand-legacy", "rocrand"}), seed, stream});
}

/// `low` and `high` are given modulo 2^64, so that they serve signed and unsigned types.
void fill(const Generator& generator, const std::string& kind, const std::string& type, Address output, Address stream,
          const Lengths& shape, const Lengths& strides, double a, double b, std::uint64_t low, std::uint64_t high,
          Address lambdas, const std::string& lambda_type) {
  const whitecap_distribution distribution{
      .kind = named<whitecap_distribution_kind>("distribution", kind,
                                                {"bits", "integers", "uniform", "normal", "complex_normal", "lognormal",
                                                 "exponential", "bernoulli", "gamma", "poisson", "poisson_each"}),
      .type = type_named(type),
      .a = a,
      .b = b,
      .low = static_cast<std::int64_t>(low),
      .high = static_cast<std::int64_t>(high),
      .lambda_type = type_named(lambda_type),
      .lambdas = pointer(lambdas)};
  generator.fill_block(distribution, pointer(output), {static_cast<int>(shape.size()), shape.data(), strides.data()},
                       pointer(stream));
}

}  // namespace

void bind_random(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Generator>(module, "Generator")
      .def("__init__", make_generator)
      .def("save", [](const Generator& generator) { return generator.save(); })
      .def("restore", [](const Generator& generator, const std::string& text) { generator.restore(text); })
      .def_prop_ro("seed", [](const Generator& generator) { return generator.state().seed; })
      .def_prop_ro("stream", [](const Generator& generator) { return generator.state().stream; })
      .def_prop_rw(
          "offset", [](const Generator& generator) { return generator.state().offset; },
          [](const Generator& generator, std::uint64_t offset) {
            whitecap_generator_state state = generator.state();
            state.offset = offset;
            generator.set_state(state);
          })
      .def("fill", fill, WithoutGil(), "kind"_a, "type"_a, "output"_a, "stream"_a, "shape"_a, "strides"_a, "a"_a = 0.0,
           "b"_a = 0.0, "low"_a = 0, "high"_a = 0, "lambdas"_a = 0, "lambda_type"_a = "float64");
}

}  // namespace whitecap::python

// Generators, their draws, and Sobol's points.
#include "whitecap/random.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

#include <exception>
#include <random>
#include <utility>

#include "recipes.hpp"
#include "whitecap/sobol.hpp"

namespace whitecap::python {
namespace {

whitecap_type type_of(int number) { return static_cast<whitecap_type>(number); }

whitecap_distribution distribution_of(int kind, int type, double a, double b) {
  return {.kind = static_cast<whitecap_distribution_kind>(kind), .type = type_of(type), .a = a, .b = b};
}

void make_generator(Generator* place, const Context& context, int engine, int ordering, std::uint64_t seed,
                    std::uint64_t stream) {
  new (place) Generator(context,
                        {static_cast<whitecap_engine>(engine), static_cast<whitecap_ordering>(ordering), seed, stream});
}

void fill(const Generator& generator, const DirectFill& fill, const Reals& numbers, std::array<std::uint64_t, 2> bounds,
          const std::vector<Address>& addresses, Address output, Address stream) {
  fill.run(generator, numbers, bounds, addresses, output, stream);
}

/// An f64 value or an i64 count, on the host. None unless every parameter is one of Python's own numbers.
nb::object single(const Generator& generator, int kind, const nb::tuple& parameters) {
  whitecap_distribution distribution = distribution_of(kind, WHITECAP_TYPE_F64, 0, 0);
  if (!read_numbers(parameters, distribution)) return nb::none();
  if (whitecap_distribution_takes(distribution.kind, distribution.type) != 0)
    return nb::float_(generator.value<double>(distribution));
  distribution.type = WHITECAP_TYPE_I64;
  return nb::int_(generator.value<std::int64_t>(distribution));
}

/// The address, type and stride of each parameter's rows.
using Parameters = std::vector<std::tuple<Address, int, std::int64_t>>;

whitecap_parameter_rows rows_of(const Parameters& parameters, std::size_t which) {
  const auto [address, type, stride] = parameters.at(which);
  return {pointer(address), type_of(type), stride};
}

std::int64_t* indices(Address address) { return static_cast<std::int64_t*>(pointer(address)); }

/// A handle for one call's choices, permutations or vectors, whose workspace comes from a function of Python's.
class Draws {
 public:
  /// `allocate` takes a number of bytes and returns their address, and keeps them for as long as it lives.
  Draws(const Generator& generator, const Context& context, nb::object allocate)
      : generator_(generator.shared_with(context)), allocate_(std::move(allocate)) {
    generator_.set_allocator({allocate_for, [](void*, void*, std::size_t, whitecap_stream) {}, this, 0});
  }
  Draws(const Draws&) = delete;
  Draws& operator=(const Draws&) = delete;

  /// Raises the package's own error if it had no memory.
  template <typename Work>
  void run(const Work& work) {
    try {
      const GilReleased released;
      work(generator_);
    } catch (const Error&) {
      if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
      throw;
    }
  }

 private:
  static void* allocate_for(void* user, std::size_t bytes, whitecap_stream /*stream*/) {
    auto& self = *static_cast<Draws*>(user);
    const PyGILState_STATE state = entering_python(PyGILState_Ensure);
    Address address = 0;
    try {
      address = nb::cast<Address>(invoke(self.allocate_, nb::int_(bytes)));
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    PyGILState_Release(state);
    return pointer(address);
  }

  Generator generator_;
  nb::object allocate_;
  std::exception_ptr failure_;
};

/// What numpy.random.Generator calls for its bits. Those calls cannot fail, so an error waits here.
class NumPyBits {
 public:
  /// `capsule` is that of a numpy.random.BitGenerator, which must keep this object alive.
  NumPyBits(Generator generator, const nb::capsule& capsule) : generator_(std::move(generator)) {
    *static_cast<Interface*>(capsule.data("BitGenerator")) = {this, next<std::uint64_t>, next<std::uint32_t>,
                                                              next<double>, next<std::uint64_t>};
  }

  void raise_error() {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  /// NumPy's bitgen_t.
  struct Interface {
    void* state;
    std::uint64_t (*next_uint64)(void*);
    std::uint32_t (*next_uint32)(void*);
    double (*next_double)(void*);
    std::uint64_t (*next_raw)(void*);
  };

  template <typename T>
  static T next(void* state) {
    constexpr bool real = std::is_same_v<T, double>;
    auto& self = *static_cast<NumPyBits*>(state);
    try {
      if (!self.error_) {
        return self.generator_.value<T>(real ? whitecap_uniform(WHITECAP_TYPE_F64, 0, 1, WHITECAP_CLOSED_OPEN)
                                             : whitecap_bits(sizeof(T) == 4 ? WHITECAP_TYPE_U32 : WHITECAP_TYPE_U64));
      }
    } catch (...) {
      self.error_ = std::current_exception();
    }
    // The call's result is thrown away, but its rejection loops must end.
    return real ? std::generate_canonical<double, 53>(self.filler_) : static_cast<T>(self.filler_());
  }

  Generator generator_;
  std::exception_ptr error_;
  std::mt19937_64 filler_;
};

void bind_generator(nb::module_& module) {
  nb::class_<Generator>(module, "Generator")
      .def("__init__", make_generator)
      .def("share", &Generator::shared_with)
      .def("save", [](const Generator& generator) { return generator.save(); })
      .def("restore", [](const Generator& generator, const std::string& text) { generator.restore(text); })
      .def("state",
           [](const Generator& generator) {
             const whitecap_generator_state state = generator.state();
             return std::tuple(int{state.engine}, int{state.ordering}, state.seed, state.stream, state.offset);
           })
      .def("move",
           [](const Generator& generator, std::uint64_t seed, std::uint64_t offset) {
             whitecap_generator_state state = generator.state();
             state.seed = seed;
             state.offset = offset;
             generator.set_state(state);
           })
      .def("fill", fill, WithoutGil())
      .def("single", single)
      .def("integer", [](const Generator& generator, std::int64_t low, std::int64_t high) {
        return generator.value<std::int64_t>(whitecap_integers(WHITECAP_TYPE_I64, low, high));
      });
}

/// Each takes its own numbers, and then the parameters, the output's type and address, and the stream.
void bind_draws(nb::module_& module) {
  nb::class_<Draws>(module, "Draws")
      .def(nb::init<const Generator&, const Context&, nb::object>())
      .def("choice",
           [](Draws& draws, std::int64_t size, bool replace, std::int64_t count, const Parameters& parameters,
              int /*type*/, Address output, Address stream) {
             const unsigned flags = WHITECAP_PROBABILITIES | (replace ? 0 : WHITECAP_WITHOUT_REPLACEMENT);
             const auto weights = parameters.empty() ? whitecap_parameter_rows{} : rows_of(parameters, 0);
             draws.run([&](const Generator& generator) {
               generator.choice({size, weights.data, weights.type}, flags, indices(output), count, pointer(stream));
             });
           })
      .def("permutations",
           [](Draws& draws, std::int64_t length, std::int64_t rows, const Parameters& /*parameters*/, int /*type*/,
              Address output, Address stream) {
             draws.run([&](const Generator& generator) {
               generator.permutations(length, indices(output), rows, pointer(stream));
             });
           })
      .def("dirichlet",
           [](Draws& draws, std::int64_t length, std::int64_t rows, const Parameters& parameters, int type,
              Address output, Address stream) {
             draws.run([&](const Generator& generator) {
               generator.dirichlet(length, rows_of(parameters, 0), type_of(type), pointer(output), rows,
                                   pointer(stream));
             });
           })
      .def("multinomial",
           [](Draws& draws, std::int64_t length, std::int64_t rows, const Parameters& parameters, int /*type*/,
              Address output, Address stream) {
             draws.run([&](const Generator& generator) {
               generator.multinomial(length, rows_of(parameters, 0), rows_of(parameters, 1), indices(output), rows,
                                     pointer(stream));
             });
           })
      .def("multivariate_normal", [](Draws& draws, std::int64_t length, double tolerance, std::int64_t rows,
                                     const Parameters& parameters, int type, Address output, Address stream) {
        const whitecap_parameter_rows mean = rows_of(parameters, 0);
        const whitecap_parameter_rows covariance = rows_of(parameters, 1);
        draws.run([&](const Generator& generator) {
          generator.multivariate_normal({length, mean.data, mean.type, covariance.data, covariance.type, tolerance},
                                        type_of(type), pointer(output), rows, pointer(stream));
        });
      });
}

}  // namespace

void bind_random(nb::module_& module) {
  module.def("engine_names", [] { return names_of(whitecap_engine_name); });
  module.def("ordering_names", [] { return names_of(whitecap_ordering_name); });
  module.def("distribution_names", [] { return names_of(whitecap_distribution_name); });
  bind_generator(module);
  bind_draws(module);
  bind_recipes(module);
  nb::class_<NumPyBits>(module, "NumPyBits")
      .def(nb::init<Generator, const nb::capsule&>())
      .def("raise_error", &NumPyBits::raise_error);
  module.def(
      "fill_sobol",
      [](const Context& context, int bits, bool scrambled, std::uint64_t seed, int kind, int type, std::uint64_t first,
         std::int64_t points, int dimensions, std::array<std::int64_t, 2> strides, Address output, Address stream) {
        Sobol(context, {bits, scrambled ? 1 : 0, seed})
            .fill_block(distribution_of(kind, type, 0, 1), pointer(output),
                        {first, points, 0, dimensions, strides[0], strides[1]}, pointer(stream));
      },
      WithoutGil());
}

}  // namespace whitecap::python

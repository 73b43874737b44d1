// The C API as the module whitecap._native: names for enumerations, integers for pointers, exceptions for statuses.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>

#include "whitecap/whitecap.hpp"

namespace nb = nanobind;

namespace whitecap::python {
namespace {

using Address = std::uintptr_t;
using Lengths = std::vector<std::int64_t>;
using Reals = std::vector<double>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

void* pointer(Address address) { return reinterpret_cast<void*>(address); }

/// The enumerator that `name` stands for. `names` is in the enumeration's order.
template <typename Enum>
Enum named(const std::string& what, const std::string& name, std::initializer_list<std::string_view> names) {
  if (const auto* found = std::ranges::find(names, name); found != names.end()) {
    return static_cast<Enum>(found - names.begin());
  }
  std::string message = what + " '" + name + "' is not one of";
  for (const std::string_view choice : names) (message += choice == *names.begin() ? " " : ", ") += choice;
  throw std::invalid_argument(message);
}

whitecap_precision precision_named(const std::string& name) {
  return named<whitecap_precision>("precision", name, {"float32", "float64", "float16", "bfloat16"});
}

whitecap_type type_named(const std::string& name) {
  return named<whitecap_type>("dtype", name,
                              {"float32", "float64", "float16", "bfloat16", "uint8", "uint16", "uint32", "uint64",
                               "int8", "int16", "int32", "int64"});
}

std::string device_of(const nb::ndarray<nb::ro>& array) {
  const std::string number = std::to_string(array.device_id());
  switch (array.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
    case nb::device::rocm_host::value:
      return "cpu";
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
      return "cuda:" + number;
    case nb::device::rocm::value:
      return "hip:" + number;
    default:
      throw std::invalid_argument("the array is on DLPack device type " + std::to_string(array.device_type()) +
                                  ", which is not the CPU, CUDA or ROCm");
  }
}

std::string dtype_of(const nb::ndarray<nb::ro>& array) {
  constexpr std::array codes{"int", "uint", "float", "handle", "bfloat", "complex"};
  const nb::dlpack::dtype dtype = array.dtype();
  if (dtype.code == static_cast<int>(nb::dlpack::dtype_code::Bool)) return "bool";
  return (dtype.code < codes.size() ? codes[dtype.code] : "other") + std::to_string(dtype.bits);
}

nb::tuple tuple_of(const std::int64_t* values, std::size_t count) {
  nb::list list;
  for (std::size_t i = 0; i < count; ++i) list.append(values[i]);
  return nb::tuple(list);
}

nb::tuple locate(const nb::ndarray<nb::ro>& array) {
  return nb::make_tuple(reinterpret_cast<Address>(array.data()),
                        nb::make_tuple(device_of(array), dtype_of(array), tuple_of(array.shape_ptr(), array.ndim()),
                                       tuple_of(array.stride_ptr(), array.ndim())));
}

using Axes = std::vector<std::array<std::int64_t, 3>>;

std::vector<whitecap_axis> axes_of(const Axes& rows) {
  std::vector<whitecap_axis> axes;
  for (const auto& [length, input, output] : rows) axes.push_back({length, input, output});
  return axes;
}

Plan make_transform(const Context& context, const std::string& kind, const std::string& precision, const Axes& axes,
                    const Axes& batch_axes, const Lengths& input_lengths, const Lengths& output_lengths,
                    const std::string& load, const std::string& store, const std::string& samples, bool real_output) {
  const int number =
      named<int>("kind", kind, {"c2c", "r2c", "c2r", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"});
  Problem problem{static_cast<whitecap_kind>(std::min<int>(number, WHITECAP_R2R)), precision_named(precision),
                  axes_of(axes), axes_of(batch_axes)};
  if (problem.kind == WHITECAP_R2R) {
    problem.r2r_kinds.assign(axes.size(), static_cast<whitecap_r2r_kind>(number - WHITECAP_R2R));
  }
  const auto input_type = named<whitecap_sample_type>("input type", samples, {precision, "int8", "int16"});
  return plan_fused(context, problem, {input_lengths, output_lengths, load, store, input_type, real_output});
}

using ConvolutionAxes = std::vector<std::array<std::int64_t, 5>>;

std::vector<whitecap_convolution_axis> axes_of(const ConvolutionAxes& rows) {
  std::vector<whitecap_convolution_axis> axes;
  for (const auto& [length, taps, input, filter, output] : rows) axes.push_back({length, taps, input, filter, output});
  return axes;
}

Plan make_convolution(const Context& context, const std::string& mode, const std::string& precision, bool complex,
                      const ConvolutionAxes& axes, const ConvolutionAxes& batch_axes) {
  return plan_convolution(
      context,
      {named<whitecap_convolution_mode>("mode", mode, {"circular", "full", "same", "valid"}),
       precision_named(precision), axes_of(axes), axes_of(batch_axes), complex ? unsigned{WHITECAP_COMPLEX_DATA} : 0});
}

Plan make_field(const Context& context, const std::string& precision, const Lengths& shape, const Reals& box,
                const Reals& wavenumbers, const Reals& power) {
  return plan_field(context, {precision_named(precision), shape, box, wavenumbers, power});
}

void execute(const Plan& plan, Address output, Address stream, Address input, bool inverse, double scale,
             Address filter, Address load_data, Address store_data, std::uint64_t seed) {
  plan.execute({.input = pointer(input),
                .output = pointer(output),
                .direction = inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD,
                .scale = scale,
                .stream = pointer(stream),
                .filter = pointer(filter),
                .load_data = pointer(load_data),
                .store_data = pointer(store_data),
                .seed = seed});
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

void raise_error(const std::exception_ptr& exception, void* general) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    const bool refused = error.status() == WHITECAP_INVALID_ARGUMENT || error.status() == WHITECAP_LIMIT_EXCEEDED;
    const bool full = error.status() == WHITECAP_OUT_OF_MEMORY;
    PyErr_Format(refused ? PyExc_ValueError
                 : full  ? PyExc_MemoryError
                         : static_cast<PyObject*>(general),
                 "%s", error.what());
  }
}

}  // namespace
}  // namespace whitecap::python

NB_MODULE(_native, module) {
  using namespace whitecap;
  using namespace whitecap::python;
  using namespace nb::literals;

  // Contexts and cached plans are meant to last until the process ends.
  nb::set_leak_warnings(false);
  PyObject* error = PyErr_NewExceptionWithDoc("whitecap.Error", "A device, its driver or its compiler failed.",
                                              PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(error);
  nb::register_exception_translator(raise_error, error);

  module.def("version", version);
  module.def("info", info, WithoutGil(), "Devices, compilers and the cache, and why a back end is unavailable.");
  module.def("next_fast_length", next_fast_length);
  module.def("locate", locate, "array"_a.noconvert());

  nb::class_<Context>(module, "Context")
      .def(nb::init<std::string>(), WithoutGil())
      .def("trim", &Context::trim, WithoutGil())
      .def(
          "synchronize", [](const Context& context, Address stream) { context.synchronize(pointer(stream)); },
          WithoutGil());

  module.def("plan_transform", make_transform, WithoutGil());
  module.def("plan_convolution", make_convolution, WithoutGil());
  module.def("plan_field", make_field, WithoutGil());
  nb::class_<Plan>(module, "Plan")
      .def(
          "prepare", [](const Plan& plan) { plan.prepare(); }, WithoutGil())
      .def(
          "describe", [](const Plan& plan) { return plan.describe(); }, WithoutGil())
      .def("execute", execute, WithoutGil(), "output"_a, "stream"_a, "input"_a = 0, "inverse"_a = false,
           "scale"_a = 1.0, "filter"_a = 0, "load_data"_a = 0, "store_data"_a = 0, "seed"_a = 0);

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

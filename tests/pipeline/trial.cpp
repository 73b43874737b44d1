#include "tests/pipeline/trial.hpp"
#include "rng/routines.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/fft/generator.hpp"
#include "plan/cpu/pipeline.hpp"
#include "plan/fusion/cuts.hpp"
#include "plan/fusion/fuse.hpp"
#include "tests/accuracy/checking.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::pipeline_tests {
namespace {

using kernels::Scalar;
using plan::pipeline::Category;
using plan::pipeline::Node;

/// An input or an output in host memory. What lies between its elements is all ones, which is a NaN.
struct Strided {
  Strided(const Node& array, bool plain, std::mt19937_64& random) : node(&array) {
    std::vector<int> order(array.shape.size());
    std::iota(order.begin(), order.end(), 0);
    Shape room = array.shape;
    if (!plain) std::ranges::shuffle(order, random);
    for (std::int64_t& length : room) length += plain || random() % 3 != 0 ? 0 : 1 + static_cast<int>(random() % 3);
    strides = plan::dense_strides(room, order);
    for (std::size_t axis = 0; axis < room.size() && !plain; ++axis) {
      if (random() % 6 != 0) continue;
      origin += (room[axis] - 1) * strides[axis] * array.type.bytes();
      strides[axis] = -strides[axis];
    }
    bytes.assign(reference::product(room) * array.type.bytes(), std::byte{0xff});
  }

  /// Calls `visit` with the place of each real number.
  template <class Visit>
  void for_each_part(const Visit& visit) {
    for_each_index(node->shape, [&](const Shape& index) {
      std::byte* place =
          &bytes[origin +
                 std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0}) * node->type.bytes()];
      visit(place, 0);
      if (node->type.is_complex()) visit(place + size_of(node->type.scalar), 1);
    });
  }

  void write(const Signal& values) {
    auto next = values.begin();
    for_each_part([&](std::byte* place, int part) {
      const long double x = part == 0 ? (next++)->real() : next[-1].imag();
      const auto as = [&](auto number) { std::memcpy(place, &number, sizeof number); };
      const Scalar scalar = node->type.scalar;
      if (scalar == Scalar::f64) return as(static_cast<double>(x));
      if (scalar == Scalar::f32) return as(static_cast<float>(x));
      if (scalar == Scalar::f16 || scalar == Scalar::bf16)
        return as((scalar == Scalar::f16 ? half::to_f16 : half::to_bf16)(static_cast<float>(x)));
      const auto whole = static_cast<std::int64_t>(x);
      std::memcpy(place, &whole, size_of(scalar));
    });
  }

  Signal read() {
    Signal values;
    for_each_part([&](const std::byte* place, int part) {
      const auto as = [&](auto number) { return std::memcpy(&number, place, sizeof number), number; };
      const Scalar scalar = node->type.scalar;
      const double x = scalar == Scalar::f64   ? as(0.0)
                       : scalar == Scalar::f32 ? as(0.0F)
                       : scalar == Scalar::u8
                           ? static_cast<float>(as(std::uint8_t{}))
                           : (scalar == Scalar::f16 ? half::from_f16 : half::from_bf16)(as(std::uint16_t{}));
      part == 0 ? values.push_back(x) : values.back().imag(x);
    });
    return values;
  }

  const Node* node;
  Shape strides;
  std::int64_t origin = 0;
  std::vector<std::byte> bytes;
};

std::string run_on_device(const Graph& graph, std::vector<Strided>& arrays, const std::vector<double>& scalars) {
  static const Context context;
  std::vector<Buffer<std::byte>> buffers;
  std::vector<Shape> strides;
  std::vector<void*> pointers;
  for (const Strided& array : arrays) {
    pointers.push_back(buffers.emplace_back(context, array.bytes).data() + array.origin);
    strides.push_back(array.strides);
  }
  const PipelinePlan plan(context, Pipeline::load(save(graph)), strides);
  const auto first_output = pointers.begin() + std::ssize(graph.inputs);
  plan.execute({.inputs = pointers.data(), .outputs = std::to_address(first_output), .scalars = scalars.data()});
  for (std::size_t k = 0; k < arrays.size(); ++k) arrays[k].bytes = buffers[k].download();
  return plan.describe();
}

const kernels::HookArguments routines = rng::with_native_routines({});

/// An execution on the arrays themselves. Its workspace begins full of NaNs.
struct OnHost {
  OnHost(const Graph& graph, std::vector<Strided>& arrays, const std::vector<double>& scalars) {
    for (Strided& array : arrays) {
      pointers.push_back(array.bytes.data() + array.origin);
      strides.push_back(array.strides);
    }
    operands = {.inputs = pointers.data(),
                .outputs = pointers.data() + graph.inputs.size(),
                .scalars = scalars.data(),
                .hooks = &routines};
  }

  void set_workspace(std::int64_t bytes) {
    workspace.assign(bytes, std::byte{0xff});
    operands.workspace = workspace.data();
  }

  std::vector<Shape> strides;
  std::vector<void*> pointers;
  std::vector<std::byte> workspace;
  plan::Operands operands;
};

std::string run_on_vectors(const Graph& graph, OnHost host, const kernels::cpu::VectorSet& set) {
  constexpr std::int64_t tiny_cache = 4096;
  const plan::cpu::Pipeline pipeline(graph, host.strides, set, tiny_cache);
  host.set_workspace(pipeline.workspace_bytes());
  pipeline.run(host.operands);
  return pipeline.describe();
}

std::string run_checked(const Graph& graph, std::vector<Strided>& arrays, const std::vector<double>& scalars,
                        const kernels::Target& target) {
  OnHost host(graph, arrays, scalars);
  const plan::Schedule schedule = plan::fusion::make_schedule(graph, host.strides, target);
  host.set_workspace(schedule.workspace_bytes);
  try {
    plan::launch_all(schedule, host.operands, [&](std::size_t p, std::int64_t clusters, kernels::Arguments& arguments) {
      kernels::Kernel kernel = kernels::generate(schedule.passes[p].pass, target);
      if (kernel.program.shared_bytes > target.shared_bytes)
        throw std::logic_error("a block has too much shared memory");
      arguments.pointers[kernels::tables_pointer] = kernel.tables.data();
      kernels::Regions regions{kernel.tables};
      for (int k = kernels::argument::first_array; const auto& [place, written] : schedule.passes[p].arrays) {
        const std::size_t array = place.number + (place.array == plan::Array::output ? graph.inputs.size() : 0);
        regions[k++] = place.array == plan::Array::workspace ? host.workspace : arrays[array].bytes;
      }
      kernels::run_checked(kernel.program, arguments, clusters, regions);
    });
  } catch (const std::logic_error& fault) {
    throw std::logic_error(fault.what() + ("\n" + describe(schedule)));
  }
  return describe(schedule);
}

/// Against the larger of the right values' own size and 1, since an output may be what is left after cancelling.
double error_of(const Signal& actual, const Signal& expected, Scalar scalar) {
  long double errors = 0;
  long double values = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    errors += std::norm(actual[i] - expected[i]);
    values += std::norm(expected[i]);
  }
  const auto relative = static_cast<double>(std::sqrt(errors / std::max({values, 1.0L * expected.size(), 1.0L})));
  return std::isnan(relative) ? INFINITY : relative / reference::epsilon(scalar);
}

}  // namespace

Signal random_values(const Node& array, std::mt19937_64& random) {
  const auto part = [&] {
    const Category category = array.type.category;
    if (!array.type.is_floating()) return static_cast<long double>(random() % (category == Category::boolean ? 2 : 3));
    return (static_cast<long double>(random() % 255) - 127) / 128;
  };
  Signal values(reference::product(array.shape));
  for (Complex& z : values) z = {part(), array.type.is_complex() ? part() : 0};
  return values;
}

Outcome try_pipeline(const Graph& graph, const std::string& place, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Strided> arrays;
  std::vector<Signal> inputs;
  for (const auto id : graph.inputs)
    arrays.emplace_back(graph[id], seed == 0 || random() % 3 != 0, random)
        .write(inputs.emplace_back(random_values(graph[id], random)));
  const std::vector<Strided> before = arrays;
  for (const auto id : graph.outputs) arrays.emplace_back(graph[id], seed == 0 || random() % 3 != 0, random);
  Signal scalars;
  std::vector<double> parts;
  for (const auto id : graph.scalars) {
    const std::complex<double> z(scalars.emplace_back(random_values(graph[id], random)[0]));
    parts.insert(parts.end(), {z.real(), z.imag()});
  }

  const auto sets = kernels::cpu::vector_sets();
  const auto set = std::ranges::find(sets, place, &kernels::cpu::VectorSet::name);
  Outcome outcome{.passes = place == "device"   ? run_on_device(graph, arrays, parts)
                            : set != sets.end() ? run_on_vectors(graph, {graph, arrays, parts}, **set)
                                                : run_checked(graph, arrays, parts, accuracy::target_named(place))};
  const std::vector<Signal> expected = evaluate(graph, inputs, scalars);
  for (std::size_t k = 0; k < before.size(); ++k) {
    if (arrays[k].bytes != before[k].bytes) throw std::logic_error("an input has changed");
  }
  for (std::size_t k = 0; k < expected.size(); ++k) {
    Strided& output = arrays[before.size() + k];
    const Scalar scalar = output.node->type.is_floating() ? output.node->type.scalar : Scalar::f64;
    outcome.error = std::max(outcome.error, error_of(output.read(), expected[k], scalar));
    output.for_each_part([&](std::byte* part, int) { std::memset(part, 0xff, size_of(output.node->type.scalar)); });
    if (std::ranges::count(output.bytes, std::byte{0xff}) != std::ssize(output.bytes))
      throw std::logic_error("memory between an output's elements has changed");
  }
  return outcome;
}

}  // namespace whitecap::pipeline_tests

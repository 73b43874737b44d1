#include "library/tune/trial.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <random>
#include <set>

#include "library/support/log.hpp"
#include "whitecap/device/half.hpp"

namespace whitecap::library {
namespace {

using kernels::Scalar;
using plan::pipeline::Category;
using plan::pipeline::Type;

/// A prime, so that it does not repeat in step with an axis.
constexpr std::size_t noise_period = 262139;
constexpr std::int64_t alignment = 256;

/// For a value between -1 and 1. Integers are scaled to lie within 100.
void store(Type type, double value, std::byte* bytes) {
  const auto put = [&](auto stored) { std::memcpy(bytes, &stored, size_of(type.scalar)); };
  const auto single = static_cast<float>(value);
  if (type.category == Category::boolean) return put(std::int64_t{std::abs(value) > 0.5});
  if (type.category == Category::integer) return put(static_cast<std::int64_t>(100 * value));
  if (type.scalar == Scalar::f32) return put(single);
  if (type.scalar == Scalar::f64) return put(value);
  put(type.scalar == Scalar::f16 ? half::to_f16(single) : half::to_bf16(single));
}

double epsilon(Scalar scalar) {
  return scalar == Scalar::f64 ? 0x1p-52 : scalar == Scalar::f32 ? 0x1p-23 : scalar == Scalar::f16 ? 0x1p-10 : 0x1p-7;
}

/// What the accuracy of a scaled transform of a prime length allows.
double rounding_of(Scalar precision, double points) {
  return 3 * epsilon(working_precision(precision)) * std::sqrt(1 + std::log2(points)) + epsilon(precision);
}

bool is_finite(const Digest& digest) {
  return std::ranges::all_of(digest, [](const std::vector<double>& sums) {
    return std::ranges::all_of(sums, [](double sum) { return std::isfinite(sum); });
  });
}

}  // namespace

Trial::Trial(Context& context) : context_(context), stream_(own_stream(context.driver())) {}

Trial::Trial(Context& context, const plan::Problem& problem, bool in_place) : Trial(context) {
  const DeviceScope scope(context.driver());
  const auto plane_of = [&](plan::Side side) {
    const bool paired = plan::format(problem, side).element_bytes() > size_of(problem.precision);
    return Array{{paired ? Category::complex : Category::real, problem.precision}, plan::extents(problem, side)};
  };
  inputs_.assign(problem.planar_input ? 2 : 1, plane_of(plan::Side::input));
  outputs_.assign(problem.planar_output ? 2 : 1, plane_of(plan::Side::output));
  const plan::Span input = plan::input_span(problem);
  const plan::Span output = plan::output_span(problem);
  const plan::Span both{std::min(input.begin, output.begin), std::max(input.end, output.end)};
  const std::size_t shared = in_place ? std::min(inputs_.size(), outputs_.size()) : 0;
  for (std::size_t plane = 0; plane < inputs_.size(); ++plane) allocate(inputs_[plane], plane < shared ? both : input);
  for (std::size_t plane = 0; plane < shared; ++plane) {
    outputs_[plane].memory = inputs_[plane].memory;
    outputs_[plane].origin = inputs_[plane].origin;
  }
  for (std::size_t plane = shared; plane < outputs_.size(); ++plane) allocate(outputs_[plane], output);

  double points = 1;
  for (const plan::Axis& axis : problem.axes)
    points *= static_cast<double>(axis.length) * (problem.kind == plan::Kind::r2r ? 2 : 1);
  rounding_ = rounding_of(problem.precision, points);
  operands_ = {.input = inputs_[0].origin,
               .input_imaginary = problem.planar_input ? inputs_[1].origin : nullptr,
               .output = outputs_[0].origin,
               .output_imaginary = problem.planar_output ? outputs_[1].origin : nullptr,
               .scale = 1 / std::sqrt(points)};  // Keeps 16-bit outputs in range.
}

Trial::Trial(Context& context, const plan::pipeline::Graph& graph, const std::vector<plan::pipeline::Shape>& strides)
    : Trial(context) {
  const DeviceScope scope(context.driver());
  const std::vector<bool> live = graph.live();
  const auto add = [&](plan::pipeline::Id id, std::vector<Array>& list) {
    const plan::pipeline::Node& node = graph[id];
    Array& array = list.emplace_back(Array{node.type, kernels::extents_of(node.shape, strides[pointers_.size()])});
    if (live[id] && plan::pipeline::elements(node.shape) > 0) allocate(array, span_of(array.axes, node.type.bytes()));
    pointers_.push_back(array.origin);
  };
  for (const plan::pipeline::Id id : graph.inputs) add(id, inputs_);
  for (const plan::pipeline::Id id : graph.outputs) add(id, outputs_);
  for (const plan::pipeline::Id id : graph.scalars) {
    scalars_.push_back(graph[id].type.is_floating() ? 0.75 : 1);
    scalars_.push_back(graph[id].type.is_complex() ? 0.5 : 0);
  }
  operands_ = {.inputs = pointers_.data(), .outputs = pointers_.data() + inputs_.size(), .scalars = scalars_.data()};

  Scalar coarsest = Scalar::f64;
  double points = 1;
  for (plan::pipeline::Id id = 0; id < graph.size(); ++id) {
    const Type type = graph[id].type;
    if (!live[id] || !type.is_floating()) continue;
    if (epsilon(type.scalar) > epsilon(coarsest)) coarsest = type.scalar;
    points = std::max(points, static_cast<double>(plan::pipeline::elements(graph[id].shape)));
  }
  rounding_ = rounding_of(coarsest, points);
  jitter_ = std::max(256 * epsilon(working_precision(coarsest)), epsilon(coarsest));
}

void Trial::allocate(Array& array, kernels::Span span) const {
  const std::int64_t before = (alignment - 1 - span.begin) / alignment * alignment;
  array.memory = context_.allocate(before + span.end);
  array.origin = static_cast<std::byte*>(array.memory->data()) + before;
}

// What is written gets noise too, or a candidate that skipped an element would inherit the right value from the last.
void Trial::fill_with_noise(double jitter) {
  std::mt19937_64 engine;
  std::uniform_real_distribution<double> uniform(least_noise_, 1);
  std::uniform_real_distribution<double> factor(1 - jitter, 1 + jitter);
  std::set<const DeviceMemory*> filled{nullptr};
  const auto fill = [&](const DeviceMemory* memory, Type type) {
    if (!filled.insert(memory).second) return;
    const std::size_t size = size_of(type.scalar);
    const std::size_t bytes = memory->bytes();
    std::vector<std::byte> noise(std::min(bytes, noise_period * size));
    for (std::size_t at = 0; at + size <= noise.size(); at += size) {
      const double value = uniform(engine);
      store(type, value * factor(engine), &noise[at]);
    }
    auto* const start = static_cast<std::byte*>(memory->data());
    context_.driver().copy(start, noise.data(), noise.size(), stream_.get());
    for (std::size_t done = noise.size(); done < bytes; done *= 2)
      context_.driver().copy(start + done, start, std::min(done, bytes - done), stream_.get());
    context_.driver().synchronize(stream_.get());
  };
  for (const Array& array : inputs_) fill(array.memory.get(), array.type);
  for (const Array& array : outputs_) fill(array.memory.get(), array.type);
  fill(workspace_.get(), {});
}

void Trial::make_room(const Variant& variant) {
  const std::size_t bytes = variant.schedule().workspace_bytes;
  if (bytes <= (workspace_ ? workspace_->bytes() : 0)) return;
  workspace_.reset();
  workspace_ = context_.allocate(bytes);
  operands_.workspace = workspace_->data();
}

double Trial::seconds(const Variant& variant, int repeats) {
  make_room(variant);
  Submission submission(context_, stream_.get());
  const Silence silence;
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < repeats; ++run) variant.run(submission, operands_);
  context_.driver().synchronize(stream_.get());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

Digest Trial::digest(const Variant& variant) { return run_on_noise(variant, 0); }

Digest Trial::run_on_noise(const Variant& variant, double jitter) {
  make_room(variant);
  Submission submission(context_, stream_.get());
  fill_with_noise(jitter);
  variant.run(submission, operands_);
  Digest digest;
  for (const auto& [type, axes, memory, origin] : outputs_) {
    digest.push_back(sums_of(context_.driver(), stream_.get(), static_cast<const std::byte*>(origin), axes, type.scalar,
                             type.is_complex() ? 2 : 1));
  }
  return digest;
}

// A pipeline may cancel, divide by small numbers or compare, so nothing bounds its error. But its rivals' rounding
// moves its results less than a far larger jitter of its inputs does, and that can be measured.
Expectation Trial::expect(const Variant& usual) {
  constexpr double jitters = 8;
  Digest digest = run_on_noise(usual, 0);
  if (!is_finite(digest)) {  // Roots and logarithms need positive inputs.
    least_noise_ = 0.25;
    digest = run_on_noise(usual, 0);
  }
  const Digest moved = jitter_ > 0 ? run_on_noise(usual, jitter_) : digest;
  std::vector<double> tolerances;
  for (std::size_t output = 0; output < digest.size(); ++output) {
    double tolerance = 0;
    for (std::size_t i = 0; i < digest[output].size(); ++i) {
      const double sum = digest[output][i];
      const double allowed = 2 * rounding_ * std::abs(sum) + jitters * std::abs(moved[output][i] - sum);
      if (std::isfinite(allowed)) tolerance = std::max(tolerance, allowed);
    }
    tolerances.push_back(tolerance);
  }
  return {std::move(digest), std::move(tolerances)};
}

}  // namespace whitecap::library

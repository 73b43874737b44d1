// Plans that do more than a transform, against the same steps taken one by one in long double.
#include <cmath>

#include "clients/cli/comparison.hpp"
#include "clients/cli/execute.hpp"
#include "clients/cli/storage.hpp"

namespace whitecap::cli {
namespace {

using clients::Transform;

/// The full linear convolution of real signals. Its three transforms each add their error.
Outcome convolution(const Context& context, whitecap_precision precision, std::int64_t length, std::int64_t taps) {
  const std::size_t size = clients::real_bytes(precision);
  const Plan plan = plan_convolution(context, {WHITECAP_FULL, precision, {{length, taps, 1, 1, 1, 0}}});
  const Buffer<std::byte> input(context, noise(length * size, precision));
  const Buffer<std::byte> filter(context, noise(taps * size, precision));
  const Buffer<std::byte> output(context, (length + taps - 1) * size);
  plan.execute({.input = input.data(), .output = output.data(), .filter = filter.data()});

  const Signal x = to_signal(input.download(), precision, false);
  const Signal h = to_signal(filter.download(), precision, false);
  Signal expected(x.size() + h.size() - 1);
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = 0; j < h.size(); ++j) expected[i + j] += x[i].real() * h[j].real();
  }
  const Transform each{WHITECAP_R2C, precision, {next_fast_length(length + taps)}};
  return compare(to_signal(output.download(), precision, false), expected, 3 * error_bound(each), plan.facts().passes);
}

/// Rows of 300 values are weighed by a load hook and padded, and a store hook takes the power of their first 100 bins.
Outcome hooks(const Context& context) {
  constexpr std::int64_t stored = 300;
  constexpr std::int64_t kept = 100;
  const Transform transform{WHITECAP_R2C, WHITECAP_F32, {512}, 5};
  const Plan plan = plan_fused(context, {transform.kind, transform.precision, {{512, 1, 1}}, {{5, stored, kept}}},
                               {.input_lengths = {stored},
                                .output_lengths = {kept},
                                .load_hook = "re *= index[0] % 4;",
                                .store_hook = "re = re * re + im * im;",
                                .real_output = true});
  const std::vector<std::byte> input = noise(transform.batch * stored * sizeof(float), WHITECAP_F32);
  const auto output = execute_on_host(context, plan, input, transform.batch * kept * sizeof(float), {});

  Signal weighed = to_signal(input, WHITECAP_F32, false);
  for (std::size_t i = 0; i < weighed.size(); ++i) weighed[i] *= static_cast<long double>(i % stored % 4);
  Signal expected = with_row_length(expected_output(transform, with_row_length(weighed, stored, 512)), 257, kept);
  for (auto& bin : expected) bin = std::norm(bin);
  return compare(to_signal(output, WHITECAP_F32, false), expected, 2 * error_bound(transform), plan.facts().passes);
}

/// On the CPU hooks need a C++ compiler, which nothing else does.
Outcome hooks_if_possible(const Context& context) {
  try {
    return hooks(context);
  } catch (const Error& error) {
    if (error.status() != WHITECAP_UNAVAILABLE || context.device() != "cpu") throw;
    return {false, error.what(), true};
  }
}

/// A field is the inverse transform of the modes that the CPU draws.
Outcome random_field(const Context& context, whitecap_precision precision) {
  const Transform transform{WHITECAP_C2R, precision, {48, 60}};
  const Field field{precision, transform.shape, {1, 2}, {1, 50, 300}, {5, 2, 0.5}};
  const Plan plan = plan_field(context, field);
  const Buffer<std::byte> values(context, transform.output_bytes());
  plan.execute({.output = values.data(), .seed = 11});

  std::vector<std::byte> modes(transform.input_bytes());
  plan_field_modes(Context("cpu"), field, {0, 0}, {{48, 0, 31}, {31, 0, 1}})
      .execute({.output = modes.data(), .seed = 11});
  return compare(to_signal(values.download(), precision, false),
                 expected_output(transform, to_signal(modes, precision, true)),
                 error_bound(transform) + epsilon(precision), plan.facts().passes);
}

/// Two inputs and two outputs, a broadcast, a scalar, transforms that share passes, and a sum.
Outcome pipeline(const Context& context, whitecap_precision precision, const clients::Shape& shape) {
  const Transform transform{WHITECAP_C2C, precision, shape};
  const bool wide = precision == WHITECAP_F64;
  const Pipeline program;
  const Value wave = program.input(wide ? WHITECAP_COMPLEX128 : WHITECAP_COMPLEX64, shape);
  const Value gain = program.input(wide ? WHITECAP_FLOAT64 : WHITECAP_FLOAT32, {shape[1]});
  const Value spectrum = fft(wave, {0, 1});
  const Value result = ifft(gain * spectrum / (abs(spectrum) + program.scalar()), {0, 1});
  program.output(result);
  program.output((result * conj(result)).sum({1}));
  const PipelinePlan plan(context, program);

  constexpr double floor = 50;
  const std::size_t size = clients::real_bytes(precision);
  const Buffer<std::byte> waves(context, noise(transform.input_bytes(), precision));
  const Buffer<std::byte> gains(context, noise(shape[1] * size, precision));
  const Buffer<std::byte> results(context, transform.output_bytes());
  const Buffer<std::byte> sums(context, 2 * shape[0] * size);
  plan.execute({waves.data(), gains.data()}, {results.data(), sums.data()}, {floor});

  Signal expected = expected_output(transform, to_signal(waves.download(), precision, true));
  const Signal weights = to_signal(gains.download(), precision, false);
  const auto points = static_cast<long double>(expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] *= weights[i % weights.size()] / (std::abs(expected[i]) + floor) / points;
  }
  expected = expected_output(transform, std::move(expected), true);
  Signal energies(shape[0]);
  for (std::size_t i = 0; i < expected.size(); ++i) energies[i / weights.size()] += std::norm(expected[i]);

  const double bound = 3 * error_bound(transform);
  const int passes = plan.facts().passes;
  const Outcome summed = compare(to_signal(sums.download(), precision, true), energies, bound, passes);
  return summed.passed ? compare(to_signal(results.download(), precision, true), expected, bound, passes) : summed;
}

}  // namespace

std::vector<Check> fusion_checks() {
  std::vector<Check> checks = {{"hooks and padding f32", hooks_if_possible}};
  for (const whitecap_precision precision : {WHITECAP_F32, WHITECAP_F64}) {
    const std::string name = clients::precision_name(precision);
    checks.insert(checks.end(),
                  {{"convolution " + name + " 700 by 301",
                    [=](const Context& context) { return convolution(context, precision, 700, 301); }},
                   {"convolution " + name + " 50000 by 33",
                    [=](const Context& context) { return convolution(context, precision, 50000, 33); }},
                   {"pipeline " + name + " 24x35",
                    [=](const Context& context) {
                      return pipeline(context, precision, {24, 35});
                    }},
                   {"pipeline " + name + " 256x300",
                    [=](const Context& context) {
                      return pipeline(context, precision, {256, 300});
                    }},
                   {"random field " + name, [=](const Context& context) { return random_field(context, precision); }}});
  }
  return checks;
}

}  // namespace whitecap::cli

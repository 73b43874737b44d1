// Transforms of every kind and precision, chosen so that each of the planner's methods runs, against long double.
#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <random>
#include <sstream>

#include "clients/cli/execute.hpp"
#include "clients/cli/reference.hpp"
#include "clients/cli/self_test.hpp"
#include "clients/cli/storage.hpp"

namespace whitecap::cli {
namespace {

using clients::Transform;

struct Case {
  Transform transform;
  HostExecution how = {};
};

std::vector<std::byte> noise(std::size_t bytes, whitecap_precision precision) {
  std::mt19937_64 engine(bytes);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<std::byte> numbers(bytes);
  for (std::size_t i = 0; i < bytes; i += clients::real_bytes(precision)) {
    store_number(uniform(engine), &numbers[i], precision);
  }
  return numbers;
}

Signal to_signal(const std::vector<std::byte>& numbers, whitecap_precision precision, bool complex) {
  const std::size_t part = clients::real_bytes(precision);
  Signal signal;
  for (std::size_t i = 0; i < numbers.size(); i += complex ? 2 * part : part) {
    signal.emplace_back(load_number(&numbers[i], precision), complex ? load_number(&numbers[i + part], precision) : 0);
  }
  return signal;
}

/// Crops each row, or pads it with zeros.
Signal with_row_length(const Signal& signal, std::size_t from, std::size_t to) {
  Signal result(signal.size() / from * to);
  for (std::size_t row = 0; row < signal.size() / from; ++row) {
    std::copy_n(&signal[row * from], std::min(from, to), &result[row * to]);
  }
  return result;
}

Signal expected_output(const Case& test, Signal input) {
  const clients::Shape& shape = test.transform.shape;
  const std::size_t n = shape.back();
  const std::size_t half = n / 2 + 1;
  switch (test.transform.kind) {
    case WHITECAP_C2C:
      return reference_dft(std::move(input), shape, test.how.inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD);
    case WHITECAP_R2C:
      return with_row_length(reference_dft(std::move(input), shape, WHITECAP_FORWARD), n, half);
    case WHITECAP_C2R: {
      // Every bin but DC and Nyquist also stands for its missing conjugate, which doubles its real contribution.
      for (std::size_t i = 0; i < input.size(); ++i) input[i] *= 2 * (i % half) % n == 0 ? 1.0L : 2.0L;
      Signal output = reference_dft(with_row_length(input, half, n), shape, WHITECAP_INVERSE);
      for (auto& value : output) value.imag(0);
      return output;
    }
    default:
      return reference_r2r(std::move(input), shape, test.transform.r2r_kind);
  }
}

/// The library's stated accuracy, as a relative L2 error.
double error_bound(const Case& test) {
  const Transform& transform = test.transform;
  const std::int64_t points = clients::element_count(transform.shape);
  const double arithmetic = epsilon(transform.precision == WHITECAP_F64 ? WHITECAP_F64 : WHITECAP_F32);
  const bool direct = transform.kind != WHITECAP_R2R && is_smooth(points);
  const double narrowing = clients::real_bytes(transform.precision) == 2 ? epsilon(transform.precision) / 2 : 0;
  return (direct ? 1 : 3) * arithmetic * std::sqrt(std::max(1.0, std::log2(static_cast<double>(points)))) +
         (test.how.scale != 1 ? arithmetic : 0) + narrowing;
}

Outcome run(const Case& test, const Context& context) {
  const Transform& transform = test.transform;
  const Plan plan(context, clients::dense_problem(transform));
  const std::vector<std::byte> input = noise(transform.input_bytes(), transform.precision);
  const Signal output = to_signal(execute_on_host(context, plan, input, transform.output_bytes(), test.how),
                                  transform.precision, transform.has_complex_output());
  const Signal expected = expected_output(test, to_signal(input, transform.precision, transform.has_complex_input()));
  long double error = 0;
  long double norm = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto scaled = expected[i] * static_cast<long double>(test.how.scale);
    error += std::norm(output[i] - scaled);
    norm += std::norm(scaled);
  }
  error = std::sqrt(error / norm);

  const int passes = clients::pass_count(plan.describe(test.how.in_place ? WHITECAP_IN_PLACE : WHITECAP_OUT_OF_PLACE));
  std::ostringstream detail;
  detail << std::scientific << std::setprecision(1) << "error " << error << ", bound " << error_bound(test) << ", "
         << passes << (passes == 1 ? " pass" : " passes");
  return {error <= error_bound(test), detail.str()};
}

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const whitecap_precision precision : {WHITECAP_F32, WHITECAP_F64}) {
    all.insert(all.end(), {
                              {{WHITECAP_C2C, precision, {1024}, 9}},
                              {{WHITECAP_C2C, precision, {2310}, 3}, {.inverse = true, .scale = 1.0 / 2310}},
                              {{WHITECAP_C2C, precision, {257}, 5}},  // A prime that suits Rader,
                              {{WHITECAP_C2C, precision, {719}, 5}},  // one that needs Bluestein,
                              {{WHITECAP_C2C, precision, {20123}}},   // and one too long for a tile.
                              {{WHITECAP_C2C, precision, {131072}}, {.in_place = true}},
                              {{WHITECAP_C2C, precision, {60, 47}, 2}, {.inverse = true}},
                              {{WHITECAP_C2C, precision, {48, 64, 40}}},
                          });
    for (const whitecap_kind kind : {WHITECAP_R2C, WHITECAP_C2R}) {
      all.insert(all.end(), {{{kind, precision, {1000}, 7}},
                             {{kind, precision, {9, 35}, 3}},
                             {{kind, precision, {101}, 3}},
                             {{kind, precision, {240, 512}}}});
    }
  }
  for (const whitecap_precision precision : {WHITECAP_F16, WHITECAP_BF16}) {
    for (const whitecap_kind kind : {WHITECAP_C2C, WHITECAP_R2C, WHITECAP_C2R})
      all.push_back({{kind, precision, {360}, 4}});
  }
  for (int kind = WHITECAP_DCT1; kind <= WHITECAP_DST4; ++kind) {
    all.push_back({{WHITECAP_R2R, WHITECAP_F32, {64}, 5, static_cast<whitecap_r2r_kind>(kind)}});
    all.push_back({{WHITECAP_R2R, WHITECAP_F64, {15, 22}, 1, static_cast<whitecap_r2r_kind>(kind)}});
  }
  return all;
}

std::string name_of(const Case& test) {
  return test.transform.name() + (test.how.inverse ? " inverse" : "") + (test.how.scale != 1 ? " scaled" : "") +
         (test.how.in_place ? " in place" : "");
}

}  // namespace

std::vector<Check> transform_checks() {
  std::vector<Check> checks;
  for (const Case& test : cases()) {
    checks.push_back({name_of(test), [test](const Context& context) { return run(test, context); }});
  }
  return checks;
}

}  // namespace whitecap::cli

// Makes the self-test's inputs and expected outputs, and measures the distance from them.
#include "clients/cli/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <random>
#include <sstream>

#include "clients/cli/storage.hpp"

namespace whitecap::cli {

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

Signal with_row_length(const Signal& signal, std::size_t from, std::size_t to) {
  Signal result(signal.size() / from * to);
  for (std::size_t row = 0; row < signal.size() / from; ++row) {
    std::copy_n(&signal[row * from], std::min(from, to), &result[row * to]);
  }
  return result;
}

Signal expected_output(const clients::Transform& transform, Signal input, bool inverse) {
  const clients::Shape& shape = transform.shape;
  const std::size_t n = shape.back();
  const std::size_t half = n / 2 + 1;
  switch (transform.kind) {
    case WHITECAP_C2C:
      return reference_dft(std::move(input), shape, inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD);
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
      return reference_r2r(std::move(input), shape, transform.r2r_kind);
  }
}

double error_bound(const clients::Transform& transform) {
  const std::int64_t points = clients::element_count(transform.shape);
  const double arithmetic = epsilon(transform.precision == WHITECAP_F64 ? WHITECAP_F64 : WHITECAP_F32);
  const bool direct = transform.kind != WHITECAP_R2R && is_smooth(points);
  const double narrowing = clients::real_bytes(transform.precision) == 2 ? epsilon(transform.precision) / 2 : 0;
  return (direct ? 1 : 3) * arithmetic * std::sqrt(std::max(1.0, std::log2(static_cast<double>(points)))) + narrowing;
}

Outcome compare(const Signal& output, const Signal& expected, double bound, int passes) {
  long double error = 0;
  long double norm = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::norm(output.at(i) - expected[i]);
    norm += std::norm(expected[i]);
  }
  error = std::sqrt(error / norm);

  std::ostringstream detail;
  detail << std::scientific << std::setprecision(1) << "error " << error << ", bound " << bound << ", " << passes
         << (passes == 1 ? " pass" : " passes");
  return {error <= bound, detail.str()};
}

}  // namespace whitecap::cli

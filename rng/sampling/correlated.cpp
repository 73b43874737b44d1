// Multivariate normal vectors. The device factors a positive definite covariance. The host takes over for any other,
// to factor it with pivots or to say what is wrong with it.
#include <cmath>
#include <vector>

#include "rng/sampling/correlated_steps.hpp"
#include "rng/sampling/covariance.hpp"
#include "rng/sampling/draws.hpp"

namespace whitecap::rng {
namespace {

void factor_on_device(Machine& machine, const StartFactoring& start) {
  const Factoring& arrays = start;
  const u64 length = arrays.length;
  machine.run(start, length * length, 4);
  for (u64 first = 0; first < length; first += FactorPanel::height) {
    const u64 beyond = length - std::min<u64>(first + FactorPanel::height, length);
    machine.run(FactorPanel{arrays, {}, first}, std::max<u64>(divided_up(beyond, FactorPanel::width), 1), 1 << 12);
    const u64 across = divided_up(beyond, product_side);
    if (across > 0) machine.run(SubtractPanel{arrays, {}, first, across}, across * across, 1 << 12);
  }
}

std::vector<double> read_numbers(Machine& machine, const Numbers& numbers, u64 count) {
  std::vector<u64> bytes(count);
  machine.read(bytes.data(), numbers.data, count * bytes_of(numbers.type));
  std::vector<double> values(count);
  for (u64 i = 0; i < count; ++i) values[i] = Numbers{bytes.data(), numbers.type}.real(static_cast<i64>(i));
  return values;
}

/// Returns the rank.
u64 factor_on_host(Machine& machine, const StartFactoring& start, Type type) {
  const u64 length = start.length;
  const std::vector<double> mean = read_numbers(machine, start.given_mean, length);
  const std::vector<double> covariance = read_numbers(machine, start.covariance, length * length);
  std::vector<double> factor = factor_covariance(covariance.data(), length, start.tolerance);
  const Factoring here{{mean.data(), Type::f64}, {covariance.data(), Type::f64}, length};
  for (u64 j = 0; j < length; ++j) {
    if (here.reach(j) <= start.largest) continue;
    throw std::invalid_argument("component " + std::to_string(j) + ", with mean " + text_of(mean[j]) +
                                " and variance " + text_of(here.entry(j, j)) + ", is not finite in " + name_of(type));
  }
  const u64 rank = factor.size() / length;
  factor.resize(length * length);
  machine.write(start.factor, std::as_bytes(std::span(factor)));
  return rank;
}

template <typename T>
void draw_vectors(Machine& machine, const StartFactoring& start, void* normals, void* output, u64 rows) {
  constexpr whitecap_type type = sizeof(T) == 4 ? WHITECAP_TYPE_F32 : WHITECAP_TYPE_F64;
  const u64 length = start.length;
  factor_on_device(machine, start);
  machine.fill_array({WHITECAP_NORMAL, type, 0, 1}, normals, rows * length);
  double last = 0;
  if (!machine.capturing()) machine.read(&last, start.factor + length * length - 1, sizeof last);
  const bool definite = !std::isnan(last);
  const u64 rank = definite ? length : factor_on_host(machine, start, static_cast<Type>(type));
  const Correlation<T> all{static_cast<T*>(normals), start.mean, start.factor, length, rank, definite, rows,
                           static_cast<T*>(output)};
  if (length < 32) {
    machine.run(CorrelateShort<T>{all}, divided_up(rows, CorrelateShort<T>::tile_rows) * length, length);
  } else {
    machine.run(CorrelateLong<T>{all, {}}, divided_up(rows, product_side) * divided_up(length, product_side),
                64 * length);
  }
}

}  // namespace

Draw multivariate_normal(const whitecap_multivariate_normal& distribution, whitecap_type type, void* output, i64 rows) {
  const Type real = checked_type(type, "the type");
  if (real != Type::f32 && real != Type::f64) {
    throw std::invalid_argument(std::string("multivariate normal vectors need f32 or f64, not ") + name_of(real));
  }
  if (!(distribution.tolerance >= 0 && distribution.tolerance < 1)) {
    throw std::invalid_argument("the tolerance is " + text_of(distribution.tolerance) +
                                ", but must be 0 or more, and below 1");
  }
  const Numbers mean{distribution.mean, checked_type(distribution.mean_type, "the type of the mean")};
  const Numbers covariance{distribution.covariance,
                           checked_type(distribution.covariance_type, "the type of the covariance")};
  const u64 total = elements_in(rows, distribution.length);
  const u64 entries = elements_in(distribution.length, distribution.length);
  const auto length = static_cast<u64>(distribution.length);
  const int bytes = bytes_of(real);
  const auto check_memory = [=](const Machine& machine) {
    const Extent written = checked_output(machine, output, total, bytes);
    const auto check = [&](const Numbers& numbers, u64 count, const char* name) {
      const int size = bytes_of(numbers.type);
      machine.check_input({numbers.data, 0, static_cast<i64>(count) * size}, size, written, name);
    };
    check(mean, length, "the mean");
    check(covariance, entries, "the covariance");
  };
  const auto run = [=](Machine& machine, const Workspace& memory) {
    auto* const factor = memory.part<double>(2);
    const StartFactoring start{{mean, covariance, length, factor + entries, memory.part<double>(1), factor},
                               distribution.tolerance,
                               largest_of(real)};
    (real == Type::f32 ? draw_vectors<float> : draw_vectors<double>)(machine, start, memory.part<void>(0), output,
                                                                     rows);
  };
  return {total * bytes / 4, {{total * bytes, 8 * entries, 8 * (entries + length)}}, check_memory, run};
}

}  // namespace whitecap::rng

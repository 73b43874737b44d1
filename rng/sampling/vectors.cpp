// The Dirichlet, multinomial and multivariate normal distributions.
#include <cmath>
#include <vector>

#include "rng/sampling/covariance.hpp"
#include "rng/sampling/draws.hpp"
#include "rng/sampling/vector_steps.hpp"

namespace whitecap::rng {
namespace {

Rows checked_rows(const Machine& machine, const whitecap_parameter_rows& given, i64 rows, i64 length,
                  const Extent& output, const std::string& name) {
  const Type type = checked_type(given.type, "the type of a parameter's array");
  if (given.stride != 0 && rows - 1 > (i64{1} << 56) / std::abs(std::max<i64>(given.stride, -INT64_MAX))) {
    throw std::length_error(name + " spans more than 2^56 elements");
  }
  const i64 span = (rows - 1) * given.stride;
  const int bytes = bytes_of(type);
  machine.check_input({given.data, std::min<i64>(span, 0) * bytes, (std::max<i64>(span, 0) + length) * bytes}, bytes,
                      output, name);
  return {{given.data, type}, given.stride};
}

[[noreturn]] void refuse(const BadEntry& bad, bool shared, const std::string& name, const char* demand) {
  throw std::invalid_argument((shared ? "" : "row " + std::to_string(bad.row) + ": ") + name + " is " +
                              text_of(bad.value) + ", but must be " + demand);
}

template <typename T>
Draw correlated(const whitecap_multivariate_normal& given, whitecap_type type, void* output, u64 rows) {
  const auto length = static_cast<u64>(given.length);
  std::vector<T> matrix(given.mean, given.mean + length);
  const std::vector<double> factor = factor_covariance(given.covariance, length, given.tolerance);
  matrix.insert(matrix.end(), factor.begin(), factor.end());
  for (u64 j = 0; j < length; ++j) {
    const double reach =
        std::abs(given.mean[j]) + 9.2 * std::sqrt(length) * std::sqrt(given.covariance[j * (length + 1)]);
    if (reach <= largest_of(static_cast<Type>(type))) continue;
    throw std::invalid_argument("component " + std::to_string(j) + ", with mean " + text_of(given.mean[j]) +
                                " and variance " + text_of(given.covariance[j * (length + 1)]) + ", is not finite in " +
                                name_of(static_cast<Type>(type)));
  }
  const u64 total = rows * length;
  return {total * sizeof(T) / 4, [=, matrix = std::move(matrix)](Machine& machine) {
            checked_output(machine, output, total, sizeof(T));
            const auto bytes = std::as_bytes(std::span(matrix));
            const auto [normals, room] = machine.carve(total * sizeof(T), bytes.size());
            const Correlate<T> step{reinterpret_cast<T*>(normals),
                                    static_cast<const T*>(machine.upload(bytes, room)),
                                    length,
                                    matrix.size() / length - 1,
                                    rows,
                                    static_cast<T*>(output)};
            machine.fill_array({WHITECAP_NORMAL, type, 0, 1}, normals, total);
            machine.run(step, divided_up(rows, step.tile) * length, length);
          }};
}

}  // namespace

Draw dirichlet(i64 length, const whitecap_parameter_rows& alpha, whitecap_type type, void* output, i64 rows) {
  const Type real = checked_type(type, "the type");
  if (!is_real(real)) {
    throw std::invalid_argument(std::string("Dirichlet vectors need a floating-point type, not ") + name_of(real));
  }
  const u64 total = elements_in(rows, length);
  return {2 * total, [=](Machine& machine) {
            const Extent written = checked_output(machine, output, total, bytes_of(real));
            const BadConcentration test{checked_rows(machine, alpha, rows, length, written, "the array for alpha"),
                                        static_cast<u64>(length)};
            const auto [room, sums, spare] =
                machine.carve(Machine::search_bytes, rows * sizeof(GammaSum), real == Type::f64 ? 0 : 8 * total);
            if (const auto bad = machine.search(test, alpha.stride == 0 ? length : total, 1, room)) {
              refuse(*bad, alpha.stride == 0, "alpha " + std::to_string(bad->column), "0, or from 1e-100 to 1e100");
            }
            auto* const values = static_cast<u64*>(real == Type::f64 ? output : spare);
            draw_bits(machine, values, total);
            machine.run(DrawGammas{test, machine.start(), values}, total, 16);
            const SumGammas sum{values, test.length, reinterpret_cast<GammaSum*>(sums)};
            machine.run(sum, rows, length);
            machine.run(Normalise{sum, real, output}, total);
          }};
}

Draw multinomial(i64 length, const whitecap_parameter_rows& trials, const whitecap_parameter_rows& probabilities,
                 std::int64_t* output, i64 rows) {
  const u64 total = elements_in(rows, length);
  if (length == 0) throw std::invalid_argument("a multinomial distribution needs at least one outcome");
  return {2 * total, [=](Machine& machine) {
            const Extent written = checked_output(machine, output, total, 8);
            const BadMultinomial test{
                checked_rows(machine, trials, rows, 1, written, "the array of trials"),
                checked_rows(machine, probabilities, rows, length, written, "the array of probabilities"),
                static_cast<u64>(length)};
            const bool shared = trials.stride == 0 && probabilities.stride == 0;
            if (const auto bad =
                    machine.search(test, shared ? 1 : rows, length, machine.workspace(Machine::search_bytes))) {
              if (bad->column == test.length) refuse(*bad, shared, "n", "a whole number from 0 to 2^53");
              if (bad->column > test.length)
                refuse(*bad, shared, "the sum of all but the last probability", "at most 1");
              refuse(*bad, shared, "probability " + std::to_string(bad->column), "from 0 to 1");
            }
            auto* const counts = reinterpret_cast<u64*>(output);
            draw_bits(machine, counts, total);
            machine.run(DealTrials{test, machine.start(), counts, !machine.capturing()}, rows, 16 * length);
          }};
}

Draw multivariate_normal(const whitecap_multivariate_normal& distribution, whitecap_type type, void* output, i64 rows) {
  const Type real = checked_type(type, "the type");
  if (real != Type::f32 && real != Type::f64) {
    throw std::invalid_argument(std::string("multivariate normal vectors need f32 or f64, not ") + name_of(real));
  }
  elements_in(rows, distribution.length);
  elements_in(distribution.length, distribution.length);
  if (distribution.length == 0) return {};
  if (distribution.mean == nullptr) throw std::invalid_argument("the mean is null");
  if (distribution.covariance == nullptr) throw std::invalid_argument("the covariance is null");
  return (real == Type::f32 ? correlated<float> : correlated<double>)(distribution, type, output, rows);
}

}  // namespace whitecap::rng

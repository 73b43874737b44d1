// Sobol's points and the sampling functions, against the CPU and against what each result must satisfy.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "clients/cli/self_test.hpp"

namespace whitecap::cli {
namespace {

constexpr std::int64_t count = 3 * 4096;

template <class Value>
using Values = std::vector<Value>;

/// `draw` writes `count` values. They must be the CPU's, and `holds` must accept them.
template <class Value>
Check sampled(const std::string& name, const std::string& property,
              const std::function<void(const Context&, const Generator&, Value*)>& draw,
              const std::function<bool(Values<Value>)>& holds) {
  const auto values_on = [=](const Context& context) {
    const Buffer<Value> values(context, count);
    draw(context, Generator(context, 7), values.data());
    return values.download();
  };
  return {name, [=](const Context& context) {
            const Values<Value> values = values_on(context);
            if (values != values_on(Context("cpu"))) return Outcome{false, "differs from the CPU"};
            return Outcome{holds(values), property};
          }};
}

/// Whether the three columns have these means.
template <class Value>
std::function<bool(Values<Value>)> has_means(const Values<double>& means, double tolerance) {
  return [=](const Values<Value>& values) {
    Values<double> errors = means;
    for (std::int64_t i = 0; i < count; ++i) errors[i % 3] -= 3 * static_cast<double>(values[i]) / count;
    return std::ranges::all_of(errors, [=](double error) { return std::abs(error) < tolerance; });
  };
}

bool is_permutation(Values<std::int64_t> values) {
  const bool moved = !std::ranges::is_sorted(values);
  std::ranges::sort(values);
  return moved && values[0] == 0 && values.back() == count - 1 && std::ranges::adjacent_find(values) == values.end();
}

/// Each of three dimensions has one point in each of its intervals.
bool is_stratified(const Values<double>& points) {
  Values<std::int64_t> cells(count);
  for (std::int64_t i = 0; i < count; ++i) cells[i] = 3 * static_cast<std::int64_t>(points[i] * 4096) + i % 3;
  return is_permutation(cells);
}

Check sobol_points(const std::string& name, const whitecap_sobol& sobol) {
  return sampled<double>(
      name, "one point in each interval",
      [=](const Context& context, const Generator&, double* points) {
        Sobol(context, sobol)
            .fill(whitecap_uniform(WHITECAP_TYPE_F64, 0, 1, WHITECAP_CLOSED_OPEN), points, count / 3, 3);
      },
      is_stratified);
}

/// The last three of `size` indices have the weights 1, 2 and 5, and the others a weight of `rest`.
Check weighted_choice(const std::string& name, const std::string& property, std::int64_t size, double rest,
                      unsigned flags, const std::function<bool(Values<std::int64_t>)>& holds) {
  return sampled<std::int64_t>(
      name, property,
      [=](const Context& context, const Generator& generator, std::int64_t* indices) {
        Values<double> weights(size - 3, rest);
        weights.insert(weights.end(), {1, 2, 5});
        const Buffer<double> on_device(context, weights);
        generator.choice({size, on_device.data(), WHITECAP_TYPE_F64}, flags, indices, count);
      },
      holds);
}

}  // namespace

std::vector<Check> sampling_checks() {
  const Values<double> shares = {0.125, 0.25, 0.625};
  const std::string means = "the expected means";
  return {
      sobol_points("sobol 32", {32}),
      sobol_points("sobol 64 scrambled", {64, 1, 7}),
      sampled<float>(
          "sobol 32 scrambled normal", means,
          [](const Context& context, const Generator&, float* points) {
            Sobol(context, 7).fill(whitecap_normal(WHITECAP_TYPE_F32, 0, 1), points, count / 3, 3);
          },
          has_means<float>({0, 0, 0}, 2e-3)),
      sampled<std::int64_t>(
          "permutation", "each index once",
          [](const Context&, const Generator& generator, std::int64_t* order) { generator.permutations(count, order); },
          is_permutation),
      sampled<std::int64_t>(
          "shuffle", "each item once",
          [](const Context& context, const Generator& generator, std::int64_t* items) {
            Values<std::int64_t> sorted(count);
            std::iota(sorted.begin(), sorted.end(), 0);
            context.copy(items, sorted.data(), count * sizeof *items);
            generator.shuffle(items, count);
          },
          is_permutation),
      weighted_choice("choice", means, 5000, 0, 0, has_means<std::int64_t>({4998.5, 4998.5, 4998.5}, 0.06)),
      weighted_choice("choice without replacement", "each index once", count, 3, WHITECAP_WITHOUT_REPLACEMENT,
                      is_permutation),
      sampled<double>(
          "dirichlet", means,
          [=](const Context& context, const Generator& generator, double* rows) {
            const Buffer<double> alpha(context, shares);
            generator.dirichlet(3, {alpha.data(), WHITECAP_TYPE_F64, 0}, WHITECAP_TYPE_F64, rows, count / 3);
          },
          has_means<double>(shares, 0.03)),
      sampled<std::int64_t>(
          "multinomial", means,
          [=](const Context& context, const Generator& generator, std::int64_t* rows) {
            const Buffer<double> trials(context, Values<double>{800});
            const Buffer<double> p(context, shares);
            generator.multinomial(3, {trials.data(), WHITECAP_TYPE_F64, 0}, {p.data(), WHITECAP_TYPE_F64, 0}, rows,
                                  count / 3);
          },
          has_means<std::int64_t>({100, 200, 500}, 1.1)),
      sampled<float>(
          "multivariate normal", means,
          [=](const Context& context, const Generator& generator, float* rows) {
            const Buffer<double> mean(context, shares);
            const Buffer<double> covariance(context, Values<double>{1, 0.5, 0, 0.5, 1, 0.25, 0, 0.25, 1});
            generator.multivariate_normal(
                {3, mean.data(), WHITECAP_TYPE_F64, covariance.data(), WHITECAP_TYPE_F64, 1e-8}, WHITECAP_TYPE_F32,
                rows, count / 3);
          },
          has_means<float>(shares, 0.08)),
  };
}

}  // namespace whitecap::cli

// Generators against known words, against the CPU, and against their distribution's moments.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iomanip>
#include <numbers>
#include <sstream>

#include "clients/cli/array.hpp"
#include "clients/cli/self_test.hpp"
#include "clients/cli/storage.hpp"

namespace whitecap::cli {
namespace {

/// A prime, so that the last block of a fill is ragged.
constexpr std::size_t sample_size = 100003;

std::vector<std::byte> draw(const Context& context, const whitecap_generator_state& state,
                            const whitecap_distribution& distribution, std::size_t count) {
  const Buffer<std::byte> values(context, count * whitecap_element_bytes(&distribution));
  Generator(context, state).fill(distribution, values.data(), static_cast<std::int64_t>(count));
  return values.download();
}

Check known_words(const std::string& name, const whitecap_generator_state& state,
                  const std::vector<std::uint32_t>& expected) {
  return {name, [=](const Context& context) {
            const std::vector<std::byte> bytes =
                draw(context, state, whitecap_bits(WHITECAP_TYPE_U32), expected.size());
            std::vector<std::uint32_t> words;
            std::ostringstream detail;
            for (std::size_t i = 0; i < bytes.size(); i += 4) {
              words.push_back(load<std::uint32_t>(&bytes[i]));
              detail << std::hex << std::setfill('0') << std::setw(8) << words.back() << ' ';
            }
            return Outcome{words == expected, detail.str()};
          }};
}

/// A distribution, and the moments of each number that it gives. Without a variance, `mean` is the median.
struct Law {
  whitecap_distribution distribution;
  double mean;
  double variance;
  std::string remark{};
  whitecap_engine engine = WHITECAP_PHILOX;
  double other = 0;  ///< If not 0, the first parameter is an array, and every second element's has this value.
};

std::vector<std::byte> sample(const Context& context, const Law& law) {
  const whitecap_generator_state state = {.engine = law.engine, .seed = 7, .stream = 3, .offset = 5};
  if (law.other == 0) return draw(context, state, law.distribution, sample_size);
  std::vector<double> parameters(sample_size);
  for (std::size_t i = 0; i < sample_size; ++i) parameters[i] = i % 2 == 0 ? law.distribution.a : law.other;
  const Buffer<double> on_device(context, parameters);
  return draw(context, state, whitecap_with_array(law.distribution, 0, on_device.data(), WHITECAP_TYPE_F64, nullptr),
              sample_size);
}

/// The device must give the CPU's bits, and those must have the law's moments, to five standard errors.
Outcome run(const Law& law, const Context& context) {
  const std::vector<std::byte> bytes = sample(context, law);
  const std::vector<double> values = numbers_of(bytes, law.distribution.type);
  if (const std::vector<std::byte> expected = sample(Context("cpu"), law); bytes != expected) {
    const std::size_t size = bytes.size() / values.size();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < bytes.size(); i += size)
      wrong += std::memcmp(&bytes[i], &expected[i], size) != 0 ? 1 : 0;
    return {false, std::to_string(wrong) + " of " + std::to_string(values.size()) + " values differ from the CPU's"};
  }

  const auto count = static_cast<double>(values.size());
  if (law.variance == 0) {
    const double below =
        static_cast<double>(std::ranges::count_if(values, [&](double x) { return x < law.mean; })) / count;
    return {std::abs(below - 0.5) < 2.5 / std::sqrt(count), std::to_string(below) + " below the median"};
  }
  double mean = 0;
  double variance = 0;
  double fourth_moment = 0;
  for (const double value : values) {
    const double square = (value - law.mean) * (value - law.mean);
    mean += value / count;
    variance += square / count;
    fourth_moment += square * square / count;
  }
  std::ostringstream detail;
  detail << std::setprecision(4) << "mean " << mean << ", variance " << variance;
  return {std::abs(mean - law.mean) < 5 * std::sqrt(law.variance / count) &&
              std::abs(variance - law.variance) < 5 * std::sqrt(fourth_moment / count),
          detail.str()};
}

/// Every distribution, with parameters that reach each of its algorithms.
std::vector<Law> laws() {
  using std::numbers::pi;
  std::vector<Law> all = {
      {whitecap_bits(WHITECAP_TYPE_U8), 127.5, (0x1p16 - 1) / 12},
      {whitecap_bits(WHITECAP_TYPE_U64), 0x1p63, 0x1p128 / 12},
      {whitecap_integers(WHITECAP_TYPE_I32, -2, 3), 0.5, 35.0 / 12},
      {whitecap_integers(WHITECAP_TYPE_I64, 1, 3LL << 61), 0x3p60, 0x9p122 / 12},
      {whitecap_integers_below(WHITECAP_TYPE_U32, 0, 3LL << 30), 0x3p29, 0x9p60 / 12},
      {whitecap_bernoulli(WHITECAP_TYPE_U8, 0.25), 0.25, 0.1875},
      {whitecap_poisson(WHITECAP_TYPE_I32, 3), 3, 3},
      {whitecap_poisson(WHITECAP_TYPE_I64, 5000), 5000, 5000},
      {whitecap_poisson(WHITECAP_TYPE_I32, 2), 26, 26 + 24 * 24, " by array", WHITECAP_PHILOX, 50},
      {whitecap_gamma(WHITECAP_TYPE_F32, 0.5, 1), 2.5, 2.5 + 4, " by array", WHITECAP_PHILOX, 4.5},
      {whitecap_binomial(WHITECAP_TYPE_I32, 10, 0.25), 2.5, 1.875},
      {whitecap_binomial(WHITECAP_TYPE_I64, 4000, 0.75), 3000, 750},
      {whitecap_geometric(WHITECAP_TYPE_I32, 0.25), 4, 12},
      {whitecap_negative_binomial(WHITECAP_TYPE_I64, 2.5, 0.25), 7.5, 30},
      {whitecap_normal(WHITECAP_TYPE_F16, 0, 1), 0, 1},
      {whitecap_normal(WHITECAP_TYPE_BF16, 0, 1), 0, 1},
      {whitecap_normal(WHITECAP_TYPE_F32, 0, 1), 0, 1, "", WHITECAP_XORWOW},
      {whitecap_normal(WHITECAP_TYPE_F64, 0, 1), 0, 1, "", WHITECAP_MRG32K3A},
  };
  for (const whitecap_type type : {WHITECAP_TYPE_F32, WHITECAP_TYPE_F64}) {
    all.insert(all.end(), {
                              {whitecap_uniform(type, 2, 8, WHITECAP_CLOSED_OPEN), 5, 3},
                              {whitecap_normal(type, -3, 2), -3, 4},
                              {whitecap_complex_normal(type, 2), 0, 2},
                              {whitecap_log_normal(type, 0, 0.5), std::exp(0.125), std::expm1(0.25) * std::exp(0.25)},
                              {whitecap_exponential(type, 2), 2, 4},
                              {whitecap_gamma(type, 0.5, 2), 1, 2, " shape 0.5"},
                              {whitecap_gamma(type, 3, 2), 6, 12, " shape 3"},
                              {whitecap_chi_squared(type, 5), 5, 10},
                              {whitecap_cauchy(type, 3, 2), 3, 0},
                              {whitecap_gumbel(type, 3, 2), 3 + 2 * std::numbers::egamma, 4 * pi * pi / 6},
                              {whitecap_laplace(type, 3, 2), 3, 8},
                              {whitecap_logistic(type, 3, 2), 3, 4 * pi * pi / 3},
                              {whitecap_pareto(type, 2), std::numbers::sqrt2 - 1, 0},
                              {whitecap_power(type, 2), 2.0 / 3, 1.0 / 18},
                              {whitecap_rayleigh(type, 2), std::sqrt(2 * pi), 8 - 2 * pi},
                              {whitecap_triangular(type, 0, 3, 4), 7.0 / 3, 13.0 / 18},
                              {whitecap_weibull(type, 2), std::sqrt(pi) / 2, 1 - pi / 4},
                              {whitecap_beta(type, 0.5, 1.5), 0.25, 0.0625},
                              {whitecap_student_t(type, 12), 0, 1.2},
                              {whitecap_fisher_f(type, 2, 4), 2 * (std::numbers::sqrt2 - 1), 0},
                          });
  }
  return all;
}

}  // namespace

std::vector<Check> generator_checks() {
  std::vector<Check> checks = {
      known_words("philox as Random123", {}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}),
      known_words("xorwow", {WHITECAP_XORWOW}, {0x35bcb7d0, 0xb4f5e83c, 0xdd0d7c08, 0x3275b3cd}),
      known_words("mrg32k3a", {WHITECAP_MRG32K3A}, {0x6e5d92af, 0x66bd706d, 0xae48c474, 0x5b55ef59}),
      known_words("philox as cuRAND", {WHITECAP_PHILOX, WHITECAP_ORDERING_CURAND, 1234},
                  {0x2090b348, 0xda7cf0ab, 0x4401906f, 0xcbca470e}),
      known_words("xorwow as cuRAND", {WHITECAP_XORWOW, WHITECAP_ORDERING_CURAND, 1234},
                  {0x253d5e15, 0xd1f7605a, 0x8ce6f6f8, 0x4b79ff67}),
      known_words("mrg32k3a as cuRAND", {WHITECAP_MRG32K3A, WHITECAP_ORDERING_CURAND, 1234},
                  {0xc96891f0, 0x26f0d612, 0xef269080, 0xfc8fa50e}),
  };
  for (const Law& law : laws()) {
    std::string kind = whitecap_distribution_name(law.distribution.kind);
    std::ranges::replace(kind, '_', '-');
    checks.push_back(
        {clients::engine_name(law.engine) + " " + kind + " " + type_name(law.distribution.type) + law.remark,
         [law](const Context& context) { return run(law, context); }});
  }
  return checks;
}

}  // namespace whitecap::cli

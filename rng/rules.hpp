// Every distribution that a fill can draw: its names, the checks of its parameters, and how it is made from them.
// Single numbers on the host and arrays in a kernel go through the same rule. Host and device code.
#pragma once

#include "rng/origin.hpp"
#include "rng/parameters.hpp"
#include "whitecap/device/counts.hpp"
#include "whitecap/device/quantiles.hpp"
#include "whitecap/device/ratios.hpp"

namespace whitecap::rng {

/// The types that a distribution's values can have. Counts are integers of 32 or 64 bits.
enum class Family : u8 { real, integer, count, any };

struct ParameterName {
  const char* name;
  const char* phrase;  ///< In a message.
  bool has_default;
  double by_default;
};

struct About {
  const char* name;
  const char* spelling;  ///< Of the template that `make` returns.
  Family family;
  ParameterName parameters[max_parameters];
};

namespace names {
constexpr ParameterName low{"low", "the lower bound", true, 0};
constexpr ParameterName high{"high", "the upper bound", true, 1};
constexpr ParameterName mean{"mean", "the mean", true, 0};
constexpr ParameterName sigma{"sigma", "sigma", true, 1};
constexpr ParameterName location{"location", "the location", true, 0};
constexpr ParameterName scale{"scale", "the scale", true, 1};
constexpr ParameterName shape{"shape", "the shape"};
constexpr ParameterName p{"p", "the probability", true, 0.5};
constexpr ParameterName df{"df", "df"};
constexpr ParameterName n{"n", "n"};
}  // namespace names

/// What a rule has unless it says otherwise.
struct Rule {
  using Law = void;                     ///< That of a distribution which is a Drawn.
  static constexpr int parts = 1;       ///< The values in an element.
  static constexpr bool whole = false;  ///< Whether the parameters are integers' bounds.
};

/// For a constructor that takes these real parameters as they are.
template <template <typename> class Made, int... Index>
struct Makes : Rule {
  template <typename T>
  static WHITECAP_RNG_INLINE Made<T> make([[maybe_unused]] const Parameters& given) {
    return Made<T>(given.real[Index]...);
  }
};

template <typename TheLaw, int... Index>
struct Follows : Rule {
  using Law = TheLaw;

  static WHITECAP_RNG_INLINE Law law(const Parameters& given) { return Law(given.real[Index]...); }

  template <typename T>
  static WHITECAP_RNG_INLINE Drawn<T, Law> make(const Parameters& given) {
    return Drawn<T, Law>(law(given));
  }
};

struct BitsRule : Makes<Bits> {
  static constexpr About about{"bits", "Bits", Family::integer};
  static WHITECAP_RNG_INLINE void check(Checks& /*checks*/) {}
};

/// `Excluded` is 1 if the upper bound is not in the range.
template <int Excluded>
struct RangeRule : Rule {
  static constexpr bool whole = true;
  static constexpr About about{Excluded == 1 ? "integers_below" : "integers",
                               "Integers",
                               Family::integer,
                               {names::low, {"high", "the upper bound"}}};

  static WHITECAP_RNG_INLINE void check(Checks& checks) {
    const Parameters& given = checks.given;
    const auto below_zero = [&](int which) { return !given.is_unsigned[which] && given.whole[which] < 0; };
    const auto fits = [&](int which, u64 slack) {
      const u64 most = ~u64{0} >> (64 - 8 * bytes_of(given.type) + (given.type >= Type::i8 ? 1 : 0));
      const auto bits = static_cast<u64>(given.whole[which]);
      return below_zero(which) ? given.type >= Type::i8 && ~bits <= most : bits <= most || bits - slack == most;
    };
    checks.require(fits(0, 0), "the bound {0} does not fit in {type}");
    checks.require(fits(1, Excluded), "the bound {1} does not fit in {type}");
    const auto low = static_cast<u64>(given.whole[0]);
    const auto high = static_cast<u64>(given.whole[1]);
    checks.require(below_zero(0) != below_zero(1) ? below_zero(0) : low < high || (low == high && Excluded == 0),
                   "the range from {0} to {1} is empty");
  }

  template <typename T>
  static WHITECAP_RNG_INLINE Integers<T> make(const Parameters& given) {
    return Integers<T>(static_cast<T>(given.whole[0]), static_cast<T>(static_cast<u64>(given.whole[1]) - Excluded));
  }
};

struct UniformRule : Rule {
  static constexpr About about{"uniform", "Uniform", Family::real, {names::low, names::high}};

  static WHITECAP_RNG_INLINE void check(Checks& checks) {
    const Parameters& given = checks.given;
    checks.finite(0);
    checks.finite(1);
    checks.require(given.real[1] - given.real[0] <= largest_of(given.type == Type::f64 ? Type::f64 : Type::f32),
                   "the range from {0} to {1} is too wide for {type}");
    if (!checks.passed) return;
    const bool empty = given.type == Type::f64   ? make<double>(given).empty()
                       : given.type == Type::f32 ? make<float>(given).empty()
                       : given.type == Type::f16 ? make<Half>(given).empty()
                                                 : make<BFloat16>(given).empty();
    checks.require(given.real[0] <= given.real[1] && !empty, "the range from {0} to {1} is empty in {type}");
  }

  template <typename T>
  static WHITECAP_RNG_INLINE Uniform<T> make(const Parameters& given) {
    return Uniform<T>(given.real[0], given.real[1], static_cast<Interval>(given.interval));
  }
};

WHITECAP_RNG_INLINE void check_location_and_scale(Checks& checks) {
  checks.finite(0);
  checks.size(1);
}

struct NormalRule : Makes<Normal, 0, 1> {
  static constexpr About about{"normal", "Normal", Family::real, {names::mean, names::sigma}};

  static WHITECAP_RNG_INLINE void check(Checks& checks) {
    check_location_and_scale(checks);
    const double mean = checks.given.real[0];
    checks.require(fused(9.2, checks.given.real[1], larger(mean, -mean)) <= largest_of(checks.given.type),
                   "normal values with mean {0} and sigma {1} can overflow {type}: they reach 9.2 sigma");
  }
};

struct ComplexNormalRule : Rule {
  static constexpr About about{"complex_normal", "Normal", Family::real, {names::sigma}};
  static constexpr int parts = 2;
  static constexpr double root_of_half = 0x1.6a09e667f3bcdp-1;

  static WHITECAP_RNG_INLINE void check(Checks& checks) {
    checks.size(0);
    checks.require(checks.given.real[0] * root_of_half * 9.2 <= largest_of(checks.given.type),
                   "complex normal values with sigma {0} can overflow {type}: their parts reach 6.5 sigma");
  }

  template <typename T>
  static WHITECAP_RNG_INLINE Normal<T> make(const Parameters& given) {
    return Normal<T>(0, given.real[0] * root_of_half);
  }
};

struct LogNormalRule : Makes<LogNormal, 0, 1> {
  static constexpr About about{"log_normal", "LogNormal", Family::real, {names::mean, names::sigma}};
  static WHITECAP_RNG_INLINE void check(Checks& checks) { check_location_and_scale(checks); }
};

struct ExponentialRule : Makes<Exponential, 0> {
  static constexpr About about{"exponential", "Exponential", Family::real, {names::scale}};
  static WHITECAP_RNG_INLINE void check(Checks& checks) { checks.size(0); }
};

struct BernoulliRule : Rule {
  static constexpr About about{"bernoulli", "Bernoulli", Family::any, {names::p}};
  static WHITECAP_RNG_INLINE void check(Checks& checks) { checks.probability(0); }

  /// T holds only the bits, so a real type's 1 is given by its own.
  template <typename T>
  static WHITECAP_RNG_INLINE Bernoulli<T> make(const Parameters& given) {
    const u64 one = given.type == Type::f64    ? u64{0x3ff} << 52
                    : given.type == Type::f32  ? 0x3f800000
                    : given.type == Type::f16  ? 0x3c00
                    : given.type == Type::bf16 ? 0x3f80
                                               : 1;
    return Bernoulli<T>(given.real[0], static_cast<T>(one));
  }
};

struct GammaRule : Makes<Gamma, 0, 1> {
  static constexpr About about{"gamma", "Gamma", Family::real, {names::shape, names::scale}};

  static WHITECAP_RNG_INLINE void check(Checks& checks) {
    checks.shape(0);
    checks.size(1);
  }
};

struct PoissonRule : Makes<Poisson, 0> {
  static constexpr About about{"poisson", "Poisson", Family::count, {{"lambda", "lambda", true, 1}}};
  static WHITECAP_RNG_INLINE void check(Checks& checks) { checks.within(0, 0, 1e9, "from 0 to 1e9"); }
};

struct ChiSquaredRule : Rule {
  static constexpr About about{"chi_squared", "Gamma", Family::real, {names::df}};
  static WHITECAP_RNG_INLINE void check(Checks& checks) { checks.positive(0); }

  template <typename T>
  static WHITECAP_RNG_INLINE Gamma<T> make(const Parameters& given) {
    return Gamma<T>(given.real[0] / 2, 2);
  }
};

template <typename Law>
struct LocatedRule : Follows<Law, 0, 1> {
  static WHITECAP_RNG_INLINE void check(Checks& checks) { check_location_and_scale(checks); }
};

struct CauchyRule : LocatedRule<CauchyLaw> {
  static constexpr About about{"cauchy", "Cauchy", Family::real, {names::location, names::scale}};
};

struct GumbelRule : LocatedRule<GumbelLaw> {
  static constexpr About about{"gumbel", "Gumbel", Family::real, {names::location, names::scale}};
};

struct LaplaceRule : LocatedRule<LaplaceLaw> {
  static constexpr About about{"laplace", "Laplace", Family::real, {names::location, names::scale}};
};

struct LogisticRule : LocatedRule<LogisticLaw> {
  static constexpr About about{"logistic", "Logistic", Family::real, {names::location, names::scale}};
};

struct ParetoRule : Follows<ParetoLaw, 0> {
  static constexpr About about{"pareto", "Pareto", Family::real, {names::shape}};
  static WHITECAP_RNG_INLINE void check(Checks& checks) { checks.positive(0); }
};

struct PowerRule : Follows<PowerLaw, 0> {
  static constexpr About about{"power", "Power", Family::real, {names::shape}};
  static WHITECAP_RNG_INLINE void check(Checks& checks) { checks.positive(0); }
};

struct RayleighRule : Follows<RayleighLaw, 0> {
  static constexpr About about{"rayleigh", "Rayleigh", Family::real, {names::scale}};
  static WHITECAP_RNG_INLINE void check(Checks& checks) { checks.size(0); }
};

struct TriangularRule : Follows<TriangularLaw, 0, 1, 2> {
  static constexpr About about{
      "triangular", "Triangular", Family::real, {{"left", "left"}, {"mode", "the mode"}, {"right", "right"}}};

  static WHITECAP_RNG_INLINE void check(Checks& checks) {
    const double width = checks.given.real[2] - checks.given.real[0];
    checks.finite(0);
    checks.finite(2);
    checks.require(width > 0, 2, "more than left, which is {0}");
    checks.require(width <= largest_of(Type::f64), "the range from {0} to {2} is too wide for {type}");
    checks.within(1, checks.given.real[0], checks.given.real[2], "from {0} to {2}");
  }
};

struct WeibullRule : Follows<WeibullLaw, 0> {
  static constexpr About about{"weibull", "Weibull", Family::real, {names::shape}};
  static WHITECAP_RNG_INLINE void check(Checks& checks) { checks.shape(0); }
};

template <typename Law, int... Index>
struct RatioRule : Follows<Law, Index...> {
  static WHITECAP_RNG_INLINE void check(Checks& checks) { (checks.ratio_shape(Index), ...); }
};

struct BetaRule : RatioRule<BetaLaw, 0, 1> {
  static constexpr About about{"beta", "Beta", Family::real, {{"a", "a"}, {"b", "b"}}};
};

struct StudentTRule : RatioRule<StudentTLaw, 0> {
  static constexpr About about{"student_t", "StudentT", Family::real, {names::df}};
};

struct FisherFRule : RatioRule<FisherFLaw, 0, 1> {
  static constexpr About about{"fisher_f", "FisherF", Family::real, {{"dfnum", "dfnum"}, {"dfden", "dfden"}}};
};

WHITECAP_RNG_INLINE bool counts_trials(double n) { return n >= 0 && n <= 0x1p53 && n == rounded_down(n); }

struct BinomialRule : Follows<BinomialLaw, 0, 1> {
  static constexpr About about{"binomial", "Binomial", Family::count, {names::n, names::p}};

  static WHITECAP_RNG_INLINE void check(Checks& checks) {
    checks.require(counts_trials(checks.given.real[0]), 0, "a whole number from 0 to 2^53");
    checks.within(0, 0, largest_of(checks.given.type), "within the range of {type}");
    checks.probability(1);
  }
};

struct GeometricRule : Follows<GeometricLaw, 0> {
  static constexpr About about{"geometric", "Geometric", Family::count, {names::p}};

  static WHITECAP_RNG_INLINE void check(Checks& checks) {
    const double p = checks.given.real[0];
    checks.require(p > 0 && p <= 1, 0, "more than 0, and at most 1");
    checks.require(p * largest_of(checks.given.type) >= 46,
                   "geometric counts with probability {0} can overflow {type}: they reach 46 times their mean");
  }
};

struct NegativeBinomialRule : Follows<NegativeBinomialLaw, 0, 1> {
  static constexpr About about{"negative_binomial", "NegativeBinomial", Family::count, {names::n, names::p}};

  static WHITECAP_RNG_INLINE void check(Checks& checks) {
    const double n = checks.given.real[0];
    const double p = checks.given.real[1];
    checks.positive(0);
    checks.require(p > 0 && p <= 1, 1, "more than 0, and at most 1");
    // Less than 2^-64 of the gamma distribution lies beyond this.
    checks.require(fused(10.0, square_root(n + 1), n + 45) * (1 - p) <= 1e9 * p,
                   "negative binomial counts with n {0} and probability {1} can pass 1e9");
  }
};

/// In whitecap_distribution_kind's order.
using Rules = List<BitsRule, RangeRule<0>, UniformRule, NormalRule, ComplexNormalRule, LogNormalRule, ExponentialRule,
                   BernoulliRule, GammaRule, PoissonRule, RangeRule<1>, ChiSquaredRule, CauchyRule, GumbelRule,
                   LaplaceRule, LogisticRule, ParetoRule, PowerRule, RayleighRule, TriangularRule, WeibullRule,
                   BetaRule, StudentTRule, FisherFRule, BinomialRule, GeometricRule, NegativeBinomialRule>;

template <typename... Each>
WHITECAP_RNG_INLINE void check_kind(List<Each...> /*rules*/, int kind, Checks& checks) {
  ((kind-- == 0 ? Each::check(checks) : void()), ...);
}

}  // namespace whitecap::rng

// Checks each distribution's parameters, and instantiates it for the type asked for.
#include "rng/sampler.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <stdexcept>

#include "rng/engines.hpp"
#include "rng/poisson_table.hpp"

namespace whitecap::rng {
namespace {

struct TypeFacts {
  const char* name;
  int bytes;
  double largest;  ///< Of a floating-point type; else 0.
  u64 one;         ///< The bits of 1.
};

constexpr std::array<TypeFacts, 12> types{{{"f32", 4, std::numeric_limits<float>::max(), 0x3f800000},
                                           {"f64", 8, std::numeric_limits<double>::max(), 0x3ffULL << 52},
                                           {"f16", 2, 65504, 0x3c00},
                                           {"bf16", 2, 0x1.fep127, 0x3f80},
                                           {"u8", 1, 0, 1},
                                           {"u16", 2, 0, 1},
                                           {"u32", 4, 0, 1},
                                           {"u64", 8, 0, 1},
                                           {"i8", 1, 0, 1},
                                           {"i16", 2, 0, 1},
                                           {"i32", 4, 0, 1},
                                           {"i64", 8, 0, 1}}};

std::string text(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

void require(bool holds, const std::string& name, double value, const char* demand) {
  if (!holds) throw std::invalid_argument(name + " is " + text(value) + ", but must be " + demand);
}

template <typename AnyDistribution>
void convert(const Sampler& sampler, const u32* words, Site site, const Piece& piece, i64 stride, void* output) {
  with_hardware_fma([&] {
    struct Bytes {
      std::byte at[sizeof(AnyDistribution)];
    } bytes;
    std::memcpy(&bytes, sampler.object.data(), sizeof bytes);
    const auto distribution = std::bit_cast<AnyDistribution>(bytes);
    auto* value = static_cast<typename AnyDistribution::Value*>(output) + piece.address;
    for (u64 i = 0; i < piece.length; ++i, site.offset += AnyDistribution::words) {
      value[static_cast<i64>(i) * stride] =
          distribution_at(distribution, piece.element + i)(input_of<AnyDistribution>(words, i), site);
    }
  });
}

/// One call's distribution, with what its type allows.
class Request {
 public:
  explicit Request(const whitecap_distribution& distribution) : given_(distribution) {
    const int type = distribution.type;
    require(type >= 0 && type < static_cast<int>(types.size()), "the type", type, "a whitecap_type");
    facts_ = types.at(type);
  }

  [[nodiscard]] Sampler sampler() const {
    const double a = given_.a;
    const double b = given_.b;
    switch (given_.kind) {
      case WHITECAP_BITS:
        require_integer("raw bits");
        return as_unsigned("Bits", []<typename T>() { return Bits<T>(); });
      case WHITECAP_INTEGERS:
        return integers();
      case WHITECAP_UNIFORM:
        return uniform(a, b);
      case WHITECAP_NORMAL:
        return normal(a, b);
      case WHITECAP_COMPLEX_NORMAL: {
        require_real("complex normal values");
        require_size("sigma", a);
        Sampler pairs = normal(0, a * (std::numbers::sqrt2 / 2));
        pairs.parts = 2;
        return pairs;
      }
      case WHITECAP_LOG_NORMAL:
        require_real("log-normal values");
        require_finite("the mean", a);
        require_size("sigma", b);
        return as_real("LogNormal", [&]<typename T>() { return LogNormal<T>(a, b); });
      case WHITECAP_EXPONENTIAL:
        require_real("exponential values");
        require_size("the scale", a);
        return as_real("Exponential", [&]<typename T>() { return Exponential<T>(a); });
      case WHITECAP_BERNOULLI:
        require(a >= 0 && a <= 1, "the probability", a, "from 0 to 1");
        return as_unsigned("Bernoulli", [&]<typename T>() { return Bernoulli<T>(a, static_cast<T>(facts_.one)); });
      case WHITECAP_GAMMA:
        require_real("gamma values");
        require(a >= 0 && a <= 1e300, "the shape", a, "from 0 to 1e300");
        require_size("the scale", b);
        return as_real("Gamma", [&]<typename T>() { return Gamma<T>(a, b); });
      case WHITECAP_POISSON:
      case WHITECAP_POISSON_EACH:
        return poisson(a);
      default:
        throw std::invalid_argument("the distribution's kind is " + std::to_string(given_.kind) +
                                    ", but must be a whitecap_distribution_kind");
    }
  }

 private:
  [[nodiscard]] Sampler integers() const {
    require_integer("integers in a range");
    const bool is_signed = given_.type >= WHITECAP_TYPE_I8;
    const int unused = 64 - 8 * facts_.bytes;
    const auto show = [&](i64 bound) {
      return given_.type == WHITECAP_TYPE_U64 ? std::to_string(static_cast<u64>(bound)) : std::to_string(bound);
    };
    for (const i64 bound : {given_.low, given_.high}) {
      const u64 raised = static_cast<u64>(bound) << unused;
      if (bound != (is_signed ? static_cast<i64>(raised) >> unused : static_cast<i64>(raised >> unused))) {
        throw std::invalid_argument("the bound " + show(bound) + " does not fit in " + facts_.name);
      }
    }
    if (is_signed ? given_.low > given_.high : static_cast<u64>(given_.low) > static_cast<u64>(given_.high)) {
      throw std::invalid_argument("the range from " + show(given_.low) + " to " + show(given_.high) + " is empty");
    }
    return as_unsigned(
        "Integers", [&]<typename T>() { return Integers<T>(static_cast<T>(given_.low), static_cast<T>(given_.high)); });
  }

  [[nodiscard]] Sampler uniform(double low, double high) const {
    require_real("uniform values");
    require_finite("the lower bound", low);
    require_finite("the upper bound", high);
    const int interval = given_.interval;
    require(interval >= 0 && interval <= WHITECAP_OPEN, "the interval", interval, "a whitecap_interval");
    const auto range = [&] { return "the range from " + text(low) + " to " + text(high); };
    if (high - low > types.at(facts_.bytes == 8 ? WHITECAP_TYPE_F64 : WHITECAP_TYPE_F32).largest) {
      throw std::invalid_argument(range() + " is too wide for " + facts_.name);
    }
    return visit_real([&]<typename T>(const std::string& arguments) {
      const Uniform<T> values(low, high, static_cast<Interval>(interval));
      if (low >= high || values.empty()) throw std::invalid_argument(range() + " is empty in " + facts_.name);
      return values.is_grid() ? erase("Grid" + arguments, values.grid()) : erase("Uniform" + arguments, values);
    });
  }

  [[nodiscard]] Sampler normal(double mean, double sigma) const {
    require_real("normal values");
    require_finite("the mean", mean);
    require_size("sigma", sigma);
    if (std::abs(mean) + 9.2 * sigma > facts_.largest) {
      throw std::invalid_argument("normal values with mean " + text(mean) + " and sigma " + text(sigma) +
                                  " can overflow " + facts_.name + ": they reach 9.2 sigma");
    }
    return as_real("Normal", [&]<typename T>() { return Normal<T>(mean, sigma); });
  }

  [[nodiscard]] Sampler poisson(double lambda) const {
    require_type(facts_.largest == 0 && facts_.bytes >= 4, "Poisson counts", "a 32-bit or 64-bit integer type");
    const bool wide = facts_.bytes == 8;
    if (given_.kind == WHITECAP_POISSON) {
      check_lambda(lambda, "lambda");
      const std::string name = lambda < PoissonTable::most_mean ? "SmallPoisson" : "Poisson";
      return wide ? erase(name + "<u64>", Poisson<u64>(lambda)) : erase(name + "<u32>", Poisson<u32>(lambda));
    }
    const int type = given_.lambda_type;
    if (type != WHITECAP_TYPE_F32 && type != WHITECAP_TYPE_F64) {
      throw std::invalid_argument("an array of lambdas must be f32 or f64");
    }
    const Lambdas lambdas{given_.lambdas, type == WHITECAP_TYPE_F64};
    Sampler each = wide ? erase("PoissonEach<u64>", PoissonEach<u64>{{}, lambdas})
                        : erase("PoissonEach<u32>", PoissonEach<u32>{{}, lambdas});
    each.lambdas = lambdas;
    return each;
  }

  template <typename AnyDistribution>
  static Sampler erase(const std::string& type, const AnyDistribution& distribution) {
    Sampler sampler{type,
                    {},
                    convert<AnyDistribution>,
                    sizeof(typename AnyDistribution::Value),
                    AnyDistribution::words,
                    AnyDistribution::from_normal};
    static_assert(sizeof distribution <= sizeof sampler.object);
    std::memcpy(sampler.object.data(), &distribution, sizeof distribution);
    return sampler;
  }

  /// Calls `visitor` with the floating-point type, and with that type as device code's template argument.
  template <typename Visitor>
  Sampler visit_real(const Visitor& visitor) const {
    if (given_.type == WHITECAP_TYPE_F16) return visitor.template operator()<Half>("<Half>");
    if (given_.type == WHITECAP_TYPE_BF16) return visitor.template operator()<BFloat16>("<BFloat16>");
    if (given_.type == WHITECAP_TYPE_F32) return visitor.template operator()<float>("<float>");
    return visitor.template operator()<double>("<double>");
  }

  template <typename Make>
  Sampler as_real(const std::string& name, const Make& make) const {
    return visit_real(
        [&]<typename T>(const char* arguments) { return erase(name + arguments, make.template operator()<T>()); });
  }

  /// A type is drawn as the unsigned one of its size wherever only its bits matter.
  template <typename Make>
  Sampler as_unsigned(const std::string& name, const Make& make) const {
    const std::string type = name + "<u" + std::to_string(8 * facts_.bytes) + ">";
    if (facts_.bytes == 1) return erase(type, make.template operator()<u8>());
    if (facts_.bytes == 2) return erase(type, make.template operator()<u16>());
    if (facts_.bytes == 4) return erase(type, make.template operator()<u32>());
    return erase(type, make.template operator()<u64>());
  }

  void require_type(bool holds, const char* values, const char* demand) const {
    if (!holds) throw std::invalid_argument(std::string(values) + " need " + demand + ", not " + facts_.name);
  }
  void require_real(const char* values) const { require_type(facts_.largest > 0, values, "a floating-point type"); }
  void require_integer(const char* values) const { require_type(facts_.largest == 0, values, "an integer type"); }

  void require_finite(const char* name, double value) const {
    if (!(std::abs(value) <= facts_.largest)) {
      throw std::invalid_argument(name + (" is " + text(value)) + ", but must be finite in " + facts_.name);
    }
  }

  void require_size(const char* name, double value) const {
    require(value >= 0, name, value, "0 or more");
    require_finite(name, value);
  }

  whitecap_distribution given_;
  TypeFacts facts_{};
};

}  // namespace

Sampler make_sampler(const whitecap_distribution& distribution) { return Request(distribution).sampler(); }

std::size_t element_bytes(const whitecap_distribution& distribution) {
  const std::size_t type = distribution.type;
  const std::size_t parts = distribution.kind == WHITECAP_COMPLEX_NORMAL ? 2 : 1;
  return type < types.size() ? parts * types.at(type).bytes : 0;
}

void check_lambda(double lambda, const std::string& name) {
  require(Lambdas::valid(lambda), name, lambda, "from 0 to 1e9");
}

}  // namespace whitecap::rng

// Chooses each distribution's loop, for the type asked for and this processor.
#include "rng/cpu/values.hpp"

#include "rng/cpu/batches.hpp"
#include "rng/cpu/instructions.hpp"
#include "rng/cpu/ratios.hpp"
#include "rng/rules.hpp"
#include "rng/visit.hpp"

namespace whitecap::rng {
namespace {

constexpr u64 fewest_guessed = 16;

template <typename AnyRule, typename T>
void convert(const Parameters& parameters, const u32* words, const Site& site, u64 count, void* values) {
  batch(AnyRule::template make<T>(parameters), words, site, count, static_cast<T*>(values));
}

/// Gives doubles, from one word each or two.
template <typename AnyRule>
void follow(const Parameters& parameters, const u32* words, const Site& first, u64 count, void* values) {
  using Law = typename AnyRule::Law;
  const Law law = AnyRule::law(parameters);
  const bool wide = bytes_of(parameters.type) == 8;
  u64 all_bits[Law::closed_form ? cpu_run : 1];
  u64 doubts[cpu_run];
  bool guessed = false;
  if constexpr (requires(RatioRun run) { guess_ratios(law, run); }) {
    guessed = count >= fewest_guessed;
    if (guessed) guess_ratios(law, {words, wide ? 2 : 1, first, count, static_cast<double*>(values), doubts});
  }
  Site site = first;
  for (u64 i = 0; i < count; ++i, site.offset += wide ? 2 : 1) {
    if (guessed && doubts[i] == 0) continue;
    SideDraws side(site);
    const u64 bits = wide ? joined(words[2 * i], words[2 * i + 1]) : law_bits<Law>(words[i], side);
    if constexpr (Law::closed_form) {
      all_bits[i] = bits;
    } else {
      static_cast<double*>(values)[i] = law(bits, side);
    }
  }
  if constexpr (Law::closed_form) {
    SideDraws unused(first);
    for (u64 i = 0; i < count; ++i) static_cast<double*>(values)[i] = law(all_bits[i], unused);
  }
}

template <typename From, typename To>
void store(const void* values, u64 count, void* output, i64 stride) {
  for (i64 i = 0; i < static_cast<i64>(count); ++i) {
    const From value = static_cast<const From*>(values)[i];
    To& place = static_cast<To*>(output)[i * stride];
    if constexpr (std::is_same_v<From, To> || std::is_integral_v<To>) {
      place = static_cast<To>(value);
    } else {
      place = Format<To>::narrow(static_cast<RealOf<To>>(value));
    }
  }
}

template <typename From, typename To>
Converter converter(decltype(Converter::convert) function) {
  return {function, with_fma<store<From, To>>(), sizeof(From), std::is_same_v<From, To>};
}

template <typename AnyRule, typename T>
Converter converter_to() {
  if constexpr (requires { requires AnyRule::Law::closed_form; }) {
    return converter<double, T>(with_widest_vectors<follow<AnyRule>>());
  } else if constexpr (!std::is_void_v<typename AnyRule::Law>) {
    return converter<double, T>(with_fma<follow<AnyRule>>());
  } else if constexpr (sizeof(T) >= 4) {
    return converter<T, T>(with_widest_vectors<convert<AnyRule, T>>());
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<AnyRule, UniformRule>) {
    return converter<T, T>(with_fma<convert<AnyRule, T>>());
  } else {
    return converter<float, T>(with_widest_vectors<convert<AnyRule, float>>());
  }
}

template <typename AnyRule>
Converter converter_of(Type type) {
  const auto to = []<typename T>() { return converter_to<AnyRule, T>(); };
  if constexpr (AnyRule::about.family == Family::real) {
    return visit_real(type, to);
  } else if constexpr (AnyRule::about.family == Family::count) {
    return visit_count(type, to);
  } else {
    return visit_unsigned(type, to);
  }
}

constexpr auto converters = []<typename... Each>(List<Each...>) { return std::array{converter_of<Each>...}; }(Rules());

}  // namespace

Converter converter_for(const Sampler& sampler) { return converters.at(sampler.kind)(sampler.parameters.shared.type); }

}  // namespace whitecap::rng

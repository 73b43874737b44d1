// Finds a distribution's rule, words its checks as errors, and spells it for a kernel.
#include "rng/sampler.hpp"

#include <charconv>
#include <cmath>
#include <cstring>

#include "rng/each.hpp"
#include "rng/poisson_table.hpp"
#include "rng/visit.hpp"

namespace whitecap::rng {
namespace {

constexpr std::array type_names{"f32", "f64", "f16", "bf16", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64"};
constexpr std::array type_spellings{"float", "double", "Half", "BFloat16"};

static_assert(Rules::size == WHITECAP_NEGATIVE_BINOMIAL + 1);
static_assert(static_cast<int>(Type::i64) == WHITECAP_TYPE_I64);

template <typename Object>
DeviceDistribution erased(std::string spelling, const Object& object, bool from_normal, bool basic) {
  DeviceDistribution result{std::move(spelling), {}, from_normal, basic};
  static_assert(sizeof object <= sizeof result.object);
  std::memcpy(result.object.data(), &object, sizeof object);
  return result;
}

template <typename AnyDistribution>
DeviceDistribution basic(const char* name, const std::string& type, const AnyDistribution& distribution) {
  return erased(name + ("<" + type + ">"), distribution, AnyDistribution::from_normal, true);
}

/// Some parameters allow a kernel a quicker way to the same values.
template <typename AnyDistribution>
DeviceDistribution spelled(const char* name, const std::string& type, const AnyDistribution& distribution) {
  return basic(name, type, distribution);
}

template <typename T, typename Law>
DeviceDistribution spelled(const char* name, const std::string& type, const Drawn<T, Law>& drawn) {
  return erased(name + ("<" + type + ">"), drawn, false, false);
}

template <typename T>
DeviceDistribution spelled(const char* name, const std::string& type, const Uniform<T>& uniform) {
  return uniform.is_grid() ? basic("Grid", type, uniform.grid()) : basic(name, type, uniform);
}

/// In f64 the table's reads are the limit, and one instruction less gains nothing.
template <typename T>
DeviceDistribution spelled(const char* name, const std::string& type, const Normal<T>& normal) {
  return sizeof(T) < 8 && normal.is_standard() ? basic("StandardNormal", type, StandardNormal<T>())
                                               : basic(name, type, normal);
}

template <typename T>
DeviceDistribution spelled(const char* name, const std::string& type, const Poisson<T>& poisson) {
  return basic(poisson.lambda < PoissonTable::most_mean ? "SmallPoisson" : name, type, poisson);
}

template <typename AnyRule>
DeviceDistribution device_distribution(const Parameters& given, const std::string& type) {
  constexpr const About& about = AnyRule::about;
  const auto made = [&]<typename T>() { return spelled(about.spelling, type, AnyRule::template make<T>(given)); };
  if constexpr (about.family == Family::real) {
    return visit_real(given.type, made);
  } else if constexpr (about.family == Family::count) {
    return visit_count(given.type, made);
  } else {
    return visit_unsigned(given.type, made);
  }
}

struct Entry {
  const About* about;
  int parts;
  bool whole;
  void (*check)(Checks&);
  DeviceDistribution (*on_device)(const Parameters&, const std::string& type);
};

constexpr auto entries = []<typename... Each>(List<Each...>) {
  return std::array{Entry{&Each::about, Each::parts, Each::whole, Each::check, device_distribution<Each>}...};
}(Rules());

const Entry* find(int kind) { return kind >= 0 && kind < Rules::size ? &entries.at(kind) : nullptr; }

const ParameterName* find(int kind, int parameter) {
  if (find(kind) == nullptr || parameter < 0 || parameter >= max_parameters) return nullptr;
  const ParameterName& found = find(kind)->about->parameters[parameter];
  return found.name != nullptr ? &found : nullptr;
}

[[noreturn]] void refuse(const std::string& name, const std::string& value, const std::string& demand) {
  throw std::invalid_argument(name + " is " + value + ", but must be " + demand);
}

void replace(std::string& text, const std::string& mark, const std::string& value) {
  if (const std::size_t at = text.find(mark); at != std::string::npos) text.replace(at, mark.size(), value);
}

Numbers checked_array(int kind, int parameter, const whitecap_parameter_array& array) {
  const About& about = *find(kind)->about;
  if (array.used < 0) throw std::invalid_argument("an array was given for a parameter that is not 0, 1 or 2");
  if (find(kind, parameter) == nullptr) {
    throw std::invalid_argument(std::string(about.name) + " has no parameter " + std::to_string(parameter));
  }
  const Type type = checked_type(array.type, "the type of a parameter's array");
  if (find(kind)->whole && is_real(type)) {
    throw std::invalid_argument(std::string("an array of bounds needs an integer type, not ") + name_of(type));
  }
  return {array.data, type};
}

/// `name`<the sampler's Form, `last`>. Each launch asks for it, so it allocates once.
std::string with_form(std::string_view name, const Sampler& sampler, std::string_view last) {
  std::string text;
  text.reserve(64);
  text.append(name).append("<Form<").append(std::to_string(sampler.kind));
  const auto add = [&](int type) { text.append(", ").append(std::to_string(type)); };
  add(static_cast<int>(sampler.parameters.shared.type));
  for (int i = 0; i < max_parameters; ++i)
    add(sampler.in_array.at(i) ? static_cast<int>(sampler.parameters.arrays[i].type) : -1);
  text.append(">, ").append(last).append(">");
  return text;
}

}  // namespace

Sampler::Sampler(const whitecap_distribution& distribution) : kind(distribution.kind) {
  const Type type = checked_type(distribution.type, "the type");
  const Entry* const entry = find(kind);
  if (entry == nullptr) refuse("the distribution's kind", std::to_string(kind), "a whitecap_distribution_kind");
  if (!takes_type(kind, distribution.type)) {
    constexpr std::array needs{"a floating-point type", "an integer type", "a 32-bit or 64-bit integer type"};
    throw std::invalid_argument(std::string("the distribution \"") + entry->about->name + "\" needs " +
                                needs.at(static_cast<int>(entry->about->family)) + ", not " + name_of(type));
  }
  const int interval = kind == WHITECAP_UNIFORM ? distribution.interval : 0;
  if (interval < 0 || interval > WHITECAP_OPEN) refuse("the interval", std::to_string(interval), "a whitecap_interval");
  value_bytes = bytes_of(type);
  words = value_bytes == 8 ? 2 : 1;
  parts = entry->parts;
  parameters.whole = entry->whole;
  parameters.shared = {{distribution.a, distribution.b, distribution.c},
                       {distribution.low, distribution.high},
                       {type == Type::u64, type == Type::u64},
                       static_cast<u8>(interval),
                       type};
  for (int i = 0; i < max_parameters; ++i) {
    if (distribution.arrays[i].used == 0) continue;
    varies = in_array.at(i) = true;
    parameters.arrays[i] = checked_array(kind, i, distribution.arrays[i]);
    if (entry->whole) parameters.shared.is_unsigned[i % 2] = parameters.arrays[i].type == Type::u64;
  }
  if (!varies) check(parameters.shared);
}

void Sampler::check(const Parameters& own, const std::string& where) const {
  Checks checks{own};
  find(kind)->check(checks);
  if (checks.passed) return;
  const auto value = [&](int i) {
    if (!parameters.whole || i == 2) return text_of(own.real[i]);
    return own.is_unsigned[i] ? std::to_string(static_cast<u64>(own.whole[i])) : std::to_string(own.whole[i]);
  };
  std::string demand = checks.demand;
  for (int i = 0; i < max_parameters; ++i) replace(demand, "{" + std::to_string(i) + "}", value(i));
  replace(demand, "{type}", name_of(own.type));
  if (checks.parameter == Checks::all_together) throw std::invalid_argument(where + demand);
  refuse(where + find(kind)->about->parameters[checks.parameter].phrase, value(checks.parameter), demand);
}

DeviceDistribution Sampler::on_device() const {
  const std::string type = find(kind)->about->family == Family::real
                               ? type_spellings.at(static_cast<int>(parameters.shared.type))
                               : "u" + std::to_string(8 * value_bytes);
  if (!varies) return find(kind)->on_device(parameters.shared, type);
  static_assert(sizeof(Each<AnyForm, double>) == sizeof parameters);  // It holds nothing else.
  return erased(with_form("Each", *this, type), parameters, false, false);
}

std::string Sampler::check_spelling(int rank) const {
  return with_form("BadParameters", *this, std::to_string(axes_for(rank)));
}

const char* distribution_name(int kind) { return find(kind) != nullptr ? find(kind)->about->name : nullptr; }

const char* parameter_name(int kind, int parameter) {
  const ParameterName* const found = find(kind, parameter);
  return found != nullptr ? found->name : nullptr;
}

double parameter_default(int kind, int parameter) {
  const ParameterName* const found = find(kind, parameter);
  return found != nullptr && found->has_default ? found->by_default : NAN;
}

bool takes_type(int kind, int type) {
  if (find(kind) == nullptr || type < 0 || type > WHITECAP_TYPE_I64) return false;
  const Family family = find(kind)->about->family;
  const auto known = static_cast<Type>(type);
  if (family == Family::any) return true;
  return is_real(known) == (family == Family::real) && (family != Family::count || bytes_of(known) >= 4);
}

std::size_t element_bytes(const whitecap_distribution& distribution) {
  const int type = distribution.type;
  if (type < 0 || type > WHITECAP_TYPE_I64) return 0;
  const Entry* const entry = find(distribution.kind);
  return std::size_t{1} * bytes_of(static_cast<Type>(type)) * (entry != nullptr ? entry->parts : 1);
}

Type checked_type(int type, const char* what) {
  if (type < 0 || type > WHITECAP_TYPE_I64) refuse(what, std::to_string(type), "a whitecap_type");
  return static_cast<Type>(type);
}

const char* name_of(Type type) { return type_names.at(static_cast<int>(type)); }

std::string text_of(double number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

}  // namespace whitecap::rng

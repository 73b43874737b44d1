// Targets as text: an architecture's name, and the sizes and limits in which one card differs from a typical one.
#include "library/device/target_text.hpp"

#include <array>
#include <bit>
#include <stdexcept>

#include "library/compile/compiler.hpp"
#include "library/support/text.hpp"

namespace whitecap::library {
namespace {

using kernels::Target;

constexpr int kib = 1024;

/// The three sizes that the text always has, in its units.
constexpr std::array<std::string_view, 3> sizes{"multiprocessors", "cache", "bandwidth"};
constexpr int largest_size = 1 << 16;

struct Limit {
  std::string_view key;
  int Target::*member;
  int least;
  int most;
  bool power_of_two = false;
};

constexpr std::array limits{
    Limit{"wave", &Target::wave, 8, 64, true},
    Limit{"threads", &Target::max_threads, 64, 1024},
    Limit{"shared", &Target::shared_bytes, 4 * kib, 256 * kib},
    Limit{"cluster", &Target::max_cluster, 1, 8, true},
    Limit{"multiprocessor_threads", &Target::multiprocessor_threads, 64, 8 * kib},
    Limit{"multiprocessor_shared", &Target::multiprocessor_shared_bytes, 4 * kib, 1024 * kib},
    Limit{"multiprocessor_registers", &Target::multiprocessor_registers, 32 * kib, 1024 * kib},
    Limit{"f64_slowdown", &Target::f64_slowdown, 1, 1024},
};

/// The number in "sm_N", else negative.
int nvidia_version(std::string_view name) { return name.starts_with("sm_") ? whole_number(name.substr(3)) : -1; }

bool is_architecture(std::string_view name) {
  const bool amd = name.starts_with("gfx") && (name.size() == 6 || name.size() == 7) &&
                   name.find_first_not_of("0123456789abcdef", 3) == std::string_view::npos;
  return amd || nvidia_version(name) >= 50 || name == spirv_architecture;
}

void apply(std::string_view setting, Target& target) {
  const auto [key, digits] = split(setting, '=');
  const int value = whole_number(digits);
  const auto require = [&](bool holds, const std::string& what) {
    if (!holds) throw std::invalid_argument("the target's \"" + std::string(setting) + "\" is not " + what);
  };
  for (const Limit& limit : limits) {
    if (limit.key != key) continue;
    require(value >= limit.least && value <= limit.most && (!limit.power_of_two || (value & (value - 1)) == 0),
            (limit.power_of_two ? "a power of two from " : "from ") + std::to_string(limit.least) + " to " +
                std::to_string(limit.most));
    target.*limit.member = value;
    require(target.max_cluster == 1 || nvidia_version(target.name) >= 90, "possible before sm_90");
    return;
  }
  std::string keys;
  for (const std::string_view size : sizes) keys += (keys.empty() ? "" : ", ") + std::string(size);
  for (const Limit& limit : limits) keys += ", " + std::string(limit.key);
  require(std::ranges::count(sizes, key) > 0, "KEY=N with one of the keys " + keys);
  require(value >= 1 && value <= largest_size, "from 1 to " + std::to_string(largest_size));
  if (key == "multiprocessors") target.multiprocessors = value;
  if (key == "cache") target.cache_bytes = std::int64_t{value} << 20;
  if (key == "bandwidth") target.bytes_per_cycle = value;
}

}  // namespace

Target typical_target(std::string_view name) {
  if (const std::optional<Target> known = kernels::find_target(name)) return *known;
  // HIP's register counts and memory clocks mean different things on different cards, so a modest card lends them.
  std::string nearest = name.starts_with("gfx") && name.size() == 6 ? "gfx906" : "gfx1030";
  if (const int version = nvidia_version(name); version > 0) {
    nearest = "sm_70";
    for (const std::string& other : kernels::target_names()) {
      if (nvidia_version(other) > nvidia_version(nearest) && nvidia_version(other) < version) nearest = other;
    }
  }
  Target target = *kernels::find_target(nearest);
  target.name = name;
  return target;
}

Target within_ranges(Target target) {
  for (const Limit& limit : limits) {
    int& value = target.*limit.member;
    value = std::clamp(value, limit.least, limit.most);
    if (limit.power_of_two) value = static_cast<int>(std::bit_floor(static_cast<unsigned>(value)));
  }
  target.multiprocessor_threads = std::max(target.multiprocessor_threads, target.max_threads);
  target.multiprocessor_shared_bytes = std::max(target.multiprocessor_shared_bytes, target.shared_bytes);
  target.multiprocessors = std::clamp(target.multiprocessors, 1, largest_size);
  target.cache_bytes = std::clamp<std::int64_t>(target.cache_bytes >> 20, 1, largest_size) << 20;
  target.bytes_per_cycle = std::clamp<double>(target.bytes_per_cycle, 1, largest_size);
  return target;
}

std::string target_text(const Target& target) {
  std::string text = target.name + ",multiprocessors=" + std::to_string(target.multiprocessors) +
                     ",cache=" + std::to_string(target.cache_bytes >> 20) +
                     ",bandwidth=" + std::to_string(static_cast<int>(target.bytes_per_cycle));
  const Target typical = typical_target(target.name);
  for (const Limit& limit : limits) {
    const int value = target.*limit.member;
    if (value != typical.*limit.member) text += "," + std::string(limit.key) + "=" + std::to_string(value);
  }
  return text;
}

Target target_from_text(std::string_view text) {
  const auto [name, settings] = split(text, ',');
  if (!kernels::find_target(name) && (settings.empty() || !is_architecture(name))) {
    std::string known;
    for (const std::string& other : kernels::target_names()) known += other + ", ";
    throw std::invalid_argument("there is no target \"" + std::string(name) + "\"; the targets are " + known +
                                "and whatever whitecap info prints for a card");
  }
  Target target = typical_target(name);
  if (settings.empty()) return target;
  for (std::string_view rest = settings; !rest.empty(); rest = split(rest, ',').second)
    apply(split(rest, ',').first, target);
  return within_ranges(target);
}

}  // namespace whitecap::library

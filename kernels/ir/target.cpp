// The known targets, with the limits that their vendors document and a typical card's size.
#include "kernels/ir/target.hpp"

#include <cstdlib>

namespace whitecap::kernels {
namespace {

constexpr int kib = 1024;

Target nvidia(const char* name, int shared_kib, int threads, int multiprocessors, int f64_slowdown,
              double bytes_per_cycle, int cache_mib, int max_cluster = 1) {
  // From sm_80 on, the driver keeps 1 KiB of each block's shared memory.
  const int reserved = shared_kib > 64 ? kib : 0;
  return {.name = name,
          .dialect = Dialect::cuda,
          .shared_bytes = shared_kib * kib - reserved,
          .max_cluster = max_cluster,
          .multiprocessors = multiprocessors,
          .multiprocessor_threads = threads,
          .multiprocessor_shared_bytes = shared_kib * kib,
          .f64_slowdown = f64_slowdown,
          .bytes_per_cycle = bytes_per_cycle,
          .cache_bytes = std::int64_t{cache_mib} << 20,
          .early_launch = std::atoi(name + 3) >= 90};
}

// On cards with waves of 32, a multiprocessor is a pair of compute units, as HIP counts them.
Target amd(const char* name, int wave, int register_kib, int multiprocessors, int f64_slowdown, double bytes_per_cycle,
           int cache_mib) {
  return {.name = name,
          .dialect = Dialect::hip,
          .wave = wave,
          .max_registers = 256,
          .multiprocessors = multiprocessors,
          .multiprocessor_shared_bytes = (wave == 64 ? 64 : 128) * kib,
          .multiprocessor_registers = register_kib * kib / 4,
          .f64_slowdown = f64_slowdown,
          .bytes_per_cycle = bytes_per_cycle,
          .cache_bytes = std::int64_t{cache_mib} << 20,
          .max_grid_threads = (std::int64_t{1} << 32) - 1};
}

const std::vector<Target>& known_targets() {
  static const std::vector<Target> targets{
      {.name = "cpu",
       .wave = 64,
       .max_threads = 256,
       .shared_bytes = 256 * kib,
       .multiprocessor_shared_bytes = 256 * kib},
      nvidia("sm_75", 64, 1024, 40, 32, 5, 4),
      nvidia("sm_80", 164, 2048, 108, 2, 11, 40),
      nvidia("sm_86", 100, 1536, 84, 64, 5, 6),
      nvidia("sm_89", 100, 1536, 128, 64, 3, 72),
      nvidia("sm_90", 228, 2048, 132, 2, 16, 50, 8),
      nvidia("sm_120", 100, 1536, 170, 64, 4, 96),
      amd("gfx906", 64, 256, 60, 2, 8, 4),
      amd("gfx90a", 64, 512, 104, 1, 8, 8),
      amd("gfx942", 64, 512, 304, 1, 7, 256),
      amd("gfx1030", 32, 512, 36, 16, 6, 128),
      amd("gfx1100", 32, 768, 48, 32, 7, 96),
      amd("gfx1201", 32, 768, 32, 32, 6, 64),
  };
  return targets;
}

}  // namespace

std::optional<Target> find_target(std::string_view name) {
  for (const Target& target : known_targets()) {
    if (target.name == name) return target;
  }
  return std::nullopt;
}

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Target& target : known_targets()) names.push_back(target.name);
  return names;
}

}  // namespace whitecap::kernels

// The known targets, with the limits that their vendors document and a typical card's size.
#include "kernels/ir/target.hpp"

#include <cstdlib>

namespace whitecap::kernels {
namespace {

constexpr int kib = 1024;
constexpr int portable_cluster = 8;

Target nvidia(const char* name, int shared_kib, int threads, int multiprocessors, int f64_slowdown,
              double bytes_per_cycle, int cache_mib) {
  // From sm_80 on, the driver keeps 1 KiB of each block's shared memory.
  const int version = std::atoi(name + 3);
  const int reserved = version >= 80 ? kib : 0;
  return {.name = name,
          .dialect = Dialect::cuda,
          .shared_bytes = shared_kib * kib - reserved,
          .max_cluster = version >= 90 ? portable_cluster : 1,
          .multiprocessors = multiprocessors,
          .multiprocessor_threads = threads,
          .multiprocessor_shared_bytes = shared_kib * kib,
          .f64_slowdown = f64_slowdown,
          .bytes_per_cycle = bytes_per_cycle,
          .cache_bytes = std::int64_t{cache_mib} << 20,
          .early_launch = version >= 90};
}

// On cards with waves of 32, a multiprocessor is a pair of compute units, as HIP counts them.
Target amd(const char* name, int wave, int register_kib, int multiprocessors, int f64_slowdown, double bytes_per_cycle,
           int cache_mib, int shared_kib = 64) {
  return {.name = name,
          .dialect = Dialect::hip,
          .wave = wave,
          .shared_bytes = shared_kib * kib,
          .max_registers = 256,
          .multiprocessors = multiprocessors,
          .multiprocessor_shared_bytes = (wave == 64 ? 1 : 2) * shared_kib * kib,
          .multiprocessor_registers = register_kib * kib / 4,
          .f64_slowdown = f64_slowdown,
          .bytes_per_cycle = bytes_per_cycle,
          .cache_bytes = std::int64_t{cache_mib} << 20,
          .max_grid_threads = (std::int64_t{1} << 32) - 1};
}

const std::vector<Target>& known_targets() {
  // Never destroyed, because other threads may be planning when the process exits.
  static const auto& targets = *new std::vector<Target>{
      {.name = "cpu",
       .wave = 64,
       .max_threads = 256,
       .shared_bytes = 256 * kib,
       .multiprocessor_shared_bytes = 256 * kib},
      nvidia("sm_70", 96, 2048, 80, 2, 6, 6),
      nvidia("sm_75", 64, 1024, 40, 32, 5, 4),
      nvidia("sm_80", 164, 2048, 108, 2, 11, 40),
      nvidia("sm_86", 100, 1536, 84, 64, 5, 6),
      nvidia("sm_87", 164, 1536, 16, 64, 8, 4),
      nvidia("sm_89", 100, 1536, 128, 64, 3, 72),
      nvidia("sm_90", 228, 2048, 132, 2, 16, 50),
      nvidia("sm_100", 228, 2048, 148, 2, 23, 126),
      nvidia("sm_103", 228, 2048, 148, 64, 23, 126),
      nvidia("sm_110", 228, 1536, 20, 64, 8, 32),
      nvidia("sm_120", 100, 1536, 170, 64, 4, 96),
      nvidia("sm_121", 100, 1536, 48, 64, 2, 24),
      amd("gfx906", 64, 256, 60, 2, 8, 4),
      amd("gfx908", 64, 256, 120, 2, 6, 8),
      amd("gfx90a", 64, 512, 104, 1, 8, 8),
      amd("gfx942", 64, 512, 304, 1, 7, 256),
      amd("gfx950", 64, 512, 256, 2, 11, 256, 160),
      amd("gfx1030", 32, 512, 36, 16, 6, 128),
      amd("gfx1100", 32, 768, 48, 32, 7, 96),
      amd("gfx1151", 32, 768, 20, 32, 4, 32),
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

// What the generator and the planner know about a device: data only.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace whitecap::kernels {

enum class Dialect : std::uint8_t { interpreter, cuda, hip };

struct Target {
  std::string name;  ///< The compiler's name for the architecture, or "cpu".
  Dialect dialect = Dialect::interpreter;
  int wave = 32;                                          ///< Threads that run in step.
  int max_threads = 1024;                                 ///< A block.
  int shared_bytes = 64 * 1024;                           ///< A block, opt-in tier included.
  int max_cluster = 1;                                    ///< Blocks.
  int max_registers = 255;                                ///< 32-bit registers a thread.
  int multiprocessors = 1;                                ///< Or compute units.
  int multiprocessor_threads = 2048;                      ///< Resident at once.
  int multiprocessor_shared_bytes = 64 * 1024;            ///< Among its resident blocks.
  int multiprocessor_registers = 64 * 1024;               ///< Among its resident threads.
  int f64_slowdown = 2;                                   ///< The time of an f64 operation over an f32 one's.
  double bytes_per_cycle = 16;                            ///< Memory bandwidth, a multiprocessor and clock cycle.
  std::int64_t cache_bytes = 32 << 20;                    ///< The last level.
  std::int64_t max_blocks = (std::int64_t{1} << 31) - 1;  ///< A launch.
  std::int64_t max_grid_threads = INT64_MAX;              ///< A launch.
  bool early_launch = false;                              ///< A kernel can be launched while its predecessor runs.

  /// The shared memory that each of `resident` blocks on one multiprocessor can have.
  [[nodiscard]] int shared_bytes_for(int resident) const {
    const int reserved = std::min(multiprocessor_shared_bytes - shared_bytes, 1024);
    return std::min(shared_bytes, multiprocessor_shared_bytes / resident - reserved);
  }

  bool operator==(const Target&) const = default;
};

/// The known target of that name: "cpu", "sm_90", "gfx942" and so on.
std::optional<Target> find_target(std::string_view name);

std::vector<std::string> target_names();

}  // namespace whitecap::kernels

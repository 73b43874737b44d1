// The cost model: how long a pass takes on a target, from what it demands of it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/ir/target.hpp"
#include "plan/cost/weights.hpp"

namespace whitecap::plan {

/// The registers that a thread can give to its elements on every target.
constexpr int most_words = 184;

/// A pass's loads, or its stores.
struct Traffic {
  double bytes = 0;        ///< A block.
  double run = 1024;       ///< A tile's contiguous bytes.
  double alignment = 128;  ///< Of the runs' ends, in bytes.
  double pages = 0;        ///< Of 2 MiB, that a block touches.
  double lines = 0;        ///< Cache lines that a block's accesses touch, each wave's counted apart.
  double sectors = 0;      ///< Likewise.
};

/// Counts are for one block, in instructions of whole waves.
struct Demand {
  double blocks = 1;
  int threads = 1;
  int cluster = 1;
  int resident = 1;  ///< Blocks a multiprocessor.
  bool f64 = false;
  bool mapped = false;     ///< A pipeline's.
  bool tabulated = false;  ///< It multiplies by a sequence, whose entries compilers load well ahead.
  int words = 0;           ///< The most registers that a thread needs for its elements.
  std::int64_t shared_bytes = 0;
  double instructions = 0;
  double arithmetic = 0;         ///< Those of them on real numbers.
  double mapping = 0;            ///< Those of them in Maps.
  double path = 0;               ///< The instructions of one thread.
  double shared_turns = 0;       ///< Cycles of shared memory.
  double table_turns = 0;        ///< Cycles of the first-level cache, for tables.
  double fresh_table_bytes = 0;  ///< Entries that neighbouring blocks do not read.
  double remote_bytes = 0;       ///< Sent to other blocks of the cluster.
  double remote_run = 1024;      ///< Bytes that lie side by side for both the senders and the readers.
  double guarded = 0;            ///< Instructions of rounds in which some threads are spare.

  int exchanges = 0;
  int remote_exchanges = 0;
  int late_remote_exchanges = 0;  ///< Those that have to wait for other blocks' reads.
  int late_loads = 0;             ///< Stages after the first in which a Map loads.
  double late_words = 0;          ///< The most that a thread loads in one of them.
  bool looks_ahead = false;
  std::array<Traffic, 2> traffic;
};

/// A short list that needs no allocation, since a search makes thousands.
struct Residents {
  std::array<int, 3> all{};
  std::size_t count = 0;

  [[nodiscard]] const int* begin() const { return all.data(); }
  [[nodiscard]] const int* end() const { return all.data() + count; }
};

/// How many such blocks a multiprocessor might hold: as many as fit, and fewer if that leaves registers short.
Residents resident_choices(const Demand& demand, const kernels::Target& target);

/// Whether so many tiles leave most multiprocessors idle, so that there is no need to try wider ones.
inline bool leaves_idle(double tiles, const kernels::Target& target) {
  return tiles <= std::max(1, target.multiprocessors / 2);
}

/// Pipelines' passes have weights of their own.
const Weights& weights_for(const Demand& demand);

/// One launch, in clock cycles.
double cycles(const Demand& demand, const kernels::Target& target);
double cycles(const Demand& demand, const kernels::Target& target, const Weights& w);

/// A lower bound on those of every demand with these blocks, no lower counts and no more resident blocks.
double least_cycles(const Demand& tile, const kernels::Target& target);

/// A lower bound for any pass that moves so many bytes.
double least_cycles(double bytes, const kernels::Target& target);

}  // namespace whitecap::plan

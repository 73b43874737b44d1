// The cost model's constants. `fit_weights` prints this struct's values for a file of timed tilings (docs/costs.md).
//
// They are fitted together, to rank a pass's tilings well, so one may make up for another's error.
#pragma once

namespace whitecap::plan {

/// Times are in clock cycles, and traffic in bytes.
struct Weights {
  // Memory.
  double bandwidth = 0.989;        ///< Over the target's nominal one.
  double cached_bandwidth = 4.2;   ///< Over that, for data that fit in the last-level cache,
  double cached_share = 0.6;       ///< which they do up to this share of it.
  double load_run = 2.17;          ///< For each run of adjacent bytes that a tile loads,
  double ragged_load_run = 15.9;   ///< and more if it ends within a line.
  double store_run = 12.3;         ///< Likewise.
  double ragged_store_run = 4.51;  ///< Likewise.
  double page = 18.3;              ///< For each page that a block touches.
  double partial_sector = 18.3;    ///< For each sector that is written in parts,
  double partial_path = 3060;      ///< and twice that if the parts are so many instructions apart.
  double shared_sector = 51.4;     ///< For each run whose last sector another block finishes.
  double short_run_sector = 46.7;  ///< For each sector, where runs are shorter than one.
  double fresh_table = 0.016;      ///< For each byte of a table that neighbouring blocks do not read.
  double load_shortage = 0.233;    ///< As shared memory crowds out the cache in which loads wait.

  // A multiprocessor's link to the rest of the chip.
  double scattered_sector = 1.22;
  double remote_byte = 0.0836;
  double remote_run = 1.04;

  // Instructions.
  double f64_operation = 1.27;
  double guarded = 0.176;    ///< More for an instruction that spare threads skip.
  double long_code = 12700;  ///< The length of a kernel at which the instruction cache's misses double its time.
  double issue = 0.494;

  // Shared memory and the first-level cache.
  double cache = 0.822;
  double table_turn = 3.12;
  double line = 1.53;
  double idle_thread = 1.04;        ///< What one that only fills up a wave costs there, over a busy one.
  double register_per_word = 1.17;  ///< What the compiler needs for each word of a thread's elements,
  double table_register = 0.24;     ///< more if it multiplies them by a sequence,
  double spare_registers = 30.4;    ///< and besides.
  double spill = 3.87;              ///< For each that it lacks, in each wave and stage.
  double large_threads = 0.0772;    ///< The slowdown at 128 words a thread, even with no spill.

  // A block's lifetime, which other resident blocks hide.
  double memory_latency = 0.37;
  double cached_latency = 0.7;
  double prefetched_latency = 0.279;
  double link_latency = 0.411;
  double issue_latency = 0.257;
  double cache_latency = 0.421;
  double f32_path = 1.58;
  double f64_path = 2.52;
  double barrier = 226;
  double table_wait = 312;  ///< More at each barrier, in a pass that multiplies by a sequence.
  double remote_barrier = 5280;
  double late_remote_barrier = 3890;
  double cluster_crowding = 0.167;  ///< Clusters of large blocks leave some multiprocessors' places empty.
  double tail = 0.117;              ///< The last blocks have nothing to overlap with.
  double block = 86.5;              ///< How soon after one another a multiprocessor can start blocks.

  // Pipelines' passes.
  double map_instruction = 1;       ///< Over the count in its formula.
  double map_spare_registers = 14;  ///< More than `spare_registers`.
  double late_load = 300;           ///< The wait in each stage that loads after the first,
  double late_word = 0.3;           ///< and the registers for each word that a thread loads there.
};

/// Fitted on an H200, to tests/cost/transforms.tsv.
inline constexpr Weights transform_weights;

/// Fitted on an H200 too, to tests/cost/pipelines.tsv.
inline constexpr Weights pipeline_weights{.bandwidth = 1.07,
                                          .cached_bandwidth = 2.04,
                                          .cached_share = 0.865,
                                          .load_run = 1.02,
                                          .ragged_load_run = 11.1,
                                          .store_run = 13.3,
                                          .ragged_store_run = 6.41,
                                          .page = 44.1,
                                          .partial_sector = 22.6,
                                          .partial_path = 1030,
                                          .shared_sector = 97.1,
                                          .short_run_sector = 65.5,
                                          .fresh_table = 0.0146,
                                          .load_shortage = 0.329,
                                          .scattered_sector = 1.28,
                                          .remote_byte = 0.0919,
                                          .remote_run = 0.482,
                                          .f64_operation = 0.97,
                                          .guarded = 0.173,
                                          .long_code = 5570,
                                          .issue = 0.551,
                                          .cache = 0.94,
                                          .table_turn = 1.22,
                                          .line = 1.62,
                                          .idle_thread = 0.05,
                                          .register_per_word = 1.17,
                                          .table_register = 0.41,
                                          .spare_registers = 12.7,
                                          .spill = 11.5,
                                          .large_threads = 0.15,
                                          .memory_latency = 0.249,
                                          .cached_latency = 0.249,
                                          .prefetched_latency = 0.136,
                                          .link_latency = 0.887,
                                          .issue_latency = 0.179,
                                          .cache_latency = 0.3,
                                          .f32_path = 0.997,
                                          .f64_path = 2.13,
                                          .barrier = 325,
                                          .table_wait = 150,
                                          .remote_barrier = 4490,
                                          .late_remote_barrier = 2170,
                                          .cluster_crowding = 0.154,
                                          .tail = 0.783,
                                          .block = 76.9,
                                          .map_instruction = 2.49,
                                          .map_spare_registers = 11.7,
                                          .late_load = 277,
                                          .late_word = 0.312};

}  // namespace whitecap::plan

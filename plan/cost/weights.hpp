// The cost model's constants. `fit_weights` prints this struct's values for a file of timed tilings (docs/costs.md).
//
// They are fitted together, to rank a pass's tilings well, so one may make up for another's error.
#pragma once

namespace whitecap::plan {

/// Times are in clock cycles, and traffic in bytes.
struct Weights {
  // Memory.
  double bandwidth = 1.07;        ///< Over the target's nominal one.
  double cached_bandwidth = 1.3;  ///< Over that, for data that fit in the last-level cache,
  double cached_share = 0.6;      ///< which they do up to this share of it.
  double load_run = 6.3;          ///< For each run of adjacent bytes that a tile loads,
  double ragged_load_run = 25;    ///< and more if it ends within a line.
  double store_run = 7.9;         ///< Likewise.
  double ragged_store_run = 4.3;  ///< Likewise.
  double page = 25;               ///< For each page that a block touches.
  double partial_sector = 9.3;    ///< For each sector that is written in parts,
  double partial_path = 1600;     ///< and twice that if the parts are so many instructions apart.
  double shared_sector = 22;      ///< For each run whose last sector another block finishes.
  double short_run_sector = 72;   ///< For each sector, where runs are shorter than one.
  double fresh_table = 0.014;     ///< For each byte of a table that neighbouring blocks do not read.
  double load_shortage = 0.21;    ///< As shared memory crowds out the cache in which loads wait.

  // A multiprocessor's link to the rest of the chip.
  double scattered_sector = 1.28;
  double remote_byte = 0.085;
  double remote_run = 0.7;

  // Instructions.
  double f64_operation = 1.09;
  double guarded = 0.24;     ///< More for an instruction that spare threads skip.
  double long_code = 15000;  ///< The length of a kernel at which the instruction cache's misses double its time.
  double issue = 0.99;

  // Shared memory and the first-level cache.
  double cache = 0.94;
  double table_turn = 0.64;
  double line = 0.82;
  double register_per_word = 1.17;  ///< What the compiler needs for each word of a thread's elements,
  double spare_registers = 23;      ///< and besides.
  double spill = 7.5;               ///< For each that it lacks, in each wave and stage.
  double large_threads = 0.033;     ///< The slowdown at 128 words a thread, even with no spill.

  // A block's lifetime, which other resident blocks hide.
  double memory_latency = 0.37;
  double prefetched_latency = 0.23;
  double link_latency = 0.96;
  double issue_latency = 0.49;
  double cache_latency = 0.25;
  double f32_path = 1.14;
  double f64_path = 2.4;
  double barrier = 190;
  double remote_barrier = 2800;
  double late_remote_barrier = 2300;
  double cluster_crowding = 0.084;  ///< Clusters of large blocks leave some multiprocessors' places empty.
  double tail = 0.29;               ///< The last blocks have nothing to overlap with.
  double block = 80;                ///< How soon after one another a multiprocessor can start blocks.

  // Pipelines' passes.
  double map_instruction = 1;       ///< Over the count in its formula.
  double map_spare_registers = 14;  ///< More than `spare_registers`.
  double late_load = 300;           ///< The wait in each stage that loads after the first,
  double late_word = 0.3;           ///< and the registers for each word that a thread loads there.
};

/// Fitted on an H200.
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
                                          .register_per_word = 1.17,
                                          .spare_registers = 12.7,
                                          .spill = 11.5,
                                          .large_threads = 0.15,
                                          .memory_latency = 0.249,
                                          .prefetched_latency = 0.136,
                                          .link_latency = 0.887,
                                          .issue_latency = 0.179,
                                          .cache_latency = 0.3,
                                          .f32_path = 0.997,
                                          .f64_path = 2.13,
                                          .barrier = 325,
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

// Choices, permutations and vectors: each is an ordinary fill, and then steps that need not know the engine.
#pragma once

#include <functional>

#include "rng/machine.hpp"
#include "whitecap/sampling.h"

namespace whitecap::rng {

/// Work whose arguments have been checked as far as the host can. It takes so many words of a stream.
struct Draw {
  u64 words = 0;
  PartSizes parts{};
  std::function<void(const Machine&)> check_memory;
  std::function<void(Machine&, const Workspace&)> run;
  /// If there is one, it is tried before `run`, and needs no workspace. See Machine::run_at_once.
  std::function<bool(Machine&)> run_at_once;
};

/// A Draw's `run_at_once`, or none if the draw is too large. Blocks can share out only rows with the same parameters.
template <typename Script>
std::function<bool(Machine&)> at_once(const Script& script, u64 values_a_row, bool same_parameters) {
  constexpr u64 most_values = 1 << 19;
  constexpr u64 enough_blocks = 128;
  const u64 values = script.rows * values_a_row;
  const auto fits = [&](u64 rows) {
    return rows * values_a_row <= most_block_values && script.some(0, rows).parts().bytes() <= script_bytes;
  };
  u64 rows = script.rows;
  if (same_parameters) {
    rows = std::clamp<u64>(std::max<u64>(divided_up(values, enough_blocks), script_threads) / values_a_row, 1, rows);
    while (rows > 1 && !fits(rows)) rows /= 2;
  }
  if (values > most_values || !fits(rows)) return {};
  return [=](Machine& machine) {
    return machine.run_at_once({Script::spelling, &script, Script::checked, script.rows, rows});
  };
}

/// Runs a script, with `draw` for its last part, or else gives the evidence of a bad parameter.
template <typename Script, typename Body>
auto run_checked(Machine& machine, const Script& script, const Workspace& memory, const Body& draw) {
  script.prepare(machine, memory);
  return machine.run_if_good(script.test(memory), script.tested(), 1, draw);
}

template <typename Script>
auto run_checked(Machine& machine, const Script& script, const Workspace& memory) {
  return run_checked(machine, script, memory, [&] { script.draw(machine, memory); });
}

// Each throws std::invalid_argument or std::length_error. See whitecap/sampling.h.
Draw choice(const whitecap_population& population, unsigned flags, std::int64_t* output, i64 count);
Draw permutations(i64 length, std::int64_t* output, i64 rows);
Draw shuffle(void* items, i64 count, std::size_t item_bytes);
Draw dirichlet(i64 length, const whitecap_parameter_rows& alpha, whitecap_type type, void* output, i64 rows);
Draw multinomial(i64 length, const whitecap_parameter_rows& trials, const whitecap_parameter_rows& probabilities,
                 std::int64_t* output, i64 rows);
Draw multivariate_normal(const whitecap_multivariate_normal& distribution, whitecap_type type, void* output, i64 rows);

/// The elements in so many rows of this length. Throws for a negative number, or past the limit of a fill.
inline u64 elements_in(i64 rows, i64 length) {
  if (rows < 0 || length < 0) {
    throw std::invalid_argument("the count or length " + std::to_string(std::min(rows, length)) + " is negative");
  }
  if (length != 0 && rows > (i64{1} << 48) / length) throw std::length_error("the result has more than 2^48 elements");
  return rows * length;
}

inline Extent checked_output(const Machine& machine, void* output, u64 count, int bytes) {
  const Extent extent{output, 0, static_cast<i64>(count) * bytes};
  machine.check(extent, bytes, "the output");
  return extent;
}

}  // namespace whitecap::rng

// Turns words into a distribution's values on the CPU, many at a time.
#pragma once

#include "rng/origin.hpp"
#include "rng/sampler.hpp"

namespace whitecap::rng {

/// To keep the code small, `convert` may give a wider type than the one asked for, which `store` then rounds.
struct Converter {
  /// Writes at most cpu_run consecutive values, from their words and the site of the first.
  void (*convert)(const Parameters& parameters, const u32* words, const Site& site, u64 count, void* values);
  void (*store)(const void* values, u64 count, void* output, i64 stride);
  int value_bytes;  ///< As `convert` writes it.
  bool final;       ///< Whether `store` only copies.
};

Converter converter_for(const Sampler& sampler);

}  // namespace whitecap::rng

// A caller's distribution, checked and turned into the device code's object for it.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "rng/pieces.hpp"
#include "whitecap/random.h"

namespace whitecap::rng {

struct Sampler {
  /// Writes a piece's values on the CPU, from its words and the site of its first value.
  using Convert = void (*)(const Sampler&, const u32* words, Site site, const Piece& piece, i64 stride, void* output);

  std::string type;                             ///< As device code spells it.
  alignas(8) std::array<std::byte, 64> object;  ///< Its bytes, which are a kernel's argument.
  Convert convert;
  int value_bytes;
  int words;         ///< A value.
  bool from_normal;  ///< See Distribution.
  int parts = 1;     ///< The values in an element: two if it is complex.
  std::optional<Lambdas> lambdas;
};

/// Throws std::invalid_argument, naming the parameter.
Sampler make_sampler(const whitecap_distribution& distribution);

/// 0 for an unknown type.
std::size_t element_bytes(const whitecap_distribution& distribution);

/// Throws std::invalid_argument for a mean that no Poisson sampler takes.
void check_lambda(double lambda, const std::string& name);

}  // namespace whitecap::rng

// Fills on the CPU, one range of independent pieces at a time.
#pragma once

#include "rng/lanes.hpp"
#include "rng/pieces.hpp"
#include "rng/sampler.hpp"

namespace whitecap::rng {

/// The values in a piece of a view. Their words stay in the first cache.
constexpr u64 cpu_run = 512;

void fill_pieces(whitecap_engine engine, const Origin& origin, const Sampler& sampler, const View& view, void* output,
                 u64 begin, u64 end);

/// Writes the elements whose words these are, for a sampler without arrays. At most cpu_run values.
void convert_words(const Sampler& sampler, const u32* words, const Site& site, u64 values, void* output);

/// Items run through the fill's slots for piece 0, then for piece 1, and so on.
void fill_lane_pieces(whitecap_engine engine, VendorKind kind, const VendorFill& fill, u64 begin, u64 end);

}  // namespace whitecap::rng

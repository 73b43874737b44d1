// Fills on the CPU, one range of independent pieces at a time.
#pragma once

#include "rng/lanes.hpp"
#include "rng/sampler.hpp"

namespace whitecap::rng {

/// The values in a piece of a view: enough to pay for a jump, and their words stay in the cache.
constexpr u64 cpu_run = 4096;

void fill_pieces(whitecap_engine engine, const Origin& origin, const Sampler& sampler, const View& view, void* output,
                 u64 begin, u64 end);

/// Items run through the fill's slots for piece 0, then for piece 1, and so on.
void fill_lane_pieces(whitecap_engine engine, VendorKind kind, const VendorFill& fill, u64 begin, u64 end);

}  // namespace whitecap::rng

// One value of a Philox fill, as a pipeline's kernel draws it.
#pragma once

#include "whitecap/device/direct.hpp"

namespace whitecap::rng {

/// The value that begins at that word of that block.
template <typename AnyDistribution>
WHITECAP_RNG_INLINE typename AnyDistribution::Value draw_at(u64 seed, u64 stream, u64 block, u32 word) {
  const Words first = philox_block(seed, block, stream);
  const bool straddles = AnyDistribution::words == 2 && word == 3;
  const Words own = straddling(first, straddles ? philox_block(seed, block + 1, stream) : first, word);
  const auto input = static_cast<typename AnyDistribution::Input>(joined(own.at[0], own.at[1]));
  return AnyDistribution()(input, site_at<Philox>(seed, stream, 4 * block + word));
}

}  // namespace whitecap::rng

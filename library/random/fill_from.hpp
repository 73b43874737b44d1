// A fill whose seed, stream and offset lie in the caller's memory on the device.
#pragma once

#include "library/backends/fills.hpp"

namespace whitecap::library {

/// As whitecap_random_fill_from.
void fill_from(RandomWork& work, whitecap_engine engine, const std::uint64_t* position, std::uint64_t* next,
               const whitecap_distribution& distribution, void* output, const whitecap_block& block);

}  // namespace whitecap::library

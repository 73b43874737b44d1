// What the two linear engines share: hashed seeds, and jumps in logarithmic time.
//
// A jump of k steps is x^k modulo the recurrence's characteristic polynomial (Haramoto et al., 2008). Its coefficients
// say which sum of the next few states equals the state k steps ahead.
#pragma once

#include "whitecap/device/portable.hpp"

namespace whitecap::rng {

/// Output `index` of SplitMix64 (Steele, Lea and Flood, 2014), a bijection of the seed.
WHITECAP_RNG_INLINE u64 hash_seed(u64 seed, u32 index) {
  u64 z = seed + (index + 1) * 0x9E3779B97F4A7C15ULL;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

/// Makes a jump `times` times, by repeated squaring.
template <typename Engine>
WHITECAP_RNG_INLINE void jump_repeatedly(Engine& engine, typename Engine::Jump jump, u64 times) {
  for (; times != 0; times /= 2) {
    if (times % 2 == 1) engine.jump(jump);
    if (times > 1) jump = jump.then(jump);
  }
}

/// Moves a newly seeded engine to a stream and an offset.
template <typename Engine>
WHITECAP_RNG_INLINE void move_to(Engine& engine, u64 stream, u64 offset) {
  jump_repeatedly(engine, Engine::Jump::stream(), stream);
  engine.discard(offset);
}

}  // namespace whitecap::rng

// A deliberately bad engine, which shows that each statistical test can fail.
#pragma once

#include "whitecap/device/random.hpp"

namespace whitecap::test {

/// A counter's multiples, shifted by seed and stream, that never reach the top quarter of the range.
class BiasedEngine {
 public:
  static constexpr rng::u32 id = 0;

  BiasedEngine(rng::u64 seed, rng::u64 stream, rng::u64 offset)
      : state_((seed + stream) * 0x2545f491 + offset * step) {}

  rng::u32 operator()() {
    state_ += step;
    return state_ - state_ / 4;
  }

 private:
  static constexpr rng::u32 step = 0x9e3779b9;
  rng::u32 state_;
};

}  // namespace whitecap::test

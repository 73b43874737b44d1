// The list of engines, where a fill starts, and tabulated jumps from there to any of its words. Host and device code.
#pragma once

#include "rng/list.hpp"
#include "whitecap/device/generator.hpp"
#include "whitecap/device/mrg32k3a.hpp"
#include "whitecap/device/xorwow.hpp"

namespace whitecap::rng {

/// In whitecap_engine's order. All else that the library knows of an engine comes from its class.
using Engines = List<Philox, Xorwow, Mrg32k3a>;
/// The first of those, which cuRAND and rocRAND have too.
using VendorEngines = List<Philox, Xorwow, Mrg32k3a>;

/// The state of a linear engine. It is also the size of its jump.
struct EngineState {
  u32 words[6];
};

/// A generator's position. A state on the device is one of these.
struct Origin {
  u64 seed;
  u64 stream;
  u64 offset;
  EngineState state;  ///< A linear engine's, at `offset`.
  RoundKeys keys;     ///< Philox's.
};

/// Entry [d][k] is a jump made k 256^d times, so any count takes at most one jump a byte.
using JumpPowers = EngineState[8][256];

struct JumpTable {
  JumpPowers words;
  JumpPowers streams;
};

WHITECAP_RNG_INLINE u64 divided_up(u64 a, u64 b) { return (a + b - 1) / b; }

template <typename Engine>
WHITECAP_RNG_INLINE void jump_by(Engine& engine, const JumpPowers& powers, u64 count) {
  for (int digit = 0; count != 0; ++digit, count /= 256) {
    if (count % 256 != 0) engine.jump(bits_as<typename Engine::Jump>(powers[digit][count % 256]));
  }
}

template <typename Engine>
WHITECAP_RNG_INLINE Origin origin_at(u64 seed, u64 stream, u64 offset, [[maybe_unused]] const JumpTable* table) {
  Origin origin{seed, stream, offset, {}, RoundKeys::of(seed)};
  if constexpr (!Engine::counter_based) {
    Engine state(seed, 0, 0);
    jump_by(state, table->streams, stream);
    jump_by(state, table->words, offset);
    origin.state = bits_as<EngineState>(state);
  }
  return origin;
}

template <typename Engine>
WHITECAP_RNG_INLINE Engine engine_after(const Origin& origin, [[maybe_unused]] const JumpTable* table, u64 words) {
  if constexpr (Engine::counter_based) {
    return Engine(origin.seed, origin.stream, origin.offset + words);
  } else {
    auto engine = bits_as<Engine>(origin.state);
    jump_by(engine, table->words, words);
    return engine;
  }
}

template <typename Engine>
WHITECAP_RNG_INLINE Site site_after(const Origin& origin, u64 words) {
  return site_at<Engine>(origin.seed, origin.stream, origin.offset + words);
}

template <typename Engine>
WHITECAP_RNG_INLINE void advance(Origin& origin, [[maybe_unused]] const JumpTable* table, u64 words) {
  if constexpr (!Engine::counter_based) origin.state = bits_as<EngineState>(engine_after<Engine>(origin, table, words));
  origin.offset += words;
}

}  // namespace whitecap::rng

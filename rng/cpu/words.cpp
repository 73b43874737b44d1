// The engines' own code in loops that the compiler turns into vector instructions.
#include "rng/cpu/words.hpp"

#include <cstring>

#include "rng/cpu/instructions.hpp"
#include "rng/engines.hpp"

namespace whitecap::rng {
namespace {

void philox_blocks(const Origin& origin, u64 first, u32 blocks, u32* __restrict words) {
  const RoundKeys keys = origin.keys;
  const u64 stream = origin.stream;
  // Up to each carry the counter's high word is constant, so that the loop has only 32-bit lanes.
  while (blocks != 0) {
    const u32 low = low_word(first);
    const u32 high = high_word(first) % (1U << 30);
    const u32 count = static_cast<u32>(smaller<u64>(blocks, (u64{1} << 32) - low));
    for (u32 i = 0; i < count; ++i, words += 4) {
      const Words block = philox_block(keys, Words{{low + i, high, low_word(stream), high_word(stream)}});
      WHITECAP_RNG_UNROLL
      for (int j = 0; j < 4; ++j) words[j] = block.at[j];
    }
    first += count;
    blocks -= count;
  }
}

template <typename Engine>
void step_lanes(WordLanes::Data& data, u64 words) {
  constexpr int steps = 8;
  constexpr int size = sizeof(EngineState) / 4;
  for (u64 done = 0; done < words; done += steps) {
    alignas(64) u32 made[WordLanes::count][steps];
    for (int lane = 0; lane < WordLanes::count; ++lane) {
      EngineState state;
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < size; ++i) state.words[i] = data.states[i][lane];
      auto engine = __builtin_bit_cast(Engine, state);
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < steps; ++i) made[lane][i] = engine();
      state = __builtin_bit_cast(EngineState, engine);
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < size; ++i) data.states[i][lane] = state.words[i];
    }
    for (int lane = 0; lane < WordLanes::count; ++lane) {
      std::memcpy(&data.words[lane][done], made[lane], sizeof made[lane]);
    }
  }
}

}  // namespace

const u32* WordReader::read(u64 after, u64 count) {
  return visit_engine(engine_, [&]<typename Engine>() -> const u32* {
    if constexpr (Engine::counter_based) {
      static_assert(std::is_same_v<Engine, Philox>, "another counter-based engine needs its own loop here");
      const u64 offset = origin_.offset + after;
      with_widest_vectors<philox_blocks>()(origin_, offset / 4, divided_up(offset % 4 + count, 4), words_);
      return words_ + offset % 4;
    } else {
      const bool ahead = after >= done_;
      auto engine = bits_as<Engine>(ahead ? state_ : origin_.state);
      jump_by(engine, jump_table(engine_)->words, ahead ? after - done_ : after);
      for (u64 i = 0; i < count; ++i) words_[i] = engine();
      state_ = bits_as<EngineState>(engine);
      done_ = after + count;
      return words_;
    }
  });
}

WordLanes::WordLanes(whitecap_engine engine, const Origin& origin, u64 after, u64 apart)
    : data_(std::make_unique_for_overwrite<Data>()) {
  visit_engine(engine, [&]<typename Engine>() {
    if constexpr (!Engine::counter_based) {
      generate_ = with_widest_vectors<step_lanes<Engine>>();
      auto source = bits_as<Engine>(origin.state);
      for (int lane = 0; lane < count; ++lane) {
        jump_by(source, jump_table(engine)->words, lane == 0 ? after : apart);
        const auto state = bits_as<EngineState>(source);
        for (std::size_t i = 0; i < std::size(state.words); ++i) data_->states[i][lane] = state.words[i];
      }
    }
  });
}

}  // namespace whitecap::rng

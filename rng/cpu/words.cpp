// Philox in vectors, and the linear engines in loops that the compiler turns into vector instructions.
#include "rng/cpu/words.hpp"

#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "rng/cpu/instructions.hpp"
#include "rng/engines.hpp"

namespace whitecap::rng {
namespace {

/// Consecutive blocks of Philox.
struct Blocks {
  RoundKeys keys;
  u64 counter;
  u64 stream;
  u64 count;
};

void blocks_in_turn(const Blocks& blocks, u32* __restrict words) {
  for (u64 i = 0; i < blocks.count; ++i) {
    const Words block = philox_block(blocks.keys, blocks.counter + i, blocks.stream);
    std::memcpy(words + 4 * i, &block, sizeof block);
  }
}

#ifdef __x86_64__
using Four = u64 __attribute__((vector_size(32)));
using Eight = u64 __attribute__((vector_size(64)));

// Each lane's low word times a number. GCC does not find this instruction by itself.
[[gnu::target("avx2")]] inline void multiply(Four& x, u32 by) {
  x = reinterpret_cast<Four>(_mm256_mul_epu32(reinterpret_cast<__m256i>(x), _mm256_set1_epi64x(by)));
}
[[gnu::target("avx512f")]] inline void multiply(Eight& x, u32 by) {
  x = reinterpret_cast<Eight>(_mm512_maskz_mul_epu32(0xff, reinterpret_cast<__m512i>(x), _mm512_set1_epi64(by)));
}

/// philox_block with a block in each lane of several vectors. A word is a lane's low half, whatever the high half
/// holds.
template <typename Vector>
void blocks_in_vectors(const Blocks& blocks, u32* __restrict words) {
  constexpr u64 lanes = sizeof(Vector) / 8;
  constexpr u64 vectors = lanes / 2;  // As many as fit in the registers.
  static_assert(philox_batch % (vectors * lanes) == 0);
  Vector counters{};
  Vector streams{};
  for (u64 lane = 0; lane < lanes; ++lane) {
    counters[lane] = blocks.counter + lane;
    streams[lane] = blocks.stream;
  }
  u64 keys[10][2];
  for (u32 i = 0; i < 20; ++i) keys[i / 2][i % 2] = blocks.keys.halves[i / 2][i % 2];
  for (u64 done = 0; done < blocks.count; done += vectors * lanes) {
    Vector c[vectors][4];
    WHITECAP_RNG_UNROLL
    for (u64 v = 0; v < vectors; ++v, counters += lanes) {
      c[v][0] = counters;
      c[v][1] = counters >> 32;
      c[v][2] = streams;
      c[v][3] = c[v][2] >> 32;
    }
    WHITECAP_RNG_UNROLL
    for (const auto& key : keys) {
      WHITECAP_RNG_UNROLL
      for (Vector(&own)[4] : c) {
        Vector p = own[0];
        Vector q = own[2];
        multiply(p, first_multiplier);
        multiply(q, second_multiplier);
        own[0] = q >> 32 ^ own[1] ^ key[0];
        own[2] = p >> 32 ^ own[3] ^ key[1];
        own[1] = q;
        own[3] = p;
      }
    }
    u64 halves[2][vectors * lanes];
    WHITECAP_RNG_UNROLL
    for (u64 i = 0; i < 2 * vectors; ++i) {
      const Vector half = (c[i / 2][i % 2 * 2] & 0xffffffff) | c[i / 2][i % 2 * 2 + 1] << 32;
      std::memcpy(&halves[i % 2][i / 2 * lanes], &half, sizeof half);
    }
    for (u64 i = 0; i < vectors * lanes; ++i) {
      std::memcpy(words + 4 * (done + i), &halves[0][i], 8);
      std::memcpy(words + 4 * (done + i) + 2, &halves[1][i], 8);
    }
  }
}
#endif

/// It may write up to the next multiple of philox_batch.
void write_blocks(const Blocks& blocks, u32* words) {
#ifdef __x86_64__
  if (blocks.count > 2 && instructions() == InstructionSet::avx512)
    return Copies<blocks_in_vectors<Eight>>::avx512(blocks, words);
  if (blocks.count > 2 && instructions() == InstructionSet::avx2)
    return Copies<blocks_in_vectors<Four>>::avx2(blocks, words);
#endif
  blocks_in_turn(blocks, words);
}

/// One of MRG32k3a's recurrences in doubles, where every product is exact and vectors need no widening. A term may be
/// its residue less the modulus.
template <typename Recurrence>
struct Floating;

template <u32 Deficit, u32 A0, u32 A1, u32 A2>
struct Floating<Residues<Deficit, A0, A1, A2>> {
  static constexpr double modulus = 0x1p32 - Deficit;
  static constexpr double rounder = 0x1.8p52;

  double s0, s1, s2;

  static double term(u32 word) { return bits_as<double>(joined(word, 0x43300000)) - 0x1p52; }
  static double residue(double term) { return term < 0 ? term + modulus : term; }
  static u32 word(double whole) { return low_word(bits_as<u64>(whole + rounder)); }

  double step() {
    static_assert(A1 == 0 || A2 == 0);
    const double sum = fused(double{A1 + A2}, A1 != 0 ? s1 : s2, s0 * -double{A0});
    s0 = s1;
    s1 = s2;
    s2 = fused(fused(sum, 1 / modulus, rounder) - rounder, -modulus, sum);
    return residue(s2);
  }
};

struct FloatingMrg32k3a {
  using X = Floating<Mrg32k3a::First>;
  using Y = Floating<Mrg32k3a::Second>;

  X x;
  Y y;

  explicit FloatingMrg32k3a(const EngineState& state)
      : x{X::term(state.words[0]), X::term(state.words[1]), X::term(state.words[2])},
        y{Y::term(state.words[3]), Y::term(state.words[4]), Y::term(state.words[5])} {}

  /// Mrg32k3a::spread, where rounding to nearest just below a half takes the floor.
  u32 operator()() {
    const double below = X::residue(x.step() - y.step() - 1);
    return low_word(bits_as<u64>(fused(below, 210 * 0x1p-32, 0x1p-33 - 0.5) + X::rounder + below));
  }

  [[nodiscard]] EngineState state() const {
    return {{X::word(X::residue(x.s0)), X::word(X::residue(x.s1)), X::word(X::residue(x.s2)), Y::word(Y::residue(y.s0)),
             Y::word(Y::residue(y.s1)), Y::word(Y::residue(y.s2))}};
  }
};

template <typename Engine>
void step_lanes(WordLanes::Data& data, u64 words) {
  constexpr int steps = 8;
  constexpr int size = sizeof(EngineState) / 4;
  for (u64 done = 0; done < words; done += steps) {
    alignas(64) u32 by_step[steps][WordLanes::count];
    for (int lane = 0; lane < WordLanes::count; ++lane) {
      EngineState state;
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < size; ++i) state.words[i] = data.states[i][lane];
      if constexpr (std::is_same_v<Engine, Mrg32k3a>) {
        FloatingMrg32k3a engine(state);
        WHITECAP_RNG_UNROLL
        for (int i = 0; i < steps; ++i) by_step[i][lane] = engine();
        state = engine.state();
      } else {
        auto engine = __builtin_bit_cast(Engine, state);
        WHITECAP_RNG_UNROLL
        for (int i = 0; i < steps; ++i) by_step[i][lane] = engine();
        state = __builtin_bit_cast(EngineState, engine);
      }
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < size; ++i) data.states[i][lane] = state.words[i];
    }
    alignas(64) u32 made[WordLanes::count][steps];
    for (int lane = 0; lane < WordLanes::count; ++lane) {
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < steps; ++i) made[lane][i] = by_step[i][lane];
    }
    for (int lane = 0; lane < WordLanes::count; ++lane) {
      std::memcpy(&data.words[lane][done], made[lane], sizeof made[lane]);
    }
  }
}

}  // namespace

void side_blocks(const Site& site, int words, u64 count, u64 block, u64* first, u64* second) {
  // Values four words apart have the same key and consecutive counters.
  const u64 apart = 4 / words;
  alignas(64) u32 made[most_words];
  for (u64 phase = 0; phase < smaller(apart, count); ++phase) {
    const Site own{site.seed, site.stream, site.offset + phase * words, site.domain};
    write_blocks({RoundKeys::of(SideDraws::key(own, block)), SideDraws::counter(own), own.stream,
                  divided_up(count - phase, apart)},
                 made);
    const u32* next = made;
    for (u64 i = phase; i < count; i += apart, next += 4) {
      first[i] = joined(next[0], next[1]);
      second[i] = joined(next[2], next[3]);
    }
  }
}

const u32* WordReader::read(u64 after, u64 count) {
  return visit_engine(engine_, [&]<typename Engine>() -> const u32* {
    if constexpr (Engine::counter_based) {
      static_assert(std::is_same_v<Engine, Philox>, "another counter-based engine needs its own loop here");
      const u64 offset = origin_.offset + after;
      write_blocks({origin_.keys, offset / 4, origin_.stream, divided_up(offset % 4 + count, 4)}, words_);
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

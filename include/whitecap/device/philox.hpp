// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): the default engine, and every engine's source of side draws.
#pragma once

#include "whitecap/device/portable.hpp"

namespace whitecap::rng {

/// Four consecutive words.
struct alignas(16) Words {
  u32 at[4];
};

/// Half `half` of a round's key.
WHITECAP_RNG_INLINE u32 round_key(u64 key, u32 round, u32 half) {
  return half == 0 ? low_word(key) + round * 0x9E3779B9 : high_word(key) + round * 0xBB67AE85;
}

/// The same worked out beforehand. As a kernel's argument they cost no instructions.
struct RoundKeys {
  u32 halves[10][2];

  static WHITECAP_RNG_INLINE RoundKeys of(u64 key) {
    RoundKeys keys{};
    for (u32 i = 0; i < 20; ++i) keys.halves[i / 2][i % 2] = round_key(key, i / 2, i % 2);
    return keys;
  }
};

WHITECAP_RNG_INLINE u32 round_key(const RoundKeys& keys, u32 round, u32 half) { return keys.halves[round][half]; }

constexpr u32 first_multiplier = 0xD2511F53;
constexpr u32 second_multiplier = 0xCD9E8D57;

/// The bijection itself, of a counter. The key is 64 bits or their RoundKeys.
template <typename Key>
WHITECAP_RNG_INLINE Words philox_block(const Key& key, Words c) {
  WHITECAP_RNG_UNROLL
  for (u32 round = 0; round < 10; ++round) {
    const u64 p = wide_product(c.at[0], first_multiplier);
    const u64 q = wide_product(c.at[2], second_multiplier);
    const u32 k0 = round_key(key, round, 0);
    const u32 k1 = round_key(key, round, 1);
    c = {{high_word(q) ^ c.at[1] ^ k0, low_word(q), high_word(p) ^ c.at[3] ^ k1, low_word(p)}};
  }
  return c;
}

/// The counter's 128 bits are `low`, then `high`.
template <typename Key>
WHITECAP_RNG_INLINE Words philox_block(const Key& key, u64 low, u64 high) {
  return philox_block(key, Words{{low_word(low), high_word(low), low_word(high), high_word(high)}});
}

/// The four words from word `phase` of block a on, where block b follows it.
WHITECAP_RNG_INLINE Words straddling(const Words& a, const Words& b, u32 phase) {
  if (phase == 0) return a;
  if (phase == 1) return {{a.at[1], a.at[2], a.at[3], b.at[0]}};
  if (phase == 2) return {{a.at[2], a.at[3], b.at[0], b.at[1]}};
  return {{a.at[3], b.at[0], b.at[1], b.at[2]}};
}

/// The words of a stream, one at a time.
class Philox {
 public:
  static constexpr u32 id = 0;
  static constexpr const char* name = "philox";
  static constexpr bool counter_based = true;

  WHITECAP_RNG_INLINE Philox(u64 seed, u64 stream, u64 offset) : seed_(seed), stream_(stream), offset_(offset) {
    discard(0);
  }

  WHITECAP_RNG_INLINE u32 operator()() {
    if (offset_ % 4 == 0) unread_ = philox_block(seed_, offset_ / 4, stream_);
    ++offset_;
    return shift();
  }

  WHITECAP_RNG_INLINE void discard(u64 words) {
    offset_ += words;
    if (offset_ % 4 == 0) return;
    unread_ = philox_block(seed_, offset_ / 4, stream_);
    for (u32 i = 0; i < offset_ % 4; ++i) shift();
  }

 private:
  /// An index known only at run time would move the block out of a GPU's registers.
  WHITECAP_RNG_INLINE u32 shift() {
    const u32 word = unread_.at[0];
    unread_ = {{unread_.at[1], unread_.at[2], unread_.at[3], 0}};
    return word;
  }

  u64 seed_;
  u64 stream_;
  u64 offset_;
  Words unread_{};
};

/// Where a value stands: the offset of its first word, and which of three domains its engine's side draws are in.
struct Site {
  u64 seed;
  u64 stream;
  u64 offset;
  u32 domain;
};

/// An engine's `side_key`, or 0 if it has none.
template <typename Engine, typename = void>
constexpr u64 side_key_of = 0;
template <typename Engine>
constexpr u64 side_key_of<Engine, decltype(void(Engine::side_key))> = Engine::side_key;

template <typename Engine>
WHITECAP_RNG_INLINE Site site_at(u64 seed, u64 stream, u64 offset) {
  static_assert(Engine::id < 3 || side_key_of<Engine> != 0,
                "the first three engines use all the counters for side draws: give this one a `side_key` of 64 random "
                "bits, which changes their key instead");
  return {seed ^ side_key_of<Engine>, stream, offset, Engine::id % 3};
}

/// As many further bits as a value needs, private to its site.
class SideDraws {
 public:
  WHITECAP_RNG_INLINE explicit SideDraws(const Site& site) : site_(site) {}

  WHITECAP_RNG_INLINE u64 operator()() {
    if (drawn_++ % 2 == 1) return spare_;
    const Words block = philox_block(key(site_, drawn_ / 2), counter(site_), site_.stream);
    spare_ = joined(block.at[2], block.at[3]);
    return joined(block.at[0], block.at[1]);
  }

  /// Of the block that gives draws 2 `block` and 2 `block` + 1.
  static WHITECAP_RNG_INLINE u64 key(const Site& site, u64 block) {
    return site.seed ^ (block * 4 + site.offset % 4) * 0x9E3779B97F4A7C15;
  }

  /// The main streams' block numbers are below 2^62, which leaves the top two bits to tell the domains apart.
  static WHITECAP_RNG_INLINE u64 counter(const Site& site) { return site.offset / 4 | u64{site.domain + 1} << 62; }

  /// 64 bits that begin with a value's own.
  WHITECAP_RNG_INLINE u64 extend(u32 word) { return joined(low_word((*this)()), word); }
  static WHITECAP_RNG_INLINE u64 extend(u64 bits) { return bits; }

 private:
  Site site_;
  u64 drawn_ = 0;
  u64 spare_ = 0;
};

}  // namespace whitecap::rng

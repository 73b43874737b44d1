// The engines' words in bulk on the CPU.
#pragma once

#include <memory>

#include "rng/origin.hpp"
#include "whitecap/random.h"

namespace whitecap::rng {

/// The most words that one call gives, or gives each lane.
constexpr u64 most_words = 1024;

/// Philox's blocks are made so many at a time.
constexpr u64 philox_batch = 32;

/// Side block `block` of each of `count` values that take `words` each, from the site on: its two draws.
void side_blocks(const Site& site, int words, u64 count, u64 block, u64* first, u64* second);

/// Reads any stretches of a stream. One that continues the last needs no jump.
class WordReader {
 public:
  WordReader(whitecap_engine engine, const Origin& origin) : engine_(engine), origin_(origin), state_(origin.state) {}

  /// The words that start so many after the origin. They last until the next call.
  const u32* read(u64 after, u64 count);

 private:
  whitecap_engine engine_;
  Origin origin_;
  EngineState state_;  ///< A linear engine's, so many words after the origin:
  u64 done_ = 0;
  alignas(64) u32 words_[most_words + 4 * philox_batch];
};

/// A linear engine at several places of its stream, which advance together in the lanes of a vector.
class WordLanes {
 public:
  static constexpr int count = 16;

  struct alignas(64) Data {
    u32 states[sizeof(EngineState) / 4][count];
    u32 words[count][most_words + 16];  ///< The padding keeps the rows in different sets of the cache.
  };

  /// The first lane starts so many words after the origin, and each of the others `apart` after the one before.
  WordLanes(whitecap_engine engine, const Origin& origin, u64 after, u64 apart);

  /// Each lane's next words, a multiple of 16.
  void generate(u64 words) { generate_(*data_, words); }
  [[nodiscard]] const u32* words(int lane) const { return data_->words[lane]; }

 private:
  std::unique_ptr<Data> data_;
  void (*generate_)(Data&, u64) = nullptr;
};

}  // namespace whitecap::rng

// The host's side of the engines: choosing one at run time, their jump tables, and their words in bulk.
#pragma once

#include <span>

#include "rng/origin.hpp"
#include "whitecap/random.h"

namespace whitecap::rng {

/// Calls `visitor.template operator()<Engine>()`.
template <typename Visitor>
auto visit_engine(whitecap_engine engine, const Visitor& visitor) {
  if (engine == WHITECAP_XORWOW) return visitor.template operator()<Xorwow>();
  if (engine == WHITECAP_MRG32K3A) return visitor.template operator()<Mrg32k3a>();
  return visitor.template operator()<Philox>();
}

/// Made on first use. Null for Philox.
const JumpTable* jump_table(whitecap_engine engine);

Origin origin_at(whitecap_engine engine, u64 seed, u64 stream, u64 offset);

/// Writes the words that start so many after the origin.
void generate_words(whitecap_engine engine, const Origin& origin, u64 after, std::span<u32> words);

#ifdef __x86_64__
template <typename Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Body& body) {
  body();
}
#endif

/// Runs `body` compiled for this processor's fma instructions. Without them each fma is a call into the C library.
template <typename Body>
void with_hardware_fma(const Body& body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(body);
#endif
  body();
}

}  // namespace whitecap::rng

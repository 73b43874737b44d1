// The host's side of the engines: choosing one at run time, their traits and their jump tables.
#pragma once

#include <string>

#include "rng/cpu/instructions.hpp"
#include "rng/origin.hpp"
#include "rng/visit.hpp"
#include "whitecap/random.h"

namespace whitecap::rng {

/// Calls `visitor.template operator()<Engine>()`.
template <typename Visitor>
auto visit_engine(whitecap_engine engine, const Visitor& visitor) {
  return visit_member(Engines(), engine, visitor);
}

/// Null for a number that is no engine's.
const char* engine_name(int engine);

/// Throws std::invalid_argument for such a number.
void check_engine(int engine);

/// As device code spells it.
std::string engine_spelling(whitecap_engine engine);

bool counter_based(whitecap_engine engine);

/// The most words that a GPU's thread should make after jumping to them, for an engine that is not counter-based.
u64 words_a_jump(whitecap_engine engine);

/// Made on first use. Null for a counter-based engine.
const JumpTable* jump_table(whitecap_engine engine);

Origin origin_at(whitecap_engine engine, u64 seed, u64 stream, u64 offset);
Site site_at(whitecap_engine engine, u64 seed, u64 stream, u64 offset);

}  // namespace whitecap::rng

// Reads the engines' traits, and makes their jump tables.
#include "rng/engines.hpp"

#include <memory>
#include <stdexcept>

namespace whitecap::rng {
namespace {

/// Entry 0 of each row stays empty: no jump is made for a zero digit.
template <typename Jump>
void tabulate(JumpPowers& powers, Jump unit) {
  for (auto& row : powers) {
    Jump jump = unit;
    for (int digit = 1; digit < 256; ++digit, jump = jump.then(unit)) row[digit] = bits_as<EngineState>(jump);
    unit = jump;
  }
}

template <typename Engine>
const JumpTable* make_jump_table() {
  auto table = std::make_unique<JumpTable>();
  tabulate(table->words, Engine::Jump::word());
  tabulate(table->streams, Engine::Jump::stream());
  return table.release();  // Callers' static destructors may still draw.
}

}  // namespace

const char* engine_name(int engine) {
  if (engine < 0 || engine >= Engines::size) return nullptr;
  return visit_member(Engines(), engine, []<typename Engine>() {
    static_assert(std::is_same_v<Engine, At<Engines, Engine::id>>, "an engine's id is its place in the list");
    return Engine::name;
  });
}

void check_engine(int engine) {
  if (engine_name(engine) != nullptr) return;
  throw std::invalid_argument("the engine is " + std::to_string(engine) + ", but must be a whitecap_engine");
}

std::string engine_spelling(whitecap_engine engine) { return "At<Engines, " + std::to_string(engine) + ">"; }

bool counter_based(whitecap_engine engine) {
  return visit_engine(engine, []<typename Engine>() { return Engine::counter_based; });
}

u64 words_a_jump(whitecap_engine engine) {
  return visit_engine(engine, []<typename Engine>() -> u64 {
    if constexpr (Engine::counter_based) {
      return 0;
    } else {
      return Engine::words_a_jump;
    }
  });
}

const JumpTable* jump_table(whitecap_engine engine) {
  return visit_engine(engine, []<typename Engine>() -> const JumpTable* {
    if constexpr (Engine::counter_based) {
      return nullptr;
    } else {
      static const JumpTable* const table = make_jump_table<Engine>();
      return table;
    }
  });
}

Origin origin_at(whitecap_engine engine, u64 seed, u64 stream, u64 offset) {
  return visit_engine(engine,
                      [&]<typename Engine>() { return origin_at<Engine>(seed, stream, offset, jump_table(engine)); });
}

Site site_at(whitecap_engine engine, u64 seed, u64 stream, u64 offset) {
  return visit_engine(engine, [&]<typename Engine>() { return site_at<Engine>(seed, stream, offset); });
}

}  // namespace whitecap::rng

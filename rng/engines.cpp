// Jump tables and bulk words on the host.
#include "rng/engines.hpp"

#include <algorithm>
#include <array>
#include <memory>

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

const JumpTable* jump_table(whitecap_engine engine) {
  return visit_engine(engine, []<typename Engine>() -> const JumpTable* {
    if constexpr (is_philox<Engine>) {
      return nullptr;
    } else {
      static const JumpTable* const table = make_jump_table<Engine>();
      return table;
    }
  });
}

Origin origin_at(whitecap_engine engine, u64 seed, u64 stream, u64 offset) {
  Origin origin{seed, stream, offset, {}, RoundKeys::of(seed)};
  visit_engine(engine, [&]<typename Engine>() {
    if constexpr (!is_philox<Engine>) {
      Engine state(seed, 0, 0);
      jump_by(state, jump_table(engine)->streams, stream);
      jump_by(state, jump_table(engine)->words, offset);
      origin.state = bits_as<EngineState>(state);
    }
  });
  return origin;
}

void generate_words(whitecap_engine engine, const Origin& origin, u64 after, std::span<u32> words) {
  visit_engine(engine, [&]<typename Engine>() {
    auto source = engine_after<Engine>(origin, jump_table(engine), after);
    for (u32& word : words) word = source();
  });
}

}  // namespace whitecap::rng

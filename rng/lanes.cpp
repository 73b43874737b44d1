// The vendors' seeding and their bookkeeping of lanes.
#include "rng/lanes.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "rng/engines.hpp"

namespace whitecap::rng {
namespace {

bool is_rocrand(const whitecap_generator_state& state) { return state.ordering == WHITECAP_ORDERING_ROCRAND; }

/// rocRAND's Philox is one sequence of words, so the offset is all its history.
bool is_sequential(const whitecap_generator_state& state) {
  return state.ordering == WHITECAP_ORDERING_NATIVE || (is_rocrand(state) && state.engine == WHITECAP_PHILOX);
}

Xorwow seeded_xorwow(u64 seed, bool rocrand) {
  const u32 a = rocrand ? 1228688033 * (low_word(seed) ^ 0x2c7f967f) : 1099087573 * (low_word(seed) ^ 0xaad26b49);
  const u32 b = rocrand ? 2073658381 * (high_word(seed) ^ 0xa03697cb) : 2591861531U * (high_word(seed) ^ 0xf7dcefdd);
  return bits_as<Xorwow>(
      EngineState{{123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a, 6615241 + a + b}});
}

/// rocRAND's product of a word and the seed, whose 64-bit intermediates wrap.
template <typename Recurrence>
u32 wrapping_product(u32 word, u64 seed, int folds) {
  const auto reduce = [&](u64 x) {
    for (int i = 0; i < folds; ++i) x = Recurrence::fold(x);
    return x >= Recurrence::modulus ? x - Recurrence::modulus : x;
  };
  return low_word(reduce((reduce((word >> 17) * seed) << 17) + reduce((word & 0x1ffff) * seed)));
}

template <typename Recurrence>
Recurrence seeded_recurrence(u32 outer, u32 middle, u64 seed, bool rocrand, int folds) {
  const auto scaled = [&](u32 word) {
    return rocrand ? wrapping_product<Recurrence>(word, seed, folds) % Recurrence::modulus
                   : Recurrence::reduce(u64{word} * 12345);
  };
  const Recurrence recurrence{scaled(outer), scaled(middle), scaled(outer)};
  if (recurrence.s0 == 0 && recurrence.s1 == 0) {
    throw std::invalid_argument("seed " + std::to_string(seed) +
                                " gives MRG32k3a a state of zeros in this vendor's ordering: use another seed, or the "
                                "native ordering");
  }
  return recurrence;
}

Mrg32k3a seeded_mrg32k3a(u64 seed, bool rocrand) {
  if (seed == 0 && !rocrand) return bits_as<Mrg32k3a>(EngineState{{12345, 12345, 12345, 12345, 12345, 12345}});
  if (seed == 0) seed = 12345;
  const u32 alpha = low_word(seed) ^ 0x55555555;
  const u32 beta = high_word(seed) ^ 0xaaaaaaaa;
  Mrg32k3a engine;
  engine.x = seeded_recurrence<Mrg32k3a::First>(alpha, beta, seed, rocrand, 1);
  engine.y = seeded_recurrence<Mrg32k3a::Second>(beta, alpha, seed, rocrand, 2);
  return engine;
}

/// Lane 0 at one of its words.
EngineState vendor_state(const whitecap_generator_state& state, u64 position) {
  const auto moved = [&](auto engine) {
    if (position != 0) jump_by(engine, jump_table(state.engine)->words, position);
    return bits_as<EngineState>(engine);
  };
  if (state.engine == WHITECAP_XORWOW) return moved(seeded_xorwow(state.seed, is_rocrand(state)));
  if (state.engine == WHITECAP_MRG32K3A) return moved(seeded_mrg32k3a(state.seed, is_rocrand(state)));
  return {};
}

struct UnitSize {
  u64 values;
  u64 words;
  u32 slots;
};

UnitSize unit_size(whitecap_engine engine, VendorKind kind) {
  return visit_member(VendorEngines(), engine, [&]<typename Engine>() {
    return visit_kind(kind, []<VendorOutput Output, typename T>() {
      using Slot = VendorSlot<Engine, Output, T>;
      return UnitSize{Slot::per_unit * Slot::values, Slot::per_unit * Slot::words, Slot::per_unit};
    });
  });
}

/// Deals units of so many words. Runs are counted from the next lane, so those that had the last turns move to the end.
void deal(Lanes& lanes, u32 count, u64 units, u64 words) {
  const auto extra = static_cast<u32>(units % count);
  std::vector<LaneRun> dealt;
  const auto append = [&](u32 from, u32 to, u64 turns) {
    for (std::size_t i = 0; i < lanes.runs.size(); ++i) {
      const u32 begin = std::max(lanes.runs[i].begin, from);
      const u32 end = std::min(i + 1 < lanes.runs.size() ? lanes.runs[i + 1].begin : count, to);
      const u64 position = lanes.runs[i].position + turns * words;
      if (begin < end && (dealt.empty() || dealt.back().position != position)) {
        dealt.push_back({position, (begin + count - extra) % count});
      }
    }
  };
  append(extra, count, units / count);
  append(0, extra, units / count + 1);
  lanes.runs = std::move(dealt);
  lanes.next = (lanes.next + extra) % count;
}

void add_to_offset(whitecap_generator_state& state, u64 amount) {
  require_room(state, amount);
  state.offset += amount;
}

}  // namespace

void require_room(const whitecap_generator_state& state, u64 words) {
  if (words <= ~state.offset) return;
  throw std::length_error("the fill would pass the end of the stream: the offset is " + std::to_string(state.offset) +
                          " and a stream has 2^64 words");
}

const char* ordering_name(int ordering) {
  constexpr std::array names{"native", "curand", "curand-legacy", "rocrand"};
  return ordering >= 0 && ordering < std::ssize(names) ? names.at(ordering) : nullptr;
}

void check_ordering(int ordering) {
  if (ordering_name(ordering) != nullptr) return;
  throw std::invalid_argument("the ordering is " + std::to_string(ordering) + ", but must be a whitecap_ordering");
}

std::optional<VendorKind> vendor_kind(const whitecap_distribution& distribution) {
  const whitecap_type type = distribution.type;
  if (distribution.kind == WHITECAP_BITS && (type == WHITECAP_TYPE_U32 || type == WHITECAP_TYPE_I32)) {
    return VendorKind{VendorOutput::words, false};
  }
  if (type != WHITECAP_TYPE_F32 && type != WHITECAP_TYPE_F64) return std::nullopt;
  const bool wide = type == WHITECAP_TYPE_F64;
  if (distribution.kind == WHITECAP_UNIFORM && distribution.interval != WHITECAP_OPEN) {
    return VendorKind{VendorOutput::uniform, wide};
  }
  if (distribution.kind == WHITECAP_NORMAL || distribution.kind == WHITECAP_LOG_NORMAL) {
    return VendorKind{VendorOutput::normal, wide};
  }
  return std::nullopt;
}

u32 lane_count(const whitecap_generator_state& state) {
  if (state.engine == WHITECAP_PHILOX) return 65536;
  if (is_rocrand(state)) return 131072;
  return state.engine == WHITECAP_MRG32K3A && state.ordering == WHITECAP_ORDERING_CURAND ? 81920 : 4096;
}

Position starting_position(const whitecap_generator_state& state) {
  check_engine(state.engine);
  check_ordering(state.ordering);
  if (state.ordering == WHITECAP_ORDERING_NATIVE) return {state, {}};
  if (state.engine >= VendorEngines::size)
    throw std::invalid_argument(std::string("no vendor has the engine ") + engine_name(state.engine));
  if (state.stream != 0) {
    throw std::invalid_argument("the stream is " + std::to_string(state.stream) +
                                ", but a vendor's ordering has only stream 0");
  }
  vendor_state(state, 0);
  Position start{state, {}};
  start.state.offset = 0;
  return after_words(start, state.offset);
}

VendorWork vendor_work(const Position& position, const whitecap_distribution& distribution, void* output, u64 count) {
  const auto& [state, lanes] = position;
  const VendorKind kind = vendor_kind(distribution).value();
  const UnitSize unit = unit_size(state.engine, kind);
  const std::vector<LaneRun> runs = is_sequential(state) ? std::vector<LaneRun>{{state.offset, 0}} : lanes.runs;
  const u64 units = divided_up(lanes.skipped + count, unit.values);
  const u64 base = std::ranges::min(runs, {}, &LaneRun::position).position;
  VendorFill fill{.output = output,
                  .count = count,
                  .skipped = lanes.skipped,
                  .lanes = lane_count(state),
                  .first_lane = lanes.next,
                  .slots = unit.slots,
                  .keys = RoundKeys::of(state.seed),
                  .state = vendor_state(state, base),
                  .base = base,
                  .shift = distribution.a,
                  .scale = kind.output == VendorOutput::uniform ? distribution.b - distribution.a : distribution.b,
                  .exponentiate = distribution.kind == WHITECAP_LOG_NORMAL,
                  .rocrand = is_rocrand(state)};
  VendorWork work{{}, divided_up(units, fill.lanes), static_cast<int>(unit.words)};
  for (auto run = runs.begin(); run != runs.end() && run->begin < units; run += fill.run_count) {
    fill.run_count = static_cast<int>(std::min<std::ptrdiff_t>(runs.end() - run, VendorFill::max_runs));
    std::copy_n(run, fill.run_count, fill.runs);
    const u32 end = run + fill.run_count == runs.end() ? fill.lanes : run[fill.run_count].begin;
    fill.end = static_cast<u32>(std::min<u64>(end, units));
    work.fills.push_back(fill);
  }
  return work;
}

Position after_vendor_values(const Position& position, VendorKind kind, u64 count) {
  Position next = position;
  auto& [state, lanes] = next;
  const UnitSize unit = unit_size(state.engine, kind);
  if (is_sequential(state)) {
    const u64 whole_pairs = kind.output == VendorOutput::normal ? count + count % 2 : count;
    add_to_offset(state, whole_pairs * (unit.words / unit.values));
  } else if (state.engine == WHITECAP_PHILOX) {
    add_to_offset(state, count);
    deal(lanes, lane_count(state), (lanes.skipped + count) / unit.values, unit.words);
    lanes.skipped = (lanes.skipped + count) % unit.values;
  } else {
    add_to_offset(state, divided_up(count, unit.values));
    deal(lanes, lane_count(state), divided_up(count, unit.values), unit.words);
  }
  return next;
}

Position after_words(const Position& position, u64 words) {
  return after_vendor_values(position, {VendorOutput::words, false}, words);
}

}  // namespace whitecap::rng

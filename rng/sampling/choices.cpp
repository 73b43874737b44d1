// Permutations, and choices with and without weights and replacement.
#include <cmath>

#include "rng/sampling/choice_scripts.hpp"
#include "rng/sampling/draws.hpp"

namespace whitecap::rng {
namespace {

void require_few(u64 items, const char* what) {
  if (items > WHITECAP_MAX_ITEMS) {
    throw std::length_error("there are " + std::to_string(items) + " " + what + ", and the limit is 2^32 - 1");
  }
}

void arrange(Machine& machine, const ArrangementScript& script, const Workspace& memory) {
  if (!machine.on_host() || script.count < script.size) return script.draw(machine, memory);
  auto* const bits = memory.part<u64>(0);
  machine.draw_bits(bits, script.rows * script.count);
  machine.run(SwapInTurn{{machine.start(), script.size, static_cast<u32>(script.count)}, bits, script.output},
              script.rows, script.count);
}

Draw arrangement(u64 size, u64 count, u64 rows, std::int64_t* output) {
  require_few(rows * count, "items to draw without replacement");
  const ArrangementScript script{size, count, rows, reinterpret_cast<u64*>(output)};
  return {script.words(), script.parts(),
          [=](const Machine& machine) { checked_output(machine, output, rows * count, 8); },
          [=](Machine& machine, const Workspace& memory) { arrange(machine, script, memory); },
          at_once(script, count, true)};
}

template <typename Unit>
void reorder(Machine& machine, void* items, void* copy, const u64* indices, u64 count, u64 item_bytes) {
  const u64 units = item_bytes / sizeof(Unit);
  machine.run(Gather<Unit>{static_cast<Unit*>(items), static_cast<Unit*>(copy), nullptr, units}, count * units);
  machine.run(Gather<Unit>{static_cast<Unit*>(copy), static_cast<Unit*>(items), indices, units}, count * units);
}

double tolerance_of_probabilities(Type type) {
  constexpr std::array epsilons{0x1p-23, 0x1p-52, 0x1p-10, 0x1p-7};
  return is_real(type) ? std::sqrt(epsilons.at(static_cast<int>(type))) : 0;
}

[[noreturn]] void refuse(const WeightedScript& script, const BadWeights::Evidence& bad) {
  const WeightSum& total = bad.total;
  if (total.bad != 0) {
    throw std::invalid_argument("weight " + std::to_string(~total.bad) + " is " + text_of(bad.bad_weight) +
                                ", but must be finite and not negative");
  }
  if (!std::isfinite(total.sum) || std::abs(total.sum - 1) > script.tolerance) {
    throw std::invalid_argument("the weights sum to " + text_of(total.sum) + ", but must sum to " +
                                (std::isfinite(script.tolerance) ? "1" : "a finite number"));
  }
  throw std::invalid_argument(std::to_string(total.positive) + " of the weights are positive, but at least " +
                              std::to_string(script.needed) + " must be");
}

void race(Machine& machine, const RaceScript& script, const Workspace& memory) {
  if (!machine.on_host()) return script.draw(machine, memory);
  Arrival* const arrivals = script.race(machine, memory);
  std::nth_element(arrivals, arrivals + script.needed - 1, arrivals + script.size);
  std::sort(arrivals, arrivals + script.needed);
  script.list_winners(machine, memory, arrivals);
}

Draw weighted_choice(const whitecap_population& population, unsigned flags, u64* output, u64 count) {
  const Numbers weights{population.weights, checked_type(population.weight_type, "the weights' type")};
  const auto size = static_cast<u64>(population.size);
  require_few(size, "weights");
  const double tolerance = (flags & WHITECAP_PROBABILITIES) != 0 ? tolerance_of_probabilities(weights.type) : HUGE_VAL;
  const auto check_memory = [=](const Machine& machine) {
    const int bytes = bytes_of(weights.type);
    machine.check_input({weights.data, 0, static_cast<i64>(size) * bytes}, bytes,
                        checked_output(machine, output, count, 8), "the array of weights");
  };
  if ((flags & WHITECAP_WITHOUT_REPLACEMENT) != 0) {
    const RaceScript script{{weights, size, count, tolerance}, 1, output};
    const auto run = [=](Machine& machine, const Workspace& memory) {
      if (const auto bad = run_checked(machine, script, memory, [&] { race(machine, script, memory); }))
        refuse(script, *bad);
    };
    return {script.words(), script.parts(), check_memory, run, at_once(script, size, false)};
  }
  const InversionScript script{{weights, size, 1, tolerance}, count, output};
  const auto run = [=](Machine& machine, const Workspace& memory) {
    if (const auto bad = run_checked(machine, script, memory)) refuse(script, *bad);
  };
  return {script.words(), script.parts(), check_memory, run, at_once(script, 1, true)};
}

}  // namespace

Draw choice(const whitecap_population& population, unsigned flags, std::int64_t* output, i64 count) {
  if ((flags & ~unsigned{WHITECAP_WITHOUT_REPLACEMENT | WHITECAP_PROBABILITIES}) != 0) {
    throw std::invalid_argument("flags " + std::to_string(flags) + " are not all whitecap_choice_flag's");
  }
  const u64 total = elements_in(count, 1);
  const bool replace = (flags & WHITECAP_WITHOUT_REPLACEMENT) == 0;
  if (population.size < (replace ? std::min<i64>(count, 1) : count)) {
    throw std::invalid_argument("a population of " + std::to_string(population.size) +
                                " is too small for a sample of " + std::to_string(count) +
                                (replace ? "" : " without replacement"));
  }
  if (total == 0) return {};
  const auto size = static_cast<u64>(population.size);
  if (population.weights != nullptr) return weighted_choice(population, flags, reinterpret_cast<u64*>(output), total);
  if (!replace) return arrangement(size, total, 1, output);
  return {2 * total,
          {},
          [=](const Machine& machine) { checked_output(machine, output, total, 8); },
          [=](Machine& machine, const Workspace& /*memory*/) {
            machine.fill_array({.kind = WHITECAP_INTEGERS_BELOW, .type = WHITECAP_TYPE_I64, .high = population.size},
                               output, total);
          }};
}

Draw permutations(i64 length, std::int64_t* output, i64 rows) {
  if (elements_in(rows, length) == 0) return {};
  return arrangement(length, length, rows, output);
}

Draw shuffle(void* items, i64 count, std::size_t item_bytes) {
  if (item_bytes == 0) throw std::invalid_argument("an item has 0 bytes");
  const u64 bytes = elements_in(count, static_cast<i64>(std::min<u64>(item_bytes, u64{1} << 62)));
  const auto total = static_cast<u64>(count);
  require_few(total, "items to shuffle");
  return {2 * total,
          {{std::max(8 * total, bytes), 8 * total}},
          [=](const Machine& machine) {
            machine.check({items, 0, static_cast<i64>(bytes)}, 1, "the array of items");
          },
          [=](Machine& machine, const Workspace& memory) {
            // The first part holds the lists of swaps, and then a copy of the items.
            const ArrangementScript script{total, total, 1, memory.part<u64>(1)};
            const auto quickly = at_once(script, total, true);
            if (!quickly || !quickly(machine)) arrange(machine, script, memory);
            const u64 misfit = item_bytes | reinterpret_cast<std::uintptr_t>(items);
            const auto move = misfit % 8 == 0 ? reorder<u64> : misfit % 4 == 0 ? reorder<u32> : reorder<u8>;
            move(machine, items, memory.part<void>(0), script.output, total, item_bytes);
          }};
}

}  // namespace whitecap::rng

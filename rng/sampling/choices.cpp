// Permutations, and choices with and without weights and replacement.
#include <bit>
#include <cmath>
#include <vector>

#include "rng/sampling/draws.hpp"
#include "rng/sampling/steps.hpp"

namespace whitecap::rng {
namespace {

void require_few(u64 items, const char* what) {
  if (items > WHITECAP_MAX_ITEMS) {
    throw std::length_error("there are " + std::to_string(items) + " " + what + ", and the limit is 2^32 - 1");
  }
}

/// The first `count` of a permutation of `size`, in each row.
struct Arrangement {
  u64 size;
  u64 count;
  u64 rows;

  [[nodiscard]] u64 workspace_bytes() const { return rows * count * (count < size ? 16 : 8); }

  void run(Machine& machine, std::byte* workspace, u64* output) const {
    const u64 total = rows * count;
    const Swaps swaps{machine.start(), size, static_cast<u32>(count)};
    if (machine.on_host() && count == size) {
      draw_bits(machine, as<u64>(workspace), total);
      return machine.run(SwapInTurn{swaps, as<u64>(workspace), output}, rows, count);
    }
    const SwapLists lists{swaps, count < size ? as<u64>(workspace) + total : output, as<u32>(workspace),
                          as<u32>(workspace) + total};
    draw_bits(machine, lists.targets, total);
    machine.run(ClearSwaps{lists}, total);
    machine.run(LinkSwaps{lists}, total, 8);
    machine.run(FollowSwaps{lists, output}, total, 8);
  }
};

Draw arrange(const Arrangement& arrangement, std::int64_t* output) {
  const u64 total = arrangement.rows * arrangement.count;
  require_few(total, "items to draw without replacement");
  return {2 * total, {arrangement.workspace_bytes()}, [=](Machine& machine, const Workspace& parts) {
            checked_output(machine, output, total, 8);
            arrangement.run(machine, parts[0], reinterpret_cast<u64*>(output));
          }};
}

template <typename Unit>
void reorder(Machine& machine, void* items, std::byte* copy, const u64* indices, u64 count, u64 item_bytes) {
  const u64 units = item_bytes / sizeof(Unit);
  machine.run(Gather<Unit>{static_cast<Unit*>(items), as<Unit>(copy), nullptr, units}, count * units);
  machine.run(Gather<Unit>{as<Unit>(copy), static_cast<Unit*>(items), indices, units}, count * units);
}

/// The nodes of a tree of sums over so many numbers, its root included.
u64 nodes_above(u64 count) {
  const u64 level = divided_up(count, branches);
  return level == 1 ? 1 : level + nodes_above(level);
}

/// Makes the numbers running sums.
void accumulate(Machine& machine, u64* numbers, u64 count, u64* tree) {
  const u64 nodes = divided_up(count, branches);
  if (nodes > 1) {
    machine.run(Accumulate{numbers, count, tree, false}, nodes, branches);
    accumulate(machine, tree, nodes, tree + nodes);
  }
  machine.run(Accumulate{numbers, count, tree, true}, nodes, branches);
}

class WeightedChoice {
 public:
  WeightedChoice(const whitecap_population& population, unsigned flags, std::int64_t* output, u64 count)
      : weights_{population.weights, checked_type(population.weight_type, "the weights' type")},
        size_(population.size),
        flags_(flags),
        output_(reinterpret_cast<u64*>(output)),
        count_(count) {
    require_few(size_, "weights");
  }

  [[nodiscard]] PartSizes parts() const {
    const u64 tree = nodes_above(size_) * sizeof(WeightSum);
    if (races()) return {tree, size_ * sizeof(Arrival), size_ * sizeof(Arrival)};
    return {tree, 8 * (size_ + nodes_above(size_)), 4 * cells()};
  }

  void operator()(Machine& machine, const Workspace& parts) const {
    const int bytes = bytes_of(weights_.type);
    machine.check_input({weights_.data, 0, static_cast<i64>(size_) * bytes}, bytes,
                        checked_output(machine, output_, count_, 8), "the array of weights");
    races() ? race(machine, parts) : invert(machine, parts);
  }

 private:
  [[nodiscard]] bool races() const { return (flags_ & WHITECAP_WITHOUT_REPLACEMENT) != 0; }
  [[nodiscard]] u32 cell_bits() const { return static_cast<u32>(std::bit_width(std::min(size_, count_))); }
  [[nodiscard]] u64 cells() const { return (u64{1} << cell_bits()) + 1; }

  void invert(Machine& machine, const Workspace& parts) const {
    const auto [tree, sums, guide] = parts;
    machine.run(ShareOut{weights_, checked_total(machine, as<WeightSum>(tree), 1), as<u64>(sums)}, size_);
    accumulate(machine, as<u64>(sums), size_, as<u64>(sums) + size_);
    const Inversion inversion{as<u64>(sums), static_cast<u32>(size_ - 1), cell_bits(), as<u32>(guide)};
    machine.run(MakeGuide{inversion}, cells(), 8);
    draw_bits(machine, output_, count_);
    machine.run(Pick{inversion, output_}, count_, 4);
  }

  void race(Machine& machine, const Workspace& parts) const {
    const auto [tree, first, second] = parts;
    const WeightSum* const total = checked_total(machine, as<WeightSum>(tree), count_);
    auto* arrivals = as<Arrival>(first);
    auto* spare = as<Arrival>(second);
    draw_bits(machine, as<u64>(second), size_);
    machine.run(Race{weights_, as<u64>(second), arrivals}, size_, 8);
    if (machine.on_host()) {
      std::nth_element(arrivals, arrivals + count_ - 1, arrivals + size_);
      std::sort(arrivals, arrivals + count_);
    } else {
      for (u64 width = 1; width < size_; width *= 2, std::swap(arrivals, spare)) {
        machine.run(MergeRuns{arrivals, spare, size_, width, count_},
                    divided_up(size_, width) * std::min(width, count_));
      }
    }
    machine.run(ListWinners{arrivals, total, count_, output_}, count_);
  }

  /// Sums the weights in the tree and returns its root. So many must be positive.
  const WeightSum* checked_total(Machine& machine, WeightSum* tree, u64 needed) const {
    const WeightSum* lower = nullptr;
    for (u64 count = size_; lower == nullptr || count > 1;) {
      const u64 nodes = divided_up(count, branches);
      machine.run(SumWeights{weights_, lower, count, tree}, nodes, branches);
      lower = tree;
      tree += nodes;
      count = nodes;
    }
    if (machine.capturing()) return lower;
    WeightSum total{};
    machine.read(&total, lower, sizeof total);
    if (total.bad != 0) refuse_weight(machine, ~total.bad);
    const bool sums_to_one = std::abs(total.sum - 1) <= tolerance();
    if (!std::isfinite(total.sum) || ((flags_ & WHITECAP_PROBABILITIES) != 0 && !sums_to_one)) {
      throw std::invalid_argument("the weights sum to " + text_of(total.sum) + ", but must sum to " +
                                  ((flags_ & WHITECAP_PROBABILITIES) != 0 ? "1" : "a finite number"));
    }
    if (total.positive < needed) {
      throw std::invalid_argument(std::to_string(total.positive) + " of the weights are positive, but at least " +
                                  std::to_string(needed) + " must be");
    }
    return lower;
  }

  [[nodiscard]] double tolerance() const {
    constexpr std::array epsilons{0x1p-23, 0x1p-52, 0x1p-10, 0x1p-7};
    return is_real(weights_.type) ? std::sqrt(epsilons.at(static_cast<int>(weights_.type))) : 0;
  }

  [[noreturn]] void refuse_weight(Machine& machine, u64 index) const {
    const int bytes = bytes_of(weights_.type);
    alignas(8) std::array<std::byte, 8> copy{};
    machine.read(copy.data(), static_cast<const std::byte*>(weights_.data) + index * bytes, bytes);
    throw std::invalid_argument("weight " + std::to_string(index) + " is " +
                                text_of(Numbers{copy.data(), weights_.type}.real(0)) +
                                ", but must be finite and not negative");
  }

  Numbers weights_;
  u64 size_;
  unsigned flags_;
  u64* output_;
  u64 count_;
};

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
  if (population.weights != nullptr) {
    const WeightedChoice weighted(population, flags, output, total);
    return {2 * (replace ? total : size), weighted.parts(), weighted};
  }
  if (!replace) return arrange({size, total, 1}, output);
  return {2 * total, {}, [=](Machine& machine, const Workspace& /*parts*/) {
            checked_output(machine, output, total, 8);
            machine.fill_array({.kind = WHITECAP_INTEGERS_BELOW, .type = WHITECAP_TYPE_I64, .high = population.size},
                               output, total);
          }};
}

Draw permutations(i64 length, std::int64_t* output, i64 rows) {
  if (elements_in(rows, length) == 0) return {};
  return arrange({static_cast<u64>(length), static_cast<u64>(length), static_cast<u64>(rows)}, output);
}

Draw shuffle(void* items, i64 count, std::size_t item_bytes) {
  if (item_bytes == 0) throw std::invalid_argument("an item has 0 bytes");
  const u64 bytes = elements_in(count, static_cast<i64>(std::min<u64>(item_bytes, u64{1} << 62)));
  const auto total = static_cast<u64>(count);
  require_few(total, "items to shuffle");
  const Arrangement arrangement{total, total, 1};
  return {2 * total,
          {8 * total, std::max(arrangement.workspace_bytes(), bytes)},
          [=](Machine& machine, const Workspace& parts) {
            machine.check({items, 0, static_cast<i64>(bytes)}, 1, "the array of items");
            const auto [indices, room, unused] = parts;
            arrangement.run(machine, room, as<u64>(indices));
            const u64 misfit = item_bytes | reinterpret_cast<std::uintptr_t>(items);
            const auto move = misfit % 8 == 0 ? reorder<u64> : misfit % 4 == 0 ? reorder<u32> : reorder<u8>;
            move(machine, items, room, as<u64>(indices), total, item_bytes);
          }};
}

}  // namespace whitecap::rng

#include "plan/cpu/storage.hpp"

#include <algorithm>
#include <map>

#include "kernels/support/arena.hpp"
#include "kernels/support/numbers.hpp"
#include "plan/cpu/machine.hpp"
#include "plan/fusion/cuts.hpp"

namespace whitecap::plan::cpu {
namespace {

using pipeline::Shape;

/// Which part of a loop's body has a step.
std::size_t part_with(const Nest& loop, int step) {
  return std::ranges::upper_bound(loop.body, step, {}, &Nest::end) - loop.body.begin();
}

std::vector<int> order_of(const StoredArray& array) {
  std::vector<int> order = fusion::slowest_first(array.strides);
  std::erase_if(order, [&](int axis) { return array.shape[axis] == 1; });
  return order;
}

class Placer {
 public:
  Placer(Steps& steps, Blocking& blocking)
      : arrays_(steps.arrays),
        steps_(steps.list),
        axes_(blocking.axes),
        storage_(arrays_.size()),
        readers_(arrays_.size()),
        placed_(arrays_.size()),
        taken_(arrays_.size()) {
    for (int s = 0; s < std::ssize(steps_); ++s) {
      for (const Step::Read& read : steps_[s].reads) readers_[read.array].push_back(s);
    }
    for (int array = 0; array < std::ssize(arrays_); ++array) storage_[array].array = array;
    place(blocking.root);
  }

  std::vector<Storage> result() { return std::move(storage_); }

 private:
  [[nodiscard]] int last_use(int s) const {
    return readers_[steps_[s].result].empty() ? s : readers_[steps_[s].result].back();
  }

  /// The parts of a loop's body from the first that needs some memory to the last.
  struct Life {
    std::size_t first = 0;
    std::size_t last = 0;
  };

  void place(Nest& loop) {
    std::vector<int> makers;  // Of the arrays that live here, the latest first.
    std::map<int, Life> lives;
    for (int s = loop.end; s-- > loop.first;) {
      const int array = steps_[s].result;
      const Life life{part_with(loop, s), part_with(loop, last_use(s))};
      const bool own = arrays_[array].owner == StoredArray::Owner::plan;
      if (placed_[array] || (own && life.first == life.last)) continue;
      placed_[array] = true;
      Storage& storage = storage_[array];
      storage.axes.assign(axes_[s].begin(), axes_[s].begin() + std::ssize(blocks_));
      const auto end =
          std::ranges::partition_point(makers, [&](int other) { return other >= loop.body[life.last].first; });
      const auto begin =
          std::ranges::partition_point(makers, [&](int other) { return other >= loop.body[life.last].end; });
      const auto heir = std::find_if(begin, end, [&](int other) { return own && can_inherit(array, other, loop); });
      if (heir != end) {
        taken_[steps_[*heir].result] = true;
        storage.array = storage_[steps_[*heir].result].array;
        arrays_[array].strides = arrays_[storage.array].strides;
        if (lives.contains(storage.array)) lives[storage.array].first = life.first;
      } else if (own) {
        lives[array] = life;
        storage.bytes = lay_out(array);
      }
      makers.push_back(s);
    }
    loop.array_bytes = find_offsets(lives);
    for (Nest& part : loop.body) {
      if (part.body.empty()) continue;
      blocks_.push_back(part.block);
      place(part);
      blocks_.pop_back();
    }
  }

  /// Whether the result of step `maker` can overwrite an array, because each block of that has been read by then.
  [[nodiscard]] bool can_inherit(int array, int maker, const Nest& home) const {
    const Step& step = steps_[maker];
    const StoredArray& old = arrays_[array];
    const StoredArray& heir = arrays_[step.result];
    if (taken_[step.result] || old.shape != heir.shape || old.type != heir.type || order_of(old) != order_of(heir) ||
        storage_[array].axes != storage_[step.result].axes || step.reduction)
      return false;
    const auto follows = [&](int reader) -> const std::vector<int>& {
      return std::ranges::find(steps_[reader].reads, array, &Step::Read::array)->follows;
    };
    const int last = readers_[array].back();
    const Nest* nest = &home;
    for (std::size_t depth = blocks_.size(); part_with(*nest, last) == part_with(*nest, maker); ++depth) {
      nest = &nest->body[part_with(*nest, last)];
      if (nest->body.empty())
        return std::ranges::all_of(order_of(old), [&](int axis) { return follows(last)[axis] == axis; });
      for (const int reader : readers_[array]) {
        if (reader >= nest->first && follows(reader)[axes_[reader][depth]] != axes_[maker][depth]) return false;
      }
    }
    return last < maker;
  }

  /// Sets the strides, and returns the bytes. Rows whose distance is a large power of two would share a few of the
  /// cache's sets, so they are moved apart, unless a reshape may need them to be dense.
  std::int64_t lay_out(int number) {
    StoredArray& array = arrays_[number];
    Shape shape = array.shape;
    for (std::size_t depth = 0; depth < blocks_.size(); ++depth) shape[storage_[number].axes[depth]] = blocks_[depth];
    const std::vector<int> order = order_of(array);
    const auto divides = [](const Formula& formula) { return formula.variables.count() > formula.variables.rank(); };
    const bool dense =
        std::ranges::any_of(readers_[number], [&](int s) { return std::ranges::any_of(steps_[s].formulas, divides); });
    std::int64_t bytes = array.type.bytes();
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
      if (!dense && bytes % 1024 == 0 && shape[*axis] > 4) bytes += cache_line;
      array.strides[*axis] = bytes / array.type.bytes();
      bytes *= shape[*axis];
    }
    return kernels::round_up(bytes, cache_line);
  }

  /// Returns the bytes of all the arrays.
  std::int64_t find_offsets(const std::map<int, Life>& lives) {
    std::multimap<std::size_t, int> births;
    for (const auto& [array, life] : lives) births.emplace(life.first, array);
    kernels::Arena arena(cache_line);
    for (const auto& [first, array] : births)
      storage_[array].offset = arena.place(storage_[array].bytes, first, lives.at(array).last);
    return arena.bytes();
  }

  std::vector<StoredArray>& arrays_;
  const std::vector<Step>& steps_;
  const std::vector<std::vector<int>>& axes_;
  std::vector<Storage> storage_;
  std::vector<std::vector<int>> readers_;  ///< By array, like the next two.
  std::vector<bool> placed_;
  std::vector<bool> taken_;           ///< An earlier array has its memory.
  std::vector<std::int64_t> blocks_;  ///< The lengths of the enclosing loops' blocks.
};

}  // namespace

std::vector<Storage> place_arrays(Steps& steps, Blocking& blocking) { return Placer(steps, blocking).result(); }

}  // namespace whitecap::plan::cpu

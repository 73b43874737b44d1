#include "plan/cpu/tile_pass.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "kernels/support/numbers.hpp"
#include "plan/cpu/mover.hpp"

namespace whitecap::plan::cpu {
namespace {

using Way = Mover::Way;

constexpr std::int64_t most_lines = 256;  ///< Of a group of tiles.

/// Which lines share a tile, and what that costs.
struct Arrangement {
  std::vector<Repeat> lanes;  ///< Their lines fill the tiles in order.
  std::vector<Repeat> outer;
  Way load = Way::singly;
  Way store = Way::singly;
  double cost = 0;
};

Arrangement arrange(const Machine& machine, const TileRecipe& recipe, const Lines& from, const Lines& to,
                    std::vector<Repeat> lanes, std::vector<Repeat> outer) {
  const Repeat apart = lanes.size() == 1 ? lanes[0] : Repeat{};
  const Way load = Mover::way_for(machine, from.format, from.side, apart.from);
  const Way store = Mover::way_for(machine, to.format, to.side, apart.to);
  const double each = recipe.cost + Mover::cost_of(machine, from.format, from.side, load) +
                      Mover::cost_of(machine, to.format, to.side, store) + cache_misses(machine, recipe.rows) + 30;
  const auto tiles = static_cast<double>(kernels::ceil_quotient(count_of(lanes), machine.lanes) * count_of(outer));
  return {std::move(lanes), std::move(outer), load, store, each * tiles + 100};
}

class TilePass final : public Node {
 public:
  TilePass(const Machine& machine, TileRecipe recipe, const Lines& from, const Lines& to, Arrangement arrangement)
      : recipe_(std::move(recipe)),
        from_(from),
        to_(to),
        how_(std::move(arrangement)),
        lanes_(machine.lanes),
        lines_(count_of(how_.lanes)),
        tiles_a_run_(kernels::ceil_quotient(lines_, lanes_)),
        tiles_(tiles_a_run_ * count_of(how_.outer)) {
    cost = how_.cost;
    passes = {recipe_.name};
  }

  void prepare(Machine& machine) override {
    tile_ = recipe_.make(machine);
    const Slot spare = tile_.new_row(machine);
    // Where a line's elements are far apart in a large array, several tiles move together, so that each visit to a page
    // takes several cache lines. Small tiles move together to share the calls.
    const auto is_distant = [&](const Lines& lines, Way way) {
      return way == Way::across && lines.side.length * std::abs(lines.side.stride) > l2_bytes / 2;
    };
    const bool distant_load = is_distant(from_, how_.load);
    const bool distant_store = is_distant(to_, how_.store);
    constexpr std::int64_t bytes_a_visit = 512;
    group_ = distant_load || distant_store ? std::min(l2_bytes * 5 / 8 / tile_.bytes, bytes_a_visit / machine.row_bytes)
                                           : l1_bytes / 3 / tile_.bytes;
    group_ = std::clamp<std::int64_t>(group_, 1, std::min(tiles_a_run_, most_lines / lanes_));
    scratch = group_ * tile_.bytes;
    step_cost_ = cost / static_cast<double>(tiles_ * (std::ssize(tile_.operations) + 1));
    load_.emplace(machine, from_.format, from_.side, how_.load,
                  Mover::Tiles{tile_.input, recipe_.complex_input, spare, tile_.bytes}, true, distant_load);
    store_.emplace(machine, to_.format, to_.side, how_.store,
                   Mover::Tiles{tile_.output, recipe_.complex_output, spare, tile_.bytes}, false, distant_store);
    from_offsets_.resize(group_ * lanes_);
    to_offsets_ = from_offsets_;
    for (std::int64_t line = 0; line < std::min(how_.lanes[0].count, group_ * lanes_); ++line) {
      from_offsets_[line] = from_.side.length == 0 ? 0 : line * how_.lanes[0].from;
      to_offsets_[line] = line * how_.lanes[0].to;
    }
    machine.table_bytes +=
        8 * (std::ssize(tile_.input) + std::ssize(tile_.output)) + 128 * std::ssize(tile_.operations);
  }

  void run(Pointer from, Pointer to, const Run& run) const override {
    if (tiles_ == 1 && how_.lanes.size() == 1)
      return run_group({from, from_offsets_.data()}, {to, to_offsets_.data()}, 0, lines_, run, run.prefetcher);
    share(run, tiles_, cost, group_, scratch, [&](std::int64_t begin, std::int64_t end, const Run& mine) {
      Odometer at(how_.outer, begin == 0 ? 0 : begin / tiles_a_run_);
      for (std::int64_t first = begin == 0 ? 0 : begin % tiles_a_run_; begin < end; first = 0, at.advance()) {
        const std::int64_t count = std::min(tiles_a_run_ - first, end - begin);
        run_tiles(from + at.from, to + at.to, first, first + count, mine);
        begin += count;
      }
    });
  }

 private:
  /// Some tiles' lines in one array.
  struct End {
    Pointer array;
    const std::ptrdiff_t* offsets;
  };

  void run_tiles(Pointer from, Pointer to, std::int64_t first, std::int64_t end, const Run& run) const {
    for (; first < end; first += group_) {
      const std::int64_t line = first * lanes_;
      const std::int64_t lines = std::min(lines_, std::min(end, first + group_) * lanes_) - line;
      if (how_.lanes.size() > 1) {
        run_uneven(from, to, first, lines, run);
        continue;
      }
      const Repeat& apart = how_.lanes[0];
      const End source{from + line * apart.from, from_offsets_.data()};
      const End destination{to + line * apart.to, to_offsets_.data()};
      const std::int64_t next = std::min(lines, lines_ - line - lines);
      if (!run.streams || run.prefetcher != nullptr || next == 0) {
        run_group(source, destination, first, lines, run, run.prefetcher);
        continue;
      }
      Prefetcher own(region(source.array + lines * apart.from, from_.side, how_.load, next, apart.from),
                     region(destination.array + lines * apart.to, to_.side, how_.store, next, apart.to),
                     step_cost_ * static_cast<double>(group_ * (std::ssize(tile_.operations) + 1)));
      run_group(source, destination, first, lines, run, &own);
    }
  }

  /// For lanes that run through several repeats.
  void run_uneven(Pointer from, Pointer to, std::int64_t first, std::int64_t lines, const Run& run) const {
    std::array<std::ptrdiff_t, most_lines> from_offsets;
    std::array<std::ptrdiff_t, most_lines> to_offsets;
    Odometer at(how_.lanes, first * lanes_);
    for (std::int64_t i = 0, end = kernels::round_up(lines, lanes_); i < end; ++i, at.advance()) {
      from_offsets[i] = at.from;
      to_offsets[i] = at.to;
    }
    run_group({from, from_offsets.data()}, {to, to_offsets.data()}, first, lines, run, run.prefetcher);
  }

  void run_group(const End& from, const End& to, std::int64_t first, std::int64_t lines, const Run& run,
                 Prefetcher* prefetcher) const {
    const auto look_ahead = [&] {
      if (prefetcher != nullptr) prefetcher->advance(step_cost_);
    };
    (*load_)(from.array, from.offsets, lines, run.scratch, run);
    for (std::int64_t i = 0; i * lanes_ < lines; ++i) {
      for (const Tile::Operation& operation : tile_.operations) {
        look_ahead();
        operation.call(run.scratch + i * tile_.bytes + operation.offset, first + i);
      }
      look_ahead();
    }
    (*store_)(to.array, to.offsets, lines, run.scratch, run);
  }

  /// The memory of that many lines, if they are contiguous and small enough to be fetched early.
  static Prefetcher::Region region(Pointer array, const Extent& line, Way way, std::int64_t lines, std::int64_t apart) {
    const std::int64_t bytes = line.length * line.stride;
    if (way != Way::along || lines * bytes > Prefetcher::most_bytes) return {};
    if (apart == bytes) return {array.real, lines * bytes, 1};
    return {array.real, bytes, lines, apart};
  }

  TileRecipe recipe_;
  Lines from_;
  Lines to_;
  Arrangement how_;
  std::int64_t lanes_;
  std::int64_t lines_;
  std::int64_t tiles_a_run_;  ///< For one index of the outer repeats.
  std::int64_t tiles_;
  std::int64_t group_ = 1;  ///< Tiles that are loaded and stored together.
  double step_cost_ = 0;    ///< Of one operation on one tile.
  Tile tile_;
  std::optional<Mover> load_;
  std::optional<Mover> store_;
  std::vector<std::ptrdiff_t> from_offsets_;
  std::vector<std::ptrdiff_t> to_offsets_;
};

}  // namespace

double cache_misses(const Machine& machine, std::int64_t rows) {
  const std::int64_t bytes = rows * machine.row_bytes;
  const double a_byte = bytes <= l1_bytes       ? 0
                        : bytes <= 2 * l1_bytes ? 0.04
                        : bytes <= l2_bytes / 4 ? 0.08
                        : bytes <= l2_bytes / 2 ? 0.11
                                                : 0.25;
  return a_byte * static_cast<double>(bytes);
}

NodePointer tile_pass(const Machine& machine, TileRecipe recipe, const Lines& from, const Lines& to,
                      std::vector<Repeat> repeats) {
  repeats = simplified(std::move(repeats));
  if (repeats.empty()) repeats.emplace_back();
  Arrangement best = arrange(machine, recipe, from, to, repeats, {});
  for (std::size_t i = 0; i < repeats.size() && repeats.size() > 1; ++i) {
    std::vector<Repeat> outer = repeats;
    outer.erase(outer.begin() + static_cast<std::ptrdiff_t>(i));
    Arrangement one = arrange(machine, recipe, from, to, {repeats[i]}, std::move(outer));
    if (one.cost < best.cost || (i == 0 && one.cost < 1.03 * best.cost)) best = std::move(one);
  }
  return std::make_unique<TilePass>(machine, std::move(recipe), from, to, std::move(best));
}

NodePointer lane_pass(const Machine& machine, TileRecipe recipe, const Lines& from, const Lines& to,
                      const Repeat& lanes, std::vector<Repeat> repeats) {
  Arrangement only = arrange(machine, recipe, from, to, {lanes}, simplified(std::move(repeats)));
  return std::make_unique<TilePass>(machine, std::move(recipe), from, to, std::move(only));
}

}  // namespace whitecap::plan::cpu

// Groups grow backwards from the last step. A step joins a group along an axis if every step that reads its result
// either runs later, or is in the group and reads only its own block.
#include "plan/cpu/blocks.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "kernels/support/numbers.hpp"
#include "plan/cpu/machine.hpp"

namespace whitecap::plan::cpu {
namespace {

using pipeline::elements;
using pipeline::Shape;

/// Longer lines are transformed as fast one at a time as in the lanes of a tile.
constexpr std::int64_t longest_in_lanes = 2048;

class Blocker {
 public:
  Blocker(Steps& steps, const kernels::cpu::VectorSet& set, std::int64_t cache_bytes)
      : arrays_(steps.arrays),
        steps_(steps.list),
        set_(set),
        cache_bytes_(static_cast<double>(cache_bytes)),
        makers_(arrays_.size(), none),
        readers_(arrays_.size()) {
    for (int s = 0; s < std::ssize(steps_); ++s) {
      makers_[steps_[s].result] = s;
      for (const Step::Read& read : steps_[s].reads) readers_[read.array].push_back(s);
      blocks_.push_back(steps_[s].shape);
    }
    axes_.resize(steps_.size());
  }

  Blocking run() {
    std::vector<int> all(steps_.size());
    std::iota(all.begin(), all.end(), 0);
    Blocking result{{.end = static_cast<int>(all.size()), .body = nests({all.begin(), all.end()})}};
    std::vector<Step> ordered;
    for (const int s : sequence_) {
      ordered.push_back(std::move(steps_[s]));
      result.axes.push_back(axes_[s]);
    }
    steps_ = std::move(ordered);
    return result;
  }

 private:
  struct Group {
    std::map<int, int> axes;  ///< By step.
    std::int64_t length = 1;
    std::int64_t block = 1;
    double bytes = 0;   ///< That one block keeps at once.
    double worth = -1;  ///< The bytes that stay in the cache. Below 0 the group would do harm.
  };

  std::vector<Nest> nests(std::set<int> left) {
    std::vector<Group> groups;
    while (!left.empty()) {
      const int last = *left.rbegin();
      Group best{{{last, none}}};
      for (const int axis : steps_[last].order) {
        if (!can_cut(last, axis)) continue;
        Group group = grown(last, axis, left);
        if (group.worth < 0) group = grown(last, axis, {});
        if (group.worth > best.worth) best = std::move(group);
      }
      for (const auto& member : best.axes) left.erase(member.first);
      groups.push_back(std::move(best));
    }
    std::vector<Nest> all;
    for (auto group = groups.rbegin(); group != groups.rend(); ++group)
      all.push_back(group->block < group->length || group->axes.size() > 1 ? loop(*group)
                                                                           : alone(group->axes.begin()->first));
    return all;
  }

  Nest alone(int s) {
    sequence_.push_back(s);
    return {static_cast<int>(sequence_.size()) - 1, static_cast<int>(sequence_.size())};
  }

  Nest loop(const Group& group) {
    Nest nest{.first = static_cast<int>(sequence_.size()), .length = group.length, .block = group.block};
    std::set<int> members;
    for (const auto& [s, axis] : group.axes) {
      blocks_[s][axis] = group.block;
      axes_[s].push_back(axis);
      members.insert(s);
    }
    if (group.bytes > cache_bytes_ / 2 && axes_[*members.begin()].size() < most_loops) {
      nest.body = nests(std::move(members));
    } else {
      for (const int s : members) nest.body.push_back(alone(s));
    }
    nest.end = static_cast<int>(sequence_.size());
    return nest;
  }

  [[nodiscard]] std::int64_t lanes(int s) const {
    return is_wide(arrays_[steps_[s].result].type) ? set_.f64.lanes : set_.f32.lanes;
  }

  [[nodiscard]] double bytes(int s) const {
    return static_cast<double>(elements(blocks_[s])) * std::max(arrays_[steps_[s].result].type.bytes(), 4);
  }

  /// The elements of a block between two neighbours along an axis.
  [[nodiscard]] std::int64_t faster_elements(int s, int axis) const {
    std::int64_t count = 1;
    for (auto other = steps_[s].order.rbegin(); *other != axis; ++other) count *= blocks_[s][*other];
    return count;
  }

  [[nodiscard]] bool cuts_columns(int s, int axis) const {
    const std::int64_t faster = faster_elements(s, axis);
    return faster < 2 * lanes(s) && faster * blocks_[s][axis] < elements(blocks_[s]);
  }

  /// A power of two that a block's length must be a multiple of, to keep a reduction's terms together and the vectors
  /// full.
  [[nodiscard]] std::int64_t granule(int s, int axis) const {
    const Step& step = steps_[s];
    std::int64_t lines = lanes(s);
    if (step.lines && step.lines->length <= longest_in_lanes)
      lines = elements(blocks_[s]) / blocks_[s][axis] / blocks_[s][step.lines->axis];
    const auto filling = [&](std::int64_t count) {
      return count >= 4 * lanes(s) ? 1 : lanes(s) / std::gcd(count, lanes(s));
    };
    return std::max(
        {step.together[axis], filling(lines), cuts_columns(s, axis) ? filling(faster_elements(s, axis)) : 1});
  }

  [[nodiscard]] bool can_cut(int s, int axis) const {
    return std::ranges::count(axes_[s], axis) == 0 && granule(s, axis) < steps_[s].shape[axis];
  }

  /// The axis along which a step can join a group, or none.
  [[nodiscard]] int joining_axis(int s, const Group& group, const std::set<int>& left) const {
    int axis = none;
    for (const int reader : readers_[steps_[s].result]) {
      if (!left.contains(reader)) continue;
      const auto member = group.axes.find(reader);
      if (member == group.axes.end()) return none;
      const auto read = std::ranges::find(steps_[reader].reads, steps_[s].result, &Step::Read::array);
      const int own = read->follows[member->second];
      if (own == none || (axis != none && own != axis)) return none;
      axis = own;
    }
    return axis != none && steps_[s].together[axis] == 1 && can_cut(s, axis) ? axis : none;
  }

  /// Whether a formula reads much more than it writes, from outside the group. It had better go by what it reads.
  [[nodiscard]] bool belongs_earlier(int s, const Group& group, const std::set<int>& left) const {
    const Step& step = steps_[s];
    double read = 0;
    for (const Step::Read& each : step.reads) {
      const int maker = makers_[each.array];
      if (group.axes.contains(maker)) return false;
      if (left.contains(maker) && (steps_[maker].lines || step.reduction)) read += bytes(maker);
    }
    if (step.reduction) return 2 * read > bytes(s) || cuts_columns(s, group.axes.at(s));
    return !step.lines && read > 1.25 * bytes(s);
  }

  [[nodiscard]] Group grown(int last, int axis, const std::set<int>& left) const {
    Group group{.axes = {{last, axis}}, .length = steps_[last].shape[axis], .worth = 0};
    std::set<int, std::greater<>> makers;
    for (int s = last;; s = makers.extract(makers.begin()).value()) {
      if (const int own = s == last ? axis : joining_axis(s, group, left); own != none) {
        group.axes[s] = own;
        for (const Step::Read& read : steps_[s].reads) {
          if (left.contains(makers_[read.array])) makers.insert(makers_[read.array]);
        }
      }
      if (makers.empty()) break;
    }
    for (auto member = group.axes.begin(); member->first != last;)
      member = belongs_earlier(member->first, group, left) ? group.axes.erase(member) : std::next(member);
    choose_block(group, left);
    return group;
  }

  /// The most bytes of the members' results that are alive at once.
  [[nodiscard]] double peak_bytes(const Group& group) const {
    std::map<int, double> freed;
    double alive = 0;
    double peak = 0;
    for (const auto& member : group.axes) {
      const int s = member.first;
      int until = s;
      for (const int reader : readers_[steps_[s].result]) until = group.axes.contains(reader) ? reader : until;
      freed[until] += bytes(s);
      peak = std::max(peak, alive += bytes(s));
      alive -= freed[s];
    }
    return peak;
  }

  void choose_block(Group& group, const std::set<int>& left) const {
    const int last = group.axes.rbegin()->first;
    double largest = 0;
    for (const auto& member : group.axes) largest = std::max(largest, bytes(member.first));
    std::int64_t multiple = 1;
    bool columns = false;
    bool cut_short = false;
    bool slab = false;  // Its columns are those of many matrices.
    for (const auto& [s, axis] : group.axes) {
      const bool matters = 8 * bytes(s) > largest;
      multiple = std::max(multiple, matters ? granule(s, axis) : steps_[s].together[axis]);
      columns = columns || (matters && cuts_columns(s, axis));
      if (const auto& lines = steps_[s].lines; lines && matters)
        slab = slab || elements(blocks_[s]) >= 8 * group.length * blocks_[s][lines->axis];
      if (s != last) group.worth += bytes(s);
      for (const Step::Read& read : steps_[s].reads) {
        const int maker = makers_[read.array];
        cut_short = cut_short || (left.contains(maker) && !group.axes.contains(maker) && 4 * bytes(maker) > largest);
      }
    }
    // The rest of the cache is for the inputs, the next block's, and the transforms' tiles and tables.
    const double each = peak_bytes(group) / static_cast<double>(group.length);
    const auto fit =
        std::max<std::int64_t>(static_cast<std::int64_t>(cache_bytes_ / 6 / each) / multiple, 1) * multiple;
    const std::int64_t count = kernels::ceil_quotient(group.length, fit);
    group.block = std::min(kernels::round_up(kernels::ceil_quotient(group.length, count), multiple), group.length);
    group.bytes = each * static_cast<double>(group.block);

    // Cutting columns makes reads short, so it halves a group's worth. A block that overflows the cache saves only
    // workspace, so its group is rejected if it also cuts columns or parts its first step from the one before.
    if (columns) group.worth /= 2;
    if (group.bytes > (columns && slab ? 0.5 : 4) * cache_bytes_ && group.axes.size() > 1 && (columns || cut_short))
      group.worth = -1;
    // A transform on its own shares out its lines itself.
    if (group.axes.size() == 1 && steps_[last].lines) group.block = group.length;
  }

  const std::vector<StoredArray>& arrays_;
  std::vector<Step>& steps_;
  const kernels::cpu::VectorSet& set_;
  double cache_bytes_;
  std::vector<int> makers_;                ///< By array, the step that fills it.
  std::vector<std::vector<int>> readers_;  ///< By array.
  std::vector<Shape> blocks_;              ///< By step, its shape within the loops so far.
  std::vector<std::vector<int>> axes_;
  std::vector<int> sequence_;
};

}  // namespace

Blocking blocked(Steps& steps, const kernels::cpu::VectorSet& set, std::int64_t cache_bytes) {
  return Blocker(steps, set, cache_bytes).run();
}

}  // namespace whitecap::plan::cpu

#include "plan/search/buffers.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/support/numbers.hpp"
#include "plan/algorithms/hook.hpp"
#include "plan/search/sequence.hpp"

namespace whitecap::plan {
namespace {

using kernels::Access;

constexpr std::int64_t short_transform = 16 << 20;

enum class Store : std::uint8_t { input, output, workspace, second_workspace };

constexpr std::int64_t no_weight = INT64_MIN / 64;

std::int64_t weight_of(const Sum& sum, Digit digit) {
  const auto term = std::find_if(sum.begin(), sum.end(), [&](const kernels::Term& t) { return t.digit == digit; });
  return term == sum.end() ? no_weight : term->weight;
}

void add_axis(Access& access, const Sum& position, std::int64_t stride) {
  for (const auto& [digit, weight] : position) access.address.push_back({digit, weight * stride});
}

void remove_from_addresses(kernels::Pass& pass, Digit digit) {
  for (Sum* address : {&pass.input.address, &pass.output.address})
    std::erase_if(*address, [&](const kernels::Term& term) { return term.digit == digit; });
}

/// Merges spectators whose strides chain on both sides, which leaves fewer ragged tiles.
void add_merged_spectators(kernels::Pass& pass, std::vector<Digit> digits) {
  const auto strides = [&](Digit digit) {
    return std::pair{weight_of(pass.input.address, digit), weight_of(pass.output.address, digit)};
  };
  std::sort(digits.begin(), digits.end(),
            [&](Digit a, Digit b) { return std::abs(strides(a).second) < std::abs(strides(b).second); });
  for (const Digit digit : digits) {
    const Digit finer = pass.spectators.empty() ? digit : pass.spectators.back().digit;
    std::int64_t& size = pass.sizes[finer];
    if (finer == digit || strides(digit) != std::pair{strides(finer).first * size, strides(finer).second * size}) {
      pass.spectators.push_back({digit});
      continue;
    }
    size *= pass.sizes[digit];
    remove_from_addresses(pass, digit);
  }
}

/// Merges a digit that tables need into a spectator whose rows end within a cache line, as those of half a spectrum do,
/// if their strides chain. Tiles then run on from one row into the next, and so they can all start on a line.
bool merge_into_ragged_rows(kernels::Pass& pass, Digit digit) {
  constexpr std::int64_t line_bytes = 128;
  if (pass.spectators.empty()) return false;
  const Digit row = pass.spectators[0].digit;
  std::int64_t& size = pass.sizes[row];
  const auto chains = [&](const Access& side) {
    return weight_of(side.address, row) == 1 && weight_of(side.address, digit) == size;
  };
  if (size * pass.output.element_bytes() % line_bytes == 0 || !chains(pass.input) || !chains(pass.output)) return false;
  pass.merged.push_back({digit, row, size});
  size *= pass.sizes[digit];
  remove_from_addresses(pass, digit);
  return true;
}

class BufferChooser {
 public:
  BufferChooser(const Problem& problem, const Packing& packing, const Request& request)
      : problem_(problem),
        request_(request),
        axes_(all_axes(problem)),
        home_(problem.kind == Kind::c2r ? Store::input : Store::output),
        sequence_(make_sequence(problem, packing)) {}

  Candidate run() {
    if (!assign_stores()) {
      // One pass cannot rearrange an array in place, so a second one copies it back.
      sequence_.add_copy();
      assign_stores();
    }
    Candidate candidate;
    candidate.schedule.loop = cut_batch();
    candidate.schedule.workspace_bytes = workspace_bytes();
    for (std::size_t p = 0; p < sequence_.passes.size(); ++p) {
      candidate.untiled_passes.push_back(untiled(p));
      candidate.schedule.passes.push_back({{}, place(p), place(p + 1)});
    }
    return candidate;
  }

 private:
  static Side side_of(Store store) { return store == Store::input ? Side::input : Side::output; }

  /// Each axis's stride in a store. Workspace is dense, with its axes in the order of the complex side's array.
  [[nodiscard]] std::vector<std::int64_t> strides(std::size_t b, Store store) const {
    std::vector<std::int64_t> all(axes_.size());
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
      all[axis] = axes_[axis].stride(side_of(store < Store::workspace ? store : home_));
    if (store < Store::workspace) return all;
    std::vector<std::size_t> order(axes_.size());
    std::iota(order.rbegin(), order.rend(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t i, std::size_t j) { return std::abs(all[i]) < std::abs(all[j]); });
    std::int64_t stride = 1;
    for (const std::size_t axis : order)
      all[axis] = std::exchange(stride, stride * sequence_.boundaries[b].layouts[axis].extent);
    return all;
  }

  [[nodiscard]] Access access(std::size_t b, Store store) const {
    Access access{.scalar = kernels::working_precision(problem_.precision), .real = sequence_.boundaries[b].real};
    if (store < Store::workspace) access = format(problem_, side_of(store));
    const std::vector<std::int64_t> by_axis = strides(b, store);
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
      add_axis(access, sequence_.boundaries[b].layouts[axis].position, by_axis[axis]);
    return access;
  }

  /// Whether pieces of work that differ only in the digits `apart` leave each other's input alone.
  [[nodiscard]] bool works_in_place(const Access& read, const Access& written, const std::vector<Digit>& apart) const {
    std::vector<Extent> pieces;
    for (const Digit digit : apart) {
      const std::int64_t stride = weight_of(read.address, digit) * read.element_bytes();
      if (!contains(read.address, digit) || stride != weight_of(written.address, digit) * written.element_bytes())
        return false;
      pieces.push_back({sequence_.sizes[digit], stride});
    }
    const auto footprint = [&](const Access& access) {
      Footprint bytes{.element_bytes = access.element_bytes()};
      for (const auto& [digit, weight] : access.address) {
        if (std::count(apart.begin(), apart.end(), digit) == 0)
          bytes.axes.push_back({sequence_.sizes[digit], weight * bytes.element_bytes});
      }
      return bytes;
    };
    return pieces_are_apart(footprint(read), footprint(written), pieces);
  }

  [[nodiscard]] bool can_run(std::size_t p, Store from, Store to) const {
    if (from != to && (!request_.in_place || from != Store::input || to != Store::output)) return true;
    std::vector<Digit> spectators = sequence_.passes[p].named;
    append(spectators, sequence_.passes[p].idle);
    return works_in_place(access(p, from), access(p + 1, to), spectators);
  }

  /// Whether the complex side's array may serve as scratch, and has a place for each value at full precision.
  [[nodiscard]] bool home_can_hold(std::size_t b) const {
    const Boundary& boundary = sequence_.boundaries[b];
    const Access home = format(problem_, side_of(home_));
    const std::vector<Extent> room = extents(problem_, side_of(home_));
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (!boundary.layouts[axis].fits_output || boundary.layouts[axis].extent > room[axis].length) return false;
    }
    if (home.real != boundary.real || home.scalar != kernels::working_precision(problem_.precision)) return false;
    return home_ == Store::output || ((request_.in_place || problem_.overwrite_input) && !find_overlap(room));
  }

  /// Finds stores up to `last` for the boundaries from `b` on, preferring the home.
  bool assign_from(std::size_t b, Store last, std::vector<std::array<bool, 4>>& failed) {
    if (b + 1 == stores_.size()) return can_run(b - 1, stores_[b - 1], Store::output);
    for (const Store store : {home_, Store::workspace, Store::second_workspace}) {
      bool& dead_end = failed[b][static_cast<std::size_t>(store)];
      if (store > last || dead_end || (store == home_ && !home_can_hold(b)) || !can_run(b - 1, stores_[b - 1], store))
        continue;
      stores_[b] = store;
      if (assign_from(b + 1, last, failed)) return true;
      dead_end = true;
    }
    return false;
  }

  bool assign_stores() {
    stores_.assign(sequence_.boundaries.size(), Store::output);
    stores_[0] = Store::input;
    for (const Store last : {home_, Store::workspace, Store::second_workspace}) {
      std::vector<std::array<bool, 4>> failed(stores_.size());
      if (assign_from(1, last, failed)) return true;
    }
    return false;
  }

  [[nodiscard]] std::int64_t bytes_in(Store store) const {
    std::int64_t most = 0;
    for (std::size_t b = 0; b < stores_.size(); ++b) {
      if (stores_[b] != store) continue;
      std::int64_t bytes = access(b, store).element_bytes();
      for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        if (__builtin_mul_overflow(bytes, sequence_.boundaries[b].layouts[axis].extent, &bytes)) return INT64_MAX / 4;
      }
      most = std::max(most, bytes);
    }
    return most;
  }

  [[nodiscard]] std::int64_t second_workspace_offset() const {
    return kernels::round_up(bytes_in(Store::workspace), 16);
  }

  [[nodiscard]] std::int64_t workspace_bytes() const {
    const std::int64_t second = bytes_in(Store::second_workspace);
    return second == 0 ? bytes_in(Store::workspace) : second_workspace_offset() + second;
  }

  [[nodiscard]] Digit batch_digit(std::size_t axis) const {
    return sequence_.boundaries[0].layouts[axis].position[0].digit;
  }

  void resize_counted_axis(std::int64_t entries) {
    sequence_.sizes[batch_digit(counted_axis_)] = entries;
    for (Boundary& boundary : sequence_.boundaries) boundary.layouts[counted_axis_].extent = entries;
  }

  /// Chooses the batch axis whose length is an argument of the kernels, and cuts it if the workspace is too large.
  Loop cut_batch() {
    Loop loop;
    if (problem_.batch.empty()) return loop;
    const std::size_t slowest = problem_.axes.size();
    const std::int64_t limit = std::min(request_.workspace_limit, ample_workspace);
    std::int64_t longest = 0;
    for (std::size_t axis = slowest; axis < axes_.size() && workspace_bytes() > limit; ++axis) {
      if (axes_[axis].length <= longest) continue;
      if (request_.in_place &&
          !works_in_place(access(0, Store::input), access(sequence_.passes.size(), Store::output), {batch_digit(axis)}))
        continue;
      longest = axes_[axis].length;
      counted_axis_ = axis;
    }
    if (longest == 0) {
      const auto stride = [&](const Axis& axis) { return std::abs(axis.stride(side_of(home_))); };
      if (std::any_of(axes_.begin(), axes_.end(),
                      [&](const Axis& axis) { return stride(axis) > stride(axes_[slowest]); }))
        return loop;
      counted_axis_ = slowest;
    }
    loop.entries = loop.entries_at_once = axes_[counted_axis_].length;
    if (longest == 0) return loop;
    resize_counted_axis(1);
    const std::int64_t most = std::max<std::int64_t>(1, limit / kernels::round_up(workspace_bytes(), 16));
    loop.entries_at_once = kernels::ceil_quotient(longest, kernels::ceil_quotient(longest, most));
    resize_counted_axis(loop.entries_at_once);
    return loop;
  }

  [[nodiscard]] Place place(Side side) const {
    return {side == Side::input ? Array::input : Array::output, 0,
            counted_axis_ == 0 ? 0 : axes_[counted_axis_].stride(side) * format(problem_, side).element_bytes()};
  }

  [[nodiscard]] Place place(std::size_t b) const {
    if (stores_[b] < Store::workspace) return place(side_of(stores_[b]));
    return {Array::workspace, stores_[b] == Store::workspace ? 0 : second_workspace_offset()};
  }

  /// A hook's indices, in the order in which the caller listed the axes.
  [[nodiscard]] std::vector<Sum> hook_indices(std::size_t b) const {
    std::vector<Sum> indices(std::ranges::max(axes_, {}, &Axis::number).number + 1);
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
      indices[axes_[axis].number] = sequence_.boundaries[b].layouts[axis].position;
    return indices;
  }

  /// Whether a cache holds a whole transform. If not, a pass finds little there in any order.
  [[nodiscard]] bool is_short() const {
    std::int64_t bytes = access(0, Store::input).element_bytes();
    for (const Axis& axis : problem_.axes) bytes *= axis.length;
    return bytes <= short_transform;
  }

  [[nodiscard]] UntiledPass untiled(std::size_t p) const {
    const PassWork& work = sequence_.passes[p];
    UntiledPass untiled{work};
    kernels::Pass& pass = untiled.pass;
    pass.sizes = sequence_.sizes;
    pass.backwards = runs_backwards(p) && is_short();
    pass.input = access(p, stores_[p]);
    pass.output = access(p + 1, stores_[p + 1]);
    const bool last = p + 1 == sequence_.passes.size();
    pass.input.scaled = p == 0 && problem_.kind == Kind::c2c;
    pass.output.scaled = last;
    const Digit counted = counted_axis_ != 0 ? batch_digit(counted_axis_) : kernels::no_digit;
    const std::array hooked{p == 0 && problem_.load_hook, last && problem_.store_hook};
    if (hooked[0]) prepend(untiled.outer[0], {hook_step(kernels::load_hook, pass.input, hook_indices(p), counted)});
    if (hooked[1])
      untiled.outer[1].emplace_back(hook_step(kernels::store_hook, pass.output, hook_indices(p + 1), counted));

    std::vector<Digit> named = work.named;
    std::vector<Digit> idle = work.idle;
    pass.counted = counted_axis_ != 0;
    std::erase(idle, counted);
    if (hooked[0] || hooked[1]) {
      append(named, idle);
    } else {
      add_merged_spectators(pass, idle);
      std::erase_if(named, [&](Digit digit) { return merge_into_ragged_rows(pass, digit); });
    }
    if (pass.counted) named.push_back(counted);
    for (const Digit digit : named) pass.spectators.push_back({digit});
    return untiled;
  }

  const Problem& problem_;
  const Request& request_;
  std::vector<Axis> axes_;
  Store home_;
  PassSequence sequence_;
  std::vector<Store> stores_;     ///< By boundary.
  std::size_t counted_axis_ = 0;  ///< 0, which is never a batch axis, for none.
};

}  // namespace

Candidate choose_buffers(const Problem& problem, const Packing& packing, const Request& request) {
  return BufferChooser(problem, packing, request).run();
}

}  // namespace whitecap::plan

#include "plan/buffers.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/numbers.hpp"

namespace whitecap::plan {
namespace {

using kernels::Access;

/// Batches are cut to stay below this even where the caller allows more.
constexpr std::int64_t ample_workspace = 256 << 20;

/// Where the data can lie. C2R is outlined as R2C, so its source is the output array and its home the input.
enum class Store : std::uint8_t { source, home, workspace, second_workspace };

/// The data before a pass, or after the last: a stop for every axis, the batch axes included.
struct Boundary {
  std::vector<Stop> stops;
  bool real = false;
};

std::int64_t weight_of(const Sum& sum, Digit digit) {
  const auto term = std::find_if(sum.begin(), sum.end(), [&](const kernels::Term& t) { return t.digit == digit; });
  return term == sum.end() ? INT64_MIN / 16 : term->weight;
}

class Outliner {
 public:
  Outliner(const Problem& problem, const Packing& packing, const Request& request)
      : problem_(problem),
        request_(request),
        axes_(all_axes(problem)),
        adjoint_(problem.kind == Kind::c2r),
        source_side_(adjoint_ ? Side::output : Side::input),
        home_side_(adjoint_ ? Side::input : Side::output) {
    follow_routes(packing);
  }

  Outline run() {
    if (!assign_stores()) {
      // One pass cannot rearrange an array in place, so a second one copies it back.
      boundaries_.push_back(boundaries_.back());
      legs_.emplace_back();
      spectators_.push_back(digits_of(boundaries_.back().stops));
      assign_stores();
    }
    Outline outline;
    cut_batch(outline.schedule);
    for (std::size_t p = 0; p < legs_.size(); ++p) {
      outline.sketches.push_back(sketch(p));
      outline.schedule.passes.push_back({{}, place(adjoint_ ? p + 1 : p), place(adjoint_ ? p : p + 1)});
    }
    if (adjoint_) {
      std::reverse(outline.sketches.begin(), outline.sketches.end());
      std::reverse(outline.schedule.passes.begin(), outline.schedule.passes.end());
    }
    outline.sketches.front().pass.input.scaled = problem_.kind == Kind::c2c;
    outline.sketches.back().pass.output.scaled = true;
    return outline;
  }

 private:
  static std::vector<Digit> digits_of(const std::vector<Stop>& stops) {
    std::vector<Digit> digits;
    for (const Stop& stop : stops) {
      for (const kernels::Term& term : stop.position) digits.push_back(term.digit);
    }
    return digits;
  }

  void follow_routes(const Packing& packing) {
    std::vector<Cuts> cuts(problem_.axes.size());
    for (const auto& pass : packing.passes) {
      for (const Share& share : pass) cuts[share.axis].push_back(share.length);
    }
    std::vector<Route> routes;
    Boundary boundary{.real = problem_.kind != Kind::c2c};
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const std::int64_t n = axes_[axis].length;
      if (axis < cuts.size()) routes.push_back(make_route(sizes_, problem_, axis, cuts[axis]));
      boundary.stops.push_back(axis < cuts.size() ? routes[axis].stops[0] : Stop{{{new_digit(sizes_, n)}}, n});
    }
    boundaries_.push_back(boundary);

    std::vector<std::size_t> taken(routes.size());
    const auto add_pass = [&](const std::vector<Share>& shares) {
      std::vector<Stop> idle = boundary.stops;
      std::vector<Digit> spectators;
      std::vector<Leg>& legs = legs_.emplace_back();
      boundary.real = problem_.kind == Kind::r2r;
      for (const auto& [axis, length] : shares) {
        append(spectators, legs.emplace_back(routes[axis].legs[taken[axis]]).spectators);
        idle[axis] = {};
        boundary.stops[axis] = routes[axis].stops[++taken[axis]];
        boundary.real = boundary.real && boundary.stops[axis].fits_output;
      }
      append(spectators, digits_of(idle));
      spectators_.push_back(std::move(spectators));
      boundaries_.push_back(boundary);
    };
    for (const auto& pass : packing.passes) {
      add_pass(pass);
      const std::size_t axis = pass[0].axis;
      while (taken[axis] >= cuts[axis].size() && taken[axis] < routes[axis].legs.size()) add_pass(pass);
    }
  }

  [[nodiscard]] Side side_of(Store store) const { return store == Store::source ? source_side_ : home_side_; }

  /// Each axis's stride in a store. Workspace is dense, with the axes in the order that they have at home.
  [[nodiscard]] std::vector<std::int64_t> strides(std::size_t b, Store store) const {
    std::vector<std::int64_t> all(axes_.size());
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) all[axis] = axes_[axis].stride(side_of(store));
    if (store < Store::workspace) return all;
    std::vector<std::size_t> order(axes_.size());
    std::iota(order.rbegin(), order.rend(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t i, std::size_t j) { return std::abs(all[i]) < std::abs(all[j]); });
    std::int64_t stride = 1;
    for (const std::size_t axis : order) all[axis] = std::exchange(stride, stride * boundaries_[b].stops[axis].extent);
    return all;
  }

  [[nodiscard]] Access access(std::size_t b, Store store) const {
    Access access{.scalar = kernels::working_precision(problem_.precision), .real = boundaries_[b].real};
    if (store < Store::workspace) {
      access = format(problem_, side_of(store));
      access.aligned = side_of(store) == Side::input ? request_.aligned_input : request_.aligned_output;
      access.aligned = access.aligned || access.real || access.planar;
    }
    const std::vector<std::int64_t> by_axis = strides(b, store);
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      for (const auto& [digit, weight] : boundaries_[b].stops[axis].position)
        access.address.push_back({digit, weight * by_axis[axis]});
    }
    return access;
  }

  /// Whether pieces of work that differ only in the digits `apart` leave each other's input alone.
  [[nodiscard]] bool works_in_place(const Access& read, const Access& written, const std::vector<Digit>& apart) const {
    std::vector<Extent> pieces;
    for (const Digit digit : apart) {
      const std::int64_t stride = weight_of(read.address, digit) * read.element_bytes();
      if (stride != weight_of(written.address, digit) * written.element_bytes() || !contains(read.address, digit))
        return false;
      pieces.push_back({sizes_[digit], stride});
    }
    const auto footprint = [&](const Access& access) {
      Footprint bytes{.element_bytes = access.element_bytes()};
      for (const auto& [digit, weight] : access.address) {
        if (std::count(apart.begin(), apart.end(), digit) == 0)
          bytes.axes.push_back({sizes_[digit], weight * bytes.element_bytes});
      }
      return bytes;
    };
    return pieces_are_apart(footprint(read), footprint(written), pieces);
  }

  [[nodiscard]] bool can_run(std::size_t p, Store from, Store to) const {
    const bool same_memory = from == to || (request_.in_place && from == Store::source && to == Store::home);
    return !same_memory || works_in_place(access(p, from), access(p + 1, to), spectators_[p]);
  }

  [[nodiscard]] bool home_can_hold(std::size_t b) const {
    const auto& stops = boundaries_[b].stops;
    return problem_.precision == kernels::working_precision(problem_.precision) &&
           std::all_of(stops.begin(), stops.end(), [](const Stop& stop) { return stop.fits_output; }) &&
           (!adjoint_ ||
            ((request_.in_place || problem_.overwrite_input) && !find_overlap(extents(problem_, Side::input))));
  }

  /// Finds stores up to `last` for the boundaries from `b` on, preferring the home.
  bool assign_from(std::size_t b, Store last, std::vector<std::array<bool, 4>>& failed) {
    if (b == boundaries_.size()) return true;
    const bool final = b + 1 == boundaries_.size();
    for (const Store store : {Store::home, Store::workspace, Store::second_workspace}) {
      bool& dead_end = failed[b][static_cast<std::size_t>(store)];
      if (store > (final ? Store::home : last) || dead_end || (store == Store::home && !final && !home_can_hold(b)))
        continue;
      if (!can_run(b - 1, stores_[b - 1], store)) continue;
      stores_[b] = store;
      if (assign_from(b + 1, last, failed)) return true;
      dead_end = true;
    }
    return false;
  }

  bool assign_stores() {
    stores_.assign(boundaries_.size(), Store::source);
    for (const Store last : {Store::home, Store::workspace, Store::second_workspace}) {
      std::vector<std::array<bool, 4>> failed(boundaries_.size());
      if (assign_from(1, last, failed)) return true;
    }
    return false;
  }

  [[nodiscard]] std::int64_t bytes_in(Store store) const {
    std::int64_t most = 0;
    for (std::size_t b = 0; b < boundaries_.size(); ++b) {
      if (stores_[b] != store) continue;
      std::int64_t bytes = access(b, store).element_bytes();
      for (const Stop& stop : boundaries_[b].stops) {
        if (__builtin_mul_overflow(bytes, stop.extent, &bytes)) return INT64_MAX / 4;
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

  [[nodiscard]] Digit batch_digit(std::size_t axis) const { return boundaries_[0].stops[axis].position[0].digit; }

  void resize_counted_axis(std::int64_t entries) {
    sizes_[batch_digit(counted_axis_)] = entries;
    for (Boundary& boundary : boundaries_) boundary.stops[counted_axis_].extent = entries;
  }

  /// Chooses the batch axis whose length is an argument of the kernels, and cuts it if the workspace is too large.
  void cut_batch(Schedule& schedule) {
    schedule.workspace_bytes = workspace_bytes();
    if (problem_.batch.empty()) return;
    const std::size_t slowest = problem_.axes.size();
    const std::int64_t limit = std::min(request_.workspace_limit, ample_workspace);
    std::int64_t longest = 0;
    for (std::size_t axis = slowest; axis < axes_.size() && schedule.workspace_bytes > limit; ++axis) {
      if (axes_[axis].length <= longest) continue;
      if (request_.in_place &&
          !works_in_place(access(0, Store::source), access(legs_.size(), Store::home), {batch_digit(axis)}))
        continue;
      longest = axes_[axis].length;
      counted_axis_ = axis;
    }
    if (longest == 0) {
      const auto slower = [&](const Axis& axis) {
        return std::abs(axis.stride(home_side_)) > std::abs(axes_[slowest].stride(home_side_));
      };
      if (std::any_of(axes_.begin(), axes_.end(), slower)) return;
      counted_axis_ = slowest;
    }
    schedule.entries = schedule.entries_at_once = axes_[counted_axis_].length;
    if (longest == 0) return;
    resize_counted_axis(1);
    const std::int64_t most = std::max<std::int64_t>(1, limit / workspace_bytes());
    schedule.entries_at_once = kernels::ceil_quotient(longest, kernels::ceil_quotient(longest, most));
    resize_counted_axis(schedule.entries_at_once);
    schedule.workspace_bytes = workspace_bytes();
  }

  [[nodiscard]] Place place(std::size_t b) const {
    const Store store = stores_[b];
    if (store >= Store::workspace) return {Array::workspace, store == Store::workspace ? 0 : second_workspace_offset()};
    const Side side = side_of(store);
    return {side == Side::input ? Array::input : Array::output, 0,
            counted_axis_ == 0 ? 0 : axes_[counted_axis_].stride(side) * format(problem_, side).element_bytes()};
  }

  [[nodiscard]] Sketch sketch(std::size_t p) const {
    Sketch sketch{.legs = legs_[p], .adjoint = adjoint_};
    kernels::Pass& pass = sketch.pass;
    pass.sizes = sizes_;
    pass.input = access(p, stores_[p]);
    pass.output = access(p + 1, stores_[p + 1]);
    if (adjoint_) std::swap(pass.input, pass.output);
    std::vector<Digit> named;
    for (const Leg& leg : legs_[p]) append(named, leg.spectators);
    pass.counted = counted_axis_ != 0;
    if (pass.counted) named.push_back(batch_digit(counted_axis_));

    // Spectators that no step names merge where their strides chain, which leaves fewer ragged tiles.
    std::vector<Digit> others = spectators_[p];
    for (const Digit digit : named) std::erase(others, digit);
    const auto strides = [&](Digit digit) {
      return std::pair{weight_of(pass.input.address, digit), weight_of(pass.output.address, digit)};
    };
    std::sort(others.begin(), others.end(),
              [&](Digit a, Digit b) { return std::abs(strides(a).second) < std::abs(strides(b).second); });
    for (const Digit digit : others) {
      const Digit finer = pass.spectators.empty() ? digit : pass.spectators.back().digit;
      std::int64_t& size = pass.sizes[finer];
      if (finer == digit || strides(digit) != std::pair{strides(finer).first * size, strides(finer).second * size}) {
        pass.spectators.push_back({digit});
        continue;
      }
      size *= pass.sizes[digit];
      for (Sum* address : {&pass.input.address, &pass.output.address}) {
        std::erase_if(*address, [&](const kernels::Term& term) { return term.digit == digit; });
      }
    }
    for (const Digit digit : named) pass.spectators.push_back({digit});
    return sketch;
  }

  const Problem& problem_;
  const Request& request_;
  std::vector<Axis> axes_;
  bool adjoint_;
  Side source_side_;
  Side home_side_;
  Sizes sizes_;
  std::vector<Boundary> boundaries_;
  std::vector<std::vector<Leg>> legs_;          ///< By pass.
  std::vector<std::vector<Digit>> spectators_;  ///< By pass.
  std::vector<Store> stores_;                   ///< By boundary.
  std::size_t counted_axis_ = 0;                ///< 0, which is never a batch axis, for none.
};

}  // namespace

Outline make_outline(const Problem& problem, const Packing& packing, const Request& request) {
  return Outliner(problem, packing, request).run();
}

}  // namespace whitecap::plan

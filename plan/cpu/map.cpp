#include "plan/cpu/map.hpp"

#include <algorithm>
#include <span>

#include "kernels/support/numbers.hpp"
#include "plan/cpu/machine.hpp"

namespace whitecap::plan::cpu {
namespace {

using kernels::cpu::StripRows;

Interval overlap(Interval a, Interval b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }

/// The steps of `slope` that x takes before it enters or leaves the interval from 0 to `length`, but at most `most`.
std::int64_t steps_on_one_side(std::int64_t x, std::int64_t slope, std::int64_t length, std::int64_t most) {
  if (slope < 0) return steps_on_one_side(length - 1 - x, -slope, length, most);
  if (slope == 0 || x >= length) return most;
  const std::int64_t distance = x < 0 ? -x : length - x;
  return std::min(most, slope == 1 ? distance : kernels::ceil_quotient(distance, slope));
}

}  // namespace

/// One run. A strip is some rows along the `outer` axis, of some elements along the `inner` one.
class Map::Walk {
 public:
  Walk(const Map& map, const Operands& operands, std::byte* scratch, Prefetcher* prefetcher)
      : map_(map),
        operands_(operands),
        prefetcher_(prefetcher),
        memory_(scratch),
        strips_(reinterpret_cast<std::byte**>(scratch + map.code_.bytes)),
        values_(reinterpret_cast<std::int64_t*>(strips_ + map.code_.offsets.size())),
        slopes_(values_ + map.variables_.count() + 1),
        cursors_(reinterpret_cast<Cursor*>(slopes_ + map.variables_.count() + 1)) {}

  static std::size_t state_bytes(const Map& map) {
    return map.code_.offsets.size() * sizeof(std::byte*) + 2 * sizeof(std::int64_t) * (map.variables_.count() + 1) +
           map.links_.size() * sizeof(Cursor);
  }

  void run(const Interval* wanted, const Origins& origins) {
    if (!arrange(wanted)) return;
    map_.code_.begin(memory_, strips_, operands_.scalars);
    const Loop inner = loops_[0];
    const Loop outer = loops_[1];
    std::fill_n(slopes_, map_.variables_.count() + 1, 0);
    for (std::size_t k = 0; k < map_.links_.size(); ++k) {
      const Link& link = map_.links_[k];
      cursors_[k] = {link.array == none ? 0 : origins(link.array), link.address.factor_of(inner.variable),
                     link.address.factor_of(outer.variable)};
    }
    const auto is_contiguous = [&](int k) { return cursors_[k].step == map_.links_[k].element_bytes; };
    multiplies_ = map_.product_ && is_contiguous(0) && is_contiguous(1) && is_contiguous(2);
    const std::int64_t length = multiplies_ ? StripCode::longest : map_.code_.length;
    const std::int64_t widest = outer.variable == map_.transposed_ ? std::max<std::int64_t>(length / 16, 16) : length;
    const std::int64_t pieces = kernels::ceil_quotient(inner.count, widest);
    const std::int64_t count = std::min(
        inner.count, kernels::round_up(kernels::ceil_quotient(inner.count, pieces), kernels::cpu::strip_slack));
    const std::int64_t rows = length / count;
    do {
      for (std::int64_t row = 0; row < outer.count; row += rows) {
        for (std::int64_t first = 0; first < inner.count; first += count) {
          values_[outer.variable] = outer.begin + row;
          values_[inner.variable] = inner.begin + first;
          strip(std::min(rows, outer.count - row), std::min(count, inner.count - first));
        }
      }
    } while (advance());
  }

 private:
  struct Loop {
    int variable;
    std::int64_t begin;
    std::int64_t count;
  };

  struct Cursor {
    std::uintptr_t origin;
    std::int64_t step;
    std::int64_t row_step;
  };

  /// Lists the loops, the fastest first, and at least two. False if there are no elements.
  bool arrange(const Interval* wanted) {
    for (int axis = 0; axis < std::ssize(map_.region_); ++axis) {
      const Interval common = overlap(wanted[axis], map_.region_[axis]);
      if (common.length() <= 0) return false;
      values_[axis] = common.begin;
    }
    std::int64_t faster = 1;
    for (const auto [axis, continues] : map_.axes_) {
      const std::int64_t count = overlap(wanted[axis], map_.region_[axis]).length();
      if (faster > 1 && faster == continues) {
        loops_[depth_ - 1].count *= count;
      } else if (count > 1) {
        loops_[depth_++] = {axis, values_[axis], count};
      }
      faster = count;
    }
    while (depth_ < 2) loops_[depth_++] = {map_.variables_.count(), 0, 1};
    Loop* const end = loops_ + depth_;
    Loop* const transposed = std::ranges::find(loops_ + 1, end, map_.transposed_, &Loop::variable);
    const bool short_rows = loops_[0].count * loops_[1].count <= 128;
    std::swap(loops_[1], transposed != end ? *transposed
                         : short_rows      ? *std::ranges::max_element(loops_ + 1, end, {}, &Loop::count)
                                           : loops_[1]);
    return true;
  }

  bool advance() {
    for (int d = 2; d < depth_; ++d) {
      if (++values_[loops_[d].variable] < loops_[d].begin + loops_[d].count) return true;
      values_[loops_[d].variable] = loops_[d].begin;
    }
    return false;
  }

  void strip(std::int64_t rows, std::int64_t count) {
    if (prefetcher_ != nullptr) prefetcher_->advance(map_.cost_ * static_cast<double>(rows * count));
    if (multiplies_) return multiply(rows, count);
    const std::vector<StripCode::Call>& calls = map_.code_.calls;
    const bool writes_directly = calls.end()[-2].codelet != nullptr && points_into_array(calls.back(), rows, count);
    for (const StripCode::Call& call : std::span(calls).first(calls.size() - (writes_directly ? 1 : 0))) {
      if (call.access == none) {
        call.draw ? StripCode::draw(call, strips_, rows * count, *operands_.hooks)
                  : call.codelet(strips_, call.operands, rows * count);
        continue;
      }
      if (&call != &calls.back() && points_into_array(call, rows, count)) continue;
      const Link& link = map_.links_[call.access];
      const Cursor& cursor = cursors_[call.access];
      const StripRows move{.step = cursor.step,
                           .row_step = cursor.row_step,
                           .count = count,
                           .rows = rows,
                           .real = strips_[call.operands.to],
                           .imaginary = call.complex ? strips_[call.operands.from[0]] : nullptr};
      link.guards.empty() && link.quotients.empty() ? transfer(link, cursor, move) : in_runs(link, cursor, move);
    }
  }

  void multiply(std::int64_t rows, std::int64_t count) const {
    const auto rows_of = [&](int k) {
      auto* const memory = reinterpret_cast<std::byte*>(cursors_[k].origin + map_.links_[k].address.at(values_));
      return StripRows{memory, cursors_[k].step, cursors_[k].row_step, count, rows};
    };
    const auto [first, second] = *map_.product_;
    map_.links_[2].codelets->products[static_cast<int>(second)](rows_of(2), rows_of(first), rows_of(1 - first));
  }

  void transfer(const Link& link, const Cursor& cursor, StripRows move) const {
    const std::int64_t address = link.address.at(values_);
    if (link.array == none) return link.codelets->ramp(move, static_cast<double>(address));
    move.memory = reinterpret_cast<std::byte*>(cursor.origin + address);
    if (move.row_step == move.count * move.step) move.count *= std::exchange(move.rows, 1);
    link.transfer(move);
  }

  /// Where an access is a run of whole vectors, its strip is the array itself.
  bool points_into_array(const StripCode::Call& call, std::int64_t rows, std::int64_t count) {
    const Link& link = map_.links_[call.access];
    const Cursor& cursor = cursors_[call.access];
    const bool can = link.plain_parts == 1 && cursor.step == link.element_bytes &&
                     (rows == 1 || cursor.row_step == count * cursor.step) &&
                     rows * count % kernels::cpu::strip_slack == 0;
    strips_[call.operands.to] = can ? reinterpret_cast<std::byte*>(cursor.origin + link.address.at(values_))
                                    : memory_ + map_.code_.offsets[call.operands.to];
    return can;
  }

  /// Cuts the rows into runs, within which every quotient rises evenly and no guard changes.
  void in_runs(const Link& link, const Cursor& cursor, const StripRows& whole) {
    std::int64_t& column = values_[loops_[0].variable];
    std::int64_t& row = values_[loops_[1].variable];
    const std::int64_t first_column = column;
    const std::int64_t first_row = row;
    StripRows run{.real = whole.real, .imaginary = whole.imaginary};
    for (std::int64_t r = 0; r < whole.rows; r += run.rows) {
      for (std::int64_t done = 0; done < whole.count; done += run.count) {
        row = first_row + r;
        column = first_column + done;
        run.count = whole.count - done;
        run.rows = 1;
        const bool inside = locate(link, loops_[0], run.count, run.step);
        if (run.count == whole.count && whole.rows - r > 2) {
          // The next rows are like this one for as long as both of their ends are.
          run.rows = whole.rows - r;
          for (const std::int64_t end : {first_column + run.count - 1, first_column}) {
            column = end;
            locate(link, loops_[1], run.rows, run.row_step);
          }
        }
        if (inside) {
          transfer(link, cursor, run);
        } else {
          for (std::byte* const strip : {run.real, run.imaginary}) {
            if (strip != nullptr) link.codelets->ramp({.count = run.rows * run.count, .real = strip}, 0);
          }
        }
        const std::int64_t bytes = run.rows * run.count * link.codelets->number_bytes;
        run.real += bytes;
        if (run.imaginary != nullptr) run.imaginary += bytes;
      }
    }
    row = first_row;
    column = first_column;
  }

  /// Works out the quotients, and the address's step along a loop. It shortens `count` to the steps for which that
  /// holds, and returns whether the guards do.
  bool locate(const Link& link, const Loop& along, std::int64_t& count, std::ptrdiff_t& step) {
    slopes_[along.variable] = 1;
    for (const int variable : link.quotients) {
      const auto& [dividend, divisor] = map_.variables_.definition(variable);
      const std::int64_t x = dividend.at(values_);
      const std::int64_t slope = dividend.linear_at(slopes_);
      const bool even = slope == 0 || (std::abs(slope) >= divisor && slope % divisor == 0);
      values_[variable] = floor_quotient(x, divisor);
      slopes_[variable] = even && slope != 0 ? slope / divisor : 0;
      if (!even) count = steps_on_one_side(x - values_[variable] * divisor, slope, divisor, count);
    }
    bool inside = true;
    for (const Guard& guard : link.guards) {
      const std::int64_t x = guard.index.at(values_);
      inside = inside && x >= 0 && x < guard.length;
      count = steps_on_one_side(x, guard.index.linear_at(slopes_), guard.length, count);
    }
    step = link.address.linear_at(slopes_);
    slopes_[along.variable] = 0;
    return inside;
  }

  const Map& map_;
  const Operands& operands_;
  Prefetcher* prefetcher_;
  std::byte* memory_;
  std::byte** strips_;
  std::int64_t* values_;  ///< By variable. One more serves loops that have no axis.
  std::int64_t* slopes_;  ///< What a step along a loop adds to each.
  Cursor* cursors_;       ///< By link.
  Loop loops_[max_axes];
  int depth_ = 0;
  bool multiplies_ = false;  ///< The formula is one call on the arrays themselves.
};

Map::Map(const kernels::cpu::VectorSet& set, const Formula& formula, const Step& step,
         const std::vector<StoredArray>& arrays)
    : variables_(formula.variables),
      region_(variables_.region()),
      code_(set, formula),
      cost_(2.0 *
            (static_cast<double>(code_.calls.size()) +
             draw_operations * static_cast<double>(std::ranges::count(formula.terms, Term::Kind::draw, &Term::kind))) /
            (is_wide(arrays[step.result].type) ? set.f64 : set.f32).lanes) {
  for (const Term& term : formula.terms) {
    if (term.kind == Term::Kind::access) add_link(formula.accesses[term.code], arrays, set.strips[term.wide]);
  }
  Access store{step.result};
  for (int axis = 0; axis < variables_.rank(); ++axis)
    store.indices.push_back(variables_.quotient(Affine::variable(axis), step.together[axis]));
  const kernels::cpu::StripCodelets& codelets = set.strips[is_wide(arrays[step.result].type)];
  add_link(store, arrays, codelets);
  links_.back().transfer = step.reduction == pipeline::Op::sum ? codelets.add
                           : step.reduction                    ? codelets.maximise
                                            : codelets.store[static_cast<int>(arrays[step.result].type.scalar)];

  if (step.reduction) links_.back().plain_parts = 0;
  if (formula.product) {
    const auto has = [&](int link, int parts) {
      return links_[link].plain_parts == parts && links_[link].codelets == &codelets;
    };
    const auto [first, second] = *formula.product;
    if (has(first, 2) && has(1 - first, second == kernels::cpu::Factor::real ? 1 : 2) && has(2, 2))
      product_ = formula.product;
  }

  for (auto axis = step.order.rbegin(); axis != step.order.rend(); ++axis) {
    if (region_[*axis].length() > 1)
      axes_.push_back({*axis, axes_.empty() ? 0 : chaining_length(*axis, axes_.back().number)});
  }
  for (const Link& link : links_) {
    if (link.array == none || axes_.empty() ||
        std::abs(link.address.factor_of(axes_[0].number)) < std::int64_t{cache_line})
      continue;
    for (const auto& [variable, factor] : link.address.terms) {
      if (factor == link.element_bytes) transposed_ = variable;
    }
  }
}

void Map::add_link(const Access& access, const std::vector<StoredArray>& arrays,
                   const kernels::cpu::StripCodelets& codelets) {
  Link link{.array = access.array, .guards = access.guards, .codelets = &codelets};
  link.address = access.array == none
                     ? access.indices[0]
                     : address_of(access.indices, arrays[access.array].strides) * arrays[access.array].type.bytes();
  if (access.array != none) {
    link.transfer = codelets.load[static_cast<int>(access.bits ? Scalar::f64 : arrays[access.array].type.scalar)];
    link.element_bytes = arrays[access.array].type.bytes();
  }
  std::vector<const Affine*> all{&link.address};
  for (const Guard& guard : link.guards) all.push_back(&guard.index);
  link.quotients = variables_.quotients_in(all);
  if (access.array != none && link.guards.empty() && link.quotients.empty() &&
      arrays[access.array].type.scalar == (codelets.number_bytes == 8 ? Scalar::f64 : Scalar::f32))
    link.plain_parts = link.element_bytes / codelets.number_bytes;
  links_.push_back(std::move(link));
}

std::int64_t Map::chaining_length(int slower, int faster) const {
  std::int64_t length = 0;
  bool chains = true;
  const auto check = [&](const Affine& x) {
    const std::int64_t small = x.factor_of(faster);
    if (length == 0 && small != 0) length = x.factor_of(slower) / small;
    chains = chains && (small == 0 || length > 0) && x.factor_of(slower) == __int128{length} * small;
  };
  for (const Link& link : links_) {
    check(link.address);
    for (const Guard& guard : link.guards) check(guard.index);
    for (const int variable : link.quotients) check(variables_.definition(variable).dividend);
  }
  return chains ? length : 0;
}

std::int64_t Map::scratch_bytes() const {
  return kernels::round_up(code_.bytes + static_cast<std::int64_t>(Walk::state_bytes(*this)), cache_line);
}

void Map::run(const Interval* wanted, const Origins& origins, const Operands& operands, const Run& run) const {
  Walk(*this, operands, run.scratch, run.prefetcher).run(wanted, origins);
}

void Map::look_ahead(const Interval* wanted, const Origins& origins, const std::function<bool(int array)>& distant,
                     Prefetcher& prefetcher) const {
  Interval region[max_axes];
  for (std::size_t axis = 0; axis < region_.size(); ++axis) {
    region[axis] = overlap(wanted[axis], region_[axis]);
    if (region[axis].length() <= 0) return;
  }
  for (const Link& link : links_) {
    if (link.array != none && !variables_.has_quotients(link.address) && distant(link.array))
      prefetcher.add(footprint(origins(link.array), link.address, link.element_bytes, region));
  }
}

Prefetcher::Region footprint(std::uintptr_t origin, const Affine& address, int element_bytes, const Interval* region) {
  Extent extents[max_axes];
  Extent* end = extents;
  origin += address.constant;
  for (const auto& [axis, stride] : address.terms) {
    origin += static_cast<std::uintptr_t>(stride) * (stride < 0 ? region[axis].end - 1 : region[axis].begin);
    if (region[axis].length() > 1) *end++ = {region[axis].length(), std::abs(stride)};
  }
  std::ranges::sort(extents, end, {}, &Extent::stride);
  Prefetcher::Region memory{reinterpret_cast<const std::byte*>(origin), element_bytes, 1};
  for (const auto [length, stride] : std::span(extents, end)) {
    if (memory.runs == 1 && stride <= memory.bytes + std::int64_t{cache_line}) {
      memory.bytes += (length - 1) * stride;
    } else if (memory.runs == 1 || stride == memory.runs * memory.stride) {
      if (memory.runs == 1) memory.stride = stride;
      memory.runs *= length;
    }
  }
  return memory.bytes * memory.runs <= 2 * Prefetcher::most_bytes ? memory : Prefetcher::Region{};
}

}  // namespace whitecap::plan::cpu

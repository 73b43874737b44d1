#include "plan/fusion/draft.hpp"

#include <algorithm>

#include "plan/fusion/survey.hpp"

namespace whitecap::plan::fusion {
namespace {

/// An array with a place for at least this share of a Map's elements decides how threads should meet memory.
constexpr double large_share = 1.0 / 64;
/// One with at least this share comes from memory rather than from a cache.
constexpr double prefetched_share = 0.3;
/// A broadcast array up to this size is read again from the first-level cache, for nothing.
constexpr double nearby_bytes = 64 << 10;
/// What a byte read again from the last level costs, beside one from memory.
constexpr double cached_cost = 0.4;

double distinct_elements(const Stored& array) {
  double count = 1;
  for (std::size_t axis = 0; axis < array.box.size(); ++axis)
    count *= array.strides[axis] == 0 ? 1 : static_cast<double>(array.box[axis].length());
  return count;
}

}  // namespace

Stored Drafter::reach(const Place& place, Stored array, bool written) {
  const auto known = std::ranges::find_if(draft_.arrays, [&](const Operand& other) {
    return other.place.array == place.array && other.place.number == place.number &&
           other.place.offset == place.offset && other.written == written;
  });
  array.pointer = kernels::argument::first_array + static_cast<int>(known - draft_.arrays.begin());
  if (known == draft_.arrays.end()) {
    draft_.arrays.push_back({place, written});
    arrays_.push_back(array);
  }
  return array;
}

int Drafter::reach_scalar(int number) {
  if (std::ranges::count(draft_.scalars, number) == 0) draft_.scalars.push_back(number);
  return static_cast<int>(std::ranges::find(draft_.scalars, number) - draft_.scalars.begin());
}

void Drafter::add(std::shared_ptr<PlacedFormula> formula, int channels, bool real, const std::vector<int>& order,
                  Steps through) {
  const kernels::Scalar precision = f64_ ? kernels::Scalar::f64 : kernels::Scalar::f32;
  Mapped mapped{.dense = {.type = {pipeline::Category::complex, precision}}};
  std::vector<Digit> digits;
  double elements = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    const auto stride = static_cast<std::int64_t>(elements);
    for (const auto& [digit, weight] : formula->coordinates.positions[*axis]) {
      digits.push_back(digit);
      mapped.dense.strides[digit] = weight * stride;
      elements *= static_cast<double>(sizes_[digit]);
    }
  }
  const Survey found = survey(*formula, sizes_, digits, maps_.empty() ? 0 : maps_.back().step.channels, precision);
  double words = 0;
  std::map<int, double> accesses;
  for (const Survey::Access& access : found.accesses) ++accesses[access.pointer];
  for (const Survey::Access& access : found.accesses) {
    const Stored& array = arrays_[access.pointer - kernels::argument::first_array];
    const double own = std::min(elements, distinct_elements(array) / accesses[access.pointer]);
    const double whole = distinct_elements(array) * array.type.bytes();
    const bool repeats = !access.stores && std::ranges::any_of(access.strides, [&](const auto& stride) {
      return stride.second == 0 && sizes_[stride.first] > 1;
    });
    const double again = !repeats || whole <= nearby_bytes                      ? 0
                         : 2 * whole < static_cast<double>(target_.cache_bytes) ? cached_cost
                                                                                : 1;
    mapped.traffic.push_back({access.stores, array.type, access.strides,
                              (own + again * (elements - own)) * array.type.bytes(), own / elements, access.pointer,
                              access.start});
    if (!access.stores && whole > nearby_bytes) words += std::max(1.0, array.type.bytes() / 4.0);
    draft_.bytes += mapped.traffic.back().bytes;
  }
  mapped.step = {.formula = formula,
                 .channels = channels,
                 .real = real,
                 .cost = found.instructions + found.shared_instructions,
                 .loaded_words = words,
                 .through = std::move(through)};
  // Only a pass's first stage can give neighbours to one thread.
  if (maps_.empty() && found.group > 1) {
    std::int64_t step = found.group;
    for (const auto& [digit, stride] : found.group_strides) step = stride > 0 ? std::min(step, stride) : step;
    mapped.step.sharing = {found.group, {}, found.shared_instructions * (1 - static_cast<double>(step) / found.group)};
    mapped.step.cost -= mapped.step.sharing.lone_cost;
    mapped.shared.strides = found.group_strides;
  }
  mapped.formula = std::move(formula);
  maps_.push_back(std::move(mapped));
}

void Drafter::reduce(std::shared_ptr<PlacedFormula> result, bool real, bool maximum) {
  maps_.back().step.reductions.push_back({result, real, maximum});
  results_.push_back(std::move(result));
}

const Drafter::ArrayUse& Drafter::largest(const Mapped& mapped, std::optional<bool> stores) {
  const ArrayUse* best = &mapped.dense;
  for (const ArrayUse& traffic : mapped.traffic) {
    const bool counts = traffic.share >= large_share || traffic.bytes > nearby_bytes;
    if (counts && traffic.stores == stores.value_or(traffic.stores) && traffic.bytes > best->bytes) best = &traffic;
  }
  return *best;
}

bool Drafter::chains(Digit finer, Digit coarser) const {
  const auto in = [&](const ArrayUse& t) { return t.strides.at(coarser) == t.strides.at(finer) * sizes_[finer]; };
  const auto small = [](const ArrayUse& t) { return t.share < large_share; };
  return (maps_[0].step.sharing.width == 1 || in(maps_[0].shared)) && in(largest(maps_.front(), false)) &&
         in(largest(maps_.back(), true)) && std::ranges::all_of(maps_, [&](const Mapped& m) {
           return std::ranges::all_of(m.traffic, [&](const ArrayUse& t) { return small(t) || in(t); });
         });
}

// Spectators whose strides chain in every large array become one, which leaves fewer ragged tiles.
std::vector<Digit> Drafter::merge(std::vector<Digit> idle, bool all) {
  const ArrayUse& main = largest(maps_.back(), true);
  std::ranges::stable_sort(idle, {}, [&](Digit digit) { return std::abs(main.strides.at(digit)); });
  std::vector<Digit> kept;
  for (const Digit digit : idle) {
    if (kept.empty() || (!all && sizes_[digit] > 1 && !chains(kept.back(), digit))) {
      kept.push_back(digit);
      continue;
    }
    const Digit carrier = kept.back();
    merged_.try_emplace(carrier, Coordinates::Merged{carrier, 1, sizes_[carrier]});
    merged_[digit] = {carrier, sizes_[carrier], sizes_[digit]};
    sizes_[carrier] *= sizes_[digit];
  }
  return kept;
}

Sum Drafter::address_of(const ArrayUse& traffic) const {
  Sum address;
  for (const auto& [digit, stride] : traffic.strides) {
    if (!merged_.contains(digit) || merged_.at(digit).carrier == digit) address.push_back({digit, stride});
  }
  return address;
}

kernels::Access Drafter::side(bool stores) const {
  const ArrayUse& main = largest(stores ? maps_.back() : maps_.front(), stores);
  kernels::Access access{.address = address_of(main), .scalar = main.type.scalar, .real = !main.type.is_complex()};
  double bytes = 0;
  for (const Mapped& mapped : maps_) {
    for (const ArrayUse& traffic : mapped.traffic) bytes += traffic.stores == stores ? traffic.bytes : 0;
  }
  for (const kernels::Term& term : access.address) bytes /= static_cast<double>(sizes_[term.digit]);
  access.mapped = bytes / access.element_bytes();
  return access;
}

kernels::Prefetched Drafter::prefetched(const ArrayUse& use, const std::vector<Digit>& spectators) const {
  kernels::Prefetched result{
      {.address = address_of(use), .scalar = use.type.scalar, .real = !use.type.is_complex()}, use.pointer, use.start};
  const Stored& array = arrays_[use.pointer - kernels::argument::first_array];
  const std::vector<kernels::Extent> axes = kernels::extents_of(lengths_of(array.box), array.strides);
  const kernels::Span span = kernels::span_of(axes, 1);
  // Strides are surveyed at the first element. If that lies in a reflection, they point the wrong way for nearly all.
  std::int64_t backwards = 0;
  for (const auto& [digit, weight] : result.access.address)
    backwards += std::min<std::int64_t>(weight, 0) * (sizes_[digit] - 1);
  if (backwards < 0 && use.start >= span.begin && use.start + backwards / 2 < span.begin) {
    for (kernels::Term& term : result.access.address) term.weight = std::abs(term.weight);
    result.start = -use.start;
  }
  kernels::Span reached{result.start, result.start + 1};
  for (const auto& [digit, weight] : result.access.address) {
    (weight < 0 ? reached.begin : reached.end) += weight * (sizes_[digit] - 1);
    if (use.share == 1 || weight <= 0 || std::ranges::count(spectators, digit) != 0) continue;
    for (const auto& [length, stride] : axes) {
      if (stride != weight || length == 1 || length >= sizes_[digit]) continue;
      result.lengths.push_back({digit, length});
      result.start = 0;
    }
  }
  if (reached.begin < span.begin || reached.end > span.end) result.span = span;
  return result;
}

std::vector<kernels::Prefetched> Drafter::prefetched(const std::vector<Digit>& spectators) const {
  std::vector<kernels::Prefetched> all;
  if (draft_.bytes < static_cast<double>(target_.cache_bytes)) return all;
  for (const Mapped& mapped : maps_) {
    for (const ArrayUse& t : mapped.traffic) {
      if (t.stores || t.share < prefetched_share ||
          std::ranges::count(all, t.pointer, &kernels::Prefetched::pointer) != 0)
        continue;
      all.emplace_back(prefetched(t, spectators)).late = &mapped != maps_.data();
    }
  }
  return all;
}

PassDraft Drafter::finish(PassWork work, bool merge_all) {
  UntiledPass untiled{std::move(work)};
  kernels::Pass& pass = untiled.pass;
  std::vector<Digit> spectators = merge(untiled.idle, merge_all);
  append(spectators, untiled.named);
  for (const Digit digit : spectators) pass.spectators.push_back({digit});
  pass.sizes = sizes_;
  pass.f64 = f64_;
  pass.input = side(false);
  pass.output = side(true);
  if (!untiled.legs.empty() && !spectators.empty() && target_.dialect == kernels::Dialect::cuda)
    pass.prefetched = prefetched(spectators);
  for (const auto& result : results_) result->coordinates.merged = merged_;
  for (Mapped& mapped : maps_) {
    mapped.formula->coordinates.merged = merged_;
    if (const ArrayUse& main = largest(mapped, std::nullopt); &main != &mapped.dense)
      mapped.step.strides = address_of(main);
    if (&mapped == &maps_.front()) {
      mapped.step.sharing.places = address_of(mapped.shared);
      prepend(untiled.outer[0], {mapped.step});
    } else if (&mapped == &maps_.back()) {
      untiled.outer[1].emplace_back(mapped.step);
    } else {
      untiled.maps_between.push_back(mapped.step);
    }
  }
  draft_.untiled = std::move(untiled);
  return std::move(draft_);
}

}  // namespace whitecap::plan::fusion

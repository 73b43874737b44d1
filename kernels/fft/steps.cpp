#include "kernels/fft/steps.hpp"

#include <algorithm>
#include <cmath>

namespace whitecap::kernels {
namespace {

/// Past this many entries a twiddle's table would crowd the data out of the cache.
constexpr std::int64_t most_twiddles = 1 << 17;

/// Makes `whole` the tap's position for index i, and returns whether the tap covers i.
Flag follow(const Tap& tap, const Index& i, Index& whole) {
  const Flag covered = in_range(i, tap.begin, tap.end);
  if (!covered.never()) whole = i.within(tap.begin, tap.end - 1) * tap.slope + tap.start;
  return covered;
}

/// The part of `value` that a tap stores, or the value that a stored part stands for.
Complex convert(const Tap& tap, const Complex& value, bool stored) {
  const Complex z = value * (stored && tap.doubles ? 2 * tap.factor : tap.factor);
  switch (tap.part) {
    case Tap::Part::whole:
      return z;
    case Tap::Part::conjugate:
      return conj(z);
    case Tap::Part::real:
      return {z.re, {}};
    case Tap::Part::imaginary:
      break;
  }
  return stored ? Complex{{}, z.re} : Complex{z.im, {}};
}

Channels convert(const Tap& tap, Channels values, bool stored) {
  for (Complex& value : values) value = convert(tap, value, stored);
  return values;
}

void add_to(Channels& sum, const Channels& more) {
  sum.resize(std::max(sum.size(), more.size()));
  for (std::size_t c = 0; c < more.size(); ++c) sum[c] = sum[c] + more[c];
}

Channels times(Channels values, const Complex& factor) {
  for (Complex& value : values) value = value * factor;
  return values;
}

Channels masked(Builder& builder, Channels values, const Flag& flag) {
  for (Complex& value : values) value = masked(builder, value, flag);
  return values;
}

}  // namespace

Index digit_of(const Index& number, std::int64_t weight, std::int64_t size) {
  return (number / weight - number / (weight * size) * size).within(0, size - 1);
}

Index Position::of(const Sum& sum) const {
  Index total;
  for (const auto& [digit, weight] : sum) total = std::move(total) + at[digit] * weight;
  return total;
}

StageSteps::StageSteps(const Pass& pass, const Stage& stage, int channels, const Surroundings& around,
                       Position& position)
    : pass_(pass), stage_(stage), channels_(channels), around_(around), tables_(around.tables), position_(position) {
  const Steps all = stage.steps;
  std::size_t work_begin = 0;
  std::size_t work_end = all.size();
  for (std::size_t i = 0; i < work_end; ++i) {
    if (const auto* reindex = std::get_if<Reindex>(&all[i])) {
      if (reindex->gather) {
        work_begin = i + 1;
      } else {
        work_end = i;
      }
    }
  }
  gathers_ = all.first(work_begin);
  work_ = all.subspan(work_begin, work_end - work_begin);
  scatters_ = all.subspan(work_end);
}

void StageSteps::visit(const Registers& registers, std::size_t element) {
  auto rest = static_cast<std::int64_t>(element);
  for (const Digit digit : registers.digits) {
    position_.at[digit] = rest % pass_.sizes[digit];
    rest /= pass_.sizes[digit];
  }
}

Registers StageSteps::read(const Source& source) {
  Registers registers{.digits = held_digits(stage_)};
  std::size_t count = 1;
  for (const Digit digit : registers.digits) count *= pass_.sizes[digit];
  for (std::size_t element = 0; element < count; ++element) {
    visit(registers, element);
    registers.elements.emplace_back(gather(gathers_, source, true)).resize(channels_after(gathers_, channels_));
  }
  return registers;
}

void StageSteps::transform(Registers& registers) {
  for (const Step& step : work_) {
    if (const auto* butterfly = std::get_if<Butterfly>(&step)) {
      butterflies(*butterfly, registers);
      continue;
    }
    for (std::size_t element = 0; element < registers.elements.size(); ++element) {
      visit(registers, element);
      registers.elements[element] = pointwise(step, std::move(registers.elements[element]), true);
    }
  }
}

void StageSteps::write(const Registers& registers, const Sink& sink) {
  for (std::size_t element = 0; element < registers.elements.size(); ++element) {
    visit(registers, element);
    scatter(scatters_, registers.elements[element], sink, true);
  }
}

Channels StageSteps::gather(Steps steps, const Source& source, const Flag& guard) {
  if (guard.never()) return {};
  if (steps.empty()) return source(guard);
  const Steps earlier = steps.first(steps.size() - 1);
  const auto* reindex = std::get_if<Reindex>(&steps.back());
  if (reindex == nullptr) {
    const Channels values = pointwise(steps.back(), gather(earlier, source, guard), guard);
    return std::holds_alternative<Map>(steps.back()) ? masked(around_.builder, values, guard) : values;
  }

  const Index i = position_.of(reindex->parts);
  Index& whole = position_.at[reindex->whole];
  if (reindex->permutes()) {
    const Flag first = i < 1;
    whole = 0;
    const Flag stores = first & position_.active;
    Channels bypassed = gather(earlier, source, first);
    bypassed.resize(channels_after(earlier, channels_));
    for (std::size_t c = 0; c < bypassed.size(); ++c)
      around_.bypass.store(bypass_slot(reindex->parts, c), bypassed[c], stores);
    whole = tables_.power(*reindex, pass_.sizes, i);
    return gather(earlier, source, guard);
  }
  Channels sum;
  for (const Tap& tap : reindex->taps) {
    const Flag covered = follow(tap, i, whole);
    add_to(sum, convert(tap, gather(earlier, source, guard & covered), true));
  }
  return sum;
}

Flag StageSteps::scatters(const Reindex& reindex, const Tap& tap) const {
  return tap.mirrored_radix == 0 ? true
                                 : in_range(position_.at[reindex.parts[0].digit], 1, (tap.mirrored_radix + 1) / 2);
}

void StageSteps::scatter(Steps steps, const Channels& values, const Sink& sink, const Flag& guard) {
  if (guard.never()) return;
  if (steps.empty()) return sink(values, guard);
  const Steps later = steps.subspan(1);
  const auto* reindex = std::get_if<Reindex>(&steps.front());
  if (reindex == nullptr) return scatter(later, pointwise(steps.front(), values, guard), sink, guard);

  const Index i = position_.of(reindex->parts);
  Index& whole = position_.at[reindex->whole];
  if (reindex->permutes()) {
    const Flag first = i < 1;
    whole = 0;
    Channels bypassed(values.size());
    for (std::size_t c = 0; c < values.size(); ++c)
      bypassed[c] = around_.bypass.load(bypass_slot(reindex->parts, c), first & position_.active);
    scatter(later, bypassed, sink, first);
    whole = tables_.power(*reindex, pass_.sizes, i);
    return scatter(later, values, sink, guard);
  }
  for (const Tap& tap : reindex->taps) {
    Flag covered = follow(tap, i, whole);
    covered = covered & scatters(*reindex, tap);
    scatter(later, convert(tap, values, false), sink, guard & covered);
  }
}

// A scatter, the formula and the gather, for one element. Where two threads hold mirror images of an element, both
// compute it, and the one that would have scattered it stores.
Channels StageSteps::map_through(const Map& map, Steps steps, const Channels& values, const Flag& guard,
                                 const Flag& owned) {
  if (guard.never()) return {};
  if (steps.empty()) return around_.map(map, values, guard, owned);
  const Steps later = steps.subspan(1);
  const auto* reindex = std::get_if<Reindex>(&steps.front());
  if (reindex == nullptr) {
    const Channels results = map_through(map, later, pointwise(steps.front(), values, guard), guard, owned);
    return pointwise(adjoint(steps.front()), results, guard);
  }
  const Index i = position_.of(reindex->parts);
  Channels sum;
  for (const Tap& tap : reindex->taps) {
    const Flag covered = follow(tap, i, position_.at[reindex->whole]);
    const Channels results =
        map_through(map, later, convert(tap, values, false), guard & covered, owned & scatters(*reindex, tap));
    add_to(sum, masked(around_.builder, convert(tap, results, true), covered));
  }
  return sum;
}

void StageSteps::butterflies(const Butterfly& step, Registers& registers) const {
  const auto place = std::find(registers.digits.begin(), registers.digits.end(), step.from);
  std::size_t stride = 1;
  for (auto faster = registers.digits.begin(); faster != place; ++faster) stride *= pass_.sizes[*faster];
  const std::size_t inputs = pass_.sizes[step.from];
  const std::size_t outputs = pass_.sizes[step.to];
  const std::size_t count = registers.elements.size() / inputs;
  const std::size_t channels = registers.elements[0].size();
  const Input symmetry = !step.real ? Input::general : step.inverse ? Input::hermitian : Input::real;
  const auto directed = [&](const Complex& z) { return step.inverse ? conj(z) : z; };

  std::vector<Channels> results(count * outputs);
  for (std::size_t c = 0; c < channels; ++c) {
    for (std::size_t b = 0; b < count; ++b) {
      Signal x(std::max(inputs, outputs));
      for (std::size_t j = 0; j < inputs; ++j) {
        x[j] = directed(registers.elements[b % stride + stride * (j + inputs * (b / stride))][c]);
      }
      const Signal y = dft(std::move(x), symmetry);
      for (std::size_t k = 0; k < outputs; ++k)
        results[b % stride + stride * (k + outputs * (b / stride))].push_back(directed(y[k]));
    }
  }
  *place = step.to;
  registers.elements = std::move(results);
}

Channels StageSteps::pointwise(const Step& step, Channels values, const Flag& guard) {
  if (const auto* map = std::get_if<Map>(&step)) {
    // The next transform reads its twiddles anew, so that they do not wait in registers.
    tables_.forget_entries();
    values = map_through(*map, map->through, values, guard, true);
    values.resize(map->channels);
    return values;
  }
  if (const auto* turn = std::get_if<Twiddle>(&step)) {
    const Complex w = twiddle(*turn, guard);
    return times(std::move(values), turn->inverse ? conj(w) : w);
  }
  const auto& product = std::get<Product>(step);
  const Complex factor = tables_.element(product, pass_.sizes, position_.at, guard);
  if (product.sequence.kind != Sequence::Kind::rader_spectrum) return times(std::move(values), factor);
  // Output 0 is the sum of all inputs, and every other output contains input 0: adding it to the convolution's
  // mean gives it to them all.
  const Flag first = (position_.of(product.index) < 1) & position_.active;
  for (std::size_t c = 0; c < values.size(); ++c) {
    const Index slot = bypass_slot(product.index, c);
    const Complex bypassed = around_.bypass.load(slot, first);
    around_.bypass.store(slot, values[c] + bypassed, first);
    values[c] = fused(values[c], factor, bypassed);
  }
  return values;
}

Complex StageSteps::twiddle(const Twiddle& step, const Flag& guard) {
  Term held{.weight = 0};
  Sum others;
  for (const Term& term : step.a) {
    const bool in_lanes = std::count(stage_.lanes.begin(), stage_.lanes.end(), term.digit) != 0;
    if (!in_lanes && held.weight == 0 && position_.at[term.digit].is_constant()) {
      held = term;
    } else {
      others.push_back(term);
    }
  }
  const std::int64_t radix = held.weight == 0 ? 1 : pass_.sizes[held.digit];
  const std::int64_t j = held.weight == 0 ? 0 : position_.at[held.digit].constant();
  const Tables::Line row{position_.of(others), extent(others, pass_.sizes)};
  const Tables::Line column{position_.of(step.b), extent(step.b, pass_.sizes)};
  const bool two_level = (row.count + radix) * column.count > most_twiddles;
  const auto power = [&](std::int64_t exponent) {
    return tables_.root(step.order, held.weight * exponent, {1, 1}, column, two_level, guard);
  };
  const std::int64_t low = step.factored ? j % std::lround(std::sqrt(radix)) : j;
  return tables_.root(step.order, 1, row, column, two_level, guard) * power(low) * power(j - low);
}

Index StageSteps::bypass_slot(const Sum& convolved, std::size_t channel) const {
  std::vector<Digit> others = stage_.lanes;
  std::sort(others.begin(), others.end());
  Index slot;
  for (const Digit digit : others) {
    if (!contains(convolved, digit)) slot = slot * pass_.tile_size(digit) + position_.in_tile(digit);
  }
  return slot * pass_.channels() + static_cast<std::int64_t>(channel);
}

}  // namespace whitecap::kernels

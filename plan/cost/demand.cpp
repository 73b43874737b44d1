#include "plan/cost/demand.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/fft/butterfly.hpp"
#include "kernels/support/numbers.hpp"

namespace whitecap::plan {
namespace {

using kernels::Pass;
using kernels::Reindex;
using kernels::Stage;
using kernels::Tap;

constexpr std::int64_t line_bytes = 128;
constexpr std::int64_t sector_bytes = 32;
constexpr double page_bytes = 2 << 20;
/// How many of 16 threads with random addresses meet in the fullest bank, on average.
constexpr double random_conflicts = 3;
/// What a random draw keeps in registers beyond the usual, for its key and its constants.
constexpr int drawing_words = 8;

bool leaves_real(const Reindex& reindex, bool real) {
  if (reindex.permutes()) return real;
  return std::all_of(reindex.taps.begin(), reindex.taps.end(), [&](const Tap& tap) {
    return tap.part == Tap::Part::imaginary ? !reindex.gather : real || tap.part == Tap::Part::real;
  });
}

/// How many neighbouring threads share the values of all these digits.
double sharing(const Pass& pass, const Stage& stage, const std::vector<Digit>& digits) {
  double threads = 1;
  for (const Digit digit : stage.lanes) {
    const std::int64_t size = pass.block_size(digit, stage);
    if (size > 1 && std::count(digits.begin(), digits.end(), digit) != 0) break;
    threads *= static_cast<double>(size);
  }
  return threads;
}

/// How many neighbouring threads of one stage hand their elements to neighbouring threads of the next.
double common_run(const Pass& pass, const Stage& writer, const Stage& reader) {
  double run = 1;
  auto other = reader.lanes.begin();
  for (const Digit digit : writer.lanes) {
    if (pass.tile_size(digit) == 1) continue;
    while (other != reader.lanes.end() && pass.tile_size(*other) == 1) ++other;
    if (other == reader.lanes.end() || *other++ != digit) break;
    run *= static_cast<double>(std::min(pass.block_size(digit, writer), pass.block_size(digit, reader)));
    if (digit == writer.spread || digit == reader.spread) break;
  }
  return run;
}

std::int64_t width_of(const Pass& pass) {
  std::int64_t width = 1;
  for (const kernels::Spectator& spectator : pass.spectators) width *= spectator.width;
  return width;
}

/// How many values these digits have together in a tile that is one wide. They include every spectator.
std::int64_t in_narrowest_tile(const Pass& pass, const std::vector<Digit>& digits) {
  std::int64_t count = 1;
  for (const Digit digit : digits) count *= pass.tile_size(digit);
  return count / width_of(pass);
}

/// One block's part, during a stage, of a count for the whole tile.
std::int64_t in_block(std::int64_t count, const Pass& pass, const Stage& stage) {
  if (stage.spread == kernels::no_digit) return count;
  return count / pass.tile_size(stage.spread) * pass.block_size(stage.spread, stage);
}

}  // namespace

StageCounts::Work StageCounts::count(const Pass& pass, const Stage& stage, bool& real, int& channels) {
  double elements = 1;
  const std::vector<Digit> held = kernels::held_digits(stage);
  for (const Digit digit : held) elements *= static_cast<double>(pass.sizes[digit]);
  const double each = std::max(channels, 1);
  Work work{.accesses = {elements * each, elements},
            .real = {real, real},
            .channels = channels,
            .sets = in_narrowest_tile(pass, stage.lanes)};
  if (&stage != pass.stages.data()) {
    work.exchanged_bytes = in_narrowest_tile(pass, kernels::digits_before(stage)) * (real ? 1 : 2) *
                           kernels::size_of(pass.precision()) * channels;
  }

  const auto read_table = [&](const Sum& index, double loads, double products) {
    for (const kernels::Term& term : index) work.table_digits.push_back(term.digit);
    work.table_loads += loads;
    work.arithmetic += 4 * products * channels;
    real = false;
  };
  for (const Step& step : stage.steps) {
    if (const auto* butterfly = std::get_if<kernels::Butterfly>(&step)) {
      const auto from = static_cast<double>(pass.sizes[butterfly->from]);
      const auto radix = static_cast<double>(pass.radix(*butterfly));
      work.arithmetic += channels * elements / from * radix * kernels::dft_cost(static_cast<int>(radix)) *
                         (butterfly->real ? 0.45 : 1);
      work.scalars = std::max(work.scalars, channels * elements / from * radix * (butterfly->real ? 1 : 2));
      // A large prime's sums and differences stay live beside its outputs.
      if (radix > 16 && kernels::prime_factors(static_cast<int>(radix)).size() == 1)
        work.margin = std::max(work.margin, 1.2);
      work.accesses[1] = elements *= static_cast<double>(pass.sizes[butterfly->to]) / from;
      real = butterfly->real && butterfly->inverse;
    } else if (const auto* twiddle = std::get_if<kernels::Twiddle>(&step)) {
      double radix = 1;
      for (const kernels::Term& term : twiddle->a) {
        if (std::count(stage.lanes.begin(), stage.lanes.end(), term.digit) == 0)
          radix = static_cast<double>(pass.sizes[term.digit]);
      }
      radix = std::min(radix, elements);
      const double loads = twiddle->factored ? 2 * std::sqrt(radix) - 2 : radix - 1;
      const bool several = twiddle->a.size() > 1;
      read_table(twiddle->b, loads + (several ? 1 : 0),
                 several ? elements + radix - 1 : elements * (1 - 1 / radix) + radix - 1 - loads);
    } else if (const auto* product = std::get_if<kernels::Product>(&step)) {
      work.tabulated = true;
      const double share = product->sequence.kind == kernels::Sequence::Kind::chirp ? 0.55 : 1;
      read_table(product->index, share * elements, share * elements);
    } else if (const auto* map = std::get_if<kernels::Map>(&step)) {
      work.mapping += elements * map->cost;
      work.loaded_words += elements * map->loaded_words;
      for (const kernels::Reduction& reduction : map->reductions)
        work.reduced_scalars = std::max(work.reduced_scalars, reduction.real ? 1 : 2);
      channels = map->channels;
      real = map->real &&
             std::ranges::all_of(map->through, [](const Step& s) { return std::holds_alternative<Reindex>(s); });
    } else {
      const auto& reindex = std::get<Reindex>(step);
      real = leaves_real(reindex, real);
      if (reindex.permutes()) {
        work.permuted[reindex.gather ? 0 : 1] = true;
        // Each element then has a factor in flight, and addresses of its own for both.
        if (reindex.gather && work.table_loads > 0) work.margin = 2.2;
        read_table(reindex.parts, elements, elements / 2);
      }
    }
  }
  work.real[1] = real;
  work.accesses[1] *= std::max(channels, 1);
  if (held.empty()) work.scalars = (real ? 1 : 2) * std::max({1, channels, work.channels});
  return work;
}

StageCounts::StageCounts(const Pass& pass)
    : strides_{gathered_strides(pass.input, pass.stages.front().steps),
               scattered_strides(pass.output, pass.stages.back().steps)},
      bypassed_values_(pass.bypassed_values() / width_of(pass)) {
  bool real = pass.input.real;
  int channels = pass.input.mapped ? 0 : 1;
  stages_.reserve(pass.stages.size());
  for (const Stage& stage : pass.stages) stages_.push_back(count(pass, stage, real, channels));
  // A margin must never rule out a butterfly that fits, since a prime factor has no other.
  const double most = 4.0 * most_words / kernels::size_of(pass.precision());
  for (Work& work : stages_) work.scalars = std::max(work.scalars, std::min(work.scalars * work.margin, most));
  if (!pass.input.mapped) {
    stages_.front().scaling += stages_.front().accesses[0];
    stages_.back().scaling += 2 * stages_.back().accesses[1];
  }
  for (Work& work : stages_) {
    const double indexing = work.arithmetic == 0 ? 2 : 12;
    work.instructions = work.arithmetic + work.mapping + work.table_loads + work.accesses[0] + work.accesses[1] +
                        indexing + work.scaling;
  }
  const Stage& first = pass.stages[0];
  const auto* map = first.steps.empty() ? nullptr : std::get_if<kernels::Map>(first.steps.data());
  if (map == nullptr || map->sharing.width == 1) return;
  lone_cost_ = map->sharing.lone_cost * stages_[0].accesses[0];
  for (const Stride& stride : gathered_strides({.address = map->sharing.places}, first.steps)) {
    if (stride.digit == first.lanes[0] && !stride.permuted && stride.elements > 0 &&
        map->sharing.width % stride.elements == 0)
      neighbours_ = map->sharing.width / static_cast<int>(stride.elements);
  }
}

int StageCounts::run_of_neighbours(const Pass& pass) const {
  const Stage& stage = pass.stages[0];
  // Stores to global memory or to other blocks need the neighbours in one instruction.
  if (neighbours_ == 1 || pass.stages.size() == 1 || pass.stages[1].spread != stage.spread) return 1;
  const bool fits = stage.spread != stage.lanes[0] && pass.tile_size(stage.lanes[0]) % neighbours_ == 0 &&
                    pass.lane_count(stage) % (std::int64_t{neighbours_} * pass.threads) == 0;
  return fits ? neighbours_ : 1;
}

double StageCounts::run(const Pass& pass, int side) const {
  // A gap no longer than the run is what a fold or a shuffle fills in from the same tile.
  std::int64_t elements = 1;
  for (const Stride& stride : strides_[side]) {
    const std::int64_t size = pass.tile_size(stride.digit);
    if (size > 1 && stride.elements <= 2 * elements) elements = std::max(elements, stride.elements * size);
  }
  return static_cast<double>(elements * (side == 0 ? pass.input : pass.output).element_bytes());
}

Traffic StageCounts::extent(const Pass& pass, int side, double blocks) const {
  const kernels::Access& access = side == 0 ? pass.input : pass.output;
  const std::int64_t element = access.element_bytes();
  const int planes = access.planar ? 2 : 1;
  Traffic traffic{.bytes = static_cast<double>(element * planes) / blocks, .run = run(pass, side)};
  for (const kernels::Term& term : access.address) traffic.bytes *= static_cast<double>(pass.sizes[term.digit]);
  traffic.bytes *= access.mapped.value_or(1);

  std::int64_t ends = line_bytes;
  double span = 0;
  for (const Stride& s : strides_[side]) {
    const std::int64_t size = pass.tile_size(s.digit);
    const std::int64_t bytes = s.elements * element;
    span = std::max(span, static_cast<double>(size - 1) * static_cast<double>(bytes));
    if (size < pass.sizes[s.digit]) ends |= size * bytes;
    if (size > 1 && static_cast<double>(bytes) >= traffic.run) ends |= bytes;
  }
  traffic.alignment = static_cast<double>(ends & -ends);
  traffic.pages = std::min(traffic.bytes / traffic.run, span / page_bytes);
  return traffic;
}

void StageCounts::count_accesses(Traffic& traffic, const Pass& pass, int side, int wave) const {
  const kernels::Access& access = side == 0 ? pass.input : pass.output;
  const Stage& stage = side == 0 ? pass.stages.front() : pass.stages.back();
  const std::int64_t element = access.element_bytes();

  // The addresses of one wave's first access.
  std::array<std::int64_t, 64> addresses;  // Not cleared, since this is the planner's busiest function.
  addresses[0] = 0;
  int lanes = 1;
  std::int64_t shifts = line_bytes;  // Their low bits tell how the other accesses are aligned.
  const auto stride_of = [&](Digit digit) {
    for (const Stride& s : strides_[side]) {
      if (s.digit == digit) return s.elements * element * (s.permuted ? 37 : 1);
    }
    return line_bytes;
  };
  std::int64_t faster = 1;
  std::int64_t next_in_run = element;
  double breaks = 0;  // How often an average wave spans the gap between two runs, which the first wave may not.
  for (const Digit digit : stage.lanes) {
    const std::int64_t size = pass.block_size(digit, stage);
    if (size == 1) continue;
    const int end = static_cast<int>(std::min<std::int64_t>(wave, lanes * size));
    const std::int64_t stride = stride_of(digit);
    for (std::int64_t first = lanes, offset = stride; first < end; first += lanes, offset += stride) {
      for (int lane = 0; lane < lanes && first + lane < end; ++lane) addresses[first + lane] = addresses[lane] + offset;
    }
    lanes = end;
    if (faster * size > wave && stride != next_in_run) {
      const bool in_step = faster % wave == 0 || wave % faster == 0;
      shifts |= stride * (in_step ? std::max<std::int64_t>(1, wave / faster) : 1) | (in_step ? 0 : element);
      if (!in_step) breaks += std::min(0.5, wave / static_cast<double>(faster));
    }
    next_in_run = stride * size;
    faster *= size;
  }
  for (const Stride& s : strides_[side]) {
    const std::int64_t size = pass.tile_size(s.digit);
    const std::int64_t bytes = s.elements * element;
    if (size < pass.sizes[s.digit]) shifts |= size * bytes;
    if (size > 1 && std::count(stage.lanes.begin(), stage.lanes.end(), s.digit) == 0) shifts |= bytes;
  }
  const auto touched = [&](std::int64_t unit) {
    const std::int64_t grain = std::min(shifts & -shifts, unit);
    std::int64_t bytes = 0;
    for (int first = 0, last = 0; first < lanes; first = ++last) {
      while (last + 1 < lanes && std::abs(addresses[last + 1] - addresses[last]) < unit) ++last;
      bytes += ((std::abs(addresses[last] - addresses[first]) + element - 1) & -grain) + unit;
    }
    const double count =
        (breaks * static_cast<double>(unit - grain) + static_cast<double>(bytes)) / static_cast<double>(unit);
    return count / lanes * traffic.bytes / static_cast<double>(element);
  };
  traffic.lines = touched(line_bytes);
  traffic.sectors = touched(sector_bytes);
}

Demand StageCounts::tile_size(const Pass& pass) const {
  const int scalar = kernels::size_of(pass.precision());
  const auto blocks = static_cast<double>(pass.tiles() * pass.cluster);
  const std::int64_t width = width_of(pass);
  std::int64_t bytes = 0;
  for (std::size_t s = 0; s < stages_.size(); ++s) {
    const Work& work = stages_[s];
    // A reduction pads an even number of lines by one.
    const std::int64_t reduced_bytes = work.sets * width * work.reduced_scalars * scalar * 3 / 2;
    bytes = std::max({bytes, reduced_bytes, in_block(work.exchanged_bytes * width, pass, pass.stages[s])});
  }
  // Some room for the padding that avoids bank conflicts.
  bytes += bytes / 32 + (pass.cluster > 1 ? 2 * kernels::mailbox_bytes : 0);
  return {.blocks = blocks,
          .cluster = pass.cluster,
          .f64 = scalar == 8,
          .mapped = pass.input.mapped.has_value(),
          .tabulated = std::ranges::any_of(stages_, &Work::tabulated),
          .shared_bytes = bytes + kernels::round_up(2 * bypassed_values_ * width, 4) * scalar,
          .exchanges = static_cast<int>(stages_.size()) - 1,
          .traffic = {extent(pass, 0, blocks), extent(pass, 1, blocks)}};
}

void StageCounts::add_accesses(Demand& demand, const Pass& pass, int wave) const {
  const int scalar = kernels::size_of(pass.precision());
  const std::int64_t width = width_of(pass);
  for (int side = 0; side < 2; ++side) count_accesses(demand.traffic[side], pass, side, wave);
  for (std::size_t s = 0; s < stages_.size(); ++s) {
    const Work& work = stages_[s];
    const Stage& stage = pass.stages[s];
    const auto sets = static_cast<double>(in_block(work.sets * width, pass, stage));
    const double shared_by = work.table_loads == 0 ? sets : sharing(pass, stage, work.table_digits);
    demand.table_turns += sets / wave * work.table_loads * std::max(1.0, wave / shared_by * 2 * scalar / line_bytes);
    double entries = work.table_loads;
    bool fresh = false;
    for (const Digit digit : stage.lanes) {
      if (std::count(work.table_digits.begin(), work.table_digits.end(), digit) == 0) continue;
      entries *= static_cast<double>(pass.block_size(digit, stage));
      fresh = fresh || pass.tile_size(digit) < pass.sizes[digit];
    }
    if (fresh) demand.fresh_table_bytes += entries * 2 * scalar;
    for (int side = 0; side < 2; ++side) {
      if (s == (side == 0 ? 0 : stages_.size() - 1)) continue;
      const double bytes = sets * work.accesses[side] * (work.real[side] ? 1 : 2) * scalar;
      const double conflicts = work.permuted[side] ? 1 + (random_conflicts - 1) * std::max(0.0, 1 - shared_by / 16) : 1;
      demand.shared_turns += bytes / line_bytes * conflicts;
    }
    if (s > 0 && stage.spread != pass.stages[s - 1].spread) {
      const std::int64_t bytes = in_block(work.exchanged_bytes * width, pass, stage);
      ++demand.remote_exchanges;
      if (s > 1) ++demand.late_remote_exchanges;
      demand.remote_run = std::min(demand.remote_run, common_run(pass, pass.stages[s - 1], stage) * 2 * scalar);
      const double run = sharing(pass, pass.stages[s - 1], {stage.spread}) *
                         static_cast<double>(pass.block_size(stage.spread, stage) * 2 * scalar);
      demand.remote_bytes += static_cast<double>(bytes) * (1 - 1.0 / pass.cluster) * std::max(1.0, 64 / run);
    }
  }
}

Demand StageCounts::least_demand(const Demand& whole, const Pass& pass, int cluster,
                                 const kernels::Target& target) const {
  const double share = 1.0 / cluster;
  const int scalar = kernels::size_of(pass.precision());
  Demand least = whole;
  if (cluster > 1) {
    least = {.blocks = whole.blocks * cluster,
             .cluster = cluster,
             .f64 = whole.f64,
             .mapped = whole.mapped,
             .exchanges = whole.exchanges,
             .remote_exchanges = 1};
    for (int side = 0; side < 2; ++side) {
      const Traffic& all = whole.traffic[side];
      least.traffic[side] = {all.bytes * share, all.run, all.alignment, all.pages * share};
    }
  }
  const double shared_bytes = std::max(1.0, share * static_cast<double>(whole.shared_bytes));
  least.resident = static_cast<int>(std::max(1.0, target.multiprocessor_shared_bytes / shared_bytes));
  least.looks_ahead = true;
  const double width = share * static_cast<double>(width_of(pass));
  double table_turns = 0;
  double shared_turns = 0;
  for (std::size_t s = 0; s < stages_.size(); ++s) {
    const Work& work = stages_[s];
    const double sets = width * static_cast<double>(work.sets);
    const double waves = sets / target.wave;
    least.path += (sets <= target.max_threads ? 1 : std::ceil(sets / target.max_threads)) * work.instructions;
    least.instructions += waves * work.instructions;
    least.arithmetic += waves * (work.arithmetic + work.scaling);
    if (pass.input.mapped) least.mapping += waves * work.mapping;
    if (s > 0 && work.loaded_words > 0) ++least.late_loads;
    table_turns += waves * work.table_loads;
    const double accesses = (s > 0 ? work.accesses[0] * (work.real[0] ? 1 : 2) : 0) +
                            (s + 1 < stages_.size() ? work.accesses[1] * (work.real[1] ? 1 : 2) : 0);
    shared_turns += sets * accesses * scalar / line_bytes;
    const double sent = width * (1 - share) * static_cast<double>(work.exchanged_bytes);
    least.remote_bytes = s <= 1 ? sent : std::min(least.remote_bytes, sent);
  }
  least.table_turns = std::max(least.table_turns, table_turns);
  least.shared_turns = std::max(least.shared_turns, shared_turns);
  return least;
}

void StageCounts::add_threads(Demand& demand, const Pass& pass, int wave) const {
  demand.threads = pass.threads;
  const std::int64_t width = width_of(pass);
  const auto waves = static_cast<double>(kernels::ceil_quotient(pass.threads, wave));
  for (std::size_t s = 0; s < stages_.size(); ++s) {
    const Work& work = stages_[s];
    const std::int64_t sets = in_block(work.sets * width, pass, pass.stages[s]);
    const auto rounds = static_cast<double>(kernels::ceil_quotient(sets, pass.threads));
    const double lone = s == 0 && pass.stages[0].run == 1 ? lone_cost_ : 0;
    const double instructions = work.instructions + lone;
    // The last stage works a round at a time, and its spare waves leave.
    const bool last = s > 0 && s + 1 == stages_.size();
    const double spare =
        sets % pass.threads == 0 ? 0 : waves - static_cast<double>(kernels::ceil_quotient(sets % pass.threads, wave));
    const double scalars = std::min((last ? 1 : rounds) * work.scalars, 1e6);
    const int drawing = s == 0 && lone_cost_ > 0 ? drawing_words : 0;
    demand.words = std::max(demand.words, static_cast<int>(scalars) * (demand.f64 ? 2 : 1) + drawing);
    if (pass.input.mapped) demand.mapping += waves * rounds * (work.mapping + lone);
    if (s > 0 && work.loaded_words > 0) {
      ++demand.late_loads;
      demand.late_words = std::max(demand.late_words, work.loaded_words);
    }
    demand.path += rounds * instructions;
    if (sets % pass.threads != 0 && !last) demand.guarded += waves * instructions;
    demand.instructions += (waves * rounds - (last ? spare : 0)) * instructions;
    demand.arithmetic += waves * rounds * (work.arithmetic + work.scaling + (pass.input.mapped ? work.mapping : 0));
  }
  // The traffic is that of the first round. Later ones start where the threads end, which may be within a sector.
  Traffic& out = demand.traffic[1];
  const int element = pass.output.element_bytes();
  const double later = 1 - std::min(1.0, pass.threads / static_cast<double>(pass.lane_count(pass.stages.back())));
  if (std::int64_t{pass.threads} * element % sector_bytes != 0) {
    out.sectors = std::max(out.sectors, out.bytes / sector_bytes + later * out.bytes / (element * wave));
  }
}

Demand demand_of(const Pass& pass, int wave) {
  const StageCounts counts(pass);
  Demand demand = counts.tile_size(pass);
  counts.add_accesses(demand, pass, wave);
  counts.add_threads(demand, pass, wave);
  demand.resident = pass.resident;
  demand.looks_ahead = pass.lookahead > 0;
  return demand;
}

}  // namespace whitecap::plan

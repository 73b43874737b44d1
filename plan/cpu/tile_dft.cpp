#include "plan/cpu/tile_dft.hpp"

#include <algorithm>

#include "kernels/fft/butterfly.hpp"
#include "kernels/fft/sequences.hpp"
#include "kernels/support/numbers.hpp"
#include "plan/algorithms/recipe.hpp"

namespace whitecap::plan::cpu {
namespace {

using kernels::Sequence;
using kernels::cpu::largest_radix;
using kernels::cpu::largest_twiddled_radix;

static_assert(largest_radix == largest_butterfly_prime);

// Cycles a row, on a core that starts two vector operations and one vector store in each.
constexpr double sweep_cost = 2.5;
constexpr double twiddle_cost = 2;

double butterfly_cost(const Machine& machine, std::int64_t radix) {
  const double spilled =
      std::max(0.0, 2.5 - static_cast<double>(machine.codelets->registers) / static_cast<double>(radix));
  return std::max(sweep_cost, kernels::dft_cost(static_cast<int>(radix)) / 2 + 1 + 1.5 * spilled);
}

Factoring convolution(Machine& machine, std::int64_t p) {
  std::vector<std::int64_t> periods = chirp_periods(p);
  if (is_smooth(p - 1)) periods.push_back(p - 1);
  Factoring best;
  for (const std::int64_t period : periods) {
    const Factoring& inner = factoring(machine, period);
    const double cost = 2 * inner.cost + sweep_cost * static_cast<double>(period < p ? period : 2 * period + p);
    if (best.period == 0 || cost < best.cost) best = {{p}, period, 2 * inner.rows, cost};
  }
  return best;
}

/// `rest` and then a stage of that radix.
Factoring extended(Machine& machine, const Factoring& rest, std::int64_t n, std::int64_t radix) {
  Factoring whole{rest.factors, 0, rest.rows + n - n / radix, rest.cost * static_cast<double>(radix)};
  whole.factors.push_back(radix);
  if (radix <= largest_twiddled_radix) {
    whole.cost += (butterfly_cost(machine, radix) + twiddle_cost) * static_cast<double>(n) + 10;
    return whole;
  }
  const Factoring& aside = factoring(machine, radix);
  whole.cost += (aside.cost / static_cast<double>(radix) + 2 * sweep_cost) * static_cast<double>(n);
  whole.rows += aside.rows;
  return whole;
}

Factoring choose_factoring(Machine& machine, std::int64_t n) {
  if (n == 1) return {};
  const std::int64_t smallest = kernels::prime_factors(n).front();
  if (smallest == n && n > largest_radix) return convolution(machine, n);
  Factoring best;
  if (n <= largest_twiddled_radix || smallest == n)
    best = {{n}, 0, n, butterfly_cost(machine, n) * static_cast<double>(n) + 10};
  const auto consider = [&](std::int64_t radix) {
    if (radix >= n || n % radix != 0) return;
    const Factoring& rest = factoring(machine, n / radix);
    Factoring whole = extended(machine, rest, n, radix);
    if (rest.period != 0) whole = extended(machine, extended(machine, {}, n / radix, n / radix), n, radix);
    if (best.factors.empty() || whole.cost < best.cost) best = std::move(whole);
  };
  for (std::int64_t radix = 2; radix <= largest_twiddled_radix; ++radix) consider(radix);
  if (smallest > largest_twiddled_radix) consider(smallest);
  return best;
}

Table sequence_table(Machine& machine, const Sequence& sequence, std::int64_t count) {
  return machine.complex_table(count, kernels::elements_of(sequence, machine.precision));
}

/// Rader (1968): with the indices as powers of a generator, all outputs but the first are a cyclic convolution.
Tile rader(Machine& machine, std::int64_t p) {
  Tile tile;
  const Tile there = tile.place(dft_tile(machine, p - 1));
  const Tile back = tile.place(dft_tile(machine, p - 1));
  tile.input = tile.output = Slots(p, tile.new_row(machine));
  const std::vector<std::int64_t> powers = kernels::generator_powers(p);
  for (std::int64_t q = 0; q < p - 1; ++q) {
    tile.input[powers[q]] = there.input[q];
    tile.output[powers[q]] = back.output[q];
  }
  tile.then(there);
  tile.multiply(machine, back.input, there.output,
                sequence_table(machine, {.kind = Sequence::Kind::rader_spectrum, .length = p}, p - 1));
  tile.then([add = machine.codelets->add, first = tile.input[0], sum = there.output[0], mean = back.input[0]](
                std::byte* rows, std::int64_t) {
    add(rows, mean, mean, first);
    add(rows, first, first, sum);
  });
  tile.then(back);
  return tile;
}

/// Bluestein (1970): 2jk = j² + k² − (k − j)², so a DFT is a convolution between two products with a chirp.
Tile bluestein(Machine& machine, std::int64_t n, std::int64_t period) {
  Tile tile;
  const Tile there = tile.place(dft_tile(machine, period));
  const Tile back = tile.place(dft_tile(machine, period));
  tile.input = part(there.input, 0, n);
  tile.output = part(backwards(back.output), 0, n);
  const Table chirp = sequence_table(machine, {.kind = Sequence::Kind::chirp, .length = n}, n);
  tile.multiply(machine, tile.input, tile.input, chirp);
  tile.clear(machine, both_parts(machine, part(there.input, n, period)));
  tile.then(there);
  tile.multiply(
      machine, back.input, there.output,
      sequence_table(machine, {.kind = Sequence::Kind::chirp_spectrum, .length = n, .period = period}, period));
  tile.then(back);
  tile.multiply(machine, tile.output, tile.output, chirp);
  return tile;
}

/// Decimation in time. The inputs are loaded in digit-reversed order, and the stages run depth first, so that all but
/// the last few work within the first cache.
class CooleyTukey {
 public:
  CooleyTukey(Machine& machine, std::int64_t n, const std::vector<std::int64_t>& factors) : machine_(machine) {
    const kernels::Roots root(factors.size() > 1 ? n : 1);
    std::int64_t below = 1;
    for (const std::int64_t radix : factors) {
      Stage& stage = stages_.emplace_back(Stage{radix, below, static_cast<Slot>(below * machine.row_bytes)});
      // A row of padding keeps the last stage's rows from sharing the cache's sets.
      if (below * radix == n && stage.stride % 1024 == 0 && below % machine.lanes == 0)
        stage.stride += machine.row_bytes;
      const std::int64_t unit = n / (below * radix);
      const std::int64_t skipped = radix <= largest_twiddled_radix ? 1 : 0;
      const std::int64_t each = radix - skipped;
      if (below > 1) {
        stage.twiddles = machine.complex_table(
            below * each, [&](std::int64_t i) { return root(unit * (i / each) * (i % each + skipped)); });
      }
      below *= radix;
    }
    const Stage& last = stages_.back();
    tile_.bytes = static_cast<Slot>(last.radix * last.stride);
    tile_.input = {0};
    for (Stage& stage : stages_) {
      Slots wider;
      for (const Slot slot : tile_.input) {
        for (std::int64_t q = 0; q < stage.radix; ++q) wider.push_back(static_cast<Slot>(slot + q * stage.stride));
      }
      tile_.input = std::move(wider);
      if (!has_codelet(stage)) stage.aside = std::make_shared<Tile>(tile_.place(dft_tile(machine, stage.radix)));
    }
    for (std::int64_t q = 0; q < last.radix; ++q) {
      for (std::int64_t j = 0; j < last.below; ++j)
        tile_.output.push_back(static_cast<Slot>(q * last.stride + j * machine.row_bytes));
    }
    add_stages(stages_.size() - 1, 0, 1, 0);
  }

  Tile take() { return std::move(tile_); }

 private:
  struct Stage {
    std::int64_t radix;
    std::int64_t below;  ///< The length of the DFTs that it combines.
    Slot stride;
    Table twiddles;
    std::shared_ptr<const Tile> aside;  ///< Where a radix with no codelet is done.
  };

  static bool has_codelet(const Stage& stage) {
    return stage.radix <= (stage.below == 1 ? largest_radix : largest_twiddled_radix);
  }

  /// The stages up to `level` of `count` blocks, which are `step` bytes apart.
  void add_stages(std::size_t level, Slot offset, std::int64_t count, Slot step) {
    const Stage& stage = stages_[level];
    if (level == 0 && has_codelet(stage)) {
      const auto codelet = machine_.codelets->first[stage.radix];
      tile_.operations.push_back({[=](std::byte* rows, std::int64_t) { codelet(rows, count, step); }, offset});
      return;
    }
    for (; count > 0; --count, offset += step) {
      if (level > 0) add_stages(level - 1, offset, stage.radix, stage.stride);
      if (!has_codelet(stage)) {
        add_aside(stage, offset);
        continue;
      }
      const auto call = [codelet = machine_.codelets->twiddled[stage.radix], stride = stage.stride, below = stage.below,
                         twiddles = stage.twiddles](std::byte* rows, std::int64_t) {
        codelet(rows, stride, below, twiddles.address());
      };
      tile_.operations.push_back({call, offset});
    }
  }

  void add_aside(const Stage& stage, Slot offset) {
    Slots rows(stage.radix);
    for (std::int64_t q = 0; q < stage.radix; ++q) rows[q] = static_cast<Slot>(offset + q * stage.stride);
    tile_.then([stage, rows, multiply = machine_.codelets->multiply, row_bytes = machine_.row_bytes](std::byte* tile,
                                                                                                     std::int64_t) {
      for (std::int64_t j = 0; j < stage.below; ++j) {
        const Codelets::Places home{tile + j * row_bytes, rows.data()};
        multiply({tile, stage.aside->input.data()}, home, stage.radix, stage.twiddles.address(2 * j * stage.radix));
        stage.aside->run(tile, 0);
        multiply(home, {tile, stage.aside->output.data()}, stage.radix, nullptr);
      }
    });
  }

  Machine& machine_;
  std::vector<Stage> stages_;
  Tile tile_;
};

Tile make_dft(Machine& machine, std::int64_t n) {
  if (n == 1) return {.input = {0}, .output = {0}, .bytes = machine.row_bytes};
  const Factoring& how = factoring(machine, n);
  if (how.period == 0) return CooleyTukey(machine, n, how.factors).take();
  return how.period < n ? rader(machine, n) : bluestein(machine, n, how.period);
}

std::string name_of_dft(Machine& machine, std::int64_t n) {
  const Factoring& how = factoring(machine, n);
  if (how.period != 0) return (how.period < n ? "rader(" : "bluestein(") + name_of_dft(machine, how.period) + ")";
  if (how.factors.size() <= 1) return std::to_string(n);
  std::string name;
  for (const std::int64_t radix : how.factors) name += (name.empty() ? "" : " ") + name_of_dft(machine, radix);
  return name;
}

}  // namespace

const Factoring& factoring(Machine& machine, std::int64_t n) {
  const auto known = machine.factorings.find(n);
  return known != machine.factorings.end() ? known->second
                                           : machine.factorings.emplace(n, choose_factoring(machine, n)).first->second;
}

const Tile& dft_tile(Machine& machine, std::int64_t n) {
  std::shared_ptr<const Tile>& tile = machine.dfts[n];
  if (!tile) tile = std::make_shared<Tile>(make_dft(machine, n));
  return *tile;
}

TileRecipe dft_recipe(Machine& machine, std::int64_t n) {
  const Factoring& how = factoring(machine, n);
  return {.name = n == 1 ? "copy" : name_of_dft(machine, n),
          .cost = how.cost,
          .rows = how.rows,
          .make = [n](Machine& maker) { return dft_tile(maker, n); }};
}

}  // namespace whitecap::plan::cpu

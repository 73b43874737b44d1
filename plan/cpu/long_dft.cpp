// A line of length rows · columns is a matrix. Bailey's four-step algorithm (1990) transforms its columns, multiplies
// by twiddles and transforms its rows. A length with no such factors becomes Bluestein's convolution, of one that has.
#include "plan/cpu/long_dft.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "kernels/fft/sequences.hpp"
#include "kernels/support/numbers.hpp"
#include "plan/algorithms/recipe.hpp"
#include "plan/cpu/tile_dft.hpp"
#include "plan/cpu/tile_pass.hpp"

namespace whitecap::plan::cpu {
namespace {

using kernels::ceil_quotient;
using Place = Chain::Place;

struct Matrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  double cost = 0;

  [[nodiscard]] std::int64_t size() const { return rows * columns; }
};

/// The cycles for that many DFTs of length n, with `besides` more for each row of a tile.
double cost_of(Machine& machine, std::int64_t n, std::int64_t lines, double besides) {
  const Factoring& how = factoring(machine, n);
  const double each = how.cost + besides * static_cast<double>(n) + cache_misses(machine, how.rows) + 60;
  return each * static_cast<double>(ceil_quotient(lines, machine.lanes));
}

/// The cheapest factors of n, if it has any that fit tiles.
Matrix best_factors(Machine& machine, std::int64_t n) {
  const std::int64_t most =
      std::max(largest_tile_bytes / machine.row_bytes, 4 * static_cast<std::int64_t>(std::sqrt(n)));
  Matrix best;
  for (const std::int64_t rows : kernels::divisors(n)) {
    const std::int64_t columns = n / rows;
    if (std::min(rows, columns) == 1 || std::max(rows, columns) > most) continue;
    const double cost = cost_of(machine, rows, columns, 13) + cost_of(machine, columns, rows, 5);
    if (best.rows == 0 || cost < best.cost) best = {rows, columns, cost};
  }
  return best;
}

/// The cheapest smooth matrix for the convolution of a DFT of length n.
Matrix best_period(Machine& machine, std::int64_t n) {
  const std::int64_t least = std::max<std::int64_t>(2 * n - 2, 1);  // The chirp is even, so its ends may coincide.
  const std::int64_t side = std::llround(std::sqrt(least)) / machine.lanes;
  Matrix best;
  for (std::int64_t tiles = next_fast_length(side / 3 + 1); tiles <= side + side / 2 + 1;
       tiles = next_fast_length(tiles + 1)) {
    const std::int64_t columns = tiles * machine.lanes;
    const std::int64_t needed = ceil_quotient(least, columns);
    for (const std::int64_t rows :
         {next_fast_length(needed), machine.lanes * next_fast_length(ceil_quotient(needed, machine.lanes))}) {
      const double cost =
          2 * cost_of(machine, rows, columns + machine.lanes / 2, 10) + 2 * cost_of(machine, columns, rows, 10);
      if (best.rows == 0 || cost < best.cost) best = {rows, columns, cost};
    }
  }
  return best;
}

/// Some neighbouring columns of a matrix whose elements exist only up to some index, and how many rows of them exist.
struct Columns {
  std::int64_t first;
  std::int64_t count;
  std::int64_t rows;
  auto operator<=>(const Columns&) const = default;
};

/// Where the passes keep the matrix, as the lines that one of them transforms.
struct Middle {
  Place place;
  Lines line;
  std::int64_t apart;  ///< The bytes from one line to the next.
};

/// Adds the pass between the task's input or output, seen as a matrix of that many columns, and the middle.
void add_pass(Machine& machine, Chain& chain, const Task& task, Side side, std::int64_t columns, const Middle& middle,
              const std::function<TileRecipe(const Columns&)>& recipe) {
  const bool loads = side == Side::input;
  const auto [length, stride] = loads ? task.axes[0].from : task.axes[0].to;
  const std::int64_t longer = length % columns;
  auto add = &Chain::add;
  for (const Columns some : {Columns{longer, columns - longer, length / columns}, {0, longer, length / columns + 1}}) {
    if (some.count == 0 || (some.rows == 0 && !loads)) continue;
    const Lines outer{loads ? task.from : task.to, {some.rows, some.rows > 1 ? columns * stride : 0}};
    const Place outside = (loads ? Chain::source : Chain::destination) + some.first * stride;
    const Place inside = middle.place + some.first * middle.apart;
    NodePointer pass = loads ? lane_pass(machine, recipe(some), outer, middle.line, {some.count, stride, middle.apart})
                             : lane_pass(machine, recipe(some), middle.line, outer, {some.count, middle.apart, stride});
    (chain.*std::exchange(add, &Chain::add_rest))(std::move(pass), loads ? outside : inside, loads ? inside : outside);
  }
}

LaneTable twiddles_of(Machine& machine, const Matrix& matrix, std::int64_t first, std::int64_t count) {
  const kernels::Roots root(matrix.size());
  return LaneTable::turning(machine, matrix.rows, count,
                            [&](std::int64_t row, std::int64_t column) { return root(row * (first + column)); });
}

/// The DFTs and the twiddles of `count` columns.
TileRecipe column_recipe(Machine& machine, const Matrix& matrix, std::int64_t first, std::int64_t count) {
  TileRecipe recipe = dft_recipe(machine, matrix.rows);
  recipe.cost += 3.0 * static_cast<double>(matrix.rows);
  recipe.make = [=](Machine& maker) {
    Tile tile = dft_tile(maker, matrix.rows);
    tile.multiply_lanes(maker, tile.output, tile.output, twiddles_of(maker, matrix, first, count));
    return tile;
  };
  return recipe;
}

/// The bytes between the rows of a buffer. Where it takes little room they are an odd number of cache lines, which
/// spreads a column over the cache's sets.
std::int64_t pitch_of(const Machine& machine, std::int64_t rows, std::int64_t columns) {
  const std::int64_t dense = 2 * columns * machine.real_bytes;
  const std::int64_t padded = (ceil_quotient(dense, cache_line) | 1) * std::int64_t{cache_line};
  const bool in_workspace = dense * rows > largest_scratch_buffer;
  return (in_workspace ? padded < dense + dense / 50 : padded * rows <= largest_scratch_buffer) ? padded : dense;
}

NodePointer four_step(Machine& machine, const Task& task, const Matrix& matrix) {
  const auto& [n, input, output, symmetry] = task.axes[0];
  const auto [rows, columns, cost] = matrix;

  // Where the matrix lies between the passes. A short line takes scratch, which is aligned and stays in the cache.
  const bool is_long = 2 * n * machine.real_bytes > l2_bytes / 4;
  const bool in_output = is_long && !task.in_place && holds(machine, task.to, true) && output.length == n &&
                         (output.stride == task.to.element_bytes() || !stays_in_cache(machine, n));
  const bool in_input =
      is_long && !in_output && task.overwrite && !task.in_place && holds(machine, task.from, true) && input.length == n;
  const Place middle = in_output ? Chain::destination : in_input ? Chain::source : Chain::buffer;
  const Format format = in_output ? task.to.plain() : in_input ? task.from.plain() : working_format(machine, true);
  const std::int64_t row_stride = in_output  ? output.stride
                                  : in_input ? columns * input.stride
                                             : format.element_bytes();
  const std::int64_t column_stride = in_output  ? rows * output.stride
                                     : in_input ? input.stride
                                                : pitch_of(machine, columns, rows);

  auto chain = std::make_unique<Chain>(in_output || in_input ? 0 : columns * column_stride);
  add_pass(machine, *chain, task, Side::input, columns, {middle, {format, {rows, row_stride}}, column_stride},
           [&](const Columns& some) { return column_recipe(machine, matrix, some.first, some.count); });
  add_pass(machine, *chain, task, Side::output, rows, {middle, {format, {columns, column_stride}}, row_stride},
           [&](const Columns&) { return dft_recipe(machine, matrix.columns); });
  if (stays_in_cache(machine, n)) chain->merge_passes("four-step");
  return chain;
}

/// Whether the line can be a matrix as wide as a vector, which is one tile of whole squares.
bool fits_one_tile(const Machine& machine, const TaskAxis& axis) {
  const std::int64_t lanes = machine.lanes;
  return axis.length % (lanes * lanes) == 0 && axis.length / lanes * machine.row_bytes <= l2_bytes / 8 &&
         axis.from.length % lanes == 0 && axis.to.length % lanes == 0;
}

/// The four steps in place in that tile. Once each square is transposed, its rows' DFTs are one butterfly.
NodePointer in_one_tile(Machine& machine, const Task& task) {
  const auto& [n, input, output, symmetry] = task.axes[0];
  const std::int64_t lanes = machine.lanes;
  const std::int64_t rows = n / lanes;
  TileRecipe recipe = dft_recipe(machine, rows);
  recipe.name += " transpose " + std::to_string(lanes);
  recipe.cost += (factoring(machine, lanes).cost / static_cast<double>(lanes) + 8) * static_cast<double>(rows);
  recipe.make = [=](Machine& maker) {
    Tile tile = dft_tile(maker, rows);
    const Slots squares = tile.output;
    const LaneTable twiddles = twiddles_of(maker, {rows, lanes}, 0, lanes);
    const std::int64_t square_bytes = lanes * maker.row_bytes;
    for (std::int64_t row = 0, count = 0; row < rows; row += count * lanes) {
      for (count = 1; row + count * lanes < rows && count * square_bytes < l1_bytes / 4; ++count) {
        if (squares[row + count * lanes] != squares[row] + count * square_bytes) break;
      }
      const auto call = [=, codelets = maker.codelets, skipped = row * maker.row_bytes](std::byte* start,
                                                                                        std::int64_t) {
        codelets->turn_squares(start, count, twiddles.fine_of(0) + skipped);
        codelets->first[lanes](start, count, square_bytes);
      };
      tile.operations.push_back({call, squares[row]});
    }
    for (std::int64_t row = 0; row < rows; ++row)
      tile.output[row % lanes * (rows / lanes) + row / lanes] = squares[row];
    return tile;
  };
  return lane_pass(machine, recipe, {task.from, {input.length / lanes, lanes * input.stride}},
                   {task.to, {output.length / lanes, lanes * output.stride}}, {lanes, input.stride, output.stride});
}

/// Three passes over a buffer: the chirp and the columns; the rows, the filter and the rows again; the columns and the
/// chirp. The second half is the first one backwards, so nothing is transposed in memory.
class Bluestein final : public Chain {
 public:
  Bluestein(Machine& machine, const Task& task, const Matrix& matrix)
      : Chain(matrix.rows * pitch_of(machine, matrix.rows, matrix.columns)),
        n_(task.axes[0].length),
        matrix_(matrix),
        format_(working_format(machine, true)),
        pitch_(pitch_of(machine, matrix.rows, matrix.columns)),
        column_{format_, {matrix.rows, pitch_}},
        row_{format_, {matrix.columns, format_.element_bytes()}} {
    const auto add_columns = [&](Side side) {
      add_pass(machine, *this, task, side, matrix.columns, {buffer, column_, format_.element_bytes()},
               [&](const Columns& some) { return outer_recipe(machine, some, side == Side::input); });
    };
    add_columns(Side::input);
    add(lane_pass(machine, filter_recipe(machine), row_, row_, {matrix.rows, pitch_, pitch_}), buffer, buffer);
    add_columns(Side::output);
    if (stays_in_cache(machine, matrix.size())) merge_passes("bluestein");
  }

  void prepare(Machine& machine) override {
    fill_tables(machine);
    Chain::prepare(machine);
  }

 private:
  struct Constants {
    LaneTable chirp;
    LaneTable twiddles;
  };

  TileRecipe outer_recipe(Machine& machine, const Columns& some, bool first) {
    TileRecipe recipe = dft_recipe(machine, matrix_.rows);
    recipe.name = first ? "chirp " + recipe.name : recipe.name + " chirp";
    recipe.cost += 4.5 * static_cast<double>(matrix_.rows);
    recipe.make = [rows = matrix_.rows, some, first, &constants = constants_[some]](Machine& maker) {
      Tile tile;
      const Tile dft = tile.place(dft_tile(maker, rows));
      tile.input = dft.input;
      tile.output = first ? dft.output : exchanged(maker, dft.output);
      const Slots chirped = part(first ? tile.input : tile.output, 0, some.rows);
      const auto multiply = [&](bool chirp, const Slots& all) {
        tile.multiply_lanes(maker, chirp ? chirped : all, chirp ? chirped : all,
                            chirp ? constants.chirp : constants.twiddles);
      };
      multiply(first, tile.input);
      tile.then(dft);
      multiply(!first, tile.output);
      return tile;
    };
    return recipe;
  }

  /// From the product on, the two parts stay exchanged, so the forward DFTs that follow are inverse ones.
  TileRecipe filter_recipe(Machine& machine) {
    TileRecipe recipe = dft_recipe(machine, matrix_.columns);
    recipe.name += " filter " + recipe.name;
    recipe.cost = 2 * recipe.cost + 3.0 * static_cast<double>(matrix_.columns);
    recipe.rows *= 2;
    recipe.make = [this](Machine& maker) {
      Tile tile;
      const Tile there = tile.place(dft_tile(maker, matrix_.columns));
      const Tile back = tile.place(dft_tile(maker, matrix_.columns));
      tile.input = there.input;
      tile.output = back.output;
      tile.then(there);
      tile.multiply_lanes(maker, exchanged(maker, back.input), there.output, spectrum_);
      tile.then(back);
      return tile;
    };
    return recipe;
  }

  /// The filter's spectrum comes from this algorithm's own first half, which leaves it in the order of the tiles.
  void fill_tables(Machine& machine) {
    const std::int64_t columns = matrix_.columns;
    const std::int64_t period = matrix_.size();
    const std::int64_t numbers_a_row = pitch_ / machine.real_bytes;
    const Table filter(machine.precision, matrix_.rows * numbers_a_row);
    spectrum_ = LaneTable(machine, columns, matrix_.rows, nullptr);
    const auto place = [&](std::int64_t k) { return k / columns * (numbers_a_row / 2) + k % columns; };
    const auto chirp = kernels::elements_of({.kind = kernels::Sequence::Kind::chirp, .length = n_}, machine.precision);
    kernels::parallel_for(period / 2 + 1, 4096, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t k = begin; k < end; ++k) {
        const Exact value = k < n_ ? std::conj(chirp(k)) : 0;
        filter.set_complex(place(k), value);
        if (k > 0) filter.set_complex(place(period - k), value);
      }
    });
    for (auto& [some, constants] : constants_) {
      constants.chirp =
          LaneTable(machine, some.rows, some.count, [&, first = some.first](std::int64_t row, std::int64_t column) {
            return std::conj(filter.complex(row * (numbers_a_row / 2) + first + column));
          });
      constants.twiddles = twiddles_of(machine, matrix_, some.first, some.count);
    }

    TileRecipe keep = dft_recipe(machine, columns);
    keep.make = [&](Machine& maker) {
      Tile tile = dft_tile(maker, columns);
      tile.then([&, rows = tile.output, bytes = maker.row_bytes](std::byte* start, std::int64_t number) {
        for (std::int64_t k = 0; k < columns; ++k)
          std::memcpy(spectrum_.fine_of(number) + k * bytes, start + rows[k], bytes);
      });
      return tile;
    };
    Lines normalised = column_;
    normalised.format.factor = 1 / static_cast<double>(period);
    const std::int64_t element = format_.element_bytes();
    Chain half;
    half.add(lane_pass(machine, column_recipe(machine, matrix_, 0, columns), column_, normalised,
                       {columns, element, element}),
             source, source);
    half.add(lane_pass(machine, keep, row_, {format_, {0}}, {matrix_.rows, pitch_, pitch_}), source, source);
    half.prepare(machine);
    run_tree(half, {filter.address()}, {}, {});
  }

  std::int64_t n_;
  Matrix matrix_;
  Format format_;
  std::int64_t pitch_;
  Lines column_;
  Lines row_;
  std::map<Columns, Constants> constants_;
  LaneTable spectrum_;
};

}  // namespace

NodePointer long_dft(Machine& machine, const Task& task) {
  const std::int64_t n = task.axes[0].length;
  const Matrix factors = best_factors(machine, n);
  // Lengths that butterflies can do have a tighter bound on their error than a convolution meets.
  if (is_smooth(n)) {
    if (fits_one_tile(machine, task.axes[0])) return in_one_tile(machine, task);
    if (factors.rows != 0) return four_step(machine, task, factors);
    return tile_pass(machine, dft_recipe(machine, n), {task.from, task.axes[0].from}, {task.to, task.axes[0].to}, {});
  }
  const Matrix period = best_period(machine, n);
  NodePointer convolution = std::make_unique<Bluestein>(machine, task, period);
  if (factors.rows == 0 || (period.cost < factors.cost && convolution->workspace <= task.workspace_limit))
    return convolution;
  return four_step(machine, task, factors);
}

}  // namespace whitecap::plan::cpu

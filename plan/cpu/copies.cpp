#include "plan/cpu/copies.hpp"

#include "plan/cpu/tile_dft.hpp"

namespace whitecap::plan::cpu {
namespace {

/// Real numbers of the working precision that vectors cannot move, which gain nothing by passing through a tile.
template <class T>
class StridedCopy final : public Node {
 public:
  StridedCopy(const Format& to, const Repeat& numbers) : to_(to), numbers_(numbers) {
    cost = static_cast<double>(numbers.count) + 20;
    passes = {"copy"};
  }

  void prepare(Machine& /*machine*/) override {}

  void run(Pointer from, Pointer to, const Run& run) const override {
    const auto factor = static_cast<T>(to_.times(run.scale));
    share(run, numbers_.count, cost, 1, 0, [=, step = numbers_](std::int64_t begin, std::int64_t end, const Run&) {
#pragma GCC unroll 4
      for (std::int64_t i = begin; i < end; ++i)
        *reinterpret_cast<T*>(to.real + i * step.to) = factor * *reinterpret_cast<T*>(from.real + i * step.from);
    });
  }

 private:
  Format to_;
  Repeat numbers_;
};

}  // namespace

NodePointer copy_pass(Machine& machine, const std::optional<Format>& from, const Format& to,
                      std::vector<Repeat> repeats) {
  if (from && holds(machine, *from, false) && holds(machine, to, false) && repeats.size() == 1 &&
      (repeats[0].from != machine.real_bytes || repeats[0].to != machine.real_bytes)) {
    if (machine.precision == Scalar::f64) return std::make_unique<StridedCopy<double>>(to, repeats[0]);
    return std::make_unique<StridedCopy<float>>(to, repeats[0]);
  }
  return tile_pass(machine, dft_recipe(machine, 1), {from.value_or(to), {from ? 1 : 0}}, {to, {}}, std::move(repeats));
}

NodePointer copy_lines(Machine& machine, const Lines& from, const Lines& to, const Repeat& neighbours) {
  auto chain = std::make_unique<Chain>();
  const std::int64_t length = from.side.length;
  const auto add = [&](std::int64_t first, std::int64_t piece, std::int64_t pieces) {
    if (piece == 0 || pieces == 0) return;
    const auto make = [piece](Machine& maker) {
      Tile tile;
      for (std::int64_t i = 0; i < piece; ++i) tile.input.push_back(tile.new_row(maker));
      tile.output = tile.input;
      return tile;
    };
    chain->add_rest(lane_pass(machine, {.rows = piece, .make = make}, {from.format, {piece, from.side.stride}},
                              {to.format, {piece, to.side.stride}}, neighbours,
                              {{pieces, piece * from.side.stride, piece * to.side.stride}}),
                    Chain::source + first * from.side.stride, Chain::destination + first * to.side.stride);
  };
  constexpr std::int64_t piece = 128;
  add(0, piece, length / piece);
  add(length / piece * piece, length % piece, 1);
  chain->passes = {"copy"};
  return chain;
}

}  // namespace whitecap::plan::cpu

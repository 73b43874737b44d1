// What happens to one vector's worth of lines between their load and their store: a list of codelet calls.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plan/cpu/machine.hpp"

namespace whitecap::plan::cpu {

using Slots = std::vector<Slot>;

/// Operations leave values where they are and tables of slots say where that is, so no permutation costs a pass.
struct Tile {
  /// Is given the tile, and which of its pass's tiles that is along the lanes.
  using Call = std::function<void(std::byte* tile, std::int64_t number)>;
  struct Operation {
    Call call;
    Slot offset = 0;
  };

  Slots input;  ///< Where each element of a line is expected: its real part, if it is complex.
  Slots output;
  std::vector<Operation> operations;
  Slot bytes = 0;

  void run(std::byte* tile, std::int64_t number) const {
    for (const Operation& operation : operations) operation.call(tile + operation.offset, number);
  }

  /// Makes room for another tile within this one. Returns that tile as it lies here, for `then`.
  Tile place(const Tile& inner);
  void then(const Tile& placed) {
    operations.insert(operations.end(), placed.operations.begin(), placed.operations.end());
  }
  void then(Call call) { operations.push_back({std::move(call)}); }

  Slot new_row(const Machine& machine);
  Slots new_slots(const Machine& machine, std::int64_t count);

  // Each of these appends the codelet of its name.
  void clear(const Machine& machine, Slots slots);
  void scale(Machine& machine, Slots to, Slots from, const std::vector<double>& factors);
  void multiply(const Machine& machine, Slots to, Slots from, Table factors = {});
  void multiply_lanes(const Machine& machine, Slots to, Slots from, LaneTable factors);
};

/// The other slot of each row. A DFT between exchanged slots is an inverse DFT.
Slots exchanged(const Machine& machine, Slots rows);
/// The real and the imaginary slot of each row, in turns.
Slots both_parts(const Machine& machine, const Slots& rows);
/// Element k takes the place of element −k. A signal that runs backwards has the other direction's spectrum.
Slots backwards(Slots slots);
Slots part(const Slots& slots, std::int64_t begin, std::int64_t end);

/// A tile that has been priced but not yet made, since making it fills tables.
struct TileRecipe {
  std::string name;
  double cost = 0;  ///< Cycles, as in Factoring.
  std::int64_t rows = 1;
  bool complex_input = true;
  bool complex_output = true;
  std::function<Tile(Machine&)> make;
};

}  // namespace whitecap::plan::cpu

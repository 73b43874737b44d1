#include "plan/cpu/tile.hpp"

#include <algorithm>
#include <utility>

#include "kernels/support/numbers.hpp"

namespace whitecap::plan::cpu {

Tile Tile::place(const Tile& inner) {
  Tile placed = inner;
  for (Slots* slots : {&placed.input, &placed.output}) {
    for (Slot& slot : *slots) slot += bytes;
  }
  for (Operation& operation : placed.operations) operation.offset += bytes;
  bytes += inner.bytes;
  return placed;
}

Slot Tile::new_row(const Machine& machine) { return std::exchange(bytes, bytes + machine.row_bytes); }

Slots Tile::new_slots(const Machine& machine, std::int64_t count) {
  Slots slots(count);
  for (Slot& slot : slots) slot = std::exchange(bytes, bytes + machine.vector_bytes);
  bytes = static_cast<Slot>(kernels::round_up(bytes, machine.row_bytes));
  return slots;
}

void Tile::clear(const Machine& machine, Slots slots) {
  if (slots.empty()) return;
  then([codelet = machine.codelets->clear, slots = std::move(slots)](std::byte* tile, std::int64_t) {
    codelet({tile, slots.data()}, std::ssize(slots), 0);
  });
}

void Tile::scale(Machine& machine, Slots to, Slots from, const std::vector<double>& factors) {
  const Table table = machine.table(std::ssize(factors));
  for (std::int64_t i = 0; i < std::ssize(factors); ++i) table.set_real(i, factors[i]);
  then([codelet = machine.codelets->scale, to = std::move(to), from = std::move(from), table](std::byte* tile,
                                                                                              std::int64_t) {
    codelet({tile, to.data()}, {tile, from.data()}, std::ssize(to), table.address());
  });
}

void Tile::multiply(const Machine& machine, Slots to, Slots from, Table factors) {
  then([codelet = machine.codelets->multiply, to = std::move(to), from = std::move(from), factors = std::move(factors)](
           std::byte* tile, std::int64_t) {
    codelet({tile, to.data()}, {tile, from.data()}, std::ssize(to), factors.address());
  });
}

void Tile::multiply_lanes(const Machine& machine, Slots to, Slots from, LaneTable factors) {
  then([codelet = machine.codelets->multiply_lanes, to = std::move(to), from = std::move(from),
        factors = std::move(factors)](std::byte* tile, std::int64_t number) {
    codelet({tile, to.data()}, {tile, from.data()}, std::ssize(to), factors.of_tile(number));
  });
}

Slots exchanged(const Machine& machine, Slots rows) {
  for (Slot& slot : rows) slot ^= machine.vector_bytes;
  return rows;
}

Slots both_parts(const Machine& machine, const Slots& rows) {
  Slots slots(2 * rows.size());
  for (std::size_t i = 0; i < slots.size(); ++i) slots[i] = rows[i / 2] ^ (i % 2 == 0 ? 0 : machine.vector_bytes);
  return slots;
}

Slots backwards(Slots slots) {
  std::reverse(slots.begin() + 1, slots.end());
  return slots;
}

Slots part(const Slots& slots, std::int64_t begin, std::int64_t end) {
  return {slots.begin() + begin, slots.begin() + end};
}

}  // namespace whitecap::plan::cpu

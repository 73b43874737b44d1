#include "clients/mpi/schedule.hpp"

#include <algorithm>

#include "clients/mpi/route.hpp"

namespace whitecap::mpi {
namespace {

/// An array before its memory is chosen.
struct Boundary {
  Side side;
  bool real = false;
};

struct Outline {
  std::vector<Boundary> boundaries;
  std::vector<Axes> steps;
};

/// The same boxes with another length of an axis that is whole in them.
Partition resized(Partition partition, int axis, std::int64_t length) {
  for (Box& box : partition) box.length[axis] = box.empty() ? 0 : length;
  return partition;
}

/// The axis that an exchange cuts goes first, so that each message is contiguous at its sender. The axis that it joins
/// goes second, so that the message arrives in runs as long as can be, just where the next transform reads them.
Order exchange_order(const Partition& from, const Partition& to, const Index& shape) {
  const Axes before = whole_axes(from, shape);
  const Axes after = whole_axes(to, shape);
  Order order = row_major;
  std::ranges::stable_sort(order, {}, [&](int axis) { return before[axis] == after[axis] ? 2 : before[axis] ? 0 : 1; });
  return order;
}

/// The side at which a route starts, and that at which it ends. C2R is routed as the R2C that it mirrors.
std::pair<Side, std::optional<Side>> ends_of(const GlobalProblem& problem) {
  if (problem.kind == WHITECAP_C2R) return {problem.output, problem.input};
  return {*problem.input, problem.output};
}

Journey journey_of(const GlobalProblem& problem) {
  const bool real = problem.kind != WHITECAP_C2C;
  const int last = problem.rank - 1;
  const Index shape = spectrum_shape(problem);
  const auto [start, end] = ends_of(problem);
  const bool whole = !real || whole_axes(start.partition, problem.shape)[last];
  return {problem.rank, shape,
          real,         real && whole ? resized(start.partition, last, shape[last]) : start.partition,
          whole,        end ? std::optional(end->partition) : std::nullopt};
}

/// Local transforms reorder the axes as they write, and exchanges keep the order. So nothing else has to move data.
Outline outline_of(const GlobalProblem& problem, const Route& route) {
  const bool mirrored = problem.kind == WHITECAP_C2R;
  const bool real = problem.kind != WHITECAP_C2C;
  const int last = problem.rank - 1;
  const Index shape = spectrum_shape(problem);
  const auto [start, end] = ends_of(problem);

  Outline outline{{{start, real}}, {}};
  const auto add_step = [&](Axes axes, const Boundary& result) {
    outline.steps.push_back(axes);
    outline.boundaries.push_back(result);
  };
  const auto exchange_to = [&](const Partition& partition) {
    const Boundary& here = outline.boundaries.back();
    if (partition != here.side.partition) add_step({}, {{partition, here.side.order}, here.real});
  };
  for (std::size_t i = 0; i < route.size(); ++i) {
    const auto& [partition, axes] = route[i];
    exchange_to(real && i == 0 ? resized(partition, last, problem.shape[last]) : partition);
    Order order = end ? end->order : outline.boundaries.back().side.order;
    if (i + 1 < route.size()) {
      const Partition& next = route[i + 1].partition;
      order = mirrored ? exchange_order(next, partition, shape) : exchange_order(partition, next, shape);
    }
    add_step(axes, {{partition, order}});
  }
  if (end) exchange_to(end->partition);

  // A lone transform cannot change its array's layout in place, so it writes to scratch and an exchange copies back.
  if (problem.in_place && outline.steps.size() == 1 && (real || start.order != end->order)) {
    add_step({}, Boundary(outline.boundaries.back()));
  }
  if (mirrored) {
    std::ranges::reverse(outline.boundaries);
    std::ranges::reverse(outline.steps);
  }
  return outline;
}

/// Puts as many planes in the output as fit, and then rows of the next plane. A cut along a transformed axis would
/// part the elements of one transform.
std::vector<Piece> borrow_output(Box box, const Order& order, Axes transformed, std::int64_t room) {
  if (box.volume() <= room) return {{box, Store::output}};
  std::vector<Piece> pieces;
  ByStore<std::int64_t> used;
  const auto put = [&](const Box& part, Store store) {
    if (!part.empty()) pieces.push_back({part, store, std::exchange(used[store], used[store] + part.volume())});
  };
  std::int64_t transform = 1;
  for (const int axis : order) transform *= transformed[axis] ? box.length[axis] : 1;
  const auto has_room = [&] { return room - used[Store::output] >= transform; };

  for (const int axis : order) {
    if (transformed[axis] || !has_room()) continue;
    const auto [first, rest] = cut(box, axis, (room - used[Store::output]) / (box.volume() / box.length[axis]));
    put(first, Store::output);
    const auto [next, others] = cut(rest, axis, has_room() ? 1 : rest.length[axis]);
    put(others, Store::spill);
    box = next;
  }
  put(box, Store::spill);
  return pieces;
}

Schedule schedule_of(const GlobalProblem& problem, const Route& route) {
  const auto [boundaries, steps] = outline_of(problem, route);
  const auto bytes_of = [&](const Boundary& boundary) -> std::int64_t {
    return (problem.precision == WHITECAP_F64 ? 8 : 4) * (boundary.real ? 1 : 2);
  };
  // In place, the first step may not write the output, which it is still reading.
  const bool can_borrow = !problem.in_place || steps.size() % 2 == 0;

  Schedule schedule{.steps = steps};
  for (std::size_t i = 0; i < boundaries.size(); ++i) {
    const auto& [partition, order] = boundaries[i].side;
    Array& array = schedule.arrays.emplace_back(Array{{}, order, bytes_of(boundaries[i])});
    for (std::size_t rank = 0; rank < partition.size(); ++rank) {
      std::vector<Piece>& pieces = array.pieces.emplace_back();
      const Box& box = partition[rank];
      if (box.empty()) continue;
      if (i == 0 && problem.input) {
        pieces = {{box, Store::input}};
      } else if (i == steps.size()) {
        pieces = {{box, Store::output}};
      } else if ((steps.size() - i) % 2 == 1) {
        pieces = {{box, Store::scratch}};
      } else {
        const std::int64_t room = problem.output.partition[rank].volume() * bytes_of(boundaries.back());
        pieces = borrow_output(box, order, steps[i] | (i > 0 ? steps[i - 1] : Axes()),
                               can_borrow ? room / array.element_bytes : 0);
      }
    }
  }
  return schedule;
}

/// Whether no rank needs more than three times the largest input or output box.
bool takes_three_arrays(const Schedule& schedule) {
  std::size_t array = 0;
  std::size_t busiest = 0;
  for (int rank = 0; rank < std::ssize(schedule.arrays.front().pieces); ++rank) {
    const ByStore<std::size_t> bytes = schedule.bytes(rank);
    array = std::max({array, bytes[Store::input], bytes[Store::output]});
    busiest = std::max(busiest, bytes.sum());
  }
  return busiest <= 3 * array;
}

}  // namespace

ByStore<std::size_t> Array::bytes(int rank) const {
  ByStore<std::size_t> filled;
  for (const Piece& piece : pieces[rank]) filled[piece.store] += piece.box.volume() * element_bytes;
  return filled;
}

Index spectrum_shape(const GlobalProblem& problem) {
  Index shape = problem.shape;
  if (problem.kind != WHITECAP_C2C) shape[problem.rank - 1] = shape[problem.rank - 1] / 2 + 1;
  return shape;
}

ByStore<std::size_t> Schedule::bytes(int rank) const {
  ByStore<std::size_t> most;
  for (const Array& array : arrays) {
    for (const Store store : stores) most[store] = std::max(most[store], array.bytes(rank)[store]);
  }
  return most;
}

Schedule make_schedule(const GlobalProblem& problem) {
  const std::vector<Route> routes = find_routes(journey_of(problem));
  for (const Route& route : routes) {
    if (Schedule schedule = schedule_of(problem, route); takes_three_arrays(schedule)) return schedule;
  }
  return schedule_of(problem, routes.front());
}

}  // namespace whitecap::mpi

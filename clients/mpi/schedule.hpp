// Turns a distributed problem into steps, and decides where the array lies between them. Needs neither MPI nor a
// device.
#pragma once

#include <numeric>
#include <optional>

#include "clients/mpi/boxes.hpp"
#include "whitecap/fft.h"

namespace whitecap::mpi {

struct Side {
  Partition partition;
  Order order = row_major;
};

/// A valid problem, with every rank's boxes.
struct GlobalProblem {
  whitecap_kind kind;
  whitecap_precision precision;
  int rank;
  Index shape;
  std::optional<Side> input;  ///< None for a field, whose modes are made where the first transform wants them.
  Side output;
  bool in_place = false;
};

/// The shape of a problem's complex array.
Index spectrum_shape(const GlobalProblem& problem);

/// Steps write to scratch and to the output in turn. What the output has no room for spills into a third buffer.
enum class Store : std::uint8_t { input, output, scratch, spill };

constexpr std::array stores{Store::input, Store::output, Store::scratch, Store::spill};

/// A pointer or a size for each Store.
template <typename T>
struct ByStore {
  std::array<T, stores.size()> values{};

  T& operator[](Store store) { return values[static_cast<int>(store)]; }
  const T& operator[](Store store) const { return values[static_cast<int>(store)]; }
  [[nodiscard]] T sum() const { return std::reduce(values.begin(), values.end()); }
};

/// A dense box in a store.
struct Piece {
  Box box;
  Store store;
  std::int64_t offset = 0;  ///< In elements.
};

/// The array between two steps.
struct Array {
  std::vector<std::vector<Piece>> pieces;  ///< By rank: none, one, or a few if it spills.
  Order order;
  std::int64_t element_bytes;

  /// What a rank's pieces fill of each store, from its start.
  [[nodiscard]] ByStore<std::size_t> bytes(int rank) const;
};

/// Step i reads array i and writes array i + 1.
struct Schedule {
  std::vector<Array> arrays;
  std::vector<Axes> steps;  ///< The axes that each transforms. A step with none is an exchange.

  /// What a rank needs of each store.
  [[nodiscard]] ByStore<std::size_t> bytes(int rank) const;
};

/// Of the routes that cost about the least, the first that keeps every rank within three local arrays, if there is one.
Schedule make_schedule(const GlobalProblem& problem);

}  // namespace whitecap::mpi

// Moves an array from one partition to another. MPI reads and writes each message where it lies.
#pragma once

#include <cstddef>

#include "clients/mpi/communicator.hpp"
#include "clients/mpi/schedule.hpp"

namespace whitecap::mpi {

using Addresses = ByStore<std::byte*>;

/// The bytes from the start of a piece's store to a box inside the piece.
std::int64_t offset_of(const Box& box, const Piece& piece, const Array& array);

class Exchange {
 public:
  /// The two arrays have the same order and elements.
  Exchange(const Array& from, const Array& to, int rank);

  void run(const Communicator& communicator, const Addresses& from, const Addresses& to) const;

  /// What this rank sends to others.
  [[nodiscard]] std::int64_t bytes_sent() const { return bytes_sent_; }

 private:
  /// Rows of contiguous bytes, gathered in planes.
  struct Message {
    int peer;
    Store store;
    std::int64_t offset;
    std::array<int, 3> counts;      ///< Planes, rows in a plane, bytes in a row.
    std::array<MPI_Aint, 2> steps;  ///< Bytes between planes, and between rows.
  };

  static void add(std::vector<Message>& messages, int peer, const Box& box, const Piece& piece, const Array& array);

  std::vector<Message> sends_;
  std::vector<Message> receives_;
  std::int64_t bytes_sent_ = 0;
};

}  // namespace whitecap::mpi

#include "clients/mpi/exchange.hpp"

#include <algorithm>

namespace whitecap::mpi {
namespace {

/// MPI counts in ints, and so do many transports beneath it. Larger boxes travel in several messages.
constexpr std::int64_t max_message_bytes = 1 << 30;

}  // namespace

std::int64_t offset_of(const Box& box, const Piece& piece, const Array& array) {
  const Index stride = strides(piece.box, array.order);
  std::int64_t offset = piece.offset;
  for (int axis = 0; axis < 3; ++axis) offset += (box.start[axis] - piece.box.start[axis]) * stride[axis];
  return offset * array.element_bytes;
}

// MPI keeps the order of messages between two ranks, so both list theirs alike and no tag is needed.
Exchange::Exchange(const Array& from, const Array& to, int rank) {
  const int ranks = static_cast<int>(from.pieces.size());
  const auto each_overlap = [&](int sender, int receiver, const auto& visit) {
    for (const Piece& source : from.pieces[sender]) {
      for (const Piece& target : to.pieces[receiver]) {
        if (const Box box = intersection(source.box, target.box); !box.empty()) visit(box, source, target);
      }
    }
  };
  // Each rank starts with its next neighbour, so that they do not all queue for rank 0.
  for (int distance = 1; distance <= ranks; ++distance) {
    const int receiver = (rank + distance) % ranks;
    const int sender = (rank + ranks - distance) % ranks;
    each_overlap(rank, receiver, [&](const Box& box, const Piece& source, const Piece& /*target*/) {
      add(sends_, receiver, box, source, from);
      if (receiver != rank) bytes_sent_ += box.volume() * from.element_bytes;
    });
    each_overlap(sender, rank, [&](const Box& box, const Piece& /*source*/, const Piece& target) {
      add(receives_, sender, box, target, to);
    });
  }
}

void Exchange::add(std::vector<Message>& messages, int peer, const Box& box, const Piece& piece, const Array& array) {
  const Order& order = array.order;
  const std::int64_t bytes = array.element_bytes;
  if (box.volume() * bytes > max_message_bytes) {
    const int axis = *std::ranges::find_if(order, [&](int candidate) { return box.length[candidate] > 1; });
    const auto [first, rest] = cut(box, axis, box.length[axis] / 2);
    add(messages, peer, first, piece, array);
    add(messages, peer, rest, piece, array);
    return;
  }
  const Index stride = strides(piece.box, order);
  Message message{peer,
                  piece.store,
                  offset_of(box, piece, array),
                  {static_cast<int>(box.length[order[0]]), static_cast<int>(box.length[order[1]]),
                   static_cast<int>(box.length[order[2]] * bytes)},
                  {stride[order[0]] * bytes, stride[order[1]] * bytes}};
  // Rows that touch become one, because MPI's fast paths look for contiguous types.
  for (int level = 1; level >= 0 && (message.steps[level] == message.counts[2] || message.counts[level] == 1);
       --level) {
    message.counts[2] *= std::exchange(message.counts[level], 1);
  }
  messages.push_back(message);
}

void Exchange::run(const Communicator& communicator, const Addresses& from, const Addresses& to) const {
  std::vector<MPI_Request> requests;
  const auto post = [&](const Message& message, const Addresses& addresses, const auto& start) {
    MPI_Datatype plane = MPI_DATATYPE_NULL;
    MPI_Datatype whole = MPI_DATATYPE_NULL;
    MPI_Type_create_hvector(message.counts[1], message.counts[2], message.steps[1], MPI_BYTE, &plane);
    MPI_Type_create_hvector(message.counts[0], 1, message.steps[0], plane, &whole);
    MPI_Type_commit(&whole);
    start(addresses[message.store] + message.offset, 1, whole, message.peer, 0, communicator.get(),
          &requests.emplace_back());
    MPI_Type_free(&whole);
    MPI_Type_free(&plane);
  };
  for (const Message& message : receives_) post(message, to, MPI_Irecv);
  for (const Message& message : sends_) post(message, from, MPI_Isend);
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace whitecap::mpi

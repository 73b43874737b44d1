// Hands an exchange memory that MPI can reach: the device's own, or copies of it in pinned host memory.
#pragma once

#include "clients/mpi/exchange.hpp"
#include "whitecap/mpi.h"

namespace whitecap::mpi {

class Transport {
 public:
  Transport(const Context& context, whitecap_mpi_transport choice, const Schedule& schedule, int rank);

  /// Waits for the stream, and returns where MPI finds the array that is sent.
  [[nodiscard]] Addresses outgoing(const Array& array, const Addresses& device, whitecap_stream stream) const;

  /// Where MPI leaves the array that is received.
  [[nodiscard]] Addresses incoming(const Array& array, const Addresses& device) const;

  /// Brings a received array to the device.
  void deliver(const Array& array, const Addresses& device, whitecap_stream stream) const;

  [[nodiscard]] bool staged() const { return staged_; }
  [[nodiscard]] std::size_t host_bytes() const { return host_bytes_; }

 private:
  /// Lays an array's stores end to end in a host buffer.
  [[nodiscard]] Addresses spread(const Array& array, void* buffer) const;
  void copy(const Array& array, const Addresses& to, const Addresses& from, whitecap_stream stream) const;

  Context context_;
  int rank_;
  bool staged_;
  std::size_t host_bytes_ = 0;
  std::shared_ptr<void> sent_;
  std::shared_ptr<void> received_;
};

}  // namespace whitecap::mpi

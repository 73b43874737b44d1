#include "clients/mpi/transport.hpp"

#include <algorithm>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace whitecap::mpi {
namespace {

/// The MPI standard has no such question, so any MPI but Open MPI is trusted with host memory only.
bool mpi_reaches(const std::string& device) {
#ifdef OMPI_HAVE_MPI_EXT_CUDA
  if (device.starts_with("cuda")) return MPIX_Query_cuda_support() != 0;
#endif
#ifdef OMPI_HAVE_MPI_EXT_ROCM
  if (device.starts_with("hip")) return MPIX_Query_rocm_support() != 0;
#endif
  return device == "cpu";
}

std::shared_ptr<void> pinned(const Context& context, std::size_t bytes) {
  void* pointer = nullptr;
  check(whitecap_malloc_host(context.get(), bytes, &pointer));
  return {pointer, [context](void* owned) { whitecap_free_host(context.get(), owned); }};
}

}  // namespace

Transport::Transport(const Context& context, whitecap_mpi_transport choice, const Schedule& schedule, int rank)
    : context_(context),
      rank_(rank),
      staged_(choice == WHITECAP_MPI_AUTOMATIC ? !mpi_reaches(context.device()) : choice == WHITECAP_MPI_HOST_MEMORY) {
  if (!staged_) return;
  std::size_t sent = 0;
  std::size_t received = 0;
  for (std::size_t i = 0; i < schedule.steps.size(); ++i) {
    if (schedule.steps[i].any()) continue;
    sent = std::max(sent, schedule.arrays[i].bytes(rank).sum());
    received = std::max(received, schedule.arrays[i + 1].bytes(rank).sum());
  }
  sent_ = pinned(context, sent);
  received_ = pinned(context, received);
  host_bytes_ = sent + received;
}

Addresses Transport::outgoing(const Array& array, const Addresses& device, whitecap_stream stream) const {
  context_.synchronize(stream);
  if (!staged_) return device;
  const Addresses host = spread(array, sent_.get());
  copy(array, host, device, stream);
  return host;
}

Addresses Transport::incoming(const Array& array, const Addresses& device) const {
  return staged_ ? spread(array, received_.get()) : device;
}

void Transport::deliver(const Array& array, const Addresses& device, whitecap_stream stream) const {
  if (staged_) copy(array, device, incoming(array, device), stream);
}

Addresses Transport::spread(const Array& array, void* buffer) const {
  Addresses host;
  auto* next = static_cast<std::byte*>(buffer);
  for (const Store store : stores) host[store] = std::exchange(next, next + array.bytes(rank_)[store]);
  return host;
}

void Transport::copy(const Array& array, const Addresses& to, const Addresses& from, whitecap_stream stream) const {
  for (const Store store : stores) context_.copy(to[store], from[store], array.bytes(rank_)[store], stream);
}

}  // namespace whitecap::mpi

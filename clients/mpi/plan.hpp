// One rank's share of a distributed transform: its local plans, its exchanges and its buffers.
#pragma once

#include "clients/mpi/transport.hpp"
#include "whitecap/fft.hpp"

namespace whitecap::mpi {

class DistributedPlan {
 public:
  /// Needs no other rank. A problem without an input takes its modes from `field`.
  DistributedPlan(whitecap_context* context, const GlobalProblem& problem, const whitecap_field* field,
                  whitecap_mpi_transport transport, int rank);

  /// Collective. Reads the execution's input, output, direction, scale, seed and stream.
  void execute(const Communicator& communicator, const Execution& execution) const;

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] bool is_field() const { return !problem_.input; }
  [[nodiscard]] std::size_t device_bytes() const { return bytes_[Store::scratch] + bytes_[Store::spill]; }
  [[nodiscard]] std::size_t host_bytes() const { return transport_.host_bytes(); }

 private:
  struct Location {
    Store store;
    std::int64_t offset;
  };

  /// A plan of the core library between two pieces.
  struct Local {
    Plan plan;
    std::optional<Location> input;
    Location output;
  };

  /// Either local plans or an exchange.
  struct Step {
    std::vector<Local> locals;
    std::optional<Exchange> exchange;
  };

  [[nodiscard]] std::vector<Local> plan_modes(whitecap_context* context, const whitecap_field& field) const;
  [[nodiscard]] std::vector<Local> plan_transforms(whitecap_context* context, std::size_t step) const;
  [[nodiscard]] Addresses addresses_of(const Execution& execution) const;
  static void run(const std::vector<Local>& locals, const Addresses& addresses, Execution execution);

  GlobalProblem problem_;
  int rank_;
  Schedule schedule_;
  ByStore<std::size_t> bytes_;
  Context context_;  ///< On the caller's device, for memory and copies, since the caller's handle may end first.
  Buffer<std::byte> scratch_;
  Buffer<std::byte> spill_;
  Transport transport_;
  std::vector<Local> modes_;
  std::vector<Step> steps_;
};

}  // namespace whitecap::mpi

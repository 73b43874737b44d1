// A generator of cuRAND's and hipRAND's host API: Whitecap's in that vendor's ordering, with its rules for reseeding.
#pragma once

#include <cstdint>

#include "clients/dropin/common/device.hpp"
#include "clients/dropin/common/tally.hpp"
#include "clients/dropin/random/history.hpp"
#include "whitecap/random.hpp"

namespace whitecap::dropin::rng {

/// The two vendors number these alike.
enum Status {
  not_initialized = 101,
  allocation_failed = 102,
  type_error = 103,
  out_of_range = 104,
  length_not_multiple = 105,
  launch_failure = 201,
  initialization_failed = 203,
  internal_error = 999,
  not_implemented = 1000,
};

int status_of(whitecap_status status);

class Generator {
 public:
  static constexpr int stale_status = not_initialized;
  static constexpr const char* destroy_call = "DestroyGenerator";

  /// `type` is a curandRngType_t or a hiprandRngType_t.
  Generator(int type, bool on_host);

  void set_stream(whitecap_stream stream) { stream_ = stream; }
  void set_seed(std::uint64_t seed);
  void set_offset(std::uint64_t offset);
  void set_ordering(int ordering, bool has_vendor);
  void generate_seeds();
  void generate(const whitecap_distribution& distribution, void* output, std::size_t count);

  /// See Handles.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] std::unique_ptr<Twin> twin(const VendorLibrary& vendor, const Refusal& refusal) const;

 private:
  /// Goes on with other settings, from where the vendor's generator would.
  void restart(whitecap_generator_state settings);

  int type_;
  whitecap_generator_state start_;
  /// Since `start_`.
  History history_;
  /// The offset that the vendor's generator held at `start_`. See restart().
  std::uint64_t vendor_offset_ = 0;
  int ordering_;
  bool on_host_;
  whitecap_stream stream_ = nullptr;
  std::shared_ptr<const Context> context_;
  whitecap::Generator source_;
  Tally draws_;
};

/// An opaque pointer in both vendors' headers.
using Handle = std::intptr_t;
using Generators = Handles<Generator, Handle>;

/// The whole of a Generate call, whose last arguments are `parameters`.
template <typename... Parameters>
int generate(const Call& call, Handle handle, const whitecap_distribution& distribution, void* output,
             std::size_t count, Parameters... parameters) {
  const auto serve = [&] { Generators::get(handle).generate(distribution, output, count); };
  return Generators::use(call, handle, serve, output, count, parameters...);
}

}  // namespace whitecap::dropin::rng

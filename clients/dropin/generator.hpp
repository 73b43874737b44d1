// A generator of cuRAND's and hipRAND's host API: Whitecap's in that vendor's ordering, with its rules for reseeding.
#pragma once

#include <cstdint>

#include "clients/dropin/handles.hpp"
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

/// As the vendors' own, a generator serves one thread at a time.
class Generator {
 public:
  /// `type` is a curandRngType_t or a hiprandRngType_t.
  Generator(int type, bool on_host);

  void set_stream(whitecap_stream stream) { stream_ = stream; }
  void set_seed(std::uint64_t seed);
  void set_offset(std::uint64_t offset);
  void set_ordering(int ordering);
  void generate_seeds();
  void generate(const whitecap_distribution& distribution, void* output, std::size_t count);

 private:
  /// Goes on with other settings, from where the vendor's generator would.
  void restart(whitecap_generator_state settings);

  whitecap_generator_state start_;
  /// The offset that the vendor's generator held at `start_`. See restart().
  std::uint64_t vendor_offset_ = 0;
  int ordering_;
  bool on_host_;
  whitecap_stream stream_ = nullptr;
  whitecap::Generator source_;
};

using Generators = Handles<Generator, not_initialized>;

/// An opaque pointer in both vendors' headers.
using Handle = std::intptr_t;

/// The whole of a Generate call.
int generate(const char* entry, Handle handle, const whitecap_distribution& distribution, void* output,
             std::size_t count);

}  // namespace whitecap::dropin::rng

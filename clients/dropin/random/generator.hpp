// A generator of cuRAND's and hipRAND's host API.
#pragma once

#include <cstdint>

#include "clients/dropin/common/device.hpp"
#include "clients/dropin/common/handles.hpp"
#include "clients/dropin/common/tally.hpp"
#include "whitecap/random.h"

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

/// An opaque pointer in both vendors' headers.
using Handle = std::intptr_t;

/// The call that creates a generator. `type` is a curandRngType_t or a hiprandRngType_t.
struct Origin {
  Call call;
  int type;
  bool on_host;
};

/// A member named for an entry point does what the vendor's does.
class Generator {
 public:
  static constexpr int stale_status = not_initialized;
  static constexpr const char* destroy_call = "DestroyGenerator";

  static std::unique_ptr<Generator> create(const Origin& origin);
  virtual ~Generator() = default;

  void set_stream(whitecap_stream stream) { stream_ = stream; }
  virtual void set_seed(std::uint64_t seed) = 0;
  virtual void set_offset(std::uint64_t offset) = 0;
  virtual void set_ordering(int ordering) = 0;
  virtual void set_dimensions(unsigned dimensions) = 0;
  virtual void generate_seeds() = 0;
  void generate(const whitecap_distribution& distribution, void* output, std::size_t count);

  /// See Handles.
  [[nodiscard]] std::string label() const { return label_; }
  [[nodiscard]] virtual std::unique_ptr<Twin> twin(const VendorLibrary& vendor, const Refusal& refusal) = 0;

 protected:
  Generator(const Origin& origin, const std::string& engine);

  [[nodiscard]] virtual whitecap_type word_type() const = 0;
  virtual void fill(const whitecap_distribution& distribution, void* output, std::int64_t count) = 0;

  /// A generator of the vendor's with this one's type and stream.
  [[nodiscard]] std::unique_ptr<Twin> new_twin(const VendorLibrary& vendor) const;

  /// Calls `repeat(stream)` with the twin on a stream of its own, because the program's may be capturing.
  template <typename Repeat>
  void repeat_aside(const Twin& twin, const Repeat& repeat) const {
    const Stream aside(*context_);
    if (!origin_.on_host) twin.require("SetStream", aside.get());
    repeat(aside);
    if (!origin_.on_host) twin.require("SetStream", stream_);
  }

  const Origin origin_;
  const std::shared_ptr<const Context> context_;
  whitecap_stream stream_ = nullptr;

 private:
  std::string label_;
  Tally draws_;
};

std::unique_ptr<Generator> pseudo_generator(const Origin& origin, whitecap_engine engine);
std::unique_ptr<Generator> sobol_generator(const Origin& origin, int bits, bool scrambled);

using Generators = Handles<Generator, Handle>;

/// The whole of a Generate call, whose last arguments are `parameters`.
template <typename... Parameters>
int generate(const Call& call, Handle handle, const whitecap_distribution& distribution, void* output,
             std::size_t count, Parameters... parameters) {
  const auto serve = [&] { Generators::get(handle).generate(distribution, output, count); };
  return Generators::use(call, handle, serve, output, count, parameters...);
}

}  // namespace whitecap::dropin::rng

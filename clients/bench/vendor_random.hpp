// The random-number library that Whitecap is timed and checked against.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "clients/bench/device.hpp"
#include "clients/bench/shared_library.hpp"
#include "whitecap/random.h"

namespace whitecap::bench {

struct Output {
  std::string name;
  whitecap_distribution distribution;
  std::string vendor_call;  ///< Empty if the vendors have none.
};

/// cuRAND or hipRAND, whose host APIs differ by a prefix and the engines' numbers.
class VendorRandom {
 public:
  enum Ordering { standard = 101, dynamic = 104 };
  static constexpr std::uint64_t seed = 1234;

  explicit VendorRandom(Platform platform)
      : cuda_(platform == Platform::cuda),
        prefix_(cuda_ ? "curand" : "hiprand"),
        library_(cuda_ ? SharedLibrary{"libcurand.so.10"} : SharedLibrary{"libhiprand.so.1"}) {}

  [[nodiscard]] std::string name() const { return cuda_ ? "cuRAND" : "hipRAND"; }

  /// Owns a new generator.
  [[nodiscard]] Work fill(whitecap_engine engine, Ordering ordering, const Output& output, void* data,
                          std::size_t count) const {
    void* handle = nullptr;
    library_.call(prefix_ + "CreateGenerator", &handle,
                  (cuda_ ? std::array{161, 101, 121} : std::array{405, 401, 402}).at(engine));
    const std::shared_ptr<void> generator(handle, library_.function<int (*)(void*)>(prefix_ + "DestroyGenerator"));
    library_.call(prefix_ + "SetPseudoRandomGeneratorSeed", handle, seed);
    if (ordering != standard) library_.call(prefix_ + "SetGeneratorOrdering", handle, int{ordering});
    const auto with = [&]<class... Parameters>(Parameters... parameters) -> Work {
      const auto call =
          library_.function<int (*)(void*, void*, std::size_t, Parameters...)>(prefix_ + output.vendor_call);
      return [=] { SharedLibrary::require(call(generator.get(), data, count, parameters...), "the vendor's fill"); };
    };
    const whitecap_distribution& given = output.distribution;
    if (given.kind == WHITECAP_POISSON) return with(given.a);
    if (given.kind == WHITECAP_BITS || given.kind == WHITECAP_UNIFORM) return with();
    return given.type == WHITECAP_TYPE_F64 ? with(given.a, given.b)
                                           : with(static_cast<float>(given.a), static_cast<float>(given.b));
  }

 private:
  bool cuda_;
  std::string prefix_;
  SharedLibrary library_;
};

}  // namespace whitecap::bench

// The draws of a generator, kept so that the vendor's can be brought to the same state.
#pragma once

#include <cstdint>
#include <vector>

#include "clients/dropin/common/handles.hpp"
#include "whitecap/context.hpp"
#include "whitecap/random.h"

namespace whitecap::dropin::rng {

/// No offset describes a vendor's generator after draws of mixed types, so the only way there is to repeat them.
class History {
 public:
  void add(const whitecap_distribution& distribution, std::uint64_t count);

  /// Repeats the draws into scratch memory, and waits for them. Throws NoVendor if they are lost.
  void repeat(const Twin& twin, const Context& context, const Stream& stream) const;

  /// Whether it holds all the changes of type that it keeps. One more draw, and it is lost.
  [[nodiscard]] bool full() const { return draws_.size() == most_draws && !lost_; }

 private:
  /// Distributions that take words in the same way.
  enum Kind { words, uniform_double, normal, normal_double };

  struct Draw {
    Kind kind;
    std::uint64_t count;
  };

  static constexpr std::size_t most_draws = 64;

  std::vector<Draw> draws_;
  bool lost_ = false;
};

}  // namespace whitecap::dropin::rng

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

  [[nodiscard]] bool empty() const { return draws_.empty(); }

  /// Repeats the draws into scratch memory, and waits for them.
  void repeat(const Twin& twin, const Context& context, const Stream& stream) const;

  /// Draws that were too many to keep are skipped: this is an offset past all of their words, or else 0.
  [[nodiscard]] std::uint64_t skipped() const { return skipped_; }

 private:
  /// Distributions that take words in the same way.
  enum Kind { words, uniform_double, normal, normal_double };

  struct Draw {
    Kind kind;
    std::uint64_t count;
  };

  std::vector<Draw> draws_;
  std::uint64_t skipped_ = 0;
};

}  // namespace whitecap::dropin::rng

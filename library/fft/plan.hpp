// What a whitecap_plan stands for.
#pragma once

#include <string>

#include "whitecap/fft.h"

namespace whitecap::library {

/// Immutable to its users, so any number of threads may share one.
class Plan {
 public:
  virtual ~Plan() = default;

  /// Both compile nothing.
  [[nodiscard]] virtual whitecap_facts facts(bool in_place) const = 0;
  [[nodiscard]] virtual std::string describe(bool in_place) const = 0;

  virtual void prepare(bool in_place) const = 0;
  virtual void execute(const whitecap_execution& execution) const = 0;
};

}  // namespace whitecap::library

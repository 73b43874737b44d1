// rocRAND's host generator, made from the engines and conversions in its device headers.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "whitecap/random.h"

namespace whitecap::test {

class RocrandLanes {
 public:
  static std::unique_ptr<RocrandLanes> make(whitecap_engine engine, std::uint64_t seed, std::uint64_t offset);
  virtual ~RocrandLanes() = default;

  /// Words, or uniform or standard normal values of either precision, widened.
  virtual std::vector<double> draw(const whitecap_distribution& distribution, std::size_t count) = 0;
};

}  // namespace whitecap::test

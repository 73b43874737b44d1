// Sobol's quasi-random points in C++.
#ifndef WHITECAP_SOBOL_HPP
#define WHITECAP_SOBOL_HPP

#include <cstdint>
#include <utility>
#include <vector>

#include "whitecap/context.hpp"
#include "whitecap/sobol.h"

namespace whitecap {

/// A sequence on a device. It has no position: each fill names its points.
class Sobol {
 public:
  Sobol(Context context, const whitecap_sobol& sobol) : context_(std::move(context)), sobol_(sobol) {}

  /// Scrambled by the seed.
  Sobol(Context context, std::uint64_t seed, int bits = 32)
      : Sobol(std::move(context), whitecap_sobol{bits, 1, seed, WHITECAP_ORDERING_NATIVE, nullptr}) {}

  void fill_block(const whitecap_distribution& distribution, void* output, const whitecap_sobol_block& block,
                  whitecap_stream stream = nullptr) const {
    check(whitecap_sobol_fill(context_.get(), &sobol_, &distribution, output, &block, stream));
  }

  /// Queues a dense array of `points` rows of `dimensions`.
  void fill(const whitecap_distribution& distribution, void* output, std::int64_t points, int dimensions,
            std::uint64_t first_point = 0, whitecap_stream stream = nullptr) const {
    fill_block(distribution, output, {first_point, points, 0, dimensions, 0, 0}, stream);
  }

  /// The 64 direction numbers of a dimension.
  static std::vector<std::uint64_t> directions(int dimension) {
    std::vector<std::uint64_t> numbers(64);
    check(whitecap_sobol_directions(dimension, 1, numbers.data()));
    return numbers;
  }

 private:
  Context context_;
  whitecap_sobol sobol_;
};

}  // namespace whitecap

#endif

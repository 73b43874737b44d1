// Runs a problem's candidate schedules on arrays and a stream of its own, to time them and to compare their results.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "library/fft/variant.hpp"

namespace whitecap::library {

/// A whole output in little memory: its real number i is added to sum i mod a prime.
using Digest = std::vector<double>;

class Trial {
 public:
  Trial(Context& context, plan::Problem problem, bool in_place);
  virtual ~Trial() = default;

  /// The mean time of so many executions in a row.
  virtual double seconds(const Variant& variant, int repeats);

  /// The output of one execution, always on the same noise.
  virtual Digest digest(const Variant& variant);

  /// Whether two outputs differ by no more than rounding.
  [[nodiscard]] bool agree(const Digest& a, const Digest& b) const;

 private:
  /// One plane of one side.
  struct Array {
    std::shared_ptr<DeviceMemory> memory;
    std::byte* origin = nullptr;  ///< The element whose indices are all 0.
  };

  [[nodiscard]] Array allocate(plan::Span span) const;
  void fill_with_noise();
  plan::Operands operands_for(const Variant& variant);

  Context& context_;
  plan::Problem problem_;
  std::shared_ptr<void> stream_;
  std::array<Array, 2> input_;  ///< The second is a planar side's imaginary parts.
  std::array<Array, 2> output_;
  std::shared_ptr<DeviceMemory> workspace_;
};

}  // namespace whitecap::library

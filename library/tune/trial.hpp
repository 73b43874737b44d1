// Runs candidate schedules on arrays and a stream of its own, to time them and to compare their results.
#pragma once

#include <memory>
#include <vector>

#include "library/fft/variant.hpp"
#include "library/tune/digest.hpp"
#include "plan/pipeline/graph.hpp"

namespace whitecap::library {

class Trial {
 public:
  Trial(Context& context, const plan::Problem& problem, bool in_place);
  Trial(Context& context, const plan::pipeline::Graph& graph, const std::vector<plan::pipeline::Shape>& strides);
  virtual ~Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  /// The mean time of so many executions in a row.
  virtual double seconds(const Variant& variant, int repeats);

  /// Settles the noise on which the default plan's rivals are compared with it.
  Expectation expect(const Variant& usual);

  /// The outputs of one execution on that noise.
  virtual Digest digest(const Variant& variant);

 private:
  /// An input or an output, or one plane of it.
  struct Array {
    plan::pipeline::Type type;
    std::vector<kernels::Extent> axes;
    std::shared_ptr<DeviceMemory> memory;
    void* origin = nullptr;  ///< The element whose indices are all 0.
  };

  explicit Trial(Context& context);
  void allocate(Array& array, kernels::Span span) const;
  /// `jitter` is the largest relative change of a real number from its usual value.
  void fill_with_noise(double jitter);
  Digest run_on_noise(const Variant& variant, double jitter);
  void make_room(const Variant& variant);

  Context& context_;
  std::shared_ptr<void> stream_;
  std::vector<Array> inputs_;
  std::vector<Array> outputs_;
  std::shared_ptr<DeviceMemory> workspace_;
  std::vector<void*> pointers_;  ///< A pipeline's inputs and outputs.
  std::vector<double> scalars_;
  plan::Operands operands_;
  double least_noise_ = -1;  ///< The greatest is 1.
  double rounding_ = 0;      ///< The error of a transform, relative to its largest result.
  double jitter_ = 0;        ///< If positive, a change of the inputs that shows how much rounding is magnified.
};

}  // namespace whitecap::library

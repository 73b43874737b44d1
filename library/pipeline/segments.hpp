// A pipeline that has been cut at its transforms, made ready for the CPU.
#pragma once

#include "library/fft/variant.hpp"
#include "plan/cpu/pipeline.hpp"

namespace whitecap::library {

class Segments final : public Transform {
 public:
  Segments(Context& context, plan::cpu::SegmentedPipeline pipeline);

  [[nodiscard]] std::size_t bytes() const override { return bytes_; }
  [[nodiscard]] std::int64_t workspace_bytes() const override { return pipeline_.workspace_bytes; }
  [[nodiscard]] std::string describe() const override { return pipeline_.describe(); }

  void run(Submission& submission, const plan::Operands& operands, const kernels::HookArguments& hooks) const override;

 private:
  plan::cpu::SegmentedPipeline pipeline_;
  std::vector<std::unique_ptr<const Variant>> maps_;  ///< By segment; null for a transform.
  std::size_t bytes_ = 0;
};

}  // namespace whitecap::library

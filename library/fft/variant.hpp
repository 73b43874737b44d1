// A schedule made ready for one device: each of its passes generated, and prepared by the device's back end.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "library/backends/backend.hpp"

namespace whitecap::library {

/// Each pass's kernel for a GPU target.
std::vector<KernelSource> sources_of(const plan::Schedule& schedule, const kernels::Target& target,
                                     const kernels::HookSources& hooks = {});

class Variant final : public Transform {
 public:
  /// Prepares the passes in parallel. `name` labels them in the log and in profilers.
  Variant(Context& context, plan::Schedule schedule, const std::string& name, const kernels::HookSources& hooks = {});

  [[nodiscard]] const plan::Schedule& schedule() const { return schedule_; }
  [[nodiscard]] std::size_t bytes() const override;
  [[nodiscard]] std::int64_t workspace_bytes() const override { return schedule_.workspace_bytes; }
  [[nodiscard]] std::string describe() const override { return plan::describe(schedule_); }

  void run(Submission& submission, const plan::Operands& operands, const kernels::HookArguments& hooks) const override;

 private:
  struct Pass {
    std::string label;
    std::shared_ptr<const Executable> program;
  };

  plan::Schedule schedule_;
  std::vector<Pass> passes_;
};

}  // namespace whitecap::library

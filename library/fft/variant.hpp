// A schedule made ready for one device: each of its passes generated, and prepared by the device's back end.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "library/backends/backend.hpp"

namespace whitecap::library {

/// Each pass's kernel for a GPU target.
std::vector<KernelSource> sources_of(const plan::Schedule& schedule, const kernels::Target& target,
                                     const kernels::HookSources& hooks = {});

/// Every kernel that preparing a schedule may compile.
std::vector<KernelSource> all_sources_of(const plan::Schedule& schedule, const kernels::Target& target);

class Variant final : public Transform {
 public:
  /// Generates the passes and fills their tables, but compiles none. `name` labels them in the log and in profilers.
  Variant(Context& context, plan::Schedule schedule, const std::string& name, const kernels::HookSources& hooks = {});

  /// Runs another variant's programs, in a schedule that differs from its own only in counts and offsets.
  Variant(const Variant& other, plan::Schedule schedule, const std::string& name);

  [[nodiscard]] const plan::Schedule& schedule() const { return schedule_; }
  [[nodiscard]] std::size_t bytes() const override;
  [[nodiscard]] std::int64_t workspace_bytes() const override { return schedule_.workspace_bytes; }
  [[nodiscard]] int passes() const override { return static_cast<int>(schedule_.passes.size()); }
  [[nodiscard]] std::string describe() const override { return plan::describe(schedule_); }

  void prepare() const override { prepare_for(nullptr); }
  /// The same in less time, for arrays that are aligned to 16 bytes.
  void prepare_aligned() const;

  void run(Submission& submission, const plan::Operands& operands) const override;

 private:
  struct Pass {
    std::string label;
    std::shared_ptr<const Executable> program;
  };

  void prepare_for(const kernels::Arguments* arguments) const;
  /// Does for all passes what may fail, so that a failure leaves the arrays as they were.
  void get_ready(const plan::Operands& operands, bool lasting) const;

  plan::Schedule schedule_;
  std::vector<Pass> passes_;
  mutable std::atomic<bool> ready_if_aligned_ = false;
};

}  // namespace whitecap::library

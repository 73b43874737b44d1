// A schedule made ready for one device: its kernels loaded and its tables uploaded.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/backends/interpreter.hpp"
#include "kernels/backends/printer.hpp"
#include "library/runtime/submission.hpp"
#include "plan/search/wisdom.hpp"

namespace whitecap::library {

/// What decides a variant within one context.
struct VariantKey {
  plan::Problem problem;
  plan::Request request;
  plan::PassNames tuned;
  kernels::HookSources hooks{};

  auto operator<=>(const VariantKey&) const = default;
};

/// Each pass's kernel for a GPU target.
std::vector<KernelSource> sources_of(const plan::Schedule& schedule, const kernels::Target& target,
                                     const kernels::HookSources& hooks = {});

/// Immutable. It does not own its context, so a graph may keep it.
class Variant {
 public:
  /// Generates and compiles the passes in parallel. `name` labels them in the log and in profilers.
  Variant(Context& context, plan::Schedule schedule, const std::string& name, const kernels::HookSources& hooks = {});

  [[nodiscard]] const plan::Schedule& schedule() const { return schedule_; }
  [[nodiscard]] std::size_t bytes() const;

  /// Queues one execution, whose operands have been checked. The caller has the submission keep this variant.
  void run(Submission& submission, const plan::Operands& operands, const kernels::HookArguments& hooks = {}) const;

 private:
  struct Pass {
    std::string label;
    int threads = 1;
    int cluster = 1;
    int shared_bytes = 0;
    bool early = false;
    std::int64_t max_clusters = 1;  ///< A launch.
    std::size_t bytes = 0;
    std::shared_ptr<const DeviceMemory> tables;
    std::shared_ptr<const LoadedKernel> kernel;       ///< On a GPU.
    std::optional<kernels::Interpreter> interpreter;  ///< On the CPU.
  };

  static Pass prepare(Context& context, const kernels::Pass& description, const kernels::HookSources& hooks,
                      std::string label);
  static void launch(Submission& submission, const Pass& pass, std::int64_t clusters, kernels::Arguments& arguments);

  plan::Schedule schedule_;
  std::vector<Pass> passes_;
};

}  // namespace whitecap::library

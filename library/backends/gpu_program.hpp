// A program on a GPU. The interpreter runs it until its own kernel is loaded, and both give the same bits.
#pragma once

#include <atomic>
#include <optional>

#include "kernels/backends/gpu_interpreter.hpp"
#include "kernels/ir/alignment.hpp"
#include "library/backends/backend.hpp"
#include "library/backends/fixed_kernels.hpp"

namespace whitecap::library {

/// What a context's programs share.
struct GpuShared {
  Context& context;
  Compiling compiling;
  FixedKernels fixed{context};
  std::atomic<double> busy_until = 0;  ///< When the interpreted launches so far are predicted to end, in seconds.
};

/// Plans whose passes differ only in their tables share one. Its functions are those of Executable.
class GpuProgram {
 public:
  GpuProgram(GpuShared& shared, kernels::Program program, kernels::HookSources hooks);

  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] bool is_ready(const kernels::Arguments& arguments) const { return kernel_for(arguments).is_loaded(); }
  /// `again`: the plan that asks has run it before.
  void start(const Need& need, bool again) const;
  void finish(const Need& need) const;
  void run(Submission& submission, kernels::Arguments& arguments, std::int64_t clusters, const char* label) const;

 private:
  /// A compilation in the background shares it, and may outlive this object.
  struct Source {
    kernels::Program program;
    kernels::HookSources hooks;
    kernels::Target target;
  };

  [[nodiscard]] LazyKernel& kernel_for(const kernels::Arguments& arguments) const {
    return alignment_.holds(arguments) ? aligned_ : unaligned_;
  }
  [[nodiscard]] std::vector<LazyKernel*> kernels_for(const Need& need) const;
  [[nodiscard]] bool must_compile(const Need& need) const;
  [[nodiscard]] double interpreted_seconds(std::int64_t clusters) const;
  [[nodiscard]] bool is_worth_waiting(LazyKernel& kernel, std::int64_t clusters) const;
  void prepare_interpreter() const;
  void interpret(Submission& submission, const kernels::Arguments& arguments, std::int64_t clusters,
                 const char* label) const;
  /// Launches so many clusters, in as many pieces as the grid's limit asks for.
  void launch(Submission& submission, const std::shared_ptr<const LoadedKernel>& kernel, Launch launch,
              std::int64_t& first_cluster, std::int64_t clusters, const char* label) const;

  GpuShared& shared_;
  std::shared_ptr<const Source> source_;
  const kernels::Program& program_;
  kernels::Alignment alignment_;
  bool early_;
  std::int64_t max_clusters_;                    ///< In one launch.
  std::optional<kernels::bytecode::Code> code_;  ///< Nothing if it may not be interpreted.
  kernels::InterpreterShape shape_;
  double compile_seconds_;  ///< Predicted.

  mutable LazyKernel aligned_;
  mutable LazyKernel unaligned_;
  mutable std::atomic<double> seconds_interpreted_ = 0;  ///< Predicted, of all launches so far.
  mutable std::mutex mutex_;
  mutable std::atomic<bool> can_interpret_ = false;  ///< Once it can, the next two never change.
  mutable std::shared_ptr<const LoadedKernel> interpreter_;
  mutable std::shared_ptr<const DeviceMemory> steps_;
};

}  // namespace whitecap::library

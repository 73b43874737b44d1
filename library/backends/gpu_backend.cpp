// The GPUs' back end: it prints programs, compiles them and launches the kernels.
#include "library/backends/gpu_backend.hpp"
#include "library/backends/fills.hpp"

#include <algorithm>

namespace whitecap::library {
namespace {

class CompiledProgram final : public Executable {
 public:
  CompiledProgram(Context& context, const kernels::Kernel& kernel, const kernels::HookSources& hooks)
      : kernel_(context.kernel(source_of(kernel.program, context.target(), hooks))),
        tables_(kernel.tables.empty() ? nullptr : context.upload(kernel.tables)),
        threads_(kernel.program.threads),
        cluster_(kernel.program.cluster),
        shared_bytes_(kernel.program.shared_bytes),
        early_(kernels::starts_early(kernel.program, context.target())),
        max_clusters_(max_launch_blocks(context.target(), threads_) / cluster_) {}

  [[nodiscard]] std::size_t bytes() const override { return kernel_->bytes() + (tables_ ? tables_->bytes() : 0); }

  void run(Submission& submission, kernels::Arguments& arguments, std::int64_t clusters,
           const char* label) const override {
    kernels::Arguments piece = arguments;
    piece.pointers[kernels::tables_pointer] = tables_ ? tables_->data() : nullptr;
    void* parameter = &piece;
    for (std::int64_t done = 0; done < clusters; done += max_clusters_) {
      piece.first_cluster = arguments.first_cluster + done;
      const std::int64_t blocks = std::min(clusters - done, max_clusters_) * cluster_;
      // In a graph an early launch would be a kind of edge that older drivers and some graph operations refuse.
      submission.launch(kernel_, {blocks, threads_, shared_bytes_, &parameter, early_ && !submission.capturing()},
                        label);
    }
  }

 private:
  std::shared_ptr<const LoadedKernel> kernel_;
  std::shared_ptr<const DeviceMemory> tables_;
  int threads_;
  int cluster_;
  int shared_bytes_;
  bool early_;
  std::int64_t max_clusters_;  ///< A launch.
};

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(Context& context) : context_(context) {}

  std::unique_ptr<RandomWork> random_work(Stream stream) override { return gpu_random_work(context_, stream); }
  [[nodiscard]] bool queues_work() const override { return true; }

  std::shared_ptr<const Executable> prepare(kernels::Kernel kernel, const kernels::HookSources& hooks) override {
    return std::make_shared<CompiledProgram>(context_, kernel, hooks);
  }

 private:
  Context& context_;
};

}  // namespace

KernelSource source_of(const kernels::Program& program, const kernels::Target& target,
                       const kernels::HookSources& hooks) {
  return {kernels::print(program, target, hooks), kernels::kernel_name, program.shared_bytes, program.cluster};
}

std::unique_ptr<Backend> make_gpu_backend(Context& context) { return std::make_unique<GpuBackend>(context); }

}  // namespace whitecap::library

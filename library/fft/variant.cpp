// A schedule made ready for one device: its kernels loaded and its tables uploaded.
#include "library/fft/variant.hpp"

#include <algorithm>

#include "kernels/fft/generator.hpp"
#include "kernels/support/workers.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

KernelSource source_of(const kernels::Program& program, const kernels::Target& target,
                       const kernels::HookSources& hooks) {
  return {kernels::print(program, target, hooks), kernels::kernel_name, program.shared_bytes, program.cluster};
}

}  // namespace

std::vector<KernelSource> sources_of(const plan::Schedule& schedule, const kernels::Target& target,
                                     const kernels::HookSources& hooks) {
  std::vector<KernelSource> sources;
  for (const plan::ScheduledPass& scheduled : schedule.passes) {
    sources.push_back(source_of(kernels::generate(scheduled.pass, target).program, target, hooks));
  }
  return sources;
}

Variant::Variant(Context& context, plan::Schedule schedule, const std::string& name, const kernels::HookSources& hooks)
    : schedule_(std::move(schedule)), passes_(schedule_.passes.size()) {
  const Stopwatch watch;
  kernels::parallel_for(std::ssize(passes_), 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      const std::string label = name + " pass " + std::to_string(index + 1) + "/" + std::to_string(passes_.size());
      passes_[index] = prepare(context, schedule_.passes[index].pass, hooks, label);
    }
  });
  if (logging()) {
    std::string text = plan::describe(schedule_);
    text.pop_back();
    log("plan %s, prepared in %ld us:\n%s", name.c_str(), watch.microseconds(), text.c_str());
  }
}

Variant::Pass Variant::prepare(Context& context, const kernels::Pass& description, const kernels::HookSources& hooks,
                               std::string label) {
  const kernels::Kernel kernel = kernels::generate(description, context.target());
  const kernels::Program& program = kernel.program;
  Pass pass{.label = std::move(label),
            .threads = program.threads,
            .cluster = program.cluster,
            .shared_bytes = program.shared_bytes,
            .early = kernels::starts_early(program, context.target()),
            .max_clusters = max_launch_blocks(context.target(), program.threads) / program.cluster,
            .bytes = kernel.tables.size()};
  if (context.is_cpu()) {
    pass.interpreter.emplace(program);
    pass.bytes += program.code.size() * sizeof(kernels::Instruction);
  } else {
    pass.kernel = context.kernel(source_of(program, context.target(), hooks));
    pass.bytes += pass.kernel->bytes();
  }
  if (!kernel.tables.empty()) pass.tables = context.upload(kernel.tables);
  return pass;
}

std::size_t Variant::bytes() const {
  std::size_t total = 0;
  for (const Pass& pass : passes_) total += pass.bytes;
  return total;
}

void Variant::run(Submission& submission, const plan::Operands& operands, const kernels::HookArguments& hooks) const {
  const auto launcher = [&](std::size_t pass, std::int64_t clusters, kernels::Arguments& arguments) {
    arguments.hooks = hooks;
    launch(submission, passes_[pass], clusters, arguments);
  };
  // A reference fits inside a std::function, so this allocates nothing.
  plan::launch_all(schedule_, operands, std::cref(launcher));
}

void Variant::launch(Submission& submission, const Pass& pass, std::int64_t clusters, kernels::Arguments& arguments) {
  arguments.pointers[kernels::tables_pointer] = pass.tables ? pass.tables->data() : nullptr;
  if (pass.interpreter) {
    log("launch %s: %lld blocks of %d threads, interpreted", pass.label.c_str(),
        static_cast<long long>(clusters) * pass.cluster, pass.threads);
    return pass.interpreter->run(arguments, clusters);
  }
  kernels::Arguments piece = arguments;
  void* parameter = &piece;
  for (std::int64_t done = 0; done < clusters; done += pass.max_clusters) {
    piece.first_cluster = arguments.first_cluster + done;
    const std::int64_t blocks = std::min(clusters - done, pass.max_clusters) * pass.cluster;
    // In a graph an early launch would be a kind of edge that older drivers and some graph operations refuse.
    submission.launch(pass.kernel,
                      {blocks, pass.threads, pass.shared_bytes, &parameter, pass.early && !submission.capturing()},
                      pass.label.c_str());
  }
}

}  // namespace whitecap::library

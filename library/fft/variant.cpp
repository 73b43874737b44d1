// A schedule made ready for one device: each of its passes generated, and prepared by the device's back end.
#include "library/fft/variant.hpp"

#include "kernels/fft/generator.hpp"
#include "kernels/support/workers.hpp"
#include "library/backends/gpu_backend.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {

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
  Backend& backend = backend_of(context);
  kernels::parallel_for(std::ssize(passes_), 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      passes_[index] = {name + " pass " + std::to_string(index + 1) + "/" + std::to_string(passes_.size()),
                        backend.prepare(kernels::generate(schedule_.passes[index].pass, context.target()), hooks)};
    }
  });
  if (logging()) {
    std::string text = describe();
    text.pop_back();
    log("plan %s, prepared in %ld us:\n%s", name.c_str(), watch.microseconds(), text.c_str());
  }
}

std::size_t Variant::bytes() const {
  std::size_t total = 0;
  for (const Pass& pass : passes_) total += pass.program->bytes();
  return total;
}

void Variant::run(Submission& submission, const plan::Operands& operands, const kernels::HookArguments& hooks) const {
  const auto launcher = [&](std::size_t pass, std::int64_t clusters, kernels::Arguments& arguments) {
    arguments.hooks = hooks;
    passes_[pass].program->run(submission, arguments, clusters, passes_[pass].label.c_str());
  };
  // A reference fits inside a std::function, so this allocates nothing.
  plan::launch_all(schedule_, operands, std::cref(launcher));
}

}  // namespace whitecap::library

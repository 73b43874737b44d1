// A schedule made ready for one device: each of its passes generated, and prepared by the device's back end.
#include "library/fft/variant.hpp"

#include "kernels/fft/generator.hpp"
#include "kernels/support/workers.hpp"
#include "library/backends/gpu_backend.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

std::string label_of(const std::string& name, std::size_t pass, std::size_t passes) {
  return name + " pass " + std::to_string(pass + 1) + "/" + std::to_string(passes);
}

/// All such operands take the same kernels. A pipeline's are not looked at.
bool are_aligned(const plan::Operands& operands) {
  std::uintptr_t bits = 0;
  for (const void* array :
       {operands.input, operands.input_imaginary, operands.output, operands.output_imaginary, operands.workspace})
    bits |= reinterpret_cast<std::uintptr_t>(array);
  return bits % 16 == 0 && operands.outputs == nullptr;
}

}  // namespace

std::vector<KernelSource> sources_of(const plan::Schedule& schedule, const kernels::Target& target,
                                     const kernels::HookSources& hooks) {
  std::vector<KernelSource> sources;
  for (const plan::ScheduledPass& scheduled : schedule.passes) {
    sources.push_back(source_of(kernels::draft(scheduled.pass, target).program, target, hooks));
  }
  return sources;
}

std::vector<KernelSource> all_sources_of(const plan::Schedule& schedule, const kernels::Target& target) {
  std::vector<KernelSource> sources;
  for (const plan::ScheduledPass& scheduled : schedule.passes) {
    for (KernelSource& source : all_sources_of(kernels::draft(scheduled.pass, target), target)) {
      if (std::ranges::count(sources, source.text, &KernelSource::text) == 0) sources.push_back(std::move(source));
    }
  }
  return sources;
}

Variant::Variant(Context& context, plan::Schedule schedule, const std::string& name, const kernels::HookSources& hooks)
    : schedule_(std::move(schedule)), passes_(schedule_.passes.size()) {
  const Stopwatch watch;
  Backend& backend = backend_of(context);
  const kernels::WorkersAwake awake;
  kernels::parallel_for(std::ssize(passes_), 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      passes_[index] = {label_of(name, index, passes_.size()),
                        backend.prepare(kernels::draft(schedule_.passes[index].pass, context.target()), hooks)};
    }
  });
  log_prepared(*this, name, watch);
}

Variant::Variant(const Variant& other, plan::Schedule schedule, const std::string& name)
    : schedule_(std::move(schedule)), passes_(other.passes_) {
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) passes_[pass].label = label_of(name, pass, passes_.size());
  log("plan %s, with the passes of another batch count", name.c_str());
}

std::size_t Variant::bytes() const {
  std::size_t total = 0;
  for (const Pass& pass : passes_) total += pass.program->bytes();
  return total;
}

void Variant::prepare_aligned() const {
  const kernels::Arguments null_pointers;
  prepare_for(&null_pointers);
}

void Variant::prepare_for(const kernels::Arguments* arguments) const {
  const Need need{.arguments = arguments, .lasting = true};
  kernels::parallel_for(std::ssize(passes_), 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) passes_[index].program->start(need);
  });
  for (const Pass& pass : passes_) pass.program->finish(need);
}

void Variant::get_ready(const plan::Operands& operands, bool lasting) const {
  const bool aligned = are_aligned(operands);
  if (aligned && ready_if_aligned_) return;
  bool ready = true;
  const auto ask = [&](std::size_t pass, std::int64_t /*clusters*/, const kernels::Arguments& arguments) {
    ready = ready && passes_[pass].program->is_ready(arguments);
  };
  plan::launch_all(schedule_, operands, std::cref(ask));
  if (ready && aligned) ready_if_aligned_ = true;
  if (ready) return;

  std::vector<kernels::Arguments> first_arguments(passes_.size());
  std::vector<Need> needs(passes_.size(), {.lasting = lasting});
  plan::launch_all(schedule_, operands, [&](std::size_t pass, std::int64_t clusters, const kernels::Arguments& given) {
    if (needs[pass].arguments == nullptr) needs[pass].arguments = &(first_arguments[pass] = given);
    needs[pass].clusters += clusters;
  });
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) passes_[pass].program->start(needs[pass]);
  for (std::size_t pass = 0; pass < passes_.size(); ++pass) passes_[pass].program->finish(needs[pass]);
}

void Variant::run(Submission& submission, const plan::Operands& operands) const {
  get_ready(operands, submission.capturing());
  const auto launcher = [&](std::size_t pass, std::int64_t clusters, kernels::Arguments& arguments) {
    passes_[pass].program->run(submission, arguments, clusters, passes_[pass].label.c_str());
  };
  // A reference fits inside a std::function, so this allocates nothing.
  plan::launch_all(schedule_, operands, std::cref(launcher));
}

}  // namespace whitecap::library

// The checker has no context, so its half of this file goes round the C API to the library's parts.
#include "tests/fusion/runner.hpp"

#include <sstream>

#include "kernels/checker/checker.hpp"
#include "kernels/fft/generator.hpp"
#include "kernels/ir/alignment.hpp"
#include "library/api/fused_problems.hpp"
#include "library/backends/cpu_backend.hpp"
#include "library/backends/gpu_backend.hpp"
#include "library/fft/hooks.hpp"
#include "library/fft/variant.hpp"
#include "plan/fusion/fuse.hpp"
#include "tests/accuracy/checking.hpp"

namespace whitecap::fusion {
namespace {

Plan plan_of(const Context& context, const Fused& fused) { return plan_fused(context, fused.problem, fused.fusion); }
Plan plan_of(const Context& context, const Convolution& convolution) { return plan_convolution(context, convolution); }
Plan plan_of(const Context& context, const Field& field) { return plan_field(context, field); }
Plan plan_of(const Context& context, const Modes& modes) {
  return plan_field_modes(context, modes.field, modes.first, modes.block);
}

whitecap_placement placement_of(const Job& job) { return job.in_place ? WHITECAP_IN_PLACE : WHITECAP_OUT_OF_PLACE; }

Plan plan_of(const Job& job) {
  const auto on = [&](const Context& context) {
    return std::visit([&](const auto& description) { return plan_of(context, description); }, job.description);
  };
  if (!job.cramped) return on(device());
  const Context limited;
  limited.set_workspace_limit(on(device()).workspace(placement_of(job)) * 3 / 4);
  return on(limited);
}

/// A planar array's imaginary parts lie between its real ones.
void* second_plane(const void* first, const Strided& array) {
  return first == nullptr ? nullptr
                          : static_cast<std::byte*>(const_cast<void*>(first)) + kernels::size_of(array.scalar);
}

void run_on_device(Job& job) {
  const Plan plan = plan_of(job);
  std::vector<Buffer<std::byte>> buffers;
  const auto upload = [&](const Strided& array) -> std::byte* {
    std::byte* start = buffers.emplace_back(device(), array.bytes).data();
    return array.bytes.empty() ? nullptr : start + array.origin_bytes();
  };
  Execution execution = job.settings;
  execution.input = upload(job.input);
  execution.filter = upload(job.filter);
  execution.output = upload(job.output);
  execution.load_data = upload(job.hook_data[0]);
  execution.store_data = upload(job.hook_data[1]);
  if (job.in_place) execution.input = execution.output;
  execution.input_imaginary = second_plane(execution.input, job.input);
  execution.output_imaginary = second_plane(execution.output, job.output);
  plan.execute(execution);
  job.input.bytes = buffers[0].download();
  job.filter.bytes = buffers[1].download();
  job.output.bytes = buffers[2].download();
}

/// A fused plan's problem and hooks, or else a preset.
struct Parts {
  plan::Problem problem;
  library::Hooks hooks;
  std::optional<library::Preset> preset;
};

Parts parts_of(const Fused& fused, bool for_cpu) {
  const whitecap_problem problem = fused.problem.view();
  const whitecap_fusion fusion = fused.fusion.view(problem.rank);
  const plan::Problem valid = library::problem_of(&problem, fusion);
  static library::Context cpu(library::open_cpu(), *kernels::find_target("cpu"));
  const std::unique_ptr<library::Backend> backend =
      (for_cpu ? library::make_cpu_backend : library::make_gpu_backend)(cpu);
  return {valid, library::user_hooks({fusion.load_hook, fusion.store_hook}, valid.precision, *backend)};
}

Parts parts_of(library::Preset preset) {
  return {.hooks = {{"", "", preset.field ? preset.field->routine.source : ""}}, .preset = std::move(preset)};
}

Parts parts_of(const Convolution& convolution, bool /*for_cpu*/) {
  return parts_of(library::preset_of(convolution.view()));
}
Parts parts_of(const Field& field, bool /*for_cpu*/) { return parts_of(library::preset_of(field.view())); }
Parts parts_of(const Modes& modes, bool /*for_cpu*/) {
  return parts_of(library::preset_of(modes.field.view(), modes.first.data(), modes.block.data()));
}

Parts parts_of(const Description& description, bool for_cpu) {
  return std::visit([&](const auto& each) { return parts_of(each, for_cpu); }, description);
}

/// Only a context cuts a pipeline's batch, so a convolution is never cramped here.
plan::Schedule schedule_of(const Job& job, const Parts& parts, const kernels::Target& target) {
  if (parts.preset) return plan::fusion::make_schedule(parts.preset->graph, parts.preset->strides, target);
  const plan::Problem& problem = parts.problem;
  plan::Request request{.in_place = job.in_place};
  if (job.cramped) request.workspace_limit = plan::make_schedule(problem, target, request).workspace_bytes * 3 / 4;
  return plan::make_schedule(problem, target, request);
}

void run_checked(Job& job, const kernels::Target& target) {
  const Parts parts = parts_of(job.description, true);
  const plan::Schedule schedule = schedule_of(job, parts, target);
  std::vector workspace(schedule.workspace_bytes, std::byte{0xff});
  const auto origin = [](Strided& array) { return array.bytes.data() + array.origin_bytes(); };
  void* const input = origin(job.in_place ? job.output : job.input);
  const std::array<const void*, 2> inputs{input, origin(job.filter)};
  void* const output = origin(job.output);
  const std::array scale{job.settings.scale, 0.0};
  const auto* field = parts.preset && parts.preset->field ? &*parts.preset->field : nullptr;
  const kernels::HookArguments hooks =
      field != nullptr ? field->routine.arguments(field->table.data(), job.settings.seed)
                       : kernels::HookArguments{.data = {origin(job.hook_data[0]), origin(job.hook_data[1])},
                                                .native = parts.hooks.native.functions};
  const plan::Operands operands{
      .input = input,
      .input_imaginary = second_plane(input, job.input),
      .output = origin(job.output),
      .output_imaginary = second_plane(origin(job.output), job.output),
      .workspace = workspace.data(),
      .inverse = job.settings.direction == WHITECAP_INVERSE && parts.problem.kind == plan::Kind::c2c,
      .scale = job.settings.scale,
      .inputs = inputs.data(),
      .outputs = &output,
      .scalars = scale.data(),
      .hooks = &hooks};
  plan::launch_all(schedule, operands, [&](std::size_t pass, std::int64_t clusters, kernels::Arguments& arguments) {
    kernels::Kernel kernel = kernels::generate(schedule.passes[pass].pass, target);
    arguments.pointers[kernels::tables_pointer] = kernel.tables.data();
    if (!kernels::Alignment(kernel.program).holds(arguments))
      kernel.program = kernels::for_any_alignment(kernel.program);
    kernels::run_checked(kernel.program, arguments, clusters,
                         accuracy::regions_of(arguments, {job.input.bytes, job.filter.bytes, job.output.bytes,
                                                          workspace, kernel.tables}));
  });
}

}  // namespace

const Context& device() {
  static const Context context;
  return context;
}

void run(Job& job, const std::string& place) {
  const std::array before{job.input.bytes, job.filter.bytes};
  place == "device" ? run_on_device(job) : run_checked(job, accuracy::target_named(place));
  if (before != std::array{job.input.bytes, job.filter.bytes})
    throw std::runtime_error("the input or the filter changed");
}

std::string describe(const Job& job, const std::string& place) {
  std::ostringstream text;
  try {
    const Parts parts = parts_of(job.description, false);
    const plan::Problem& problem = parts.problem;
    if (parts.preset) text << save(parts.preset->graph);
    text << "kind " << static_cast<int>(problem.kind) << ", precision " << static_cast<int>(problem.precision)
         << (problem.load_hook ? ", load hook" : "") << (problem.store_hook ? ", store hook" : "")
         << (problem.input_scalar ? ", samples" : "") << (problem.real_output ? ", real output" : "")
         << (job.settings.direction == WHITECAP_INVERSE ? ", inverse" : "")
         << (problem.planar_input ? ", planar input" : "") << (problem.planar_output ? ", planar output" : "")
         << (job.in_place ? ", in place" : "") << (job.cramped ? ", cramped" : "") << ", rank " << problem.axes.size()
         << "\n";
    for (const plan::Axis& axis : plan::all_axes(problem)) {
      text << "  length " << axis.length << " (" << axis.input_length.value_or(-1) << " in, "
           << axis.output_length.value_or(-1) << " out), strides " << axis.input_stride << " " << axis.output_stride
           << "\n";
    }
    text << (place == "device" ? plan_of(job).describe(placement_of(job))
                               : plan::describe(schedule_of(job, parts, accuracy::target_named(place))));
  } catch (const std::exception& error) {
    text << "no plan: " << error.what();
  }
  return text.str();
}

std::vector<std::string> sources(const Description& description, const kernels::Target& target) {
  const Parts parts = parts_of(description, false);
  std::vector<std::string> texts;
  for (const auto& source :
       library::sources_of(schedule_of({description}, parts, target), target, parts.hooks.sources)) {
    texts.push_back(source.text);
  }
  return texts;
}

}  // namespace whitecap::fusion

// The checker has no context, so its half of this file goes round the C API to the library's parts.
#include "tests/fusion/runner.hpp"

#include <sstream>

#include "kernels/checker.hpp"
#include "kernels/generator.hpp"
#include "library/fused_problems.hpp"
#include "library/hooks.hpp"
#include "library/variant.hpp"
#include "rng/field.hpp"
#include "tests/accuracy/checking.hpp"

namespace whitecap::fusion {
namespace {

Plan plan_of(const Fused& fused) { return plan_fused(device(), fused.problem, fused.fusion); }
Plan plan_of(const Convolution& convolution) { return plan_convolution(device(), convolution); }
Plan plan_of(const Field& field) { return plan_field(device(), field); }
Plan plan_of(const Modes& modes) { return plan_field_modes(device(), modes.field, modes.first, modes.block); }

void run_on_device(Job& job) {
  const Plan plan = std::visit([](const auto& description) { return plan_of(description); }, job.description);
  std::vector<Buffer<std::byte>> buffers;
  const auto upload = [&](const Strided& array) -> std::byte* {
    std::byte* start = buffers.emplace_back(device(), array.bytes).data();
    return array.bytes.empty() ? nullptr : start + array.origin_bytes();
  };
  whitecap_execution execution = job.settings;
  execution.input = upload(job.input);
  execution.filter = upload(job.filter);
  execution.output = upload(job.output);
  execution.load_data = upload(job.hook_data[0]);
  execution.store_data = upload(job.hook_data[1]);
  plan.execute(execution);
  job.input.bytes = buffers[0].download();
  job.filter.bytes = buffers[1].download();
  job.output.bytes = buffers[2].download();
}

struct Parts {
  plan::Problem problem;
  library::Hooks hooks;
  std::vector<std::byte> table;
};

Parts parts_of(const Fused& fused, bool for_cpu) {
  const whitecap_problem problem = fused.problem.view();
  const whitecap_fusion fusion = fused.fusion.view(problem.rank);
  const plan::Problem valid = library::problem_of(&problem, fusion);
  return {valid, library::user_hooks({fusion.load_hook, fusion.store_hook}, valid.precision, for_cpu)};
}

Parts parts_of(const Convolution& convolution, bool /*for_cpu*/) { return {library::problem_of(convolution.view())}; }

Parts drawn(plan::Problem problem, const rng::FieldHook& hook) {
  return {std::move(problem), {.sources = {hook.source}, .native = {hook.native}}, hook.data};
}

Parts parts_of(const Field& field, bool /*for_cpu*/) {
  return drawn(library::problem_of(field.view()), rng::field_hook(field.view(), Shape(3).data(), 0));
}

Parts parts_of(const Modes& modes, bool /*for_cpu*/) {
  return drawn(library::problem_of(modes.field.view(), modes.first.data(), modes.block.data()),
               rng::field_hook(modes.field.view(), modes.first.data(), 1));
}

Parts parts_of(const Description& description, bool for_cpu) {
  return std::visit([&](const auto& each) { return parts_of(each, for_cpu); }, description);
}

plan::Request request_of(const Job& job) {
  return {.aligned_input = job.input.origin % 2 == 0,
          .aligned_output = job.output.origin % 2 == 0,
          .aligned_filter = job.filter.origin % 2 == 0};
}

void run_checked(Job& job, const kernels::Target& target) {
  const Parts parts = parts_of(job.description, true);
  const plan::Schedule schedule = plan::make_schedule(parts.problem, target, request_of(job));
  std::vector workspace(schedule.workspace_bytes, std::byte{0xff});
  const auto origin = [](Strided& array) { return array.bytes.data() + array.origin_bytes(); };
  const plan::Operands operands{.input = origin(job.input),
                                .output = origin(job.output),
                                .workspace = workspace.data(),
                                .filter = origin(job.filter),
                                .inverse = job.settings.direction == WHITECAP_INVERSE,
                                .scale = job.settings.scale};
  plan::launch_all(schedule, operands, [&](std::size_t pass, std::int64_t clusters, kernels::Arguments& arguments) {
    kernels::Kernel kernel = kernels::generate(schedule.passes[pass].pass, target);
    arguments.pointers[kernels::tables_pointer] = kernel.tables.data();
    arguments.hooks = {{parts.table.empty() ? origin(job.hook_data[0]) : parts.table.data(), origin(job.hook_data[1])},
                       job.settings.seed,
                       parts.hooks.native};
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
    const plan::Problem problem = parts_of(job.description, false).problem;
    text << "kind " << static_cast<int>(problem.kind) << ", precision " << static_cast<int>(problem.precision)
         << ", mode " << static_cast<int>(problem.mode) << (problem.correlate ? ", correlated" : "")
         << (problem.filter_is_spectrum ? ", by a spectrum" : "") << (problem.load_hook ? ", load hook" : "")
         << (problem.store_hook ? ", store hook" : "") << (problem.input_scalar ? ", samples" : "")
         << (problem.real_output ? ", real output" : "")
         << (job.settings.direction == WHITECAP_INVERSE ? ", inverse" : "") << ", rank " << problem.axes.size() << "\n";
    for (const plan::Axis& axis : plan::all_axes(problem)) {
      text << "  length " << axis.length << " (" << axis.input_length.value_or(-1) << " in, "
           << axis.output_length.value_or(-1) << " out, filter " << axis.filter_length << ", period " << axis.period
           << "), strides " << axis.input_stride << " " << axis.output_stride << " " << axis.filter_stride << "\n";
    }
    text << (place == "device"
                 ? std::visit([](const auto& each) { return plan_of(each).describe(); }, job.description)
                 : plan::describe(plan::make_schedule(problem, accuracy::target_named(place), request_of(job))));
  } catch (const std::exception& error) {
    text << "no plan: " << error.what();
  }
  return text.str();
}

std::vector<std::string> sources(const Description& description, const kernels::Target& target) {
  const Parts parts = parts_of(description, false);
  std::vector<std::string> texts;
  for (const auto& source :
       library::sources_of(plan::make_schedule(parts.problem, target, {}), target, parts.hooks.sources)) {
    texts.push_back(source.text);
  }
  return texts;
}

}  // namespace whitecap::fusion

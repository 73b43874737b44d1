// Times varied tilings of each pass of some problems on the default device, and prints them as a table.
//
//   time_tilings TILINGS < LIST > SAMPLES
//
// Each line of the list is a transform, such as "r2c f32 667x1001 16" for a batch of 16, perhaps with "interleaved"
// after it, or the file of a saved pipeline.
#include <chrono>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>

#include "kernels/support/numbers.hpp"
#include "kernels/support/workers.hpp"
#include "library/device/devices.hpp"
#include "library/fft/variant.hpp"
#include "library/pipeline/pipeline_plan.hpp"
#include "library/support/text.hpp"
#include "plan/cost/demand.hpp"
#include "plan/fusion/fuse.hpp"
#include "plan/search/alternatives.hpp"
#include "tests/cost/samples.hpp"

namespace whitecap::cost {
namespace {

using library::Context;

constexpr std::size_t subjects_at_once = 16;
constexpr std::size_t ballast_bytes = std::size_t{3} << 29;

struct Trial {
  Sample sample;
  plan::Schedule schedule;  ///< Of the one pass.
  std::shared_ptr<library::Variant> variant;
};

struct Subject {
  std::string name;
  std::vector<plan::Candidate> candidates;
  std::vector<std::int64_t> array_bytes;  ///< The inputs', then the outputs'.
  std::size_t inputs = 1;
  std::vector<Trial> trials;
  std::string ways;  ///< As lines of the table.
};

plan::Problem dense_problem(const std::string& line) {
  std::istringstream words(line);
  std::string kind;
  std::string precision;
  words >> kind >> precision;
  const auto is_named = [&](int n) {
    return name_of(static_cast<plan::Kind>(n / 4), static_cast<kernels::Scalar>(n % 4)) == kind + " " + precision;
  };
  int number = 0;
  while (!is_named(number)) {
    if (++number == 16) throw std::invalid_argument("there is no such transform or file: " + line);
  }
  plan::Problem problem{static_cast<plan::Kind>(number / 4), static_cast<kernels::Scalar>(number % 4)};
  for (std::int64_t length = 0; (problem.axes.empty() || words.get() == 'x') && words >> length;)
    problem.axes.push_back({length});
  problem.batch.resize(1);
  words >> problem.batch[0].length;
  std::int64_t signal = 1;
  std::int64_t spectrum = 1;
  const auto place = [&](plan::Axis& axis, bool halved) {
    axis.input_stride = problem.kind == plan::Kind::c2r ? spectrum : signal;
    axis.output_stride = problem.kind == plan::Kind::c2r ? signal : spectrum;
    signal *= axis.length;
    spectrum *= halved ? axis.length / 2 + 1 : axis.length;
  };
  for (auto axis = problem.axes.rbegin(); axis != problem.axes.rend(); ++axis)
    place(*axis, is_halved(problem.kind) && axis == problem.axes.rbegin());
  place(problem.batch[0], false);
  std::string layout;
  if (words >> layout && layout == "interleaved") {
    for (plan::Axis& axis : problem.axes)
      axis = {axis.length, axis.input_stride * problem.batch[0].length, axis.output_stride * problem.batch[0].length};
    problem.batch[0].input_stride = problem.batch[0].output_stride = 1;
  }
  plan::validate(problem);
  return problem;
}

Subject subject_of(const std::string& line, const kernels::Target& target) {
  std::ifstream file(line);
  if (!file) {
    const plan::Problem problem = dense_problem(line);
    Subject subject{line, {}, {input_span(problem).end, output_span(problem).end}};
    for (plan::Candidate& candidate : plan::search(normalised(problem), target, {}, {4, 1.3}))
      subject.candidates.push_back(std::move(candidate));
    return subject;
  }
  const plan::pipeline::Graph graph = plan::pipeline::load({std::istreambuf_iterator<char>(file), {}});
  Subject subject{line.substr(line.rfind('/') + 1)};
  for (plan::Candidate& candidate : plan::fusion::alternatives(graph, library::strides_of(graph, nullptr), target, 2))
    subject.candidates.push_back(std::move(candidate));
  subject.inputs = graph.inputs.size();
  for (const auto* list : {&graph.inputs, &graph.outputs}) {
    for (const auto id : *list)
      subject.array_bytes.push_back(plan::pipeline::elements(graph[id].shape) * graph[id].type.bytes());
  }
  return subject;
}

void list_trials(Subject& subject, const kernels::Target& target, std::size_t count) {
  std::map<std::string, int> passes;
  for (const plan::Candidate& candidate : subject.candidates) {
    const plan::Loop& loop = candidate.schedule.loop;
    Way way{.times = static_cast<double>(loop.entries) / static_cast<double>(loop.entries_at_once)};
    for (std::size_t p = 0; p < candidate.untiled_passes.size(); ++p) {
      plan::ScheduledPass own = candidate.schedule.passes[p];
      const std::string identity =
          plan::describe(own.pass) + row_of({.demand = plan::demand_of(own.pass, target.wave)});
      const auto [entry, fresh] = passes.try_emplace(identity, static_cast<int>(passes.size()));
      way.passes.push_back(entry->second);
      if (!fresh) continue;
      // Run again and again in place, the values would overflow.
      for (plan::Operand& operand : own.arrays)
        operand.place.offset += operand.written && operand.place.array == plan::Array::workspace
                                    ? kernels::round_up(candidate.schedule.workspace_bytes, 256)
                                    : 0;
      const bool first = &candidate == subject.candidates.data();
      for (kernels::Pass& pass : varied_tilings(candidate, p, target, first ? count : count / 3 + 1)) {
        own.pass = std::move(pass);
        const std::int64_t entries = candidate.schedule.loop.entries_at_once;
        subject.trials.push_back(
            {{subject.name, entry->second, 0, plan::demand_of(own.pass, target.wave), plan::describe(own.pass)},
             {{own}, {entries, entries}, 2 * candidate.schedule.workspace_bytes + 256}});
      }
    }
    subject.ways += line_of(subject.name, way);
  }
}

/// Filled with a pattern whose numbers are near 1 in every format.
std::shared_ptr<library::DeviceMemory> noise(Context& context, std::size_t bytes) {
  std::vector<std::uint16_t> words(4093 * 4);
  for (std::uint32_t state = 1; std::uint16_t & word : words)
    word = 0x3f00 | ((state = state * 69069 + 1) >> 16 & 0x807f);
  const auto memory = context.allocate(bytes + sizeof words[0] * words.size());
  auto* const start = static_cast<std::byte*>(memory->data());
  context.driver().upload(start, words.data(), sizeof words[0] * words.size());
  for (std::size_t done = sizeof words[0] * words.size(); done < bytes; done *= 2)
    context.driver().copy(start + done, start, std::min(done, bytes - done), nullptr);
  return memory;
}

void time_trials(Context& context, Subject& subject, std::byte* ballast) {
  const library::DeviceScope scope(context.driver());
  std::int64_t workspace = 0;
  for (const Trial& trial : subject.trials) workspace = std::max(workspace, trial.schedule.workspace_bytes);
  subject.array_bytes.push_back(workspace);
  std::vector<std::shared_ptr<library::DeviceMemory>> memory;
  std::vector<void*> arrays;
  for (const std::int64_t bytes : subject.array_bytes)
    arrays.push_back(memory.emplace_back(noise(context, bytes))->data());
  const std::vector<double> scalars(256, 0.5);
  const plan::Operands operands{.input = arrays[0],
                                .output = arrays[1],
                                .workspace = arrays.back(),
                                .inputs = arrays.data(),
                                .outputs = &arrays[subject.inputs],
                                .scalars = scalars.data()};
  std::cout << subject.ways;
  for (Trial& trial : subject.trials) {
    library::Submission submission(context, nullptr);
    // Behind a long copy short launches queue up, so that the host's time for them does not count.
    const auto microseconds = [&](int runs, bool queued) {
      const auto start = std::chrono::steady_clock::now();
      if (queued) context.driver().copy(ballast, ballast + ballast_bytes / 2, ballast_bytes / 2, nullptr);
      for (int run = 0; run < runs; ++run) trial.variant->run(submission, operands);
      context.driver().synchronize(nullptr);
      return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    };
    const auto least = [&](int runs, bool queued) {
      return std::min({microseconds(runs, queued), microseconds(runs, queued), microseconds(runs, queued)});
    };
    const double once = std::min(microseconds(1, false), microseconds(1, false));
    const int runs = std::min(80, 2 + static_cast<int>(600 / std::max(1.0, once - 6)));
    const bool queued = runs > 30;
    trial.sample.microseconds = (least(runs + 1, queued) - least(1, queued)) / runs;
    std::cout << row_of(trial.sample) << std::flush;
  }
}

void compile(Context& context, std::span<Subject> subjects) {
  std::vector<Trial*> all;
  for (Subject& subject : subjects) {
    for (Trial& trial : subject.trials) all.push_back(&trial);
  }
  std::atomic<std::size_t> next = 0;
  kernels::parallel_for(kernels::core_count(), 1, [&](std::int64_t, std::int64_t) {
    const library::DeviceScope scope(context.driver());
    for (std::size_t k = 0; (k = next++) < all.size();) {
      all[k]->variant = std::make_shared<library::Variant>(context, all[k]->schedule, all[k]->sample.problem);
      all[k]->variant->prepare_aligned();
    }
  });
}

void run(std::size_t count) {
  const auto driver = library::open_device("");
  Context context(driver, library::planning_target(driver->description().target));
  if (!driver->queues_work() && library::environment("WHITECAP_TARGET").empty())
    throw std::runtime_error("there is no GPU to time");
  std::vector<Subject> subjects;
  for (std::string line; std::getline(std::cin, line);) {
    std::ranges::replace(line, '\t', ' ');  // The line becomes one column of the table.
    subjects.push_back({line});
  }
  kernels::parallel_for(std::ssize(subjects), 1, [&](std::int64_t begin, std::int64_t end) {
    for (Subject& subject : std::span(subjects).subspan(begin, end - begin)) {
      subject = subject_of(subject.name, context.target());
      list_trials(subject, context.target(), count);
    }
  });
  std::cout << "# " << driver->description().name << "\n" << heading();
  const auto ballast = context.allocate(ballast_bytes);
  // A few subjects at a time, so that a run that is cut short leaves samples.
  for (std::size_t first = 0; first < subjects.size(); first += subjects_at_once) {
    const std::span some = std::span(subjects).subspan(first, std::min(subjects_at_once, subjects.size() - first));
    compile(context, some);
    for (Subject& subject : some) {
      time_trials(context, subject, static_cast<std::byte*>(ballast->data()));
      subject = {};
    }
  }
}

}  // namespace
}  // namespace whitecap::cost

int main(int count, char** arguments) {
  try {
    const int tilings = count == 2 ? whitecap::library::whole_number(arguments[1]) : 0;
    if (tilings < 1) throw std::invalid_argument("usage: time_tilings TILINGS < LIST > SAMPLES");
    whitecap::cost::run(tilings);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}

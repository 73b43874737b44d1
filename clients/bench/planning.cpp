// Times a new shape from the making of its plan to its finished result, with only the fixed kernels on the disk.
#include <algorithm>
#include <array>
#include <random>

#include "clients/bench/bench.hpp"
#include "clients/bench/empty_cache.hpp"
#include "clients/bench/vendor_random.hpp"

namespace whitecap::bench {
namespace {

using clients::Transform;

/// A context whose plans compile in that way.
Context open_context(const Bench& bench, const char* compiling) {
  setenv("WHITECAP_COMPILE", compiling, 1);
  return Context(bench.context.device());
}

Figures with_speedup(Figures figures) {
  if (figures.contains("vendor_ms")) figures["speedup"] = figures["vendor_ms"] / figures["first_ms"];
  figures["whitecap_us"] = 1e3 * figures["first_ms"];
  return figures;
}

/// The median of each figure.
Figures medians(int count, const std::function<Figures()>& measure) {
  std::map<std::string, std::vector<double>> all;
  while (count-- > 0) {
    for (const auto& [name, value] : measure()) all[name].push_back(value);
  }
  Figures figures;
  for (const auto& [name, values] : all) figures[name] = median(values);
  return figures;
}

/// Both libraries have run other shapes in both precisions, as in a program that has been going for a while.
class Run {
 public:
  Run(const Bench& bench, std::optional<VendorFft> vendor, std::size_t bytes)
      : bench_(bench),
        vendor_(std::move(vendor)),
        context_(open_context(bench, "background")),
        input_(bench.context, bytes),
        output_(bench.context, bytes) {
    bench.device->noise(input_.data(), bytes, WHITECAP_F32);
    for (const whitecap_precision precision : {WHITECAP_F32, WHITECAP_F64}) {
      for (const std::int64_t length : {48, 50021})
        static_cast<void>(first({{.precision = precision, .shape = {length}}}));
    }
    fixed_kernels_.add_kernels_of(cache_);
  }

  /// The time of all these shapes, each seen once. Destroying their plans is not timed.
  [[nodiscard]] Figures first(const std::vector<Transform>& shapes) const {
    Figures figures;
    for (const Transform& shape : shapes) {
      figures["first_ms"] += milliseconds(context_, shape, 1);
      if (vendor_) figures["vendor_ms"] += milliseconds(*vendor_, shape, 1);
    }
    return with_speedup(figures);
  }

  /// The median over the batch counts after the first.
  [[nodiscard]] Figures new_counts(Transform shape, int counts) const {
    Plan(context_, clients::dense_problem(shape)).prepare();
    return medians(counts, [&] {
      shape.batch += 7;
      return first({shape});
    });
  }

  /// So many runs of one plan, against the same after waiting for the compiler, and with the baseline if there is one.
  [[nodiscard]] Figures from_cold(const Transform& shape, int runs) const {
    const Transform other{.precision = shape.precision, .shape = {48}};
    Figures figures;
    for (const auto& [figure, compiling] : {std::pair{"waiting_ms", "wait"}, {"first_ms", "background"}}) {
      const EmptyCache cache;
      cache.add_kernels_of(fixed_kernels_);
      const Context context = open_context(bench_, compiling);
      milliseconds(context, other, 1);
      figures[figure] = milliseconds(context, shape, runs);
      // Its compilation must not go on during the next timing.
      static_cast<void>(prepared_plan(context, shape));
    }
    if (!bench_.baseline.empty()) {
      const EmptyCache cache;
      const VendorFft baseline = load_baseline(bench_.baseline, bench_.context.device());
      milliseconds(baseline, other, 1);
      figures["baseline_ms"] = milliseconds(baseline, shape, runs);
    }
    return with_speedup(figures);
  }

  /// From the making of a generator to its first values.
  [[nodiscard]] Figures new_generator(whitecap_engine engine, std::int64_t count) const {
    const Output uniform{"", whitecap_uniform(WHITECAP_TYPE_F32, 0, 1, WHITECAP_CLOSED_OPEN), "GenerateUniform"};
    std::optional<Generator> generator;
    Figures figures{{"first_ms", milliseconds_to_finish([&] {
                       generator.emplace(context_, VendorRandom::seed, engine);
                       generator->fill(uniform.distribution, output_.data(), count);
                     })}};
    if (vendor_ && bench_.device->platform() != Platform::cpu) {
      const VendorRandom vendor(bench_.device->platform());
      Work fill;
      figures["vendor_ms"] = milliseconds_to_finish([&] {
        fill = vendor.fill(engine, VendorRandom::standard, uniform, output_.data(), count);
        fill();
      });
    }
    return with_speedup(figures);
  }

 private:
  double milliseconds_to_finish(const Work& work) const {
    const auto finish = [&] { check(whitecap_stream_synchronize(context_.get(), nullptr)); };
    finish();
    return 1e-3 * microseconds_of([&] {
             work();
             finish();
           });
  }

  double milliseconds(const Context& context, const Transform& shape, int runs) const {
    Problem problem = clients::dense_problem(shape);
    problem.flags = shape.kind == WHITECAP_C2R ? WHITECAP_OVERWRITE_INPUT : 0;  // As the vendor's does.
    std::optional<Plan> plan;
    return milliseconds_to_finish([&] {
      plan.emplace(context, problem);
      for (int run = 0; run < runs; ++run) plan->execute(input_.data(), output_.data());
    });
  }

  /// Allocating a peer's workspace is left out, as a pool would make that free.
  double milliseconds(const VendorFft& peer, const Transform& shape, int runs) const {
    std::optional<VendorPlan> plan;
    const double planning = milliseconds_to_finish([&] { plan = peer.plan(shape, WHITECAP_FORWARD); });
    const Buffer<std::byte> workspace(context_, std::max<std::size_t>(plan->workspace_bytes, 1));
    plan->set_workspace(workspace.data());
    return planning + milliseconds_to_finish([&] {
             for (int run = 0; run < runs; ++run) plan->execute(input_.data(), output_.data());
           });
  }

  const Bench& bench_;
  std::optional<VendorFft> vendor_;
  EmptyCache fixed_kernels_;
  EmptyCache cache_;
  Context context_;
  Buffer<std::byte> input_;
  Buffer<std::byte> output_;
};

struct Task {
  std::string name;
  Transform largest;
  std::function<Figures(const Run&)> measure;
};

Task once(const std::string& group, const Transform& shape) {
  return {group + " " + shape.name(), shape, [shape](const Run& run) { return run.first({shape}); }};
}

/// What programs do besides the suite's large batches.
std::vector<Task> other_tasks() {
  std::vector<Task> all{once("long", {.shape = {4'999'999}}), once("long", {.shape = {100'000'007}})};

  std::mt19937_64 engine(1);
  std::vector<Transform> clips(100, {.kind = WHITECAP_R2C});
  for (Transform& clip : clips) clip.shape = {static_cast<std::int64_t>(16'000 + engine() % 484'001)};
  all.push_back({"clips r2c f32 100", {.shape = {500'000}}, [clips](const Run& run) { return run.first(clips); }});

  for (const Transform& shape : {Transform{.kind = WHITECAP_R2C, .shape = {400}, .batch = 100},
                                 Transform{.kind = WHITECAP_C2R, .shape = {2048}, .batch = 300}}) {
    constexpr int counts = 100;
    Transform largest = shape;
    largest.batch += 7 * std::int64_t{counts};
    all.push_back(
        {"batch " + shape.name(), largest, [shape](const Run& run) { return run.new_counts(shape, counts); }});
  }

  for (const whitecap_engine engine : {WHITECAP_PHILOX, WHITECAP_XORWOW}) {
    const auto once = [engine](const Run& run) { return run.new_generator(engine, 1000); };
    const auto often = [once](const Run& run) { return medians(30, [&] { return once(run); }); };
    all.push_back({"generator " + clients::engine_name(engine) + " first", {.shape = {1000}}, once});
    all.push_back({"generator " + clients::engine_name(engine) + " another", {.shape = {1000}}, often});
  }

  for (const Transform& shape : {Transform{.shape = {1000}}, Transform{.kind = WHITECAP_R2C, .shape = {96, 96, 96}},
                                 Transform{.shape = {4096}, .batch = 4096}}) {
    for (const int runs : {1, 10, 100, 10'000}) {
      // One compilation's time varies by a quarter.
      const auto often = [=](const Run& run) { return medians(5, [&] { return run.from_cold(shape, runs); }); };
      all.push_back({"cold " + shape.name() + " x" + std::to_string(runs), shape, often});
    }
  }
  return all;
}

}  // namespace

Report add_planning_cases(Bench& bench) {
  std::vector<Task> all;
  for (const Case& each : bench.suite) all.push_back(once(each.group, each.transform));
  if (bench.standard) {
    for (Task& task : other_tasks()) {
      if (bench.selects(task.name)) all.push_back(std::move(task));
    }
  }
  std::size_t bytes = 1 << 20;
  for (const Task& task : all) bytes = std::max({bytes, task.largest.input_bytes(), task.largest.output_bytes()});

  const std::optional<VendorFft> vendor = bench.vendor_fft();
  const auto run = std::make_shared<Run>(bench, vendor, bytes);
  for (const Task& task : all) add_case(task.name, [run, task] { return task.measure(*run); });
  using enum Column::Summary;
  return {.vendor = vendor ? vendor->name : "",
          .columns = {{"vendor_ms", "%.2f", median},
                      {"first_ms", "%.2f", median},
                      {"speedup", "%.2f", geometric_mean},
                      {"waiting_ms", "%.1f"},
                      {"baseline_ms", "%.1f"}}};
}

}  // namespace whitecap::bench

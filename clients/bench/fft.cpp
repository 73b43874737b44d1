// Times each transform beside a copy and the vendor's library, and checks its result against the vendor's.
#include <algorithm>
#include <atomic>
#include <iostream>
#include <optional>
#include <thread>

#include "clients/bench/bench.hpp"

namespace whitecap::bench {
namespace {

using clients::Transform;

/// Rounds up to what the plain kernels move at once.
std::size_t whole_vectors(std::size_t bytes) { return (bytes + 15) / 16 * 16; }

struct Peers {
  std::optional<VendorFft> vendor;
  std::optional<VendorFft> baseline;
};

struct Plans {
  std::optional<Plan> ours;
  std::optional<Plan> preserving;  ///< For C2R: the default plan, which keeps its input.
  std::optional<Plan> forward;     ///< For C2R: makes the Hermitian input that the vendor requires.
  std::optional<VendorPlan> vendor;
  std::optional<VendorPlan> baseline;
  std::string failure;
};

Plans make_plans(const Bench& bench, const Peers& peers, const Case& each) {
  const auto prepared = [&](const Case& wanted, unsigned flags) {
    Problem problem = wanted.problem();
    problem.flags = flags;
    const Plan plan(bench.context, problem);
    plan.prepare(wanted.placement());
    return plan;
  };
  Plans plans;
  try {
    bench.device->bind();
    const bool c2r = each.transform.kind == WHITECAP_C2R;
    if (c2r && each.layout == Layout::in_place) throw std::invalid_argument("C2R is timed only out of place");
    plans.ours = prepared(each, c2r ? WHITECAP_OVERWRITE_INPUT : 0);
    if (c2r) {
      Case forward = each;
      forward.transform.kind = WHITECAP_R2C;
      plans.preserving = prepared(each, 0);
      plans.forward = prepared(forward, 0);
    }
    if (peers.vendor) plans.vendor = peers.vendor->plan_case(each, WHITECAP_FORWARD);
    if (peers.baseline) plans.baseline = peers.baseline->plan_case(each, WHITECAP_FORWARD);
  } catch (const std::exception& error) {
    plans.failure = error.what();
  }
  return plans;
}

std::vector<Plans> make_all_plans(const Bench& bench, const Peers& peers) {
  std::cerr << "Planning " << bench.suite.size() << " cases " << std::flush;
  std::vector<Plans> plans(bench.suite.size());
  std::atomic<std::size_t> next = 0;
  const double microseconds = microseconds_of([&] {
    std::vector<std::jthread> threads(std::max(1U, std::thread::hardware_concurrency()));
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (std::size_t i = next++; i < plans.size(); i = next++) {
          plans[i] = make_plans(bench, peers, bench.suite[i]);
          std::cerr << '.';
        }
      });
    }
  });
  std::cerr << ' ' << static_cast<int>(microseconds / 1e3) << " ms\n";
  return plans;
}

std::size_t largest_array(const std::vector<Case>& suite) {
  std::size_t bytes = 1;
  for (const Case& each : suite) bytes = std::max({bytes, each.transform.input_bytes(), each.transform.output_bytes()});
  return whole_vectors(bytes);
}

std::size_t largest_vendor_workspace(const std::vector<Plans>& all) {
  std::size_t bytes = 1;
  for (const Plans& plans : all) {
    if (plans.vendor) bytes = std::max(bytes, plans.vendor->workspace_bytes);
  }
  return bytes;
}

/// Every plan and buffer of a run, made before anything is timed.
class Run {
 public:
  Run(Bench& bench, const Peers& peers) : bench_(bench), device_(*bench.device), plans_(make_all_plans(bench, peers)) {}

  Figures measure(std::size_t index) {
    const Case& each = bench_.suite[index];
    const Transform& transform = each.transform;
    const Plans& plans = plans_[index];
    if (!plans.failure.empty()) throw std::runtime_error(plans.failure);
    if (bench_.describe) std::cout << '\n' << plans.ours->describe(each.placement()) << '\n';

    Figures figures = {{"batch", transform.batch},
                       {"passes", plans.ours->facts(each.placement()).passes},
                       {"workspace_mib", static_cast<double>(plans.ours->workspace(each.placement())) / (1 << 20)}};
    if (each.vkfft_copies > 0) figures["vkfft_copies"] = each.vkfft_copies;

    const std::vector<Rival> rivals = rivals_of(each, plans);
    make_input(each, plans);
    if (plans.vendor || plans.baseline) figures["difference"] = checked_difference(each, rivals);

    const std::size_t bytes = (transform.input_bytes() + transform.output_bytes()) / 2;
    std::vector<Work> calls = {[&] { device_.copy(output_.data(), input_.data(), bytes); }};
    for (const Rival& rival : rivals) calls.emplace_back([&] { rival.run(nullptr); });
    // Where the input may be overwritten, each sample starts from a new copy.
    const bool overwrites = transform.kind == WHITECAP_C2R || each.layout == Layout::in_place;
    const std::vector<Timing> timings =
        device_.time_in_turns(calls, bytes, overwrites ? [&] { restore_input(each); } : Work{});

    figures["floor_us"] = timings[0].device_us;
    if (device_.platform() != Platform::cpu)
      figures.insert({{"host_us", timings[1].host_us}, {"launch_us", timings[0].host_us}});
    for (std::size_t r = 0; r < rivals.size(); ++r) {
      figures[rivals[r].name + "_us"] = timings[r + 1].device_us;
      if (!device_.is_short(bytes)) continue;
      figures[rivals[r].name + "_graph_us"] = device_
                                                  .time_replayed(
                                                      [&](void* stream) {
                                                        rivals[r].aim(stream);
                                                        rivals[r].run(stream);
                                                      },
                                                      bytes)
                                                  .device_us;
    }
    const auto divide = [&](const char* ratio, const char* over, const char* under) {
      if (figures.contains(over)) figures[ratio] = figures[over] / figures[under];
    };
    divide("preserving_copies", "preserving_us", "floor_us");
    divide("gain", "baseline_us", "whitecap_us");
    divide("graph_gain", "baseline_graph_us", "whitecap_graph_us");
    divide("graph_speedup", "vendor_graph_us", "whitecap_graph_us");
    return with_ratios(figures);
  }

 private:
  struct Rival {
    std::string name;
    std::function<void(void* stream)> run;
    std::function<void(void* stream)> aim = [](void*) {};  ///< A peer's plan keeps its stream.
  };

  std::byte* output_of(const Case& each) const { return (each.layout == Layout::in_place ? input_ : output_).data(); }

  static std::size_t input_bytes(const Case& each) {
    return each.layout == Layout::in_place ? each.transform.output_bytes() : each.transform.input_bytes();
  }

  /// Whitecap is the first, and the one whose results are trusted is the last.
  std::vector<Rival> rivals_of(const Case& each, const Plans& plans) const {
    std::byte* const input = input_.data();
    std::byte* const output = output_of(each);
    std::vector<Rival> rivals;
    for (const auto& [name, plan] : {std::pair{"whitecap", &plans.ours}, {"preserving", &plans.preserving}}) {
      if (*plan)
        rivals.push_back(
            {name, [=, &own = **plan](void* stream) { own.execute(input, output, WHITECAP_FORWARD, stream); }});
    }
    for (const auto& [name, plan] : {std::pair{"baseline", &plans.baseline}, {"vendor", &plans.vendor}}) {
      if (!*plan) continue;
      (*plan)->set_workspace(vendor_workspace_.data());
      rivals.push_back({name, [=, &peer = **plan](void*) { peer.execute(input, output); }, (*plan)->set_stream});
    }
    return rivals;
  }

  void restore_input(const Case& each) const {
    device_.copy(input_.data(), source_.data(), whole_vectors(input_bytes(each)));
  }

  void make_input(const Case& each, const Plans& plans) {
    const Transform& transform = each.transform;
    if (plans.forward) {
      device_.noise(input_.data(), transform.output_bytes(), transform.precision);
      plans.forward->execute({.input = input_.data(),
                              .output = source_.data(),
                              .scale = 1 / static_cast<double>(clients::element_count(transform.shape))});
    } else {
      device_.noise(source_.data(), input_bytes(each), transform.precision);
    }
    restore_input(each);
  }

  /// Holds every rival to the last, and returns the first one's difference.
  double checked_difference(const Case& each, const std::vector<Rival>& rivals) const {
    const std::size_t bytes = each.transform.output_bytes();
    double difference = 0;
    for (auto rival = rivals.rbegin(); rival != rivals.rend(); ++rival) {
      device_.store(output_.data(), whole_vectors(bytes));
      rival->run(nullptr);
      if (rival == rivals.rbegin()) device_.copy(reference_.data(), output_of(each), whole_vectors(bytes));
      difference = device_.checked_difference(output_of(each), reference_.data(), bytes, each.transform.precision);
      restore_input(each);
    }
    return difference;
  }

  const Bench& bench_;
  Device& device_;
  std::vector<Plans> plans_;
  Buffer<std::byte> source_{bench_.context, largest_array(bench_.suite)};
  Buffer<std::byte> input_{bench_.context, source_.size()};
  Buffer<std::byte> output_{bench_.context, source_.size()};
  Buffer<std::byte> reference_{bench_.context, source_.size()};
  Buffer<std::byte> vendor_workspace_{bench_.context, largest_vendor_workspace(plans_)};
};

}  // namespace

Report add_fft_cases(Bench& bench) {
  Peers peers{bench.vendor_fft()};
  if (!bench.baseline.empty()) peers.baseline = load_baseline(bench.baseline, bench.context.device());
  const auto run = std::make_shared<Run>(bench, peers);
  for (std::size_t i = 0; i < bench.suite.size(); ++i) add_case(bench.suite[i].name(), [=] { return run->measure(i); });

  using enum Column::Summary;
  Report report{.vendor = peers.vendor ? peers.vendor->name : bench.baseline, .columns = speed_columns()};
  report.columns.insert(report.columns.end(), {{"vkfft_copies", "%.2f", geometric_mean},
                                               {"passes", "%.0f"},
                                               {"workspace_mib", "%.0f"},
                                               {"difference", "%.1e"},
                                               {"host_us", "%.1f", median},
                                               {"launch_us", "%.1f", median},
                                               {"preserving_copies"},
                                               {"batch", "%.0f"},
                                               {"whitecap_graph_us", "%.1f"},
                                               {"graph_speedup", "%.2f", geometric_mean}});
  if (peers.baseline)
    report.columns.insert(report.columns.end(),
                          {{"gain", "%.2f", geometric_mean}, {"graph_gain", "%.2f", geometric_mean}});
  return report;
}

}  // namespace whitecap::bench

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

struct Plans {
  std::optional<Plan> ours;
  std::optional<Plan> preserving;  ///< For C2R: the default plan, which keeps its input.
  std::optional<VendorPlan> vendor;
  std::optional<VendorPlan> vendor_forward;  ///< For C2R: makes the Hermitian input that the vendor requires.
  std::string failure;
};

Plans make_plans(const Bench& bench, const std::optional<VendorFft>& vendor, const Transform& transform) {
  Plans plans;
  try {
    bench.device->bind();
    const bool c2r = transform.kind == WHITECAP_C2R;
    plans.ours = prepared_plan(bench.context, transform, c2r ? WHITECAP_OVERWRITE_INPUT : 0);
    if (c2r) plans.preserving = prepared_plan(bench.context, transform);
    if (vendor) {
      plans.vendor = vendor->plan(transform, WHITECAP_FORWARD);
      Transform forward = transform;
      forward.kind = WHITECAP_R2C;
      if (c2r) plans.vendor_forward = vendor->plan(forward, WHITECAP_FORWARD);
    }
  } catch (const std::exception& error) {
    plans.failure = error.what();
  }
  return plans;
}

std::vector<Plans> make_all_plans(const Bench& bench, const std::optional<VendorFft>& vendor) {
  std::cerr << "Planning " << bench.suite.size() << " cases " << std::flush;
  std::vector<Plans> plans(bench.suite.size());
  std::atomic<std::size_t> next = 0;
  const double microseconds = microseconds_of([&] {
    std::vector<std::jthread> threads(std::max(1U, std::thread::hardware_concurrency()));
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (std::size_t i = next++; i < plans.size(); i = next++) {
          plans[i] = make_plans(bench, vendor, bench.suite[i].transform);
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
    if (plans.vendor_forward) bytes = std::max(bytes, plans.vendor_forward->workspace_bytes);
  }
  return bytes;
}

/// Every plan and buffer of a run, made before anything is timed.
class Run {
 public:
  Run(Bench& bench, const std::optional<VendorFft>& vendor)
      : bench_(bench), device_(*bench.device), plans_(make_all_plans(bench, vendor)) {}

  Figures measure(std::size_t index) {
    const Case& each = bench_.suite[index];
    const Transform& transform = each.transform;
    const Plans& plans = plans_[index];
    if (!plans.failure.empty()) throw std::runtime_error(plans.failure);
    if (bench_.describe) std::cout << '\n' << plans.ours->describe() << '\n';

    Figures figures = {{"passes", clients::pass_count(plans.ours->describe())},
                       {"workspace_mib", static_cast<double>(plans.ours->workspace()) / (1 << 20)}};
    if (each.vkfft_copies > 0) figures["vkfft_copies"] = each.vkfft_copies;

    make_input(transform, plans);
    restore_input(transform);
    if (plans.vendor) {
      plans.vendor->set_workspace(vendor_workspace_.data());
      plans.vendor->execute(input_.data(), reference_.data());
      figures["difference"] = checked_difference(transform, *plans.ours);
      if (plans.preserving) checked_difference(transform, *plans.preserving);
    }

    const std::size_t bytes = (transform.input_bytes() + transform.output_bytes()) / 2;
    std::vector<Work> rivals = {[&] { device_.copy(output_.data(), input_.data(), bytes); },
                                [&] { plans.ours->execute(input_.data(), output_.data()); }};
    if (plans.preserving) rivals.emplace_back([&] { plans.preserving->execute(input_.data(), output_.data()); });
    if (plans.vendor) rivals.emplace_back([&] { plans.vendor->execute(input_.data(), output_.data()); });
    // C2R may overwrite its input, so each sample starts from a new copy.
    const Work reset = transform.kind == WHITECAP_C2R ? [&] { restore_input(transform); } : Work{};
    const std::vector<Timing> timings = device_.time_in_turns(rivals, bytes, reset);

    const Timing& floor = timings[0];
    const Timing& ours = timings[1];
    figures.insert({{"floor_us", floor.device_us}, {"whitecap_us", ours.device_us}});
    if (device_.platform() != Platform::cpu) figures.insert({{"host_us", ours.host_us}, {"launch_us", floor.host_us}});
    if (plans.preserving) figures["preserving_copies"] = timings[2].device_us / floor.device_us;
    if (plans.vendor) figures["vendor_us"] = timings.back().device_us;
    return with_ratios(figures);
  }

 private:
  void restore_input(const Transform& transform) const {
    device_.copy(input_.data(), source_.data(), whole_vectors(transform.input_bytes()));
  }

  void make_input(const Transform& transform, const Plans& plans) {
    if (plans.vendor_forward) {
      device_.noise(input_.data(), transform.output_bytes(), transform.precision);
      plans.vendor_forward->set_workspace(vendor_workspace_.data());
      plans.vendor_forward->execute(input_.data(), source_.data());
    } else {
      device_.noise(source_.data(), transform.input_bytes(), transform.precision);
    }
  }

  double checked_difference(const Transform& transform, const Plan& plan) const {
    restore_input(transform);
    device_.store(output_.data(), whole_vectors(transform.output_bytes()));
    plan.execute(input_.data(), output_.data());
    return device_.checked_difference(output_.data(), reference_.data(), transform.output_bytes(), transform.precision);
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
  const std::optional<VendorFft> vendor = bench.vendor_fft();
  const auto run = std::make_shared<Run>(bench, vendor);
  for (std::size_t i = 0; i < bench.suite.size(); ++i) add_case(bench.suite[i].name(), [=] { return run->measure(i); });

  using enum Column::Summary;
  Report report{.vendor = vendor ? vendor->name : "", .columns = speed_columns()};
  report.columns.insert(report.columns.end(), {{"vkfft_copies", "%.2f", geometric_mean},
                                               {"passes", "%.0f"},
                                               {"workspace_mib", "%.0f"},
                                               {"difference", "%.1e"},
                                               {"host_us", "%.1f", median},
                                               {"launch_us", "%.1f", median},
                                               {"preserving_copies"}});
  return report;
}

}  // namespace whitecap::bench

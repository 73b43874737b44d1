// Times transforms on the CPU beside FFTW's measured plans, with batches that fit each level of the memory.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <iostream>

#include "clients/bench/bench.hpp"

namespace whitecap::bench {
namespace {

using clients::Transform;

/// On one thread this is that thread's own time, which other programs on the machine do not add to.
double microseconds(int threads) {
  timespec now{};
  clock_gettime(threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &now);
  return 1e6 * static_cast<double>(now.tv_sec) + 1e-3 * static_cast<double>(now.tv_nsec);
}

/// The median time of one call of each rival. They take turns, each warm, and short calls are repeated.
std::vector<double> time_in_turns(const Bench& bench, const std::vector<Work>& rivals, const Work& reset) {
  const double shortest_sample = bench.threads == 1 ? 200 : 2000;
  constexpr double long_call = 5000;
  const auto time = [&](const Work& work, int calls) {
    const double start = microseconds(bench.threads);
    for (int call = 0; call < calls; ++call) work();
    return (microseconds(bench.threads) - start) / calls;
  };
  std::vector<std::vector<double>> samples(rivals.size());
  for (int sample = 0; sample < bench.device->samples; ++sample) {
    for (std::size_t i = 0; i < rivals.size(); ++i) {
      reset();
      const double guess = sample > 0 && samples[i].back() > long_call ? long_call : time(rivals[i], 1);
      samples[i].push_back(time(rivals[i], static_cast<int>(std::ceil(shortest_sample / std::max(guess, 0.1)))));
    }
  }
  std::vector<double> medians(rivals.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

Figures measure(const Bench& bench, const std::optional<VendorFft>& fftw, const Transform& transform) {
  const Device& device = *bench.device;
  const bool c2r = transform.kind == WHITECAP_C2R;
  const std::size_t most = std::max(transform.input_bytes(), transform.output_bytes());
  const Buffer<std::byte> source(bench.context, most);
  const Buffer<std::byte> input(bench.context, most);
  const Buffer<std::byte> output(bench.context, most);

  // A short stretch of noise, repeated at a prime distance, is made much faster than a long one.
  const std::size_t stretch = std::min(most, std::size_t{8} * 100'003);
  device.noise(source.data(), stretch, transform.precision);
  for (std::size_t done = stretch; done < most; done += stretch)
    std::memcpy(source.data() + done, source.data(), std::min(stretch, most - done));
  if (c2r) {
    Transform forward = transform;
    forward.kind = WHITECAP_R2C;
    prepared_plan(bench.context, forward).execute(source.data(), input.data());
    device.copy(source.data(), input.data(), most);
  }
  const auto restore = [&] { device.copy(input.data(), source.data(), transform.input_bytes()); };

  bench.context.trim();
  std::optional<Plan> plan;
  Figures figures{{"plan_ms", 1e-3 * microseconds_of([&] {
                                plan = prepared_plan(bench.context, transform, c2r ? WHITECAP_OVERWRITE_INPUT : 0);
                              })}};
  if (bench.describe) std::cout << '\n' << plan->describe() << '\n';
  const Execution execution{.input = input.data(), .output = output.data(), .threads = bench.threads};
  const std::size_t bytes = (transform.input_bytes() + transform.output_bytes()) / 2;
  std::vector<Work> rivals{[&] { device.copy(output.data(), input.data(), bytes); }, [&] { plan->execute(execution); }};

  std::optional<VendorPlan> vendor;
  if (fftw) {
    vendor = fftw->plan(transform, WHITECAP_FORWARD);
    rivals.emplace_back([&] { vendor->execute(input.data(), output.data()); });
    const Buffer<std::byte> reference(bench.context, most);
    restore();
    vendor->execute(input.data(), reference.data());
    device.store(output.data(), most);
    restore();
    plan->execute(execution);
    figures["difference"] =
        device.checked_difference(output.data(), reference.data(), transform.output_bytes(), transform.precision);
  }
  restore();
  const std::vector<double> times = time_in_turns(bench, rivals, [&] {
    if (c2r) restore();
  });
  figures.insert({{"floor_us", times[0]}, {"whitecap_us", times[1]}});
  if (vendor) figures["vendor_us"] = times[2];
  return with_ratios(figures);
}

}  // namespace

Report add_cpu_cases(Bench& bench) {
  std::optional<VendorFft> fftw;
  if (bench.use_vendor) fftw = load_fftw({.measure = true, .threads = bench.threads, .wisdom = bench.fftw_wisdom});
  std::size_t smaller = 0;
  for (const int kibibytes : bench.kibibytes) {
    const std::size_t bytes = std::size_t{1024} * kibibytes;
    for (Case each : shrunk(bench.suite, bytes)) {
      // A lone transform is timed once, at the first size that holds it.
      if (each.group == "single" && each.transform.input_bytes() <= smaller) continue;
      each.group +=
          "/" + (kibibytes % 1024 == 0 ? std::to_string(kibibytes / 1024) + "M" : std::to_string(kibibytes) + "K");
      add_case(each.name(), [&bench, fftw, each] { return measure(bench, fftw, each.transform); });
    }
    smaller = std::max(smaller, bytes);
  }
  Report report{.vendor = fftw ? fftw->name : "", .columns = speed_columns()};
  for (Column& column : report.columns) column.format = "%.2f";
  report.columns.insert(report.columns.end(), {{"plan_ms", "%.2f", Column::Summary::median}, {"difference", "%.1e"}});
  return report;
}

}  // namespace whitecap::bench

// Times whitecap_plan_prepare, one case after another: from the problem to kernels that are ready to launch.
#include "clients/bench/bench.hpp"
#include "clients/bench/empty_cache.hpp"

namespace whitecap::bench {
namespace {

/// Destroying the plan is not timed.
template <class MakePlan>
double milliseconds_to(const MakePlan& make_plan) {
  std::optional<decltype(make_plan())> plan;
  return microseconds_of([&] { plan = make_plan(); }) / 1e3;
}

Figures time_preparing(const Bench& bench, const std::optional<VendorFft>& vendor,
                       const clients::Transform& transform) {
  const EmptyCache cache;
  const Context first(bench.context.device());
  const Context second(bench.context.device());
  Figures figures;
  figures["cold_ms"] = milliseconds_to([&] { return prepared_plan(first, transform); });
  figures["disk_ms"] = milliseconds_to([&] { return prepared_plan(second, transform); });
  figures["repeat_ms"] = milliseconds_to([&] { return prepared_plan(second, transform); });
  if (vendor) figures["vendor_ms"] = milliseconds_to([&] { return vendor->plan(transform, WHITECAP_FORWARD); });
  figures["whitecap_us"] = 1e3 * figures["cold_ms"];
  return figures;
}

}  // namespace

Report add_preparing_cases(Bench& bench) {
  const std::optional<VendorFft> vendor = bench.vendor_fft();
  for (const Case& each : bench.suite) {
    add_case(each.name(), [&bench, vendor, each] { return time_preparing(bench, vendor, each.transform); });
  }
  using enum Column::Summary;
  return {.vendor = vendor ? vendor->name : "",
          .columns = {{"vendor_ms", "%.1f", median},
                      {"cold_ms", "%.1f", median},
                      {"disk_ms", "%.2f", median},
                      {"repeat_ms", "%.3f", median}}};
}

}  // namespace whitecap::bench

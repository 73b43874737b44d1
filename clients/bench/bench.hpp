// What the benchmark's modes share. Each mode adds its cases and says how to print them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <regex>
#include <string>
#include <vector>

#include "clients/bench/device.hpp"
#include "clients/bench/report.hpp"
#include "clients/bench/suite.hpp"
#include "clients/bench/vendor_fft.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap::bench {

/// Outlives every case.
struct Bench {
  Context context;
  std::unique_ptr<Device> device;
  std::vector<Case> suite;    ///< The selected transforms.
  std::regex filter;          ///< Selects cases by name.
  std::size_t max_bytes = 0;  ///< Of a case's data; 0 for no limit.
  bool standard = false;      ///< Whether `suite` is from the standard one, at its full size.
  bool use_vendor = true;
  bool describe = false;  ///< Print each plan's passes.
  int threads = 0;        ///< The rest are for the mode `cpu`. 0 is every core.
  std::vector<int> kibibytes;
  std::string fftw_wisdom;
  std::string baseline;  ///< For `fft` and `planning`: the path of another build of the library, or empty.

  bool selects(const std::string& name) const { return std::regex_search(name, filter); }
  /// Empty if it is unwanted or, with a warning, if it is not installed.
  std::optional<VendorFft> vendor_fft() const;
};

/// A plan whose out-of-place kernels are compiled.
Plan prepared_plan(const Context& context, const clients::Transform& transform, unsigned flags = 0);

/// Executions, beside a copy's and the vendor's.
Report add_fft_cases(Bench& bench);

/// Executions on the CPU at several sizes, beside FFTW's measured plans.
Report add_cpu_cases(Bench& bench);

/// From a new plan to its finished result, with only the fixed kernels cached.
Report add_planning_cases(Bench& bench);

/// Preparing a plan: with nothing cached, from the disk cache, and again in one context.
Report add_preparing_cases(Bench& bench);

/// Random fills, beside a plain store's and the vendor's.
Report add_rng_cases(Bench& bench);

/// Convolutions, spectrograms and a random field, beside the same composed of the vendor's libraries.
Report add_fusion_cases(Bench& bench);

}  // namespace whitecap::bench

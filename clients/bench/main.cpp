// whitecap-bench: reads the options, selects the cases and runs one mode.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>

#include "clients/bench/bench.hpp"
#include "clients/bench/scripts.hpp"
#include "clients/common/options.hpp"

namespace whitecap::bench {
namespace {

using Mode = Report (*)(Bench&);
const std::map<std::string, Mode> modes = {{"cpu", add_cpu_cases},
                                           {"fft", add_fft_cases},
                                           {"fusion", add_fusion_cases},
                                           {"planning", add_planning_cases},
                                           {"preparing", add_preparing_cases},
                                           {"rng", add_rng_cases}};

struct Options {
  Mode mode = add_fft_cases;
  std::string device;
  std::string filter;
  std::string suite_path;
  std::string tsv_path;
  std::string baseline;
  int random_count = 0;
  int regime_count = 0;
  std::uint64_t seed = 0;
  int mebibytes = -1;
  int samples = 7;
  int threads = 0;
  std::vector<int> kibibytes{64, 2 << 10, 64 << 10};
  std::string fftw_wisdom;
  bool no_vendor = false;
  bool describe = false;
  bool list = false;
};

void add_options(CLI::App& app, Options& options) {
  using clients::decimal;
  clients::add_choice(app, "mode", options.mode, modes, "What to time; fft by default");
  clients::add_device_option(app, options.device);
  app.add_option("--filter", options.filter, "Only cases whose name, such as '2d r2c f32 256x256', has this regex");
  app.add_option("--tsv", options.tsv_path, "Also write the figures to this file");
  CLI::Option* suite =
      app.add_option("--suite", options.suite_path, "Cases as lines of GROUP KIND PRECISION SHAPE BATCH");
  CLI::Option* random = app.add_option("--random", options.random_count, "Draw this many other cases like the suite's");
  random->transform(decimal(1, 1000))->excludes(suite);
  app.add_option("--regimes", options.regime_count, "Draw this many cases of each regime, such as in place or f16")
      ->transform(decimal(1, 100))
      ->excludes(suite, random);
  app.add_option("--seed", options.seed, "Of the drawn cases")->transform(decimal<std::uint64_t>());
  app.add_option("--baseline", options.baseline, "In fft and planning: also time this other build of libwhitecap.so")
      ->check(CLI::ExistingFile);
  app.add_option("--mebibytes", options.mebibytes, "Cut cases to this much input; 16 on the CPU, else 0: no limit")
      ->transform(decimal(0));
  app.add_option("--samples", options.samples, "Timings of each case, of which the median counts")
      ->transform(decimal(1, Device::max_samples))
      ->capture_default_str();
  app.add_option("--threads", options.threads, "In cpu: of both libraries; every core by default")
      ->transform(decimal(1, 1024));
  app.add_option("--kibibytes", options.kibibytes, "In cpu: the sizes to which batches are cut")
      ->transform(decimal(1))
      ->capture_default_str();
  app.add_option("--fftw-wisdom", options.fftw_wisdom,
                 "In cpu: keep FFTW's measured plans in files whose names begin so");
  app.add_flag("--no-vendor", options.no_vendor, "Skip the vendor's library, and with it the check of each result");
  app.add_flag("--describe", options.describe, "Print each plan's passes");
  app.add_flag("--list", options.list, "Print the selected transforms as a suite, and time nothing");
  app.footer("Google Benchmark's own options, such as --benchmark_out=FILE.json, also work.\n\n" + script_help());
}

std::vector<Case> chosen_suite(const Options& options) {
  if (options.random_count > 0) return random_suite(options.random_count, options.seed);
  if (options.regime_count > 0) return regime_suite(options.regime_count, options.seed);
  if (options.suite_path.empty()) return standard_suite();
  std::ifstream file(options.suite_path);
  if (!file) throw std::runtime_error("cannot read " + options.suite_path);
  return read_suite(file);
}

void print_suite(const std::vector<Case>& suite) {
  std::cout << "group\tkind\tprecision\tshape\tbatch\n";
  for (const Case& each : suite) std::cout << each.line() << '\n';
}

void require_their_modes(const CLI::App& app, Mode mode) {
  if (app.count("--baseline") > 0 && mode != add_fft_cases && mode != add_planning_cases)
    throw std::invalid_argument("--baseline is only for the modes fft and planning");
  for (const std::string option : {"--threads", "--kibibytes", "--fftw-wisdom"}) {
    if (app.count(option) > 0 && mode != add_cpu_cases)
      throw std::invalid_argument(option + " is only for the mode cpu");
  }
}

int run(const Options& options) {
  // NVIDIA's driver keeps its own cache of compiled code, which would warm a cold plan.
  if (options.mode == add_planning_cases || options.mode == add_preparing_cases) setenv("CUDA_CACHE_DISABLE", "1", 1);

  Bench bench{.context = Context(options.mode == add_cpu_cases ? "cpu" : options.device),
              .suite = chosen_suite(options),
              .filter = std::regex(options.filter),
              .use_vendor = !options.no_vendor,
              .describe = options.describe,
              .threads = options.threads,
              .kibibytes = options.kibibytes,
              .fftw_wisdom = options.fftw_wisdom,
              .baseline = options.baseline};
  const int default_mebibytes = bench.context.device() == "cpu" && options.mode != add_cpu_cases ? 16 : 0;
  bench.max_bytes = static_cast<std::size_t>(options.mebibytes < 0 ? default_mebibytes : options.mebibytes) << 20;
  if (bench.max_bytes > 0) bench.suite = shrunk(bench.suite, bench.max_bytes);
  std::erase_if(bench.suite, [&](const Case& each) { return !bench.selects(each.name()); });
  if (options.list) {
    print_suite(bench.suite);
    return 0;
  }

  bench.standard =
      options.suite_path.empty() && options.random_count + options.regime_count == 0 && bench.max_bytes == 0;
  bench.device = Device::open(bench.context.device());
  bench.device->samples = options.samples;
  Report report = options.mode(bench);
  report.device = bench.context.device_name();
  report.tsv_path = options.tsv_path;
  return run_cases(report) == 0 ? 0 : 1;
}

}  // namespace
}  // namespace whitecap::bench

int main(int argc, char** argv) try {
  static CLI::App app("Times Whitecap beside a plain copy and the vendor's library, and checks each result.",
                      "whitecap-bench");
  setenv("WHITECAP_WISDOM", "none", 0);  // Default planning is what is measured, unless a file is named.
  whitecap::bench::become_script({argv + 1, argv + argc});
  whitecap::bench::Options options;
  whitecap::bench::add_options(app, options);
  benchmark::Initialize(&argc, argv, [] { std::cout << app.help(); });
  CLI11_PARSE(app, argc, argv);
  whitecap::bench::require_their_modes(app, options.mode);
  return whitecap::bench::run(options);
} catch (const std::exception& error) {
  std::cerr << "whitecap-bench: " << error.what() << '\n';
  return 1;
}

// Times fused plans beside the same work composed of the vendor's transforms, its random numbers and pointwise kernels.
#include <bit>
#include <cmath>
#include <iostream>
#include <numbers>

#include "clients/bench/bench.hpp"
#include "clients/bench/pointwise.hpp"
#include "clients/bench/vendor_random.hpp"

namespace whitecap::bench {
namespace {

using Floats = Buffer<float>;

Four* fours(const Floats& array) { return reinterpret_cast<Four*>(array.data()); }
unsigned in_fours(std::int64_t floats) { return static_cast<unsigned>(floats / 4); }

class Contests {
 public:
  explicit Contests(Bench& bench)
      : bench_(bench),
        device_(*bench.device),
        vendor_(bench.vendor_fft()),
        floats_(static_cast<std::int64_t>(bench.max_bytes > 0 ? std::min(bench.max_bytes, full_size) : full_size) / 4) {
  }

  [[nodiscard]] std::string vendor_name() const { return vendor_ ? vendor_->name : ""; }

  /// Complex, with one filter whose spectrum is given.
  [[nodiscard]] Figures circular(std::int64_t n) const {
    const std::int64_t batch = floats_ / (2 * n);
    const Floats signal = noise(2 * n * batch);
    const Floats filter = noise(2 * n);
    const Plan plan = plan_convolution(bench_.context, {.axes = {{n, n, 1, 1, 1, n}},
                                                        .batch_axes = {{batch, 1, n, 0, n, 0}},
                                                        .flags = WHITECAP_COMPLEX_DATA | WHITECAP_FILTER_SPECTRUM});
    return contest(plan, {.input = signal.data(), .filter = filter.data()}, signal.size(), signal.size(),
                   [&](const Floats& result) -> std::vector<Work> {
                     const Floats spectra = array(signal.size());
                     const clients::Transform transform{WHITECAP_C2C, WHITECAP_F32, {n}, batch};
                     return {vendor(transform, signal, spectra), multiply(spectra, filter, n),
                             vendor(transform, spectra, result, WHITECAP_INVERSE)};
                   });
  }

  /// Real, with a filter as long as the signal for each channel.
  [[nodiscard]] Figures causal(std::int64_t n) const {
    constexpr std::int64_t channels = 256;
    const std::int64_t batch = std::max<std::int64_t>(1, floats_ / (channels * n));
    const Floats signal = noise(batch * channels * n);
    const Floats filter = noise(channels * n);
    const Plan plan = plan_convolution(
        bench_.context, {.mode = WHITECAP_CAUSAL,
                         .axes = {{n, n, 1, 1, 1, 0}},
                         .batch_axes = {{batch, 1, channels * n, 0, channels * n, 0}, {channels, 1, n, n, n, 0}}});
    const auto compose = [&](const Floats& result) {
      std::vector<Work> steps;
      // The padding's zeros are written once, before the timing.
      const auto spectra_of = [&](const Floats& rows) {
        const Floats padded(bench_.context, std::vector<float>(2 * rows.size()));
        const auto count = static_cast<std::int64_t>(rows.size()) / n;
        Floats spectra = array(2 * count * (n + 1));
        steps.push_back(each(CopyRows{fours(padded), fours(rows), in_fours(n), in_fours(2 * n), in_fours(n)}, rows));
        steps.push_back(vendor({WHITECAP_R2C, WHITECAP_F32, {2 * n}, count}, padded, spectra));
        return spectra;
      };
      const Floats spectra = spectra_of(signal);
      steps.push_back(multiply(spectra, spectra_of(filter), 2 * n));
      const Floats whole = array(2 * signal.size());
      steps.push_back(vendor({WHITECAP_C2R, WHITECAP_F32, {2 * n}, batch * channels}, spectra, whole));
      steps.push_back(each(CopyRows{fours(result), fours(whole), in_fours(n), in_fours(n), in_fours(2 * n)}, result));
      return steps;
    };
    return contest(plan, {.input = signal.data(), .filter = filter.data()}, signal.size(), signal.size(), compose);
  }

  /// The power of real frames under a Hann window.
  [[nodiscard]] Figures spectrogram(std::int64_t n, std::int64_t hop) const {
    const std::int64_t frames = floats_ / n;
    const std::int64_t bins = n / 2 + 1;
    const Floats signal = noise((frames - 1) * hop + n);
    std::vector<float> hann(n);
    for (int j = 0; j < n; ++j)
      hann[j] = static_cast<float>(std::pow(std::sin(std::numbers::pi * j / static_cast<double>(n)), 2));
    const Floats window(bench_.context, hann);
    const Plan plan = plan_fused(bench_.context, {WHITECAP_R2C, WHITECAP_F32, {{n, 1, 1}}, {{frames, hop, bins}}},
                                 {.load_hook = "const float* window = data; re *= window[index[0]];",
                                  .store_hook = "re = re * re + im * im;",
                                  .real_output = true});
    const auto compose = [&](const Floats& result) -> std::vector<Work> {
      const Floats windowed = array(frames * n);
      const Floats spectra = array(2 * result.size());
      return {each(CopyRows{fours(windowed), fours(signal), in_fours(n), in_fours(n), in_fours(hop), fours(window)},
                   windowed),
              vendor({WHITECAP_R2C, WHITECAP_F32, {n}, frames}, windowed, spectra),
              each(Power{fours(result), fours(spectra)}, result)};
    };
    return contest(plan, {.input = signal.data(), .load_data = window.data()}, signal.size(), frames * bins, compose);
  }

  /// The largest cube of the case's size whose side is a power of two.
  [[nodiscard]] std::int64_t field_side() const {
    return std::int64_t{1} << (std::bit_width<std::uint64_t>(floats_) - 1) / 3;
  }

  /// The vendor draws other numbers, so the result is checked against its transform of Whitecap's modes.
  [[nodiscard]] Figures field() const {
    const std::int64_t n = field_side();
    const std::int64_t half = n / 2 + 1;
    Field field{.shape = {n, n, n}, .box = std::vector(3, 2 * std::numbers::pi)};
    for (int row = 0; row < 500; ++row) {
      field.wavenumbers.push_back(std::pow(1000, row / 499.0));
      field.power.push_back(std::pow(field.wavenumbers.back(), -2));
    }
    const auto compose = [&](const Floats& result) -> std::vector<Work> {
      const Floats modes = array(2 * n * n * half);
      const Work transform = vendor({WHITECAP_C2R, WHITECAP_F32, {n, n, n}}, modes, result);
      const Plan ours =
          plan_field_modes(bench_.context, field, {0, 0, 0}, {{n, 0, n * half}, {n, 0, half}, {half, 0, 1}});
      ours.execute(nullptr, modes.data());
      transform();
      return {normals(modes),
              each(Colour{fours(modes), static_cast<unsigned>(std::countr_zero<std::uint64_t>(n))}, modes), transform};
    };
    return contest(plan_field(bench_.context, field), {}, 0, n * n * n, compose);
  }

 private:
  static constexpr std::size_t full_size = std::size_t{512} << 20;

  /// Given an array for the result, makes the vendor's steps.
  using Composition = std::function<std::vector<Work>(const Floats& result)>;

  [[nodiscard]] Floats array(std::size_t size) const { return {bench_.context, size}; }

  [[nodiscard]] Floats noise(std::size_t size) const {
    Floats values = array(size);
    device_.noise(values.data(), values.bytes(), WHITECAP_F32);
    return values;
  }

  /// Like the other steps, it keeps its arrays alive.
  [[nodiscard]] Work vendor(const clients::Transform& transform, const Floats& input, const Floats& output,
                            whitecap_direction direction = WHITECAP_FORWARD) const {
    const VendorPlan plan = vendor_.value().plan(transform, direction);
    const Buffer<std::byte> workspace(bench_.context, std::max<std::size_t>(plan.workspace_bytes, 1));
    plan.set_workspace(workspace.data());
    return [plan, workspace, input, output] { plan.execute(input.data(), output.data()); };
  }

  template <class Step>
  [[nodiscard]] Work each(const Step& step, const Floats& covered) const {
    return [this, step, covered] {
      const unsigned count = in_fours(static_cast<std::int64_t>(covered.size()));
      if (device_.platform() != Platform::cpu) return device_.pointwise(kernel_of(step), &step, count);
      for (unsigned i = 0; i < count; ++i) step(i);
    };
  }

  [[nodiscard]] Work multiply(const Floats& spectra, const Floats& filter, std::int64_t n) const {
    const unsigned period = in_fours(static_cast<std::int64_t>(filter.size()));
    return each(Multiply{fours(spectra), fours(filter), period, 1 / static_cast<float>(n)}, spectra);
  }

  /// The CPU has no vendor's generator, and takes the benchmark's noise.
  [[nodiscard]] Work normals(const Floats& values) const {
    if (device_.platform() == Platform::cpu)
      return [this, values] { device_.noise(values.data(), values.bytes(), WHITECAP_F32); };
    const Output normal{"", whitecap_normal(WHITECAP_TYPE_F32, 0, 1), "GenerateNormal"};
    return VendorRandom(device_.platform())
        .fill(WHITECAP_PHILOX, VendorRandom::dynamic, normal, values.data(), values.size());
  }

  /// With no input, `compose` itself leaves the right answer in the result.
  Figures contest(const Plan& plan, Execution execution, std::size_t input_size, std::size_t output_size,
                  const Composition& compose) const {
    if (bench_.describe) std::cout << '\n' << plan.describe() << '\n';
    const Floats output = array(output_size);
    execution.output = output.data();
    device_.store(output.data(), output.bytes());
    plan.prepare();
    plan.execute(execution);

    const std::size_t bytes = (input_size + output_size) / 2 * sizeof(float);
    const Floats from = noise(bytes / sizeof(float));
    const Floats to = array(from.size());
    std::vector<Work> rivals{[&] { device_.copy(to.data(), from.data(), bytes); }, [&] { plan.execute(execution); }};
    Figures figures{{"passes", plan.facts().passes}};
    const Floats expected = array(vendor_ ? output_size : 0);
    if (vendor_) {
      rivals.emplace_back([steps = compose(expected)] {
        for (const Work& step : steps) step();
      });
      if (input_size > 0) rivals.back()();
      figures["difference"] = device_.checked_difference(output.data(), expected.data(), output.bytes(), WHITECAP_F32);
    }
    const std::vector<Timing> timings = device_.time_in_turns(rivals, bytes);
    figures.insert({{"floor_us", timings[0].device_us}, {"whitecap_us", timings[1].device_us}});
    if (vendor_) figures["vendor_us"] = timings[2].device_us;
    return with_ratios(figures);
  }

  Bench& bench_;
  Device& device_;
  std::optional<VendorFft> vendor_;
  std::int64_t floats_;  ///< In a case's signal, frames or field.
};

}  // namespace

Report add_fusion_cases(Bench& bench) {
  const auto contests = std::make_shared<const Contests>(bench);
  const auto add = [&](const std::string& name, const std::function<Figures()>& measure) {
    if (bench.selects(name)) add_case(name, measure);
  };
  for (int n = 256; n <= 4096; n *= 2) add("circular " + std::to_string(n), [=] { return contests->circular(n); });
  for (const int n : {1024, 8192}) add("causal " + std::to_string(n), [=] { return contests->causal(n); });
  for (const int hop : {256, 512}) {
    add("spectrogram 1024 hop " + std::to_string(hop), [=] { return contests->spectrogram(1024, hop); });
  }
  add("field " + clients::shape_text(clients::Shape(3, contests->field_side())), [=] { return contests->field(); });

  Report report{.vendor = contests->vendor_name(), .columns = speed_columns()};
  report.columns.insert(report.columns.end(), {{"passes", "%.0f"}, {"difference", "%.1e"}});
  return report;
}

}  // namespace whitecap::bench

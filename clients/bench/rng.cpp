// Times random fills beside a plain store and cuRAND's or hipRAND's two orderings, and checks each one's last values.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <iostream>

#include "clients/bench/bench.hpp"
#include "clients/bench/vendor_random.hpp"

namespace whitecap::bench {
namespace {

constexpr std::uint64_t seed = VendorRandom::seed;
constexpr std::size_t checked_bytes = 1 << 16;

std::vector<Output> outputs() {
  return {{"words u32", whitecap_bits(WHITECAP_TYPE_U32), "Generate"},
          {"uniform f32", whitecap_uniform(WHITECAP_TYPE_F32, 0, 1, WHITECAP_CLOSED_OPEN), "GenerateUniform"},
          {"uniform f64", whitecap_uniform(WHITECAP_TYPE_F64, 0, 1, WHITECAP_CLOSED_OPEN), "GenerateUniformDouble"},
          {"normal f32", whitecap_normal(WHITECAP_TYPE_F32, 0, 1), "GenerateNormal"},
          {"normal f64", whitecap_normal(WHITECAP_TYPE_F64, 0, 1), "GenerateNormalDouble"}};
}

std::vector<Output> other_outputs() {
  return {{"normal f16", whitecap_normal(WHITECAP_TYPE_F16, 0, 1), ""},
          {"log-normal f32", whitecap_log_normal(WHITECAP_TYPE_F32, 0, 1), "GenerateLogNormal"},
          {"exponential f32", whitecap_exponential(WHITECAP_TYPE_F32, 1), ""},
          {"integers i32", whitecap_integers(WHITECAP_TYPE_I32, 1, 6), ""},
          {"gamma(2.5) f32", whitecap_gamma(WHITECAP_TYPE_F32, 2.5, 1), ""},
          {"gamma(0.5) f32", whitecap_gamma(WHITECAP_TYPE_F32, 0.5, 1), ""},
          {"Poisson(4) u32", whitecap_poisson(WHITECAP_TYPE_U32, 4), "GeneratePoisson"},
          {"Poisson(60) u32", whitecap_poisson(WHITECAP_TYPE_U32, 60), "GeneratePoisson"},
          {"Poisson(1000) u32", whitecap_poisson(WHITECAP_TYPE_U32, 1000), "GeneratePoisson"},
          {"Poisson(100000) u32", whitecap_poisson(WHITECAP_TYPE_U32, 1e5), "GeneratePoisson"}};
}

class Fills {
 public:
  explicit Fills(Bench& bench) : bench_(bench), data_(bench.context, bench.max_bytes > 0 ? bench.max_bytes : 1 << 30) {
    if (!bench.use_vendor || bench.device->platform() == Platform::cpu) return;
    try {
      vendor_.emplace(bench.device->platform());
    } catch (const std::runtime_error& error) {
      std::cerr << "whitecap-bench: " << error.what() << '\n';
    }
  }

  [[nodiscard]] std::string vendor_name() const { return vendor_ ? vendor_->name() : "Whitecap on the CPU"; }

  [[nodiscard]] Figures measure(const whitecap_generator_state& state, const Output& output) const {
    const auto count = static_cast<std::int64_t>(data_.size() / whitecap_element_bytes(&output.distribution));
    const auto time = [&](const Work& work) { return bench_.device->time(work, data_.size()).device_us; };
    const bool native = state.ordering == WHITECAP_ORDERING_NATIVE;
    Figures figures{{"floor_us", time([&] { bench_.device->store(data_.data(), data_.size()); })}};

    const Generator generator(bench_.context, state);
    const Work fill = [&] { generator.fill(output.distribution, data_.data(), count); };
    fill();
    if (native || !vendor_) {
      check_against_cpu(state, output.distribution, count);
    } else {
      check_against_vendor(state.engine, output, count);
    }
    figures["whitecap_us"] = time(fill);

    if (vendor_ && !output.vendor_call.empty()) {
      const auto vendor_time = [&](VendorRandom::Ordering ordering) {
        return time(vendor_->fill(state.engine, ordering, output, data_.data(), count));
      };
      figures["vendor_us"] = figures["vendor_default_us"] = vendor_time(VendorRandom::standard);
      if (native) figures["vendor_us"] = std::min(figures["vendor_us"], vendor_time(VendorRandom::dynamic));
    }
    return with_ratios(figures);
  }

 private:
  template <class T>
  [[nodiscard]] std::vector<T> last_values() const {
    std::vector<T> values(checked_bytes / sizeof(T));
    bench_.context.copy(values.data(), data_.data() + data_.size() - checked_bytes, checked_bytes);
    return values;
  }

  void check_against_cpu(const whitecap_generator_state& state, const whitecap_distribution& distribution,
                         std::int64_t count) const {
    const auto last = static_cast<std::int64_t>(checked_bytes / whitecap_element_bytes(&distribution));
    const Generator generator(Context("cpu"), state);
    std::vector<char> expected(state.ordering == WHITECAP_ORDERING_NATIVE ? checked_bytes : data_.size());
    if (state.ordering == WHITECAP_ORDERING_NATIVE) {
      const std::int64_t start = count - last;
      generator.fill_block(distribution, expected.data(), {1, &last, nullptr, &count, &start});
    } else {
      generator.fill(distribution, expected.data(), count);
    }
    if (std::memcmp(last_values<char>().data(), &*(expected.end() - checked_bytes), checked_bytes) != 0) {
      throw std::runtime_error("the values differ from the CPU's");
    }
  }

  void check_against_vendor(whitecap_engine engine, const Output& output, std::int64_t count) const {
    const auto compare = [&]<class T>(T tolerance) {
      const std::vector<T> ours = last_values<T>();
      vendor_->fill(engine, VendorRandom::standard, output, data_.data(), count)();
      const auto close = [&](T a, T b) { return std::max(a, b) - std::min(a, b) <= tolerance; };
      if (!std::ranges::equal(ours, last_values<T>(), close))
        throw std::runtime_error("the values differ from the vendor's");
    };
    if (output.distribution.kind != WHITECAP_NORMAL) return compare(std::uint32_t{0});
    output.distribution.type == WHITECAP_TYPE_F64 ? compare(1e-13) : compare(1e-5F);
  }

  Bench& bench_;
  Buffer<char> data_;
  std::optional<VendorRandom> vendor_;
};

}  // namespace

Report add_rng_cases(Bench& bench) {
  const auto fills = std::make_shared<const Fills>(bench);
  const auto add = [&](const std::string& group, whitecap_generator_state state, const std::vector<Output>& list) {
    for (const Output& output : list) {
      const std::string name = group + " " + output.name;
      if (bench.selects(name)) add_case(name, [=] { return fills->measure(state, output); });
    }
  };
  const bool amd = bench.device->platform() == Platform::hip;
  for (const bool native : {true, false}) {
    const whitecap_ordering vendors = amd ? WHITECAP_ORDERING_ROCRAND : WHITECAP_ORDERING_CURAND;
    const std::string prefix = native ? "" : amd ? "rocrand " : "curand ";
    for (const whitecap_engine engine : {WHITECAP_PHILOX, WHITECAP_XORWOW, WHITECAP_MRG32K3A}) {
      add(prefix + clients::engine_name(engine), {engine, native ? WHITECAP_ORDERING_NATIVE : vendors, seed},
          outputs());
    }
  }
  add("other", {.seed = seed}, other_outputs());
  add("odd-offset", {.seed = seed, .offset = 1}, {outputs().at(0), outputs().at(3)});

  std::vector<Column> columns = speed_columns();
  columns.insert(columns.begin() + 1, {"vendor_default_us", "%.1f"});
  return {.vendor = fills->vendor_name(), .columns = columns};
}

}  // namespace whitecap::bench

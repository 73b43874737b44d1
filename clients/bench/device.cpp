// The timing loop, and the CPU as a device.
#include "clients/bench/device.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstring>
#include <sstream>

#include "clients/bench/values.hpp"
#include "clients/common/transform.hpp"

namespace whitecap::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

class Cpu final : public Device {
 public:
  Platform platform() const override { return Platform::cpu; }

  void copy(void* destination, const void* source, std::size_t bytes) const override {
    std::memcpy(destination, source, bytes);
  }

  void store(void* destination, std::size_t bytes) const override { std::memset(destination, 0xff, bytes); }

  void noise(void* destination, std::size_t bytes, whitecap_precision precision) const override {
    for (Count i = 0, count = bytes / clients::real_bytes(precision); i < count; ++i)
      put_noise(destination, i, Format(precision));
  }

  double difference(const void* values, const void* reference, std::size_t bytes,
                    whitecap_precision precision) const override {
    double error = 0;
    double norm = 0;
    for (Count i = 0, count = bytes / clients::real_bytes(precision); i < count; ++i) {
      const double expected = element(reference, i, Format(precision));
      error += std::pow(element(values, i, Format(precision)) - expected, 2);
      norm += expected * expected;
    }
    return std::sqrt(error / norm);
  }

 private:
  void mark(int index) override { marks_.at(index) = Clock::now(); }

  double microseconds_between(int first, int second) const override {
    return Microseconds(marks_.at(second) - marks_.at(first)).count();
  }

  std::array<Clock::time_point, std::size_t{2} * max_samples> marks_;
};

}  // namespace

std::unique_ptr<Device> Device::open(const std::string& name) {
  if (name == "cpu") return std::make_unique<Cpu>();
  return open_gpu(name.starts_with("hip") ? Platform::hip : Platform::cuda, std::stoi(name.substr(name.find(':') + 1)));
}

// The bound leaves room for the vendor's own error, and in f32 and f64 none for one wrong element in 2^30.
double Device::checked_difference(const void* values, const void* reference, std::size_t bytes,
                                  whitecap_precision precision) const {
  const double bound = std::array{64 * 0x1p-23, 64 * 0x1p-52, 4 * 0x1p-10, 4 * 0x1p-7}.at(precision);
  const double found = difference(values, reference, bytes, precision);
  if (found <= bound) return found;
  std::ostringstream message;
  message << "the result differs from the vendor's by " << found << " (relative L2; the bound is " << bound << ")";
  throw std::runtime_error(message.str());
}

Timing Device::time(const Work& work, std::size_t bytes, const Work& reset) {
  // All samples must fit the launch queue, or the host's time would be the device's.
  const int calls = is_short(bytes) ? 40 : 1;

  if (reset) reset();
  work();
  std::vector<double> host;
  for (int sample = 0; sample < samples; ++sample) {
    if (reset) reset();
    mark(2 * sample);
    host.push_back(microseconds_of([&] {
      for (int call = 0; call < calls; ++call) work();
    }));
    mark(2 * sample + 1);
  }
  std::vector<double> device;
  for (int sample = 0; sample < samples; ++sample) device.push_back(microseconds_between(2 * sample, 2 * sample + 1));
  return {median(device) / calls, median(host) / calls};
}

Timing Device::time_replayed(const std::function<void(void* stream)>& work, std::size_t bytes) {
  constexpr int calls = 20;
  const Timing timing = time(replayed([&](void* stream) {
                               for (int call = 0; call < calls; ++call) work(stream);
                             }),
                             bytes);
  return {timing.device_us / calls, timing.host_us / calls};
}

std::vector<Timing> Device::time_in_turns(const std::vector<Work>& rivals, std::size_t bytes, const Work& reset) {
  std::vector<std::vector<double>> device(rivals.size());
  std::vector<std::vector<double>> host(rivals.size());
  for (int turn = 0; turn < (is_short(bytes) ? 9 : platform() == Platform::cpu ? 1 : 3); ++turn) {
    for (std::size_t i = 0; i < rivals.size(); ++i) {
      const Timing timing = time(rivals[i], bytes, reset);
      device[i].push_back(timing.device_us);
      host[i].push_back(timing.host_us);
    }
  }
  std::vector<Timing> timings;
  for (std::size_t i = 0; i < rivals.size(); ++i) timings.push_back({median(device[i]), median(host[i])});
  return timings;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double microseconds_of(const Work& work) {
  const Clock::time_point start = Clock::now();
  work();
  return Microseconds(Clock::now() - start).count();
}

}  // namespace whitecap::bench

// The benchmark's own access to a device: a clock, the plain kernels that set the floor, and a comparison of results.
// None of it goes through Whitecap. All work runs on the default stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "whitecap/context.h"

namespace whitecap::bench {

enum class Platform { cpu, cuda, hip };

using Work = std::function<void()>;

struct Timing {
  double device_us = 0;  ///< The median time of one call's work on the device.
  double host_us = 0;    ///< The median time that one call takes to return.
};

class Device {
 public:
  /// Takes a name as whitecap_context_device gives it.
  static std::unique_ptr<Device> open(const std::string& name);
  virtual ~Device() = default;

  virtual Platform platform() const = 0;
  /// Makes this the calling thread's current device.
  virtual void bind() const {}

  /// Plain kernels with one 16-byte access a thread. Bytes past a multiple of 16 may be left out.
  /// What `store` writes is a NaN in every precision.
  virtual void copy(void* destination, const void* source, std::size_t bytes) const = 0;
  virtual void store(void* destination, std::size_t bytes) const = 0;

  /// Fills with noise on [-1, 1).
  virtual void noise(void* destination, std::size_t bytes, whitecap_precision precision) const = 0;
  /// The relative L2 difference of two arrays, over every element.
  virtual double difference(const void* values, const void* reference, std::size_t bytes,
                            whitecap_precision precision) const = 0;

  /// The same against a vendor's result. Throws std::runtime_error if it is too large.
  double checked_difference(const void* values, const void* reference, std::size_t bytes,
                            whitecap_precision precision) const;

  /// On a GPU, runs a kernel of pointwise.hpp on that many indices.
  virtual void pointwise(const char* /*kernel*/, const void* /*step*/, std::uint64_t /*count*/) const {}

  /// Times `work`, which moves about `bytes`, after one call to warm up. Work too short to time alone is timed as
  /// back-to-back calls. `reset` runs before each sample and is not timed.
  Timing time(const Work& work, std::size_t bytes, const Work& reset = {});

  /// Times rivals. On a GPU they take several turns each, since its speed and the host's drift.
  std::vector<Timing> time_in_turns(const std::vector<Work>& rivals, std::size_t bytes, const Work& reset = {});

  /// On a GPU, times `work` as one of several calls in a replayed graph, which leaves the host out.
  Timing time_replayed(const std::function<void(void* stream)>& work, std::size_t bytes);

  /// A GPU's events cost about 2 us, which must vanish in a sample.
  bool is_short(std::size_t bytes) const { return platform() != Platform::cpu && bytes < (std::size_t{64} << 20); }

  static constexpr int max_samples = 100;
  int samples = 7;

 protected:
  /// Notes when the device reaches this point, under an index below 2 * max_samples.
  virtual void mark(int index) = 0;
  /// Waits for both marks.
  virtual double microseconds_between(int first, int second) const = 0;
  /// Captures what `work` queues on a stream. The result launches it on the default stream.
  virtual Work replayed(const std::function<void(void* stream)>& /*work*/) const { return {}; }
};

std::unique_ptr<Device> open_gpu(Platform platform, int index);

double median(std::vector<double> values);

/// Wall time.
double microseconds_of(const Work& work);

}  // namespace whitecap::bench

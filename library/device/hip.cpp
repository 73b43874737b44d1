// Where HIP differs from the CUDA driver, and ROCm 5 from ROCm 6, ROCm 7 and chipStar.
#include <algorithm>
#include <map>
#include <thread>
#include <vector>

#include "library/compile/compiler.hpp"
#include "library/device/gpu_driver.hpp"
#include "library/device/target_text.hpp"

namespace whitecap::library {
namespace {

namespace numbers = vendor::hip;

bool is_chipstar(const SharedLibrary& library) {
  return library.optional<void()>("hipGetBackendNativeHandles") != nullptr;
}

class Hip final : public GpuRuntime {
 public:
  explicit Hip(SharedLibrary loaded) : GpuRuntime(loaded, false, !is_chipstar(loaded)) {
    // Where chipStar finds no device, it ends the process.
    if (is_chipstar(library) && try_in_child([&] { return init(0); }) != 0) {
      throw NoGpu(library.path().string() + " finds no device: see its CHIP_DEVICE_TYPE and CHIP_PLATFORM");
    }
    start();
  }

  WHITECAP_HIP_FUNCTIONS(WHITECAP_BIND)
  const numbers::Layout& layout =
      library.optional<void()>(numbers::rocm6.get_properties) != nullptr ? numbers::rocm6 : numbers::rocm5;

  [[nodiscard]] int major_version() const { return version_number() / 10'000'000; }

  [[nodiscard]] std::string version_text() const override {
    if (is_chipstar(library)) return "chipStar";
    return "HIP " + std::to_string(major_version()) + "." + std::to_string(version_number() / 100'000 % 100);
  }

  [[nodiscard]] std::string error_text(int result) const override { return hipGetErrorString(result); }
  void forget_error() const override { hipGetLastError(); }
  [[nodiscard]] std::shared_ptr<Driver> open(int device) const override;

 private:
  /// Without features such as ":xnack-": code compiled for neither setting runs under both.
  [[nodiscard]] std::string architecture_of(int device) const {
    std::vector<char> properties(layout.properties_bytes + 1);
    check(library.function<int(void*, int)>(layout.get_properties)(properties.data(), device),
          "read a device's properties");
    const std::string name = &properties[layout.architecture_offset];
    return name.starts_with("gfx") ? name.substr(0, name.find(':')) : spirv_architecture;
  }

  [[nodiscard]] kernels::Target target_of(int device) const override {
    const std::string name = architecture_of(device);
    const auto read = [&](int number) { return attribute_of(device, number); };
    kernels::Target target = typical_target(name);
    target.max_threads = read(attributes().block_threads);
    target.multiprocessors = read(attributes().multiprocessors);
    if (kernels::find_target(name)) {
      target.shared_bytes = std::min(target.shared_bytes, read(attributes().block_shared_bytes));
      // HIP reports the second level, and the table knows of a third.
      target.cache_bytes = std::max<std::int64_t>(target.cache_bytes, read(attributes().cache_bytes));
      return target;
    }
    target.wave = read(attributes().wave);
    target.shared_bytes = read(attributes().block_shared_bytes);
    target.multiprocessor_threads = read(attributes().multiprocessor_threads);
    target.multiprocessor_shared_bytes = 0;  // A block's, once it is within range.
    target.cache_bytes = read(attributes().cache_bytes);
    return target;
  }
};

/// What ROCm and chipStar share.
class HipDriver : public GpuDriver {
 public:
  HipDriver(const Hip& api, int device) : GpuDriver(api, device), api_(api) {}

  void leave(int previous) noexcept override {
    if (previous != device()) api_.hipSetDevice(previous);
  }

  void copy(void* destination, const void* source, std::size_t bytes, Stream stream) override {
    api_.check(api_.hipMemcpyAsync(destination, source, bytes, numbers::copy_any, stream), "copy memory");
  }

 protected:
  const Hip& api_;

 private:
  int select() override {
    const int previous = api_.current();
    if (previous != device()) api_.check(api_.hipSetDevice(device()), "select the device");
    return previous;
  }

  Location locate(const std::byte* address) override {
    numbers::PointerAttributes found{};
    // For ordinary host memory ROCm 5 fails, and later versions answer with a type below all others.
    if (api_.hipPointerGetAttributes(&found, address) != 0) {
      api_.forget_error();
      return {};
    }
    const bool owned = found.type == api_.layout.memory_device && found.managed == 0;
    return {found.type >= api_.layout.memory_host, owned ? found.device : -1};
  }
};

class RocmDriver final : public HipDriver {
 public:
  RocmDriver(const Hip& api, int device) : HipDriver(api, device) {
    const DeviceScope scope(*this);
    witness_ = allocate(1);
    witness_id_ = witness_id();
  }
  ~RocmDriver() override {
    close();
    clean_up(*this, [&] { release(witness_); });
  }

  void synchronize(Stream stream) override {
    // Before ROCm 6.1 no mode allows this during another stream's capture, but polling an event is allowed.
    const RelaxedCapture relaxed(api_);
    const int result = api_.synchronize(stream);
    if (result != vendor::error_during_capture || capturing(stream))
      return api_.check(result, "finish a stream's work");
    api_.forget_error();
    const Owned event = own_event();
    GpuDriver::record(event.get(), stream);
    while (!GpuDriver::finished(event.get())) std::this_thread::yield();
    api_.forget_error();
  }

  Event create_event() override {
    Owned stream(create_stream(), [this](Stream made) { api_.destroy_stream(made); });
    Owned arrival = own_event();
    Owned event = own_event();
    const std::lock_guard lock(mutex_);
    Relay& relay = relays_[event.get()];
    relay = {stream.release(), arrival.release()};
    return event.release();
  }

  void destroy_event(Event event) override {
    const Relay relay = relay_of(event);
    {
      const std::lock_guard lock(mutex_);
      relays_.erase(event);
    }
    GpuDriver::destroy_event(event);
    GpuDriver::destroy_event(relay.arrival);
    destroy_stream(relay.stream);
  }

  void record(Event event, Stream stream) override {
    const Relay relay = relay_of(event);
    GpuDriver::record(relay.arrival, stream);
    wait(relay.stream, relay.arrival);
    GpuDriver::record(event, relay.stream);
  }

  // Programs destroy a graph once it is instantiated, and only from ROCm 7 do we trust the instance to hold its
  // objects.
  [[nodiscard]] bool graphs_own_objects() const override { return api_.major_version() >= 7; }

 private:
  using Owned = std::unique_ptr<void, std::function<void(void*)>>;

  /// A HIP event remembers the stream that recorded it, and cannot be used while that stream captures or once it is
  /// destroyed. So a caller's stream hands on to a private one, which records the event that is used later.
  struct Relay {
    Stream stream = nullptr;
    Event arrival = nullptr;
  };

  Relay relay_of(Event event) {
    const std::lock_guard lock(mutex_);
    return relays_.at(event);
  }

  Owned own_event() {
    return {GpuDriver::create_event(), [this](Event event) { api_.destroy_event(event); }};
  }

  /// A reset frees every allocation, and ids are never reused. Nothing where the runtime gives no ids.
  [[nodiscard]] std::optional<std::uint64_t> witness_id() const {
    std::uint64_t id = 0;
    const int result = api_.hipPointerGetAttribute(&id, numbers::pointer_buffer_id, witness_);
    if (result == vendor_shut_down) return witness_id_;
    if (result == 0) return id;
    api_.forget_error();
    return std::nullopt;
  }

  bool is_intact() override { return !witness_id_ || witness_id() == witness_id_; }

  std::mutex mutex_;
  std::map<Event, Relay> relays_;
  void* witness_ = nullptr;
  std::optional<std::uint64_t> witness_id_;
};

/// chipStar can neither reset a device nor, in 1.2.1, make a stream wait for an event: the host waits instead.
class ChipStarDriver final : public HipDriver {
 public:
  using HipDriver::HipDriver;
  ~ChipStarDriver() override { close(); }

  void record(Event event, Stream stream) override {
    HipDriver::record(event, stream);
    const std::lock_guard lock(mutex_);
    origins_[event] = {stream, std::this_thread::get_id()};
  }

  void wait(Stream stream, Event event) override {
    {
      // Destroying a stream finishes its work, so one handle in one thread always means one order.
      const std::lock_guard lock(mutex_);
      if (origins_[event] == Origin{stream, std::this_thread::get_id()}) return;
    }
    api_.check(api_.hipEventSynchronize(event), "wait for an event");
  }

  // Polling an event that has not been reached prints an error.
  bool finished(Event /*event*/) override { return false; }

  void destroy_event(Event event) override {
    const std::lock_guard lock(mutex_);
    origins_.erase(event);
    HipDriver::destroy_event(event);
  }

 private:
  using Origin = std::pair<Stream, std::thread::id>;

  bool is_intact() override { return true; }

  std::mutex mutex_;
  std::map<Event, Origin> origins_;
};

std::shared_ptr<Driver> Hip::open(int device) const {
  if (is_chipstar(library)) return std::make_shared<ChipStarDriver>(*this, device);
  return std::make_shared<RocmDriver>(*this, device);
}

}  // namespace

std::unique_ptr<GpuRuntime> load_hip(SharedLibrary library) { return std::make_unique<Hip>(library); }

}  // namespace whitecap::library

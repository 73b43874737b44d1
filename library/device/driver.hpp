// One device behind a narrow HIP-shaped interface. The defaults describe a device that finishes work as it is given.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "kernels/ir/target.hpp"
#include "kernels/support/workers.hpp"

namespace whitecap::library {

using Stream = void*;
using Event = void*;

struct DeviceDescription {
  std::string id;    ///< "cpu", "cuda:0" or "hip:0".
  std::string name;  ///< The product's.
  kernels::Target target;
};

/// A kernel as its driver holds it.
struct Function {
  void* module = nullptr;
  void* entry = nullptr;
};

/// A launch on a one-dimensional grid within the target's limits.
struct Launch {
  std::int64_t blocks = 1;
  int threads = 1;
  int shared_bytes = 0;        ///< Dynamic.
  void** arguments = nullptr;  ///< A pointer to each of the kernel's parameters.
  bool early = false;          ///< The kernel itself waits for the stream's previous one.
  int cluster = 0;             ///< Blocks, for a kernel whose text does not state them.
};

/// Every call from `allocate` on needs a DeviceScope. Failures are thrown as Error.
class Driver : public std::enable_shared_from_this<Driver> {
 public:
  explicit Driver(DeviceDescription description) : description_(std::move(description)) {}
  virtual ~Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  [[nodiscard]] const DeviceDescription& description() const { return description_; }

  /// The most host threads that one call takes. 0 is no limit.
  [[nodiscard]] int host_threads() const { return host_threads_; }
  void set_host_threads(int threads) { host_threads_ = threads; }
  /// Holds this thread's work to that limit, or to an execution's own `threads` if they are not 0.
  [[nodiscard]] kernels::WorkerLimit limit_threads(int threads = 0) const {
    return kernels::WorkerLimit(threads > 0 ? threads : host_threads());
  }

  /// Whether the program has reset the device, which ends all that this driver has made. `enter` then throws.
  virtual bool was_reset() { return false; }

  /// Makes this the thread's device, and returns what `leave` needs to undo that.
  virtual int enter() { return 0; }
  virtual void leave(int /*previous*/) noexcept {}

  virtual void* allocate(std::size_t bytes) = 0;
  /// Waits for the device's queued work.
  virtual void release(void* pointer) = 0;
  /// Pinned.
  virtual void* allocate_host(std::size_t bytes) { return allocate(bytes); }
  virtual void release_host(void* pointer) { release(pointer); }
  /// Queues a copy between any of host and device memory.
  virtual void copy(void* destination, const void* source, std::size_t bytes, Stream stream) = 0;
  /// Copies from the host and waits, apart from every caller's stream and capture.
  virtual void upload(void* destination, const void* source, std::size_t bytes) {
    copy(destination, source, bytes, nullptr);
  }
  /// Throws std::invalid_argument unless kernels can reach the bytes [begin, end): now, or when a captured graph runs.
  virtual void check_memory(const std::byte* /*begin*/, const std::byte* /*end*/, const char* /*name*/,
                            bool /*captured*/) {}

  /// Whether work waits in streams, and so goes on after the call that gave it.
  [[nodiscard]] virtual bool queues_work() const { return false; }
  virtual Stream create_stream() { return nullptr; }
  virtual void destroy_stream(Stream /*stream*/) {}
  virtual void synchronize(Stream /*stream*/) {}

  virtual Event create_event() { return nullptr; }
  virtual void destroy_event(Event /*event*/) {}
  virtual void record(Event /*event*/, Stream /*stream*/) {}
  virtual void wait(Stream /*stream*/, Event /*event*/) {}
  virtual bool finished(Event /*event*/) { return true; }

  virtual bool capturing(Stream /*stream*/) { return false; }
  /// Tells the capture that a stream is in from every other.
  virtual std::uint64_t capture_id(Stream /*stream*/) { return 0; }
  [[nodiscard]] virtual bool graphs_own_objects() const { return false; }
  /// Has the graph that a stream is capturing call `destroy` when it ends. A failure calls it too.
  virtual void attach_to_graph(Stream /*stream*/, void* object, void (*destroy)(void*)) { destroy(object); }

  /// Loads a compiled kernel that will be launched with so much shared memory.
  virtual Function load(std::string_view binary, const char* entry, int shared_bytes) = 0;
  virtual void unload(Function function) = 0;
  virtual void launch(Function function, const Launch& launch, Stream stream) = 0;

 private:
  DeviceDescription description_;
  std::atomic<int> host_threads_ = 0;
};

/// Makes a device the thread's own, with its limit on host threads, and leaves the thread as it was.
class DeviceScope {
 public:
  explicit DeviceScope(Driver& driver, int threads = 0)
      : driver_(driver), threads_(driver.limit_threads(threads)), previous_(driver.enter()) {}
  ~DeviceScope() { driver_.leave(previous_); }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  Driver& driver_;
  kernels::WorkerLimit threads_;
  int previous_;
};

/// Runs a destructor's driver calls. They fail after a fork or a reset, at exit or on a lost device, when nothing is
/// left to free.
template <typename Body>
void clean_up(Driver& driver, const Body& body) noexcept {
  try {
    const DeviceScope scope(driver);
    body();
  } catch (...) {
    return;
  }
}

/// A stream apart from every caller's stream and capture. It must not outlive the driver.
inline std::shared_ptr<void> own_stream(Driver& driver) {
  const DeviceScope scope(driver);
  return {driver.create_stream(),
          [&driver](Stream stream) { clean_up(driver, [&] { driver.destroy_stream(stream); }); }};
}

/// Owns an allocation. Its end waits for the device, so queued work may still be using it.
class DeviceMemory {
 public:
  DeviceMemory(std::shared_ptr<Driver> driver, std::size_t bytes) : driver_(std::move(driver)), bytes_(bytes) {
    const DeviceScope scope(*driver_);
    pointer_ = driver_->allocate(bytes);
  }
  ~DeviceMemory() {
    clean_up(*driver_, [&] { driver_->release(pointer_); });
  }
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;

  [[nodiscard]] void* data() const { return pointer_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<Driver> driver_;
  std::size_t bytes_;
  void* pointer_ = nullptr;
};

std::shared_ptr<Driver> open_cpu();

}  // namespace whitecap::library

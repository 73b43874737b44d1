// The driver of a GPU, as far as HIP and CUDA agree.
#pragma once

#include <mutex>

#include "library/device/driver.hpp"
#include "library/device/gpu_runtime.hpp"

namespace whitecap::library {

/// While any thread captures a graph in the default mode, allocating, loading or polling would spoil that capture.
class RelaxedCapture {
 public:
  explicit RelaxedCapture(const GpuRuntime& api) : api_(api) { swap(); }
  ~RelaxedCapture() { swap(); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  void swap() {
    if (api_.captures) api_.swap_capture_mode(&mode_);
  }

  const GpuRuntime& api_;
  int mode_ = vendor::capture_relaxed;
};

class GpuDriver : public Driver {
 public:
  bool was_reset() final;
  int enter() final;

  void* allocate(std::size_t bytes) override;
  void release(void* pointer) override;
  void* allocate_host(std::size_t bytes) override;
  void release_host(void* pointer) override;
  void upload(void* destination, const void* source, std::size_t bytes) override;
  void check_memory(const std::byte* begin, const std::byte* end, const char* name, bool captured) override;

  [[nodiscard]] bool queues_work() const override { return true; }
  Stream create_stream() override;
  void destroy_stream(Stream stream) override;
  void synchronize(Stream stream) override;

  Event create_event() override;
  void destroy_event(Event event) override;
  void record(Event event, Stream stream) override;
  void wait(Stream stream, Event event) override;
  bool finished(Event event) override;

  bool capturing(Stream stream) override;
  std::uint64_t capture_id(Stream stream) override;
  void attach_to_graph(Stream stream, void* object, void (*destroy)(void*)) override;

  Function load(std::string_view binary, const char* entry, int shared_bytes) override;
  void unload(Function function) override;
  void launch(Function function, const Launch& launch, Stream stream) override;

 protected:
  /// What the runtime knows of an address.
  struct Location {
    bool known = false;
    int owner = -1;                  ///< The device whose own memory it is; none for managed and pinned memory.
    const std::byte* end = nullptr;  ///< Of its allocation, if the runtime tells at no extra cost.
  };

  GpuDriver(const GpuRuntime& runtime, int device);

  /// False once the device has been reset.
  virtual bool is_intact() = 0;
  /// The vendor's part of `enter`.
  virtual int select() = 0;
  virtual Location locate(const std::byte* address) = 0;
  /// Grants a loaded kernel its shared memory.
  virtual void configure(void* /*entry*/, int /*shared_bytes*/) {}
  /// For a subclass's destructor, where `enter` still works.
  void close() noexcept;

  [[nodiscard]] int device() const { return device_; }

 private:
  struct Capture {
    unsigned long long id = 0;
    void* graph = nullptr;
  };
  Capture capture_of(Stream stream);

  const GpuRuntime& api_;
  int device_;
  bool reaches_host_memory_;
  std::atomic<bool> reset_ = false;
  std::mutex upload_mutex_;
  Stream upload_stream_ = nullptr;
};

}  // namespace whitecap::library

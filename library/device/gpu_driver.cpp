// The driver of a GPU, as far as HIP and CUDA agree.
#include "library/device/gpu_driver.hpp"

namespace whitecap::library {
namespace {

struct UserObjects {
  static constexpr Vendor kind = Vendor::runtime;
  const SharedLibrary& library;
  bool cuda;
  WHITECAP_USER_OBJECT_FUNCTIONS(WHITECAP_BIND_EITHER)
};

}  // namespace

GpuDriver::GpuDriver(const GpuRuntime& runtime, int device)
    : Driver(runtime.describe(device)), api_(runtime), device_(device) {
  // As on Grace Hopper. Elsewhere the device could at best fault host pages in one by one, which nobody intends.
  const auto has = [&](int number) {
    int value = 0;
    if (api_.attribute(&value, number, device) != 0) api_.forget_error();
    return value != 0;
  };
  reaches_host_memory_ = has(api_.attributes().pageable_access) && has(api_.attributes().host_page_tables);
}

bool GpuDriver::was_reset() {
  if (!reset_ && !is_intact()) reset_ = true;
  return reset_;
}

int GpuDriver::enter() {
  require_vendor(Vendor::runtime);
  if (was_reset()) {
    throw Error(WHITECAP_DEVICE_ERROR,
                "the program has reset " + description().id +
                    " or destroyed its context since this plan or generator was made: make it again");
  }
  return select();
}

void GpuDriver::close() noexcept {
  if (upload_stream_ != nullptr) clean_up(*this, [&] { destroy_stream(upload_stream_); });
}

void* GpuDriver::allocate(std::size_t bytes) {
  const RelaxedCapture relaxed(api_);
  void* pointer = nullptr;
  if (const int result = api_.allocate(&pointer, bytes)) {
    api_.fail(result, "allocate " + std::to_string(bytes) + " bytes on " + description().id);
  }
  return pointer;
}

void GpuDriver::release(void* pointer) {
  const RelaxedCapture relaxed(api_);
  api_.check(api_.release(pointer), "free device memory");
}

void* GpuDriver::allocate_host(std::size_t bytes) {
  const RelaxedCapture relaxed(api_);
  void* pointer = nullptr;
  if (const int result = api_.allocate_host(&pointer, bytes, 0)) {
    api_.fail(result, "allocate " + std::to_string(bytes) + " bytes of pinned host memory");
  }
  return pointer;
}

void GpuDriver::release_host(void* pointer) {
  const RelaxedCapture relaxed(api_);
  api_.check(api_.release_host(pointer), "free pinned host memory");
}

void GpuDriver::upload(void* destination, const void* source, std::size_t bytes) {
  const RelaxedCapture relaxed(api_);
  const std::lock_guard lock(upload_mutex_);
  if (upload_stream_ == nullptr) upload_stream_ = create_stream();
  copy(destination, source, bytes, upload_stream_);
  synchronize(upload_stream_);
}

void GpuDriver::check_memory(const std::byte* begin, const std::byte* end, const char* name, bool captured) {
  // What a graph allocates for itself is only a reserved address until the graph runs, and no runtime knows of it.
  const auto belongs_to_graph = [&](const std::byte* address) { return captured && !host_can_read(address); };
  const Location first = locate(begin);
  if (!first.known) {
    if (reaches_host_memory_ || belongs_to_graph(begin)) return;
    throw std::invalid_argument(std::string(name) + " is not memory that " + description().id +
                                " can reach: pass device, managed or pinned memory, not an ordinary host pointer");
  }
  if (first.owner >= 0 && first.owner != device_) {
    throw std::invalid_argument(std::string(name) + " is on device " + std::to_string(first.owner) + ", not on " +
                                description().id);
  }
  // An array may lie across allocations that were mapped side by side, so only an unknown end is wrong.
  if (end > first.end && !locate(end - 1).known && !belongs_to_graph(end - 1)) {
    throw std::invalid_argument(std::string(name) + " needs " + std::to_string(end - begin) +
                                " bytes, which run past the end of its allocation");
  }
}

Stream GpuDriver::create_stream() {
  Stream stream = nullptr;
  api_.check(api_.create_stream(&stream, vendor::stream_non_blocking), "create a stream");
  return stream;
}

void GpuDriver::destroy_stream(Stream stream) {
  const RelaxedCapture relaxed(api_);
  api_.check(api_.destroy_stream(stream), "destroy a stream");
}

void GpuDriver::synchronize(Stream stream) {
  const RelaxedCapture relaxed(api_);
  api_.check(api_.synchronize(stream), "finish a stream's work");
}

Event GpuDriver::create_event() {
  Event event = nullptr;
  api_.check(api_.create_event(&event, vendor::event_without_timing), "create an event");
  return event;
}

void GpuDriver::destroy_event(Event event) { api_.check(api_.destroy_event(event), "destroy an event"); }

void GpuDriver::record(Event event, Stream stream) { api_.check(api_.record(event, stream), "record an event"); }

void GpuDriver::wait(Stream stream, Event event) { api_.check(api_.wait(stream, event, 0), "wait for an event"); }

bool GpuDriver::finished(Event event) {
  const RelaxedCapture relaxed(api_);
  const int result = api_.query(event);
  // ROCm 7 does not keep this as the last error, and before it the next call overwrites it.
  if (result == vendor::error_not_ready) return false;
  api_.check(result, "poll an event");
  return true;
}

bool GpuDriver::capturing(Stream stream) {
  int status = 0;
  if (api_.captures) api_.check(api_.capturing(stream, &status), "use the stream");
  return status != 0;
}

GpuDriver::Capture GpuDriver::capture_of(Stream stream) {
  Capture capture;
  int status = 0;
  void* dependencies = nullptr;
  std::size_t count = 0;
  api_.check(api_.capture_info(stream, &status, &capture.id, &capture.graph, &dependencies, &count), "join a capture");
  if (capture.graph == nullptr) throw Error(WHITECAP_DEVICE_ERROR, "the stream's graph capture has already failed");
  return capture;
}

std::uint64_t GpuDriver::capture_id(Stream stream) { return capture_of(stream).id; }

void GpuDriver::attach_to_graph(Stream stream, void* object, void (*destroy)(void*)) {
  std::unique_ptr<void, void (*)(void*)> owner(object, destroy);
  const UserObjects objects{api_.library, api_.cuda};
  void* const graph = capture_of(stream).graph;
  void* handle = nullptr;
  api_.check(objects.create_object(&handle, object, destroy, 1, vendor::object_without_synchronization),
             "create a graph's user object");
  static_cast<void>(owner.release());
  if (const int result = objects.retain_object(graph, handle, 1, vendor::object_moves_to_graph)) {
    objects.release_object(handle, 1);
    api_.fail(result, "hand a graph its user object");
  }
}

Function GpuDriver::load(std::string_view binary, const char* entry, int shared_bytes) {
  const RelaxedCapture relaxed(api_);
  Function function;
  api_.check(api_.load_module(&function.module, binary.data()), "load a kernel");
  try {
    api_.check(api_.get_function(&function.entry, function.module, entry), "find a kernel in its module");
    configure(function.entry, shared_bytes);
  } catch (...) {
    api_.unload_module(function.module);
    throw;
  }
  return function;
}

void GpuDriver::unload(Function function) {
  const RelaxedCapture relaxed(api_);
  api_.check(api_.unload_module(function.module), "unload a kernel");
}

void GpuDriver::launch(Function function, const Launch& launch, Stream stream) {
  api_.check(api_.launch(function.entry, static_cast<unsigned>(launch.blocks), 1, 1, launch.threads, 1, 1,
                         launch.shared_bytes, stream, launch.arguments, nullptr),
             "launch a kernel");
}

}  // namespace whitecap::library

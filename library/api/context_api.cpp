// The C entry points for contexts, device memory and streams.
#include <map>
#include <mutex>
#include <set>

#include "library/api/handles.hpp"
#include "library/device/devices.hpp"
#include "library/fft/planner.hpp"
#include "library/runtime/context.hpp"
#include "library/runtime/workspace.hpp"

namespace whitecap::library {
namespace {

using Contexts = Handles<whitecap_context, Context>;

/// The memory or streams that callers hold, by device, so that releasing one twice is an error and not a crash.
class Ledger {
 public:
  void add(const Context& context, void* item) {
    const std::lock_guard lock(mutex_);
    items_[context.driver().description().id].insert(item);
  }

  void remove(const Context& context, void* item, const char* complaint) {
    const std::lock_guard lock(mutex_);
    if (items_[context.driver().description().id].erase(item) == 0) throw std::invalid_argument(complaint);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::set<void*>> items_;
};

// Never destroyed, because callers' static destructors release memory and streams.
Ledger& allocations() {
  static auto* const ledger = new Ledger;
  return *ledger;
}

Ledger& host_allocations() {
  static auto* const ledger = new Ledger;
  return *ledger;
}

Ledger& streams() {
  static auto* const ledger = new Ledger;
  return *ledger;
}

/// Runs an entry point's body with the context's device current.
template <typename Body>
whitecap_status on_device(const whitecap_context* handle, const Body& body) {
  return guard([&] {
    const std::shared_ptr<Context> context = context_of(handle);
    const DeviceScope scope(context->driver());
    body(*context);
  });
}

const char* describe(const whitecap_context* handle, std::string DeviceDescription::*part) {
  const char* text = "";
  guard([&] { text = (context_of(handle)->driver().description().*part).c_str(); });
  return text;
}

}  // namespace

std::shared_ptr<Context> context_of(const whitecap_context* handle) { return Contexts::get(handle, "the context"); }

whitecap_context* export_context(std::shared_ptr<Context> context) {
  planner_of(*context);  // Its wisdom file is the one that the environment names now.
  return Contexts::add(std::move(context));
}

}  // namespace whitecap::library

using namespace whitecap::library;

whitecap_status whitecap_context_create(const char* device, whitecap_context** context) {
  return guard([&] {
    whitecap_context*& result = required(context, "the pointer for the context");
    const std::shared_ptr<Driver> driver = open_device(device == nullptr ? "" : device);
    result = export_context(std::make_shared<Context>(driver, planning_target(driver->description().target)));
  });
}

whitecap_status whitecap_context_destroy(whitecap_context* context) {
  return guard([&] { Contexts::remove(context, "the context"); });
}

const char* whitecap_context_device(const whitecap_context* context) {
  return describe(context, &DeviceDescription::id);
}

const char* whitecap_context_device_name(const whitecap_context* context) {
  return describe(context, &DeviceDescription::name);
}

whitecap_status whitecap_context_set_workspace_limit(whitecap_context* context, size_t bytes) {
  return guard([&] { context_of(context)->workspace().set_limit(bytes); });
}

whitecap_status whitecap_context_trim(whitecap_context* context) {
  return guard([&] { context_of(context)->trim(); });
}

whitecap_status whitecap_context_workspace_held(const whitecap_context* context, size_t* bytes) {
  return guard([&] { required(bytes, "the pointer for the size") = context_of(context)->workspace().bytes_held(); });
}

whitecap_status whitecap_context_set_allocator(whitecap_context* context, const whitecap_allocator* allocator) {
  return guard([&] {
    if (allocator != nullptr && (allocator->allocate == nullptr || allocator->release == nullptr)) {
      throw std::invalid_argument("the allocator needs both an allocate and a release function");
    }
    context_of(context)->workspace().set_allocator(allocator == nullptr ? whitecap_allocator{} : *allocator);
  });
}

whitecap_status whitecap_malloc(whitecap_context* context, size_t bytes, void** pointer) {
  return on_device(context, [&](Context& opened) {
    void*& result = required(pointer, "the pointer for the memory");
    result = bytes == 0 ? nullptr : opened.trimming_if_full([&] { return opened.driver().allocate(bytes); });
    if (result != nullptr) allocations().add(opened, result);
  });
}

whitecap_status whitecap_free(whitecap_context* context, void* pointer) {
  if (pointer == nullptr) return WHITECAP_SUCCESS;
  return on_device(context, [&](Context& opened) {
    allocations().remove(opened, pointer, "the memory has been freed, or is not from whitecap_malloc on this device");
    opened.driver().release(pointer);
  });
}

whitecap_status whitecap_malloc_host(whitecap_context* context, size_t bytes, void** pointer) {
  return on_device(context, [&](Context& opened) {
    void*& result = required(pointer, "the pointer for the memory");
    result = bytes == 0 ? nullptr : opened.driver().allocate_host(bytes);
    if (result != nullptr) host_allocations().add(opened, result);
  });
}

whitecap_status whitecap_free_host(whitecap_context* context, void* pointer) {
  if (pointer == nullptr) return WHITECAP_SUCCESS;
  return on_device(context, [&](Context& opened) {
    host_allocations().remove(opened, pointer, "the memory has been freed, or is not from whitecap_malloc_host");
    opened.driver().release_host(pointer);
  });
}

whitecap_status whitecap_copy(whitecap_context* context, void* destination, const void* source, size_t bytes,
                              whitecap_stream stream) {
  return on_device(context, [&](Context& opened) {
    if (bytes == 0) return;
    if (destination == nullptr) throw std::invalid_argument("the destination is null");
    if (source == nullptr) throw std::invalid_argument("the source is null");
    if (opened.driver().capturing(stream))
      throw std::invalid_argument("whitecap_copy waits, so it cannot be captured in a graph");
    opened.driver().copy(destination, source, bytes, stream);
    opened.driver().synchronize(stream);
  });
}

whitecap_status whitecap_stream_create(whitecap_context* context, whitecap_stream* stream) {
  return on_device(context, [&](Context& opened) {
    whitecap_stream& result = required(stream, "the pointer for the stream");
    result = opened.driver().create_stream();
    if (result != nullptr) streams().add(opened, result);
  });
}

whitecap_status whitecap_stream_destroy(whitecap_context* context, whitecap_stream stream) {
  if (stream == nullptr) return WHITECAP_SUCCESS;
  return on_device(context, [&](Context& opened) {
    streams().remove(opened, stream,
                     "the stream has been destroyed, or is not from whitecap_stream_create on this device");
    opened.driver().destroy_stream(stream);
  });
}

whitecap_status whitecap_stream_synchronize(whitecap_context* context, whitecap_stream stream) {
  return on_device(context, [&](Context& opened) { opened.driver().synchronize(stream); });
}

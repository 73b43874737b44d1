// The C entry points for contexts, device memory and streams.
#include <map>
#include <mutex>

#include "library/api/handles.hpp"
#include "library/compile/system_compiler.hpp"
#include "library/device/devices.hpp"
#include "library/fft/planner.hpp"
#include "library/runtime/context.hpp"
#include "library/runtime/workspace.hpp"
#include "library/support/checked.hpp"

namespace whitecap::library {
namespace {

std::shared_ptr<Context> open_context(std::string_view device) {
  const std::shared_ptr<Driver> driver = open_device(device);
  driver->set_host_threads(environment_number("WHITECAP_THREADS", 0));
  return std::make_shared<Context>(driver, planning_target(driver->description().target));
}

/// What a caller's handle stands for. Resetting a device ends its Context, so the handle then opens another.
class ContextSlot {
 public:
  /// `device` is the name by which to open it again.
  ContextSlot(std::shared_ptr<Context> context, std::string device)
      : description_(context->driver().description()), device_(std::move(device)), context_(std::move(context)) {
    planner_of(*context_);  // Its wisdom file is the one that the environment names now.
  }

  [[nodiscard]] const DeviceDescription& description() const { return description_; }

  std::shared_ptr<Context> usable() {
    const std::lock_guard lock(mutex_);
    if (context_->driver().was_reset()) context_ = successor();
    return context_;
  }

  /// Does not wake a device that has been reset.
  std::shared_ptr<Context> latest() {
    const std::lock_guard lock(mutex_);
    return context_;
  }

 private:
  [[nodiscard]] std::shared_ptr<Context> successor() const {
    auto next = std::make_shared<Context>(open_device(device_), context_->target());
    if (next->driver().description().id != description_.id) {
      throw Error(WHITECAP_DEVICE_ERROR, "the program has destroyed the CUDA context that this one was opened in");
    }
    next->driver().set_host_threads(context_->driver().host_threads());
    next->workspace().set_limit(context_->workspace().limit());
    next->workspace().set_allocator(context_->workspace().allocator());
    next->graphs().set_allowance(context_->graphs().allowance());
    planner_of(*next).wisdom().add(planner_of(*context_).wisdom().all());
    return next;
  }

  DeviceDescription description_;
  std::string device_;
  std::mutex mutex_;
  std::shared_ptr<Context> context_;
};

using Contexts = Handles<whitecap_context, ContextSlot>;

std::shared_ptr<ContextSlot> slot_of(const whitecap_context* handle) { return Contexts::get(handle, "the context"); }

/// The memory or streams that callers hold, by device, so that releasing one twice is an error and not a crash.
class Ledger {
 public:
  void add(Driver& driver, void* item) {
    std::shared_ptr<Driver> maker = driver.shared_from_this();  // The one that it replaces ends after the lock.
    const std::lock_guard lock(mutex_);
    Entry& entry = items_[{driver.description().id, item}];
    entry.maker.swap(maker);
    ++entry.holders;
  }

  /// Ends the item through the driver that made it, unless a reset has ended it.
  void release(const whitecap_context* context, void* item, void (Driver::*end)(void*), const char* complaint) {
    const std::shared_ptr<Driver> maker = remove({slot_of(context)->description().id, item}, complaint);
    if (!maker || maker->was_reset()) return;
    const DeviceScope scope(*maker);
    (*maker.*end)(item);
  }

 private:
  using Key = std::pair<std::string, void*>;

  /// After a reset, a new item may have the address of an old one that a caller still holds. There is no telling which
  /// of them is being released, so only the last release counts.
  struct Entry {
    std::shared_ptr<Driver> maker;
    int holders = 0;
  };

  std::shared_ptr<Driver> remove(const Key& key, const char* complaint) {
    const std::lock_guard lock(mutex_);
    const auto found = items_.find(key);
    if (found == items_.end()) throw std::invalid_argument(complaint);
    if (--found->second.holders > 0) return nullptr;
    return std::move(items_.extract(found).mapped().maker);
  }

  std::mutex mutex_;
  std::map<Key, Entry> items_;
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
  guard([&] { text = (slot_of(handle)->description().*part).c_str(); });
  return text;
}

}  // namespace

std::shared_ptr<Context> context_of(const whitecap_context* handle) { return slot_of(handle)->usable(); }

whitecap_context* export_context(std::shared_ptr<Context> context) {
  std::string device = context->driver().description().id;
  return Contexts::add(std::make_shared<ContextSlot>(std::move(context), std::move(device)));
}

}  // namespace whitecap::library

using namespace whitecap::library;

whitecap_status whitecap_context_create(const char* device, whitecap_context** context) {
  return guard([&] {
    whitecap_context*& result = required(context, "the pointer for the context");
    const std::string name = device == nullptr ? "" : device;
    const std::shared_ptr<Context> opened = open_context(name);
    result =
        name == "cuda:current" ? Contexts::add(std::make_shared<ContextSlot>(opened, name)) : export_context(opened);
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

whitecap_status whitecap_context_set_threads(whitecap_context* context, int threads) {
  return guard([&] {
    check_not_negative(threads, "the number of threads");
    slot_of(context)->latest()->driver().set_host_threads(threads);
  });
}

whitecap_status whitecap_context_keep_for_graphs(whitecap_context* context, size_t bytes) {
  return guard([&] { slot_of(context)->latest()->graphs().set_allowance(bytes); });
}

whitecap_status whitecap_context_trim(whitecap_context* context) {
  return guard([&] {
    slot_of(context)->latest()->trim();
    forget_native_code();
    release_free_heap();
  });
}

whitecap_status whitecap_context_workspace_held(const whitecap_context* context, size_t* bytes) {
  return guard([&] { required(bytes, "the pointer for the size") = context_of(context)->workspace().bytes_held(); });
}

whitecap_status whitecap_context_set_allocator(whitecap_context* context, const whitecap_allocator* allocator) {
  return guard([&] { context_of(context)->workspace().set_allocator(checked_allocator(allocator)); });
}

whitecap_status whitecap_malloc(whitecap_context* context, size_t bytes, void** pointer) {
  return on_device(context, [&](Context& opened) {
    void*& result = required(pointer, "the pointer for the memory");
    result = bytes == 0 ? nullptr : opened.trimming_if_full([&] { return opened.driver().allocate(bytes); });
    if (result != nullptr) allocations().add(opened.driver(), result);
  });
}

whitecap_status whitecap_free(whitecap_context* context, void* pointer) {
  if (pointer == nullptr) return WHITECAP_SUCCESS;
  return guard([&] {
    allocations().release(context, pointer, &Driver::release,
                          "the memory has been freed, or is not from whitecap_malloc on this device");
  });
}

whitecap_status whitecap_malloc_host(whitecap_context* context, size_t bytes, void** pointer) {
  return on_device(context, [&](Context& opened) {
    void*& result = required(pointer, "the pointer for the memory");
    result = bytes == 0 ? nullptr : opened.driver().allocate_host(bytes);
    if (result != nullptr) host_allocations().add(opened.driver(), result);
  });
}

whitecap_status whitecap_free_host(whitecap_context* context, void* pointer) {
  if (pointer == nullptr) return WHITECAP_SUCCESS;
  return guard([&] {
    host_allocations().release(context, pointer, &Driver::release_host,
                               "the memory has been freed, or is not from whitecap_malloc_host");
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
    if (result != nullptr) streams().add(opened.driver(), result);
  });
}

whitecap_status whitecap_stream_destroy(whitecap_context* context, whitecap_stream stream) {
  if (stream == nullptr) return WHITECAP_SUCCESS;
  return guard([&] {
    streams().release(context, stream, &Driver::destroy_stream,
                      "the stream has been destroyed, or is not from whitecap_stream_create on this device");
  });
}

whitecap_status whitecap_stream_synchronize(whitecap_context* context, whitecap_stream stream) {
  return on_device(context, [&](Context& opened) { opened.driver().synchronize(stream); });
}

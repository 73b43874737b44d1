// The C API's handles: numbers that are never reused, so a stale or foreign one is an error and not a crash.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>

namespace whitecap::library {

inline std::atomic<std::uintptr_t> last_handle{0};

/// The live objects of one kind. `Handle` is the C API's incomplete struct; `noun` names it in messages.
template <typename Handle, typename Object>
class Handles {
 public:
  static Handle* add(std::shared_ptr<Object> object) {
    auto* handle = reinterpret_cast<Handle*>(last_handle += 16);  // NOLINT(performance-no-int-to-ptr)
    const std::lock_guard lock(table().mutex);
    table().objects.emplace(handle, std::move(object));
    return handle;
  }

  /// The result stays valid even if another thread destroys the handle.
  static std::shared_ptr<Object> get(const Handle* handle, const char* noun) {
    const std::lock_guard lock(table().mutex);
    return find(handle, noun)->second;
  }

  /// Null is ignored.
  static void remove(const Handle* handle, const char* noun) {
    if (handle == nullptr) return;
    std::shared_ptr<Object> object;  // Ends after the lock.
    const std::lock_guard lock(table().mutex);
    const auto entry = find(handle, noun);
    object = std::move(entry->second);
    table().objects.erase(entry);
  }

 private:
  struct Table {
    std::mutex mutex;
    std::unordered_map<const Handle*, std::shared_ptr<Object>> objects;
  };

  /// Never destroyed, because callers' static destructors release handles.
  static Table& table() {
    static auto* const instance = new Table;
    return *instance;
  }

  static auto find(const Handle* handle, const char* noun) {
    if (handle == nullptr) throw std::invalid_argument(std::string(noun) + " is null");
    const auto entry = table().objects.find(handle);
    if (entry == table().objects.end()) {
      throw std::invalid_argument(std::string(noun) + " has been destroyed, or was never created");
    }
    return entry;
  }
};

}  // namespace whitecap::library

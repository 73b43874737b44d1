// The numbers that programs hold for plans and generators, so that a stale one is an error and not a crash.
#pragma once

#include <climits>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "clients/dropin/calls.hpp"

namespace whitecap::dropin {

/// Handles are positive ints, and one that was destroyed comes back only after all the others have been used.
template <typename Object, int stale_status>
class Handles {
 public:
  static int add(std::shared_ptr<Object> object) {
    Table& table = the_table();
    const std::lock_guard lock(table.mutex);
    do {
      table.latest = table.latest % INT_MAX + 1;
    } while (!table.objects.try_emplace(table.latest, object).second);
    return table.latest;
  }

  static std::shared_ptr<Object> get(std::intptr_t handle) {
    Table& table = the_table();
    const std::lock_guard lock(table.mutex);
    return table.find(handle)->second;
  }

  /// Returns the object, so that it is destroyed outside the lock.
  static std::shared_ptr<Object> remove(std::intptr_t handle) {
    Table& table = the_table();
    const std::lock_guard lock(table.mutex);
    return std::move(table.objects.extract(table.find(handle)).mapped());
  }

 private:
  struct Table {
    std::mutex mutex;
    std::map<std::intptr_t, std::shared_ptr<Object>> objects;
    int latest = 0;

    auto find(std::intptr_t handle) {
      const auto found = objects.find(handle);
      require(found != objects.end(), stale_status, "the handle was never created, or has been destroyed");
      return found;
    }
  };

  // Never destroyed, because programs release handles in their static destructors.
  static Table& the_table() {
    static auto* const table = new Table;
    return *table;
  }
};

}  // namespace whitecap::dropin

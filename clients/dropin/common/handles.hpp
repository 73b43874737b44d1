// The handles that programs hold. Each stands for an object of Whitecap's until the vendor's library takes it over.
#pragma once

#include <climits>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <type_traits>

#include "clients/dropin/common/calls.hpp"

namespace whitecap::dropin {

/// A plan or a generator of the vendor's library.
class Twin {
 public:
  /// `destroy` names the function that releases it, without the prefix.
  Twin(const VendorLibrary& vendor, std::intptr_t handle, const char* destroy)
      : vendor_(vendor), handle_(handle), destroy_(destroy) {}
  Twin(const Twin&) = delete;
  Twin& operator=(const Twin&) = delete;
  ~Twin() {
    if (!VendorLibrary::closed()) vendor_.call((library.prefix + std::string(destroy_)).c_str(), handle_);
  }

  [[nodiscard]] const VendorLibrary& vendor() const { return vendor_; }

  /// VendorLibrary's two, with the handle as the first argument.
  template <typename... Arguments>
  int call(const char* name, Arguments... arguments) const {
    return vendor_.call(name, handle_, arguments...);
  }
  template <typename... Arguments>
  void require(const char* name, Arguments... arguments) const {
    vendor_.require(name, handle_, arguments...);
  }

  /// A plan that allocates its own work area, because the program's were sized for Whitecap's.
  bool owns_work_area = false;

 private:
  VendorLibrary vendor_;
  std::intptr_t handle_;
  const char* destroy_;
};

/// An Object has `stale_status`, `destroy_call`, `label()`, and `twin(vendor, refusal)`, which makes the vendor's
/// object in the state that the program's calls so far would have left it.
template <typename Object, typename Handle>
class Handles {
 public:
  /// The whole of a call that writes a new handle through its first parameter. `make` returns the Object.
  template <typename Make, typename... Arguments>
  static int create(const Call& call, Handle* handle, int null_status, const Make& make, Arguments... arguments) {
    if (const VendorLibrary* const vendor = bypass(call)) return vendor->call(call.name, handle, arguments...);
    const auto serve = [&] {
      insist(handle != nullptr, null_status, "the pointer for the handle is null");
      *handle = 0;
      *handle = add(make(), nullptr, "");
    };
    return serve_or_forward(call, serve, [&](const VendorLibrary& vendor, const Refusal& refusal) {
      Handle theirs = 0;
      const int status = vendor.call(call.name, &theirs, arguments...);
      if (status == 0)
        *handle = add(nullptr, std::make_unique<Twin>(vendor, theirs, Object::destroy_call), refusal.what());
      return forwarded(call, vendor, refusal.what(), status);
    });
  }

  /// The whole of a call whose first parameter is a handle. `serve` reaches the object through get().
  template <typename... Arguments>
  static int use(const Call& call, Handle handle, const Serve& serve, Arguments... arguments) {
    return use_or(
        call, handle, serve, [&](const Twin& twin) { return twin.call(call.name, arguments...); }, arguments...);
  }

  /// The same for a call that is one member of the object, with the same arguments.
  template <typename Member, typename... Arguments>
  static int use_member(const Call& call, Handle handle, Member member, Arguments... arguments) {
    const auto serve = [&] { (get(handle).*member)(arguments...); };
    return use(call, handle, serve, arguments...);
  }

  /// The same, where a twin needs more than the call as it is.
  template <typename OnTwin, typename... Arguments>
  static int use_or(const Call& call, Handle handle, const Serve& serve, const OnTwin& on_twin,
                    Arguments... arguments) {
    if (const auto vendor = owner(call, handle)) return vendor->call(call.name, handle, arguments...);
    const std::shared_ptr<Slot> slot = find(handle);
    if (slot == nullptr)
      return serve_or_forward(call, serve, [](auto&, const Refusal& refusal) { return refusal.status; });

    const std::lock_guard lock(slot->mutex);
    if (slot->twin) return forwarded(call, slot->twin->vendor(), slot->reason, on_twin(*slot->twin));
    return serve_or_forward(call, serve, [&](const VendorLibrary& vendor, const Refusal& refusal) {
      std::unique_ptr<Twin> twin = slot->object->twin(vendor, refusal);
      const int status = on_twin(*twin);
      const std::string label = slot->object->label();
      slot->reason = refusal.what() + (label.empty() ? "" : " (" + label + ")");
      // A call that the vendor refuses too changes nothing.
      if (status == 0) {
        slot->twin = std::move(twin);
        slot->object.reset();
      }
      return forwarded(call, vendor, slot->reason, status);
    });
  }

  /// The same for a feature that only the vendor's library has.
  template <typename... Arguments>
  static int pass(const Call& call, Handle handle, const char* feature, Arguments... arguments) {
    const auto serve = [&] {
      get(handle);
      lack(feature);
    };
    return use(call, handle, serve, arguments...);
  }

  static int destroy(const Call& call, Handle handle, std::optional<Handle> harmless = std::nullopt) {
    if (const auto vendor = owner(call, handle)) return vendor->call(call.name, handle);
    return answer(call, [&] {
      // Held here, so that the object is destroyed outside the lock.
      const std::shared_ptr<Slot> slot = find(handle);
      require_live(slot != nullptr || handle == harmless);
      const std::lock_guard lock(table().mutex);
      table().slots.erase(handle);
    });
  }

  /// Only for the `serve` of a call on this handle.
  static Object& get(Handle handle) {
    const std::shared_ptr<Slot> slot = find(handle);
    require_live(slot != nullptr);
    return *slot->object;
  }

 private:
  /// It holds either the object or its twin.
  struct Slot {
    std::unique_ptr<Object> object;
    std::unique_ptr<Twin> twin;
    std::string reason;
    std::mutex mutex;
  };

  struct Table {
    std::mutex mutex;
    std::map<Handle, std::shared_ptr<Slot>> slots;
    int latest = -1;
  };

  // Never destroyed, because programs release handles in their static destructors.
  static Table& table() {
    static auto* const all = new Table;
    return *all;
  }

  static void require_live(bool live) {
    insist(live, Object::stale_status, "the handle was never created, or has been destroyed");
  }

  /// Handles are odd, unlike the vendors' pointers. One that was destroyed comes back only after all the others.
  static Handle add(std::unique_ptr<Object> object, std::unique_ptr<Twin> twin, const char* reason) {
    const auto slot = std::make_shared<Slot>();
    slot->object = std::move(object);
    slot->twin = std::move(twin);
    slot->reason = reason;
    Table& all = table();
    const std::lock_guard lock(all.mutex);
    do {
      all.latest = all.latest == INT_MAX ? 1 : all.latest + 2;
    } while (!all.slots.try_emplace(all.latest, slot).second);
    return all.latest;
  }

  static std::shared_ptr<Slot> find(Handle handle) {
    const std::lock_guard lock(table().mutex);
    const auto found = table().slots.find(handle);
    return found == table().slots.end() ? nullptr : found->second;
  }

  /// The vendor's library, if the handle is its own. Even one that the program opened by its path calls the drop-in.
  static std::optional<VendorLibrary> owner(const Call& call, Handle handle) {
    if (const VendorLibrary* const vendor = bypass(call)) return *vendor;
    const bool pointer = std::is_same_v<Handle, std::intptr_t> && handle > 0xffff && handle % 2 == 0;
    return pointer ? VendorLibrary::loaded(call.caller) : std::nullopt;
  }
};

}  // namespace whitecap::dropin

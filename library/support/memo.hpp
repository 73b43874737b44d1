// A bounded cache whose values are each made once, however many threads ask.
#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace whitecap::library {

/// Keeps the most recently used values, up to a count and a sum of any `Value::bytes()`. Those it drops live on while
/// others hold them.
template <typename Key, typename Value>
class Memo {
 public:
  Memo(std::size_t max_count, std::size_t max_bytes) : max_count_(max_count), max_bytes_(max_bytes) {}

  /// `make` runs outside the cache's lock. If it throws or returns null, the next caller tries again.
  template <typename Make>
  std::shared_ptr<const Value> get(const Key& key, const Make& make) {
    const std::shared_ptr<Entry> entry = touch(key);
    const std::lock_guard making(entry->making);
    if (!entry->value) {
      entry->value = make();
      Entries dropped;  // Destroying a value may wait for the device, so that happens after the lock.
      const std::lock_guard lock(mutex_);
      if (const auto found = index_.find(key); found != index_.end() && *found->second == entry) {
        if constexpr (requires { entry->value->bytes(); }) entry->bytes = entry->value ? entry->value->bytes() : 0;
        bytes_ += entry->bytes;
      }
      shrink(dropped);
    }
    return entry->value;
  }

  void clear() {
    Entries dropped;
    const std::lock_guard lock(mutex_);
    index_.clear();
    dropped.swap(recent_);
    bytes_ = 0;
  }

 private:
  struct Entry {
    explicit Entry(Key name) : key(std::move(name)) {}
    Key key;
    std::size_t bytes = 0;
    std::mutex making;
    std::shared_ptr<const Value> value;
  };
  using Entries = std::list<std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> touch(const Key& key) {
    Entries dropped;
    const std::lock_guard lock(mutex_);
    if (const auto found = index_.find(key); found != index_.end()) {
      recent_.splice(recent_.begin(), recent_, found->second);
    } else {
      Entries added{std::make_shared<Entry>(key)};
      index_.emplace(key, added.begin());
      recent_.splice(recent_.begin(), added);
      shrink(dropped);
    }
    return recent_.front();
  }

  void shrink(Entries& dropped) {
    while (recent_.size() > 1 && (recent_.size() > max_count_ || bytes_ > max_bytes_)) {
      bytes_ -= recent_.back()->bytes;
      index_.erase(recent_.back()->key);
      dropped.splice(dropped.end(), recent_, std::prev(recent_.end()));
    }
  }

  std::size_t max_count_;
  std::size_t max_bytes_;
  std::mutex mutex_;
  Entries recent_;  ///< The newest first.
  std::map<Key, typename Entries::iterator> index_;
  std::size_t bytes_ = 0;
};

}  // namespace whitecap::library

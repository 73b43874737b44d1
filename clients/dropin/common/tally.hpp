// Counts events for `whitecap run --report`.
#pragma once

#include <string>

#include "clients/dropin/common/record.hpp"

namespace whitecap::dropin {

bool reporting();

/// One line of the report. Without a report it does nothing.
class Tally {
 public:
  Tally() = default;
  Tally(Record::Kind kind, const std::string& text);

  void count() const {
    if (record_ != nullptr) __atomic_fetch_add(&record_->count, 1, __ATOMIC_RELAXED);
  }

 private:
  Record* record_ = nullptr;
};

}  // namespace whitecap::dropin

// One context's wisdom: its file's, read when first wanted, and what it has tuned or imported since.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>

#include "plan/search/wisdom.hpp"

namespace whitecap::library {

/// Any number of threads may share one.
class WisdomStore {
 public:
  /// Its file is default_wisdom_file().
  WisdomStore(std::string device, const kernels::Target& target);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] plan::Wisdom all();

  /// Nothing if the problem has not been tuned on this device.
  [[nodiscard]] std::optional<plan::Choices> find(const plan::Problem& problem, const plan::Request& request);
  [[nodiscard]] plan::Choices passes(const plan::Problem& problem, const plan::Request& request) {
    return find(problem, request).value_or(plan::Choices{});
  }

  void add(const plan::Wisdom& newer);
  void add(const plan::Problem& problem, const plan::Request& request, plan::Wisdom::Entry entry);

  /// Merges into the file only what was added since the last save, so others' later findings there stay.
  void save();

  /// Held while tuning, so that threads do not disturb each other's timings.
  std::recursive_mutex tuning;

 private:
  /// Needs the lock.
  plan::Wisdom& known();

  std::string device_;
  std::string target_;
  std::filesystem::path file_;
  std::mutex mutex_;
  std::optional<plan::Wisdom> known_;
  plan::Wisdom unsaved_;
};

/// The schedule that wisdom names. With no names, or with ones that the planner does not know, the cost model's.
plan::Schedule wise_schedule(const plan::Problem& problem, const kernels::Target& target, const plan::Request& request,
                             const plan::Choices& passes);

/// For a caller with no context: a named target's schedule, or for null the default device's, which follows wisdom.
plan::Schedule schedule_on(const char* target, const plan::Problem& problem, bool in_place);

}  // namespace whitecap::library

// One context's wisdom: its file's, read when first wanted, and what it has tuned or imported since.
#include "library/fft/wisdom_store.hpp"

#include "library/device/devices.hpp"
#include "library/fft/batches.hpp"
#include "library/fft/names.hpp"
#include "library/fft/wisdom_file.hpp"
#include "library/support/log.hpp"
#include "plan/search/alternatives.hpp"

namespace whitecap::library {

WisdomStore::WisdomStore(std::string device, const kernels::Target& target)
    : device_(std::move(device)), target_(target_text(target)), file_(default_wisdom_file()) {}

plan::Wisdom& WisdomStore::known() {
  if (known_) return *known_;
  try {
    std::error_code unknown;
    const bool absent = !std::filesystem::exists(file_, unknown) && !unknown;
    return known_.emplace(absent ? plan::Wisdom{} : read_wisdom_file(file_));
  } catch (const Error& error) {
    log("wisdom ignored: %s", error.what());
    return known_.emplace();
  }
}

plan::Wisdom WisdomStore::all() {
  const std::lock_guard lock(mutex_);
  return known();
}

std::optional<plan::Choices> WisdomStore::find(const plan::Problem& problem, const plan::Request& request) {
  const std::lock_guard lock(mutex_);
  const auto& entries = known().entries;
  if (entries.empty() || !plan::is_tunable(problem)) return std::nullopt;
  const auto found = entries.find(plan::wisdom_key(device_, target_, problem, request));
  return found == entries.end() ? std::nullopt : std::optional(found->second.passes);
}

void WisdomStore::add(const plan::Wisdom& newer) {
  const std::lock_guard lock(mutex_);
  known().merge(newer);
  unsaved_.merge(newer);
}

void WisdomStore::add(const plan::Problem& problem, const plan::Request& request, plan::Wisdom::Entry entry) {
  add({.entries = {{plan::wisdom_key(device_, target_, problem, request), std::move(entry)}}});
}

void WisdomStore::save() {
  const std::lock_guard lock(mutex_);
  add_to_wisdom_file(file_, unsaved_);
  unsaved_ = {};
}

plan::Schedule wise_schedule(const plan::Problem& problem, const kernels::Target& target, const plan::Request& request,
                             const plan::Choices& passes) {
  if (passes.empty()) return usual_schedule(problem, target, request);
  std::optional<plan::Schedule> tuned = plan::recall(problem, target, request, passes);
  log("wisdom for %s %s", name_of(problem).c_str(), tuned ? "used" : "skipped: this release plans no such passes");
  return tuned ? std::move(*tuned) : usual_schedule(problem, target, request);
}

plan::Schedule schedule_on(const char* target, const plan::Problem& problem, bool in_place) {
  const plan::Request request{.in_place = in_place};
  if (target != nullptr) return usual_schedule(problem, parse_target(target), request);
  const DeviceDescription device = open_device("")->description();
  const kernels::Target planned = planning_target(device.target);
  return wise_schedule(problem, planned, request, WisdomStore(device.name, planned).passes(problem, request));
}

}  // namespace whitecap::library

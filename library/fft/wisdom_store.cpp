// One context's wisdom: its file's, read when first wanted, and what it has tuned or imported since.
#include "library/fft/wisdom_store.hpp"

#include "library/device/devices.hpp"
#include "library/fft/batches.hpp"
#include "library/fft/names.hpp"
#include "library/fft/wisdom_file.hpp"
#include "library/support/hash.hpp"
#include "library/support/log.hpp"
#include "plan/fusion/fuse.hpp"
#include "plan/search/alternatives.hpp"

namespace whitecap::library {
namespace {

/// Logs what became of the entry with these passes.
std::optional<plan::Schedule> recall_for(const std::string& name, std::span<const plan::Candidate> candidates,
                                         const kernels::Target& target, const plan::Choices& passes) {
  std::optional<plan::Schedule> tuned = plan::recall(candidates, target, passes);
  log("wisdom for %s %s", name.c_str(), tuned ? "used" : "skipped: this release plans no such passes");
  return tuned;
}

WisdomStore default_devices_wisdom() {
  const DeviceDescription device = open_device("")->description();
  return {device.name, planning_target(device.target)};
}

}  // namespace

std::string PipelineProblem::name() const {
  std::string text = save(graph);
  for (const plan::pipeline::Shape& each : strides) {
    text += "strides";
    for (const std::int64_t stride : each) text += " " + std::to_string(stride);
    text += "\n";
  }
  return "pipeline " + hash(text);
}

std::vector<plan::Candidate> PipelineProblem::alternatives(const kernels::Target& target) const {
  constexpr std::size_t others = 3;
  std::vector<plan::Candidate> all = plan::fusion::alternatives(graph, strides, target, others);
  std::erase_if(all,
                [&](const plan::Candidate& one) { return one.schedule.workspace_bytes > request.workspace_limit; });
  return all;
}

WisdomStore::WisdomStore(std::string device, kernels::Target target)
    : device_(std::move(device)), target_(std::move(target)), file_(default_wisdom_file()) {}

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

std::optional<plan::Wisdom::Entry> WisdomStore::entry(const std::function<std::string()>& name,
                                                      const plan::Request& request) {
  const std::lock_guard lock(mutex_);
  const auto& entries = known().entries;
  if (entries.empty()) return std::nullopt;
  const auto found = entries.find(plan::wisdom_key(device_, target_text(target_), name(), request));
  return found == entries.end() ? std::nullopt : std::optional(found->second);
}

std::optional<plan::Choices> WisdomStore::find(const plan::Problem& problem, const plan::Request& request) {
  if (!plan::is_tunable(problem)) return std::nullopt;
  const auto found = entry([&] { return plan::wisdom_name(problem); }, request);
  return found ? std::optional(found->passes) : std::nullopt;
}

std::optional<plan::Schedule> WisdomStore::tuned(const PipelineProblem& problem) {
  const auto found = entry([&] { return problem.name(); }, problem.request);
  if (!found || found->passes.empty()) return std::nullopt;
  const std::vector<plan::Candidate> all = problem.alternatives(target_);
  return recall_for(problem.name(), std::span(all).subspan(std::min(found->packing, all.size())), target_,
                    found->passes);
}

void WisdomStore::add(const plan::Wisdom& newer) {
  const std::lock_guard lock(mutex_);
  known().merge(newer);
  unsaved_.merge(newer);
}

void WisdomStore::add(std::string problem, const plan::Request& request, plan::Wisdom::Entry entry) {
  add({.entries = {{plan::wisdom_key(device_, target_text(target_), std::move(problem), request), std::move(entry)}}});
}

void WisdomStore::save() {
  const std::lock_guard lock(mutex_);
  add_to_wisdom_file(file_, unsaved_);
  unsaved_ = {};
}

plan::Schedule wise_schedule(const plan::Problem& problem, const kernels::Target& target, const plan::Request& request,
                             const plan::Choices& passes) {
  if (passes.empty()) return usual_schedule(problem, target, request);
  auto tuned = recall_for(name_of(problem), plan::alternatives(problem, target, request), target, passes);
  return tuned ? std::move(*tuned) : usual_schedule(problem, target, request);
}

plan::Schedule schedule_on(const char* target, const plan::Problem& problem, bool in_place) {
  const plan::Request request{.in_place = in_place};
  if (target != nullptr) return usual_schedule(problem, parse_target(target), request);
  WisdomStore wisdom = default_devices_wisdom();
  return wise_schedule(problem, wisdom.target(), request, wisdom.passes(problem, request));
}

plan::Schedule schedule_on(const char* target, const PipelineProblem& problem) {
  if (target != nullptr) return plan::fusion::make_schedule(problem.graph, problem.strides, parse_target(target));
  WisdomStore wisdom = default_devices_wisdom();
  std::optional<plan::Schedule> tuned = wisdom.tuned(problem);
  return tuned ? std::move(*tuned) : plan::fusion::make_schedule(problem.graph, problem.strides, wisdom.target());
}

}  // namespace whitecap::library

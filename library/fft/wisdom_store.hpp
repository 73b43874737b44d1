// One context's wisdom: its file's, read when first wanted, and what it has tuned or imported since.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>

#include "plan/pipeline/graph.hpp"
#include "plan/search/buffers.hpp"
#include "plan/search/wisdom.hpp"

namespace whitecap::library {

/// All that a pipeline's passes depend on.
struct PipelineProblem {
  const plan::pipeline::Graph& graph;
  const std::vector<plan::pipeline::Shape>& strides;  ///< Of each input and then each output.
  plan::Request request{};

  /// The `problem` of its key.
  [[nodiscard]] std::string name() const;
  /// What tuning chooses among, the cheapest first.
  [[nodiscard]] std::vector<plan::Candidate> alternatives(const kernels::Target& target) const;
};

/// Any number of threads may share one.
class WisdomStore {
 public:
  /// Its file is default_wisdom_file().
  WisdomStore(std::string device, kernels::Target target);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] const kernels::Target& target() const { return target_; }
  [[nodiscard]] plan::Wisdom all();

  /// Nothing if the problem has not been tuned on this device.
  [[nodiscard]] std::optional<plan::Choices> find(const plan::Problem& problem, const plan::Request& request);
  [[nodiscard]] plan::Choices passes(const plan::Problem& problem, const plan::Request& request) {
    return find(problem, request).value_or(plan::Choices{});
  }

  /// Nothing unless tuning has found a better schedule than the cost model's, and the planner still knows of it.
  [[nodiscard]] std::optional<plan::Schedule> tuned(const PipelineProblem& problem);

  void add(const plan::Wisdom& newer);
  void add(std::string problem, const plan::Request& request, plan::Wisdom::Entry entry);

  /// Merges into the file only what was added since the last save, so others' later findings there stay.
  void save();

  /// Held while tuning, so that threads do not disturb each other's timings.
  std::recursive_mutex tuning;

 private:
  /// Needs the lock.
  plan::Wisdom& known();
  /// `name` gives the key's problem, and is not called if there is no wisdom at all.
  std::optional<plan::Wisdom::Entry> entry(const std::function<std::string()>& name, const plan::Request& request);

  std::string device_;
  kernels::Target target_;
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
plan::Schedule schedule_on(const char* target, const PipelineProblem& problem);

}  // namespace whitecap::library

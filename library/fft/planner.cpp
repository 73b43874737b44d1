// Turns a context's problems into transforms that run, and remembers the recent ones.
#include "library/fft/planner.hpp"

#include "library/fft/batches.hpp"
#include "library/fft/names.hpp"

namespace whitecap::library {
namespace {

// Of each cache.
constexpr std::size_t max_entries = 256;
constexpr std::size_t max_bytes = 64 << 20;

}  // namespace

Planner::Planner(Context& context)
    : context_(context),
      wisdom_(context.driver().description().name, context.target()),
      schedules_(max_entries, max_bytes),
      variants_(max_entries, max_bytes),
      backends_own_(max_entries, max_bytes) {
  backend_of(context);  // Made first, it outlives the transforms here and is trimmed after them.
}

std::shared_ptr<const plan::Schedule> Planner::models_schedule(const plan::Problem& problem,
                                                               const plan::Request& request) {
  return schedules_.get({problem, request}, [&] {
    return std::make_shared<plan::Schedule>(plan::make_schedule(problem, context_.target(), request));
  });
}

std::shared_ptr<const plan::Schedule> Planner::schedule(const plan::Problem& problem, const plan::Request& request,
                                                        const plan::Choices& tuned) {
  if (tuned.empty()) {
    const auto plan_for = [&](const plan::Problem& planned) { return *models_schedule(planned, request); };
    return std::make_shared<plan::Schedule>(usual_schedule(problem, request, plan_for));
  }
  return schedules_.get({problem, request, tuned}, [&] {
    return std::make_shared<plan::Schedule>(wise_schedule(problem, context_.target(), request, tuned));
  });
}

std::shared_ptr<const Transform> Planner::backends_own(const plan::Problem& problem, const plan::Request& request) {
  return backends_own_.get({problem, request}, [&] {
    std::shared_ptr<const Transform> own = own_plan(context_.target(), problem, request, name_of(problem));
    if (own) own->fill_tables();
    return own;
  });
}

std::shared_ptr<const Transform> Planner::transform(const plan::Problem& problem, const plan::Request& request,
                                                    const plan::Choices& tuned, const kernels::HookSources& hooks) {
  if (std::shared_ptr<const Transform> own = backends_own(problem, request)) return own;
  return variant({problem, request, tuned, hooks});
}

std::shared_ptr<const Variant> Planner::variant(const Key& key) {
  return variants_.get(key, [&] {
    std::optional<plan::Problem> shared;  // The problem whose passes this one takes.
    const auto plan_for = [&](const plan::Problem& planned) {
      shared = planned == key.problem ? std::nullopt : std::optional(planned);
      return *models_schedule(planned, key.request);
    };
    plan::Schedule passes = key.tuned.empty() ? usual_schedule(key.problem, key.request, plan_for)
                                              : *schedule(key.problem, key.request, key.tuned);
    const std::string name = name_of(key.problem);
    if (!shared) return std::make_shared<Variant>(context_, std::move(passes), name, key.hooks);
    return std::make_shared<Variant>(*variant({*shared, key.request}), std::move(passes), name);
  });
}

whitecap_facts Planner::facts(const plan::Problem& problem, const plan::Request& request, const plan::Choices& tuned) {
  const std::shared_ptr<const Transform> own = own_plan(context_.target(), problem, request, name_of(problem));
  if (own) return {own->passes(), static_cast<std::size_t>(own->workspace_bytes()), 1};
  const auto planned = schedule(problem, request, tuned);
  return {static_cast<int>(planned->passes.size()), static_cast<std::size_t>(planned->workspace_bytes), 1};
}

std::string Planner::describe(const plan::Problem& problem, const plan::Request& request, const plan::Choices& tuned) {
  const std::shared_ptr<const Transform> own = own_plan(context_.target(), problem, request, name_of(problem));
  return own ? own->describe() : plan::describe(*schedule(problem, request, tuned));
}

void Planner::trim() {
  schedules_.clear();
  variants_.clear();
  backends_own_.clear();
}

Planner& planner_of(Context& context) {
  return context.part<Planner>([&] { return std::make_unique<Planner>(context); });
}

}  // namespace whitecap::library

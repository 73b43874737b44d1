#include "library/tune/tuner.hpp"

#include "library/fft/batches.hpp"
#include "library/fft/names.hpp"
#include "library/fft/planner.hpp"
#include "library/support/log.hpp"
#include "plan/fusion/fuse.hpp"

namespace whitecap::library {
namespace {

plan::Request request_of(const Context& context, bool in_place) {
  return {.in_place = in_place, .workspace_limit = context.workspace().limit()};
}

bool is_covered(Context& context, const plan::Problem& problem, const plan::Request& request) {
  const std::optional<plan::Choices> passes = planner_of(context).wisdom().find(problem, request);
  if (!passes || passes->empty()) return passes.has_value();
  return plan::choices_of(*planner_of(context).schedule(problem, request, *passes)) == *passes;
}

Tuning keep(WisdomStore& wisdom, std::string problem, const plan::Request& request, Tuning tuning) {
  wisdom.add(std::move(problem), request,
             {.passes = tuning.passes, .measured = tuning.summary(), .packing = tuning.packing});
  if (!wisdom.file().empty()) wisdom.save();
  return tuning;
}

}  // namespace

Entrants entrants_of(const plan::Problem& problem, const kernels::Target& target, const plan::Request& request) {
  return {name_of(problem), usual_schedule(problem, target, request), plan::alternatives(problem, target, request)};
}

Entrants entrants_of(const PipelineProblem& problem, const kernels::Target& target) {
  return {problem.name(), plan::fusion::make_schedule(problem.graph, problem.strides, target),
          problem.alternatives(target), true};
}

Tuning tune(Context& context, const plan::Problem& problem, bool in_place, const Progress& progress) {
  if (!plan::is_tunable(problem)) return {};
  const plan::Request request = request_of(context, in_place);
  // A back end's own plans have no passes to choose.
  if (own_plan(context.target(), problem, request, name_of(problem))) return {};
  // This refuses an impossible placement or limit before anything is allocated.
  const Entrants entrants = entrants_of(problem, context.target(), request);
  WisdomStore& wisdom = planner_of(context).wisdom();
  const std::lock_guard lock(wisdom.tuning);
  Trial trial(context, problem, in_place);
  return keep(wisdom, plan::wisdom_name(problem), request, measure(context, entrants, trial, progress));
}

Tuning tune(Context& context, const PipelineProblem& problem, const Progress& progress) {
  const Entrants entrants = entrants_of(problem, context.target());
  WisdomStore& wisdom = planner_of(context).wisdom();
  const std::lock_guard lock(wisdom.tuning);
  Trial trial(context, problem.graph, problem.strides);
  return keep(wisdom, entrants.name, problem.request, measure(context, entrants, trial, progress));
}

void tune_if_new(Context& context, const plan::Problem& problem) {
  const std::lock_guard lock(planner_of(context).wisdom().tuning);
  for (const bool in_place : {false, true}) {
    const auto give_up = [&](const std::exception& error) {
      log("tune %s %s: %s", name_of(problem).c_str(), in_place ? "in place" : "out of place", error.what());
    };
    try {
      if (!is_covered(context, problem, request_of(context, in_place))) tune(context, problem, in_place, {});
    } catch (const Error& error) {
      if (error.status() == WHITECAP_DEVICE_ERROR) throw;
      give_up(error);
    } catch (const std::invalid_argument& impossible_placement) {
      give_up(impossible_placement);
    } catch (const std::length_error& past_the_limit) {
      give_up(past_the_limit);
    }
  }
}

}  // namespace whitecap::library

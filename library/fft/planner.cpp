// Turns a context's problems into transforms that run, and remembers the recent ones.
#include "library/fft/planner.hpp"

#include "library/fft/names.hpp"
#include "library/fft/variant.hpp"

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
      backends_own_(max_entries, max_bytes) {}

std::shared_ptr<const plan::Schedule> Planner::schedule(const plan::Problem& problem, const plan::Request& request,
                                                        const plan::PassNames& tuned) {
  return schedules_.get({problem, request, tuned}, [&] {
    return std::make_shared<plan::Schedule>(wise_schedule(problem, context_.target(), request, tuned));
  });
}

std::shared_ptr<const Transform> Planner::backends_own(const plan::Problem& problem, const plan::Request& request) {
  // It is the same for every alignment.
  const plan::Request usual{.in_place = request.in_place, .workspace_limit = request.workspace_limit};
  return backends_own_.get({problem, usual}, [&] {
    std::shared_ptr<const Transform> own = backend_of(context_).prepare(problem, usual, name_of(problem));
    if (own) own->fill_tables();
    return own;
  });
}

std::shared_ptr<const Transform> Planner::transform(const plan::Problem& problem, const plan::Request& request,
                                                    const plan::PassNames& tuned, const kernels::HookSources& hooks) {
  if (std::shared_ptr<const Transform> own = backends_own(problem, request)) return own;
  return variants_.get({problem, request, tuned, hooks}, [&] {
    return std::make_shared<Variant>(context_, *schedule(problem, request, tuned), name_of(problem), hooks);
  });
}

std::int64_t Planner::workspace_bytes(const plan::Problem& problem, const plan::Request& request,
                                      const plan::PassNames& tuned) {
  const std::shared_ptr<const Transform> own = backend_of(context_).prepare(problem, request, name_of(problem));
  return own ? own->workspace_bytes() : schedule(problem, request, tuned)->workspace_bytes;
}

std::string Planner::describe(const plan::Problem& problem, const plan::Request& request,
                              const plan::PassNames& tuned) {
  const std::shared_ptr<const Transform> own = backend_of(context_).prepare(problem, request, name_of(problem));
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

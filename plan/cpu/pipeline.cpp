#include "plan/cpu/pipeline.hpp"

#include <algorithm>
#include <sstream>

#include "plan/cpu/parts.hpp"

namespace whitecap::plan::cpu {

struct Pipeline::Plan {
  Layout layout;
  std::unique_ptr<Part> root = make_parts(layout);
};

Pipeline::Pipeline(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides)
    : Pipeline(graph, strides, kernels::cpu::chosen_vector_set(), l2_bytes) {}

Pipeline::Pipeline(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides,
                   const kernels::cpu::VectorSet& set, std::int64_t cache_bytes)
    : plan_(new Plan{{graph, strides, set, cache_bytes}}) {}

Pipeline::~Pipeline() = default;

std::int64_t Pipeline::workspace_bytes() const { return plan_->root->workspace; }

int Pipeline::passes() const { return static_cast<int>(plan_->layout.blocking.root.body.size()); }

std::string Pipeline::describe() const {
  std::vector<std::string> stages;
  std::istringstream lines(plan_->root->name);
  for (std::string line; std::getline(lines, line);) stages.push_back(line);
  return describe_passes(stages, plan_->layout.set.name + std::string(" vectors"), workspace_bytes());
}

std::vector<plan::Place> Pipeline::arrays() const {
  const Steps& steps = plan_->layout.steps;
  std::vector<plan::Place> places;
  const auto reach = [&](const StoredArray& array) {
    if (array.owner == StoredArray::Owner::plan) return;
    places.push_back(
        {.array = array.owner == StoredArray::Owner::input ? Array::input : Array::output, .number = array.number});
  };
  for (const Step& step : steps.list) {
    reach(steps.arrays[step.result]);
    for (const Step::Read& read : step.reads) reach(steps.arrays[read.array]);
  }
  return places;
}

bool Pipeline::takes_scalars() const {
  for (const Step& step : plan_->layout.steps.list) {
    if (step.lines && step.lines->scalar != none) return true;
    for (const Formula& formula : step.formulas) {
      if (std::ranges::count(formula.terms, Term::Kind::scalar, &Term::kind) > 0) return true;
    }
  }
  return false;
}

std::int64_t Pipeline::prepare() const {
  const std::scoped_lock lock(preparing_);
  Layout& layout = plan_->layout;
  if (!prepared_) {
    for (const auto& [task, node] : layout.transforms) node->prepare(layout.machine_for(task));
    plan_->root->prepare();
    for (Machine& machine : layout.machines) machine.forget_recipes();
    prepared_ = true;
  }
  return layout.machines[0].table_bytes + layout.machines[1].table_bytes;
}

void Pipeline::run(const Operands& operands) const {
  if (!prepared_) prepare();
  const Part& root = *plan_->root;
  Scratch scratch(root.scratch);
  root.run({&operands}, {.threads = threads_for(root.cost),
                         .workspace = static_cast<std::byte*>(operands.workspace),
                         .scratch = scratch.data()});
}

}  // namespace whitecap::plan::cpu

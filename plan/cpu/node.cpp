#include "plan/cpu/node.hpp"

#include <algorithm>
#include <array>

#include "kernels/support/numbers.hpp"

namespace whitecap::plan::cpu {
namespace {

class Loop final : public Node {
 public:
  Loop(NodePointer body, std::vector<Repeat> repeats)
      : body_(std::move(body)), repeats_(std::move(repeats)), count_(count_of(repeats_)) {
    cost = body_->cost * static_cast<double>(count_);
    workspace = body_->workspace;
    passes = body_->passes;
    const auto is_dense = [](std::int64_t bytes, std::int64_t stride) {
      return bytes <= Prefetcher::most_bytes && stride >= bytes && stride <= 2 * bytes;
    };
    dense_ = is_dense(body_->reads, repeats_[0].from) && is_dense(body_->writes, repeats_[0].to);
  }

  void prepare(Machine& machine) override {
    body_->prepare(machine);
    scratch = body_->scratch;
  }

  void run(Pointer from, Pointer to, const Run& run) const override {
    const auto work = [&](std::int64_t begin, std::int64_t end, const Run& mine) {
      Odometer at(repeats_, begin);
      const bool looks_ahead = dense_ && mine.streams && mine.prefetcher == nullptr && mine.threads == 1;
      Run within = mine;
      for (std::int64_t i = begin; i < end; ++i) {
        const Pointer source = from + at.from;
        const Pointer destination = to + at.to;
        at.advance();
        if (!looks_ahead) {
          body_->run(source, destination, mine);
          continue;
        }
        Prefetcher next({from.real + at.from, body_->reads, 1}, {to.real + at.to, body_->writes, 1}, body_->cost);
        within.prefetcher = &next;
        body_->run(source, destination, within);
      }
    };
    workspace > 0 ? work(0, count_, run) : share_entries(run, count_, body_->cost, scratch, work);
  }

 private:
  NodePointer body_;
  std::vector<Repeat> repeats_;
  std::int64_t count_;
  bool dense_ = false;  ///< Each entry is a small, contiguous piece of memory.
};

}  // namespace

NodePointer measured(NodePointer node, const Task& task) {
  node->reads = count_of(task.repeats) * task.from.element_bytes();
  node->writes = count_of(task.repeats) * task.to.element_bytes();
  for (const TaskAxis& axis : task.axes) {
    node->reads *= axis.from.length;
    node->writes *= axis.to.length;
  }
  return node;
}

NodePointer repeated(NodePointer body, std::vector<Repeat> repeats) {
  if (count_of(repeats) == 1) return body;
  return std::make_unique<Loop>(std::move(body), simplified(std::move(repeats)));
}

NodePointer in_chunks(std::vector<Repeat> repeats, std::size_t which, std::int64_t size,
                      const std::function<NodePointer(const Repeat& chunk)>& make) {
  const auto [count, from, to] = repeats[which];
  size = std::min(size, count);
  repeats[which] = {count / size, size * from, size * to};
  NodePointer most = repeated(make({size, from, to}), repeats);
  const std::int64_t rest = count % size;
  if (rest == 0) return most;
  repeats[which].count = 1;
  auto both = std::make_unique<Chain>();
  both->add(std::move(most), Chain::source, Chain::destination);
  both->add_rest(repeated(make({rest, from, to}), repeats), Chain::source + (count - rest) * from,
                 Chain::destination + (count - rest) * to);
  return both;
}

void run_tree(const Node& root, Pointer from, Pointer to, Run&& run) {
  Scratch scratch(root.scratch);
  run.scratch = scratch.data();
  run.threads = threads_for(root.cost);
  run.streams = root.reads + root.writes > run.threads * l2_bytes;
  root.run(from, to, run);
}

std::string describe_passes(const std::vector<std::string>& stages, const std::string& vectors,
                            std::int64_t workspace) {
  std::string text;
  for (std::size_t p = 0; p < stages.size(); ++p)
    text += "pass " + std::to_string(p + 1) + ": " + vectors + "\n  stages " + stages[p] + "\n";
  return text + std::to_string(stages.size()) + (stages.size() == 1 ? " pass, " : " passes, ") +
         std::to_string(workspace) + " bytes of workspace\n";
}

OwnMemory::OwnMemory(std::int64_t bytes) {
  (bytes <= largest_scratch_buffer ? scratch : workspace) = kernels::round_up(bytes, cache_line);
}

void Chain::add(NodePointer node, Place from, Place to) {
  passes.insert(passes.end(), node->passes.begin(), node->passes.end());
  add_rest(std::move(node), from, to);
}

void Chain::add_rest(NodePointer node, Place from, Place to) {
  cost += node->cost;
  workspace = std::max(workspace, own_.workspace + node->workspace);
  links_.push_back({std::move(node), from, to});
}

void Chain::merge_passes(const std::string& name) {
  std::string steps;
  for (const std::string& pass : passes) steps += (steps.empty() ? "" : " | ") + pass;
  passes = {name + "(" + steps + ")"};
}

void Chain::prepare(Machine& machine) {
  for (const Link& link : links_) {
    link.node->prepare(machine);
    scratch = std::max(scratch, own_.scratch + link.node->scratch);
  }
}

void Chain::run(Pointer from, Pointer to, const Run& run) const {
  const std::array arrays{from, to, Pointer{own_.in(run)}};
  const auto at = [&](const Place& place) { return arrays[static_cast<std::size_t>(place.array)] + place.offset; };
  const Run within = own_.past(run);
  for (const Link& link : links_) link.node->run(at(link.from), at(link.to), within);
}

}  // namespace whitecap::plan::cpu

// A pipeline's nests made ready to run: loops over blocks, whose leaves are maps and transforms.
#pragma once

#include <map>

#include "plan/cpu/node.hpp"
#include "plan/cpu/storage.hpp"
#include "plan/search/schedule.hpp"

namespace whitecap::plan::cpu {

/// What all parts of one pipeline share.
struct Layout {
  Layout(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides, const kernels::cpu::VectorSet& set,
         std::int64_t cache_bytes);

  Machine& machine_for(const Task& task) { return machines[task.to.scalar == Scalar::f64]; }

  const kernels::cpu::VectorSet& set;
  Steps steps;
  Blocking blocking;
  std::vector<Storage> storage;
  std::array<Machine, 2> machines;         ///< For f32, and for f64.
  std::map<Task, NodePointer> transforms;  ///< Equal ones are planned once.
};

/// Where one thread is.
struct Frame {
  const Operands* operands = nullptr;
  int depth = 0;                                    ///< The loops that it is in, and the root.
  std::array<Interval, most_loops + 1> blocks{};    ///< Of each of those.
  std::array<std::byte*, most_loops + 1> arrays{};  ///< Where each keeps its arrays.
};

class Part {
 public:
  virtual ~Part() = default;

  /// Sets `scratch`, after the transforms have been prepared.
  virtual void prepare() = 0;
  virtual void run(const Frame& frame, const Run& run) const = 0;
  /// Has the memory fetched that a run would reach outside the cache.
  virtual void look_ahead(const Frame& /*frame*/, Prefetcher& /*prefetcher*/) const {}

  double cost = 0;  ///< About the cycles of one run.
  std::int64_t workspace = 0;
  std::int64_t scratch = 0;
  std::string name;
};

/// The root's. Its name has a line for each part of its body.
std::unique_ptr<Part> make_parts(Layout& layout);

}  // namespace whitecap::plan::cpu

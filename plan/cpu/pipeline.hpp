// A whole pipeline planned for the CPU's vector codelets, to be run on pointers.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "plan/pipeline/graph.hpp"
#include "plan/search/schedule.hpp"

namespace whitecap::kernels::cpu {
struct VectorSet;
}

namespace whitecap::plan::cpu {

/// Any number of threads may run one at once. Its results do not depend on the number of threads.
class Pipeline {
 public:
  /// It fills no tables. `strides` has those of each input and then each output, which the caller has checked.
  Pipeline(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides);
  /// For a core whose second cache has that size.
  Pipeline(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides,
           const kernels::cpu::VectorSet& set, std::int64_t cache_bytes);
  ~Pipeline();

  [[nodiscard]] std::int64_t workspace_bytes() const;
  [[nodiscard]] int passes() const;
  /// As plan::describe.
  [[nodiscard]] std::string describe() const;
  /// The inputs that it reads and the outputs that it writes.
  [[nodiscard]] std::vector<plan::Place> arrays() const;
  [[nodiscard]] bool takes_scalars() const;

  /// Fills the tables, if that has not been done. Returns the bytes that they hold.
  std::int64_t prepare() const;

  /// Returns when the results are written. It takes threads of the pool where the work is worth them.
  void run(const Operands& operands) const;

 private:
  struct Plan;

  std::unique_ptr<Plan> plan_;
  mutable std::mutex preparing_;
  mutable std::atomic<bool> prepared_ = false;
};

}  // namespace whitecap::plan::cpu

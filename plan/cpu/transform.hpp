// A whole problem planned for the CPU's vector codelets, to be run on pointers.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "plan/search/schedule.hpp"

namespace whitecap::kernels::cpu {
struct VectorSet;
}

namespace whitecap::plan::cpu {

struct Machine;
class Node;

/// Whether a Transform can do the problem: any but those with hooks.
bool takes(const Problem& problem);

/// Any number of threads may run one at once. Its results do not depend on the number of threads.
class Transform {
 public:
  /// Plans a valid problem, and fills no tables. Throws as make_schedule does.
  Transform(const Problem& problem, const Request& request);
  Transform(const Problem& problem, const Request& request, const kernels::cpu::VectorSet& set);
  ~Transform();

  [[nodiscard]] std::int64_t workspace_bytes() const;
  [[nodiscard]] int passes() const;
  /// Two lines for each pass. The last reads like "2 passes, 0 bytes of workspace" and ends with a newline.
  [[nodiscard]] std::string describe() const;

  /// Fills the tables, if that has not been done. Returns the bytes that they hold.
  std::int64_t prepare() const;

  /// Returns when the result is written. It takes threads of the pool where the work is worth them.
  void run(const Operands& operands) const;

 private:
  std::unique_ptr<Machine> machine_;
  std::unique_ptr<Node> root_;  ///< Null for an empty batch.
  mutable std::mutex preparing_;
  mutable std::atomic<bool> prepared_ = false;
};

}  // namespace whitecap::plan::cpu

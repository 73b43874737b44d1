// A plan is a tree. Its leaves are passes over tiles, and the nodes here put them in sequences and loops.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/support/workers.hpp"
#include "plan/cpu/prefetcher.hpp"
#include "plan/cpu/scratch.hpp"
#include "plan/cpu/task.hpp"

namespace whitecap::plan::cpu {

struct Pointer {
  std::byte* real = nullptr;
  std::byte* plane = nullptr;  ///< The imaginary parts, for Format::Parts::planes.

  Pointer operator+(std::int64_t bytes) const { return {real + bytes, plane == nullptr ? nullptr : plane + bytes}; }
};

/// What a node is given besides its two arrays.
struct Run {
  bool inverse = false;
  double scale = 1;
  int threads = 1;
  std::byte* workspace = nullptr;
  std::byte* scratch = nullptr;
  bool streams = false;              ///< The arrays are too large for the threads' caches.
  Prefetcher* prefetcher = nullptr;  ///< An enclosing loop's.
};

/// A node's own memory: scratch if it is small, and else workspace. What the nodes within need comes after it.
struct OwnMemory {
  explicit OwnMemory(std::int64_t bytes);

  [[nodiscard]] std::byte* in(const Run& run) const { return workspace > 0 ? run.workspace : run.scratch; }
  [[nodiscard]] Run past(const Run& run) const {
    return {run.inverse,           run.scale,   run.threads,   run.workspace + workspace,
            run.scratch + scratch, run.streams, run.prefetcher};
  }

  std::int64_t scratch = 0;
  std::int64_t workspace = 0;
};

class Node {
 public:
  virtual ~Node() = default;

  /// Fills the tables, and sets `scratch`.
  virtual void prepare(Machine& machine) = 0;
  virtual void run(Pointer from, Pointer to, const Run& run) const = 0;

  double cost = 0;  ///< About the cycles of one run.
  std::int64_t workspace = 0;
  std::int64_t scratch = 0;
  std::int64_t reads = 0;  ///< The bytes of its input and its output, if it is the body of a loop or the root.
  std::int64_t writes = 0;
  std::vector<std::string> passes;  ///< A line of text for each.
};

using NodePointer = std::unique_ptr<Node>;

/// The cycles of work that are worth another thread.
constexpr double cost_a_thread = 20'000;

/// Calls `work(begin, end, run)` to cover [0, count), on the pool if `cost` in all is worth that. Ranges are at least
/// `least` long where that leaves no thread idle. Each thread gets `scratch` bytes of its own.
template <class Work>
void share(const Run& run, std::int64_t count, double cost, std::int64_t least, std::int64_t scratch,
           const Work& work) {
  if (run.threads == 1 || count == 1 || cost < 2 * cost_a_thread) return work(0, count, run);
  const auto worthwhile = static_cast<std::int64_t>(static_cast<double>(count) * cost_a_thread / cost);
  const auto piece = [&](std::int64_t begin, std::int64_t end) {
    Scratch own(scratch);
    work(begin, end, Run{run.inverse, run.scale, 1, run.workspace, own.data(), run.streams});
  };
  kernels::parallel_for(count, std::max(worthwhile, std::min(least, count / run.threads)), std::cref(piece));
}

/// The same for entries that can each use threads too. Threads take whole ones, which stay in their caches, but share
/// the last few if those are large.
template <class Work>
void share_entries(const Run& run, std::int64_t count, double each, std::int64_t scratch, const Work& work) {
  if (run.threads == 1) return work(0, count, run);
  const std::int64_t left = count % run.threads;
  const bool large =
      each * static_cast<double>(run.threads - left) > 8 * cost_a_thread * static_cast<double>(left * run.threads);
  const std::int64_t whole = large && count < 8 * run.threads ? count - left : count;
  if (whole > 0) share(run, whole, each * static_cast<double>(whole), 1, scratch, work);
  if (whole < count) work(whole, count, run);
}

inline int threads_for(double cost) { return cost < 2 * cost_a_thread ? 1 : kernels::worker_count(); }

/// As plan::describe, from each pass's stages.
std::string describe_passes(const std::vector<std::string>& stages, const std::string& vectors, std::int64_t workspace);

/// Sets the node's `reads` and `writes`.
NodePointer measured(NodePointer node, const Task& task);

/// Runs `body` for each index of the repeats.
NodePointer repeated(NodePointer body, std::vector<Repeat> repeats);

/// The same, with repeat number `which` cut into chunks of at most `size`, each done by the node that `make` returns.
NodePointer in_chunks(std::vector<Repeat> repeats, std::size_t which, std::int64_t size,
                      const std::function<NodePointer(const Repeat& chunk)>& make);

/// Runs a prepared tree, after finding it threads and scratch.
void run_tree(const Node& root, Pointer from, Pointer to, Run&& run);

/// Nodes that run in turn, between the two arrays and one buffer.
class Chain : public Node {
 public:
  struct Place {
    enum class Array : std::uint8_t { from, to, buffer };
    Array array = Array::from;
    std::int64_t offset = 0;

    Place operator+(std::int64_t bytes) const { return {array, offset + bytes}; }
  };
  static constexpr Place source{Place::Array::from, 0};
  static constexpr Place destination{Place::Array::to, 0};
  static constexpr Place buffer{Place::Array::buffer, 0};

  explicit Chain(std::int64_t buffer_bytes = 0) : own_(buffer_bytes) { workspace = own_.workspace; }

  /// What remains of a limit on workspace for the nodes within.
  [[nodiscard]] std::int64_t remaining(std::int64_t limit) const { return limit - own_.workspace; }

  void add(NodePointer node, Place from, Place to);
  /// For a node that completes the previous one's passes, and so is not described.
  void add_rest(NodePointer node, Place from, Place to);
  /// Describes the passes as one, named `name`, for data that stay in the cache between them.
  void merge_passes(const std::string& name);

  void prepare(Machine& machine) override;
  void run(Pointer from, Pointer to, const Run& run) const override;

 private:
  struct Link {
    NodePointer node;
    Place from;
    Place to;
  };

  std::vector<Link> links_;
  OwnMemory own_;
};

}  // namespace whitecap::plan::cpu

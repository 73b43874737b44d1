// The seam between what Whitecap computes and the kind of device that computes it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/backends/printer.hpp"
#include "kernels/fft/table_set.hpp"
#include "library/runtime/submission.hpp"
#include "library/support/log.hpp"
#include "plan/pipeline/graph.hpp"
#include "plan/search/schedule.hpp"

namespace whitecap::library {

/// The launches that a program is about to make.
struct Need {
  const kernels::Arguments* arguments = nullptr;  ///< Null for any that a caller may pass.
  std::int64_t clusters = 0;                      ///< Of all the launches together.
  bool lasting = false;  ///< They will be captured, timed or repeated, so nothing but the fastest way will do.
};

/// A program made ready for one device, with its tables. Any number of threads may run one at once. It does not own
/// its context, so a graph may keep it.
class Executable {
 public:
  virtual ~Executable() = default;

  /// The memory that it holds, on the host and on the device.
  [[nodiscard]] virtual std::size_t bytes() const = 0;

  /// Whether a launch takes the fastest way. If not, `start` and then `finish` come before it. `start` returns soon, so
  /// that several programs can be worked on at once. Whatever may take long or fail happens in `finish`.
  [[nodiscard]] virtual bool is_ready(const kernels::Arguments& /*arguments*/) const { return true; }
  virtual void start(const Need& /*need*/) const {}
  virtual void finish(const Need& /*need*/) const {}

  /// Queues that many clusters of blocks, numbered from `arguments.first_cluster`. It sets the tables' pointer itself.
  /// `label` names the launch in the log and in profilers.
  virtual void run(Submission& submission, kernels::Arguments& arguments, std::int64_t clusters,
                   const char* label) const = 0;
};

/// A whole problem made ready for one device. Like an Executable, it may be shared, and does not own its context.
class Transform {
 public:
  virtual ~Transform() = default;

  /// The memory that it holds, on the host and on the device.
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  [[nodiscard]] virtual std::int64_t workspace_bytes() const = 0;
  [[nodiscard]] virtual int passes() const = 0;

  /// For one that was made without its tables, so that its workspace and description cost little.
  virtual void fill_tables() const {}

  /// As plan::describe: the last line reads like "2 passes, 0 bytes of workspace" and ends with a newline.
  [[nodiscard]] virtual std::string describe() const = 0;

  /// After this, no execution compiles, fills a table or waits, wherever its arrays start.
  virtual void prepare() const {}

  /// Queues one execution, whose operands have been checked. The caller has the submission keep this object.
  virtual void run(Submission& submission, const plan::Operands& operands) const = 0;
};

/// Puts its passes in the log, with the time that making it ready took.
void log_prepared(const Transform& transform, const std::string& name, const Stopwatch& watch);

/// A whole pipeline, likewise.
class PipelineTransform : public Transform {
 public:
  /// The inputs that it reads and the outputs that it writes.
  [[nodiscard]] virtual std::vector<plan::Place> arrays() const = 0;
  [[nodiscard]] virtual bool takes_scalars() const = 0;
};

/// A back end's own plan, which needs no device. Null leaves the work to make_schedule, whose passes then come to
/// Backend::prepare as programs.
std::shared_ptr<const Transform> own_plan(const kernels::Target& target, const plan::Problem& problem,
                                          const plan::Request& request, const std::string& name);
std::shared_ptr<const PipelineTransform> own_plan(const kernels::Target& target, const plan::pipeline::Graph& graph,
                                                  const std::vector<plan::pipeline::Shape>& strides);

/// A caller's hooks as functions of this process.
struct NativeHooks {
  std::array<kernels::NativeRoutine, kernels::routine_count> functions{};
  std::shared_ptr<const void> code;  ///< Keeps them loaded.
};

class RandomWork;

/// One for each context.
class Backend : public ContextPart {
 public:
  /// `hooks` defines those that the program calls.
  virtual std::shared_ptr<const Executable> prepare(kernels::Draft draft, const kernels::HookSources& hooks) = 0;

  /// What must be in HookArguments::native for these hooks. Nothing, where hooks are compiled into their kernels.
  /// Throws WHITECAP_COMPILE_ERROR with the compiler's log.
  virtual NativeHooks link(const kernels::HookSources& /*hooks*/, kernels::Scalar /*precision*/) { return {}; }

  /// One call's random numbers. See fills.hpp.
  virtual std::unique_ptr<RandomWork> random_work(Stream stream) = 0;
};

/// It lives as long as the context.
Backend& backend_of(Context& context);

}  // namespace whitecap::library

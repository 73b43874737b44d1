// Runs any target's kernels under the checking interpreter, with no library and no device.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/checker/checker.hpp"
#include "plan/search/schedule.hpp"
#include "tests/accuracy/checking.hpp"
#include "tests/accuracy/executor.hpp"

namespace whitecap::accuracy {

/// Throws Refusal where the library would return an error.
plan::Schedule schedule_of(const Case& test);

/// A case's schedule and kernels.
struct Compiled {
  plan::Schedule schedule;
  std::vector<kernels::Kernel> kernels;

  explicit Compiled(const Case& test);

  using Launch = std::function<void(const kernels::Program&, const kernels::Arguments&, std::int64_t clusters,
                                    const kernels::Regions&)>;

  /// Hands over one execution's launches, each with the memory that it may touch.
  void launch(const Case& test, const Planes& planes, std::span<std::byte> workspace, const Launch& run) const;
};

/// A plan's first run is checked. Later ones use the fast interpreter, and must give the same bits.
class CheckedExecutor : public Executor {
 public:
  /// Controls damage each kernel with `sabotage`, to show that the suite notices.
  explicit CheckedExecutor(std::function<void(kernels::Kernel&)> sabotage = [](kernels::Kernel&) {})
      : sabotage_(std::move(sabotage)) {}

  [[nodiscard]] std::shared_ptr<std::byte> allocate(std::size_t bytes) const override;
  void copy(void* destination, const void* source, std::size_t bytes) const override;
  [[nodiscard]] Transform plan(const Case& test) const override;

  /// The schedule, and what the first cluster of each pass would cost.
  [[nodiscard]] std::string describe(const Case& test) const override;

  [[nodiscard]] std::vector<std::string> targets() const override;
  [[nodiscard]] bool is_gpu() const override { return false; }

 private:
  std::function<void(kernels::Kernel&)> sabotage_;
};

/// Hands over each pass's last launch, on memory that is only reserved, so that a few clusters of any problem can be
/// run.
void launch_on_zeros(const Case& test, const Compiled::Launch& run);

}  // namespace whitecap::accuracy

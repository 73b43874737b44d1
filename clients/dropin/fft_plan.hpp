// A cuFFT or hipFFT plan: Whitecap's immutable one, with the stream and the work area that the vendors keep in theirs.
#pragma once

#include <mutex>
#include <optional>

#include "clients/dropin/fft_layout.hpp"
#include "clients/dropin/handles.hpp"

namespace whitecap::dropin::fft {

constexpr int forward = -1;
constexpr int inverse = 1;

/// A planning call's. cuFFT checks the type, and at times the rank, before the handle, and the rest after it.
struct Arguments {
  std::optional<int> type;
  int rank;
  std::function<Layout()> layout;
};

/// Threads may share one, though they then share its work area too.
class Plan {
 public:
  /// Plans on the current device. Kernels compile at the first execution, which is when the placement is known.
  void make(const Arguments& arguments);

  /// Plans again, for no workspace at all.
  void forgo_workspace();

  /// Enough for either placement.
  std::size_t work_size();

  /// With it, each execution that has no work area borrows from the pool that all plans share.
  void set_auto_allocation(bool wanted);
  void set_work_area(void* area);
  void set_stream(whitecap_stream stream);
  void set_scale(double scale);

  void execute(const void* input, void* output, int direction);

 private:
  void require_made() const;
  std::size_t needed_bytes();

  std::mutex mutex_;
  Layout layout_{};
  std::string device_;
  std::shared_ptr<whitecap_plan> transform_;
  std::optional<std::size_t> work_size_;
  bool auto_allocation_ = true;
  whitecap_execution settings_ = whitecap_execution_defaults();
};

using Plans = Handles<Plan, invalid_plan>;

}  // namespace whitecap::dropin::fft

// Plans for Fourier, cosine and sine transforms in C++.
#ifndef WHITECAP_FFT_HPP
#define WHITECAP_FFT_HPP

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "whitecap/context.hpp"
#include "whitecap/fft.h"

namespace whitecap {

/// A whitecap_problem that owns its lists.
struct Problem {
  whitecap_kind kind = WHITECAP_C2C;
  whitecap_precision precision = WHITECAP_F32;
  std::vector<whitecap_axis> axes{};
  std::vector<whitecap_axis> batch_axes{};
  std::vector<whitecap_r2r_kind> r2r_kinds{};
  unsigned flags = 0;

  /// Valid until this problem changes.
  [[nodiscard]] whitecap_problem view() const {
    if (kind == WHITECAP_R2R && r2r_kinds.size() != axes.size()) {
      throw Error(WHITECAP_INVALID_ARGUMENT, "an R2R transform needs one of r2r_kinds for each axis");
    }
    return {kind,
            precision,
            static_cast<int>(axes.size()),
            axes.data(),
            static_cast<int>(batch_axes.size()),
            batch_axes.data(),
            r2r_kinds.data(),
            flags};
  }
};

/// An immutable transform. Copies share it, as may any number of threads and streams.
class Plan {
 public:
  Plan(const Context& context, const whitecap_problem& problem)
      : handle_(handle_of(whitecap_plan_destroy, whitecap_plan_create, context.get(), &problem)) {}

  Plan(const Context& context, const Problem& problem) : Plan(context, problem.view()) {}

  /// For a batch of dense row-major arrays. In place, the rows of real data are padded to 2 (n / 2 + 1).
  Plan(const Context& context, const std::vector<std::int64_t>& shape, whitecap_kind kind, whitecap_precision precision,
       std::int64_t batch = 1)
      : handle_(handle_of(whitecap_plan_destroy, whitecap_plan_many, context.get(), static_cast<int>(shape.size()),
                          shape.data(), nullptr, 1, 0, nullptr, 1, 0, kind, precision, batch)) {}

  /// Shares a handle from the C API.
  explicit Plan(std::shared_ptr<whitecap_plan> handle) : handle_(std::move(handle)) {}

  [[nodiscard]] whitecap_plan* get() const { return handle_.get(); }

  void prepare(whitecap_placement placement = WHITECAP_OUT_OF_PLACE) const {
    check(whitecap_plan_prepare(get(), placement));
  }

  [[nodiscard]] std::size_t workspace(whitecap_placement placement = WHITECAP_OUT_OF_PLACE) const {
    std::size_t bytes = 0;
    check(whitecap_plan_workspace(get(), placement, &bytes));
    return bytes;
  }

  [[nodiscard]] std::string describe(whitecap_placement placement = WHITECAP_OUT_OF_PLACE) const {
    return text_of(whitecap_plan_describe, get(), placement);
  }

  /// Queues the transform and returns without waiting.
  void execute(const void* input, void* output, whitecap_direction direction = WHITECAP_FORWARD,
               whitecap_stream stream = nullptr) const {
    check(whitecap_execute(get(), input, output, direction, stream));
  }

  void execute(const whitecap_execution& execution) const { check(whitecap_execute_with(get(), &execution)); }

 private:
  std::shared_ptr<whitecap_plan> handle_;
};

/// The passes that a target such as "sm_90" would run; an empty target is the default device's.
inline std::string explain(const whitecap_problem& problem, const std::string& target,
                           whitecap_placement placement = WHITECAP_OUT_OF_PLACE, unsigned flags = 0) {
  return text_of(whitecap_explain, &problem, placement, target.empty() ? nullptr : target.c_str(), flags);
}

inline std::int64_t next_fast_length(std::int64_t n) {
  std::int64_t length = 0;
  check(whitecap_next_fast_length(n, &length));
  return length;
}

}  // namespace whitecap

#endif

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

/// A list for the C API: null if it is empty, and otherwise it must have `size` items.
template <typename Item>
const Item* list_or_null(const std::vector<Item>& list, std::size_t size, const std::string& name) {
  if (list.empty() || list.size() == size) return list.empty() ? nullptr : list.data();
  throw Error(WHITECAP_INVALID_ARGUMENT,
              name + " has " + std::to_string(list.size()) + " items, not " + std::to_string(size));
}

/// A whitecap_problem that owns its lists.
struct Problem {
  whitecap_kind kind = WHITECAP_C2C;
  whitecap_precision precision = WHITECAP_F32;
  std::vector<whitecap_axis> axes{};
  std::vector<whitecap_axis> batch_axes{};
  std::vector<whitecap_r2r_kind> r2r_kinds{};
  unsigned flags = 0;

  /// Sets the axes and batch axes from arrays' shape and strides, as whitecap_problem_set_shape. Empty strides are
  /// dense.
  void set_shape(const std::vector<std::int64_t>& shape, const std::vector<int>& transformed,
                 const std::vector<std::int64_t>& input_strides = {},
                 const std::vector<std::int64_t>& output_strides = {},
                 whitecap_placement placement = WHITECAP_OUT_OF_PLACE) {
    whitecap_problem made{};
    made.kind = kind;
    made.rank = static_cast<int>(transformed.size());
    std::vector<whitecap_axis> storage(shape.size());
    check(whitecap_problem_set_shape(&made, placement, static_cast<int>(shape.size()), shape.data(),
                                     list_or_null(input_strides, shape.size(), "input_strides"),
                                     list_or_null(output_strides, shape.size(), "output_strides"), transformed.data(),
                                     storage.data()));
    axes.assign(made.axes, made.axes + made.rank);
    batch_axes.assign(made.batch_axes, made.batch_axes + made.batch_rank);
  }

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

/// A whitecap_execution that starts from the defaults, so that a call names only what it needs:
/// `plan.execute({.input = x, .output = y, .filter = h})`.
struct Execution {
  const void* input = nullptr;
  void* output = nullptr;
  const void* input_imaginary = nullptr;
  void* output_imaginary = nullptr;
  whitecap_direction direction = WHITECAP_FORWARD;
  double scale = 1;
  whitecap_stream stream = nullptr;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
  const void* filter = nullptr;
  const void* load_data = nullptr;
  const void* store_data = nullptr;
  std::uint64_t seed = 0;
  int threads = 0;

  /// The same for the C API.
  [[nodiscard]] whitecap_execution view() const {
    return {input,     output,          input_imaginary, output_imaginary, direction,  scale, stream,
            workspace, workspace_bytes, filter,          load_data,        store_data, seed,  threads};
  }
};

/// An immutable transform. Copies share it, as may any number of threads and streams.
class Plan {
 public:
  /// For any problem. A GPU interprets the first executions while its kernels compile; see `prepare`.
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

  /// Compiles a placement now, so that every execution has its full speed.
  void prepare(whitecap_placement placement = WHITECAP_OUT_OF_PLACE) const {
    check(whitecap_plan_prepare(get(), placement));
  }

  /// Its passes, workspace and scale. Compiles nothing.
  [[nodiscard]] whitecap_facts facts(whitecap_placement placement = WHITECAP_OUT_OF_PLACE) const {
    whitecap_facts facts{};
    check(whitecap_plan_facts(get(), placement, &facts));
    return facts;
  }

  /// The exact bytes that one execution borrows. Compiles nothing.
  [[nodiscard]] std::size_t workspace(whitecap_placement placement = WHITECAP_OUT_OF_PLACE) const {
    return facts(placement).workspace_bytes;
  }

  /// The passes as text. Compiles nothing.
  [[nodiscard]] std::string describe(whitecap_placement placement = WHITECAP_OUT_OF_PLACE) const {
    return text_of(whitecap_plan_describe, get(), placement);
  }

  /// Queues the transform and returns without waiting.
  void execute(const void* input, void* output, whitecap_direction direction = WHITECAP_FORWARD,
               whitecap_stream stream = nullptr) const {
    check(whitecap_execute(get(), input, output, direction, stream));
  }

  /// The same with a scale, planar data, the caller's workspace or a fused plan's operands.
  void execute(const Execution& execution) const {
    const whitecap_execution view = execution.view();
    check(whitecap_execute_with(get(), &view));
  }

 private:
  std::shared_ptr<whitecap_plan> handle_;
};

/// The passes that a target such as "sm_90" would run; an empty target is the default device's.
inline std::string explain(const whitecap_problem& problem, const std::string& target,
                           whitecap_placement placement = WHITECAP_OUT_OF_PLACE, unsigned flags = 0) {
  return text_of(whitecap_explain, &problem, placement, target.empty() ? nullptr : target.c_str(), flags);
}

/// The smallest length of at least n whose prime factors are at most 7.
inline std::int64_t next_fast_length(std::int64_t n) {
  std::int64_t length = 0;
  check(whitecap_next_fast_length(n, &length));
  return length;
}

}  // namespace whitecap

#endif

// Runs cases through the public C API, on the device that WHITECAP_DEVICE names.
#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "tests/accuracy/executor.hpp"
#include "whitecap/whitecap.h"

namespace whitecap::accuracy {
namespace {

void check(whitecap_status status) {
  if (status == WHITECAP_INVALID_ARGUMENT || status == WHITECAP_LIMIT_EXCEEDED) throw Refusal(whitecap_last_error());
  if (status != WHITECAP_SUCCESS) throw std::runtime_error(whitecap_last_error());
}

std::vector<whitecap_axis> public_axes(const std::vector<plan::Axis>& axes) {
  std::vector<whitecap_axis> result(axes.size());
  std::ranges::transform(axes, result.begin(), [](const plan::Axis& axis) {
    return whitecap_axis{axis.length, axis.input_stride, axis.output_stride};
  });
  return result;
}

std::shared_ptr<whitecap_context> open_context(const char* compiling) {
  const bool chosen = std::getenv("WHITECAP_COMPILE") != nullptr;
  if (!chosen) setenv("WHITECAP_COMPILE", compiling, 1);
  whitecap_context* context = nullptr;
  const whitecap_status status = whitecap_context_create(nullptr, &context);
  if (!chosen) unsetenv("WHITECAP_COMPILE");
  check(status);
  return {context, whitecap_context_destroy};
}

class DeviceExecutor : public Executor {
 public:
  /// On a GPU a plan's first run is interpreted and its others are compiled, unless WHITECAP_COMPILE says otherwise.
  /// Every case runs twice and must give the same bits, so every case compares the two.
  DeviceExecutor() : context_(open_context("wait")), first_context_(is_gpu() ? open_context("never") : context_) {}

  [[nodiscard]] std::shared_ptr<std::byte> allocate(std::size_t bytes) const override {
    constexpr std::size_t huge = std::size_t{1} << 30;
    for (const auto& context : {context_, first_context_}) {
      if (bytes >= huge) check(whitecap_context_trim(context.get()));
    }
    void* memory = nullptr;
    check(whitecap_malloc(context_.get(), bytes, &memory));
    return {static_cast<std::byte*>(memory), [this](void* pointer) { whitecap_free(context_.get(), pointer); }};
  }

  void copy(void* destination, const void* source, std::size_t bytes) const override {
    check(whitecap_copy(context_.get(), destination, source, bytes, nullptr));
  }

  [[nodiscard]] Transform plan(const Case& test) const override {
    return [this, test, plan = create(test, first_context_.get()), runs = 0](const Planes& planes) mutable {
      if (++runs == 2 && std::getenv("WHITECAP_COMPILE") == nullptr) plan = create(test, context_.get());
      whitecap_execution execution = whitecap_execution_defaults();
      execution.input = planes.input.origin;
      execution.input_imaginary = planes.input_imaginary.origin;
      execution.output = planes.output.origin;
      execution.output_imaginary = planes.output_imaginary.origin;
      execution.direction = test.inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD;
      execution.scale = test.scale;
      check(whitecap_execute_with(plan.get(), &execution));
    };
  }

  [[nodiscard]] std::string describe(const Case& test) const override {
    char* text = nullptr;
    check(whitecap_plan_describe(create(test, first_context_.get()).get(),
                                 test.in_place ? WHITECAP_IN_PLACE : WHITECAP_OUT_OF_PLACE, &text));
    return std::unique_ptr<char, decltype(&whitecap_text_free)>(text, whitecap_text_free).get();
  }

  [[nodiscard]] std::vector<std::string> targets() const override { return {Case{}.target}; }
  [[nodiscard]] bool is_gpu() const override { return whitecap_context_device(context_.get()) != std::string("cpu"); }

 private:
  [[nodiscard]] std::shared_ptr<whitecap_plan> create(const Case& test, whitecap_context* context) const {
    const plan::Problem& problem = test.problem;
    const std::vector<whitecap_axis> axes = public_axes(problem.axes);
    const std::vector<whitecap_axis> batch = public_axes(problem.batch);
    std::vector<whitecap_r2r_kind> kinds(axes.size());
    std::ranges::transform(problem.axes, kinds.begin(),
                           [](const plan::Axis& axis) { return static_cast<whitecap_r2r_kind>(axis.symmetry); });
    const auto flag = [](bool set, unsigned bit) { return set ? bit : 0; };
    const whitecap_problem request{.kind = static_cast<whitecap_kind>(problem.kind),
                                   .precision = static_cast<whitecap_precision>(problem.precision),
                                   .rank = static_cast<int>(axes.size()),
                                   .axes = axes.data(),
                                   .batch_rank = static_cast<int>(batch.size()),
                                   .batch_axes = batch.data(),
                                   .r2r_kinds = problem.kind == plan::Kind::r2r ? kinds.data() : nullptr,
                                   .flags = flag(problem.overwrite_input, WHITECAP_OVERWRITE_INPUT) |
                                            flag(problem.planar_input, WHITECAP_PLANAR_INPUT) |
                                            flag(problem.planar_output, WHITECAP_PLANAR_OUTPUT)};
    // A plan takes the limit that its context has when it is made.
    const std::scoped_lock lock(limit_mutex_);
    check(whitecap_context_set_workspace_limit(context, test.workspace_limit));
    whitecap_plan* plan = nullptr;
    check(whitecap_plan_create(context, &request, &plan));
    return {plan, whitecap_plan_destroy};
  }

  std::shared_ptr<whitecap_context> context_;
  std::shared_ptr<whitecap_context> first_context_;
  mutable std::mutex limit_mutex_;
};

}  // namespace

const Executor& executor() {
  static const DeviceExecutor device;
  return device;
}

}  // namespace whitecap::accuracy

// A cuFFT or hipFFT plan: Whitecap's immutable one, with the stream and the work area that the vendors keep in theirs.
#include "clients/dropin/fft_plan.hpp"

#include <algorithm>

namespace whitecap::dropin::fft {
namespace {

std::shared_ptr<whitecap_plan> transform_of(const Layout& layout, const Context& context) {
  const auto& [type, axes, batch, dense] = layout;
  const int rank = static_cast<int>(axes.size());
  if (!dense) {
    const whitecap_problem problem{type.kind, type.precision, rank, axes.data(), 1, &batch};
    return handle_of(whitecap_plan_destroy, whitecap_plan_create, context.get(), &problem);
  }
  std::vector<std::int64_t> lengths;
  for (const whitecap_axis& axis : axes) lengths.push_back(axis.length);
  return handle_of(whitecap_plan_destroy, whitecap_plan_many, context.get(), rank, lengths.data(), nullptr, 1, 0,
                   nullptr, 1, 0, type.kind, type.precision, batch.length);
}

/// Some layouts have no form in place. Executing one that way says so.
std::size_t workspace_of(const whitecap_plan* transform) {
  std::size_t out_of_place = 0;
  std::size_t in_place = 0;
  check(whitecap_plan_workspace(transform, WHITECAP_OUT_OF_PLACE, &out_of_place));
  const whitecap_status status = whitecap_plan_workspace(transform, WHITECAP_IN_PLACE, &in_place);
  if (status != WHITECAP_INVALID_ARGUMENT) check(status);
  return std::max(out_of_place, in_place);
}

bool aligned(const void* pointer, std::size_t bytes) { return reinterpret_cast<std::uintptr_t>(pointer) % bytes == 0; }

std::size_t complex_bytes(whitecap_precision precision) {
  return precision == WHITECAP_F64 ? 16 : precision == WHITECAP_F32 ? 8 : 4;
}

}  // namespace

void Plan::require_made() const { require(transform_ != nullptr, invalid_plan, "no MakePlan call has made this plan"); }

void Plan::make(const Arguments& arguments) {
  const std::lock_guard lock(mutex_);
  require(transform_ == nullptr || !is_nvidia(), invalid_plan, "this plan has been made already");
  Layout layout = arguments.layout();
  std::string device = current_device();
  transform_ = transform_of(layout, shared_context(device));
  layout_ = std::move(layout);
  device_ = std::move(device);
  work_size_.reset();
}

void Plan::forgo_workspace() {
  const std::lock_guard lock(mutex_);
  require_made();
  std::shared_ptr<whitecap_plan> frugal = transform_of(layout_, shared_context(device_, true));
  try {
    work_size_ = workspace_of(frugal.get());
  } catch (const Error& error) {
    if (error.status() == WHITECAP_LIMIT_EXCEEDED) lack(std::string("this plan without a work area: ") + error.what());
    throw;
  }
  transform_ = std::move(frugal);
}

std::size_t Plan::work_size() {
  const std::lock_guard lock(mutex_);
  require_made();
  return needed_bytes();
}

std::size_t Plan::needed_bytes() {
  if (!work_size_) work_size_ = workspace_of(transform_.get());
  return *work_size_;
}

// As in cuFFT, it is too late once the plan is made.
void Plan::set_auto_allocation(bool wanted) {
  const std::lock_guard lock(mutex_);
  if (transform_ == nullptr) auto_allocation_ = wanted;
}

void Plan::set_work_area(void* area) {
  const std::lock_guard lock(mutex_);
  settings_.workspace = area;
}

void Plan::set_stream(whitecap_stream stream) {
  const std::lock_guard lock(mutex_);
  settings_.stream = stream;
}

void Plan::set_scale(double scale) {
  const std::lock_guard lock(mutex_);
  settings_.scale = scale;
}

void Plan::execute(const void* input, void* output, int direction) {
  const std::lock_guard lock(mutex_);
  const auto [kind, precision] = layout_.type;
  const int bad_argument = either(invalid_value, exec_failed);
  if (is_nvidia() || kind == WHITECAP_C2C) {
    require(direction == forward || direction == inverse, bad_argument, "the direction is neither -1 nor 1");
    require(kind != (direction == forward ? WHITECAP_C2R : WHITECAP_R2C), bad_argument,
            "this real transform goes the other way");
  }
  const bool whole_elements = aligned(input, complex_bytes(precision)) && aligned(output, complex_bytes(precision));
  require(whole_elements || !is_nvidia(), invalid_value, "the input or the output is not aligned as a complex number");
  require_made();
  require(input != nullptr && output != nullptr, bad_argument, "the input or the output is null");
  require(settings_.workspace != nullptr || auto_allocation_ || !is_nvidia() || needed_bytes() == 0, no_workspace,
          "auto-allocation is off, and no work area has been set");

  whitecap_execution execution = settings_;
  execution.input = input;
  execution.output = output;
  execution.direction = direction == inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD;
  // The work size holds for aligned data in an aligned area. Any other execution borrows from the pool.
  if (!whole_elements || !aligned(execution.workspace, 16)) execution.workspace = nullptr;
  if (execution.workspace != nullptr) execution.workspace_bytes = needed_bytes();
  check(whitecap_execute_with(transform_.get(), &execution));
}

}  // namespace whitecap::dropin::fft

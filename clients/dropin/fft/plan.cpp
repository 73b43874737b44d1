// A cuFFT or hipFFT plan: Whitecap's immutable one, with the stream and the work area that the vendors keep in theirs.
#include "clients/dropin/fft/plan.hpp"

#include <algorithm>

namespace whitecap::dropin::fft {
namespace {

/// The vendors free a plan's work area with the plan. A pool that holds more than this does likewise.
constexpr std::size_t most_idle_bytes = std::size_t{256} << 20;

whitecap::Plan transform_of(const Layout& layout, const Context& context) {
  if (layout.dense()) return {context, layout.lengths, layout.type.kind, layout.type.precision, layout.batch};
  // PyTorch passes sliding windows as rows that overlap, which whitecap_plan_many would refuse.
  return {context, problem_of(layout, strides_of(layout.input), strides_of(layout.output))};
}

/// Some layouts have no form in place. Executing one that way says so.
std::size_t workspace_in_place(const whitecap::Plan& transform) {
  std::size_t bytes = 0;
  const whitecap_status status = whitecap_plan_workspace(transform.get(), WHITECAP_IN_PLACE, &bytes);
  if (status != WHITECAP_INVALID_ARGUMENT) check(status);
  return bytes;
}

/// Planning a placement takes milliseconds, and most programs use only one. So the form in place is planned only where
/// it could borrow much from the pool: for much data in transforms of more than one pass.
std::size_t work_size_of(const whitecap::Plan& transform, const Layout& layout) {
  constexpr double one_pass = 4096;
  constexpr double small_bytes = 16 << 20;
  double points = 1;
  for (const std::int64_t length : layout.lengths) points *= static_cast<double>(length);
  const double data_bytes = points * static_cast<double>(layout.batch * complex_bytes(layout.type.precision));
  const std::size_t bytes = transform.workspace();
  if (data_bytes < small_bytes || (bytes == 0 && points <= one_pass)) return bytes;
  return std::max(bytes, workspace_in_place(transform));
}

bool aligned(const void* pointer, std::size_t bytes) { return reinterpret_cast<std::uintptr_t>(pointer) % bytes == 0; }

/// The one planning call that can state every layout.
void make_twin(const Twin& twin, const Layout& layout) {
  const auto& [type, lengths, batch, input, output] = layout;
  const auto embed = [&](const Embedding& side) { return layout.dense() ? nullptr : side.lengths.data(); };
  std::size_t work_size = 0;
  twin.require("XtMakePlanMany", static_cast<int>(lengths.size()), lengths.data(), embed(input), input.stride,
               input.distance, data_type_of(type.precision, type.kind != WHITECAP_R2C), embed(output), output.stride,
               output.distance, data_type_of(type.precision, type.kind != WHITECAP_C2R), batch, &work_size,
               data_type_of(type.precision, true));
}

}  // namespace

std::unique_ptr<Twin> new_twin(const VendorLibrary& vendor) {
  std::intptr_t handle = 0;
  vendor.require("Create", &handle);
  return std::make_unique<Twin>(vendor, handle, Plan::destroy_call);
}

Plan::~Plan() {
  // The vendors' Destroy frees device memory, which waits for all queued work, and programs rely on that. Freeing is
  // also the one way to wait that spoils no capture.
  void* byte = nullptr;
  if (runs_ && whitecap_malloc(context_->get(), 1, &byte) == WHITECAP_SUCCESS) whitecap_free(context_->get(), byte);
  transform_.reset();
  std::size_t held = 0;
  if (borrowed_) whitecap_context_workspace_held(context_->get(), &held);
  if (held > most_idle_bytes) whitecap_context_trim(context_->get());
}

void Plan::require_made() const {
  require(transform_.has_value(), invalid_plan, "no MakePlan call has made this plan");
}

void Plan::make(const Arguments& arguments, std::size_t* work_size) {
  require(!transform_ || !is_nvidia(), invalid_plan, "this plan has been made already");
  Layout layout = arguments.layout();
  std::shared_ptr<const Context> context = current_context();
  whitecap::Plan transform = transform_of(layout, *context);
  work_size_ = work_size == nullptr ? std::nullopt : std::optional(*work_size = work_size_of(transform, layout));
  layout_ = std::move(layout);
  transform_ = std::move(transform);
  context_ = std::move(context);
  in_place_bytes_.reset();
  staged_.reset();
  runs_.reset();
}

void Plan::forgo_workspace() {
  require_made();
  std::shared_ptr<const Context> context = current_context(true);
  whitecap::Plan frugal = transform_of(layout_, *context);
  try {
    work_size_ = std::max(frugal.workspace(), workspace_in_place(frugal));
  } catch (const Error& error) {
    if (error.status() == WHITECAP_LIMIT_EXCEEDED) lack(std::string("this plan without a work area: ") + error.what());
    throw;
  }
  in_place_bytes_ = 0;
  transform_ = std::move(frugal);
  context_ = std::move(context);
}

std::size_t Plan::work_size() {
  require_made();
  if (!work_size_) work_size_ = work_size_of(*transform_, layout_);
  return *work_size_;
}

// As in cuFFT, it is too late once the plan is made.
void Plan::set_auto_allocation(bool wanted) {
  if (!transform_) auto_allocation_ = wanted;
}

void Plan::execute(const void* input, void* output, int direction) {
  const auto [kind, precision] = layout_.type;
  const int bad_argument = either(invalid_value, exec_failed);
  if (is_nvidia() || kind == WHITECAP_C2C) {
    require(direction == forward || direction == inverse, bad_argument, "the direction is neither -1 nor 1");
    require(kind != (direction == forward ? WHITECAP_C2R : WHITECAP_R2C), bad_argument,
            "this real transform goes the other way");
  }
  const bool whole_elements = aligned(input, complex_bytes(precision)) && aligned(output, complex_bytes(precision));
  // Whitecap can run without these two. Whether that is an error is for cuFFT to say, except that it cannot plan during
  // a capture.
  const auto strict = [&] { return is_nvidia() && !is_capturing(settings_.stream); };
  require(whole_elements || !strict(), invalid_value, "the input or the output is not aligned as a complex number");
  require_made();
  insist(input != nullptr && output != nullptr, bad_argument, "the input or the output is null");
  require(settings_.workspace != nullptr || auto_allocation_ || work_size() == 0 || !strict(), no_workspace,
          "auto-allocation is off, and no work area has been set");

  if (input == output && needs_staging_in_place(layout_)) {
    if (!staged_) staged_.emplace(*context_, layout_);
    borrowed_ = true;
    staged_->execute(output, settings_);
  } else {
    run(input, output, direction, whole_elements);
  }
  if (!runs_) runs_ = reporting() ? Tally(Record::served, library.name + (": " + label())) : Tally();
  runs_->count();
}

bool Plan::work_area_suffices(bool in_place) {
  // A size that Whitecap did not state may be the vendor's.
  if (!work_size_ && !size_told_) return false;
  if (in_place && !in_place_bytes_) in_place_bytes_ = workspace_in_place(*transform_);
  return aligned(settings_.workspace, 16) && (!in_place || *in_place_bytes_ <= work_size());
}

void Plan::run(const void* input, void* output, int direction, bool whole_elements) {
  whitecap_execution execution = settings_;
  execution.input = input;
  execution.output = output;
  execution.direction = direction == inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD;
  if (execution.workspace != nullptr && whole_elements && work_area_suffices(input == output)) {
    execution.workspace_bytes = work_size();
  } else {
    execution.workspace = nullptr;
    borrowed_ = true;
  }
  if (const whitecap_status status = whitecap_execute_with(transform_->get(), &execution)) {
    const Error error(status, whitecap_last_error());
    // If the kernels load, then a launch failed, and earlier passes may have overwritten the input.
    const bool spoiled = status == WHITECAP_DEVICE_ERROR && input == output &&
                         whitecap_plan_prepare(transform_->get(), WHITECAP_IN_PLACE) == WHITECAP_SUCCESS;
    insist(!spoiled, exec_failed, error.what());
    throw Error(error);
  }
}

std::string Plan::label() const { return transform_ ? name_of(layout_) : ""; }

std::unique_ptr<Twin> Plan::twin(const VendorLibrary& vendor, const Refusal& refusal) const {
  std::unique_ptr<Twin> twin = new_twin(vendor);
  twin->owns_work_area = transform_ || size_told_;
  // Whether a plan can run with no work area at all is for the vendor to say.
  const bool allocates = twin->owns_work_area ? refusal.status != no_workspace : auto_allocation_;
  if (!allocates) twin->require("SetAutoAllocation", 0);
  if (settings_.scale != 1) twin->require("ExtPlanScaleFactor", settings_.scale);
  if (transform_) make_twin(*twin, layout_);
  if (settings_.workspace != nullptr && !twin->owns_work_area) twin->require("SetWorkArea", settings_.workspace);
  if (settings_.stream != nullptr) twin->require("SetStream", settings_.stream);
  return twin;
}

}  // namespace whitecap::dropin::fft

// The entry points that cuFFT and hipFFT have in common, compiled once in each spelling.
#include "clients/dropin/fft/api.hpp"

using namespace whitecap::dropin;
using namespace whitecap::dropin::fft;
using std::size_t;

// Without a GPU the vendor's library refuses every call alike, which says nothing about this one.
void whitecap::dropin::check_usable(const VendorLibrary& vendor) { new_twin(vendor); }

namespace {

using Wide = long long;

void require_pointer(const void* pointer) { require(pointer != nullptr, invalid_value, "a pointer is null"); }

void check_type(const Arguments& arguments) {
  if (arguments.type) type_of(*arguments.type);
}

Arguments basic(std::vector<std::int64_t> lengths, int type, int batch = 1) {
  const int rank = static_cast<int>(lengths.size());
  return {type, rank, [lengths = std::move(lengths), type, batch] { return basic_layout(lengths, type, batch); }};
}

// In these, `given` is the call's arguments after the handle, for the vendor's library.

template <typename... Given>
int plan(const Call& call, Handle* handle, const Arguments& arguments, Given... given) {
  const auto make = [&] {
    auto made = std::make_unique<Plan>();
    made->make(arguments, nullptr);
    return made;
  };
  return Plans::create(call, handle, invalid_value, make, given...);
}

template <typename... Given>
int make_plan(const Call& call, Handle handle, size_t* work_size, const Arguments& arguments, Given... given) {
  const auto serve = [&] {
    check_type(arguments);
    if (is_nvidia()) require_pointer(work_size);
    check_rank(arguments.rank);
    Plans::get(handle).make(arguments, work_size);
  };
  return Plans::use(call, handle, serve, given...);
}

template <typename... Given>
int estimate(const Call& call, size_t* work_size, const Arguments& arguments, Given... given) {
  const auto serve = [&] {
    check_type(arguments);
    require_pointer(work_size);
    Plan().make(arguments, work_size);
  };
  return answer(call, serve, given..., work_size);
}

/// hipFFT never looks at the handle.
template <typename... Given>
int get_size(const Call& call, Handle handle, size_t* work_size, const Arguments& arguments, Given... given) {
  const auto serve = [&] {
    check_type(arguments);
    require_pointer(work_size);
    Plan* const asked = is_nvidia() ? &Plans::get(handle) : nullptr;
    Plan().make(arguments, work_size);
    if (asked != nullptr) asked->note_size_told();
  };
  return Plans::use(call, handle, serve, given...);
}

/// The vendors go by the plan's type, whichever Exec is called, and programs run plans for halves through ExecC2C.
/// Only some of the calls have a direction, and the others ignore it as a last argument.
int execute(const Call& call, Handle handle, void* input, void* output, int direction) {
  return Plans::use_member(call, handle, &Plan::execute, input, output, direction);
}

}  // namespace

ENTRY(Create)(Handle* handle) {
  return Plans::create(CALL, handle, invalid_value, [] { return std::make_unique<Plan>(); });
}

ENTRY(Destroy)(Handle handle) { return Plans::destroy(CALL, handle, either(-1, 0)); }

ENTRY(Plan1d)(Handle* handle, int nx, int type, int batch) {
  return plan(CALL, handle, basic({nx}, type, batch), nx, type, batch);
}

ENTRY(Plan2d)(Handle* handle, int nx, int ny, int type) {
  return plan(CALL, handle, basic({nx, ny}, type), nx, ny, type);
}

ENTRY(Plan3d)(Handle* handle, int nx, int ny, int nz, int type) {
  return plan(CALL, handle, basic({nx, ny, nz}, type), nx, ny, nz, type);
}

ENTRY(MakePlan1d)(Handle handle, int nx, int type, int batch, size_t* work_size) {
  return make_plan(CALL, handle, work_size, basic({nx}, type, batch), nx, type, batch, work_size);
}

ENTRY(MakePlan2d)(Handle handle, int nx, int ny, int type, size_t* work_size) {
  return make_plan(CALL, handle, work_size, basic({nx, ny}, type), nx, ny, type, work_size);
}

ENTRY(MakePlan3d)(Handle handle, int nx, int ny, int nz, int type, size_t* work_size) {
  return make_plan(CALL, handle, work_size, basic({nx, ny, nz}, type), nx, ny, nz, type, work_size);
}

ENTRY(Estimate1d)(int nx, int type, int batch, size_t* work_size) {
  return estimate(CALL, work_size, basic({nx}, type, batch), nx, type, batch);
}

ENTRY(Estimate2d)(int nx, int ny, int type, size_t* work_size) {
  return estimate(CALL, work_size, basic({nx, ny}, type), nx, ny, type);
}

ENTRY(Estimate3d)(int nx, int ny, int nz, int type, size_t* work_size) {
  return estimate(CALL, work_size, basic({nx, ny, nz}, type), nx, ny, nz, type);
}

ENTRY(GetSize1d)(Handle handle, int nx, int type, int batch, size_t* work_size) {
  return get_size(CALL, handle, work_size, basic({nx}, type, batch), nx, type, batch, work_size);
}

ENTRY(GetSize2d)(Handle handle, int nx, int ny, int type, size_t* work_size) {
  return get_size(CALL, handle, work_size, basic({nx, ny}, type), nx, ny, type, work_size);
}

ENTRY(GetSize3d)(Handle handle, int nx, int ny, int nz, int type, size_t* work_size) {
  return get_size(CALL, handle, work_size, basic({nx, ny, nz}, type), nx, ny, nz, type, work_size);
}

// The parameters that the advanced calls share, and the layout that they give.
#define MANY(Int) \
  int rank, Int *n, Int *inembed, Int istride, Int idist, Int *onembed, Int ostride, Int odist, int type, Int batch
#define XT_MANY                                                                                                        \
  int rank, Wide *n, Wide *inembed, Wide istride, Wide idist, int input_type, Wide *onembed, Wide ostride, Wide odist, \
      int output_type, Wide batch
#define LAYOUT(type) advanced_layout(rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch)
#define MANY_ARGUMENTS                                \
  {                                                   \
    type, rank, [&] { return LAYOUT(type_of(type)); } \
  }
#define XT_ARGUMENTS                                                                               \
  {                                                                                                \
    {}, rank, [&] { return with_data_types(LAYOUT({}), input_type, output_type, execution_type); } \
  }
#define MANY_GIVEN rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch
#define XT_GIVEN rank, n, inembed, istride, idist, input_type, onembed, ostride, odist, output_type, batch

ENTRY(PlanMany)(Handle* handle, MANY(int)) { return plan(CALL, handle, MANY_ARGUMENTS, MANY_GIVEN); }

ENTRY(EstimateMany)(MANY(int), size_t* work_size) { return estimate(CALL, work_size, MANY_ARGUMENTS, MANY_GIVEN); }

ENTRY(MakePlanMany)(Handle handle, MANY(int), size_t* work_size) {
  return make_plan(CALL, handle, work_size, MANY_ARGUMENTS, MANY_GIVEN, work_size);
}

ENTRY(MakePlanMany64)(Handle handle, MANY(Wide), size_t* work_size) {
  return make_plan(CALL, handle, work_size, MANY_ARGUMENTS, MANY_GIVEN, work_size);
}

ENTRY(XtMakePlanMany)(Handle handle, XT_MANY, size_t* work_size, int execution_type) {
  return make_plan(CALL, handle, work_size, XT_ARGUMENTS, XT_GIVEN, work_size, execution_type);
}

ENTRY(GetSizeMany)(Handle handle, MANY(int), size_t* work_size) {
  return get_size(CALL, handle, work_size, MANY_ARGUMENTS, MANY_GIVEN, work_size);
}

ENTRY(GetSizeMany64)(Handle handle, MANY(Wide), size_t* work_size) {
  return get_size(CALL, handle, work_size, MANY_ARGUMENTS, MANY_GIVEN, work_size);
}

ENTRY(XtGetSizeMany)(Handle handle, XT_MANY, size_t* work_size, int execution_type) {
  return get_size(CALL, handle, work_size, XT_ARGUMENTS, XT_GIVEN, work_size, execution_type);
}

ENTRY(GetSize)(Handle handle, size_t* work_size) {
  const auto serve = [&] {
    require_pointer(work_size);
    *work_size = Plans::get(handle).work_size();
  };
  return Plans::use(CALL, handle, serve, work_size);
}

ENTRY(SetAutoAllocation)(Handle handle, int wanted) {
  return set_up_work_area(
      CALL, handle, [&] { Plans::get(handle).set_auto_allocation(wanted != 0); }, wanted);
}

ENTRY(SetWorkArea)(Handle handle, void* area) {
  return set_up_work_area(
      CALL, handle, [&] { Plans::get(handle).set_work_area(area); }, area);
}

ENTRY(SetStream)(Handle handle, whitecap_stream stream) {
  return Plans::use_member(CALL, handle, &Plan::set_stream, stream);
}

ENTRY(ExecC2C)(Handle handle, void* input, void* output, int direction) {
  return execute(CALL, handle, input, output, direction);
}

ENTRY(ExecR2C)(Handle handle, void* input, void* output) { return execute(CALL, handle, input, output, forward); }

ENTRY(ExecC2R)(Handle handle, void* input, void* output) { return execute(CALL, handle, input, output, inverse); }

ENTRY(ExecZ2Z)(Handle handle, void* input, void* output, int direction) {
  return execute(CALL, handle, input, output, direction);
}

ENTRY(ExecD2Z)(Handle handle, void* input, void* output) { return execute(CALL, handle, input, output, forward); }

ENTRY(ExecZ2D)(Handle handle, void* input, void* output) { return execute(CALL, handle, input, output, inverse); }

ENTRY(XtExec)(Handle handle, void* input, void* output, int direction) {
  return execute(CALL, handle, input, output, direction);
}

ENTRY(GetVersion)(int* version) {
  const auto serve = [&] {
    require_pointer(version);
    const auto [major, minor, patch] = library.version;
    *version = major * either(1000, 10000) + minor * 100 + patch;
  };
  return answer_version(CALL, serve, version);
}

ENTRY(GetProperty)(int property, int* value) {
  const auto serve = [&] {
    require_pointer(value);
    write_version_part(property, value, invalid_type);
  };
  return answer_version(CALL, serve, property, value);
}

VENDORS_CALL(XtFree, several_gpus)
VENDORS_PLAN_CALL(XtSetCallback, callbacks)
VENDORS_PLAN_CALL(XtClearCallback, callbacks)
VENDORS_PLAN_CALL(XtSetCallbackSharedSize, callbacks)
VENDORS_PLAN_CALL(XtSetGPUs, several_gpus)
VENDORS_PLAN_CALL(XtMalloc, several_gpus)
VENDORS_PLAN_CALL(XtMemcpy, several_gpus)
VENDORS_PLAN_CALL(XtExecDescriptor, several_gpus)
VENDORS_PLAN_CALL(XtExecDescriptorC2C, several_gpus)
VENDORS_PLAN_CALL(XtExecDescriptorR2C, several_gpus)
VENDORS_PLAN_CALL(XtExecDescriptorC2R, several_gpus)
VENDORS_PLAN_CALL(XtExecDescriptorZ2Z, several_gpus)
VENDORS_PLAN_CALL(XtExecDescriptorD2Z, several_gpus)
VENDORS_PLAN_CALL(XtExecDescriptorZ2D, several_gpus)

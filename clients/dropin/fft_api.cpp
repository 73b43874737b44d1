// The entry points that cuFFT and hipFFT have in common, compiled once in each spelling.
#include <string_view>
#include <type_traits>

#include "clients/dropin/fft_plan.hpp"

using namespace whitecap::dropin;
using namespace whitecap::dropin::fft;
using std::size_t;

namespace {

/// cufftHandle is an int, and hipfftHandle an opaque pointer.
using Handle = std::conditional_t<std::string_view(WHITECAP_SONAME).starts_with("libcu"), int, std::intptr_t>;
using Wide = long long;

void require_pointer(const void* pointer) { require(pointer != nullptr, invalid_value, "a pointer is null"); }

void check_type(const Arguments& arguments) {
  if (arguments.type) type_of(*arguments.type);
}

Arguments basic(std::vector<std::int64_t> lengths, int type, int batch = 1) {
  const int rank = static_cast<int>(lengths.size());
  return {type, rank, [lengths = std::move(lengths), type, batch] { return basic_layout(lengths, type, batch); }};
}

int plan(const char* entry, Handle* handle, const Arguments& arguments) {
  return answer(entry, [&] {
    require_pointer(handle);
    *handle = 0;
    const auto made = std::make_shared<Plan>();
    made->make(arguments);
    *handle = Plans::add(made);
  });
}

int make_plan(const char* entry, Handle handle, size_t* work_size, const Arguments& arguments) {
  return answer(entry, [&] {
    check_type(arguments);
    if (is_nvidia()) require_pointer(work_size);
    check_rank(arguments.rank);
    const std::shared_ptr<Plan> made = Plans::get(handle);
    made->make(arguments);
    if (work_size != nullptr) *work_size = made->work_size();
  });
}

/// Estimates are exact, so they serve GetSize too. hipFFT never looks at the handle.
int estimate(const char* entry, std::optional<Handle> handle, size_t* work_size, const Arguments& arguments) {
  return answer(entry, [&] {
    check_type(arguments);
    require_pointer(work_size);
    if (handle && is_nvidia()) Plans::get(*handle);
    Plan trial;
    trial.make(arguments);
    *work_size = trial.work_size();
  });
}

/// The vendors go by the plan's type, whichever Exec is called, and programs run plans for halves through ExecC2C.
int execute(const char* entry, Handle handle, void* input, void* output, int direction) {
  return answer(entry, [&] { Plans::get(handle)->execute(input, output, direction); });
}

}  // namespace

ENTRY(Create)(Handle* handle) {
  return answer(__func__, [&] {
    require_pointer(handle);
    *handle = Plans::add(std::make_shared<Plan>());
  });
}

ENTRY(Destroy)(Handle handle) {
  return answer(__func__, [&] {
    const Handle null_plan = either(-1, 0);
    if (handle != null_plan) Plans::remove(handle);
  });
}

ENTRY(Plan1d)(Handle* handle, int nx, int type, int batch) { return plan(__func__, handle, basic({nx}, type, batch)); }

ENTRY(Plan2d)(Handle* handle, int nx, int ny, int type) { return plan(__func__, handle, basic({nx, ny}, type)); }

ENTRY(Plan3d)(Handle* handle, int nx, int ny, int nz, int type) {
  return plan(__func__, handle, basic({nx, ny, nz}, type));
}

ENTRY(MakePlan1d)(Handle handle, int nx, int type, int batch, size_t* work_size) {
  return make_plan(__func__, handle, work_size, basic({nx}, type, batch));
}

ENTRY(MakePlan2d)(Handle handle, int nx, int ny, int type, size_t* work_size) {
  return make_plan(__func__, handle, work_size, basic({nx, ny}, type));
}

ENTRY(MakePlan3d)(Handle handle, int nx, int ny, int nz, int type, size_t* work_size) {
  return make_plan(__func__, handle, work_size, basic({nx, ny, nz}, type));
}

ENTRY(Estimate1d)(int nx, int type, int batch, size_t* work_size) {
  return estimate(__func__, {}, work_size, basic({nx}, type, batch));
}

ENTRY(Estimate2d)(int nx, int ny, int type, size_t* work_size) {
  return estimate(__func__, {}, work_size, basic({nx, ny}, type));
}

ENTRY(Estimate3d)(int nx, int ny, int nz, int type, size_t* work_size) {
  return estimate(__func__, {}, work_size, basic({nx, ny, nz}, type));
}

ENTRY(GetSize1d)(Handle handle, int nx, int type, int batch, size_t* work_size) {
  return estimate(__func__, handle, work_size, basic({nx}, type, batch));
}

ENTRY(GetSize2d)(Handle handle, int nx, int ny, int type, size_t* work_size) {
  return estimate(__func__, handle, work_size, basic({nx, ny}, type));
}

ENTRY(GetSize3d)(Handle handle, int nx, int ny, int nz, int type, size_t* work_size) {
  return estimate(__func__, handle, work_size, basic({nx, ny, nz}, type));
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

ENTRY(PlanMany)(Handle* handle, MANY(int)) { return plan(__func__, handle, MANY_ARGUMENTS); }

ENTRY(MakePlanMany)(Handle handle, MANY(int), size_t* work_size) {
  return make_plan(__func__, handle, work_size, MANY_ARGUMENTS);
}

ENTRY(MakePlanMany64)(Handle handle, MANY(Wide), size_t* work_size) {
  return make_plan(__func__, handle, work_size, MANY_ARGUMENTS);
}

ENTRY(XtMakePlanMany)(Handle handle, XT_MANY, size_t* work_size, int execution_type) {
  return make_plan(__func__, handle, work_size, XT_ARGUMENTS);
}

ENTRY(EstimateMany)(MANY(int), size_t* work_size) { return estimate(__func__, {}, work_size, MANY_ARGUMENTS); }

ENTRY(GetSizeMany)(Handle handle, MANY(int), size_t* work_size) {
  return estimate(__func__, handle, work_size, MANY_ARGUMENTS);
}

ENTRY(GetSizeMany64)(Handle handle, MANY(Wide), size_t* work_size) {
  return estimate(__func__, handle, work_size, MANY_ARGUMENTS);
}

ENTRY(XtGetSizeMany)(Handle handle, XT_MANY, size_t* work_size, int execution_type) {
  return estimate(__func__, handle, work_size, XT_ARGUMENTS);
}

ENTRY(GetSize)(Handle handle, size_t* work_size) {
  return answer(__func__, [&] {
    require_pointer(work_size);
    *work_size = Plans::get(handle)->work_size();
  });
}

ENTRY(SetAutoAllocation)(Handle handle, int wanted) {
  return answer(__func__, [&] { Plans::get(handle)->set_auto_allocation(wanted != 0); });
}

ENTRY(SetWorkArea)(Handle handle, void* area) {
  return answer(__func__, [&] { Plans::get(handle)->set_work_area(area); });
}

ENTRY(SetStream)(Handle handle, whitecap_stream stream) {
  return answer(__func__, [&] { Plans::get(handle)->set_stream(stream); });
}

ENTRY(ExecC2C)(Handle handle, void* input, void* output, int direction) {
  return execute(__func__, handle, input, output, direction);
}

ENTRY(ExecR2C)(Handle handle, void* input, void* output) { return execute(__func__, handle, input, output, forward); }

ENTRY(ExecC2R)(Handle handle, void* input, void* output) { return execute(__func__, handle, input, output, inverse); }

ENTRY(ExecZ2Z)(Handle handle, void* input, void* output, int direction) {
  return execute(__func__, handle, input, output, direction);
}

ENTRY(ExecD2Z)(Handle handle, void* input, void* output) { return execute(__func__, handle, input, output, forward); }

ENTRY(ExecZ2D)(Handle handle, void* input, void* output) { return execute(__func__, handle, input, output, inverse); }

ENTRY(XtExec)(Handle handle, void* input, void* output, int direction) {
  return execute(__func__, handle, input, output, direction);
}

ENTRY(GetVersion)(int* version) {
  return answer(__func__, [&] {
    require_pointer(version);
    const auto [major, minor, patch] = library.version;
    *version = major * either(1000, 10000) + minor * 100 + patch;
  });
}

ENTRY(GetProperty)(int property, int* value) {
  return answer(__func__, [&] {
    require_pointer(value);
    write_version_part(property, value, invalid_type);
  });
}

UNSUPPORTED(XtSetCallback, "callbacks")
UNSUPPORTED(XtClearCallback, "callbacks")
UNSUPPORTED(XtSetCallbackSharedSize, "callbacks")
UNSUPPORTED(XtSetGPUs, "plans over several GPUs")
UNSUPPORTED(XtMalloc, "plans over several GPUs")
UNSUPPORTED(XtMemcpy, "plans over several GPUs")
UNSUPPORTED(XtFree, "plans over several GPUs")
UNSUPPORTED(XtExecDescriptor, "plans over several GPUs")
UNSUPPORTED(XtExecDescriptorC2C, "plans over several GPUs")
UNSUPPORTED(XtExecDescriptorR2C, "plans over several GPUs")
UNSUPPORTED(XtExecDescriptorC2R, "plans over several GPUs")
UNSUPPORTED(XtExecDescriptorZ2Z, "plans over several GPUs")
UNSUPPORTED(XtExecDescriptorD2Z, "plans over several GPUs")
UNSUPPORTED(XtExecDescriptorZ2D, "plans over several GPUs")

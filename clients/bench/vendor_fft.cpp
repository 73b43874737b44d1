// Plans and executions of cuFFT, hipFFT, FFTW and other builds of Whitecap.
#include "clients/bench/vendor_fft.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <vector>

#include "clients/bench/shared_library.hpp"

namespace whitecap::bench {
namespace {

using clients::Transform;

/// hipFFT copies cuFFT's calls and constants. Its handle is a pointer where cuFFT's is an int: this holds either.
using Handle = std::uintptr_t;

int sign_of(whitecap_direction direction) { return direction == WHITECAP_FORWARD ? -1 : 1; }

std::optional<VendorPlan> plan_like_cufft(const SharedLibrary& library, const std::string& prefix, const Case& each,
                                          whitecap_direction direction) {
  const Transform& transform = each.transform;
  const bool half = clients::real_bytes(transform.precision) == 2;
  if (transform.kind == WHITECAP_R2R) return {};

  Handle handle = 0;
  library.call(prefix + "Create", &handle);
  const std::shared_ptr<void> owner(nullptr, [=](void*) { library.invoke<int>(prefix + "Destroy", handle); });
  library.call(prefix + "SetAutoAllocation", handle, 0);

  // By precision, the codes of the real and the complex data type.
  static constexpr std::array<std::array<int, 2>, 4> types{{{0, 4}, {1, 5}, {2, 6}, {14, 15}}};
  const auto& [real, complex] = types.at(transform.precision);
  const auto longs = [](const clients::Shape& shape) { return std::vector<long long>(shape.begin(), shape.end()); };
  std::vector lengths = longs(transform.shape);
  std::vector input = longs(transform.input_shape());
  std::vector output = longs(transform.output_shape());
  const bool interleaved = each.layout == Layout::interleaved;
  const long long batch = transform.batch;
  VendorPlan plan;
  const int status = library.invoke<int>(
      prefix + "XtMakePlanMany", handle, static_cast<int>(lengths.size()), lengths.data(),
      interleaved ? input.data() : nullptr, interleaved ? batch : 1, 1LL,
      transform.has_complex_input() ? complex : real, interleaved ? output.data() : nullptr, interleaved ? batch : 1,
      1LL, transform.has_complex_output() ? complex : real, batch, &plan.workspace_bytes, complex);
  if (status != 0 && half) return {};
  SharedLibrary::require(status, prefix + "XtMakePlanMany");

  plan.set_workspace = [=](void* workspace) { library.call(prefix + "SetWorkArea", handle, workspace); };
  plan.set_stream = [=](void* stream) { library.call(prefix + "SetStream", handle, stream); };
  const int sign =
      sign_of(transform.kind == WHITECAP_C2C ? direction : whitecap_direction(transform.kind == WHITECAP_C2R));
  plan.execute = [owner, handle, sign, run = library.function<int (*)(Handle, void*, void*, int)>(prefix + "XtExec")](
                     void* from, void* to) { SharedLibrary::require(run(handle, from, to, sign), "an execution"); };
  return plan;
}

VendorFft load_like_cufft(const SharedLibrary& library, const std::string& prefix, const std::string& name) {
  std::array<int, 2> version{};
  for (int part = 0; part < 2; ++part) library.call(prefix + "GetProperty", part, &version.at(part));
  return {name + " " + std::to_string(version[0]) + "." + std::to_string(version[1]),
          [=](const Case& each, whitecap_direction direction) {
            return plan_like_cufft(library, prefix, each, direction);
          }};
}

std::optional<VendorPlan> plan_fftw(const SharedLibrary& library, const std::string& prefix, const FftwOptions& choices,
                                    const Case& each, whitecap_direction direction) {
  const Transform& transform = each.transform;
  if (transform.kind == WHITECAP_R2R || clients::real_bytes(transform.precision) == 2) return {};
  static std::recursive_mutex planner;
  const std::lock_guard lock(planner);
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  library.invoke<int>(prefix + "init_threads");
  library.invoke<void>(prefix + "plan_with_nthreads", choices.threads > 0 ? choices.threads : CPU_COUNT(&cores));
  const std::string wisdom = choices.wisdom + "." + clients::precision_name(transform.precision);
  if (!choices.wisdom.empty()) library.invoke<int>(prefix + "import_wisdom_from_filename", wisdom.c_str());

  // The estimating planner looks only at its arrays' alignment, and at whether they are the same array.
  const std::size_t half =
      choices.measure ? std::max(transform.input_bytes(), transform.output_bytes()) / 64 * 64 + 64 : 64;
  const std::unique_ptr<char, decltype(&std::free)> arrays(static_cast<char*>(std::aligned_alloc(64, 2 * half)),
                                                           std::free);
  if (!arrays) throw std::bad_alloc();
  const unsigned effort = choices.measure ? 0 : 1U << 6;
  const std::string kind = std::array{"dft", "dft_r2c", "dft_c2r"}.at(transform.kind);
  const Problem problem = each.problem();
  const auto make = [&](auto... options) {
    // An fftw_iodim64 is laid out as a whitecap_axis.
    return library.invoke<void*>(prefix + "plan_guru64_" + kind, static_cast<int>(problem.axes.size()),
                                 problem.axes.data(), static_cast<int>(problem.batch_axes.size()),
                                 problem.batch_axes.data(), arrays.get(),
                                 arrays.get() + (each.layout == Layout::in_place ? 0 : half), options...);
  };
  void* made = transform.kind == WHITECAP_C2C ? make(sign_of(direction), effort) : make(effort);
  if (made == nullptr) throw std::runtime_error("FFTW has no plan for this transform");
  if (!choices.wisdom.empty()) library.invoke<int>(prefix + "export_wisdom_to_filename", wisdom.c_str());
  const std::shared_ptr<void> plan(made, [=](void* unused) {
    const std::lock_guard destroying(planner);
    library.invoke<void>(prefix + "destroy_plan", unused);
  });

  const auto run = library.function<void (*)(void*, void*, void*)>(prefix + "execute_" + kind);
  return VendorPlan{0, [](void*) {}, [=](void* input, void* output) { run(plan.get(), input, output); }};
}

}  // namespace

VendorFft load_fftw(const FftwOptions& options) {
  const SharedLibrary f32{"libfftw3f_threads.so.3"};
  const SharedLibrary f64{"libfftw3_threads.so.3"};
  return {f64.function<const char*>("fftw_version"), [=](const Case& each, whitecap_direction direction) {
            return each.transform.precision == WHITECAP_F64 ? plan_fftw(f64, "fftw_", options, each, direction)
                                                            : plan_fftw(f32, "fftwf_", options, each, direction);
          }};
}

VendorFft load_baseline(const std::string& path, const std::string& device) {
  const SharedLibrary library({path.c_str()}, RTLD_DEEPBIND);
  whitecap_context* context = nullptr;
  library.call("whitecap_context_create", device.c_str(), &context);
  return {
      path, [=](const Case& each, whitecap_direction direction) {
        Problem problem = each.problem();
        if (problem.kind == WHITECAP_C2R) problem.flags = WHITECAP_OVERWRITE_INPUT;
        const whitecap_problem view = problem.view();
        whitecap_plan* made = nullptr;
        library.call("whitecap_plan_create", context, &view, &made);
        const std::shared_ptr<whitecap_plan> plan(
            made, library.function<decltype(&whitecap_plan_destroy)>("whitecap_plan_destroy"));
        library.call("whitecap_plan_prepare", made, each.placement());
        const auto stream = std::make_shared<void*>();
        return VendorPlan{
            0, [](void*) {},
            [=, run = library.function<decltype(&whitecap_execute)>("whitecap_execute")](void* input, void* output) {
              SharedLibrary::require(run(plan.get(), input, output, direction, *stream), "an execution");
            },
            [=](void* other) { *stream = other; }};
      }};
}

VendorFft load_vendor_fft(Platform platform) {
  if (platform == Platform::cuda) return load_like_cufft({"libcufft.so.12", "libcufft.so.11"}, "cufft", "cuFFT");
  if (platform == Platform::hip) return load_like_cufft({"libhipfft.so.0"}, "hipfft", "hipFFT");
  return load_fftw({});
}

}  // namespace whitecap::bench

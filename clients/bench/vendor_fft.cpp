// Plans and executions of cuFFT, hipFFT and FFTW.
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

VendorPlan plan_like_cufft(const SharedLibrary& library, const std::string& prefix, const Transform& transform,
                           whitecap_direction direction) {
  struct Type {
    int code;
    const char* name;
  };
  static constexpr std::array<Type, 3> f32_types = {{{0x29, "C2C"}, {0x2a, "R2C"}, {0x2c, "C2R"}}};
  static constexpr std::array<Type, 3> f64_types = {{{0x69, "Z2Z"}, {0x6a, "D2Z"}, {0x6c, "Z2D"}}};
  const Type type = (transform.precision == WHITECAP_F64 ? f64_types : f32_types).at(transform.kind);

  Handle handle = 0;
  library.call(prefix + "Create", &handle);
  const std::shared_ptr<void> owner(nullptr, [=](void*) { library.invoke<int>(prefix + "Destroy", handle); });
  library.call(prefix + "SetAutoAllocation", handle, 0);
  std::vector<long long> lengths(transform.shape.begin(), transform.shape.end());
  VendorPlan plan;
  library.call(prefix + "MakePlanMany64", handle, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1LL, 0LL,
               nullptr, 1LL, 0LL, type.code, static_cast<long long>(transform.batch), &plan.workspace_bytes);

  plan.set_workspace = [=](void* workspace) { library.call(prefix + "SetWorkArea", handle, workspace); };
  const std::string name = prefix + "Exec" + type.name;
  if (transform.kind == WHITECAP_C2C) {
    plan.execute = [owner, handle, name, direction, run = library.function<int (*)(Handle, void*, void*, int)>(name)](
                       void* input, void* output) {
      SharedLibrary::require(run(handle, input, output, sign_of(direction)), name);
    };
  } else {
    plan.execute = [owner, handle, name, run = library.function<int (*)(Handle, void*, void*)>(name)](
                       void* input, void* output) { SharedLibrary::require(run(handle, input, output), name); };
  }
  return plan;
}

VendorFft load_like_cufft(const SharedLibrary& library, const std::string& prefix, const std::string& name) {
  std::array<int, 2> version{};
  for (int part = 0; part < 2; ++part) library.call(prefix + "GetProperty", part, &version.at(part));
  return {name + " " + std::to_string(version[0]) + "." + std::to_string(version[1]),
          [=](const Transform& transform, whitecap_direction direction) {
            return plan_like_cufft(library, prefix, transform, direction);
          }};
}

VendorPlan plan_fftw(const SharedLibrary& library, const std::string& prefix, const FftwOptions& choices,
                     const Transform& transform, whitecap_direction direction) {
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
  const Problem problem = clients::dense_problem(transform);
  const auto make = [&](auto... options) {
    // An fftw_iodim64 is laid out as a whitecap_axis.
    return library.invoke<void*>(prefix + "plan_guru64_" + kind, static_cast<int>(problem.axes.size()),
                                 problem.axes.data(), static_cast<int>(problem.batch_axes.size()),
                                 problem.batch_axes.data(), arrays.get(), arrays.get() + half, options...);
  };
  void* made = transform.kind == WHITECAP_C2C ? make(sign_of(direction), effort) : make(effort);
  if (made == nullptr) throw std::runtime_error("FFTW has no plan for this transform");
  if (!choices.wisdom.empty()) library.invoke<int>(prefix + "export_wisdom_to_filename", wisdom.c_str());
  const std::shared_ptr<void> plan(made, [=](void* unused) {
    const std::lock_guard destroying(planner);
    library.invoke<void>(prefix + "destroy_plan", unused);
  });

  const auto run = library.function<void (*)(void*, void*, void*)>(prefix + "execute_" + kind);
  return {0, [](void*) {}, [=](void* input, void* output) { run(plan.get(), input, output); }};
}

}  // namespace

VendorFft load_fftw(const FftwOptions& options) {
  const SharedLibrary f32{"libfftw3f_threads.so.3"};
  const SharedLibrary f64{"libfftw3_threads.so.3"};
  return {f64.function<const char*>("fftw_version"), [=](const Transform& transform, whitecap_direction direction) {
            return transform.precision == WHITECAP_F64 ? plan_fftw(f64, "fftw_", options, transform, direction)
                                                       : plan_fftw(f32, "fftwf_", options, transform, direction);
          }};
}

VendorFft load_vendor_fft(Platform platform) {
  if (platform == Platform::cuda) return load_like_cufft({"libcufft.so.12", "libcufft.so.11"}, "cufft", "cuFFT");
  if (platform == Platform::hip) return load_like_cufft({"libhipfft.so.0"}, "hipfft", "hipFFT");
  return load_fftw({});
}

}  // namespace whitecap::bench

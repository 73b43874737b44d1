// Named ranges for Nsight and rocprof, through NVTX and ROCTX where they are installed.
#include "library/device/profiler.hpp"

#include "library/support/shared_library.hpp"

namespace whitecap::library {
namespace {

struct Markers {
  int (*push)(const char*) = [](const char*) { return 0; };
  int (*pop)() = [] { return 0; };
};

Markers load(const std::vector<std::string>& names, const Folders& folders, const char* push, const char* pop) {
  const std::optional<SharedLibrary> library = SharedLibrary::find(names, folders);
  if (!library) return {};
  return {library->function<int(const char*)>(push), library->function<int()>(pop)};
}

const Markers& markers(kernels::Dialect dialect) {
  if (dialect == kernels::Dialect::cuda) {
    static const Markers nvtx =
        load({"libnvtx3interop.so.1", "libnvToolsExt.so.1"}, cuda_folders(), "nvtxRangePushA", "nvtxRangePop");
    return nvtx;
  }
  static const Markers roctx =
      load({"librocprofiler-sdk-roctx.so", "libroctx64.so.4"}, rocm_folders(), "roctxRangePushA", "roctxRangePop");
  return roctx;
}

}  // namespace

ProfilerRange::ProfilerRange(kernels::Dialect dialect, const char* label) : pop_(markers(dialect).pop) {
  markers(dialect).push(label);
}

}  // namespace whitecap::library

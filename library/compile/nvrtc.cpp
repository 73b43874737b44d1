// NVIDIA's run-time compiler.
#include <algorithm>
#include <cstdlib>

#include "library/compile/compiler.hpp"
#include "library/compile/compiler_api.hpp"
#include "library/support/errors.hpp"

namespace whitecap::library {
namespace {

/// The largest number that precedes a phrase in the assembler's report, which has a line for each function; or 0.
int number_before(const std::string& log, const char* phrase) {
  int largest = 0;
  for (std::size_t end = log.find(phrase, 1); end != std::string::npos; end = log.find(phrase, end + 1))
    largest = std::max(largest, std::atoi(&log[log.find_last_not_of("0123456789", end - 1) + 1]));
  return largest;
}

/// A driver runs only code from compilers of its own major version or older.
std::vector<std::string> usable_names() {
  int driver = 13000;
  if (const auto cuda = SharedLibrary::find({"libcuda.so.1"}, {}))
    cuda->function<int(int*)>("cuDriverGetVersion")(&driver);
  std::vector<std::string> names;
  for (int major = std::max(driver / 1000, 12); major >= 12; --major) {
    names.push_back("libnvrtc.so." + std::to_string(major));
  }
  return names;
}

class Nvrtc final : public Compiler {
 public:
  Nvrtc() {
    nvrtcVersion(&major_, &minor_);
    int count = 0;
    nvrtcGetNumSupportedArchs(&count);
    architectures_.resize(count);
    nvrtcGetSupportedArchs(architectures_.data());
    const std::string release = std::to_string(major_) + "." + std::to_string(minor_);
    version_ = "NVRTC " + release + " (" + library.identity() + ")";
    // NVRTC opens this by name alone, which fails outside the loader's path unless it is loaded already.
    SharedLibrary::find({"libnvrtc-builtins.so." + release}, {library.path().parent_path()});
  }

  [[nodiscard]] std::string version() const override { return version_; }

  [[nodiscard]] std::vector<std::string> options(const std::string& architecture) const override {
    std::vector<std::string> list{"--gpu-architecture=" + nearest(architecture), "--std=c++17", "--fmad=false",
                                  "--device-as-default-execution-space", "--ptxas-options=-v"};
    // This leaves out textures and the runtime's declarations, which it would read for every kernel.
    if (std::pair(major_, minor_) >= std::pair(12, 4)) list.emplace_back("--minimal");
    // Its own cache would start the driver, write a second copy of every kernel and drop the assembler's report.
    if (std::pair(major_, minor_) >= std::pair(12, 9)) list.emplace_back("--no-cache");
    return list;
  }

  // 12.0 lacks st.async.
  [[nodiscard]] bool has_clusters() const override { return std::pair(major_, minor_) >= std::pair(12, 1); }

  [[nodiscard]] Compiled compile(const std::string& text, const std::string& architecture) const override {
    const Compilation done(api_, text, options(architecture));
    if (nearest(architecture) != architecture) return {done.read(nvrtcGetPTXSize, nvrtcGetPTX), {}};
    const std::string log = done.read(api_.log_size, api_.log);
    return {done.read(api_.binary_size, api_.binary),
            {.registers = number_before(log, " registers"),
             .spill_bytes = number_before(log, " bytes spill stores"),
             .scratch_bytes = number_before(log, " bytes stack frame"),
             .static_shared_bytes = number_before(log, " bytes smem")}};
  }

 private:
  /// A card newer than the compiler gets PTX for the newest architecture before it, and its driver does the rest.
  [[nodiscard]] std::string nearest(const std::string& architecture) const {
    const int wanted = std::atoi(architecture.substr(architecture.find('_') + 1).c_str());
    const auto later = std::ranges::upper_bound(architectures_, wanted);
    if (later == architectures_.begin()) {
      throw Error(WHITECAP_UNAVAILABLE, version_ + " no longer supports " + architecture +
                                            ": set WHITECAP_NVRTC_LIBRARY to an older libnvrtc");
    }
    return later[-1] == wanted ? architecture : "compute_" + std::to_string(later[-1]);
  }

  static constexpr Vendor kind = Vendor::compiler;
  const SharedLibrary library = SharedLibrary::require("WHITECAP_NVRTC_LIBRARY", usable_names(), cuda_folders(),
                                                       "install NVRTC (the CUDA toolkit, or conda-forge's cuda-nvrtc)");
  WHITECAP_NVRTC_FUNCTIONS(WHITECAP_BIND)
  CompilerApi api_{library, true};
  int major_ = 0;
  int minor_ = 0;
  std::string version_;
  std::vector<int> architectures_;  ///< Ascending.
};

}  // namespace

std::unique_ptr<Compiler> load_nvrtc() { return std::make_unique<Nvrtc>(); }

}  // namespace whitecap::library

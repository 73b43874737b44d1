// HIP's run-time compiler, from ROCm or chipStar.
#include <algorithm>

#include "library/compile/compiler.hpp"
#include "library/compile/compiler_api.hpp"
#include "library/support/errors.hpp"

namespace whitecap::library {
namespace {

/// The number after a key in a code object's metadata, or 0. That is MessagePack, where a number below 128 is one
/// byte, and the tags 0xcc, 0xcd and 0xce precede 1, 2 and 4 big-endian bytes.
int metadata_number(std::string_view binary, std::string_view key) {
  const std::size_t at = binary.find(key);
  if (at == std::string_view::npos) return 0;
  const std::string_view value = binary.substr(at + key.size());
  const unsigned tag = value.empty() ? 0 : static_cast<unsigned char>(value[0]);
  if (tag < 0xcc || tag > 0xce) return static_cast<int>(tag);
  unsigned number = 0;
  for (const char byte : value.substr(1, 1U << (tag - 0xcc))) number = number << 8 | static_cast<unsigned char>(byte);
  return static_cast<int>(number);
}

struct Comgr {
  SharedLibrary library;
  WHITECAP_COMGR_FUNCTIONS(WHITECAP_BIND)
};

/// The architectures of the code object manager, which does hiprtc's work. None for chipStar.
std::vector<std::string> known_architectures(const SharedLibrary& hiprtc) {
  std::optional<SharedLibrary> manager = hiprtc;
  if (hiprtc.optional<void()>("amd_comgr_get_isa_count") == nullptr) {
    const std::filesystem::path folder = hiprtc.path().parent_path();
    manager = SharedLibrary::find(
        {folder / "libamd_comgr.so.3", folder / "libamd_comgr.so.2", folder / "libamd_comgr.so"}, {});
    if (!manager) manager = SharedLibrary::find({"libamd_comgr.so.3", "libamd_comgr.so.2"}, {});
    if (!manager) return {};
  }
  const Comgr comgr{*manager};
  std::size_t count = 0;
  comgr.amd_comgr_get_isa_count(&count);
  std::vector<std::string> architectures;
  for (std::size_t index = 0; index < count; ++index) {
    const char* name = "";
    comgr.amd_comgr_get_isa_name(index, &name);
    const std::string_view triple = name;  // As in "amdgcn-amd-amdhsa--gfx90a".
    architectures.emplace_back(triple.substr(triple.rfind('-') + 1));
  }
  return architectures;
}

class Hiprtc final : public Compiler {
 public:
  [[nodiscard]] std::string version() const override { return version_; }

  [[nodiscard]] std::vector<std::string> options(const std::string& architecture) const override {
    std::vector<std::string> list{"-std=c++17", "-O3", "-ffp-contract=off"};
    if (architecture != spirv_architecture) list.push_back("--offload-arch=" + architecture);
    return list;
  }

  [[nodiscard]] Compiled compile(const std::string& text, const std::string& architecture) const override {
    // hiprtc ends the process when it is given an architecture that it does not know.
    if (architecture != spirv_architecture && std::ranges::count(architectures_, architecture) == 0) {
      throw Error(WHITECAP_UNAVAILABLE,
                  version_ + " cannot compile for " + architecture +
                      (architectures_.empty() ? ": install ROCm's libamd_comgr" : ": install a newer ROCm"));
    }
    std::string binary = Compilation(api_, text, options(architecture)).read(api_.binary_size, api_.binary);
    const Resources resources{.registers = metadata_number(binary, ".vgpr_count"),
                              .spill_bytes = 4 * metadata_number(binary, ".vgpr_spill_count"),
                              .scratch_bytes = metadata_number(binary, ".private_segment_fixed_size"),
                              .static_shared_bytes = metadata_number(binary, ".group_segment_fixed_size")};
    return {std::move(binary), resources};
  }

 private:
  CompilerApi api_{
      SharedLibrary::require("WHITECAP_HIPRTC_LIBRARY",
                             {"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libamdhip64.so.5", "libCHIP.so"},
                             rocm_folders(), "install ROCm's HIP runtime, which includes hiprtc"),
      false};
  // hiprtcVersion gives the same answer in every release.
  std::string version_ = "hiprtc (" + api_.library.identity() + ")";
  std::vector<std::string> architectures_ = known_architectures(api_.library);
};

}  // namespace

std::unique_ptr<Compiler> load_hiprtc() { return std::make_unique<Hiprtc>(); }

}  // namespace whitecap::library

// AMD's code object manager, which does hiprtc's work and can tell what it compiles for and what it has compiled.
#include "library/compile/comgr.hpp"

#include <cstdlib>

namespace whitecap::library {
namespace {

/// Owns one of the manager's handles. It is empty if the call that should have made it failed.
class Handle {
 public:
  using Release = VendorFunction<Vendor::compiler, int(std::uint64_t)>;

  template <typename Make, typename... Arguments>
  Handle(Release release, const Make& make, Arguments... arguments)
      : release_(release), made_(make(arguments..., &number_) == 0) {}
  ~Handle() {
    if (made_) release_(number_);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  explicit operator bool() const { return made_; }
  std::uint64_t operator*() const { return number_; }

 private:
  Release release_;
  std::uint64_t number_ = 0;
  bool made_;
};

}  // namespace

std::optional<Comgr> Comgr::of(const SharedLibrary& hiprtc) {
  if (hiprtc.optional<void()>("amd_comgr_get_isa_count") != nullptr) return Comgr(hiprtc);
  const std::filesystem::path folder = hiprtc.path().parent_path();
  std::optional<SharedLibrary> found =
      SharedLibrary::find({folder / "libamd_comgr.so.3", folder / "libamd_comgr.so.2", folder / "libamd_comgr.so"}, {});
  if (!found) found = SharedLibrary::find({"libamd_comgr.so.3", "libamd_comgr.so.2"}, {});
  if (!found) return std::nullopt;
  return Comgr(*found);
}

std::vector<std::string> Comgr::architectures() const {
  std::size_t count = 0;
  amd_comgr_get_isa_count(&count);
  std::vector<std::string> names;
  for (std::size_t index = 0; index < count; ++index) {
    const char* name = "";
    amd_comgr_get_isa_name(index, &name);
    const std::string_view triple = name;  // As in "amdgcn-amd-amdhsa--gfx90a".
    names.emplace_back(triple.substr(triple.rfind('-') + 1));
  }
  return names;
}

Resources Comgr::resources(const std::string& binary) const {
  const Handle object(amd_comgr_release_data, amd_comgr_create_data, vendor::hip::comgr_executable);
  if (!object || amd_comgr_set_data(*object, binary.size(), binary.data()) != 0) return {};
  const Handle root(amd_comgr_destroy_metadata, amd_comgr_get_data_metadata, *object);
  if (!root) return {};
  const Handle kernels(amd_comgr_destroy_metadata, amd_comgr_metadata_lookup, *root, "amdhsa.kernels");
  if (!kernels) return {};
  const Handle kernel(amd_comgr_destroy_metadata, amd_comgr_index_list_metadata, *kernels, 0U);
  if (!kernel) return {};

  const auto number = [&](const char* key) {
    const Handle value(amd_comgr_destroy_metadata, amd_comgr_metadata_lookup, *kernel, key);
    std::size_t size = 0;
    if (!value || amd_comgr_get_metadata_string(*value, &size, nullptr) != 0) return 0;
    std::string digits(size, '\0');
    amd_comgr_get_metadata_string(*value, &size, digits.data());
    return std::atoi(digits.c_str());
  };
  return {.registers = number(".vgpr_count"),
          .spill_bytes = 4 * number(".vgpr_spill_count"),
          .scratch_bytes = number(".private_segment_fixed_size"),
          .static_shared_bytes = number(".group_segment_fixed_size")};
}

}  // namespace whitecap::library

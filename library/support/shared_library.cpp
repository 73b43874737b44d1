// Finds and loads vendors' libraries. They are never unloaded.
#include "library/support/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

#include "library/support/errors.hpp"

namespace whitecap::library {
namespace {

namespace fs = std::filesystem;

constexpr int load_mode = RTLD_LAZY | RTLD_LOCAL;

/// Each folder named "nvidia" from which the process has loaded a library.
Folders loaded_wheel_roots() {
  Folders roots;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* found) {
        auto& list = *static_cast<Folders*>(found);
        const fs::path root = fs::path(object->dlpi_name).lexically_normal().parent_path().parent_path().parent_path();
        if (root.filename() == "nvidia" && std::ranges::find(list, root) == list.end()) list.push_back(root);
        return 0;
      },
      &roots);
  return roots;
}

Folders installation_roots(std::initializer_list<const char*> variables, const char* usual) {
  Folders roots;
  for (const char* variable : variables) {
    if (const fs::path root = environment(variable); root.is_absolute()) roots.push_back(root);
  }
  roots.emplace_back(usual);
  return roots;
}

}  // namespace

std::optional<SharedLibrary> SharedLibrary::find(const std::vector<std::string>& names, const Folders& folders) {
  for (const int mode : {load_mode | RTLD_NOLOAD, load_mode}) {
    for (const std::string& name : names) {
      if (void* handle = dlopen(name.c_str(), mode)) return SharedLibrary(handle);
    }
  }
  for (const fs::path& folder : folders) {
    for (const std::string& name : names) {
      if (void* handle = dlopen((folder / name).c_str(), load_mode)) return SharedLibrary(handle);
    }
  }
  return std::nullopt;
}

SharedLibrary SharedLibrary::require(const char* variable, const std::vector<std::string>& names,
                                     const Folders& folders, const char* advice) {
  if (const std::string named{environment(variable)}; !named.empty()) {
    if (void* handle = dlopen(named.c_str(), load_mode)) return SharedLibrary(handle);
    throw Error(WHITECAP_UNAVAILABLE, std::string(variable) + " names a library that does not load: " + dlerror());
  }
  if (const auto found = find(names, folders)) return *found;
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : " or ") + name;
  throw Error(WHITECAP_UNAVAILABLE, "cannot load " + list + ": " + advice + ", or set " + variable + " to its path");
}

fs::path SharedLibrary::path() const {
  link_map* map = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, &map);
  return map->l_name;
}

std::string SharedLibrary::identity() const {
  return fs::canonical(path()).filename().string() + ", " + std::to_string(fs::file_size(path())) + " bytes";
}

void* SharedLibrary::address(const char* name) const { return dlsym(handle_, name); }

void SharedLibrary::throw_missing(const char* name) const {
  throw Error(WHITECAP_UNAVAILABLE, path().string() + " lacks " + name + ": it is too old, or another library");
}

Folders cuda_folders() {
  Folders folders;
  for (const fs::path& root : loaded_wheel_roots()) {
    for (const char* wheel : {"cu13", "cuda_nvrtc", "nvtx"}) folders.push_back(root / wheel / "lib");
  }
  for (const fs::path& root : installation_roots({"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}, "/usr/local/cuda")) {
    folders.insert(folders.end(), {root / "lib64", root / "lib"});
  }
  return folders;
}

Folders rocm_folders() {
  Folders folders;
  for (const fs::path& root : installation_roots({"ROCM_PATH", "HIP_PATH", "CONDA_PREFIX"}, "/opt/rocm")) {
    folders.insert(folders.end(), {root / "lib", root / "core" / "lib"});
  }
  return folders;
}

}  // namespace whitecap::library

// Finds the vendor's own library. Its name leads the loader to the drop-in, so the search is repeated here, by path.
#include "clients/dropin/common/vendor.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>

#include "clients/dropin/common/loader.hpp"
#include "clients/dropin/common/tally.hpp"

namespace whitecap::dropin {
namespace {

std::atomic<bool> exiting = false;

Paths sonames() {
  Paths names{library.soname};
  if (library.older_soname != nullptr) names.emplace_back(library.older_soname);
  return names;
}

void append(Paths& paths, const Paths& more) { paths.insert(paths.end(), more.begin(), more.end()); }

/// Null for a file that does not load, and for a drop-in.
void* open_vendors(const std::string& path) {
  void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) {
    handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle != nullptr) Tally(Record::opened, file_of(handle)).count();
  }
  return handle != nullptr && dlsym(handle, "whitecap_version") == nullptr ? handle : nullptr;
}

/// A file's name may go on after the soname, as libcufft.so.12.0.0.61 does.
void* first_of_files(const Paths& files) {
  for (const std::string& soname : sonames()) {
    for (const std::string& file : files) {
      if (!(file_name(file) + ".").starts_with(soname + ".")) continue;
      if (void* const handle = open_vendors(file)) return handle;
    }
  }
  return nullptr;
}

void* first_in_folders(const Paths& folders) {
  Paths files;
  for (const std::string& folder : folders) {
    for (const std::string& soname : sonames()) {
      if (std::string file = folder + "/" + soname; access(file.c_str(), R_OK) == 0) files.push_back(std::move(file));
    }
  }
  return first_of_files(files);
}

/// Where NVIDIA's wheels put the library, in the Python environment that holds this file.
Paths wheel_folders(const std::string& file) {
  const std::size_t at = file.rfind("-packages/");
  if (at == std::string::npos) return {};
  const std::string root = file.substr(0, at) + "-packages/nvidia/";
  return {root + "cu13/lib", root + library.prefix + "/lib"};
}

Paths installation_folders() {
  Paths folders;
  for (const std::string& root : {environment("CONDA_PREFIX"), environment("CUDA_HOME"), environment("CUDA_PATH"),
                                  environment("ROCM_PATH"), std::string("/usr/local/cuda"), std::string("/opt/rocm")}) {
    if (root.starts_with('/')) append(folders, {root + "/lib64", root + "/lib"});
  }
  return folders;
}

void* search(const std::string& caller) {
  const Paths loaded = loaded_files();
  if (void* const handle = first_of_files(loaded)) return handle;
  // Python's packages open the wheel's library by its path, unless they find one loaded.
  if (void* const handle = first_in_folders(wheel_folders(caller))) return handle;
  if (void* const handle = first_in_folders(search_path(caller))) return handle;
  // The caller may only be a go-between, such as libffi.
  Paths folders;
  for (const std::string& file : loaded) append(folders, wheel_folders(file));
  for (const std::string& file : loaded) append(folders, search_path(file));
  if (void* const handle = first_in_folders(folders)) return handle;
  if (void* const handle = first_of_files(cached_files())) return handle;
  return first_in_folders(installation_folders());
}

/// The caller's own file, if the vendor's library is linked into it.
void* linked_in(const std::string& caller) {
  if (caller.empty()) return nullptr;
  void* const handle = dlopen(caller.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  const std::string entry = library.prefix + std::string("SetStream");
  if (file_at(dlsym(handle, entry.c_str())) == caller) return handle;
  dlclose(handle);
  return nullptr;
}

void* open_for(const void* caller) {
  const std::string named = environment(library.variable);
  if (named == "none") throw NoVendor(std::string(library.variable) + " is none");
  if (!named.empty()) {
    if (void* const handle = open_vendors(named)) return handle;
    const char* const cause = dlerror();
    throw NoVendor(std::string(library.variable) + " is " + named + (cause ? ": " : ", a drop-in") +
                   (cause ? cause : ""));
  }
  const std::string file = file_at(caller);
  if (void* const handle = linked_in(file)) return handle;
  static std::atomic<void*> found = nullptr;
  if (found == nullptr) found = search(file);
  if (found != nullptr) return found;
  throw NoVendor(std::string("no ") + library.soname + " was found: set " + library.variable + " to its path");
}

}  // namespace

VendorLibrary VendorLibrary::of(const void* caller) {
  const VendorLibrary vendor(open_for(caller));
  // Loaded this late, the library is torn down before the program's static objects, which may hold its handles.
  [[maybe_unused]] static const int watching = std::atexit([] { exiting = true; });
  return vendor;
}

std::optional<VendorLibrary> VendorLibrary::loaded(const void* caller) {
  void* handle = linked_in(file_at(caller));
  if (handle == nullptr) handle = first_of_files(loaded_files());
  return handle == nullptr ? std::nullopt : std::optional(VendorLibrary(handle));
}

bool VendorLibrary::closed() { return exiting; }

std::string VendorLibrary::path() const { return file_of(handle_); }

void* VendorLibrary::symbol(const char* name) const { return dlsym(handle_, name); }

}  // namespace whitecap::dropin

// Finds and loads vendors' libraries. They are never unloaded.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace whitecap::library {

using Folders = std::vector<std::filesystem::path>;

class SharedLibrary {
 public:
  /// The first of the names that the process has loaded, else that the loader finds, else that is in a folder.
  static std::optional<SharedLibrary> find(const std::vector<std::string>& names, const Folders& folders);

  /// The file that an environment variable names, else as `find`. Throws WHITECAP_UNAVAILABLE with the advice.
  static SharedLibrary require(const char* variable, const std::vector<std::string>& names, const Folders& folders,
                               const char* advice);

  /// Null if the symbol is absent.
  template <typename Signature>
  Signature* optional(const char* name) const {
    return reinterpret_cast<Signature*>(address(name));
  }

  template <typename Signature>
  Signature* function(const char* name) const {
    if (address(name) == nullptr) throw_missing(name);
    return optional<Signature>(name);
  }

  [[nodiscard]] std::filesystem::path path() const;

  /// The real file's name and size, which are the same wherever one release is installed.
  [[nodiscard]] std::string identity() const;

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}
  void* address(const char* name) const;
  [[noreturn]] void throw_missing(const char* name) const;

  void* handle_;
};

/// Where the CUDA toolkit's libraries may be: beside NVIDIA's Python wheels that are in use, or in an installation.
Folders cuda_folders();
Folders rocm_folders();

}  // namespace whitecap::library

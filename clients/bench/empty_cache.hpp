// A kernel cache with nothing in it, for timings from cold.
#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace whitecap::bench {

/// While this lives, new contexts keep their kernels in a folder that starts empty.
class EmptyCache {
 public:
  EmptyCache() {
    if (mkdtemp(folder_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), folder_);
    setenv("WHITECAP_CACHE_DIR", folder_.c_str(), 1);
  }
  ~EmptyCache() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  EmptyCache(const EmptyCache&) = delete;
  EmptyCache& operator=(const EmptyCache&) = delete;

  void add_kernels_of(const EmptyCache& other) const {
    std::filesystem::copy(other.folder_, folder_, std::filesystem::copy_options::recursive);
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "whitecap-bench-XXXXXX";
};

}  // namespace whitecap::bench

// Compiled kernels on disk, one a file. Processes share no lock, and a damaged or unwritable cache costs only time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace whitecap::library {

/// A cache file's bytes. It holds its whole key, so two keys with one hash cannot be confused.
std::string encode_cache_file(std::string_view key, std::string_view value);

/// The value, if the bytes are an undamaged file for that key.
std::optional<std::string_view> decode_cache_file(std::string_view bytes, std::string_view key);

class DiskCache {
 public:
  struct Usage {
    std::int64_t files = 0;
    std::int64_t bytes = 0;
  };

  /// With an empty folder or a limit of 0, nothing is read or written.
  DiskCache(std::filesystem::path folder, std::int64_t limit_bytes);

  /// Follows WHITECAP_CACHE_DIR, XDG_CACHE_HOME, HOME and WHITECAP_CACHE_MIB.
  static DiskCache from_environment();

  /// Ignores a file that anyone but this user and root could have written.
  [[nodiscard]] std::optional<std::string> read(std::string_view key) const;

  /// Makes room by deleting the files least recently used. Returns why it failed, or no error.
  std::error_code write(std::string_view key, std::string_view value) const;

  /// Deletes the files that we wrote, and no others. Returns why one of them remains, or no error.
  [[nodiscard]] std::error_code clear() const;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] Usage usage() const;
  [[nodiscard]] std::filesystem::path file_of(std::string_view key) const;
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] bool enabled() const { return !folder_.empty() && limit_bytes_ > 0; }

  std::filesystem::path folder_;
  std::int64_t limit_bytes_;
};

}  // namespace whitecap::library

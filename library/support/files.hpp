// What the kernel cache and the wisdom file need of POSIX.
#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>

namespace whitecap::library {

inline std::error_code last_error() { return {errno, std::generic_category()}; }

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Null for the result of a failed open.
inline File adopt(int descriptor, const char* mode) {
  return {descriptor < 0 ? nullptr : fdopen(descriptor, mode), std::fclose};
}

/// As create_directories, but what it creates is private.
inline std::error_code create_private(const std::filesystem::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST) return {};
  if (errno != ENOENT || !folder.has_relative_path()) return last_error();
  if (const std::error_code error = create_private(folder.parent_path())) return error;
  return mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST ? std::error_code() : last_error();
}

}  // namespace whitecap::library

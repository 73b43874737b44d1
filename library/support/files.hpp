// What the kernel cache and the wisdom file need of POSIX.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

namespace whitecap::library {

inline std::error_code errno_code() { return {errno, std::generic_category()}; }

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Null for the result of a failed open.
inline File adopt(int descriptor, const char* mode) {
  return {descriptor < 0 ? nullptr : fdopen(descriptor, mode), std::fclose};
}

/// As create_directories, but what it creates is private.
std::error_code create_private(const std::filesystem::path& folder);

/// Writes a private file named `path`-XXXXXX and renames it, so that readers find the old bytes or the new. `finish`
/// is given its descriptor before the renaming, and returns false if it fails. A failure leaves no file behind.
std::error_code replace_file(const std::filesystem::path& path, std::string_view bytes,
                             const std::function<bool(int)>& finish = {});

}  // namespace whitecap::library

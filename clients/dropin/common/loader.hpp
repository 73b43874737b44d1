// What the dynamic loader has loaded, and where it would look. The program's own file has an empty path.
#pragma once

#include <string>
#include <vector>

namespace whitecap::dropin {

using Paths = std::vector<std::string>;

inline std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

Paths loaded_files();

/// The file that holds an address.
std::string file_at(const void* address);

/// The file behind a handle from dlopen.
std::string file_of(void* handle);

/// The folders that are searched for a loaded file's dependencies: RPATH, LD_LIBRARY_PATH, RUNPATH and the system's.
Paths search_path(const std::string& file);

/// The libraries that ldconfig has listed.
Paths cached_files();

}  // namespace whitecap::dropin

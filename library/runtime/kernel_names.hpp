// Names a generated kernel's file after its program, so that a miss in the disk cache shows without printing the
// kernel. The whole text is still the key: the name only says where to look.
#pragma once

#include <string>
#include <string_view>

#include "library/compile/compiler.hpp"
#include "library/compile/disk_cache.hpp"

namespace whitecap::library {

/// The last line of the text of a kernel that `identity` tells from others.
std::string name_line(std::string_view identity);

/// Everything that decides a binary.
std::string disk_key(std::string_view text, const kernels::Target& target);

/// False if the disk cache has no kernel whose text ends with that line.
bool may_have_kernel(std::string_view name_line, const kernels::Target& target, const DiskCache& disk);

}  // namespace whitecap::library

// Wisdom on disk. Writers take turns under a lock; readers need none, since a file is only ever replaced whole.
#pragma once

#include <filesystem>

#include "plan/search/wisdom.hpp"

namespace whitecap::library {

/// Follows WHITECAP_WISDOM, else lies in the kernel cache's folder. Empty if there is none.
std::filesystem::path default_wisdom_file();

/// Throws an Error that names the file and the cause, if it is missing, unreadable, damaged or foreign.
plan::Wisdom read_wisdom_file(const std::filesystem::path& path);

/// Merges wisdom into a file, which need not exist. Throws, and changes nothing, unless all of that file is wisdom.
void add_to_wisdom_file(const std::filesystem::path& path, const plan::Wisdom& newer);

}  // namespace whitecap::library

// The text of `whitecap run --report`.
#pragma once

#include <string>

namespace whitecap::dropin {

/// From the file of Records, given the folder of the drop-in libraries.
std::string report_of(const std::string& path, const std::string& folder);

}  // namespace whitecap::dropin

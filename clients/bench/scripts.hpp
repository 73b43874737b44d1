// The modes that time another language's interface, or the build. Each is a script beside this file.
#pragma once

#include <span>
#include <string>

namespace whitecap::bench {

/// If the first argument names such a mode, its script replaces this process and gets the other arguments. It uses the
/// library and the Python package of this build, unless WHITECAP_LIBRARY or PYTHONPATH names another.
void become_script(std::span<char*> arguments);

/// A line for each.
std::string script_help();

}  // namespace whitecap::bench

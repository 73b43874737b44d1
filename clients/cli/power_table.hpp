// Reads a power spectrum from a text file.
#pragma once

#include <string>

#include "whitecap/whitecap.hpp"

namespace whitecap::cli {

/// Fills the field's table from a file with k and P on each line. Throws std::runtime_error with the line and the
/// cause.
void read_power_table(Field& field, const std::string& path);

}  // namespace whitecap::cli

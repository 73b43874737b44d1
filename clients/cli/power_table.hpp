// Reads a power spectrum from a text file.
#pragma once

#include <string>
#include <vector>

#include "whitecap/whitecap.hpp"

namespace whitecap::cli {

/// Fills the field's table from two columns of a file: `columns`, which counts from 1, or if that is empty those that
/// a heading names k and P, else the first two. Throws std::runtime_error with the line and the cause.
void read_power_table(Field& field, const std::string& path, const std::vector<std::size_t>& columns);

}  // namespace whitecap::cli

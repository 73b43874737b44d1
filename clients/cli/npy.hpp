// NumPy's .npy files.
#pragma once

#include <string>

#include "clients/cli/array.hpp"
#include "clients/cli/output_file.hpp"

namespace whitecap::cli {

/// Reads format 1.0, 2.0 or 3.0, in either order of axes and of bytes. "-" is standard input. Anything but an array of
/// numbers throws std::runtime_error, with the file's name and the cause.
Array read_npy(const std::string& path);

/// Writes what goes before the elements of a row-major array. Refuses a file that is named as text is.
void write_npy_header(OutputFile& file, ElementType type, const clients::Shape& shape);

}  // namespace whitecap::cli

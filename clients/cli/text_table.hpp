// Tables of numbers as programs and spreadsheets write them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace whitecap::cli {

using Cells = std::vector<std::string>;

struct TextTable {
  struct Line {
    std::size_t number;
    std::string text;
    Cells cells;
  };

  std::string path;
  std::vector<Line> preamble;  ///< Titles, headings and comments above the first row.
  std::vector<Line> rows;

  /// Throws std::runtime_error with the file, the line and the cause.
  [[noreturn]] void refuse(const Line& line, const std::string& cause) const;
};

/// Rows have equally many values, parted by semicolons, bars, commas or blanks.
TextTable read_text_table(const std::string& path);

/// Splits at a separator, or for ' ' at runs of blanks. Quotes protect separators, and are removed.
Cells split(const std::string& text, char separator);

/// A comma counts as a decimal mark, and Fortran's D as an exponent's letter.
std::optional<double> number_in(std::string cell);

}  // namespace whitecap::cli

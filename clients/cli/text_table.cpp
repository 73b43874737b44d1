// Splits a file into lines and cells, and finds where its rows begin.
#include "clients/cli/text_table.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <fstream>

namespace whitecap::cli {
namespace {

constexpr const char* blanks = " \t";

/// Replaces full-width characters, the minus sign and wide or unbreakable spaces with their like in ASCII.
void narrow(std::string& line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = std::string_view(line).substr(at);
    if (rest.starts_with("\u00a0")) line.replace(at, 2, " ");
    if (rest.size() < 3 || (line[at] & 0xf0) != 0xe0) continue;
    const int code = (rest[0] & 0xf) << 12 | (rest[1] & 0x3f) << 6 | (rest[2] & 0x3f);
    if (code >= 0xff01 && code <= 0xff5e) line.replace(at, 3, 1, static_cast<char>(code - 0xff01 + '!'));
    if (code == 0x2212 || code == 0x3000) line.replace(at, 3, code == 0x2212 ? "-" : " ");
  }
}

std::vector<std::string> read_lines(const std::string& path) {
  std::ifstream file(path);
  if (!file || std::filesystem::is_directory(path)) throw std::runtime_error("cannot read " + path);
  std::vector<std::string> lines(1);
  for (char letter = 0, last = 0; file.get(letter); last = letter) {
    if (letter == '\0') throw std::runtime_error(path + " is not text in ASCII or UTF-8");
    if (letter != '\r' && letter != '\n') lines.back() += letter;
    if (letter == '\r' || (letter == '\n' && last != '\r')) lines.emplace_back();
  }
  if (lines[0].starts_with("\xef\xbb\xbf")) lines[0].erase(0, 3);
  std::ranges::for_each(lines, narrow);
  return lines;
}

/// A spreadsheet's failed formula starts as a comment does.
std::string without_comment(const std::string& line) {
  const std::size_t mark = line.find('#');
  for (const char* failure : {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"}) {
    if (line.find(failure) == mark) return line;
  }
  return line.substr(0, mark);
}

bool is_number(const std::string& cell) { return number_in(cell).has_value(); }

/// In "0,5 1,5" the commas are decimal marks.
Cells cells_of(const std::string& line) {
  for (const char separator : {';', '|'}) {
    if (Cells cells = split(line, separator); cells.size() > 1) return cells;
  }
  const Cells words = split(line, ' ');
  if (words.size() > 1 && is_number(words[0]) && is_number(words[1])) return words;
  const Cells cells = split(line, ',');
  return cells.size() > 1 ? cells : words;
}

bool is_blank(const Cells& cells) { return std::ranges::all_of(cells, &std::string::empty); }

/// A line with numbers is a title only if it begins with a word, which a failed formula is not.
bool may_be_title(const Cells& cells) {
  if (std::ranges::none_of(cells, is_number)) return true;
  const std::string& first = *std::ranges::find_if_not(cells, &std::string::empty);
  return !is_number(first) && !first.starts_with('#');
}

/// Such as "n/a 5", which must not be passed over as "Planck 2018" and "z = 0.5" are.
bool may_be_damaged_row(const TextTable::Line& line) {
  Cells cells = line.cells;
  std::erase(cells, "");
  const bool numbered_name = cells.size() == 2 && line.text == cells[0] + " " + cells[1] && cells[0].size() > 2 &&
                             std::isupper(static_cast<unsigned char>(cells[0][0])) != 0 &&
                             std::islower(static_cast<unsigned char>(cells[0][1])) != 0 &&
                             cells[1].find_first_not_of("0123456789") == std::string::npos;
  return !numbered_name && 2 * std::ranges::count_if(cells, is_number) >= std::ssize(cells);
}

/// Such as ",0,1": pandas' heading for columns that have no names, beside its numbers of the rows.
bool numbers_the_columns(const Cells& cells) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cells[column] != (column == 0 ? "" : std::to_string(column - 1))) return false;
  }
  return true;
}

/// Up to the last number, so that remarks and empty cells at the end of a row do not count.
std::size_t value_count(const Cells& cells) {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), is_number);
}

/// Tabs part cells, which may be empty, if every row has as many. Otherwise they only align the values, as blanks do.
bool tabs_part_cells(const std::vector<std::string>& lines) {
  std::vector<Cells> rows;
  for (const std::string& line : lines) {
    const std::string text = without_comment(line);
    const Cells cells = cells_of(text);
    if (rows.empty() ? !may_be_title(cells) : !is_blank(cells)) rows.push_back(split(text, '\t'));
  }
  return std::ranges::all_of(rows, [&](const Cells& cells) { return cells.size() == rows[0].size(); }) &&
         std::ranges::any_of(rows, [](const Cells& cells) { return std::ranges::count_if(cells, is_number) > 1; });
}

}  // namespace

void TextTable::refuse(const Line& line, const std::string& cause) const {
  throw std::runtime_error(path + ", line " + std::to_string(line.number) + ": " + cause);
}

Cells split(const std::string& text, char separator) {
  Cells cells(1);
  bool quoted = false;
  for (const char letter : text) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (!quoted && (letter == separator || (separator == ' ' && letter == '\t'))) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells)
    cell.erase(cell.find_last_not_of(blanks) + 1).erase(0, cell.find_first_not_of(blanks));
  if (separator == ' ') std::erase(cells, "");
  return cells;
}

std::optional<double> number_in(std::string cell) {
  if (cell.ends_with(',') || cell.starts_with(',')) return std::nullopt;
  for (char& letter : cell) letter = letter == ',' ? '.' : letter == 'D' || letter == 'd' ? 'e' : letter;
  double number = 0;
  const char* const last = cell.data() + cell.size();
  const auto [end, error] = std::from_chars(cell.data() + (cell.starts_with('+') ? 1 : 0), last, number);
  return error == std::errc{} && end == last ? std::optional(number) : std::nullopt;
}

TextTable read_text_table(const std::string& path) {
  TextTable table{path};
  std::size_t number = 0;
  const std::vector<std::string> lines = read_lines(path);
  const bool by_tabs = tabs_part_cells(lines);
  for (const std::string& text : lines) {
    const std::string data = without_comment(text);
    const TextTable::Line line{++number, text, by_tabs ? split(data, '\t') : cells_of(data)};
    if (table.rows.empty() && may_be_title(line.cells)) {
      table.preamble.push_back(line);
    } else if (!is_blank(line.cells)) {
      table.rows.push_back(line);
      const Cells& first = table.rows[0].cells;
      if (line.cells.size() == first.size() || value_count(line.cells) == value_count(first)) continue;
      table.refuse(line, "'" + text + "' has " + std::to_string(value_count(line.cells)) + " values, but line " +
                             std::to_string(table.rows[0].number) + " has " + std::to_string(value_count(first)) +
                             ". Begin a line that is not a row with #");
    }
  }
  if (table.rows.size() > 1 && numbers_the_columns(table.rows[0].cells) && !table.rows[1].cells[0].empty())
    table.rows.erase(table.rows.begin());
  const auto above = std::find_if(table.preamble.rbegin(), table.preamble.rend(),
                                  [](const TextTable::Line& line) { return !is_blank(line.cells); });
  if (above != table.preamble.rend() && may_be_damaged_row(*above)) {
    table.refuse(*above, "'" + above->text + "' is not a row of numbers. If it is a title, begin it with #");
  }
  return table;
}

}  // namespace whitecap::cli

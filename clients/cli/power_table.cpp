// Finds the columns of k and P in a table. Where a file can be read in two ways, it asks.
#include "clients/cli/power_table.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "clients/cli/text_table.hpp"

namespace whitecap::cli {
namespace {

using Line = TextTable::Line;

constexpr const char* ask = ". Name the columns of k and P, counted from 1, with --columns K,P";

/// Counted from 0.
struct Columns {
  std::size_t k = 0;
  std::size_t power = 1;
};

bool is_letter(unsigned char letter) { return std::isalpha(letter) != 0; }

/// In lower case, without units in brackets, and with blanks for the marks that begin a comment.
std::string plain(const std::string& heading) {
  std::string text;
  int depth = 0;
  for (const unsigned char letter : heading) {
    if (letter == '(' || letter == '[') ++depth;
    if (depth == 0) text += letter == '#' || letter == '%' ? ' ' : static_cast<char>(std::tolower(letter));
    if (depth > 0 && (letter == ')' || letter == ']')) --depth;
  }
  return text;
}

/// What a column's name stands for: 'k', 'P', 'l' for a logarithm, or '?'. Its first word decides, as in "2:P_lin".
char role_of(const std::string& name) {
  static const std::set<std::string> wavenumbers = {"k",    "kh",   "kmean",      "keff",        "kavg",      "kcen",
                                                    "kbin", "wave", "wavenumber", "wavenumbers", "wavevector"};
  static const std::set<std::string> powers = {"p", "pk", "power", "psd", "plin", "pnl", "pklin", "pknl"};
  static const std::set<std::string> logarithms = {"log", "ln", "logk", "lnk", "logp", "lnp"};
  const auto begin = std::ranges::find_if(name, is_letter);
  const std::string word(begin, std::find_if_not(begin, name.end(), is_letter));
  for (const char* other : {"err", "sig", "std", "shot", "noise", "min", "max"}) {
    if (name.find(other) != std::string::npos) return '?';
  }
  return wavenumbers.contains(word) ? 'k' : powers.contains(word) ? 'P' : logarithms.contains(word) ? 'l' : '?';
}

struct Heading {
  std::string roles;       ///< One for each name.
  bool separated = false;  ///< By more than blanks.
};

Heading heading_of(const std::string& line, const Cells& row) {
  std::string text = plain(line);
  if (const std::size_t label = text.find("columns:"); label != std::string::npos) text.erase(0, label + 8);
  Heading heading;
  Cells names;
  for (const char separator : {';', '|', ','}) {
    if (names.size() < 2) names = split(text, separator);
  }
  if (names.size() < 2) {
    names = split(text, '\t');
    const bool above_its_cells = names.size() == row.size() && (!names[0].empty() || row[0].empty());
    if (!above_its_cells) std::erase(names, "");
  }
  heading.separated = names.size() > 1;
  if (!heading.separated) {
    names = split(text, ' ');
    // What is left of a unit such as (Mpc/h)^3, and the words of a title such as "P against k".
    std::erase_if(names, [](const std::string& name) { return std::ranges::none_of(name, is_letter); });
    for (const char* word : {"vs", "vs.", "versus", "against", "of", "at"}) {
      if (std::ranges::count(names, word) > 0) return {};
    }
  }
  for (const std::string& name : names) heading.roles += role_of(name);
  return heading;
}

std::vector<double> numbers_in(const TextTable& table, std::size_t column) {
  std::vector<double> numbers;
  for (const Line& row : table.rows) {
    numbers.push_back(column < row.cells.size() ? number_in(row.cells[column]).value_or(NAN) : NAN);
  }
  return numbers;
}

bool ascends(const std::vector<double>& numbers) {
  return std::ranges::adjacent_find(numbers, [](double a, double b) { return !(a < b); }) == numbers.end();
}

bool counts_rows(const std::vector<double>& numbers) {
  return numbers[0] <= 1 && numbers[0] == std::floor(numbers[0]) &&
         std::ranges::adjacent_find(numbers, [](double a, double b) { return b != a + 1; }) == numbers.end();
}

/// A spreadsheet may leave columns empty, on either side or between the others.
std::vector<std::size_t> filled_columns(const TextTable& table) {
  std::set<std::size_t> filled;
  for (const Line& row : table.rows) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (!row.cells[column].empty()) filled.insert(column);
    }
  }
  return {filled.begin(), filled.end()};
}

/// The heading's roles from the first filled column on. It may name all columns, or only the filled ones.
std::string roles_by_column(const Heading& heading, const std::vector<std::size_t>& filled) {
  const std::size_t width = filled.back() + 1 - filled[0];
  if (heading.separated && heading.roles.size() > filled.back()) return heading.roles.substr(filled[0], width);
  if (heading.roles.size() != filled.size()) return heading.roles;
  std::string roles(width, '?');
  for (std::size_t name = 0; name < filled.size(); ++name) roles[filled[name] - filled[0]] = heading.roles[name];
  return roles;
}

Columns find_columns(const TextTable& table) {
  const std::vector<std::size_t> filled = filled_columns(table);
  const std::size_t first = filled[0];
  if (filled.size() == 1) return {first, first + 1};
  const std::size_t second = filled[1];
  const bool has_more = filled.size() > 2;
  const bool second_could_be_k = ascends(numbers_in(table, second));

  for (auto line = table.preamble.rbegin(); line != table.preamble.rend(); ++line) {
    const Heading heading = heading_of(line->text, table.rows[0].cells);
    const std::string roles = roles_by_column(heading, filled);
    const std::size_t k = roles.find('k');
    const std::size_t power = roles.find('P');
    const bool has_k = k != std::string::npos;
    const bool has_power = power != std::string::npos;
    const bool fits = first + roles.size() == filled.back() + 1;
    if (fits && roles[0] == 'l' && roles[second - first] == 'l') {
      table.refuse(*line, "the table must hold k and P, not their logarithms");
    }
    if (fits && has_k && has_power && k == roles.rfind('k')) return {first + k, first + power};
    if (k == 0 && (fits ? !has_more : power == 1)) break;

    const bool other_order =
        has_k ? power < k || (fits && first + k == second) : heading.separated && fits && power == 0;
    if ((other_order && second_could_be_k) || (fits && has_k && has_more)) {
      table.refuse(*line, "'" + line->text + "' does not tell which columns to read" + ask);
    }
  }
  if (has_more && second != first + 1) {
    table.refuse(table.rows[0], "column " + std::to_string(first + 2) + " is empty, so P may be missing or in column " +
                                    std::to_string(second + 1) + ask);
  }
  if (has_more && second_could_be_k && counts_rows(numbers_in(table, first))) {
    const auto from = [&](std::size_t k) {
      return "--columns " + std::to_string(filled[k] + 1) + "," + std::to_string(filled[k + 1] + 1);
    };
    table.refuse(table.rows[0], "the first column may be k or the row's number. Give " + from(0) + " if it is k, and " +
                                    from(1) + " if not");
  }
  return {first, second};
}

/// "25,000" is 25 only in a table that has decimal commas throughout.
void require_one_decimal_mark(const TextTable& table, Columns columns) {
  const Line* doubtful = nullptr;
  std::string value;
  bool points = false;
  bool decimal_commas = false;
  for (const Line& row : table.rows) {
    for (const std::string& cell : {row.cells[columns.k], row.cells[columns.power]}) {
      const std::size_t mark = cell.find_first_of(".,");
      if (mark == std::string::npos) continue;
      const bool comma = cell[mark] == ',';
      const bool may_group = mark <= 3 && cell[0] != '0' && cell.size() == mark + 4 &&
                             cell.find_first_not_of("0123456789", mark + 1) == std::string::npos;
      points = points || !comma;
      decimal_commas = decimal_commas || (comma && (!may_group || row.text.find(';') != std::string::npos));
      if (may_group && (doubtful == nullptr || comma)) {
        doubtful = &row;
        value = cell;
      }
    }
  }
  if (doubtful == nullptr) return;
  if (value.find(',') == std::string::npos ? decimal_commas : points || !decimal_commas) {
    table.refuse(*doubtful, "'" + value + "' may have a decimal mark or a thousands separator. " +
                                "Write every number with a decimal point and no separators");
  }
}

double value_of(const TextTable& table, const Line& row, std::size_t column) {
  if (column >= row.cells.size()) {
    table.refuse(row, "'" + row.text + "' has no column " + std::to_string(column + 1));
  }
  const double value = number_in(row.cells[column]).value_or(-1);
  if (!std::isfinite(value) || value < 0) table.refuse(row, "'" + row.cells[column] + "' is not a number from 0 up");
  return value;
}

}  // namespace

void read_power_table(Field& field, const std::string& path, const std::vector<std::size_t>& columns) {
  const TextTable table = read_text_table(path);
  if (table.rows.size() < 2) {
    throw std::runtime_error(path + " needs at least 2 rows of numbers, but has " + std::to_string(table.rows.size()));
  }
  const Columns chosen = columns.empty() ? find_columns(table) : Columns{columns.at(0) - 1, columns.at(1) - 1};
  if (chosen.k == chosen.power) throw std::invalid_argument("--columns names one column for both k and P");
  for (const Line& row : table.rows) {
    field.wavenumbers.push_back(value_of(table, row, chosen.k));
    field.power.push_back(value_of(table, row, chosen.power));
  }
  require_one_decimal_mark(table, chosen);
  const auto fall = std::ranges::adjacent_find(field.wavenumbers, std::greater_equal{});
  if (fall == field.wavenumbers.end()) return;
  const Line& row = table.rows[fall - field.wavenumbers.begin() + 1];
  table.refuse(row, "k must ascend, but " + row.cells[chosen.k] + " in column " + std::to_string(chosen.k + 1) +
                        " is not above the row before");
}

}  // namespace whitecap::cli

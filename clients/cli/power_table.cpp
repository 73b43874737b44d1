// Tables as programs and spreadsheets write them.
#include "clients/cli/power_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>

namespace whitecap::cli {
namespace {

using Words = std::vector<std::string>;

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

/// Where semicolons part the columns, a comma is the decimal mark.
Words words_of(std::string line) {
  std::ranges::replace(line, ',', line.find(';') == std::string::npos ? ' ' : '.');
  std::ranges::replace(line, ';', ' ');
  std::erase(line, '"');
  std::istringstream words(line);
  return {std::istream_iterator<std::string>(words), {}};
}

std::optional<double> number_in(const std::string& word) {
  double number = 0;
  const char* const last = word.data() + word.size();
  const auto [end, error] = std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), last, number);
  return error == std::errc{} && end == last ? std::optional(number) : std::nullopt;
}

bool names_power_first(const Words& heading) {
  return heading.size() == 2 && heading[0].find_first_of("pP") == 0 && heading[1].find_first_of("kK") == 0;
}

double value_of(const std::string& word) {
  const double value = number_in(word).value_or(-1);
  if (!std::isfinite(value) || value < 0) throw std::invalid_argument("'" + word + "' is not a number from 0 up");
  return value;
}

void add_row(Field& field, const Words& words, bool power_first) {
  if (words.size() != 2) {
    throw std::invalid_argument("expected 2 values, k and P, but found " + std::to_string(words.size()) +
                                ". A comma parts values, unless semicolons do");
  }
  const std::string& k = words[power_first ? 1 : 0];
  if (!field.wavenumbers.empty() && value_of(k) <= field.wavenumbers.back())
    throw std::invalid_argument("k must ascend, but " + k + " is not above the row before");
  field.wavenumbers.push_back(value_of(k));
  field.power.push_back(value_of(words[power_first ? 0 : 1]));
}

}  // namespace

void read_power_table(Field& field, const std::string& path) {
  const std::vector<std::string> lines = read_lines(path);
  bool power_first = false;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const Words words = words_of(without_comment(lines[line]));
    const bool numbers =
        std::ranges::any_of(words, [](const std::string& word) { return number_in(word).has_value(); });
    if (words.empty() || (field.wavenumbers.empty() && !numbers)) {
      power_first = power_first || names_power_first(words);
      continue;
    }
    try {
      add_row(field, words, power_first);
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(path + ", line " + std::to_string(line + 1) + ": " + error.what());
    }
  }
}

}  // namespace whitecap::cli

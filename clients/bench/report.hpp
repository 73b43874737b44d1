// Registers measurements with Google Benchmark, and prints them as a table with a summary for each group.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace whitecap::bench {

/// One case's figures by name. A figure that was not measured is left out.
using Figures = std::map<std::string, double>;

struct Column {
  enum class Summary { none, geometric_mean, median };

  std::string figure;
  const char* format = "%.2f";
  Summary summary = Summary::none;
};

/// Adds a case, whose name starts with its group and a space. Whatever `measure` throws fails that case alone.
/// The figure "whitecap_us" is the time in Google Benchmark's own output.
void add_case(const std::string& name, std::function<Figures()> measure);

/// Adds "copies", "vendor_copies" and "speedup" to figures with "floor_us", "whitecap_us" and perhaps "vendor_us".
Figures with_ratios(Figures figures);

/// The columns of those six figures.
std::vector<Column> speed_columns();

struct Report {
  std::string device;
  std::string vendor;
  std::vector<Column> columns;
  std::string tsv_path;  ///< Empty for no file.
};

/// Runs the added cases in order and returns the number that failed.
int run_cases(const Report& report);

}  // namespace whitecap::bench

// A Google Benchmark reporter for tables of figures.
#include "clients/bench/report.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <sstream>
#include <stdexcept>

#include "clients/bench/device.hpp"

namespace whitecap::bench {
namespace {

struct Row {
  std::string name;
  Figures figures;

  std::string group() const { return name.substr(0, name.find(' ')); }
};

double geometric_mean(const std::vector<double>& values) {
  const double sum = std::transform_reduce(values.begin(), values.end(), 0.0, std::plus{},
                                           [](double value) { return std::log(value); });
  return std::exp(sum / static_cast<double>(values.size()));
}

class Table final : public benchmark::BenchmarkReporter {
 public:
  explicit Table(const Report& report) : report_(report) {}

  int failures() const { return failures_; }

  /// Called only once there are cases, so a filter that selects none leaves an earlier file as it was.
  bool ReportContext(const Context& /*context*/) override {
    if (!report_.tsv_path.empty()) open_tsv();
    std::cout << report_.device << (report_.vendor.empty() ? ", results unchecked" : ", against ") << report_.vendor
              << "\n\n";
    print_header("case");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Aggregate) continue;
      Row row{run.run_name.function_name};
      for (const auto& [figure, counter] : run.counters) row.figures[figure] = counter.value;
      if (tsv_.is_open()) write(row);
      if (row.figures.empty()) {
        ++failures_;
        std::cout << std::left << std::setw(name_width) << row.name << " FAILED: " << run.report_label << std::endl;
      } else {
        print(row);
        rows_.push_back(row);
      }
    }
  }

  void Finalize() override {
    std::cout << '\n';
    print_header("group (cases)");
    std::vector<std::string> groups;
    for (const Row& row : rows_) {
      if (std::ranges::find(groups, row.group()) == groups.end()) groups.push_back(row.group());
    }
    for (const std::string& group : groups) {
      std::vector<Row> members;
      std::ranges::copy_if(rows_, std::back_inserter(members), [&](const Row& row) { return row.group() == group; });
      print(summary(group, members));
    }
    print(summary("all", rows_));
    std::cout << '\n' << rows_.size() << " cases measured, " << failures_ << " failed" << std::endl;
    if (tsv_.is_open() && !tsv_) throw std::runtime_error("cannot write " + report_.tsv_path);
  }

 private:
  static constexpr int name_width = 30;

  static int width(const Column& column) { return std::max(9, static_cast<int>(column.figure.size()) + 2); }

  /// A figure that some case lacks has no summary: one over other cases could not be compared with its neighbours.
  Row summary(const std::string& name, const std::vector<Row>& rows) const {
    Row result{name + " (" + std::to_string(rows.size()) + ")"};
    for (const Column& column : report_.columns) {
      std::vector<double> values;
      for (const Row& row : rows) {
        if (row.figures.contains(column.figure)) values.push_back(row.figures.at(column.figure));
      }
      if (values.empty() || values.size() != rows.size() || column.summary == Column::Summary::none) continue;
      result.figures[column.figure] =
          column.summary == Column::Summary::median ? median(values) : geometric_mean(values);
    }
    return result;
  }

  void print_header(const std::string& title) const {
    std::cout << std::left << std::setw(name_width) << title << std::right;
    for (const Column& column : report_.columns) std::cout << std::setw(width(column)) << column.figure;
    std::cout << std::endl;
  }

  void print(const Row& row) const {
    std::ostringstream line;
    line << std::left << std::setw(name_width) << row.name << std::right;
    for (const Column& column : report_.columns) {
      std::array<char, 32> text{};
      if (row.figures.contains(column.figure)) {
        std::snprintf(text.data(), text.size(), column.format, row.figures.at(column.figure));
      }
      line << std::setw(width(column)) << text.data();
    }
    std::cout << line.str().substr(0, line.str().find_last_not_of(' ') + 1) << std::endl;
  }

  void open_tsv() {
    tsv_.open(report_.tsv_path);
    if (!tsv_) throw std::runtime_error("cannot write " + report_.tsv_path);
    tsv_ << "device\tvendor\tgroup\tcase";
    for (const Column& column : report_.columns) tsv_ << '\t' << column.figure;
    tsv_ << '\n';
  }

  /// A failed case is a line with no figures, so that a report made from the file cannot pass over it.
  void write(const Row& row) {
    tsv_ << report_.device << '\t' << report_.vendor << '\t' << row.group() << '\t'
         << row.name.substr(row.name.find(' ') + 1);
    for (const Column& column : report_.columns) {
      tsv_ << '\t';
      if (!row.figures.contains(column.figure)) continue;
      const double figure = row.figures.at(column.figure);
      tsv_ << std::setprecision(figure == std::floor(figure) ? 17 : 6) << figure;  // A count keeps all its digits.
    }
    tsv_ << std::endl;
  }

  const Report& report_;
  std::ofstream tsv_;
  std::vector<Row> rows_;
  int failures_ = 0;
};

}  // namespace

void add_case(const std::string& name, std::function<Figures()> measure) {
  const auto run = [measure = std::move(measure)](benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
        const Figures figures = measure();
        for (const auto& [figure, value] : figures) state.counters[figure] = value;
        state.SetIterationTime(1e-6 * figures.at("whitecap_us"));
      } catch (const std::exception& error) {
        // The label reaches the reporter under one name in every version of Google Benchmark; the error does not.
        state.SetLabel(error.what());
        state.SkipWithError(error.what());
      }
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->UseManualTime()->Iterations(1)->Unit(benchmark::kMicrosecond);
}

Figures with_ratios(Figures figures) {
  figures["copies"] = figures.at("whitecap_us") / figures.at("floor_us");
  if (figures.contains("vendor_us")) {
    figures["vendor_copies"] = figures.at("vendor_us") / figures.at("floor_us");
    figures["speedup"] = figures.at("vendor_us") / figures.at("whitecap_us");
  }
  return figures;
}

std::vector<Column> speed_columns() {
  constexpr auto mean = Column::Summary::geometric_mean;
  return {{"floor_us", "%.1f"},     {"vendor_us", "%.1f"},    {"whitecap_us", "%.1f"}, {"vendor_copies", "%.2f", mean},
          {"copies", "%.2f", mean}, {"speedup", "%.2f", mean}};
}

int run_cases(const Report& report) {
  Table table(report);
  const std::size_t cases = benchmark::RunSpecifiedBenchmarks(&table);
  benchmark::ClearRegisteredBenchmarks();  // Frees the cases' plans and buffers while their device is still open.
  if (cases == 0) throw std::runtime_error("no case is selected");
  return table.failures();
}

}  // namespace whitecap::bench

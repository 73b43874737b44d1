// The text of `whitecap run --report`: the records of all processes, added up.
#include "clients/dropin/run/report.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <vector>

#include "clients/dropin/common/loader.hpp"
#include "clients/dropin/common/record.hpp"

namespace whitecap::dropin {
namespace {

using Counts = std::map<std::string, std::uint64_t>;
using Records = std::map<Record::Kind, Counts>;

constexpr std::size_t longest_list = 20;

Records read(const std::string& path) {
  Records records;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  for (Record record{}; file != nullptr && std::fread(&record, sizeof record, 1, file.get()) == 1;) {
    if (record.count != 0)
      records[record.kind][{record.text, strnlen(record.text, sizeof record.text)}] += record.count;
  }
  return records;
}

std::string joined(const Counts& counts) {
  std::string text;
  for (const auto& [name, count] : counts) text += (text.empty() ? "" : " and ") + name;
  return text;
}

std::string row(std::uint64_t count, const std::string& text) {
  const std::string number = std::to_string(count);
  return std::string(10 - std::min<std::size_t>(number.size(), 8), ' ') + number + "  " + text + "\n";
}

/// The most frequent lines first.
std::string section(const std::string& heading, const Counts& counts) {
  if (counts.empty()) return "";
  std::vector<std::pair<std::string, std::uint64_t>> lines(counts.begin(), counts.end());
  std::stable_sort(lines.begin(), lines.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::string text = "whitecap: " + heading + ":\n";
  std::uint64_t rest = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (index < longest_list) text += row(lines[index].second, lines[index].first);
    if (index >= longest_list) rest += lines[index].second;
  }
  return rest == 0 ? text : text + row(rest, "of " + std::to_string(lines.size() - longest_list) + " other kinds");
}

std::string likely_cause(Records& records, const std::string& folder) {
  if (records[Record::started].empty()) {
    return "The drop-in libraries were not loaded: the program is linked statically, or is set-user-ID.";
  }
  if (!records[Record::called].empty()) {
    return "The program called " + joined(records[Record::called]) + ", but asked for no transform and no numbers.";
  }
  const auto loaded = [&](std::initializer_list<const char*> stems) -> std::string {
    for (const auto& [file, count] : records[Record::loaded]) {
      const auto named = [name = file_name(file)](const char* stem) { return name.starts_with(stem); };
      const bool ours = file.starts_with(folder + "/") || records[Record::opened].contains(file);
      if (!ours && std::any_of(stems.begin(), stems.end(), named)) return file;
    }
    return "";
  };
  if (const std::string file = loaded({"libcufft.so.10", "libcufft.so.9"}); !file.empty()) {
    return "The program loaded " + file + ", of CUDA 11 or older. Whitecap replaces the cuFFT of CUDA 12 and 13.";
  }
  if (const std::string file = loaded({"libcufft", "libcurand", "libhipfft", "libhiprand"}); !file.empty()) {
    return "The program opened " + file +
           " by its path. It either made no use of it, or looked its functions up there, which a preload cannot "
           "redirect.";
  }
  if (const std::string file = loaded({"librocfft", "librocrand"}); !file.empty()) {
    return "The program loaded " + file + ". Whitecap replaces hipFFT and hipRAND, but not rocFFT and rocRAND.";
  }
  if (!loaded({"libcuda", "libamdhip64"}).empty()) {
    return "The program used the GPU. If it ran transforms or drew numbers there, it did so with a statically linked "
           "library or in its own kernels.";
  }
  return "The program did not call cuFFT, cuRAND, hipFFT or hipRAND, or did so in a process without LD_PRELOAD.";
}

}  // namespace

std::string report_of(const std::string& path, const std::string& folder) {
  Records records = read(path);
  const std::string text =
      section("transforms and draws that Whitecap ran", records[Record::served]) +
      section("calls that went to " + joined(records[Record::vendor]), records[Record::forwarded]) +
      section("calls that failed", records[Record::failed]);
  if (text.empty()) return "whitecap: nothing reached Whitecap. " + likely_cause(records, folder) + "\n";
  return records[Record::served].empty() ? "whitecap: Whitecap ran no transform and drew no numbers.\n" + text : text;
}

}  // namespace whitecap::dropin

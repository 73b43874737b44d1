// Counts events for `whitecap run --report`, and notes what would explain a report with nothing in it.
#include "clients/dropin/common/tally.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "clients/dropin/common/library.hpp"
#include "clients/dropin/common/loader.hpp"

namespace whitecap::dropin {
namespace {

/// Each takes a mapping, of which a process has some tens of thousands.
constexpr std::size_t most_lines = 2000;

const std::string& report_path() {
  static const auto* const path = new std::string(environment(report_variable));
  return *path;
}

/// Null if the file cannot be written, as when the process has outlived the launcher.
Record* append(Record::Kind kind, const std::string& text) {
  const int file = open(report_path().c_str(), O_RDWR | O_APPEND | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return nullptr;
  Record record{0, kind, {}};
  text.copy(record.text, sizeof record.text - 1);
  constexpr off_t size = sizeof record;
  const off_t at = write(file, &record, size) == size ? lseek(file, 0, SEEK_CUR) - size : -1;
  const off_t inside = at % sysconf(_SC_PAGESIZE);
  void* const page =
      at < 0 ? MAP_FAILED : mmap(nullptr, inside + size, PROT_READ | PROT_WRITE, MAP_SHARED, file, at - inside);
  close(file);
  return page == MAP_FAILED ? nullptr : static_cast<Record*>(page) + inside / size;
}

[[gnu::constructor]] void note_start() { Tally(Record::started, "").count(); }

[[gnu::destructor]] void note_end() {
  if (!reporting()) return;
  for (const std::string& file : loaded_files()) {
    for (const char* stem : {"libcuda.", "libcufft.", "libcurand.", "libamdhip64.", "libhipfft.", "libhiprand.",
                             "librocfft.", "librocrand."}) {
      if (file_name(file).starts_with(stem)) Tally(Record::loaded, file).count();
    }
  }
}

}  // namespace

bool reporting() { return !report_path().empty(); }

Tally::Tally(Record::Kind kind, const std::string& text) {
  if (!reporting()) return;
  static std::mutex mutex;
  static auto& records = *new std::map<std::pair<Record::Kind, std::string>, Record*>;
  const std::lock_guard lock(mutex);
  std::pair key{kind, text};
  const bool many = kind == Record::served || kind == Record::forwarded || kind == Record::failed;
  if (many && records.size() >= most_lines && !records.contains(key))
    key.second = library.name + std::string(": others");
  const auto [entry, added] = records.try_emplace(key);
  if (added) entry->second = append(kind, key.second);
  record_ = entry->second;
}

}  // namespace whitecap::dropin

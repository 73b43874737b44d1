// Compiled kernels on disk, one a file. Processes share no lock, and a damaged or unwritable cache costs only time.
#include "library/compile/disk_cache.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "library/support/files.hpp"
#include "library/support/hash.hpp"
#include "library/support/process.hpp"

namespace whitecap::library {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view signature = "whitecap kernel 1\n";
constexpr int default_limit_mib = 512;
constexpr std::int64_t largest_file = 256 << 20;

/// A file lies in the subfolder named by its first digit. Each has an equal part of the limit, so that making room
/// reads a sixteenth of the cache.
constexpr std::string_view subfolders = "0123456789abcdef";

struct Entry {
  std::pair<std::int64_t, std::int64_t> last_use;
  std::int64_t bytes;
  fs::path path;
};

/// Our files in a subfolder, with the unfinished ones that killed processes have left.
std::vector<Entry> entries_in(const fs::path& subfolder) {
  std::string pattern;
  for (std::size_t digit = 0; digit < hash_digits; ++digit) pattern += "[0123456789abcdef]";
  const std::string finished = pattern + ".whitecap";
  const std::string unfinished = finished + "-??????";

  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(subfolder, error), end; !error && file != end; file.increment(error)) {
    const fs::path name = file->path().filename();
    if (fnmatch(finished.c_str(), name.c_str(), 0) != 0 && fnmatch(unfinished.c_str(), name.c_str(), 0) != 0) continue;
    struct stat status {};
    if (lstat(file->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, status.st_size, file->path()});
  }
  return entries;
}

void shrink(const fs::path& subfolder, std::int64_t allowed_bytes) {
  std::vector<Entry> entries = entries_in(subfolder);
  std::ranges::sort(entries, std::greater{}, &Entry::last_use);
  for (const Entry& entry : entries) {
    allowed_bytes -= entry.bytes;
    if (allowed_bytes < 0) unlink(entry.path.c_str());
  }
}

fs::path folder_from_environment() {
  std::error_code error;
  if (const fs::path named = environment("WHITECAP_CACHE_DIR"); !named.empty()) return fs::absolute(named, error);
  if (const fs::path caches = environment("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "whitecap";
  const fs::path home = environment("HOME");
  return home.is_absolute() && fs::is_directory(home, error) ? home / ".cache" / "whitecap" : fs::path();
}

}  // namespace

// A file is the signature, a checksum of all that follows it, the key's length on a line, the key and the value.
std::string encode_cache_file(std::string_view key, std::string_view value) {
  std::string body = std::to_string(key.size()) + "\n";
  body.append(key).append(value);
  return std::string(signature) + hash(body) + body;
}

std::optional<std::string_view> decode_cache_file(std::string_view bytes, std::string_view key) {
  const auto take = [&](std::string_view expected) {
    const bool found = bytes.starts_with(expected);
    if (found) bytes.remove_prefix(expected.size());
    return found;
  };
  const bool whole = take(signature) && bytes.size() >= hash_digits && take(hash(bytes.substr(hash_digits)));
  if (whole && take(std::to_string(key.size()) + "\n") && take(key)) return bytes;
  return std::nullopt;
}

DiskCache::DiskCache(fs::path folder, std::int64_t limit_bytes)
    : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

DiskCache DiskCache::from_environment() {
  return {folder_from_environment(), std::int64_t{environment_number("WHITECAP_CACHE_MIB", default_limit_mib)} << 20};
}

// Only what precedes a zero byte names the file, so a caller can ask for the file before it has made the whole key.
fs::path DiskCache::file_of(std::string_view key) const {
  const std::string name = hash(key.substr(0, key.find('\0')));
  return folder_ / name.substr(0, 1) / (name + ".whitecap");
}

std::optional<std::string> DiskCache::read(std::string_view key) const {
  if (!enabled()) return std::nullopt;
  const File file = adopt(open(file_of(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK), "rb");
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) return std::nullopt;
  const bool trusted =
      (status.st_uid == geteuid() || status.st_uid == 0) && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  if (!trusted || !S_ISREG(status.st_mode) || status.st_size > largest_file) return std::nullopt;

  std::string bytes(status.st_size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  const std::optional<std::string_view> value = decode_cache_file(bytes, key);
  if (!value) return std::nullopt;
  futimens(fileno(file.get()), nullptr);  // Marks it as used, where the disk allows.
  return std::string(*value);
}

std::error_code DiskCache::write(std::string_view key, std::string_view value) const {
  if (!enabled()) return std::make_error_code(std::errc::operation_not_supported);
  const fs::path path = file_of(key);
  const std::string bytes = encode_cache_file(key, value);
  const std::int64_t share = limit_bytes_ / std::ssize(subfolders);
  if (std::ssize(bytes) > std::min(share, largest_file)) return std::make_error_code(std::errc::file_too_large);
  if (const std::error_code error = create_private(path.parent_path())) return error;
  shrink(path.parent_path(), share - std::ssize(bytes));

  return replace_file(path, bytes);  // No fsync: a file that a crash has damaged fails its checksum.
}

std::error_code DiskCache::clear() const {
  std::error_code error;
  if (folder_.empty()) return error;
  for (const char digit : subfolders) {
    for (const Entry& entry : entries_in(folder_ / std::string{digit})) {
      if (unlink(entry.path.c_str()) != 0 && errno != ENOENT) error = errno_code();
    }
  }
  return error;
}

DiskCache::Usage DiskCache::usage() const {
  Usage total;
  if (folder_.empty()) return total;
  for (const char digit : subfolders) {
    for (const Entry& entry : entries_in(folder_ / std::string{digit}))
      total = {total.files + 1, total.bytes + entry.bytes};
  }
  return total;
}

std::string DiskCache::describe() const {
  if (folder_.empty()) return "none: there is no home directory, and WHITECAP_CACHE_DIR is not set";
  if (!enabled()) return "none: WHITECAP_CACHE_MIB is 0";
  const Usage used = usage();
  return folder_.string() + ": " + std::to_string(used.files) + (used.files == 1 ? " kernel, " : " kernels, ") +
         std::to_string((used.bytes + 1023) >> 10) + " KiB of at most " + std::to_string(limit_bytes_ >> 20) + " MiB";
}

}  // namespace whitecap::library

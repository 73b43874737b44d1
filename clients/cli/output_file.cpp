// Writes through a temporary file and an atomic rename.
#include "clients/cli/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <random>
#include <system_error>

namespace whitecap::cli {
namespace {

std::atomic<const char*> unfinished_file = nullptr;

extern "C" void remove_unfinished_file(int signal) {
  if (const char* path = unfinished_file) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void remove_on_signal(const char* path) {
  unfinished_file = path;
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, remove_unfinished_file) == SIG_IGN) std::signal(signal, SIG_IGN);  // As under nohup.
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write fails instead.
}

/// Where a chain of symbolic links ends, whether or not a file is there.
std::filesystem::path followed(std::filesystem::path path) {
  while (std::filesystem::is_symlink(path)) path = path.parent_path() / std::filesystem::read_symlink(path);
  return path;
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  struct stat existing = {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (path == "-") {
    if (isatty(STDOUT_FILENO) != 0) throw std::runtime_error("the output is binary: send it to a file or a pipe");
    descriptor_ = dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY);
  } else if (exists ? access(path.c_str(), W_OK) == 0 : errno == ENOENT) {
    // A replaced file keeps its permissions, and a link to it stays a link.
    destination_ = followed(std::filesystem::absolute(path));
    temporary_ = destination_.parent_path() / ("whitecap-" + std::to_string(std::random_device{}()) + ".partial");
    remove_on_signal(temporary_.c_str());
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL, exists ? 0600 : 0666);
    if (descriptor_ >= 0 && exists) fchmod(descriptor_, existing.st_mode & 0777);
  }
  if (descriptor_ >= 0) return;
  unfinished_file = nullptr;
  fail();
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
  unfinished_file = nullptr;
}

void OutputFile::write(const void* bytes, std::size_t count) {
  for (std::size_t done = 0; done < count;) {
    const ssize_t written = ::write(descriptor_, static_cast<const char*>(bytes) + done, count - done);
    if (written < 0) fail();
    done += static_cast<std::size_t>(written);
  }
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), destination_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write " + name_);
}

}  // namespace whitecap::cli

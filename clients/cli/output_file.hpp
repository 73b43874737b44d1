// An output file that appears whole or not at all.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace whitecap::cli {

/// Writes beside the file and renames over it at `commit`, so that a failed run leaves an existing file as it was.
/// "-" is standard output. That, a pipe or a device is written directly. One may be open at a time.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }

  void write(const void* bytes, std::size_t count);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path destination_;
  std::string temporary_;  ///< Empty when writing directly, and once committed.
  int descriptor_ = -1;
};

}  // namespace whitecap::cli

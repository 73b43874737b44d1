// What the kernel cache and the wisdom file need of POSIX.
#include "library/support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace whitecap::library {

std::error_code create_private(const std::filesystem::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST) return {};
  if (errno != ENOENT || !folder.has_relative_path()) return errno_code();
  if (const std::error_code error = create_private(folder.parent_path())) return error;
  return mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST ? std::error_code() : errno_code();
}

std::error_code replace_file(const std::filesystem::path& path, std::string_view bytes,
                             const std::function<bool(int)>& finish) {
  std::string unfinished = path.string() + "-XXXXXX";
  File file = adopt(mkostemp(unfinished.data(), O_CLOEXEC), "wb");
  if (!file) return errno_code();
  if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() && std::fflush(file.get()) == 0 &&
      (!finish || finish(fileno(file.get()))) && std::fclose(file.release()) == 0 &&
      std::rename(unfinished.c_str(), path.c_str()) == 0) {
    return {};
  }
  const std::error_code error = errno_code();
  unlink(unfinished.c_str());
  return error;
}

}  // namespace whitecap::library

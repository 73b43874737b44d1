// Wisdom on disk. Writers take turns under a lock; readers need none, since a file is only ever replaced whole.
#include "library/fft/wisdom_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tuple>

#include "library/compile/disk_cache.hpp"
#include "library/support/errors.hpp"
#include "library/support/files.hpp"

namespace whitecap::library {
namespace {

namespace fs = std::filesystem;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno_code());
}

struct stat status_of(const File& file) {
  struct stat status {};
  require(file && fstat(fileno(file.get()), &status) == 0);
  if (!S_ISREG(status.st_mode)) throw std::invalid_argument("it is not a regular file");
  return status;
}

plan::Wisdom read(const File& file) {
  std::string text(std::min<std::size_t>(status_of(file).st_size, plan::max_wisdom_bytes + 1), '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  require(std::ferror(file.get()) == 0);
  return plan::parse_wisdom(text);
}

/// Opens or creates a file, and locks it until it is closed.
File open_locked(const fs::path& path) {
  while (true) {
    File file = adopt(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666), "rb");
    const struct stat opened = status_of(file);
    require(TEMP_FAILURE_RETRY(flock(fileno(file.get()), LOCK_EX)) == 0);
    // The writer that we waited for has put another file in this one's place.
    struct stat current {};
    if (stat(path.c_str(), &current) == 0 && current.st_ino == opened.st_ino) return file;
  }
}

/// The new file has the old one's permissions and, where we may give them, its group and owner.
void replace(const fs::path& path, const struct stat& old, const std::string& text) {
  const std::error_code error = replace_file(path, text, [&](int descriptor) {
    std::ignore = fchown(descriptor, old.st_uid, old.st_gid) == 0 || fchown(descriptor, -1, old.st_gid) == 0;
    return fchmod(descriptor, old.st_mode & ACCESSPERMS) == 0 && fsync(descriptor) == 0;
  });
  if (error) throw std::system_error(error);
}

/// Runs `body`, and says in its failure what was being done to which file.
template <typename Body>
auto attempt(const char* action, const fs::path& path, const Body& body) {
  const auto message = [&](const std::string& cause) {
    return std::string("cannot ") + action + " the wisdom file " + path.string() + ": " + cause;
  };
  try {
    return body();
  } catch (const std::system_error& error) {
    throw Error(WHITECAP_UNAVAILABLE, message(error.code().message()));
  } catch (const std::invalid_argument& error) {
    throw Error(WHITECAP_INVALID_ARGUMENT, message(error.what()));
  } catch (const std::length_error& error) {
    throw Error(WHITECAP_LIMIT_EXCEEDED, message(error.what()));
  }
}

}  // namespace

fs::path default_wisdom_file() {
  const std::string_view named = environment("WHITECAP_WISDOM");
  if (named == "none") return {};
  if (std::error_code error; !named.empty()) return fs::absolute(named, error);
  const fs::path folder = DiskCache::from_environment().folder();
  return folder.empty() ? folder : folder / "wisdom.txt";
}

plan::Wisdom read_wisdom_file(const fs::path& path) {
  return attempt("read", path,
                 [&] { return read(adopt(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), "rb")); });
}

void add_to_wisdom_file(const fs::path& path, const plan::Wisdom& newer) {
  attempt("add to", path, [&] {
    if (const std::error_code error = create_private(fs::absolute(path).parent_path())) throw std::system_error(error);
    const File file = open_locked(path);
    plan::Wisdom wisdom = read(file);
    wisdom.merge(newer);
    const std::string text = plan::print_wisdom(wisdom);
    plan::parse_wisdom(text);  // Never write what could not be read back.
    replace(fs::canonical(path), status_of(file), text);
  });
}

}  // namespace whitecap::library

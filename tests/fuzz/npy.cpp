// Any bytes are read as a consistent array, or refused with an exception.
#include "clients/cli/npy.hpp"

#include <sys/mman.h>

#include <fstream>
#include <stdexcept>

#include "tests/fuzz/fuzz.hpp"

namespace {

void read(const std::string& bytes) try {
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("npy", 0));
  std::ofstream(path, std::ios::binary) << bytes;
  const whitecap::cli::Array array = whitecap::cli::read_npy(path);
  require(array.data.size() == whitecap::clients::element_count(array.shape) * array.type.bytes,
          "the data fits the shape");
  whitecap::cli::stored_as(array, WHITECAP_F64, true, array.shape);
} catch (const std::runtime_error&) {
  return;
}

}  // namespace

void fuzz(const std::string& bytes) {
  read(bytes);
  // The same bytes inside a sound frame reach the header's parser at once: the first line, then the data.
  const std::size_t length = std::min<std::size_t>(bytes.find('\n') + 1, 255);
  read(std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(length) + '\0' + bytes);
}

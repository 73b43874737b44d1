// A cache file is accepted only if it is exactly what we would have written.
#include "library/compile/disk_cache.hpp"
#include "tests/fuzz/fuzz.hpp"

void fuzz(const std::string& bytes) {
  using whitecap::library::decode_cache_file;
  using whitecap::library::encode_cache_file;

  const std::string key = bytes.substr(0, bytes.size() / 3);
  const std::string value = bytes.substr(key.size());
  const std::string good = encode_cache_file(key, value);
  require(decode_cache_file(good, key) == value, "a file reads back");

  const std::size_t cut = bytes.empty() ? 0 : static_cast<unsigned char>(bytes.back());
  for (const std::string& file : {bytes, good.substr(0, cut), good.substr(0, cut) + value, good + key}) {
    const auto decoded = decode_cache_file(file, key);
    require(!decoded || encode_cache_file(key, *decoded) == file, "only an intact file is accepted");
  }
}

// A .npy file is a magic string, a version, the length of a header, the header (a Python dictionary), and the elements.
#include "clients/cli/npy.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <system_error>

namespace whitecap::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = native_order == '<' ? '>' : '<';

struct Header {
  std::string descr;
  bool fortran_order = false;
  clients::Shape shape;
};

/// Reads the Python literals that NumPy and other writers put in a header, in any order and with any spacing.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Header dictionary() {
    std::optional<std::string> descr;
    std::optional<bool> fortran_order;
    std::optional<clients::Shape> shape;
    expect("{");
    items_until("}", [&] {
      const std::string key = quoted();
      expect(":");
      if (key == "descr") {
        if (accept("[")) throw std::runtime_error("its elements are records: save one field as an array of numbers");
        descr = quoted();
      } else if (key == "fortran_order") {
        fortran_order = boolean();
      } else if (key == "shape") {
        shape = tuple();
      } else {
        fail("descr, fortran_order or shape");
      }
    });
    if (!descr || !fortran_order || !shape) fail("all of descr, fortran_order and shape");
    return {*descr, *fortran_order, *shape};
  }

 private:
  [[noreturn]] static void fail(std::string_view expected) {
    throw std::runtime_error("its header is damaged: expected " + std::string(expected));
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(token);
  }

  template <class ReadItem>
  void items_until(std::string_view closer, ReadItem read_item) {
    while (!accept(closer)) {
      read_item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string quoted() {
    accept("u");  // Python 2's prefix.
    const std::size_t end = accept("'") ? rest_.find('\'') : accept("\"") ? rest_.find('"') : std::string_view::npos;
    if (end == std::string_view::npos) fail("a quoted string");
    std::string text(rest_.substr(0, end));
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (accept("False")) return false;
    fail("True or False");
  }

  clients::Shape tuple() {
    clients::Shape lengths;
    expect("(");
    items_until(")", [&] {
      skip_spaces();
      std::int64_t length = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
      if (error != std::errc{} || length < 0) fail("a length");
      if (lengths.size() == WHITECAP_MAX_AXES) fail("at most 64 axes");
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // Python 2's suffix.
      lengths.push_back(length);
    });
    return lengths;
  }

  std::string_view rest_;
};

ElementType element_type(const std::string& descr) {
  const std::string_view code = std::string_view(descr).substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
  ElementType type{code.empty() ? '\0' : code[0], 0};
  const char* end = code.data() + code.size();
  if (!code.empty() && std::from_chars(code.data() + 1, end, type.bytes).ptr == end && is_numeric(type)) return type;

  std::string what = "no numbers that Whitecap knows";
  if (type.kind == 'O') what = "pickled Python objects, not numbers";
  if (type.kind == 'S' || type.kind == 'U') what = "text, not numbers";
  if (type.kind == 'M' || type.kind == 'm') what = "dates or durations, not numbers";
  if ((type.kind == 'f' || type.kind == 'c') && type.part_bytes() > 8) {
    what = "long doubles, whose layout depends on the machine that wrote them: save them as float64 or complex128";
  }
  throw std::runtime_error("its elements ('" + descr.substr(0, 16) + "') are " + what);
}

/// Reads `count` bytes, or all that is left. Memory grows with what arrives, whatever a damaged header promised.
template <class Bytes>
Bytes read_up_to(std::istream& file, std::size_t count) {
  Bytes bytes;
  while (file && bytes.size() < count) {
    const std::size_t done = bytes.size();
    bytes.resize(std::min(count, std::max(2 * done, std::size_t{1} << 20)));
    file.read(reinterpret_cast<char*>(&bytes[done]), static_cast<std::streamsize>(bytes.size() - done));
    bytes.resize(done + static_cast<std::size_t>(file.gcount()));
  }
  if (file.bad()) throw std::system_error(errno, std::generic_category());
  return bytes;
}

template <class Bytes>
Bytes read_exactly(std::istream& file, std::size_t count, const std::string& what) {
  Bytes bytes = read_up_to<Bytes>(file, count);
  if (bytes.size() == count) return bytes;
  throw std::runtime_error("it is truncated: it has " + std::to_string(bytes.size()) + " of the " +
                           std::to_string(count) + " bytes of its " + what);
}

void check_magic(const std::string& start) {
  if (start == magic) return;
  if (start.empty()) throw std::runtime_error("it is empty");
  if (magic.starts_with(start)) throw std::runtime_error("it is truncated: it ends inside its first 6 bytes");
  if (start.starts_with("PK\x03\x04")) {
    throw std::runtime_error("it is a zip archive, as numpy.savez writes: unzip it and name one of its .npy files");
  }
  if (start.starts_with("\x1f\x8b")) throw std::runtime_error("it is compressed with gzip: decompress it first");
  throw std::runtime_error("it is not a .npy file, as numpy.save writes: it does not start with \\x93NUMPY");
}

Header read_header(std::istream& file) {
  check_magic(read_up_to<std::string>(file, magic.size()));
  const auto version = read_exactly<std::vector<std::uint8_t>>(file, 2, "version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    throw std::runtime_error("its format is version " + std::to_string(version[0]) + "." + std::to_string(version[1]) +
                             ", not 1.0, 2.0 or 3.0");
  }
  const auto digits = read_exactly<std::vector<std::uint8_t>>(file, version[0] == 1 ? 2 : 4, "header's length");
  std::size_t length = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) length |= std::size_t{digits[i]} << (8 * i);
  return HeaderParser(read_exactly<std::string>(file, length, "header")).dictionary();
}

Array read_array(std::istream& file) {
  const Header header = read_header(file);
  Array array{element_type(header.descr), header.shape, header.fortran_order};
  array.data =
      read_exactly<std::vector<std::byte>>(file, clients::element_count(array.shape) * array.type.bytes, "data");
  // Calling numpy.save twice on one open file does this, and so does a transfer in text mode.
  if (file.peek() != std::istream::traits_type::eof()) {
    throw std::runtime_error("more bytes follow its array: it holds several arrays, or was damaged");
  }
  if (header.descr.starts_with(foreign_order)) {
    const auto step = static_cast<std::ptrdiff_t>(array.type.part_bytes());
    for (auto part = array.data.begin(); part != array.data.end(); part += step) std::reverse(part, part + step);
  }
  return array;
}

}  // namespace

Array read_npy(const std::string& path) {
  try {
    std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
    if (!file) throw std::system_error(errno, std::generic_category());
    return read_array(file);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw std::runtime_error("cannot read " + (path == "-" ? "standard input" : path) + ": " + error.what());
  }
}

void write_npy_header(OutputFile& file, ElementType type, const clients::Shape& shape) {
  for (const char* text : {".csv", ".tsv", ".txt"}) {
    if (file.name().ends_with(text))
      throw std::invalid_argument(file.name() + " would not be text: the output is a .npy file, so name it as one");
  }
  std::string dictionary = "{'descr': '";
  dictionary += {type.bytes == 1 ? '|' : native_order, type.kind};
  dictionary += std::to_string(type.bytes) + "', 'fortran_order': False, 'shape': (";
  for (const std::int64_t length : shape) dictionary += std::to_string(length) + ", ";
  dictionary += "), }";

  // Spaces and a newline bring the elements to a multiple of 64 bytes. Version 1.0 is enough for 64 axes.
  std::string header = std::string(magic).append("\x01\x00"sv);
  dictionary.append(63 - (header.size() + 2 + dictionary.size()) % 64, ' ').push_back('\n');
  header += {static_cast<char>(dictionary.size() & 0xff), static_cast<char>(dictionary.size() >> 8)};
  header += dictionary;
  file.write(header.data(), header.size());
}

}  // namespace whitecap::cli

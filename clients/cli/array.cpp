// Converts arrays between element types, orders and shapes.
#include "clients/cli/array.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <sstream>
#include <stdexcept>

#include "clients/cli/storage.hpp"

namespace whitecap::cli {
namespace {

using clients::Shape;
using NumberReader = double (*)(const std::byte*);

template <class Stored>
double read_number(const std::byte* bytes) {
  return static_cast<double>(load<Stored>(bytes));
}

double read_boolean(const std::byte* bytes) { return *bytes == std::byte{0} ? 0 : 1; }
double read_half(const std::byte* bytes) { return load_number(bytes, WHITECAP_F16); }

/// Reads a real element or half of a complex one. Null for a type that has none.
NumberReader number_reader(ElementType type) {
  static const std::map<std::pair<char, std::size_t>, NumberReader> readers = {{{'b', 1}, read_boolean},
                                                                               {{'i', 1}, read_number<std::int8_t>},
                                                                               {{'i', 2}, read_number<std::int16_t>},
                                                                               {{'i', 4}, read_number<std::int32_t>},
                                                                               {{'i', 8}, read_number<std::int64_t>},
                                                                               {{'u', 1}, read_number<std::uint8_t>},
                                                                               {{'u', 2}, read_number<std::uint16_t>},
                                                                               {{'u', 4}, read_number<std::uint32_t>},
                                                                               {{'u', 8}, read_number<std::uint64_t>},
                                                                               {{'f', 2}, read_half},
                                                                               {{'f', 4}, read_number<float>},
                                                                               {{'f', 8}, read_number<double>},
                                                                               {{'c', 8}, read_number<float>},
                                                                               {{'c', 16}, read_number<double>}};
  const auto found = readers.find({type.kind, type.bytes});
  return found == readers.end() ? nullptr : found->second;
}

double read_bfloat(const std::byte* bytes) { return load_number(bytes, WHITECAP_BF16); }

/// The value as it is stored.
double rounded(double value, whitecap_precision precision) {
  std::array<std::byte, sizeof value> bytes{};
  store_number(value, bytes.data(), precision);
  return load_number(bytes.data(), precision);
}

void require_in_range(double largest, whitecap_precision precision) {
  const double stored = rounded(largest, precision);
  if (largest == 0 || (stored != 0 && std::isfinite(stored))) return;
  std::ostringstream message;
  message << "the input's largest value, " << largest << ", is too " << (stored == 0 ? "small" : "large") << " for "
          << clients::precision_name(precision);
  throw std::range_error(message.str());
}

}  // namespace

std::string ElementType::name() const {
  static const std::map<char, std::string> stems = {{'i', "int"}, {'u', "uint"}, {'f', "float"}, {'c', "complex"}};
  return kind == 'b' ? "bool" : stems.at(kind) + std::to_string(8 * bytes);
}

Shape Array::strides() const {
  if (!fortran_order) return clients::row_major_strides(shape);
  const Shape reversed = clients::row_major_strides({shape.rbegin(), shape.rend()});
  return {reversed.rbegin(), reversed.rend()};
}

bool is_numeric(ElementType type) { return number_reader(type) != nullptr; }

const std::string& type_name(whitecap_type type) { return clients::name_of(type_names, type); }

ElementType element_type(whitecap_type type) {
  const whitecap_distribution any = whitecap_bits(type);
  return {type_name(type)[0], whitecap_element_bytes(&any)};
}

std::vector<double> numbers_of(const std::vector<std::byte>& bytes, whitecap_type type) {
  const ElementType element = element_type(type);
  const NumberReader read = type == WHITECAP_TYPE_BF16 ? read_bfloat : number_reader(element);
  std::vector<double> numbers(bytes.size() / element.bytes);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = read(&bytes[i * element.bytes]);
  return numbers;
}

std::vector<std::byte> stored_as(const Array& array, whitecap_precision precision, bool complex, const Shape& shape) {
  const std::size_t part_bytes = clients::real_bytes(precision);
  const std::size_t element_bytes = complex ? 2 * part_bytes : part_bytes;
  std::vector<std::byte> result(clients::element_count(shape) * element_bytes);
  if (result.empty() || array.data.empty()) return result;

  const NumberReader read = number_reader(array.type);
  const Shape source_strides = array.strides();
  const Shape target_strides = clients::row_major_strides(shape);
  double largest = 0;
  const auto copy = [&](const auto& self, std::size_t axis, const std::byte* source, std::byte* target) -> void {
    if (axis == shape.size()) {
      for (std::size_t part = 0; part < array.type.parts(); ++part) {
        const double value = read(source + part * array.type.part_bytes());
        if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
        store_number(value, target + part * part_bytes, precision);
      }
      return;
    }
    for (std::int64_t i = 0; i < std::min(array.shape[axis], shape[axis]); ++i) {
      self(self, axis + 1, source + i * source_strides[axis] * array.type.bytes,
           target + i * target_strides[axis] * element_bytes);
    }
  };
  copy(copy, 0, array.data.data(), result.data());
  require_in_range(largest, precision);
  return result;
}

}  // namespace whitecap::cli

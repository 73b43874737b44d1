// Arrays on the host, and NumPy's element types.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "clients/common/transform.hpp"

namespace whitecap::cli {

/// An element type in the machine's byte order, by NumPy's letters.
struct ElementType {
  char kind = 'f';  ///< 'b' boolean, 'i' signed, 'u' unsigned, 'f' real or 'c' complex.
  std::size_t bytes = 4;

  bool is_complex() const { return kind == 'c'; }
  std::size_t parts() const { return is_complex() ? 2 : 1; }
  /// The bytes of each number.
  std::size_t part_bytes() const { return bytes / parts(); }
  /// Such as "complex64".
  std::string name() const;

  bool operator==(const ElementType&) const = default;
};

struct Array {
  ElementType type;
  clients::Shape shape;
  bool fortran_order = false;  ///< The first axis is the fastest.
  std::vector<std::byte> data;

  /// In elements.
  clients::Shape strides() const;
};

/// Whether `stored_as` reads this type.
bool is_numeric(ElementType type);

/// The values as a device stores them: row-major, and each axis cropped or padded with zeros to `shape`. Real values
/// can become complex, but not the reverse. A finite value that the precision cannot hold throws std::range_error.
std::vector<std::byte> stored_as(const Array& array, whitecap_precision precision, bool complex,
                                 const clients::Shape& shape);

}  // namespace whitecap::cli

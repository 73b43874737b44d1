// Arrays on the host, and NumPy's element types.
#pragma once

#include <cstddef>
#include <map>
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

/// The generators' types, by the names that the command line gives them.
inline const std::map<std::string, whitecap_type> type_names = {
    {"f16", WHITECAP_TYPE_F16}, {"bf16", WHITECAP_TYPE_BF16}, {"f32", WHITECAP_TYPE_F32}, {"f64", WHITECAP_TYPE_F64},
    {"u8", WHITECAP_TYPE_U8},   {"u16", WHITECAP_TYPE_U16},   {"u32", WHITECAP_TYPE_U32}, {"u64", WHITECAP_TYPE_U64},
    {"i8", WHITECAP_TYPE_I8},   {"i16", WHITECAP_TYPE_I16},   {"i32", WHITECAP_TYPE_I32}, {"i64", WHITECAP_TYPE_I64}};

const std::string& type_name(whitecap_type type);

/// NumPy's type for any but bf16, which it lacks.
ElementType element_type(whitecap_type type);

std::vector<double> numbers_of(const std::vector<std::byte>& bytes, whitecap_type type);

/// The values as a device stores them: row-major, and each axis cropped or padded with zeros to `shape`. Real values
/// can become complex, but not the reverse. A finite value that is too large for the precision throws std::range_error,
/// as do values that would all round to zero.
std::vector<std::byte> stored_as(const Array& array, whitecap_precision precision, bool complex,
                                 const clients::Shape& shape);

}  // namespace whitecap::cli

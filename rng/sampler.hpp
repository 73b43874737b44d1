// A caller's distribution, checked as far as the host can, and what each kind of device needs to draw it.
#pragma once

#include <array>
#include <cstddef>
#include <stdexcept>
#include <string>

#include "rng/parameters.hpp"
#include "whitecap/random.h"

namespace whitecap::rng {

/// A distribution as a kernel takes it.
struct DeviceDistribution {
  std::string spelling;
  alignas(8) std::array<std::byte, 112> object;
  bool from_normal;  ///< See Distribution.
  bool basic;        ///< Whether the shorter of the kernels' headers defines it.
};

struct Sampler {
  /// Throws std::invalid_argument, naming the parameter. If any is an array, their values are still to be checked.
  explicit Sampler(const whitecap_distribution& distribution);

  /// Throws std::invalid_argument for bad parameters. `where` begins its message.
  void check(const Parameters& own, const std::string& where = {}) const;

  [[nodiscard]] DeviceDistribution on_device() const;
  /// Of the test that looks for bad parameters in the arrays, through a view of that rank.
  [[nodiscard]] std::string check_spelling(int rank) const;

  whitecap_distribution_kind kind;
  ParameterArrays parameters{};
  std::array<bool, max_parameters> in_array{};
  bool varies = false;  ///< Whether any parameter is in an array.
  int value_bytes;
  int words;  ///< Those of the stream that one value takes.
  int parts;  ///< The values in an element: two if it is complex.
};

// The registry of distributions. Each gives null, NaN or 0 for what does not exist.
const char* distribution_name(int kind);
const char* parameter_name(int kind, int parameter);
double parameter_default(int kind, int parameter);
bool takes_type(int kind, int type);
std::size_t element_bytes(const whitecap_distribution& distribution);

/// Throws std::invalid_argument, about `what`, for a number that is no whitecap_type.
Type checked_type(int type, const char* what);
const char* name_of(Type type);

/// The shortest text that reads back as the number.
std::string text_of(double number);

}  // namespace whitecap::rng

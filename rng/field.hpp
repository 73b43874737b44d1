// A random field's modes as a load hook: its table, its source for GPUs and its function for the CPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "whitecap/fusion.h"

namespace whitecap::rng {

struct FieldHook {
  using Constants = std::array<std::uint64_t, 16>;

  std::function<Constants(std::uint64_t seed)> constants;
  std::vector<std::byte> data;
  std::string source;  ///< Defines `load_hook` and `load_pair` for a printed kernel.
  void (*native)(void* element, const std::int64_t* index, const void* data, const void* constants) = nullptr;
};

/// Throws std::invalid_argument for a senseless field and std::length_error for one past the limits.
void validate(const whitecap_field& field);

/// For a valid field's C2R transform. With `first`, for a block of its modes from there on, which are batch axes of a
/// transform of length 1.
FieldHook field_hook(const whitecap_field& field, const std::int64_t* first = nullptr);

}  // namespace whitecap::rng

// A random field's modes as a routine: its table, its source for GPUs and its function for the CPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernels/ir/program.hpp"
#include "whitecap/fusion.h"

namespace whitecap::rng {

struct FieldRoutine {
  using Constants = std::array<std::uint64_t, 16>;

  std::function<Constants(std::uint64_t seed)> constants;
  std::string source;  ///< For a printed kernel.
  kernels::NativeRoutine native = nullptr;

  [[nodiscard]] kernels::HookArguments arguments(const void* table, std::uint64_t seed) const {
    return {{table}, constants(seed), {nullptr, nullptr, native}};
  }
};

struct FieldModes {
  FieldRoutine routine;
  std::vector<std::byte> table;  ///< The routine's data.
};

/// Throws std::invalid_argument for a senseless field and std::length_error for one past the limits.
void validate(const whitecap_field& field);

/// For a valid field, whose modes either go straight into its C2R transform or are stored.
FieldModes modes_of(const whitecap_field& field, bool transformed);

}  // namespace whitecap::rng

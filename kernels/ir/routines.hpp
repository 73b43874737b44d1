// Routines: the code that a program calls by Op::call, which is not in the IR.
#pragma once

#include <optional>

#include <span>

#include "kernels/ir/arithmetic.hpp"
#include "kernels/ir/index.hpp"

namespace whitecap::kernels {

struct RoutineFacts {
  const char* name = nullptr;  ///< Of its function in a kernel's source.
  double cost = 0;             ///< About its own instructions for an element, on a GPU.
  /// A draw's third index comes as a quotient and a remainder by this. A compiler then sees which of a thread's calls
  /// have the same quotient, and does their shared work once.
  int group = 1;
  double shared_cost = 0;
};

const RoutineFacts& facts_of(Routine routine);

/// Whether it calls that routine, or any.
bool calls(const Program& program, std::optional<Routine> routine = std::nullopt);

/// What the routine makes of z at these indices, or 0 where the guard is false.
Complex call(Builder& builder, Routine routine, const Complex& z, std::span<const Value> indices, const Flag& guard);

}  // namespace whitecap::kernels

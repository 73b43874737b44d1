// A formula as a list of codelet calls, with a strip for each value that is alive.
#pragma once

#include "kernels/cpu/dispatch.hpp"
#include "plan/cpu/formula.hpp"

namespace whitecap::plan::cpu {

struct StripCode {
  /// A call of a routine. An imaginary part's strip follows the real one's.
  struct Draw {
    kernels::Routine routine = kernels::field_mode;
    bool wide = false;
    std::array<bool, 3> bits{};  ///< By index, whether its strip has integers rather than f64 numbers.
  };

  /// With no codelet and no draw it is an access. The strips of the real and the imaginary part are then `to` and
  /// `from[0]`.
  struct Call {
    kernels::cpu::StripCodelets::Compute codelet = nullptr;
    kernels::cpu::StripOperands operands;
    int access = none;
    bool complex = false;
    std::optional<Draw> draw;
  };

  static constexpr std::int64_t longest = 4096;  ///< Of `length`.

  StripCode(const kernels::cpu::VectorSet& set, const Formula& formula);

  /// Lists the strips, which lie in `memory`, and works out what is the same for every element.
  void begin(std::byte* memory, std::byte** strips, const double* scalars) const;

  static void draw(const Call& call, std::byte* const* strips, std::int64_t count, const kernels::HookArguments& hooks);

  std::vector<std::int64_t>
      offsets;  ///< By strip. Each term has one, though those that are not alive together overlap.
  std::vector<std::pair<int, Term>> numbers;  ///< The literals and scalars, with their strips.
  std::vector<Call> once;
  std::vector<Call> calls;  ///< The last stores the result, as one more access than the formula has.
  std::int64_t length = 0;  ///< The elements of a strip.
  std::int64_t bytes = 0;
};

}  // namespace whitecap::plan::cpu

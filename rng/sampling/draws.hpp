// Choices, permutations and vectors: each is an ordinary fill, and then steps that need not know the engine.
#pragma once

#include <functional>

#include "rng/machine.hpp"
#include "whitecap/sampling.h"

namespace whitecap::rng {

using Workspace = std::array<std::byte*, 3>;

/// The bytes of each part of a workspace.
struct PartSizes {
  u64 sizes[3];

  [[nodiscard]] u64 start_of(int part) const {
    return part == 0 ? 0 : start_of(part - 1) + divided_up(sizes[part - 1], 16) * 16;
  }
  [[nodiscard]] u64 bytes() const { return start_of(3); }
  [[nodiscard]] Workspace within(std::byte* memory) const {
    return {memory, memory + start_of(1), memory + start_of(2)};
  }
};

/// Work whose arguments have been checked as far as the host can. It takes so many words of a stream.
struct Draw {
  u64 words = 0;
  PartSizes parts{};
  std::function<void(Machine&, const Workspace&)> run;
};

template <typename T>
T* as(std::byte* memory) {
  return reinterpret_cast<T*>(memory);
}

// Each throws std::invalid_argument or std::length_error. See whitecap/sampling.h.
Draw choice(const whitecap_population& population, unsigned flags, std::int64_t* output, i64 count);
Draw permutations(i64 length, std::int64_t* output, i64 rows);
Draw shuffle(void* items, i64 count, std::size_t item_bytes);
Draw dirichlet(i64 length, const whitecap_parameter_rows& alpha, whitecap_type type, void* output, i64 rows);
Draw multinomial(i64 length, const whitecap_parameter_rows& trials, const whitecap_parameter_rows& probabilities,
                 std::int64_t* output, i64 rows);
Draw multivariate_normal(const whitecap_multivariate_normal& distribution, whitecap_type type, void* output, i64 rows);

/// The elements in so many rows of this length. Throws for a negative number, or past the limit of a fill.
inline u64 elements_in(i64 rows, i64 length) {
  if (rows < 0 || length < 0) {
    throw std::invalid_argument("the count or length " + std::to_string(std::min(rows, length)) + " is negative");
  }
  if (length != 0 && rows > (i64{1} << 48) / length) throw std::length_error("the result has more than 2^48 elements");
  return rows * length;
}

inline Extent checked_output(const Machine& machine, void* output, u64 count, int bytes) {
  const Extent extent{output, 0, static_cast<i64>(count) * bytes};
  machine.check(extent, bytes, "the output");
  return extent;
}

inline void draw_bits(Machine& machine, u64* bits, u64 count) {
  machine.fill_array({WHITECAP_BITS, WHITECAP_TYPE_U64}, bits, count);
}

}  // namespace whitecap::rng

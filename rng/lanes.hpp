// The history that a vendor's ordering depends on: whose turn it is, and where each lane stands.
#pragma once

#include <optional>
#include <vector>

#include "rng/vendor.hpp"
#include "whitecap/random.h"

namespace whitecap::rng {

struct VendorKind {
  VendorOutput output;
  bool wide;  ///< f64.
};

/// Empty if the vendors' formulas do not cover the distribution.
std::optional<VendorKind> vendor_kind(const whitecap_distribution& distribution);

/// Calls `visitor.template operator()<Output, T>()`.
template <typename Visitor>
auto visit_kind(VendorKind kind, const Visitor& visitor) {
  using enum VendorOutput;
  if (kind.output == words) return visitor.template operator()<words, u32>();
  if (kind.output == uniform) {
    return kind.wide ? visitor.template operator()<uniform, double>() : visitor.template operator()<uniform, float>();
  }
  return kind.wide ? visitor.template operator()<normal, double>() : visitor.template operator()<normal, float>();
}

struct Lanes {
  u32 next = 0;     ///< The lane whose turn it is.
  u32 skipped = 0;  ///< The values of its unit that are out already. Only cuRAND's Philox splits units.
  std::vector<LaneRun> runs{{0, 0}};
};

/// A fill in launches that each hold as many runs as fit. All have `rounds` units a lane at most.
struct VendorWork {
  std::vector<VendorFill> fills;  ///< Still without their `rounds_per_piece`.
  u64 rounds;
  int words;  ///< Those of its stream that a lane takes for one unit.
};

/// A generator's whole state: `lanes` means something only in a vendor's ordering.
struct Position {
  whitecap_generator_state state;
  Lanes lanes;
};

/// Null for a number that is no ordering's.
const char* ordering_name(int ordering);

/// Throws std::invalid_argument for such a number.
void check_ordering(int ordering);

u32 lane_count(const whitecap_generator_state& state);

/// A new generator's. Throws std::invalid_argument for a state that no generator can have.
Position starting_position(const whitecap_generator_state& state);

VendorWork vendor_work(const Position& position, const whitecap_distribution& distribution, void* output, u64 count);

/// The position after so many values. Throws std::length_error past the stream's end.
Position after_vendor_values(const Position& position, VendorKind kind, u64 count);
Position after_words(const Position& position, u64 words);

/// Throws std::length_error unless the stream has so many more words.
void require_room(const whitecap_generator_state& state, u64 words);

}  // namespace whitecap::rng

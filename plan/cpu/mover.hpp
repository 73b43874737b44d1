// One end of a pass: moves lines of any format between an array and tiles.
#pragma once

#include <array>

#include "plan/cpu/node.hpp"
#include "plan/cpu/tile.hpp"

namespace whitecap::plan::cpu {

class Mover {
 public:
  enum class Way : std::uint8_t {
    along,   ///< Each line is contiguous.
    across,  ///< Neighbouring lines are neighbours in memory.
    singly,  ///< Neither, so each number moves on its own.
  };

  /// The fastest way for lines that are `apart` bytes from each other; 0 if that varies.
  static Way way_for(const Machine& machine, const Format& format, const Extent& side, std::int64_t apart);
  /// The cycles for one tile.
  static double cost_of(const Machine& machine, const Format& format, const Extent& side, Way way);

  struct Tiles {
    const Slots& slots;  ///< Of a whole line.
    bool complex;
    Slot spare;  ///< A row that nothing else uses.
    std::int64_t bytes;
  };

  Mover(const Mover&) = delete;
  Mover& operator=(const Mover&) = delete;
  /// `distant` says that the array is likely not to be in the cache.
  Mover(const Machine& machine, const Format& format, const Extent& side, Way way, const Tiles& tiles, bool loads,
        bool distant);

  /// Moves that many lines, which begin at `offsets` from the pointer and fill consecutive tiles.
  void operator()(Pointer array, const std::ptrdiff_t* offsets, std::int64_t lines, std::byte* tiles,
                  const Run& run) const {
    kernels::cpu::Batch batch{array.real, offsets, lines, tiles, flips_[run.inverse], format_.times(run.scale)};
    plain_ ? transfer_(move_, batch) : in_steps(array, batch);
  }

 private:
  void in_steps(Pointer array, kernels::cpu::Batch& batch) const;

  const Codelets* codelets_ = nullptr;
  Codelets::Transfer transfer_ = nullptr;
  Format format_;
  Way way_ = Way::along;
  kernels::cpu::Move move_;
  Slots slots_;
  Slots zeros_;
  std::array<Slot, 2> flips_{};  ///< Forward, and inverse.
  bool plain_ = false;           ///< One call of the codelet does it all.
  bool two_transfers_ = false;
  bool fills_ = false;  ///< The transfer leaves idle lanes as they were, so they must be cleared first.
};

}  // namespace whitecap::plan::cpu

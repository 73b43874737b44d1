#include "plan/cpu/mover.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "kernels/support/numbers.hpp"
#include "whitecap/device/half.hpp"

namespace whitecap::plan::cpu {
namespace {

using kernels::cpu::Batch;
using kernels::cpu::Move;

/// How the vector codelets know a scalar, if they can move it.
std::optional<kernels::cpu::Storage> storage_of(const Machine& machine, Scalar scalar) {
  using kernels::cpu::Storage;
  if (scalar == machine.precision) return Storage::native;
  if (scalar == Scalar::i8) return Storage::i8;
  if (scalar == Scalar::i16) return Storage::i16;
  if (scalar == Scalar::f16) return Storage::f16;
  if (scalar == Scalar::bf16) return Storage::bf16;
  return std::nullopt;
}

struct F16 {
  std::uint16_t bits;
  F16() = default;
  explicit F16(float value) : bits(half::to_f16(value)) {}
  operator float() const { return half::from_f16(bits); }  // NOLINT(google-explicit-constructor)
};

struct Bf16 {
  std::uint16_t bits;
  Bf16() = default;
  explicit Bf16(float value) : bits(half::to_bf16(value)) {}
  operator float() const { return half::from_bf16(bits); }  // NOLINT(google-explicit-constructor)
};

template <class T, class Stored, bool Loads>
void singly(const Move& move, const Batch& batch) {
  const auto scale = static_cast<T>(batch.scale);
  const std::int64_t lines = batch.lines;
  const std::ptrdiff_t* const offsets = batch.offsets;
  for (std::int64_t i = 0; i < move.count; ++i) {
    T* const vector = reinterpret_cast<T*>(batch.tiles + (move.slots[i] ^ batch.flip));
    std::byte* const element = batch.memory + i * move.stride;
    for (std::int64_t lane = 0; lane < lines; ++lane) {
      Stored& number = *reinterpret_cast<Stored*>(element + offsets[lane]);
      if constexpr (Loads) {
        vector[lane] = static_cast<T>(number);
      } else {
        number = static_cast<Stored>(vector[lane] * scale);
      }
    }
  }
}

template <class T>
Codelets::Transfer single_transfer(Scalar scalar, bool loads) {
  switch (scalar) {
    case Scalar::f32:
      return loads ? singly<T, float, true> : singly<T, float, false>;
    case Scalar::f64:
      return loads ? singly<T, double, true> : singly<T, double, false>;
    case Scalar::f16:
      return loads ? singly<T, F16, true> : singly<float, F16, false>;
    case Scalar::bf16:
      return loads ? singly<T, Bf16, true> : singly<float, Bf16, false>;
    case Scalar::i8:
      return singly<T, std::int8_t, true>;
    default:
      return singly<T, std::int16_t, true>;
  }
}

}  // namespace

Mover::Way Mover::way_for(const Machine& machine, const Format& format, const Extent& side, std::int64_t apart) {
  if (!storage_of(machine, format.scalar)) return Way::singly;
  if (apart == format.element_bytes()) return Way::across;
  return side.stride == format.element_bytes() && side.length > 1 ? Way::along : Way::singly;
}

double Mover::cost_of(const Machine& machine, const Format& format, const Extent& side, Way way) {
  const std::int64_t numbers = side.length * (format.parts == Format::Parts::real ? 1 : 2);
  if (way == Way::singly) return 1.25 * static_cast<double>(numbers * machine.lanes) + 10;
  if (way == Way::across) return 1.25 * static_cast<double>(numbers) + 10;
  const int rounds = std::countr_zero(static_cast<std::uint64_t>(machine.lanes));
  return static_cast<double>(kernels::round_up(numbers, machine.lanes) * rounds) + 10;
}

Mover::Mover(const Machine& machine, const Format& format, const Extent& side, Way way, const Tiles& tiles, bool loads,
             bool distant)
    : codelets_(machine.codelets), format_(format), way_(way), slots_(part(tiles.slots, 0, side.length)) {
  const bool complex = format.parts != Format::Parts::real;
  if (loads) {
    zeros_ = part(tiles.slots, side.length, std::ssize(tiles.slots));
    if (tiles.complex) zeros_ = both_parts(machine, zeros_);
    if (tiles.complex && !complex) std::ranges::copy(exchanged(machine, slots_), std::back_inserter(zeros_));
  }
  const bool pairs = format.interleaved() && way != Way::singly;
  two_transfers_ = complex && !pairs;
  if (pairs && way == Way::along) slots_ = both_parts(machine, slots_);
  constexpr std::int64_t rows_ahead = 8;
  move_ = {.storage = storage_of(machine, format.scalar).value_or(kernels::cpu::Storage::native),
           .count = std::ssize(slots_),
           .stride = side.stride,
           .tile_bytes = tiles.bytes,
           .ahead = distant ? rows_ahead : 0};
  slots_.resize(kernels::round_up(move_.count, machine.lanes), loads || slots_.empty() ? tiles.spare : slots_[0]);

  const Codelets::Transfers& vectors = way == Way::along ? codelets_->along
                                       : pairs           ? codelets_->across_pairs
                                                         : codelets_->across;
  transfer_ = loads ? vectors.load : vectors.store;
  move_.slots = slots_.data();
  plain_ = !two_transfers_ && zeros_.empty() && way != Way::singly;
  flips_ = {format.exchange == Format::Exchange::always ? machine.vector_bytes : 0,
            format.exchange != Format::Exchange::never ? machine.vector_bytes : 0};
  if (way != Way::singly) return;
  transfer_ =
      (machine.precision == Scalar::f64 ? single_transfer<double> : single_transfer<float>)(format.scalar, loads);
  fills_ = loads;
}

void Mover::in_steps(Pointer array, Batch& batch) const {
  const std::int64_t lanes = codelets_->lanes;
  const std::int64_t step = way_ != Way::singly && zeros_.empty() ? batch.lines : lanes;
  for (std::int64_t left = batch.lines; left > 0; left -= step) {
    batch.lines = std::min(left, step);
    if (!zeros_.empty()) codelets_->clear({batch.tiles, zeros_.data()}, std::ssize(zeros_), batch.flip);
    const auto transfer = [&](std::byte* memory) {
      batch.memory = memory;
      if (fills_ && left < lanes) codelets_->clear({batch.tiles, move_.slots}, move_.count, batch.flip);
      transfer_(move_, batch);
    };
    transfer(array.real);
    if (two_transfers_) {
      batch.flip ^= codelets_->vector_bytes;
      transfer(format_.parts == Format::Parts::planes ? array.plane : array.real + format_.imaginary);
      batch.flip ^= codelets_->vector_bytes;
    }
    if (way_ == Way::across) array = array + step * format_.element_bytes();
    batch.offsets += step;
    batch.tiles += move_.tile_bytes;
  }
}

}  // namespace whitecap::plan::cpu

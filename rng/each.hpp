// What a fill does for each element when its parameters are arrays. Host and device code.
#pragma once

#include "rng/pieces.hpp"
#include "rng/rules.hpp"

namespace whitecap::rng {

/// A value of type T with all bits set, which marks an element whose parameters were bad.
template <typename T>
WHITECAP_RNG_INLINE T marked() {
  struct {
    u8 at[sizeof(T)];
  } bytes;
  for (u8& byte : bytes.at) byte = 0xff;
  return bits_as<T>(bytes);
}

/// A kernel's distribution. It checks again, because a captured fill could not be checked first.
template <typename AnyRule, typename T>
struct Each : Distribution<T> {
  ParameterArrays parameters;

  struct One : Distribution<T> {
    Parameters own;

    WHITECAP_RNG_INLINE T operator()(typename One::Input bits, const Site& site) const {
      Checks checks{own};
      AnyRule::check(checks);
      return checks.passed ? AnyRule::template make<T>(own)(bits, site) : marked<T>();
    }
  };
};

template <typename AnyRule, typename T>
constexpr bool varies<Each<AnyRule, T>> = true;

template <typename AnyRule, typename T>
WHITECAP_RNG_INLINE typename Each<AnyRule, T>::One distribution_at(const Each<AnyRule, T>& each,
                                                                   const Offsets& offsets) {
  return {{}, each.parameters.at(offsets)};
}

/// Looks for bad parameters among those of a piece of a view.
struct BadParameters {
  static constexpr const char* spelling = "BadParameters";
  static constexpr u64 run = 8;

  struct Evidence {
    Parameters parameters;
    u64 place;
  };

  View view;
  ParameterArrays parameters;
  int kind;

  WHITECAP_RNG_INLINE bool operator()(u64 index, Evidence& evidence) const {
    Piece piece = piece_of(view, run, index);
    for (u64 i = 0; i < piece.length; ++i, piece.parameters.add(view.parameters, 1)) {
      const Parameters own = parameters.at(piece.parameters);
      Checks checks{own};
      check_kind(Rules(), kind, checks);
      if (checks.passed) continue;
      evidence = {parameters.at(piece.parameters), piece.place + i};
      return true;
    }
    return false;
  }
};

/// Applies each element's parameters to a vendor's standard values, as the vendor's ordering applies single numbers.
template <typename T>
struct Rescale {
  static constexpr const char* spelling = sizeof(T) == 4 ? "Rescale<float>" : "Rescale<double>";
  static constexpr u64 run = 4;

  View view;
  ParameterArrays parameters;
  T* output;
  bool uniform;
  bool exponentiate;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    Piece piece = piece_of(view, run, index);
    for (u64 i = 0; i < piece.length; ++i, piece.parameters.add(view.parameters, 1)) {
      const Parameters own = parameters.at(piece.parameters);
      const double scale = uniform ? own.real[1] - own.real[0] : own.real[1];
      const T value = fused(output[piece.place + i], static_cast<T>(scale), static_cast<T>(own.real[0]));
      output[piece.place + i] = exponentiate ? exponential(value) : value;
    }
  }
};

}  // namespace whitecap::rng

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

/// Reads and checks the parameters of any kind of distribution, in arrays of any types.
struct AnyForm {
  int kind;

  static WHITECAP_RNG_INLINE Parameters read(const ParameterArrays& all, const Offsets& offsets) {
    return all.at(offsets);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE bool passes(const Parameters& own) const {
    Checks checks{own};
    check_kind(Rules(), kind, checks);
    return checks.passed;
  }
};

/// The same as a kernel has it, compiled for one kind, one Type of value, and each array's Type or -1 for no array.
template <int Kind, int Values, int... Arrays>
struct Form : AnyForm {
  using Rule = At<Rules, Kind>;

  static WHITECAP_RNG_INLINE Parameters read(const ParameterArrays& all, const Offsets& offsets) {
    constexpr int types[max_parameters] = {Arrays...};
    Parameters own = all.shared;
    own.type = static_cast<Type>(Values);
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < max_parameters; ++i) {
      if (types[i] >= 0) own.read(i, {all.arrays[i].data, static_cast<Type>(types[i])}, offsets.at[i], Rule::whole);
    }
    return own;
  }

  static WHITECAP_RNG_INLINE bool passes(const Parameters& own) {
    Checks checks{own};
    Rule::check(checks);
    return checks.passed;
  }
};

/// One value of a distribution that serves no other.
template <typename T, typename AnyRule, typename Input>
WHITECAP_RNG_INLINE T only_value(AnyRule /*rule*/, const Parameters& own, Input bits, const Site& site) {
  return AnyRule::template make<T>(own)(bits, site);
}

template <typename T, typename Input>
WHITECAP_RNG_INLINE T only_value(GeometricRule /*rule*/, const Parameters& own, Input bits, const Site& site) {
  u32 count = 0;
  return GeometricLaw::estimate(own.real[0], leading_word(bits), count) ? count
                                                                        : GeometricRule::make<T>(own)(bits, site);
}

/// A kernel's distribution. It checks again, because a captured fill could not be checked first.
template <typename TheForm, typename T>
struct Each : Distribution<T> {
  ParameterArrays parameters;

  struct One : Distribution<T> {
    Parameters own;

    WHITECAP_RNG_INLINE T operator()(typename One::Input bits, const Site& site) const {
      return TheForm::passes(own) ? only_value<T>(typename TheForm::Rule(), own, bits, site) : marked<T>();
    }
  };
};

template <typename TheForm, typename T>
constexpr bool varies<Each<TheForm, T>> = true;

template <typename TheForm, typename T>
WHITECAP_RNG_INLINE typename Each<TheForm, T>::One distribution_at(const Each<TheForm, T>& each,
                                                                   const Offsets& offsets) {
  return {{}, TheForm::read(each.parameters, offsets)};
}

/// Looks for bad parameters among those of a piece of a view.
template <typename TheForm, int Axes = most_view_axes>
struct BadParameters {
  static constexpr u32 run = 4;

  struct Evidence {
    Parameters parameters;
    u64 place;
  };

  ParameterArrays parameters;
  TheForm form;
  ViewOf<Axes> view;  ///< See axes_for.

  WHITECAP_RNG_INLINE bool operator()(u64 index, Evidence& evidence) const {
    const Piece piece = piece_of(view, run, index);
    const auto parameters_of = [&](u32 i) {
      Offsets offsets = piece.parameters;
      offsets.add(view.parameters, i);
      return form.read(parameters, offsets);
    };
    u32 bad = run;
#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
    Parameters own[run];  // All the loads come first, so that a GPU waits for memory once.
    WHITECAP_RNG_UNROLL
    for (u32 i = 0; i < run; ++i) own[i] = parameters_of(smaller(i, low_word(piece.length) - 1));
    WHITECAP_RNG_UNROLL
    for (u32 i = 0; i < run; ++i) bad = form.passes(own[i]) ? bad : smaller(bad, i);
#else
    // The host's form has every rule's checks, which would take long to compile four times.
    for (u32 i = 0; i < piece.length && bad == run; ++i) bad = form.passes(parameters_of(i)) ? run : i;
#endif
    if (bad < run) evidence = {parameters_of(bad), piece.place + bad};
    return bad < run;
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

// A distribution's parameters, as single numbers or in arrays, and the means of checking them. Host and device code.
#pragma once

#include "whitecap/device/formats.hpp"

namespace whitecap::rng {

/// In whitecap_type's order.
enum class Type : u8 { f32, f64, f16, bf16, u8, u16, u32, u64, i8, i16, i32, i64 };

WHITECAP_RNG_INLINE bool is_real(Type type) { return type <= Type::bf16; }

WHITECAP_RNG_INLINE int bytes_of(Type type) {
  return type == Type::f32 ? 4 : type == Type::f64 ? 8 : is_real(type) ? 2 : 1 << static_cast<int>(type) % 4;
}

WHITECAP_RNG_INLINE double largest_of(Type type) {
  if (type == Type::f64) return 0x1.fffffffffffffp1023;
  if (is_real(type)) return type == Type::f32 ? 0x1.fffffep127 : type == Type::f16 ? 65504 : 0x1.fep127;
  return static_cast<double>(~u64{0} >> (64 - 8 * bytes_of(type) + (type >= Type::i8 ? 1 : 0)));
}

/// Numbers of any type, in a device's memory.
struct Numbers {
  const void* data;
  Type type;

  /// For an integer type. A u64 keeps its bits.
  [[nodiscard]] WHITECAP_RNG_INLINE i64 whole(i64 i) const {
    const int bytes = bytes_of(type);
    if (bytes == 8) return at<i64>(i);
    const u64 bits = bytes == 4 ? at<u32>(i) : bytes == 2 ? at<u16>(i) : at<u8>(i);
    const u64 sign = type >= Type::i8 ? u64{1} << (8 * bytes - 1) : 0;
    return static_cast<i64>((bits ^ sign) - sign);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE double real(i64 i) const {
    if (type == Type::f64) return at<double>(i);
    if (type == Type::f32) return at<float>(i);
    if (type == Type::bf16) return Format<BFloat16>::widen(at<BFloat16>(i));
    if (type == Type::u64) return static_cast<double>(at<u64>(i));
    return type == Type::f16 ? Format<Half>::widen(at<Half>(i)) : static_cast<double>(whole(i));
  }

 private:
  template <typename T>
  [[nodiscard]] WHITECAP_RNG_INLINE T at(i64 i) const {
    return static_cast<const T*>(data)[i];
  }
};

constexpr int max_parameters = 3;

/// One element's.
struct Parameters {
  double real[max_parameters];
  i64 whole[2];         ///< Integers' bounds.
  bool is_unsigned[2];  ///< Whether a bound's bits are a u64's.
  u8 interval;
  Type type;  ///< Of the values.

  /// Takes parameter `which` from an array, which may hold integers' bounds.
  WHITECAP_RNG_INLINE void read(int which, const Numbers& array, i64 place, bool bounds) {
    if (which < 2 && bounds) {
      whole[which % 2] = array.whole(place);
    } else {
      real[which] = array.real(place);
    }
  }
};

/// How far apart two elements' parameters are, or where an element's are, in each parameter's array.
struct Offsets {
  i64 at[max_parameters];

  WHITECAP_RNG_INLINE void add(const Offsets& step, i64 times) {
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < max_parameters; ++i) at[i] += step.at[i] * times;
  }

  [[nodiscard]] WHITECAP_RNG_INLINE bool any() const { return (at[0] | at[1] | at[2]) != 0; }
};

/// Every element's.
struct ParameterArrays {
  Parameters shared;
  Numbers arrays[max_parameters];  ///< Null for those that all elements share.
  bool whole;                      ///< Whether they hold integers' bounds.

  [[nodiscard]] WHITECAP_RNG_INLINE Parameters at(const Offsets& offsets) const {
    Parameters own = shared;
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < max_parameters; ++i) {
      if (arrays[i].data != nullptr) own.read(i, arrays[i], offsets.at[i], whole);
    }
    return own;
  }
};

/// Keeps the first demand that is not met. A kernel reads only `passed`, and the host words the rest as an error.
struct Checks {
  static constexpr int all_together = -1;

  const Parameters& given;
  bool passed = true;
  int parameter = 0;
  /// What that parameter must be, or for all together a whole sentence. {0}, {1}, {2} and {type} are filled in.
  const char* demand = nullptr;

  WHITECAP_RNG_INLINE void require(bool holds, int which, const char* text) {
    if (holds || !passed) return;
    passed = false;
    parameter = which;
    demand = text;
  }

  WHITECAP_RNG_INLINE void require(bool holds, const char* sentence) { require(holds, all_together, sentence); }

  WHITECAP_RNG_INLINE void within(int which, double least, double most, const char* text) {
    require(given.real[which] >= least && given.real[which] <= most, which, text);
  }

  WHITECAP_RNG_INLINE void finite(int which) {
    within(which, -largest_of(given.type), largest_of(given.type), "finite in {type}");
  }

  /// As in NumPy, -0 is negative.
  [[nodiscard]] WHITECAP_RNG_INLINE bool has_minus(int which) const { return bits_as<i64>(given.real[which]) < 0; }

  WHITECAP_RNG_INLINE void size(int which) {
    require(given.real[which] >= 0 && !has_minus(which), which, "0 or more");
    finite(which);
  }

  WHITECAP_RNG_INLINE void shape(int which) {
    require(given.real[which] <= 1e300 && !has_minus(which), which, "from 0 to 1e300");
  }

  WHITECAP_RNG_INLINE void positive(int which) {
    require(given.real[which] > 0 && given.real[which] <= 1e300, which, "more than 0, and at most 1e300");
  }

  WHITECAP_RNG_INLINE void probability(int which) { within(which, 0, 1, "from 0 to 1"); }
  WHITECAP_RNG_INLINE void ratio_shape(int which) { within(which, 1e-100, 1e100, "from 1e-100 to 1e100"); }
};

}  // namespace whitecap::rng

// The steps of the distributions whose values are vectors. Host and device code.
#pragma once

#include "rng/each.hpp"
#include "rng/steps.hpp"

namespace whitecap::rng {

struct Rows {
  Numbers numbers;
  i64 stride;

  [[nodiscard]] WHITECAP_RNG_INLINE double at(u64 row, u64 column) const {
    return numbers.real(static_cast<i64>(row) * stride + static_cast<i64>(column));
  }
};

/// A bad parameter. Each test says what the columns past its last mean.
struct BadEntry {
  u64 row;
  u64 column;
  double value;
};

struct BadConcentration {
  static constexpr const char* spelling = "BadConcentration";
  using Evidence = BadEntry;

  Rows alpha;
  u64 length;

  WHITECAP_RNG_INLINE bool operator()(u64 i, BadEntry& entry) const {
    entry = {i / length, i % length, alpha.at(i / length, i % length)};
    return !(entry.value == 0 || (entry.value >= 1e-100 && entry.value <= 1e100));
  }
};

/// Replaces each element's bits by those of its gamma value. One that might underflow is kept as its logarithm, which
/// the sign tells.
struct DrawGammas {
  static constexpr const char* spelling = "DrawGammas";
  static constexpr double nothing = -1e300;  ///< For a concentration of 0.
  static constexpr double bad = 1e300;

  BadConcentration parameters;
  Start start;
  u64* values;

  WHITECAP_RNG_INLINE void operator()(u64 i) const {
    BadEntry entry;
    double result = parameters(i, entry) ? bad : nothing;
    if (result == nothing && entry.value > 0) {
      SideDraws side(start.after(2 * i));
      const GammaParts gamma(Gamma<double>(entry.value), values[i], side);
      result =
          gamma.log_boost > -200 ? gamma.core * boost_of(gamma.log_boost) : logarithm(gamma.core) + gamma.log_boost;
    }
    values[i] = bits_as<u64>(result);
  }
};

struct alignas(16) GammaSum {
  double top;  ///< The row's largest entry. If even that is a logarithm, all the values are divided by it.
  double sum;

  [[nodiscard]] WHITECAP_RNG_INLINE double value(u64 bits) const {
    const auto entry = bits_as<double>(bits);
    return entry > 0 ? entry : exponential(entry - smaller(top, 0.0));
  }
};

struct SumGammas {
  static constexpr const char* spelling = "SumGammas";

  const u64* values;
  u64 length;
  GammaSum* sums;

  WHITECAP_RNG_INLINE void operator()(u64 row) const {
    const u64* const own = values + row * length;
    GammaSum total{DrawGammas::nothing, 0};
    for (u64 j = 0; j < length; ++j) total.top = larger(total.top, bits_as<double>(own[j]));
    for (u64 j = 0; j < length; ++j) total.sum = fused(total.value(own[j]), 1.0, total.sum);
    sums[row] = total;
  }
};

struct Normalise : SumGammas {
  static constexpr const char* spelling = "Normalise";

  Type type;
  void* output;  ///< May be `values`, for f64.

  WHITECAP_RNG_INLINE void operator()(u64 i) const {
    const GammaSum total = sums[i / length];
    write(i, total.top == DrawGammas::nothing ? 0 : total.value(values[i]) / total.sum, total.top == DrawGammas::bad);
  }

  WHITECAP_RNG_INLINE void write(u64 i, double value, bool mark) const {
    const auto single = static_cast<float>(value);
    if (type == Type::f64) {
      static_cast<u64*>(output)[i] = mark ? ~u64{0} : bits_as<u64>(value);
    } else if (type == Type::f32) {
      static_cast<u32*>(output)[i] = mark ? ~0U : bits_as<u32>(single);
    } else {
      const u16 bits = type == Type::f16 ? Format<Half>::narrow(single).bits : Format<BFloat16>::narrow(single).bits;
      static_cast<u16*>(output)[i] = mark ? 0xffff : bits;
    }
  }
};

/// Column `length` stands for the trials, and the next for the sum of all but the last probability.
struct BadMultinomial {
  static constexpr const char* spelling = "BadMultinomial";
  using Evidence = BadEntry;

  Rows trials;
  Rows probabilities;
  u64 length;

  WHITECAP_RNG_INLINE bool operator()(u64 row, BadEntry& entry) const {
    entry = {row, length, trials.at(row, 0)};
    if (!counts_trials(entry.value)) return true;
    double sum = 0;
    for (u64 j = 0; j < length; ++j) {
      entry = {row, j, probabilities.at(row, j)};
      if (!(entry.value >= 0 && entry.value <= 1)) return true;
      if (j + 1 < length) sum += entry.value;
    }
    entry = {row, length + 1, sum};
    // Room for rounding, in this sum and in the probabilities' own type.
    const double slack = probabilities.numbers.type == Type::f64 ? 1e-12 : 1e-6;
    return sum > fused(static_cast<double>(length), 0x1p-53, 1 + slack);
  }
};

/// Each count is binomial, given those before it.
struct DealTrials {
  static constexpr const char* spelling = "DealTrials";

  BadMultinomial parameters;
  Start start;
  u64* output;  ///< At first, the bits.
  bool checked;

  WHITECAP_RNG_INLINE void operator()(u64 row) const {
    const u64 last = (row + 1) * parameters.length - 1;
    BadEntry entry;
    const bool bad = !checked && parameters(row, entry);
    double trials = bad ? 0 : parameters.trials.at(row, 0);
    double mass = 1;
    for (u64 j = 0, i = row * parameters.length; i < last; ++j, ++i) {
      const double p = parameters.probabilities.at(row, j);
      SideDraws side(start.after(2 * i));
      const double count = trials > 0 && p > 0 ? BinomialLaw(trials, p < mass ? p / mass : 1)(output[i], side) : 0;
      output[i] = bad ? ~u64{0} : static_cast<u64>(count);
      trials -= count;
      mass -= p;
    }
    output[last] = bad ? ~u64{0} : static_cast<u64>(trials);
  }
};

/// One column of mean + normals x factor, for a few rows, which share the loads of the factor.
template <typename T>
struct Correlate {
  static constexpr const char* spelling = sizeof(T) == 4 ? "Correlate<float>" : "Correlate<double>";
  static constexpr u64 tile = 4;

  const T* normals;
  const T* matrix;  ///< The mean, then the factor's `rank` rows.
  u64 length;
  u64 rank;
  u64 rows;
  T* output;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const u64 first = index / length * tile;
    const u64 column = index % length;
    T sums[tile];
    const T* own[tile];
    WHITECAP_RNG_UNROLL
    for (u64 r = 0; r < tile; ++r) {
      sums[r] = matrix[column];
      own[r] = normals + smaller(first + r, rows - 1) * length;
    }
    for (u64 i = 0; i < rank; ++i) {
      const T weight = matrix[(i + 1) * length + column];
      WHITECAP_RNG_UNROLL
      for (u64 r = 0; r < tile; ++r) sums[r] = fused(own[r][i], weight, sums[r]);
    }
    WHITECAP_RNG_UNROLL
    for (u64 r = 0; r < tile; ++r) {
      if (first + r < rows) output[(first + r) * length + column] = sums[r];
    }
  }
};

}  // namespace whitecap::rng

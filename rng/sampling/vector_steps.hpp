// The steps of Dirichlet and multinomial vectors. Host and device code.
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
  u64 count;
  u64 apart;  ///< An index takes the elements of one column that are so far apart.

  /// Each turn is one try, so that a GPU's threads go on to their next elements while others try again.
  WHITECAP_RNG_INLINE void operator()(u64 i) const {
    BadEntry entry;
    bool refused = parameters(i, entry);
    Gamma<double> gamma(entry.value);
    SideDraws side(start.after(2 * i));
    for (u64 bits = values[i]; i < count;) {
      const u64 following = i + apart < count ? values[i + apart] : 0;
      const double z = normal_quantile(bits);
      const double u = open_unit(side());
      bits = side();
      if (refused || gamma.accepts(z, u)) {
        values[i] = bits_as<u64>(refused ? bad : entry.value == 0 ? nothing : entry_of(gamma, z, bits));
        i += apart;
        bits = following;
        side = SideDraws(start.after(2 * i));
        if (parameters.alpha.stride != 0 && i < count) {
          refused = parameters(i, entry);
          gamma = Gamma<double>(entry.value);
        }
      }
    }
  }

  static WHITECAP_RNG_INLINE double entry_of(const Gamma<double>& gamma, double z, u64 boost_bits) {
    if (!gamma.boosted()) return gamma.core(z);
    const double log_boost = gamma.log_boost(boost_bits);
    return log_boost > -200 ? gamma.core(z) * exponential(log_boost) : logarithm(gamma.core(z)) + log_boost;
  }
};

/// One level of a tree above each row. A node has so many children, but the last of a row may have fewer. Trees fix
/// the order of sums on every device, and share a long row among threads.
struct Level {
  static constexpr u64 branches = 8;

  u64 children;  ///< In a row.
  u64 nodes;     ///< The same.

  struct Node {
    u64 row;
    u64 begin;  ///< Its children, in the row.
    u64 end;
  };

  [[nodiscard]] WHITECAP_RNG_INLINE Node node(u64 index) const {
    const u64 row = nodes == 1 ? index : index / nodes;
    const u64 begin = (index - row * nodes) * branches;
    return {row, begin, smaller(begin + branches, children)};
  }
};

/// Of some of DrawGammas' entries.
struct alignas(16) GammaSum {
  double top;  ///< The largest entry. If even that is a logarithm, all the values are divided by it.
  double sum;

  static WHITECAP_RNG_INLINE GammaSum of(u64 bits) {
    const auto entry = bits_as<double>(bits);
    return {entry, entry > 0 ? entry : 1};
  }

  /// What brings a part's sum to the scale of this one.
  [[nodiscard]] WHITECAP_RNG_INLINE double scale_of(const GammaSum& part) const {
    return part.top > 0 ? 1 : exponential(part.top - smaller(top, 0.0));
  }
};

struct SumGammas {
  Level level;
  const u64* values;
  const GammaSum* lower;  ///< Null at the tree's first level.
  GammaSum* sums;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const auto [row, begin, end] = level.node(index);
    GammaSum parts[Level::branches];
    GammaSum total{DrawGammas::nothing, 0};
    WHITECAP_RNG_UNROLL
    for (u64 j = 0; j < Level::branches; ++j) {
      const u64 i = row * level.children + smaller(begin + j, end - 1);
      parts[j] = lower != nullptr ? lower[i] : GammaSum::of(values[i]);
    }
    WHITECAP_RNG_UNROLL
    for (const GammaSum& part : parts) total.top = larger(total.top, part.top);
    WHITECAP_RNG_UNROLL
    for (u64 j = 0; j < Level::branches; ++j) {
      if (begin + j < end) total.sum = fused(parts[j].sum, total.scale_of(parts[j]), total.sum);
    }
    sums[index] = total;
  }
};

struct Normalise {
  static constexpr const char* spelling = "Normalise";
  static constexpr u64 run = 4;  ///< An index takes so many elements, far apart, so that their loads wait together.

  const u64* values;
  u64 count;
  u64 length;
  const GammaSum* sums;
  Type type;
  void* output;  ///< May be `values`, for f64.

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const u64 apart = divided_up(count, run);
    GammaSum parts[run];
    GammaSum totals[run];
    WHITECAP_RNG_UNROLL
    for (u64 j = 0; j < run; ++j) {
      const u64 i = index + j * apart < count ? index + j * apart : index;
      parts[j] = GammaSum::of(values[i]);
      totals[j] = sums[i / length];
    }
    WHITECAP_RNG_UNROLL
    for (u64 j = 0; j < run; ++j) {
      const GammaSum& total = totals[j];
      const double value = parts[j].sum * total.scale_of(parts[j]) / total.sum;
      if (index + j * apart >= count) return;
      write(index + j * apart, total.top == DrawGammas::nothing ? 0 : value, total.top == DrawGammas::bad);
    }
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

struct Multinomial {
  Rows trials;
  Rows probabilities;
  u64 length;

  /// The row of the tree of sums that serves a row of results.
  [[nodiscard]] WHITECAP_RNG_INLINE u64 tree_row(u64 row) const { return probabilities.stride == 0 ? 0 : row; }

  static WHITECAP_RNG_INLINE bool is_probability(double p) { return p >= 0 && p <= 1; }

  /// The most that all but the last may sum to. It leaves room for rounding, in the sum and in their own type.
  [[nodiscard]] WHITECAP_RNG_INLINE double most() const {
    const Type type = probabilities.numbers.type;
    return 1 + (type == Type::f64 ? 1e-12 : type == Type::f16 ? 0x1p-10 : type == Type::bf16 ? 0x1p-7 : 1e-6);
  }
};

/// The last outcome counts as 0, and a bad probability as NaN.
struct SumProbabilities : Multinomial {
  static constexpr const char* spelling = "SumProbabilities";

  Level level;
  const double* lower;  ///< Null at the tree's first level.
  double* sums;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const auto [row, begin, end] = level.node(index);
    double sum = 0;
    for (u64 j = begin; j < end; ++j) sum += lower != nullptr ? lower[row * level.children + j] : leaf(row, j);
    sums[index] = sum;
  }

  [[nodiscard]] WHITECAP_RNG_INLINE double leaf(u64 row, u64 j) const {
    const double p = probabilities.at(row, j);
    return !is_probability(p) ? marked<double>() : j + 1 < length ? p : 0;
  }
};

/// For each node of the first level. Column `length` stands for the trials, and the next for the row's sum.
struct BadMultinomial : Multinomial {
  static constexpr const char* spelling = "BadMultinomial";
  using Evidence = BadEntry;

  Level level;
  const double* totals;

  WHITECAP_RNG_INLINE bool operator()(u64 index, BadEntry& entry) const {
    const auto [row, begin, end] = level.node(index);
    entry = {row, length, trials.at(row, 0)};
    if (!counts_trials(entry.value)) return true;
    entry = {row, length + 1, totals[tree_row(row)]};
    if (entry.value <= most()) return false;
    if (entry.value > most()) return true;
    for (u64 j = begin; j < end; ++j) {
      entry = {row, j, probabilities.at(row, j)};
      if (!is_probability(entry.value)) return true;
    }
    return false;
  }
};

/// What a node has to deal among its children. Bad parameters give it -1 trials.
struct alignas(16) Hand {
  double trials;
  double mass;
};

/// Each child's count is binomial, given those before it, from the bits of the last outcome under it.
struct DealTrials : Multinomial {
  static constexpr const char* spelling = "DealTrials";

  Level level;
  u64 span;             ///< The outcomes under a child.
  const double* sums;   ///< This level's.
  const Hand* hands;    ///< The same, or null at the root.
  const double* lower;  ///< The children's sums, or null if they are outcomes.
  Hand* lower_hands;
  Start start;
  u64* output;  ///< At first, the bits.

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const Level::Node node = level.node(index);
    const u64 row = node.row;
    const auto mass_of = [&](u64 j) {
      return lower != nullptr ? lower[tree_row(row) * level.children + j] : probabilities.at(row, j);
    };
    Hand hand = hands != nullptr ? hands[index] : whole_hand(row);
    // One child takes all that is left, so rounding gives nothing to an outcome of probability 0.
    u64 last = node.end - 1;
    while (hand.trials > 0 && node.end < level.children && last > node.begin && mass_of(last) == 0) --last;
    for (u64 j = node.begin; j < node.end; ++j) {
      const double p = j + 1 < level.children ? mass_of(j) : hand.mass;
      double count = j >= last || hand.trials < 0 ? hand.trials : 0;
      if (j < last && hand.trials > 0 && p > 0) {
        const u64 place = row * length + (j + 1) * span - 1;
        SideDraws side(start.after(2 * place));
        count = BinomialLaw(hand.trials, p < hand.mass ? p / hand.mass : 1)(output[place], side);
      }
      if (lower != nullptr) {
        lower_hands[row * level.children + j] = {count, p};
      } else {
        output[row * length + j] = static_cast<u64>(static_cast<i64>(count));
      }
      hand = {hand.trials - larger(count, 0.0), hand.mass - p};
    }
  }

  [[nodiscard]] WHITECAP_RNG_INLINE Hand whole_hand(u64 row) const {
    const double n = trials.at(row, 0);
    return {counts_trials(n) && sums[tree_row(row)] <= most() ? n : -1, 1};
  }
};

}  // namespace whitecap::rng

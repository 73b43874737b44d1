// The description of a pass: what one kernel does to a tile between loading and storing it.
//
// An element is named by the values of its digits. A step consumes some digits and produces others: a butterfly turns
// a digit of the input index into one of the output index, and a reindexing splits a digit into several or joins them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "kernels/ir/program.hpp"
#include "kernels/support/strides.hpp"

namespace whitecap::kernels {

/// An index into Pass::sizes.
using Digit = int;
constexpr Digit no_digit = -1;

struct Term {
  Digit digit = no_digit;
  std::int64_t weight = 1;
};

/// An index or an address: the sum of weight · digit over its terms.
using Sum = std::vector<Term>;

/// A DFT along a digit that a thread holds in registers.
struct Butterfly {
  Digit from = no_digit;
  Digit to = no_digit;
  bool real = false;  ///< Real values, and the radix / 2 + 1 outputs that determine the rest.
  bool inverse = false;
};

/// Multiplies by exp(−2πi·a·b/order). Only `a` may contain a digit that the thread holds.
struct Twiddle {
  Sum a;
  Sum b;
  std::int64_t order = 1;
  bool inverse = false;
  bool factored = false;  ///< Read about 2·√radix roots and multiply them, instead of one for each element.
};

/// A periodic sequence that is tabulated when the kernel is generated.
struct Sequence {
  enum class Kind : std::uint8_t {
    roots,           ///< exp(−2πi·(step·k + start)/length)
    chirp,           ///< exp(−πi·k²/length)
    chirp_spectrum,  ///< Bluestein's filter for a DFT of `length`, as a convolution of length `period`.
    rader_spectrum,  ///< Rader's filter for the prime `length`. Its first element also takes in the bypassed value.
  };
  Kind kind = Kind::roots;
  std::int64_t length = 1;
  std::int64_t period = 0;
  std::int64_t step = 1;
  std::int64_t start = 0;
};

/// Multiplies by a sequence's element number `index`. The table runs through the digits in the order of the terms.
struct Product {
  Sequence sequence;
  Sum index;
  bool inverse = false;  ///< Use the conjugates.
};

/// Ties the indices begin ≤ i < end to the positions start + slope·i.
struct Tap {
  /// What of the value at an index its position holds. The last two are stored as real numbers.
  enum class Part : std::uint8_t { whole, conjugate, real, imaginary };

  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t start = 0;
  std::int64_t slope = 1;
  Part part = Part::whole;
  double factor = 1;
  /// If set, the index's lowest digit is a real butterfly's output. Where that digit is its own mirror image, another
  /// index has the same position, so the tap scatters nothing there.
  std::int64_t mirrored_radix = 0;
  bool doubles = false;  ///< A gather takes the value twice, since it also stands for its mirror image.
};

/// Moves values between the positions of the digit `whole` and the index `parts`. A gather sums each index's taps,
/// so an index that has none is a zero; a scatter drops such an index.
struct Reindex {
  enum class Order : std::uint8_t {
    taps,
    powers,  ///< Rader's g^exponent for a prime size of `whole`. Position 0 bypasses the steps up to the scatter.
    inverse_powers,  ///< g^−exponent, likewise.
  };
  bool gather = true;
  Digit whole = no_digit;
  Sum parts;
  std::vector<Tap> taps;
  Order order = Order::taps;
  Sum exponent;  ///< Modulo p − 1: the digits of `parts`, the lightest first, with weights of its own.

  [[nodiscard]] bool permutes() const { return order != Order::taps; }
};

struct Step;
class Formula;

/// The sum, or the maximum, of the terms that a Map gives for all of a tile's elements that have the same spectators.
struct Reduction {
  std::shared_ptr<const Formula> result;  ///< Is given it as its one channel, and may read only the spectators.
  bool real = false;
  bool maximum = false;
};

/// Computes new values from an element's values, its position and any arrays, and may store to arrays (formula.hpp).
///
/// An element has one value in each *channel*. Only a Map mixes channels or changes their number: every other step does
/// the same to each.
struct Map {
  std::shared_ptr<const Formula> formula;
  int channels = 1;         ///< After it.
  bool real = false;        ///< Whether their values are.
  double cost = 0;          ///< About its instructions an element.
  double loaded_words = 0;  ///< An element, from arrays too large for the first-level cache.
  Sum strides;              ///< Of the largest array that it reads or writes.
  /// Scatters that lead from the registers to the formula's digits, and whose adjoint leads back. So one transform can
  /// end and the next begin with no exchange between them.
  std::vector<Step> through;
  std::vector<Reduction> reductions;  ///< Only in a pass without clusters.

  /// Neighbouring elements that share work, as random values share a block of Philox.
  struct Sharing {
    int width = 1;
    Sum places;            ///< An element's place among them is this sum modulo `width`.
    double lone_cost = 0;  ///< What an element costs beyond `cost` in a thread that does not have the others.
  };
  Sharing sharing;
};

/// It copies itself, because GCC 11's variant destroys a member that it never made if memory runs out during a copy.
struct Step : std::variant<Butterfly, Twiddle, Product, Reindex, Map> {
  using variant::variant;
  Step(const Step& other)
      : variant(std::visit([](const auto& step) { return variant(step); }, static_cast<const variant&>(other))) {}
  Step(Step&&) = default;
  Step& operator=(const Step& other) { return *this = Step(other); }
  Step& operator=(Step&&) = default;
  ~Step() = default;
};

/// What threads do between two exchanges: gathers, then butterflies, then scatters, with products and Maps anywhere.
struct Stage {
  std::vector<Step> steps;
  std::vector<Digit> lanes;  ///< The tile's digits that no thread holds, the fastest across threads first.
  Digit spread = no_digit;   ///< The lane digit that a cluster's blocks divide among them.
  int run = 1;               ///< Each thread takes so many neighbouring values of the first lane digit, one a round.
};

/// A digit that a pass does not transform. A tile holds `width` of its values; the last tile may be ragged.
struct Spectator {
  Digit digit = no_digit;
  std::int64_t width = 1;
};

/// A digit that only indexes tables. Its values follow from a spectator's: whole / weight, modulo its size.
struct MergedDigit {
  Digit digit = no_digit;
  Digit whole = no_digit;
  std::int64_t weight = 1;
};

/// One side of a pass in global memory.
struct Access {
  Sum address;  ///< In elements.
  Scalar scalar = Scalar::f32;
  bool real = false;
  bool planar = false;
  bool scaled = false;  ///< Loads multiply imaginary parts by an argument, and stores each part by one.

  /// Set if Maps do this side's accesses. The other fields then describe the largest array, and this is all the bytes
  /// that the Maps move over that array's.
  std::optional<double> mapped;

  [[nodiscard]] int element_bytes() const { return size_of(scalar) * (real || planar ? 1 : 2); }
};

/// An array that a pass's Maps read through once, and that is so worth asking for early.
struct Prefetched {
  Access access;
  int pointer = 0;
  std::int64_t start = 0;  ///< In elements.
  bool late = false;       ///< It is read after the first stage.
  Sum lengths;             ///< The digits along which it is padded, each with the length that it stores as the weight.
  /// The elements that lie in it, if the address can stray. A prefetch outside any allocation is very slow.
  std::optional<Span> span;
};

struct Pass {
  std::vector<std::int64_t> sizes;
  std::vector<Spectator> spectators;  ///< The fastest across the grid first.
  bool counted = false;               ///< The last spectator's size is an argument, at most its entry in `sizes`.
  std::vector<MergedDigit> merged;
  Access input;
  Access output;
  std::vector<Prefetched> prefetched;
  std::vector<Stage> stages;
  int threads = 1;
  int cluster = 1;
  int resident = 1;
  int lookahead = 0;       ///< If positive, each tile has the input of the one so many later fetched into the cache.
  bool backwards = false;  ///< Blocks take the tiles from the last to the first.
  bool f64 = false;        ///< Whether it computes in f64 even if its output is narrower.

  [[nodiscard]] Scalar precision() const { return f64 ? Scalar::f64 : working_precision(output.scalar); }
  [[nodiscard]] std::int64_t radix(const Butterfly& step) const { return std::max(sizes[step.from], sizes[step.to]); }
  /// The most channels that it has at once.
  [[nodiscard]] int channels() const;
  /// Whether any of its Maps has a reduction.
  [[nodiscard]] bool reduces() const;
  /// How many of a digit's values a tile holds.
  [[nodiscard]] std::int64_t tile_size(Digit digit) const;
  /// How many of them one block holds during a stage.
  [[nodiscard]] std::int64_t block_size(Digit digit, const Stage& stage) const;
  /// The sets of butterflies that one block's threads share out in a stage.
  [[nodiscard]] std::int64_t lane_count(const Stage& stage) const;
  /// How many values a tile's Rader transforms keep beside the exchange.
  [[nodiscard]] std::int64_t bypassed_values() const;
  /// The grid's size when the last spectator has `last` values.
  [[nodiscard]] std::int64_t tiles(std::int64_t last) const;
  [[nodiscard]] std::int64_t tiles() const;
};

/// Where a pass finds its arguments. A planar side's imaginary parts are at the next pointer.
namespace argument {
constexpr int input = 1;
constexpr int output = 3;
constexpr int first_array = 1;  ///< Of a pass with Maps, which has neither of those.
constexpr int count = 0;
constexpr int first_entry = 1;  ///< Of the counted spectator's values in this launch; only hooks need it.
constexpr int input_sign = 0;
constexpr int real_scale = 1;
constexpr int imaginary_scale = 2;
}  // namespace argument

/// The digits whose every value a thread holds when a stage's butterflies begin.
std::vector<Digit> held_digits(const Stage& stage);

/// The tile's digits before a stage's first step, and after its last.
std::vector<Digit> digits_before(const Stage& stage);
std::vector<Digit> digits_after(const Stage& stage);

/// How many channels there are after some steps.
int channels_after(std::span<const Step> steps, int before);

/// Follows `digits` through one step.
void advance(std::vector<Digit>& digits, const Step& step);

/// The conjugate transpose: an inverse transform from a forward one, a scatter from a gather. A Map stays as it is.
Step adjoint(Step step);
std::vector<Step> adjoint(const std::vector<Step>& steps);
std::vector<Stage> adjoint(std::vector<Stage> stages);

bool contains(const Sum& sum, Digit digit);

/// One more than a sum's largest value, for positive weights.
std::int64_t extent(const Sum& sum, const std::vector<std::int64_t>& sizes);

}  // namespace whitecap::kernels

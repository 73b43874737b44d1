#include "library/tune/digest.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "whitecap/device/half.hpp"

namespace whitecap::library {
namespace {

using kernels::Extent;
using kernels::Scalar;

/// A prime, so that it does not repeat in step with an axis.
constexpr std::size_t most_sums = 65521;
constexpr std::int64_t window_bytes = 4 << 20;

template <typename Stored>
Stored load(const std::byte* bytes) {
  Stored value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

double load(Scalar scalar, const std::byte* bytes) {
  if (scalar == Scalar::f32) return load<float>(bytes);
  if (scalar == Scalar::f64) return load<double>(bytes);
  if (scalar == Scalar::u8) return load<std::uint8_t>(bytes);
  return (scalar == Scalar::f16 ? half::from_f16 : half::from_bf16)(load<std::uint16_t>(bytes));
}

/// Adds up an array through a window on device memory, so that the host never holds the whole of it.
class Digester {
 public:
  /// `axes` have strides in bytes, the fastest first.
  Digester(Driver& driver, Stream stream, Scalar scalar, std::vector<Extent> axes, const std::byte* end)
      : driver_(driver), stream_(stream), scalar_(scalar), axes_(std::move(axes)), end_(end) {}

  std::vector<double> sums_from(const std::byte* begin) {
    add(begin, axes_.size() - 1);
    return std::move(sums_);
  }

 private:
  void add(const std::byte* address, std::size_t axis) {
    const auto [length, stride] = axes_[axis];
    for (std::int64_t index = 0; index < length; ++index) {
      if (axis > 0) {
        add(address + index * stride, axis - 1);
      } else {
        (next_ < sums_.size() ? sums_[next_] : sums_.emplace_back()) += read(address + index * stride);
        next_ = next_ + 1 == most_sums ? 0 : next_ + 1;
      }
    }
  }

  double read(const std::byte* address) {
    if (address < window_begin_ || address >= window_end_) {
      window_.resize(std::min(window_bytes, end_ - address));
      window_begin_ = address;
      window_end_ = address + window_.size();
      driver_.copy(window_.data(), address, window_.size(), stream_);
      driver_.synchronize(stream_);
    }
    return load(scalar_, &window_[address - window_begin_]);
  }

  Driver& driver_;
  Stream stream_;
  Scalar scalar_;
  std::vector<Extent> axes_;
  const std::byte* end_;
  std::vector<std::byte> window_;
  const std::byte* window_begin_ = end_;
  const std::byte* window_end_ = end_;
  std::vector<double> sums_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<double> sums_of(Driver& driver, Stream stream, const std::byte* origin, std::vector<Extent> axes,
                            Scalar scalar, int parts) {
  if (std::ranges::count(axes, 0, &Extent::length) != 0) return {};
  const std::int64_t size = size_of(scalar);
  const kernels::Span span = span_of(axes, parts * size);
  for (Extent& axis : axes) axis.stride = axis.length > 1 ? std::abs(axis.stride) * parts * size : 0;
  axes.push_back({parts, size});
  axes = merged(axes);
  if (axes.empty()) axes.push_back({1, size});
  return Digester(driver, stream, scalar, std::move(axes), origin + span.end).sums_from(origin + span.begin);
}

bool Expectation::admits(const Digest& other) const {
  for (std::size_t output = 0; output < digest.size(); ++output) {
    const auto is_near = [&](double expected, double sum) {
      return !std::isfinite(expected) || std::abs(sum - expected) <= tolerances[output];
    };
    if (!std::ranges::equal(digest[output], other[output], is_near)) return false;
  }
  return true;
}

}  // namespace whitecap::library

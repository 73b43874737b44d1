// Runs a problem's candidate schedules on arrays and a stream of its own, to time them and to compare their results.
#include "library/tune/trial.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <random>
#include <set>

#include "library/support/log.hpp"
#include "whitecap/device/half.hpp"

namespace whitecap::library {
namespace {

using kernels::Scalar;

// Both are primes, so that neither repeats in step with an axis.
constexpr std::size_t noise_period = 262139;
constexpr std::size_t digest_size = 65521;

constexpr std::int64_t window_bytes = 4 << 20;
constexpr std::int64_t alignment = 256;

template <typename Stored>
Stored load(const std::byte* bytes) {
  Stored value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

double load(Scalar scalar, const std::byte* bytes) {
  if (scalar == Scalar::f32) return load<float>(bytes);
  if (scalar == Scalar::f64) return load<double>(bytes);
  return (scalar == Scalar::f16 ? half::from_f16 : half::from_bf16)(load<std::uint16_t>(bytes));
}

void store(Scalar scalar, double value, std::byte* bytes) {
  const auto put = [&](auto stored) { std::memcpy(bytes, &stored, sizeof stored); };
  const auto single = static_cast<float>(value);
  if (scalar == Scalar::f32) return put(single);
  if (scalar == Scalar::f64) return put(value);
  put(scalar == Scalar::f16 ? half::to_f16(single) : half::to_bf16(single));
}

double epsilon(Scalar scalar) {
  return scalar == Scalar::f64 ? 0x1p-52 : scalar == Scalar::f32 ? 0x1p-23 : scalar == Scalar::f16 ? 0x1p-10 : 0x1p-7;
}

/// The length of the Fourier transform that a problem amounts to.
double points(const plan::Problem& problem) {
  double product = 1;
  for (const plan::Axis& axis : problem.axes)
    product *= static_cast<double>(axis.length) * (problem.kind == plan::Kind::r2r ? 2 : 1);
  return product;
}

/// The real numbers of an output's plane, with strides in bytes from its lowest address, the fastest axis first.
std::vector<plan::Extent> real_numbers(const plan::Problem& problem) {
  const std::int64_t size = kernels::size_of(problem.precision);
  const std::int64_t element = plan::format(problem, plan::Side::output).element_bytes();
  std::vector<plan::Extent> axes = plan::extents(problem, plan::Side::output);
  for (plan::Extent& axis : axes) axis.stride = axis.length > 1 ? std::abs(axis.stride) * element : 0;
  axes.push_back({element / size, size});
  axes = merged(axes);
  return axes.empty() ? std::vector<plan::Extent>{{1, size}} : axes;
}

/// Makes a digest through a window on device memory, so that the host never holds a whole output.
class Digester {
 public:
  Digester(Driver& driver, Stream stream, const plan::Problem& problem)
      : driver_(driver),
        stream_(stream),
        scalar_(problem.precision),
        span_(plan::output_span(problem)),
        axes_(real_numbers(problem)) {}

  void add_plane(const std::byte* origin) {
    end_ = origin + span_.end;
    window_begin_ = window_end_ = end_;
    add(origin + span_.begin, axes_.size() - 1);
  }

  Digest sums = Digest(digest_size);

 private:
  void add(const std::byte* address, std::size_t axis) {
    const auto [length, stride] = axes_[axis];
    for (std::int64_t index = 0; index < length; ++index) {
      if (axis > 0) {
        add(address + index * stride, axis - 1);
      } else {
        sums[next_] += read(address + index * stride);
        next_ = next_ + 1 == digest_size ? 0 : next_ + 1;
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
  plan::Span span_;
  std::vector<plan::Extent> axes_;
  std::vector<std::byte> window_;
  const std::byte* window_begin_ = nullptr;
  const std::byte* window_end_ = nullptr;
  const std::byte* end_ = nullptr;
  std::size_t next_ = 0;
};

}  // namespace

Trial::Trial(Context& context, plan::Problem problem, bool in_place) : context_(context), problem_(std::move(problem)) {
  Driver& driver = context.driver();
  const DeviceScope scope(driver);
  stream_.reset(driver.create_stream(),
                [&driver](Stream stream) { clean_up(driver, [&] { driver.destroy_stream(stream); }); });
  const plan::Span input = plan::input_span(problem_);
  const plan::Span output = plan::output_span(problem_);
  for (std::size_t plane = 0; plane < 2; ++plane) {
    const bool read = plane == 0 || problem_.planar_input;
    const bool written = plane == 0 || problem_.planar_output;
    if (in_place && read && written) {
      input_[plane] = output_[plane] = allocate({std::min(input.begin, output.begin), std::max(input.end, output.end)});
      continue;
    }
    if (read) input_[plane] = allocate(input);
    if (written) output_[plane] = allocate(output);
  }
  fill_with_noise();
}

Trial::Array Trial::allocate(plan::Span span) const {
  const std::int64_t before = (alignment - 1 - span.begin) / alignment * alignment;
  const std::shared_ptr<DeviceMemory> memory = context_.allocate(before + span.end);
  return {memory, static_cast<std::byte*>(memory->data()) + before};
}

// The output gets noise too, or a candidate that skipped an element would inherit the right value from the last one.
void Trial::fill_with_noise() {
  std::mt19937_64 engine;
  std::uniform_real_distribution<double> uniform(-1, 1);
  const std::size_t size = kernels::size_of(problem_.precision);
  std::set<const DeviceMemory*> filled{nullptr};
  for (const Array& array : {input_[0], input_[1], output_[0], output_[1]}) {
    if (!filled.insert(array.memory.get()).second) continue;
    const std::size_t bytes = array.memory->bytes();
    std::vector<std::byte> noise(std::min(bytes, noise_period * size));
    for (std::size_t at = 0; at < noise.size(); at += size) store(problem_.precision, uniform(engine), &noise[at]);
    auto* const start = static_cast<std::byte*>(array.memory->data());
    context_.driver().copy(start, noise.data(), noise.size(), stream_.get());
    for (std::size_t done = noise.size(); done < bytes; done *= 2)
      context_.driver().copy(start + done, start, std::min(done, bytes - done), stream_.get());
    context_.driver().synchronize(stream_.get());
  }
}

plan::Operands Trial::operands_for(const Variant& variant) {
  const std::size_t bytes = variant.schedule().workspace_bytes;
  if (bytes > (workspace_ ? workspace_->bytes() : 0)) {
    workspace_.reset();
    workspace_ = context_.allocate(bytes);
  }
  return {.input = input_[0].origin,
          .input_imaginary = input_[1].origin,
          .output = output_[0].origin,
          .output_imaginary = output_[1].origin,
          .workspace = workspace_ ? workspace_->data() : nullptr,
          .scale = 1 / std::sqrt(points(problem_))};  // Keeps 16-bit outputs in range.
}

double Trial::seconds(const Variant& variant, int repeats) {
  const plan::Operands operands = operands_for(variant);
  Submission submission(context_, stream_.get());
  const Silence silence;
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < repeats; ++run) variant.run(submission, operands, {});
  context_.driver().synchronize(stream_.get());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

Digest Trial::digest(const Variant& variant) {
  Submission submission(context_, stream_.get());
  fill_with_noise();
  variant.run(submission, operands_for(variant), {});
  Digester digester(context_.driver(), stream_.get(), problem_);
  for (const Array& plane : output_) {
    if (plane.memory) digester.add_plane(plane.origin);
  }
  return std::move(digester.sums);
}

bool Trial::agree(const Digest& a, const Digest& b) const {
  // Each may be as far from the truth as the accuracy of a scaled transform of a prime length allows.
  const double arithmetic = epsilon(kernels::working_precision(problem_.precision));
  const double error = 3 * arithmetic * std::sqrt(1 + std::log2(points(problem_))) + epsilon(problem_.precision);
  double largest = 0;
  for (const double sum : a) largest = std::max(largest, std::abs(sum));
  return std::isfinite(largest) &&
         std::ranges::equal(a, b, [&](double x, double y) { return std::abs(x - y) <= 2 * error * largest; });
}

}  // namespace whitecap::library

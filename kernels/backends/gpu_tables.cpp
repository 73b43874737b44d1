// The table kernel's source, and the launches that fill one table.
//
// A spectrum is the DFT of its filter, by Stockham's algorithm with one launch for each radix. That is several times
// slower than a planned transform, but it needs no plan and works in the extra digits.
#include "kernels/backends/gpu_tables.hpp"

#include <string_view>
#include <utility>

#include "kernels/support/numbers.hpp"
#include "kernels/support/workers.hpp"

namespace whitecap::kernels {
namespace {

constexpr std::string_view single_numbers = R"(typedef float real;
typedef double Number;
__device__ inline Number number(double high, double) { return high; }
__device__ inline real rounded(Number x) { return (real)x; }
)";

// Knuth's exact sum and the exact product of a fused multiply-add.
constexpr std::string_view double_numbers = R"(typedef double real;
struct Number { double high, low; };
__device__ inline Number number(double high, double low) { return {high, low}; }
__device__ inline real rounded(Number x) { return x.high + x.low; }
__device__ inline Number operator-(Number x) { return {-x.high, -x.low}; }
__device__ inline Number operator+(Number x, Number y) {
  const double sum = x.high + y.high, part = sum - x.high;
  const double rest = (x.high - (sum - part)) + (y.high - part) + (x.low + y.low), high = sum + rest;
  return {high, rest - (high - sum)};
}
__device__ inline Number operator*(Number x, Number y) {
  const double high = x.high * y.high;
  return {high, fma(x.low, y.high, fma(x.high, y.low, fma(x.high, y.high, -high)))};
}
)";

constexpr std::string_view body = R"(typedef long long wide;
typedef unsigned long long Bits;
struct alignas(16) Complex { Number re, im; };
struct alignas(16) Root { double re, re_low, im, im_low; };
struct Digit { wide size, weight; };
enum : wide { do_roots, do_chirp, do_chirp_filter, do_rader_filter, do_spectrum, do_butterflies };
struct TableStep {
  wide action, count; const Complex* input; void* output; const Root* roots; wide order, step, start;
  double scale[2]; wide multiplied, digit_count; Digit digits[max_digits];
};

__device__ inline Complex times(Complex a, Complex b) {
  return {a.re * b.re + -(a.im * b.im), a.re * b.im + a.im * b.re};
}

// The quotient is off by at most one for factors below 2^48, and the remainder is exact modulo 2^64.
__device__ inline wide product_modulo(wide a, wide b, wide n) {
  const wide rest = (wide)((Bits)a * (Bits)b - (Bits)(wide)((double)a * (double)b / (double)n) * (Bits)n);
  return rest < 0 ? rest + n : rest >= n ? rest - n : rest;
}

__device__ inline Complex root_at(const Root* roots, wide place) {
  const Root w = roots[place];
  return {number(w.re, w.re_low), number(w.im, w.im_low)};
}

__device__ inline Complex root(const Root* roots, wide k) {
  Complex w = root_at(roots, k & 255);
  for (int place = 256; (k >>= 8) != 0; place += 256) w = times(w, root_at(roots, place + (k & 255)));
  return w;
}

// Combines `step` DFTs of length `start`. Each output is a polynomial in one root, summed by Horner's rule.
__device__ inline void butterfly(const TableStep& job, wide i) {
  const wide radix = job.step, length = job.start, k = i % length, unit = job.count / length;
  for (wide t = 0; t < radix; ++t) {
    const Complex w = root(job.roots, (k + t * length) * unit);
    Complex sum = job.input[i + (radix - 1) * job.count];
    for (wide q = radix - 2; q >= 0; --q) {
      const Complex x = job.input[i + q * job.count], product = times(sum, w);
      sum = {product.re + x.re, product.im + x.im};
    }
    ((Complex*)job.output)[(i - k) * radix + k + t * length] = sum;
  }
}

__device__ inline Complex filter(const TableStep& job, wide k) {
  if (job.action == do_rader_filter) {
    wide power = 1;
    for (wide square = job.step; k != 0; k >>= 1, square = product_modulo(square, square, job.order)) {
      if (k & 1) power = product_modulo(power, square, job.order);
    }
    return root(job.roots, power);
  }
  const wide distance = 2 * (job.count - k) < job.order ? job.count - k : k;
  if (2 * distance >= job.order) return {number(0, 0), number(0, 0)};
  const Complex w = root(job.roots, product_modulo(distance, distance, job.order));
  return {w.re, -w.im};
}

__device__ inline Complex entry(const TableStep& job, wide i) {
  wide k = 0;
  if (job.multiplied) {
    k = i % job.digits[0].size * (i / job.digits[0].size);
  } else {
    for (int d = 0; d < job.digit_count; ++d) {
      const wide rest = i / job.digits[d].size;
      k += (i - rest * job.digits[d].size) * job.digits[d].weight;
      i = rest;
    }
  }
  if (job.action == do_spectrum) {
    const Number scale = number(job.scale[0], job.scale[1]);
    k %= job.count;
    return {job.input[k].re * scale, job.input[k].im * scale};
  }
  k %= job.order;
  return root(job.roots, (product_modulo(k, job.action == do_chirp ? k : job.step, job.order) + job.start) % job.order);
}

extern "C" __global__ void __launch_bounds__(threads) whitecap_tables(const TableStep job) {
  for (wide i = (wide)blockIdx.x * threads + threadIdx.x; i < job.count; i += (wide)gridDim.x * threads) {
    if (job.action == do_butterflies) {
      butterfly(job, i);
    } else if (job.action == do_chirp_filter || job.action == do_rader_filter) {
      ((Complex*)job.output)[i] = filter(job, i);
    } else {
      const Complex z = entry(job, i);
      ((real*)job.output)[2 * i] = rounded(z.re);
      ((real*)job.output)[2 * i + 1] = rounded(z.im);
    }
  }
}
)";

constexpr std::int64_t roots_a_thread = 128;

std::array<double, 2> as_sum(long double x) {
  const auto high = static_cast<double>(x);
  return {high, static_cast<double>(x - high)};
}

/// The prime factors, with small ones joined so that there are fewer launches.
std::vector<std::int64_t> radices(std::int64_t n) {
  constexpr std::int64_t largest_joined = 9;
  std::vector<std::int64_t> all;
  for (const std::int64_t p : prime_factors(n)) {
    if (all.empty() || all.back() * p > largest_joined) all.push_back(1);
    all.back() *= p;
  }
  return all;
}

}  // namespace

std::string table_kernel_source(Scalar precision) {
  std::string text = "constexpr int threads = " + std::to_string(table_kernel_threads) +
                     ", max_digits = " + std::to_string(TableStep::max_digits) + ";\n";
  return text.append(precision == Scalar::f64 ? double_numbers : single_numbers).append(body);
}

TableFilling::TableFilling(TableFormula formula, Scalar precision)
    : formula_(std::move(formula)), precision_(precision), order_(formula_.sequence.length) {
  const Sequence& sequence = formula_.sequence;
  if (sequence.kind == Sequence::Kind::chirp || sequence.kind == Sequence::Kind::chirp_spectrum) order_ *= 2;
  add_roots(order_);
  if (!formula_.is_spectrum()) return;
  period_ = sequence.kind == Sequence::Kind::chirp_spectrum ? sequence.period : sequence.length - 1;
  first_period_root_ = roots_.size();
  add_roots(period_);
}

void TableFilling::add_roots(std::int64_t order) {
  std::vector<std::int64_t> powers;
  for (std::int64_t unit = 1; unit == 1 || unit < order; unit *= 256) {
    for (std::int64_t k = 0; k < std::min(order, 256 * unit); k += unit) powers.push_back(k);
  }
  const std::size_t first = roots_.size();
  roots_.resize(first + powers.size());
  parallel_for(std::ssize(powers), roots_a_thread, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      const Exact w = root_of_unity(powers[i], order);
      const auto [re, re_low] = as_sum(w.real());
      const auto [im, im_low] = as_sum(w.imag());
      roots_[first + i] = {re, re_low, im, im_low};
    }
  });
}

std::vector<TableStep> TableFilling::steps(std::byte* table, const std::byte* roots, void* scratch) const {
  using Action = TableStep::Action;
  const Sequence& sequence = formula_.sequence;
  TableStep last{.count = formula_.count(),
                 .output = table,
                 .roots = roots,
                 .order = order_,
                 .multiplied = formula_.multiplied ? 1 : 0};
  for (const TableFormula::Digit& digit : formula_.digits) {
    if (digit.size > 1 || formula_.multiplied) last.digits.at(last.digit_count++) = digit;
  }
  if (!formula_.is_spectrum()) {
    if (sequence.kind == Sequence::Kind::chirp) {
      last.action = Action::chirp;
    } else {
      last.step = (sequence.step % order_ + order_) % order_;
      last.start = (sequence.start % order_ + order_) % order_;
    }
    return {last};
  }

  auto* done = static_cast<std::byte*>(scratch);
  std::byte* spare = done + scratch_bytes() / 2;
  const bool rader = sequence.kind == Sequence::Kind::rader_spectrum;
  std::vector<TableStep> all{{.action = rader ? Action::rader_filter : Action::chirp_filter,
                              .count = period_,
                              .output = done,
                              .roots = roots,
                              .order = order_,
                              .step = rader ? generator_powers(order_).back() : 1}};
  std::int64_t length = 1;
  for (const std::int64_t radix : radices(period_)) {
    all.push_back({.action = Action::butterflies,
                   .count = period_ / radix,
                   .input = done,
                   .output = spare,
                   .roots = roots + first_period_root_ * sizeof roots_[0],
                   .order = period_,
                   .step = radix,
                   .start = std::exchange(length, length * radix)});
    std::swap(done, spare);
  }
  last.action = Action::spectrum;
  last.input = done;
  last.scale = as_sum(1.0L / period_);
  all.push_back(last);
  return all;
}

}  // namespace whitecap::kernels

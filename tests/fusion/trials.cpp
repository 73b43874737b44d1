// Draws the jobs and works out their answers. Every array's shape lists its batch axes first.
#include "tests/fusion/trials.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

namespace whitecap::fusion {
namespace {

using kernels::Scalar;
using reference::Complex;

constexpr long double pi = std::numbers::pi_v<long double>;

Shape joined(Shape a, const Shape& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

double norm(std::span<const Complex> values) {
  long double sum = 0;
  for (const Complex& value : values) sum += std::norm(value);
  return static_cast<double>(std::sqrt(sum));
}

/// Cropped or padded with zeros.
Signal resized(const Signal& values, const Shape& from, const Shape& to) {
  Signal result(reference::product(to));
  for (Shape index(to.size()); Complex & value : result) {
    if (std::ranges::equal(index, from, std::less{})) value = values[flat(index, from)];
    advance(index, to);
  }
  return result;
}

/// Powers of two, smooth lengths and any others, often short.
Shape random_shape(Dice& dice, std::int64_t size) {
  Shape shape(dice.one_in(2) ? 1 : dice.between(2, 3));
  for (std::size_t left = shape.size(); std::int64_t & n : shape) {
    const auto most = static_cast<std::int64_t>(std::pow(size, 1.0 / static_cast<double>(left--)));
    n = dice.between(1, std::max<std::int64_t>(1, dice.one_in(4) ? most / 8 : most));
    if (dice.one_in(3)) n = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(n));
    if (dice.one_in(2)) n = next_fast_length(n);
    size /= n;
  }
  return shape;
}

Shape random_batch(Dice& dice) {
  Shape batch(dice.between(0, 2));
  for (std::int64_t& n : batch) n = dice.between(1, 3);
  return batch;
}

whitecap_precision random_precision(Dice& dice) {
  return static_cast<whitecap_precision>(dice.between(WHITECAP_F32, dice.one_in(3) ? WHITECAP_BF16 : WHITECAP_F64));
}

/// Within the bound of a whole transform, of which the trial may keep a part.
void allow(Trial& trial, const Signal& whole, double bound) {
  trial.allowance = bound * norm(whole);
  const auto size = [](const Complex& value) { return static_cast<double>(std::abs(value)); };
  trial.largest_allowance = reference::largest_error_factor * bound * size(std::ranges::max(whole, {}, size));
}

// Both hooks: it rounds nothing, depends on every index, and shows if it is run on padding or twice.
constexpr const char* hook = R"(
  const real* signs = data;
  const int h = (index[0] + 3 * index[1] + 5 * index[2] + 7 * index[3] + 11 * index[4] + 13 * index[5]) % 61;
  const real old = re;
  if (h % 3 == 1) { re = im; im = old; }
  re *= signs[h];
  im *= signs[h + 1];
  if (h == 0) re = 1;)";

/// Gives a hook its data, and does its work.
void apply_hook(Signal& values, const Shape& shape, std::size_t batch_rank, Strided& data, Scalar precision,
                Dice& dice) {
  Signal signs(62);
  for (Complex& sign : signs) sign = dice.one_in(2) ? 1 : -1;
  data = Strided({62}, kernels::working_precision(precision), false);
  data.write(signs);
  constexpr std::array weights{1, 3, 5, 7, 11, 13};
  for (Shape index(shape.size()); Complex & value : values) {
    std::int64_t h = 0;
    for (std::size_t k = 0; k < shape.size(); ++k) h += weights.at(k) * index[(batch_rank + k) % shape.size()];
    h %= 61;
    if (h % 3 == 1) value = {value.imag(), value.real()};
    value = {h == 0 ? 1 : value.real() * signs[h].real(), value.imag() * signs[h + 1].real()};
    advance(index, shape);
  }
}

void drop_imaginary(Signal& values) {
  for (Complex& value : values) value.imag(0);
}

Signal transformed(const Signal& x, const Problem& problem, const Shape& shape, bool inverse) {
  if (problem.kind == WHITECAP_C2C) return reference::c2c(x, shape, inverse);
  if (problem.kind == WHITECAP_R2C) return reference::r2c(x, shape);
  if (problem.kind == WHITECAP_C2R) return reference::c2r(x, shape);
  std::vector<plan::Symmetry> symmetries(shape.size());
  std::ranges::transform(problem.r2r_kinds, symmetries.begin(),
                         [](int kind) { return static_cast<plan::Symmetry>(kind); });
  return reference::r2r(x, shape, symmetries);
}

/// The position in a linear convolution of a mode's first output, and how many it has.
std::pair<std::int64_t, std::int64_t> window(whitecap_convolution_mode mode, std::int64_t n, std::int64_t m) {
  if (mode == WHITECAP_FULL) return {0, n + m - 1};
  if (mode == WHITECAP_VALID) return {m - 1, n - m + 1};
  return {mode == WHITECAP_SAME ? (m - 1) / 2 : 0, n};
}

/// Of one signal and one filter.
Signal direct_sum(const Convolution& convolution, std::span<const Complex> x, std::span<const Complex> h,
                  const Shape& n, const Shape& m, const Shape& lengths) {
  const bool correlate = (convolution.flags & WHITECAP_CORRELATE) != 0;
  const bool circular = convolution.mode == WHITECAP_CIRCULAR;
  Signal y(reference::product(lengths));
  Shape j(n.size());
  for (Shape i(n.size()); Complex & sum : y) {
    for (const Complex& tap : h) {
      std::int64_t place = 0;
      bool inside = true;
      for (std::size_t a = 0; a < n.size(); ++a) {
        const std::int64_t lag = !correlate ? j[a] : circular ? -j[a] : m[a] - 1 - j[a];
        std::int64_t from = i[a] + window(convolution.mode, n[a], m[a]).first - lag;
        if (circular) from = (from + n[a]) % n[a];
        inside = inside && from >= 0 && from < n[a];
        place = place * n[a] + from;
      }
      if (inside) sum += x[place] * (correlate ? std::conj(tap) : tap);
      advance(j, m);
    }
    advance(i, lengths);
  }
  return y;
}

/// The manual's g(m).
Complex drawn(const Shape& m, std::uint64_t seed, whitecap_precision precision) {
  const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
  const auto word = [&](std::uint32_t domain, int i) -> long double {
    return r123::Philox4x32()({{low(m[2] / 2), low(m[0]), domain, low(m[1])}},
                              {{low(seed), low(seed >> 32)}})[2 * (m[2] % 2) + i];
  };
  const auto uniform = [&](int i, long double origin) {
    const long double inside = precision == WHITECAP_F64 ? (word(0x6669656d, i) + 0.5L) * 0x1p-32L : 0.5L;
    return (word(0x6669656c, i) - origin * 0x1p32L + inside) * 0x1p-32L;
  };
  // Long double is a bit short for u itself.
  const long double log_u = uniform(0, 0) < 0.5 ? std::log(uniform(0, 0)) : std::log1p(uniform(0, 1));
  return std::polar(std::sqrt(-log_u), 2 * pi * uniform(1, 0));
}

long double interpolated(const Field& field, long double k) {
  for (std::size_t row = 1; row < field.power.size(); ++row) {
    const long double start = field.wavenumbers[row - 1];
    if (k < start || k > field.wavenumbers[row]) continue;
    return std::lerp(field.power[row - 1], field.power[row], (k - start) / (field.wavenumbers[row] - start));
  }
  return 0;
}

}  // namespace

Trial fused_trial(std::uint64_t seed, std::int64_t size) {
  Dice dice{std::mt19937_64(seed)};
  Problem problem{static_cast<whitecap_kind>(dice.between(WHITECAP_C2C, WHITECAP_R2R)), random_precision(dice)};
  const auto precision = static_cast<Scalar>(problem.precision);
  const Shape shape = random_shape(dice, size);
  const Shape batch = random_batch(dice);
  for (const std::int64_t n : shape) {
    problem.r2r_kinds.push_back(
        static_cast<whitecap_r2r_kind>(dice.between(n > 1 ? WHITECAP_DCT1 : WHITECAP_DCT2, WHITECAP_DST4)));
  }
  const auto side = [&](whitecap_kind halved_when) {
    Shape lengths = shape;
    if (problem.kind == halved_when) lengths.back() = lengths.back() / 2 + 1;
    return lengths;
  };
  const auto shortened = [&](Shape lengths) {
    for (std::int64_t& n : lengths) n = dice.one_in(3) ? dice.between(1, n) : n;
    return lengths;
  };
  const bool complex_input = problem.kind == WHITECAP_C2C || problem.kind == WHITECAP_C2R;
  const bool complex_output = problem.kind == WHITECAP_C2C || problem.kind == WHITECAP_R2C;
  const bool hooked = !dice.one_in(3);
  const int hooks = hooked ? static_cast<int>(dice.between(1, 3)) : 0;
  const Fusion fusion{
      shortened(side(WHITECAP_C2R)),
      shortened(side(WHITECAP_R2C)),
      (hooks & 1) != 0 ? hook : "",
      (hooks & 2) != 0 ? hook : "",
      static_cast<whitecap_sample_type>(precision != Scalar::f16 && dice.one_in(3) ? dice.between(1, 2) : 0),
      complex_output && dice.one_in(3)};

  Trial trial;
  Job& job = trial.job;
  const Scalar stored = std::array{precision, Scalar::i8, Scalar::i16}.at(fusion.input_type);
  job.input = Strided(joined(batch, fusion.input_lengths), stored, complex_input, &dice);
  job.output = Strided(joined(batch, fusion.output_lengths), precision, complex_output && !fusion.real_output, &dice);
  // Frames that overlap.
  if (!batch.empty() && dice.one_in(3) && std::ranges::all_of(job.input.strides, [](auto s) { return s > 0; })) {
    job.input.strides[0] = (job.input.strides[0] + 1) / 2;
  }
  job.input.fill(dice);
  const int input_step = job.input.parts == 2 && dice.one_in(6) ? 2 : 1;
  const int output_step = job.output.parts == 2 && dice.one_in(6) ? 2 : 1;
  problem.flags = (input_step - 1) * WHITECAP_PLANAR_INPUT + (output_step - 1) * WHITECAP_PLANAR_OUTPUT;
  job.cramped = dice.one_in(3);
  job.in_place = problem.flags == 0 && dice.one_in(4);
  if (job.in_place) {
    const auto reach = 16 * (std::max(std::ssize(job.input.bytes), std::ssize(job.output.bytes)) / 16 + 1);
    job.input.widen(reach);
    job.output.widen(reach);
    job.output.bytes = job.input.bytes;
  }
  for (std::size_t a = 0; a < job.input.shape.size(); ++a) {
    const bool batched = a < batch.size();
    (batched ? problem.batch_axes : problem.axes)
        .push_back({batched ? batch[a] : shape[a - batch.size()], input_step * job.input.strides[a],
                    output_step * job.output.strides[a]});
  }
  const bool inverse = problem.kind == WHITECAP_C2C && dice.one_in(2);
  job.settings = {.direction = inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD, .scale = dice.one_in(2) ? 1 : -0.25};
  job.description = Fused{problem, fusion};

  Signal x = job.input.read();
  if (!fusion.load_hook.empty()) apply_hook(x, job.input.shape, batch.size(), job.hook_data[0], precision, dice);
  if (!complex_input) drop_imaginary(x);
  Signal y = transformed(resized(x, job.input.shape, joined(batch, side(WHITECAP_C2R))), problem, shape, inverse);
  for (Complex& value : y) value *= job.settings.scale;
  allow(trial, y, reference::bound(static_cast<plan::Kind>(problem.kind), precision, shape));
  trial.expected = resized(y, joined(batch, side(WHITECAP_R2C)), job.output.shape);
  if (!fusion.store_hook.empty())
    apply_hook(trial.expected, job.output.shape, batch.size(), job.hook_data[1], precision, dice);
  if (job.output.parts == 1) drop_imaginary(trial.expected);
  return trial;
}

Trial convolution_trial(std::uint64_t seed, std::int64_t size) {
  Dice dice{std::mt19937_64(seed)};
  Convolution convolution{
      .mode = static_cast<whitecap_convolution_mode>(dice.between(WHITECAP_CIRCULAR, WHITECAP_CAUSAL)),
      .precision = random_precision(dice),
      .flags = static_cast<unsigned>(dice.between(0, 7))};
  const auto precision = static_cast<Scalar>(convolution.precision);
  const bool complex = (convolution.flags & WHITECAP_COMPLEX_DATA) != 0;
  const bool spectrum = (convolution.flags & WHITECAP_FILTER_SPECTRUM) != 0;
  const bool circular = convolution.mode == WHITECAP_CIRCULAR;
  const Shape n = random_shape(dice, size);
  const double shortening =
      std::pow(std::max(1.0, std::pow(reference::product(n), 2) / 3e6), 1.0 / static_cast<double>(n.size()));
  const Shape batch = random_batch(dice);
  Shape filters = batch;
  for (std::int64_t& count : filters) count = dice.one_in(2) ? 1 : count;
  Shape m, periods, lengths;
  for (const std::int64_t length : n) {
    const bool may_be_longer = !circular && convolution.mode != WHITECAP_VALID;
    m.push_back(dice.between(1, dice.one_in(2) ? 1 + length / 8 : length + (may_be_longer ? 3 : 0)));
    if (dice.one_in(6)) m.back() = length;
    m.back() = std::llround(std::ceil(static_cast<double>(m.back()) / shortening));  // Or direct sums take too long.
    const std::int64_t period = circular ? length : next_fast_length(dice.between(m.back(), length + 2 * m.back()));
    periods.push_back(spectrum || dice.one_in(4) ? period : 0);
    lengths.push_back(window(convolution.mode, length, m.back()).second);
  }

  Trial trial;
  Job& job = trial.job;
  job.input = Strided(joined(batch, n), precision, complex, &dice);
  job.output = Strided(joined(batch, lengths), precision, complex, &dice);
  job.filter = Strided(joined(filters, m), precision, complex, &dice);
  job.input.fill(dice);
  job.filter.fill(dice);
  const Signal x = job.input.read();
  const Signal h = job.filter.read();
  if (spectrum) {
    const Signal padded = resized(h, job.filter.shape, joined(filters, periods));
    Shape bins = joined(filters, periods);
    if (!complex) bins.back() = bins.back() / 2 + 1;
    job.filter = Strided(bins, precision, true, &dice);
    job.filter.write(complex ? reference::c2c(padded, periods) : reference::r2c(padded, periods));
  }
  for (std::size_t a = 0; a < batch.size(); ++a) {
    const std::int64_t filter_stride = filters[a] > 1 ? job.filter.strides[a] : 0;
    convolution.batch_axes.push_back({batch[a], 0, job.input.strides[a], filter_stride, job.output.strides[a], 0});
  }
  for (std::size_t i = 0, a = batch.size(); i < n.size(); ++i, ++a) {
    convolution.axes.push_back(
        {n[i], m[i], job.input.strides[a], job.filter.strides[a], job.output.strides[a], periods[i]});
  }
  job.settings.scale = dice.one_in(2) ? 1 : 0.5;
  job.cramped = dice.one_in(3);
  job.description = convolution;

  const std::size_t points = reference::product(n);
  const std::size_t taps = reference::product(m);
  Shape entry(batch.size());
  do {
    Shape shared = entry;
    for (std::size_t a = 0; a < shared.size(); ++a) shared[a] %= filters[a];
    const auto signal = std::span(x).subspan(flat(entry, batch) * points, points);
    const auto filter = std::span(h).subspan(flat(shared, filters) * taps, taps);
    for (const Complex& y : direct_sum(convolution, signal, filter, n, m, lengths)) {
      trial.expected.push_back(y * static_cast<long double>(job.settings.scale));
    }
    double sum = 0;
    for (const Complex& tap : filter) sum += static_cast<double>(std::abs(tap));
    trial.allowance = std::hypot(trial.allowance, norm(signal) * sum * job.settings.scale);
  } while (advance(entry, batch));
  Shape transform = n;
  for (std::size_t i = 0; i < n.size() && !circular; ++i)
    transform[i] = periods[i] > 0 ? periods[i] : next_fast_length(n[i] + m[i] - 1);
  trial.largest_allowance = trial.allowance *= reference::bound(plan::Kind::c2c, precision, transform);
  return trial;
}

Trial field_trial(std::uint64_t seed, std::int64_t size) {
  Dice dice{std::mt19937_64(seed)};
  Field field{random_precision(dice), random_shape(dice, size), {}, {0, 3, 40, 1e9}, {4, 1, 2, 2}};
  for (std::size_t axis = 0; axis < field.shape.size(); ++axis)
    field.box.push_back(static_cast<double>(dice.between(2, 9)) / 3);
  Trial trial = trial_of(field, dice.engine());
  trial.job.cramped = dice.one_in(3);
  return trial;
}

Trial trial_of(const Field& field, std::uint64_t seed) {
  Dice dice{std::mt19937_64(seed)};
  const auto precision = static_cast<Scalar>(field.precision);
  const Execution settings{.seed = dice.engine()};

  // The unfused composition: the modes in memory, on the CPU, then the reference's transform.
  Shape halved = field.shape;
  halved.back() = halved.back() / 2 + 1;
  Job modes{.output = Strided(halved, kernels::working_precision(precision), true, &dice), .settings = settings};
  Modes block{field, Shape(halved.size())};
  block.field.precision = static_cast<whitecap_precision>(modes.output.scalar);
  for (std::size_t axis = 0; axis < halved.size(); ++axis)
    block.block.push_back({halved[axis], 0, modes.output.strides[axis]});
  modes.description = block;
  run(modes, "cpu");

  Trial trial{{.description = field, .output = Strided(field.shape, precision, false), .settings = settings},
              reference::c2r(modes.output.read(), field.shape)};
  allow(trial, trial.expected, reference::bound(plan::Kind::c2r, precision, field.shape));
  return trial;
}

std::string fault_of(Trial trial, const std::string& place) {
  std::ostringstream fault;
  try {
    run(trial.job, place);
    Signal errors = trial.job.output.read();
    std::ranges::transform(errors, trial.expected, errors.begin(), std::minus{});
    const auto too_large = [&](const Complex& error) { return !(std::abs(error) <= trial.largest_allowance); };
    if (const auto wrong = std::ranges::find_if(errors, too_large); wrong != errors.end()) {
      fault << std::ranges::count_if(errors, too_large) << " of " << errors.size()
            << " elements are wrong, the first being " << wrong - errors.begin() << ", by " << *wrong << " where "
            << trial.largest_allowance << " is allowed";
    } else if (norm(errors) > trial.allowance) {
      fault << "the error is " << norm(errors) / trial.allowance << " times its bound";
    } else if (!trial.job.in_place && !trial.job.output.canaries_live()) {
      fault << "memory outside the output was written";
    }
  } catch (const std::exception& error) {
    fault << error.what();
    if (trial.job.cramped && fault.str().find("workspace") != std::string::npos) {
      trial.job.cramped = false;
      return fault_of(trial, place);
    }
    if (trial.job.in_place && fault.str().find("in place") != std::string::npos) {
      trial.job.in_place = false;
      trial.job.output.bytes.assign(trial.job.output.bytes.size(), Strided::canary);
      return fault_of(trial, place);
    }
  }
  return fault.str().empty() ? "" : fault.str() + "\n" + describe(trial.job, place);
}

Signal defined_modes(const Field& field, std::uint64_t seed, const Shape& first, const Shape& lengths) {
  const std::size_t rank = lengths.size();
  Signal modes(reference::product(lengths));
  for (Shape index(rank); Complex & mode : modes) {
    Shape m(3);
    Shape mirror(3);
    long double k = 0;
    long double volume = 1;
    for (std::size_t a = 0, place = 3 - rank; a < rank; ++a, ++place) {
      m[place] = first[a] + index[a] - (2 * (first[a] + index[a]) > field.shape[a] ? field.shape[a] : 0);
      mirror[place] = 2 * m[place] == field.shape[a] ? m[place] : -m[place];
      k = std::hypot(k, 2 * pi * m[place] / field.box[a]);
      volume *= field.box[a];
    }
    Complex z = drawn(m, seed, field.precision);
    if (mirror[2] == m[2]) z = (z + std::conj(drawn(mirror, seed, field.precision))) / std::sqrt(2.0L);
    if (k > 0) mode = z * std::sqrt(interpolated(field, k) / volume);
    advance(index, lengths);
  }
  return modes;
}

}  // namespace whitecap::fusion

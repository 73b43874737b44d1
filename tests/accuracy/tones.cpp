// Checks transforms too large for a reference, on impulses and tones, whose spectra are tones and impulses.
#include "tests/accuracy/tones.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <numbers>
#include <random>

#include "kernels/support/workers.hpp"
#include "tests/accuracy/storage.hpp"

namespace whitecap::accuracy {
namespace {

using plan::Kind;

/// An impulse at `index`, or the tone exp(2πi Σ index·j / n).
struct Term {
  Shape index;
  Complex amplitude;
};

struct Mixture {
  std::vector<Term> impulses;
  std::vector<Term> tones;
};

Term mirrored(Term term, const Shape& shape) {
  for (std::size_t a = 0; a < shape.size(); ++a) term.index[a] = (shape[a] - term.index[a]) % shape[a];
  return term;
}

/// An impulse and a tone of about equal energy, at places drawn from the seed.
Mixture make_signal(const Shape& shape, bool real, std::uint32_t seed) {
  std::mt19937_64 random(seed);
  const auto draw = [&](Complex amplitude) {
    Term term{shape, amplitude};
    for (std::int64_t& index : term.index) index = static_cast<std::int64_t>(random() % index);
    return term;
  };
  // The two sides' values then range from N^(−1/4) to N^(1/4), under a scale of N^(−1/2): f16 can hold them.
  const long double height = std::pow(static_cast<long double>(reference::product(shape)), 0.25L);
  Mixture signal{{draw(height * Complex(0.8, real ? 0 : -0.6))}, {draw(Complex(0.28, 0.96) / height)}};
  if (real) signal.tones.push_back(mirrored({signal.tones[0].index, std::conj(signal.tones[0].amplitude)}, shape));
  return signal;
}

Mixture transformed(const Mixture& x, const Shape& shape, bool inverse, long double scale) {
  Mixture y;
  for (Term term : x.impulses) {
    term.amplitude *= scale;
    y.tones.push_back(inverse ? term : mirrored(term, shape));
  }
  for (Term term : x.tones) {
    term.amplitude *= scale * reference::product(shape);
    y.impulses.push_back(inverse ? mirrored(term, shape) : term);
  }
  return y;
}

/// j·k / n in turns, reduced in integers.
long double turns(std::int64_t j, std::int64_t k, std::int64_t n) {
  return static_cast<long double>(static_cast<std::int64_t>(static_cast<__int128>(j) * k % n)) / n;
}

Complex unit(long double turns) {
  return std::polar(1.0L, 2 * std::numbers::pi_v<long double> * (turns - std::round(turns)));
}

/// A mixture in a dense array, each batch entry with a weight of its own. Values are computed in Real.
template <class Real>
class Field {
 public:
  Field(const Case& test, End end, Mixture mixture)
      : mixture_(std::move(mixture)), shape_(shape_of(test.problem)), layout_(test.problem, end) {
    const std::int64_t bins = shape_.back() / 2 + 1;
    pitch_ = test.in_place && !layout_.complex ? 2 * bins : layout_.lengths.back();
    for (const Term& tone : mixture_.tones) {
      auto& run = runs_.emplace_back(std::min(run_length, pitch_));
      for (std::int64_t j = 0; j < std::ssize(run); ++j) run[j] = unit(turns(j, tone.index.back(), shape_.back()));
    }
  }

  [[nodiscard]] int width() const { return layout_.width(); }

  /// In elements, the rows' padding included.
  [[nodiscard]] std::int64_t size() const {
    return reference::product(layout_.lengths) / layout_.lengths.back() * pitch_;
  }

  /// Calls `use(element, value)` for the elements [begin, end) that are not padding.
  template <class Use>
  void visit(std::int64_t begin, std::int64_t end, Use use) const {
    std::vector<std::complex<Real>> values(run_length);
    for (std::int64_t next = begin; begin < end; begin = next) {
      const std::int64_t column = begin % pitch_;
      next = std::min({end, begin + run_length, begin - column + pitch_});
      const std::span run(values.data(), std::clamp<std::int64_t>(layout_.lengths.back() - column, 0, next - begin));
      evaluate(begin / pitch_, column, run);
      for (std::size_t j = 0; j < run.size(); ++j) use(begin + j, run[j]);
    }
  }

 private:
  static constexpr std::int64_t run_length = 2048;

  void evaluate(std::int64_t row, std::int64_t column, std::span<std::complex<Real>> values) const {
    const std::size_t last = shape_.size() - 1;
    Shape index(shape_.size(), column);
    for (std::size_t a = last; a-- > 0; row /= shape_[a]) index[a] = row % shape_[a];
    const long double weight = 1 + turns(row, 40503, 65537);

    std::ranges::fill(values, 0);
    for (std::size_t t = 0; t < runs_.size(); ++t) {
      const Term& tone = mixture_.tones[t];
      long double phase = 0;
      for (std::size_t a = 0; a <= last; ++a) phase += turns(index[a], tone.index[a], shape_[a]);
      const std::complex<Real> first(weight * tone.amplitude * unit(phase));
      for (std::size_t j = 0; j < values.size(); ++j) {
        const std::complex<Real> step = runs_[t][j];
        values[j] += std::complex(first.real() * step.real() - first.imag() * step.imag(),
                                  first.real() * step.imag() + first.imag() * step.real());
      }
    }
    for (const Term& impulse : mixture_.impulses) {
      const std::int64_t j = impulse.index[last] - column;
      if (j >= 0 && j < std::ssize(values) && std::equal(index.begin(), index.end() - 1, impulse.index.begin())) {
        values[j] += std::complex<Real>(weight * impulse.amplitude);
      }
    }
  }

  Mixture mixture_;
  Shape shape_;
  Layout layout_;
  std::int64_t pitch_ = 0;
  std::vector<std::vector<std::complex<Real>>> runs_;  ///< Each tone along the start of a row.
};

/// Calls `work(begin, end, buffer)` on all cores, for pieces of [0, size) that fit a buffer of complex f64.
template <class Work>
void in_pieces(std::int64_t size, Work work) {
  constexpr std::int64_t piece = 1 << 21;
  kernels::parallel_for(size, piece, [&](std::int64_t begin, std::int64_t end) {
    std::vector<double> buffer(2 * std::min(piece, end - begin));
    for (; begin < end; begin += piece) work(begin, std::min(end, begin + piece), buffer.data());
  });
}

template <class Real>
void upload(const Executor& executor, kernels::Scalar precision, const Field<Real>& field, std::byte* array) {
  const std::int64_t element_bytes = std::int64_t{field.width()} * kernels::size_of(precision);
  in_pieces(field.size(), [&](std::int64_t begin, std::int64_t end, void* buffer) {
    const Numbers numbers{precision, buffer};
    field.visit(begin, end, [&, width = field.width()](std::int64_t i, std::complex<Real> value) {
      numbers.set((i - begin) * width, static_cast<double>(value.real()));
      if (width == 2) numbers.set((i - begin) * width + 1, static_cast<double>(value.imag()));
    });
    executor.copy(array + begin * element_bytes, buffer, (end - begin) * element_bytes);
  });
}

struct Comparison {
  reference::Error error;
  std::uint64_t checksum = 0;
};

template <class Real>
Comparison compare(const Executor& executor, kernels::Scalar precision, const Field<Real>& field,
                   const std::byte* array) {
  const std::int64_t element_bytes = std::int64_t{field.width()} * kernels::size_of(precision);
  std::mutex mutex;
  Comparison whole;
  in_pieces(field.size(), [&](std::int64_t begin, std::int64_t end, void* buffer) {
    executor.copy(buffer, array + begin * element_bytes, (end - begin) * element_bytes);
    const Numbers numbers{precision, buffer};
    Comparison piece;
    field.visit(begin, end, [&, width = field.width()](std::int64_t i, std::complex<Real> expected) {
      const double real = numbers.get((i - begin) * width);
      const double imaginary = width == 2 ? numbers.get((i - begin) * width + 1) : 0;
      piece.error.add({real, imaginary}, width == 2 ? expected : expected.real());
      piece.checksum +=
          (std::bit_cast<std::uint64_t>(real) + 3 * std::bit_cast<std::uint64_t>(imaginary)) * (2 * i + 1);
    });
    const std::scoped_lock lock(mutex);
    whole.error += piece.error;
    whole.checksum += piece.checksum;
  });
  return whole;
}

template <class Real>
reference::Error error_in(const Executor& executor, const Case& test) {
  const Kind kind = test.problem.kind;
  const kernels::Scalar precision = test.problem.precision;
  const Shape shape = shape_of(test.problem);
  Mixture signal = make_signal(shape, kind != Kind::c2c, test.seed);
  if (kind == Kind::c2r) signal = transformed(signal, shape, false, 1 / std::sqrt(1.0L * reference::product(shape)));
  const bool inverse = kind == Kind::c2r || (kind == Kind::c2c && test.inverse);
  const Field<Real> input(test, End::input, signal);
  const Field<Real> output(test, End::output, transformed(signal, shape, inverse, test.scale));

  const Transform transform = executor.plan(test);
  const auto bytes = [&](const Field<Real>& field) -> std::size_t {
    return field.size() * field.width() * kernels::size_of(precision);
  };
  const auto source = executor.allocate(bytes(input));
  const auto destination = test.in_place ? source : executor.allocate(bytes(output));
  const auto run_once = [&] {
    upload(executor, precision, input, source.get());
    transform({.input = {source.get(), {source.get(), bytes(input)}},
               .output = {destination.get(), {destination.get(), bytes(output)}}});
    return compare(executor, precision, output, destination.get());
  };
  const Comparison first = run_once();
  constexpr std::int64_t largest_run_twice = 1 << 26;
  if (input.size() <= largest_run_twice && run_once().checksum != first.checksum) {
    throw std::runtime_error("the second run differs from the first");
  }
  return first.error;
}

}  // namespace

reference::Error error_on_tones(const Executor& executor, const Case& test) {
  Case dense = test;
  make_dense(dense);
  const plan::Problem& problem = test.problem;
  if (dense != test || problem.kind == Kind::r2r || problem.planar_input || problem.planar_output) {
    throw std::invalid_argument("tones need a Fourier transform of dense, interleaved arrays");
  }
  return problem.precision == kernels::Scalar::f64 ? error_in<long double>(executor, test)
                                                   : error_in<double>(executor, test);
}

}  // namespace whitecap::accuracy

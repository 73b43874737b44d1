// The pointwise kernels that a program would put around a vendor's transforms. This text is compiled for the CPU with
// the benchmark, and for a GPU at run time. Each call handles 16 bytes or more, so all run at the speed of memory.
#ifndef WHITECAP_BENCH_POINTWISE_HPP
#define WHITECAP_BENCH_POINTWISE_HPP

#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define WHITECAP_POINTWISE __device__
#define WHITECAP_KERNEL_OF(Step)                                                                         \
  extern "C" __global__ void each_##Step(Step step, unsigned long long count) {                          \
    const unsigned long long i = static_cast<unsigned long long>(blockIdx.x) * blockDim.x + threadIdx.x; \
    if (i < count) step(static_cast<unsigned>(i));                                                       \
  }
#else
#include <cmath>
#define WHITECAP_POINTWISE
#define WHITECAP_KERNEL_OF(Step) \
  inline const char* kernel_of(const Step&) { return "each_" #Step; }
#endif

namespace whitecap::bench {

/// Four reals, or two complex numbers. Every length below counts these.
struct alignas(16) Four {
  float a, b, c, d;
};

/// By a filter's spectrum, which repeats.
struct Multiply {
  Four* spectra;
  const Four* filter;
  unsigned period;
  float scale;

  WHITECAP_POINTWISE void operator()(unsigned i) const {
    const Four x = spectra[i];
    const Four h = filter[i % period];
    spectra[i] = {scale * (x.a * h.a - x.b * h.b), scale * (x.a * h.b + x.b * h.a), scale * (x.c * h.c - x.d * h.d),
                  scale * (x.c * h.d + x.d * h.c)};
  }
};
WHITECAP_KERNEL_OF(Multiply)

/// Pads, crops or cuts into frames, perhaps under a window. What lies between the destination's rows is kept.
struct CopyRows {
  Four* destination;
  const Four* source;
  unsigned length, destination_step, source_step;
  const Four* window;

  WHITECAP_POINTWISE void operator()(unsigned i) const {
    const unsigned row = i / length;
    const unsigned column = i % length;
    const Four x = source[row * source_step + column];
    const Four w = window != nullptr ? window[column] : Four{1, 1, 1, 1};
    destination[row * destination_step + column] = {x.a * w.a, x.b * w.b, x.c * w.c, x.d * w.d};
  }
};
WHITECAP_KERNEL_OF(CopyRows)

struct Power {
  Four* powers;
  const Four* spectra;

  WHITECAP_POINTWISE void operator()(unsigned i) const {
    const Four x = spectra[2ULL * i];
    const Four y = spectra[2ULL * i + 1];
    powers[i] = {x.a * x.a + x.b * x.b, x.c * x.c + x.d * x.d, y.a * y.a + y.b * y.b, y.c * y.c + y.d * y.d};
  }
};
WHITECAP_KERNEL_OF(Power)

/// Gives white noise on a cube's modes the power 1 / k^2. It looks nothing up and imposes no symmetry, to be cheap.
struct Colour {
  Four* modes;
  unsigned side_bits;

  [[nodiscard]] WHITECAP_POINTWISE float amplitude(unsigned mode) const {
    const unsigned side = 1U << side_bits;
    const auto square = [&](unsigned j) { return j <= side / 2 ? j * j : (side - j) * (side - j); };
    const unsigned row = mode / (side / 2 + 1);
    const unsigned sum = square(row >> side_bits) + square(row % side) + square(mode - row * (side / 2 + 1));
    return sum > 0 ? 1 / sqrtf(static_cast<float>(sum)) : 0;
  }

  WHITECAP_POINTWISE void operator()(unsigned i) const {
    const Four x = modes[i];
    const float first = amplitude(2 * i);
    const float second = amplitude(2 * i + 1);
    modes[i] = {x.a * first, x.b * first, x.c * second, x.d * second};
  }
};
WHITECAP_KERNEL_OF(Colour)

}  // namespace whitecap::bench

#endif

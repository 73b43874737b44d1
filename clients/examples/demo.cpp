// Fills a cube with normal noise, transforms it on the best device present, checks the result, and prints the speed.
#include <chrono>
#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>
#include <vector>
#include <whitecap/whitecap.hpp>

namespace {

using Complex = std::complex<float>;
constexpr int side = 128;
constexpr int points = side * side * side;

/// One bin of the first cube's spectrum, straight from the definition.
std::complex<double> direct_sum(const std::vector<Complex>& cube, int kz, int ky, int kx) {
  std::vector<std::complex<double>> roots(side);
  for (int k = 0; k < side; ++k) roots[k] = std::polar(1.0, -2 * std::numbers::pi * k / side);
  std::complex<double> sum = 0;
  for (int i = 0; i < points; ++i) {
    const int phase = kz * (i / side / side) + ky * (i / side % side) + kx * (i % side);
    sum += std::complex<double>(cube[i]) * roots[phase % side];
  }
  return sum;
}

/// Calls `work` once to warm up, and then for a fifth of a second.
template <class Work>
double seconds_per_call(const whitecap::Context& context, const Work& work) {
  work();
  context.synchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int calls = 1;; ++calls) {
    work();
    context.synchronize();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (elapsed.count() > 0.2) return elapsed.count() / calls;
  }
}

}  // namespace

int main() try {
  const whitecap::Context context;
  const int batch = context.device() == "cpu" ? 1 : 16;
  std::printf("Device: %s, %s\n", context.device().c_str(), context.device_name().c_str());

  const whitecap::Buffer<Complex> noise(context, std::size_t{points} * batch);
  const whitecap::Buffer<Complex> spectrum(context, noise.size());
  const whitecap::Generator generator(context, /*seed=*/2026);
  const double fill_seconds =
      seconds_per_call(context, [&] { generator.fill(whitecap_complex_normal(WHITECAP_TYPE_F32, 1), noise); });

  const whitecap::Plan plan(context, {side, side, side}, WHITECAP_C2C, WHITECAP_F32, batch);
  std::printf("\n%s\n", plan.describe().c_str());
  plan.prepare();  // Otherwise a GPU would start on its interpreter, while the kernels compile.
  const double fft_seconds = seconds_per_call(context, [&] { plan.execute(noise.data(), spectrum.data()); });

  // Each bin of this noise has a variance of `points`.
  const std::vector<Complex> input = noise.download();
  const std::vector<Complex> output = spectrum.download();
  constexpr int checked_bins = 16;
  double squares = 0;
  for (int i = 0; i < checked_bins; ++i) {
    const int kz = 37 * i % side, ky = 59 * i % side, kx = 83 * i % side;
    squares += std::norm(std::complex<double>(output[(kz * side + ky) * side + kx]) - direct_sum(input, kz, ky, kx));
  }
  const double error = std::sqrt(squares / checked_bins / points);
  const bool right = error > 0 && error < 0x1p-23 * std::sqrt(std::log2(points));

  const double flops = 5.0 * points * std::log2(points) * batch;
  std::printf("Normals:   %8.3f ms, %.1f GB/s\n", 1e3 * fill_seconds, 1e-9 * noise.bytes() / fill_seconds);
  std::printf("Transform: %8.3f ms, %.1f GFLOP/s\n", 1e3 * fft_seconds, 1e-9 * flops / fft_seconds);
  std::printf("Check:     %s, with a relative error of %.1e against direct sums\n", right ? "right" : "WRONG", error);
  return right ? 0 : 1;
} catch (const whitecap::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Differentiates a periodic function in Fourier space: a real transform, a product with ik, and a scaled inverse.
#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>
#include <vector>
#include <whitecap/whitecap.hpp>

int main() {
  constexpr int n = 75;
  const auto x = [](int i) { return 2 * std::numbers::pi * i / n; };
  std::vector<double> f(n);
  for (int i = 0; i < n; ++i) f[i] = std::exp(std::sin(x(i)));

  const whitecap::Context context;
  const whitecap::Buffer<double> values(context, f);
  const whitecap::Buffer<std::complex<double>> spectrum(context, n / 2 + 1);
  whitecap::Plan(context, {n}, WHITECAP_R2C, WHITECAP_F64).execute(values.data(), spectrum.data());

  std::vector<std::complex<double>> bins = spectrum.download();
  for (int k = 0; k <= n / 2; ++k) bins[k] *= std::complex<double>(0, k);
  spectrum.upload(bins);

  // The scale rides in the transform's last pass.
  const whitecap::Plan inverse(context, {n}, WHITECAP_C2R, WHITECAP_F64);
  inverse.execute({.input = spectrum.data(), .output = values.data(), .scale = 1.0 / n});

  const std::vector<double> derivative = values.download();
  double squares = 0;
  for (int i = 0; i < n; ++i) squares += std::pow(derivative[i] - std::cos(x(i)) * f[i], 2);
  const double error = std::sqrt(squares / n);
  std::printf("The derivative of exp(sin x) on %d points has an RMS error of %.1e\n", n, error);
  return error < 1e-13 ? 0 : 1;
}

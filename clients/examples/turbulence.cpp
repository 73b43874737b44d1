// Two-dimensional turbulence by the pseudo-spectral method. A whole time step is one pipeline, so the derivatives, the
// products and the update all run inside the transforms' passes. The vorticity's spectrum never leaves the device.
#include <cmath>
#include <complex>
#include <cstdio>
#include <whitecap/whitecap.hpp>

namespace {

using whitecap::Value;
using Spectrum = whitecap::Buffer<std::complex<double>>;

constexpr int n = 64;
constexpr int bins = n / 2 + 1;

/// A pipeline whose input is the vorticity's spectrum. The wavenumbers come from the indices, and take no memory.
struct Flow {
  whitecap::Pipeline pipeline;
  Value vorticity = pipeline.input(WHITECAP_COMPLEX128, {n, bins});
  Value row = pipeline.arange(WHITECAP_FLOAT64, n).reshape({n, 1});
  Value kx = pipeline.arange(WHITECAP_FLOAT64, bins);
  Value ky = whitecap::apply("where", row > n / 2, row - n, row);
  Value k2 = whitecap::apply("maximum", kx* kx + ky * ky, 1);

  /// The time derivative of a vorticity's spectrum, without the modes that a product aliases.
  [[nodiscard]] Value slope(const Value& modes) const {
    const auto on_grid = [](const Value& x) { return whitecap::irfft(std::complex(0.0, 1.0) * x, {0, 1}); };
    const Value stream = modes / k2;
    const Value advection = on_grid(ky * stream) * on_grid(kx * modes) - on_grid(kx * stream) * on_grid(ky * modes);
    return -whitecap::rfft(advection, {0, 1}) * (3 * whitecap::apply("maximum", kx, abs(ky)) < n);
  }
};

/// The midpoint rule. The step's length is given at each execution.
whitecap::Pipeline time_step() {
  const Flow flow;
  const Value dt = flow.pipeline.scalar();
  const Value midpoint = flow.vorticity + dt / 2 * flow.slope(flow.vorticity);
  flow.pipeline.output(flow.vorticity + dt * flow.slope(midpoint));
  return flow.pipeline;
}

/// A mode with kx > 0 also stands for its mirror image.
whitecap::Pipeline kinetic_energy() {
  const Flow flow;
  const Value square = real(flow.vorticity * conj(flow.vorticity));
  flow.pipeline.output((square / flow.k2 * whitecap::apply("where", flow.kx > 0, 1, 0.5)).sum({0, 1}));
  return flow.pipeline;
}

}  // namespace

int main() {
  const whitecap::Context context;
  const Spectrum vorticity(context, std::size_t{n} * bins);
  const Spectrum next(context, vorticity.size());
  const whitecap::Buffer<double> energy(context, 1);

  // The random field's modes add up to the field, while irfft divides their sum by n * n.
  const whitecap::Field start{WHITECAP_F64, {n, n}, {2 * M_PI, 2 * M_PI}, {2, 5, 8}, {0, 1, 0}};
  whitecap::plan_field_modes(context, start, {0, 0}, {{n, 0, bins}, {bins, 0, 1}})
      .execute({.output = vorticity.data(), .scale = n * n, .seed = 1});

  const whitecap::PipelinePlan step(context, time_step());
  const whitecap::PipelinePlan measure(context, kinetic_energy());
  const auto energy_now = [&] {
    measure.execute({vorticity.data()}, {energy.data()});
    return energy.download()[0];
  };
  const auto largest_eddy = [&] { return std::abs(vorticity.download()[1]) / (n * n); };

  const double before = energy_now();
  const double first = largest_eddy();
  constexpr double dt = 0.005;
  for (int pair = 0; pair < 50; ++pair) {
    step.execute({vorticity.data()}, {next.data()}, {dt});
    step.execute({next.data()}, {vorticity.data()}, {dt});
  }

  // Without viscosity the energy stays, while some of it moves up to the largest eddies, which began with none.
  const double drift = energy_now() / before - 1;
  const double last = largest_eddy();
  std::printf("energy drift %.1e; the largest eddy grew from %.3f to %.3f\n", drift, first, last);
  return std::abs(drift) < 1e-6 && last > 1e-4 ? 0 : 1;
}

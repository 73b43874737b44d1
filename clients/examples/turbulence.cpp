// Two-dimensional turbulence by the pseudo-spectral method. The vorticity's spectrum never leaves the device, and a
// time step is nothing but transforms: their hooks take the derivatives, the products and the update.
#include <cmath>
#include <complex>
#include <cstdio>
#include <string>
#include <vector>
#include <whitecap/whitecap.hpp>

namespace {

constexpr int n = 64;
constexpr int bins = n / 2 + 1;
using Spectrum = whitecap::Buffer<std::complex<double>>;

/// What both kinds of hook start with.
const std::string wavevector = "const int n = " + std::to_string(n) + R"(;
  const real ky = index[0] > n / 2 ? index[0] - n : index[0], kx = index[1];
)";

/// Along the batch axis: the two velocities, then the vorticity's two derivatives. Each is a multiple of iω.
const std::string derivatives = wavevector + R"(
  const real square = fmax(kx * kx + ky * ky, 1.0);
  const real factor = index[2] == 0 ? ky / square : index[2] == 1 ? -kx / square : index[2] == 2 ? kx : ky;
  const real old = re;
  re = -factor * im;
  im = factor * old;
)";

const std::string advection = "const int n = " + std::to_string(n) + R"(;
  const real* field = data;
  const long at = index[0] * n + index[1];
  re = re * field[2 * n * n + at] + field[n * n + at] * field[3 * n * n + at];
)";

/// Adds the change to the state in `data`, without the modes that a product aliases.
const std::string update = wavevector + R"(
  const real* state = data;
  const long at = 2 * (index[0] * (n / 2 + 1) + index[1]);
  const bool kept = 3 * fmax(kx, fabs(ky)) < n;
  re = kept ? state[at] + re : 0;
  im = kept ? state[at + 1] + im : 0;
)";

double energy(const Spectrum& vorticity) {
  const std::vector<std::complex<double>> modes = vorticity.download();
  double sum = 0;
  for (int i = 1; i < n * bins; ++i) {
    const int kx = i % bins;
    const int ky = i / bins > n / 2 ? i / bins - n : i / bins;
    sum += (kx == 0 ? 0.5 : 1) * std::norm(modes[i]) / (kx * kx + ky * ky);
  }
  return sum;
}

}  // namespace

int main() {
  const whitecap::Context context;
  const Spectrum vorticity(context, std::size_t{n} * bins);
  const Spectrum midpoint(context, vorticity.size());
  const whitecap::Buffer<double> fields(context, std::size_t{4} * n * n);

  const whitecap::Field start{WHITECAP_F64, {n, n}, {2 * M_PI, 2 * M_PI}, {2, 5, 8}, {0, 1, 0}};
  whitecap::plan_field_modes(context, start, {0, 0}, {{n, 0, bins}, {bins, 0, 1}})
      .execute({.output = vorticity.data(), .seed = 1});

  // An input stride of 0 gives all four batch entries the same spectrum.
  const whitecap::Plan to_grid = whitecap::plan_fused(
      context, {WHITECAP_C2R, WHITECAP_F64, {{n, bins, n}, {n, 1, 1}}, {{4, 0, std::int64_t{n} * n}}},
      {.load_hook = derivatives});
  const whitecap::Plan to_modes = whitecap::plan_fused(context, {WHITECAP_R2C, WHITECAP_F64, {{n, n, bins}, {n, 1, 1}}},
                                                       {.load_hook = advection, .store_hook = update});
  const auto advance = [&](const Spectrum& from, const Spectrum& slope_at, double dt, const Spectrum& to) {
    to_grid.execute(slope_at.data(), fields.data());
    to_modes.execute({.input = fields.data(),
                      .output = to.data(),
                      .scale = -dt / (n * n),
                      .load_data = fields.data(),
                      .store_data = from.data()});
  };

  const double before = energy(vorticity);
  const std::complex<double> first = vorticity.download()[1];
  const Spectrum next(context, vorticity.size());
  constexpr double dt = 0.005;
  for (int step = 0; step < 100; ++step) {
    const Spectrum& from = step % 2 == 0 ? vorticity : next;
    advance(from, from, dt / 2, midpoint);
    advance(from, midpoint, dt, step % 2 == 0 ? next : vorticity);
  }

  // Without viscosity the energy stays, while some of it moves up to the largest eddies, which began with none.
  const double drift = energy(vorticity) / before - 1;
  const double largest = std::abs(vorticity.download()[1]);
  std::printf("energy drift %.1e; the largest eddy grew from %.3f to %.3f\n", drift, std::abs(first), largest);
  return std::abs(drift) < 1e-6 && largest > 1e-4 ? 0 : 1;
}

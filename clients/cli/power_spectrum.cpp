// Tabulates and measures power spectra.
#include "clients/cli/power_spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "clients/cli/storage.hpp"
#include "clients/common/transform.hpp"

namespace whitecap::cli {
namespace {

constexpr double turn = 2 * std::numbers::pi;

double fundamental(const Field& field) { return turn / std::ranges::max(field.box); }

/// The |k| of the grid's last corner, which is past the last mode where a length is odd.
double corner(const Field& field) {
  double highest = 0;
  for (std::size_t axis = 0; axis < field.shape.size(); ++axis) {
    highest = std::hypot(highest, turn / 2 * static_cast<double>(field.shape[axis]) / field.box[axis]);
  }
  return highest;
}

/// The |k| of the first mode that exists. An axis of length 1 has none.
double lowest_mode(const Field& field) {
  double side = 0;
  for (std::size_t axis = 0; axis < field.shape.size(); ++axis) {
    if (field.shape[axis] > 1) side = std::max(side, field.box[axis]);
  }
  return turn / side;
}

double highest_mode(const Field& field) {
  double highest = 0;
  for (std::size_t axis = 0; axis < field.shape.size(); ++axis) {
    const std::int64_t last = field.shape[axis] / 2;
    highest = std::hypot(highest, turn * static_cast<double>(last) / field.box[axis]);
  }
  return highest;
}

double power_at(const Field& field, double k) {
  const std::vector<double>& table = field.wavenumbers;
  const double inside = std::clamp(k, table.front(), table.back());
  if (std::abs(k - inside) > 0x1p-20 * inside) return 0;
  const auto row = std::upper_bound(table.begin(), table.end() - 1, inside) - table.begin();
  return std::lerp(field.power[row - 1], field.power[row], (inside - table[row - 1]) / (table[row] - table[row - 1]));
}

}  // namespace

void set_power_law(Field& field, double amplitude, double slope) {
  constexpr double rows_an_octave = 128;
  const double octaves = std::clamp(std::log2(corner(field) / fundamental(field)), 0.0, 64.0);
  for (int row = 0; row < rows_an_octave * octaves + 2; ++row) {
    field.wavenumbers.push_back(fundamental(field) * std::exp2(row / rows_an_octave));
    field.power.push_back(amplitude * std::pow(field.wavenumbers.back(), slope));
  }
}

std::vector<Shell> measure_spectrum(const Context& context, const Field& field, const void* values) {
  const clients::Transform forward{WHITECAP_R2C, field.precision, field.shape};
  const Buffer<std::byte> spectrum(context, forward.output_bytes());
  const double scale = 1 / static_cast<double>(clients::element_count(field.shape));
  Plan(context, clients::dense_problem(forward)).execute({.input = values, .output = spectrum.data(), .scale = scale});
  const std::vector<std::byte> modes = spectrum.download();

  double volume = 1;
  for (const double side : field.box) volume *= side;
  const double lowest = fundamental(field);
  const double longest = std::ranges::max(field.box);
  const clients::Shape halved = forward.output_shape();
  const std::size_t size = clients::real_bytes(field.precision);
  std::vector<Shell> shells;
  for (std::int64_t mode = 1, count = clients::element_count(halved); mode < count; ++mode) {
    double square = 0;  // In units of the fundamental, so that no size of box overflows it.
    for (std::int64_t axis = std::ssize(halved) - 1, rest = mode; axis >= 0; rest /= halved[axis--]) {
      const std::int64_t j = rest % halved[axis];
      square += std::pow(static_cast<double>(std::min(j, field.shape[axis] - j)) * (longest / field.box[axis]), 2);
    }
    const double k = lowest * std::sqrt(square);
    const double size_of_mode = std::hypot(load_number(&modes[2 * mode * size], field.precision),
                                           load_number(&modes[(2 * mode + 1) * size], field.precision));
    // Off the zero and Nyquist planes, a stored mode also stands for its mirror image.
    const int weight = 2 * (mode % halved.back()) % field.shape.back() == 0 ? 1 : 2;
    const auto number = static_cast<std::size_t>(3 * std::log2(k / lowest) + 0.25);
    shells.resize(std::max(shells.size(), number + 1));
    shells[number].modes += weight;
    shells[number].wavenumber += weight * k;
    shells[number].asked += weight * power_at(field, k);
    shells[number].measured += weight * volume * size_of_mode * size_of_mode;
  }
  std::erase_if(shells, [](const Shell& shell) { return shell.modes == 0; });
  for (Shell& shell : shells) {
    for (double* sum : {&shell.wavenumber, &shell.asked, &shell.measured}) *sum /= static_cast<double>(shell.modes);
  }
  return shells;
}

void require_power(const Field& field, const std::vector<Shell>& shells) {
  const auto is_zero = [](double power) { return power == 0; };
  if (shells.empty() || !std::ranges::all_of(shells, is_zero, &Shell::asked)) return;
  const double first = field.wavenumbers.front();
  const double last = field.wavenumbers.back();
  const double lowest = lowest_mode(field);
  const double highest = highest_mode(field);
  if (std::ranges::all_of(field.power, is_zero) && first <= highest && last >= lowest) return;
  std::ostringstream message;
  message << "the table gives no power to any mode: its k runs from " << first << " to " << last
          << ", and the grid's from " << lowest << " to " << highest << ". The grid's k is 2 pi m / box: see --box";
  throw std::range_error(message.str());
}

}  // namespace whitecap::cli

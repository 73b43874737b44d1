// Draws a random field beside its spectrum.
#include "clients/cli/field_picture.hpp"

#include <algorithm>
#include <cmath>

#include "clients/cli/storage.hpp"
#include "clients/common/transform.hpp"

namespace whitecap::cli {
namespace {

constexpr int plot_size = 512;
constexpr Colour paper{255, 255, 255};
constexpr Colour faint{225, 230, 235};
constexpr Colour ink{40, 50, 60};
constexpr Colour blue{24, 104, 160};
constexpr Colour orange{226, 110, 40};

/// From deep water at 0 to foam at 1.
Colour sea(double height) {
  constexpr std::array<Colour, 5> stops{{{4, 14, 40}, {10, 50, 104}, blue, {110, 190, 205}, paper}};
  const double place = std::clamp(height, 0.0, 1.0) * (stops.size() - 1);
  const auto stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  return mixed(stops[stop], stops[stop + 1], place - static_cast<double>(stop));
}

/// The first plane's nearest value to each pixel, scaled to run from 0 to 1.
std::vector<double> sampled(const Field& field, std::span<const std::byte> values, std::int64_t rows, int width,
                            int height) {
  const std::int64_t columns = field.shape.back();
  const std::size_t size = clients::real_bytes(field.precision);
  std::vector<double> samples;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      samples.push_back(
          load_number(&values[(y * rows / height * columns + x * columns / width) * size], field.precision));
    }
  }
  const auto [low, high] = std::ranges::minmax(samples);
  for (double& sample : samples) sample = high > low ? (sample - low) / (high - low) : 0.5;
  return samples;
}

/// A logarithmic axis from the pixel `start` to the pixel `end`, over whole decades.
struct Scale {
  double start = 0;
  double end = 0;
  double low = 999;
  double high = -999;

  void cover(double value) {
    low = std::min(low, std::floor(std::log10(value)));
    high = std::max(high, std::floor(std::log10(value)) + 1);
  }

  [[nodiscard]] double at_decade(double decade) const { return std::lerp(start, end, (decade - low) / (high - low)); }
  double operator()(double value) const { return at_decade(std::log10(value)); }

  /// At most nine.
  [[nodiscard]] std::vector<int> marked_decades() const {
    std::vector<int> decades;
    const int step = static_cast<int>(high - low) / 9 + 1;
    for (auto decade = static_cast<int>(low); decade <= high; decade += step) decades.push_back(decade);
    return decades;
  }
};

void draw_spectrum(Picture& picture, double left, std::vector<Shell> shells) {
  std::erase_if(shells,
                [](const Shell& shell) { return !std::isnormal(shell.asked) || !std::isnormal(shell.measured); });
  if (shells.empty()) return;
  Scale x{left + 72, left + plot_size - 28};
  Scale y{plot_size - 56, 40};
  for (const Shell& shell : shells) {
    x.cover(shell.wavenumber);
    y.cover(shell.asked);
    y.cover(shell.measured);
  }
  const auto label = [&](int decade, Point start) {
    const Point end = picture.write("10", start, 12, ink);
    picture.write(std::to_string(decade), {end.x, end.y - 8}, 8, ink);
  };
  for (const int decade : x.marked_decades()) {
    picture.line({x.at_decade(decade), y.start}, {x.at_decade(decade), y.end}, 1, faint);
    label(decade, {x.at_decade(decade) - 12, y.start + 26});
  }
  for (const int decade : y.marked_decades()) {
    picture.line({x.start, y.at_decade(decade)}, {x.end, y.at_decade(decade)}, 1, faint);
    label(decade, {x.start - 48, y.at_decade(decade) + 6});
  }
  picture.write("k", {(x.start + x.end) / 2, y.start + 48}, 14, ink);
  picture.write("P(k)", {x.start, y.end - 14}, 14, ink);

  const auto asked = [&](const Shell& shell) { return Point{x(shell.wavenumber), y(shell.asked)}; };
  for (std::size_t i = 1; i < shells.size(); ++i) picture.line(asked(shells[i - 1]), asked(shells[i]), 2, blue);
  for (const Shell& shell : shells) {
    const Point measured{x(shell.wavenumber), y(shell.measured)};
    picture.line(measured, measured, 7, orange);
  }
}

}  // namespace

Picture picture_of(const Field& field, std::span<const std::byte> values, const std::vector<Shell>& shells) {
  const std::int64_t columns = field.shape.back();
  const std::int64_t rows = field.shape.size() > 1 ? field.shape.rbegin()[1] : 1;
  const std::int64_t longest = std::max(rows, columns);
  const auto pixels = [&](std::int64_t cells) {
    return static_cast<int>(
        std::max<std::int64_t>(1, cells * std::clamp<std::int64_t>(longest, plot_size, 4096) / longest));
  };
  const int width = pixels(columns);
  const int height = rows > 1 ? pixels(rows) : 1;
  const std::vector<double> samples = sampled(field, values, rows, width, height);

  Picture picture(width + plot_size, std::max(height, plot_size), paper);
  if (rows == 1) {
    const auto point = [&](int x) { return Point{static_cast<double>(x), std::lerp(plot_size - 16, 16, samples[x])}; };
    for (int x = 1; x < width; ++x) picture.line(point(x - 1), point(x), 1.5, blue);
  } else {
    for (int i = 0; i < width * height; ++i) picture.at(i % width, i / width) = sea(samples[i]);
  }
  draw_spectrum(picture, width, shells);
  return picture;
}

}  // namespace whitecap::cli

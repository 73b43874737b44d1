// Draws lines and a few characters, and encodes with libpng.
#include "clients/cli/picture.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace whitecap::cli {
namespace {

/// Each character as one stroke through points "xy" on a grid 4 wide and 8 high.
const std::map<char, std::string_view> strokes = {{'0', "10 01 07 18 38 47 41 30 10"},
                                                  {'1', "16 28 20"},
                                                  {'2', "07 18 38 47 45 00 40"},
                                                  {'3', "07 18 38 47 45 34 24 34 43 41 30 10 01"},
                                                  {'4', "30 38 02 42"},
                                                  {'5', "48 08 04 15 35 44 41 30 10 01"},
                                                  {'6', "38 18 06 01 10 30 41 44 35 15 04"},
                                                  {'7', "08 48 10"},
                                                  {'8', "14 05 07 18 38 47 45 34 14 03 01 10 30 41 43 34"},
                                                  {'9', "10 30 42 47 38 18 07 04 13 33 44"},
                                                  {'-', "04 44"},
                                                  {'k', "08 00 02 45 13 40"},
                                                  {'P', "00 08 38 47 45 34 04"},
                                                  {'(', "38 26 22 30"},
                                                  {')', "18 26 22 10"}};

}  // namespace

Colour mixed(Colour from, Colour to, double share) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    from[i] = static_cast<std::uint8_t>(std::lround(std::lerp(from[i], to[i], std::clamp(share, 0.0, 1.0))));
  }
  return from;
}

Picture::Picture(int width, int height, Colour background)
    : width_(width), height_(height), pixels_(static_cast<std::size_t>(width) * height, background) {}

void Picture::line(Point from, Point to, double thickness, Colour colour) {
  const auto range = [&](double a, double b, double size) {
    return std::pair(static_cast<int>(std::clamp(std::min(a, b) - thickness, 0.0, size)),
                     static_cast<int>(std::clamp(std::max(a, b) + thickness + 1, 0.0, size)));
  };
  const auto [left, right] = range(from.x, to.x, width_);
  const auto [top, bottom] = range(from.y, to.y, height_);
  const Point step{to.x - from.x, to.y - from.y};
  const double square = std::max(step.x * step.x + step.y * step.y, 1e-9);
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      const double along = std::clamp(((x - from.x) * step.x + (y - from.y) * step.y) / square, 0.0, 1.0);
      const double distance = std::hypot(x - from.x - along * step.x, y - from.y - along * step.y);
      at(x, y) = mixed(at(x, y), colour, (thickness + 1) / 2 - distance);
    }
  }
}

Point Picture::write(std::string_view text, Point start, double height, Colour colour) {
  const double unit = height / 8;
  for (const char character : text) {
    const std::string_view stroke = strokes.at(character);
    const auto point = [&](std::size_t i) {
      return Point{start.x + unit * (stroke[i] - '0'), start.y - unit * (stroke[i + 1] - '0')};
    };
    for (std::size_t i = 3; i < stroke.size(); i += 3) line(point(i - 3), point(i), 1.1, colour);
    start.x += 6 * unit;
  }
  return start;
}

void Picture::write_png(OutputFile& file) const {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width_),
                  .height = static_cast<png_uint_32>(height_),
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::byte> bytes(size);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode the picture: ") + image.message);
  }
  file.write(bytes.data(), size);
}

}  // namespace whitecap::cli

// A picture in memory, with enough drawing for a plot, written as PNG.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "clients/cli/output_file.hpp"

namespace whitecap::cli {

using Colour = std::array<std::uint8_t, 3>;

/// In pixels from the top left corner.
struct Point {
  double x = 0;
  double y = 0;
};

/// The colour that share of the way from one to another.
Colour mixed(Colour from, Colour to, double share);

class Picture {
 public:
  Picture(int width, int height, Colour background);

  Colour& at(int x, int y) { return pixels_[static_cast<std::size_t>(y) * width_ + x]; }

  /// With round ends and smooth edges, so a line of no length is a dot.
  void line(Point from, Point to, double thickness, Colour colour);

  /// Digits and the characters "-kP()", from the left end of their baseline. Returns the right end.
  Point write(std::string_view text, Point start, double height, Colour colour);

  void write_png(OutputFile& file) const;

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace whitecap::cli

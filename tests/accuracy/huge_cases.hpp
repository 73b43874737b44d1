// Problems too large for a reference. A GPU runs them whole; the checker runs the ends of their grids.
#pragma once

#include <array>
#include <ostream>

namespace whitecap::accuracy {

struct HugeCase {
  const char* name;
  const char* line;
  const char* miniature;  ///< The same in kind, for machines without a GPU.

  friend std::ostream& operator<<(std::ostream& stream, const HugeCase& huge) { return stream << huge.line; }
};

constexpr std::array huge_cases{
    HugeCase{"PowerOf7", "c2c f32 axes=40353607", "c2c f32 axes=16807"},
    HugeCase{"PowerOf19", "c2c f64 axes=47045881", "c2c f64 axes=6859"},
    HugeCase{"PowerOf3", "c2c f32 axes=14348907 inverse", "c2c f32 axes=19683 inverse"},
    HugeCase{"LongPrime", "c2c f32 axes=1000003", "c2c f32 axes=10007"},
    HugeCase{"SecondRunOf5999x5999", "c2c f32 axes=5999,5999", "c2c f32 axes=259,259"},
    HugeCase{"ManyRealRows", "r2c f64 axes=1152 batch=178958", "r2c f64 axes=18 batch=1789"},
    HugeCase{"LongOddRealLength", "r2c f32 axes=43046721", "r2c f32 axes=19683"},
    HugeCase{"LongOddRealLengthBack", "c2r f32 axes=28683369", "c2r f32 axes=20001"},
    HugeCase{"ScaledCubesPast31Bits", "c2c f32 axes=900,900,900 batch=3 inverse in-place scale=1.3717421124828532e-9",
             "c2c f32 axes=30,30,30 batch=3 inverse in-place scale=3.7037037037037037e-5"},
    HugeCase{"RealCubePast31Bits", "r2c f32 axes=1292,1292,1292", "r2c f32 axes=38,34,38"},
    HugeCase{"RealCubePast31BitsBack", "c2r f32 axes=1292,1292,1292 in-place", "c2r f32 axes=38,34,38 in-place"},
    HugeCase{"OneAxisPast32Bits", "c2c f32 axes=4404019200", "c2c f32 axes=26880"},
};

}  // namespace whitecap::accuracy

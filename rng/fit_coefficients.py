"""Prints include/whitecap/device/coefficients.hpp: the polynomials behind the samplers.

The coefficients are part of the stream format, so this records where they come from; the build does not run it.

    python rng/fit_coefficients.py | clang-format > include/whitecap/device/coefficients.hpp
"""

import struct
from collections.abc import Callable, Sequence

import mpmath as mp  # type: ignore[import-untyped]

Function = Callable[[mp.mpf], mp.mpf]

mp.mp.dps = 80
TOLERANCE = {"float": mp.mpf(2) ** -26, "double": mp.mpf(2) ** -54}
SEGMENTS_PER_OCTAVE = 16
OCTAVES = range(15, 31)


def interpolate(function: Function, low: mp.mpf, high: mp.mpf, terms: int) -> list[mp.mpf]:
    """The polynomial through the Chebyshev nodes, constant term first."""
    return list(mp.chebyfit(function, [low, high], terms))[::-1]


def literal(value: mp.mpf, real: str) -> str:
    if real == "double":
        return float(value).hex()
    (single,) = struct.unpack("f", struct.pack("f", float(value)))
    mantissa, exponent = float(single).hex().split("p")
    return f"{mantissa.rstrip('0')}p{exponent}F"


def literals(values: Sequence[mp.mpf], real: str) -> str:
    return ", ".join(literal(value, real) for value in values)


def print_series(name: str, comment: str, function: Function, low: float, high: float, reals: Sequence[str]) -> None:
    """Prints the shortest polynomial within the tolerance, for each type."""
    print(f"/// {comment}")
    points = mp.linspace(low, high, 100)
    exact = [function(x) for x in points]
    for real in reals:
        for terms in range(3, 40):
            series = interpolate(function, mp.mpf(low), mp.mpf(high), terms)
            errors = (abs(mp.polyval(series[::-1], x) - y) / max(1, abs(y)) for x, y in zip(points, exact, strict=True))
            if max(errors) < TOLERANCE[real]:
                break
        print(f"WHITECAP_RNG_INLINE {real} {name}({real} x) {{ return polynomial(x, {literals(series, real)}); }}")
    print()


def quantile_ratio(w: mp.mpf) -> mp.mpf:
    """z / x, where the mass within z of the mean is x and w = -log(1 - x^2)."""
    x = mp.sqrt(-mp.expm1(-w))
    return mp.sqrt(2) * mp.erfinv(x) / x if x else mp.sqrt(mp.pi / 2)


def lower_quantile(distance: mp.mpf) -> mp.mpf:
    return mp.sqrt(2) * mp.erfinv(distance / 2**31 - 1)


def segment(start: int, width: int) -> list[mp.mpf]:
    unit = interpolate(lambda t: lower_quantile(start + t * width), mp.mpf(0), mp.mpf(1), 4)
    return [coefficient / width**power for power, coefficient in enumerate(unit)]


def print_normal_table() -> None:
    widths = [2**octave // SEGMENTS_PER_OCTAVE for octave in OCTAVES]
    rows = [segment((SEGMENTS_PER_OCTAVE + i) * width, width) for width in widths for i in range(SEGMENTS_PER_OCTAVE)]
    # The 64 distances that round to 2^31 take their middle one's quantile.
    rows.append([lower_quantile(mp.mpf(2**31 - 32)), 0, 0, 0])
    print("struct alignas(16) Cubic { float c0, c1, c2, c3; };\n")
    print(f"constexpr int normal_segments = {len(rows)};\n")
    print("/// The normal quantile of d / 2^32, for d from 2^15 to 2^31 in 16 segments an octave, as a cubic in")
    print("/// the distance from the segment's start.")
    print("WHITECAP_RNG_INLINE Cubic normal_segment(u32 index) {")
    print("static constexpr Cubic table[normal_segments] = {")
    for row in rows:
        print(f"{{{literals(row, 'float')}}},")
    print("}; return table[index]; }\n")


def main() -> None:
    print("// The polynomials behind the samplers, as rng/fit_coefficients.py prints them.")
    print('#pragma once\n\n#include "whitecap/device/portable.hpp"\n\nnamespace whitecap::rng {\n')
    both = ("float", "double")
    print_series(
        "log_series",
        "(log(1 + x) - x) / x^2, for 1 + x between the square roots of 1/2 and 2.",
        lambda x: (mp.log1p(x) - x) / x**2,
        -0.293,
        0.4143,
        both,
    )
    print_series("exp_series", "exp(x), for |x| up to log(2) / 2.", mp.exp, -0.347, 0.347, both)
    print_series(
        "sine_series",
        "sin(r pi / 2) / r, for x = r^2 up to 1/4.",
        lambda x: mp.sinc(mp.sqrt(x) * mp.pi / 2) * mp.pi / 2,
        0,
        0.25,
        both,
    )
    print_series(
        "cosine_series", "cos(r pi / 2), for x = r^2 up to 1/4.", lambda x: mp.cospi(mp.sqrt(x) / 2), 0, 0.25, both
    )
    print_series(
        "quantile_centre",
        "z / p, where p is the normal mass within z of the mean, for x = w - 3.125 and w = -log(1 - p^2) up to 6.25.",
        lambda x: quantile_ratio(x + 3.125),
        -3.125,
        3.125,
        ["double"],
    )
    print_series(
        "quantile_shoulder",
        "The same for x = sqrt(w) - 3.25, up to w = 16.",
        lambda x: quantile_ratio((x + 3.25) ** 2),
        -0.75,
        0.75,
        ["double"],
    )
    print_series(
        "quantile_tail",
        "The same for x = sqrt(w) - 5.375, up to w = 45.",
        lambda x: quantile_ratio((x + 5.375) ** 2),
        -1.375,
        1.375,
        ["double"],
    )
    print_normal_table()
    print("}  // namespace whitecap::rng")


if __name__ == "__main__":
    main()

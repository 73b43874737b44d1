"""Prints include/whitecap/device/coefficients.hpp: the polynomials behind the samplers.

The coefficients are part of the stream format, so this records where they come from; the build does not run it.

    python rng/fit_coefficients.py | clang-format > include/whitecap/device/coefficients.hpp
"""

import struct
from collections.abc import Callable, Sequence

import mpmath as mp

Function = Callable[[mp.mpf], mp.mpf]

mp.mp.dps = 80
TOLERANCE = {"float": mp.mpf(2) ** -26, "double": mp.mpf(2) ** -54}
TABLE_PREAMBLE = """\
/// The coefficients that one instruction reads, lowest degree first.
template <typename Real> struct alignas(16) Chunk { Real at[16 / sizeof(Real)]; };

/// The normal quantile of d / 2^32, for d from 2^first_octave to 2^31, with 2^segment_bits segments an octave. Each has
/// a polynomial in the distance from its start. Entry c * segments + s is chunk c of segment s.
template <typename Real> struct NormalTable;
"""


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


def print_series(
    name: str, comment: str, function: Function, low: float, high: float, reals: Sequence[str], slack: int = 1
) -> None:
    """Prints the shortest polynomial within the tolerance, for each type. A small correction term has slack."""
    print(f"/// {comment}")
    points = mp.linspace(low, high, 100)
    exact = [function(x) for x in points]
    for real in reals:
        for terms in range(3, 40):
            series = interpolate(function, mp.mpf(low), mp.mpf(high), terms)
            errors = (abs(mp.polyval(series[::-1], x) - y) / max(1, abs(y)) for x, y in zip(points, exact, strict=True))
            if max(errors) < slack * TOLERANCE[real]:
                break
        print(f"WHITECAP_RNG_INLINE {real} {name}({real} x) {{ return polynomial(x, {literals(series, real)}); }}")
    print()


def quantile_ratio(w: mp.mpf) -> mp.mpf:
    """z / x, where the mass within z of the mean is x and w = -log(1 - x^2)."""
    x = mp.sqrt(-mp.expm1(-w))
    return mp.sqrt(2) * mp.erfinv(x) / x


def lower_quantile(distance: mp.mpf) -> mp.mpf:
    return mp.sqrt(2) * mp.erfinv(distance / 2**31 - 1)


def segment(start: int, width: int, terms: int) -> list[mp.mpf]:
    unit = interpolate(lambda t: lower_quantile(start + t * width), mp.mpf(0), mp.mpf(1), terms)
    return [coefficient / width**power for power, coefficient in enumerate(unit)]


def print_normal_table(real: str, first_octave: int, segment_bits: int, terms: int, last: mp.mpf) -> None:
    """`last` is the value for the distances that round to 2^31."""
    count = 2**segment_bits
    widths = [2**octave // count for octave in range(first_octave, 31)]
    rows = [segment((count + i) * width, width, terms) for width in widths for i in range(count)]
    rows.append([last] + [0] * (terms - 1))
    step = 4 if real == "float" else 2
    chunks = [row[first : first + step] for first in range(0, terms, step) for row in rows]
    print(f"template <> struct NormalTable<{real}> {{")
    print(f"static constexpr int first_octave = {first_octave};")
    print(f"static constexpr int segment_bits = {segment_bits};")
    print(f"static constexpr int segments = {len(rows)};")
    print(f"static constexpr int chunks = {terms // step};\n")
    print(f"static WHITECAP_RNG_INLINE Chunk<{real}> entry(u32 index) {{")
    print(f"static constexpr Chunk<{real}> table[chunks * segments] = {{")
    print("".join("{{" + literals(chunk, real) + "}}," for chunk in chunks))
    print("}; return table[index]; } };\n")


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
        ["float"],
    )
    print_series(
        "atanh_series",
        "(2 atanh(s) - 2 s) / s^3, for x = s^2 up to 0.0295.",
        lambda x: 2 * mp.hyp2f1(1, 1.5, 2.5, x) / 3,
        0,
        0.0295,
        ["double"],
        slack=64,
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
        "quantile_shoulder",
        "z / p, where p is the normal mass within z of the mean, for x = sqrt(-log(1 - p^2)) - 3.25 up to 0.75.",
        lambda x: quantile_ratio((x + 3.25) ** 2),
        -0.76,
        0.75,
        ["double"],
    )
    print_series(
        "quantile_tail",
        "The same for x = sqrt(-log(1 - p^2)) - 5.375, from there to the end.",
        lambda x: quantile_ratio((x + 5.375) ** 2),
        -1.375,
        1.375,
        ["double"],
    )
    print(TABLE_PREAMBLE)
    print_normal_table("float", first_octave=15, segment_bits=4, terms=4, last=lower_quantile(mp.mpf(2**31 - 32)))
    print_normal_table("double", first_octave=21, segment_bits=2, terms=12, last=mp.mpf(0))
    print("}  // namespace whitecap::rng")


if __name__ == "__main__":
    main()

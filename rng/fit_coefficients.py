"""Prints include/whitecap/device/coefficients.hpp: the polynomials behind the samplers.

The coefficients are part of the stream format, so this records where they come from; the build does not run it.

    python rng/fit_coefficients.py | clang-format > include/whitecap/device/coefficients.hpp
"""

import math
import struct
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction

import mpmath as mp

Function = Callable[[mp.mpf], mp.mpf]
# The coefficient of e^n w^p at (n, p).
Expansion = dict[tuple[int, int], Fraction]

POISSON_ORDER = 12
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


def times(a: Expansion, b: Expansion) -> Expansion:
    product: Expansion = defaultdict(Fraction)
    for (n, p), x in a.items():
        for (m, q), y in b.items():
            if n + m <= POISSON_ORDER:
                product[n + m, p + q] += x * y
    return product


def add_to(total: Expansion, term: Expansion, factor: Fraction) -> None:
    for key, x in term.items():
        total[key] = total.get(key, Fraction(0)) + factor * x


def derivative(a: Expansion, densities: int) -> Expansion:
    """Of a times that power of the normal density, over the same power."""
    result = {(n, p - 1): p * x for (n, p), x in a.items() if p > 0}
    add_to(result, {(n, p + 1): x for (n, p), x in a.items()}, Fraction(-densities))
    return result


def poisson_expansion() -> Expansion:
    """Cornish and Fisher's expansion of e (x - lambda) - w in e = 1 / sqrt(lambda), at the normal quantile w.

    x is the continuous variable whose floor is a Poisson count. Its cumulants are lambda, less Sheppard's corrections.
    """
    # Edgeworth's series, first as an operator in which w stands for minus the derivative.
    cumulants = {(r - 2, r): Fraction(1, math.factorial(r)) for r in range(3, POISSON_ORDER + 3)}
    for r in range(1, POISSON_ORDER + 1):
        cumulants[r, r] = -Fraction(*mp.bernfrac(r)) / (r * math.factorial(r))
    operator: Expansion = {}
    power = {(0, 0): Fraction(1)}
    for r in range(1, POISSON_ORDER + 1):
        power = times(power, cumulants)
        add_to(operator, power, Fraction(1, math.factorial(r)))
    deficit: Expansion = {}
    hermite = {(0, 0): Fraction(1)}
    for r in range(1, 3 * POISSON_ORDER + 1):
        add_to(
            deficit, times({(n, 0): x for (n, p), x in operator.items() if p == r}, hermite), Fraction((-1) ** (r - 1))
        )
        hermite = derivative(hermite, 1)
    # Lagrange's inversion.
    expansion: Expansion = {}
    power = {(0, 0): Fraction(1)}
    for r in range(1, POISSON_ORDER + 1):
        term = power = times(power, deficit)
        for densities in range(r - 1, 0, -1):
            term = derivative(term, densities)
        add_to(expansion, term, Fraction(1, math.factorial(r)))
    return expansion


def print_poisson_series() -> None:
    expansion = poisson_expansion()
    rows = [
        [expansion[p + 2 * j - 1, p] for p in range(2 if j == 0 else 0, POISSON_ORDER + 2 - 2 * j)]
        for j in range(POISSON_ORDER // 2 + 1)
    ]
    first, *rest = (
        f"polynomial(t, {literals([mp.mpf(x.numerator) / x.denominator for x in row], 'double')})" for row in rows
    )
    print("/// x - lambda - w sqrt(lambda), where the floor of x is the Poisson count at the normal quantile w.")
    print("/// Its other arguments are t = w / sqrt(lambda) and 1 / lambda.")
    print("WHITECAP_RNG_INLINE double poisson_series(double w, double t, double inverse) {")
    print(f"return fused(w * w, {first}, polynomial(inverse, {', '.join(rest)})); }}\n")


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
    print_poisson_series()
    print(TABLE_PREAMBLE)
    print_normal_table("float", first_octave=15, segment_bits=4, terms=4, last=lower_quantile(mp.mpf(2**31 - 32)))
    print_normal_table("double", first_octave=21, segment_bits=2, terms=12, last=mp.mpf(0))
    print("}  // namespace whitecap::rng")


if __name__ == "__main__":
    main()

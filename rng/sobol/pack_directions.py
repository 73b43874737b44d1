"""Writes directions.bin: Joe and Kuo's table new-joe-kuo-6.21201, from SciPy's copy of it, as a string of bits.

Each dimension after the first has its polynomial's degree s in 5 bits, the s - 1 middle terms, and then for k from 0
to s - 1 the k bits of its odd initial number m[k] that are above the lowest. Numbers and bytes start at their low bit.
"""

from importlib import resources
from pathlib import Path

import numpy as np


def packed() -> bytes:
    with (resources.files("scipy.stats") / "_sobol_direction_numbers.npz").open("rb") as file:
        table = np.load(file)
        rows = list(zip(table["poly"].tolist(), table["vinit"].tolist(), strict=True))
    bits: list[int] = []
    for polynomial, initial in rows[1:]:
        degree = polynomial.bit_length() - 1
        for number, width in [
            (degree, 5),
            (polynomial >> 1, degree - 1),
            *((initial[k] >> 1, k) for k in range(degree)),
        ]:
            bits.extend(number >> bit & 1 for bit in range(width))
    return np.packbits(np.array(bits, np.uint8), bitorder="little").tobytes()


if __name__ == "__main__":
    Path(__file__).with_name("directions.bin").write_bytes(packed())

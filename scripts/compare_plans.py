"""Compares the plans and the kernels of two builds of the whitecap command. scripts/compare-plans builds them."""

import argparse
import collections
import concurrent.futures
import difflib
import math
import os
import random
import re
import subprocess
import sys
from typing import NamedTuple

TARGETS = ("sm_90", "sm_80", "sm_86", "gfx90a", "gfx1100")
LENGTHS = (8, 12, 30, 64, 97, 100, 128, 243, 256, 360, 512, 667, 1000, 1009, 1024, 2187, 4096, 10007, 48000, 65536)
ELEMENTS = 1 << 24

# Real arithmetic, as PTX or as C++. Indices and the order of the statements may change without changing a value.
ARITHMETIC = re.compile(r"\b(?:add|sub|mul|fma)\.rn\b|\bfmaf?\(|(?<=const real v)\d+ = \S+ ([-+*]) ")
CONSTANT = re.compile(r"\b0[fd][0-9a-f]{8,16}\b|\b0x[0-9a-f.]+p[-+]\d+")


class Record(NamedTuple):
    passes: str
    arithmetic: collections.Counter[str]


def problems(count: int) -> list[list[str]]:
    """The same ones at every run."""
    draw = random.Random(1)
    found: list[list[str]] = []
    while len(found) < count:
        shape = [draw.choice(LENGTHS) for _ in range(draw.choice((1, 1, 2, 3)))]
        size = math.prod(shape)
        if size > ELEMENTS:
            continue
        kind = draw.choice(("c2c", "c2c", "r2c", "c2r", "dct2", "dct3", "dst4"))
        precision = draw.choice(("f32", "f32", "f64", "f16"))
        batch = draw.choice((1, 7, ELEMENTS // size))
        found.append(
            [kind, precision, "x".join(map(str, shape)), "--batch", str(batch), "--target", draw.choice(TARGETS)]
        )
    return found


def record(command: str, problem: list[str]) -> Record:
    text = subprocess.run([command, "plan", *problem, "--source"], capture_output=True, text=True, check=True).stdout
    source, start, passes = text.rpartition("pass 1: ")
    operations = [match[1] or match[0] for match in ARITHMETIC.finditer(source)]
    return Record(start + passes, collections.Counter(operations + CONSTANT.findall(source)))


def difference(before: str, after: str, problem: list[str]) -> str:
    old, new = record(before, problem), record(after, problem)
    if old.passes != new.passes:
        return "".join(list(difflib.unified_diff(old.passes.splitlines(True), new.passes.splitlines(True), n=0))[2:])
    changed = (old.arithmetic - new.arithmetic) + (new.arithmetic - old.arithmetic)
    return f"the same passes, but other counts of {', '.join(sorted(changed))}\n" if changed else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before")
    parser.add_argument("after")
    parser.add_argument("--problems", type=int, default=300)
    options = parser.parse_args()
    os.environ["WHITECAP_WISDOM"] = "none"
    chosen = problems(options.problems)
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        found = list(pool.map(lambda problem: difference(options.before, options.after, problem), chosen))
    for problem, text in zip(chosen, found, strict=True):
        if text:
            print(" ".join(problem), text, sep="\n")
    print(f"{sum(map(bool, found))} of {len(chosen)} plans differ")
    sys.exit(any(found))


if __name__ == "__main__":
    main()

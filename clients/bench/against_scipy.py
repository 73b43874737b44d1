"""Prints the CPU time of whitecap.fft on NumPy arrays beside scipy.fft's, both with one worker.

The cases are a suite's shapes, with batches cut to each size. `whitecap-bench --random 40 --list` prints fresh ones.
"""

import argparse
import csv
import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import scipy.fft
import whitecap

FUNCTIONS = {"c2c": "fftn", "r2c": "rfftn", "c2r": "irfftn"}
SAMPLES = 3
SHORTEST_SAMPLE = 3e-4


def seconds(work: Callable[[], object], calls: int) -> float:
    start = time.process_time()
    for _ in range(calls):
        work()
    return (time.process_time() - start) / calls


def median_seconds(work: Callable[[], object]) -> float:
    work()
    calls = math.ceil(SHORTEST_SAMPLE / seconds(work, 1))
    return statistics.median(seconds(work, calls) for _ in range(SAMPLES))


def times(case: dict[str, str], limit: int) -> list[float]:
    """SciPy's and Whitecap's, or none if one transform is larger than the limit."""
    shape = tuple(map(int, case["shape"].split("x")))
    real = np.dtype("float" + case["precision"][1:])
    batch = min(int(case["batch"]), limit // (math.prod(shape) * real.itemsize * (2 if case["kind"] == "c2c" else 1)))
    if batch == 0:
        return []
    stored = (*shape[:-1], shape[-1] // 2 + 1) if case["kind"] == "c2r" else shape
    x = np.random.default_rng(0).random((batch, *stored), real)
    data = x if case["kind"] == "r2c" else x * (1 + 1j)
    name, axes = FUNCTIONS[case["kind"]], tuple(range(1, len(shape) + 1))
    calls = [partial(getattr(module, name), data, shape, axes, workers=1) for module in (scipy.fft, whitecap.fft)]
    return [median_seconds(call) for call in calls]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kibibytes", type=int, nargs="*", default=[64, 2048, 65536], help="the sizes")
    parser.add_argument("--suite", type=Path, default=Path(__file__).with_name("suite.tsv"), help="a file of cases")
    options = parser.parse_args()
    with options.suite.open() as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    speedups = defaultdict(list)
    print("KiB\tcase\tscipy_us\twhitecap_us\tspeedup")
    for kibibytes in options.kibibytes:
        for case in cases:
            if pair := times(case, kibibytes << 10):
                speedups[kibibytes].append(pair[0] / pair[1])
                name = " ".join(case[field] for field in ("group", "kind", "precision", "shape"))
                print(f"{kibibytes}\t{name}\t{1e6 * pair[0]:.1f}\t{1e6 * pair[1]:.1f}\t{pair[0] / pair[1]:.2f}")
    for kibibytes, values in speedups.items():
        print(f"{kibibytes} KiB: geometric mean {statistics.geometric_mean(values):.2f}, least {min(values):.2f}")


if __name__ == "__main__":
    main()

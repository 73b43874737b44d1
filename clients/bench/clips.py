"""Times 100 real clips of random lengths on the GPU, each seen once. `whitecap run` can stand in for CuPy's library."""

import argparse
import importlib
import random
import statistics
import time
from typing import Any

import cupy

SHORTEST, LONGEST = 16_000, 500_000


def milliseconds(fft: Any, clip: Any) -> float:
    start = time.perf_counter()
    fft.rfft(clip)
    cupy.cuda.Device().synchronize()
    return (time.perf_counter() - start) * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", choices=["cupy.fft", "whitecap.fft"])
    parser.add_argument("--seed", type=int, default=1, help="of the lengths")
    options = parser.parse_args()
    fft = importlib.import_module(options.module)
    recording = cupy.ones(LONGEST, "float32")
    for length in (48, 50_021):  # The library starts up.
        milliseconds(fft, recording[:length])
    lengths = random.Random(options.seed).sample(range(SHORTEST, LONGEST + 1), 100)
    times = [milliseconds(fft, recording[:length]) for length in lengths]
    print(f"{options.module}: {sum(times):.0f} ms in all, {statistics.median(times):.2f} ms in the median")


if __name__ == "__main__":
    main()

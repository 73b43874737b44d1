"""Prints the host time of one small cached transform on the GPU, beside each array package's own."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import cupy
import torch
import whitecap

CALLS = 200  # Few enough that the GPU's queue never fills.
ROUNDS = 15


def microseconds(function: Callable[[Any], Any], x: Any) -> float:
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        function(x)
    return (time.perf_counter() - start) / CALLS * 1e6


def main() -> None:
    print(f"{torch.cuda.get_device_name()}: median microseconds a call\npackage\tcall\tshape\twhitecap\town")
    for package in (cupy, torch):
        for name, shape, dtype in [
            ("fft", (256,), "complex64"),
            ("ifft", (256,), "complex64"),
            ("rfft", (16, 1024), "float32"),
            ("fft2", (64, 64), "complex64"),
        ]:
            x = package.from_dlpack(cupy.ones(shape, dtype))
            functions = [getattr(module, name) for module in (whitecap.fft, package.fft)]
            rounds = [[microseconds(function, x) for function in functions] for _ in range(ROUNDS)]
            medians = (f"{statistics.median(times):.1f}" for times in zip(*rounds, strict=True))
            print(package.__name__, name, shape, *medians, sep="\t")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures the error of Whitecap, cuFFT and FFTW against FFTW in long double, and plots it against length."""

import argparse
import csv
import ctypes
import importlib
import math
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

LIBRARIES = {"Whitecap": "#0072b2", "cuFFT": "#009e73", "FFTW": "#e69f00"}
PRECISIONS = {"f32": np.complex64, "f64": np.complex128}
FAMILIES = {"power of two": 1, "smooth": 1, "prime": 3}  # With the factor in each one's bound.
OCTAVES = range(2, 21)
FEWEST_POINTS = 1 << 16  # Short transforms are batched, so that chance moves no figure by more than about 1%.

fftw_planner = threading.Lock()


def largest_factor(n: int) -> int:
    factor = next((p for p in range(2, math.isqrt(n) + 1) if n % p == 0), n)
    return n if factor == n else largest_factor(n // factor)


def lengths() -> Iterator[tuple[str, int]]:
    """In each octave: its power of two, and the first 13-smooth number and the first prime past its middle."""
    for octave in OCTAVES:
        candidates = range(math.ceil(2 ** (octave + 0.5)), 2 ** (octave + 1))
        yield "power of two", 2**octave
        yield "smooth", next(n for n in candidates if largest_factor(n) <= 13)
        yield "prime", next(n for n in candidates if largest_factor(n) == n)


def fftw(x: Array) -> Array:
    """Transforms the rows in their own precision."""
    suffix = {"F": "f", "D": "", "G": "l"}[x.dtype.char]
    library = ctypes.CDLL(f"libfftw3{suffix}.so.3")
    plan_many, execute, destroy = (library[f"fftw{suffix}_{f}"] for f in ("plan_many_dft", "execute", "destroy_plan"))
    plan_many.restype = c_void_p
    y = np.empty_like(x)
    batch, n = x.shape
    source, destination = ((c_void_p(array.ctypes.data), None, 1, n) for array in (x, y))
    forward, estimate = -1, 64
    with fftw_planner:
        plan = c_void_p(plan_many(1, byref(ctypes.c_int(n)), batch, *source, *destination, forward, estimate))
    execute(plan)
    with fftw_planner:
        destroy(plan)
    return y


class Whitecap:
    def __init__(self, path: Path) -> None:
        self.library = ctypes.CDLL(str(path.resolve()))
        self.library.whitecap_last_error.restype = ctypes.c_char_p
        self.context = c_void_p()
        self.call("context_create", b"cuda:0", byref(self.context))

    def call(self, name: str, *arguments: object) -> None:
        if self.library[f"whitecap_{name}"](*arguments) != 0:
            raise RuntimeError(self.library.whitecap_last_error().decode())

    def fft(self, x: Any) -> Any:
        """Transforms the rows of a CuPy array."""
        y = x.copy()
        batch, n = map(c_int64, x.shape)
        c2c, forward, precision = 0, 0, int(x.dtype == np.complex128)
        plan = c_void_p()
        self.call("plan_1d", self.context, n, c2c, precision, batch, byref(plan))
        self.call("execute", plan, c_void_p(x.data.ptr), c_void_p(y.data.ptr), forward, None)
        self.call("plan_destroy", plan)
        return y


def measure(library: Path) -> None:
    cupy = importlib.import_module("cupy")  # Plotting needs no GPU.
    whitecap = Whitecap(library)

    def errors(case: tuple[str, int]) -> list[list[object]]:
        family, n = case
        noise = np.random.default_rng(n).uniform(-1, 1, (math.ceil(FEWEST_POINTS / n), 2 * n)).view(np.complex128)
        rows: list[list[object]] = []
        for precision, dtype in PRECISIONS.items():
            x: Array = noise.astype(dtype)
            exact = fftw(x.astype(np.clongdouble))
            on_gpu = cupy.asarray(x)
            results = whitecap.fft(on_gpu).get(), cupy.fft.fft(on_gpu).get(), fftw(x)
            unit = np.linalg.norm(exact) * np.finfo(dtype).eps
            rows.append([precision, family, n, *(f"{np.linalg.norm(y - exact) / unit:.3f}" for y in results)])
        return rows

    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow(["precision", "family", "length", *LIBRARIES])
    with ThreadPoolExecutor() as pool:
        for rows in pool.map(errors, lengths()):
            table.writerows(rows)


def plot(table: Path, picture: Path) -> None:
    from matplotlib import pyplot  # Measuring needs no matplotlib.

    with table.open() as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "whitecap"})
    figure, panels = pyplot.subplots(2, 3, figsize=(11, 6), sharex=True, sharey=True, layout="constrained")
    print("| precision | lengths | " + " | ".join(LIBRARIES) + " |\n|---|---|---|---|---|")
    for precision, panel_row in zip(PRECISIONS, panels, strict=True):
        for (family, factor), panel in zip(FAMILIES.items(), panel_row, strict=True):
            chosen = [row for row in rows if (row["precision"], row["family"]) == (precision, family)]
            n = np.array([int(row["length"]) for row in chosen])
            bound = np.where(n > 31, factor, 1) * np.sqrt(np.log2(n))
            panel.plot(n, bound, color="grey", linestyle="--", label="Whitecap's bound")
            summary = []
            for name, colour in LIBRARIES.items():
                errors = np.array([float(row[name]) for row in chosen])
                panel.plot(n, errors, color=colour, marker=".", label=name)
                summary.append(f"{errors.mean():.2f} / {errors.max():.2f}")
            print(f"| {precision} | {family} | " + " | ".join(summary) + " |")
            panel.set(title=f"{precision}, {family}", yscale="log")
            panel.set_xscale("log", base=2)
            panel.set_yticks([0.25, 0.5, 1, 2, 4, 8, 16], ["0.25", "0.5", "1", "2", "4", "8", "16"])
            panel.minorticks_off()
            panel.grid(alpha=0.3)
    panels[0][0].legend()
    figure.supxlabel("length")
    figure.supylabel("relative L2 error, in units of eps")
    figure.savefig(picture, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    measuring = commands.add_parser("measure", help="print a table of errors (needs an NVIDIA GPU, CuPy and FFTW)")
    measuring.add_argument("library", type=Path, help="libwhitecap.so")
    plotting = commands.add_parser("plot", help="draw that table, and print its mean and worst errors")
    plotting.add_argument("table", type=Path)
    plotting.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "measure":
        measure(arguments.library)
    else:
        plot(arguments.table, arguments.picture)


if __name__ == "__main__":
    main()

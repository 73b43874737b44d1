"""Test data, and the comparison with a reference."""

import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def noise(shape, dtype="float64", seed=1):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *np.broadcast_shapes(shape)))
    return np.asarray(real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def assert_close(actual, expected, epsilons=8):
    """The same shape and type, and a relative error of a few roundings."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    error = np.linalg.norm((actual - expected).ravel())
    assert error <= epsilons * np.finfo(expected.dtype).eps * np.linalg.norm(expected.ravel())


def in_new_process(function, **options):
    """Runs a function of a test module, which passes by returning."""
    code = f"import {function.__module__} as tests; tests.{function.__name__}()"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True, timeout=300, **options)

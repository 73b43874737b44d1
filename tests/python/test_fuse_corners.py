"""Programs that lead a planner into corners, on each package's device and through a GPU's plans on the CPU."""

import functools
import itertools
import os

import numpy as np
import pytest
import scipy.fft as sf
from support import assert_close, in_new_process, noise
from whitecap import fft, fuse

ONES = np.ones(1000, "float32")
LARGE = np.array([1e10, -1e9, 16777215, 1, 0.3], "float32")
POWERS = np.arange(23)


def flattened_mask(x):
    return np.fft.fft(x * np.repeat(np.arange(512) < 16, 2)[:, None])


def like_passes_of_two_precisions(a, b):
    return (a * 3 + 5) * 7, ((b.astype("float64") + 1e10) - 1e10).astype("float32")


CASES = {
    "a flattened mask": (flattened_mask, np.ones((1024, 8), "complex64")),
    "like passes of two precisions": (like_passes_of_two_precisions, ONES, 1.5 * ONES),
    "a difference of scalars": (lambda x, a, b: x * (a - b), ONES, 1e8 + 1, 1e8),
    "a difference of integers": (lambda x, i, j: x * (i - j), ONES, 2**24 + 1, 2**24),
    "complex scalars": (lambda x, a, b: x * (a * b - 1e8) + a, ONES, 1e4 + 1j, 1e4 - 1j),
    "a compared scalar": (lambda x, t: np.where(t < 1.0, x, 0), ONES, 0.99999999),
    "a small integer and a real": (lambda i: i < 3.0000001, np.array([3, 4], "int16")),
    "large quotients": (lambda x: (x % 3, x % (2 * np.pi), np.fmod(x, -7), x // 4096), LARGE),
    "inexact divisors": (lambda x, y: (x % y, x // y), np.array([1.0, 1e20, 1]), np.array([0.1, 4, np.inf])),
    "an infinite complex divisor": (lambda x, y: x / y, np.array([1 + 2j, 4]), np.array([np.inf, 2j])),
    "a conjugate between transforms": (lambda x: np.fft.irfft2(np.fft.rfft2(x).conj()), noise((6, 4))),
    "weights between transforms": (lambda x: sf.idct(sf.dct(x), norm="ortho"), noise(4)),
    "the zero of a linspace": (lambda x: np.where(np.linspace(-1, 1, 7) == 0, 0, x), np.ones(7)),
    "an arange with a real step": (lambda x: x * (np.arange(1, 3.95, 0.1) <= 2), np.ones(30)),
    "constants beside narrow arrays": (
        lambda x, y, z, s: x * (y == 0.3) * (z <= 0.3) * (y <= s),
        *(np.full(2, 0.3, dtype) for dtype in ("float64", "float32", "float16")),
        0.3,
    ),
    "logarithms of powers": (lambda x, y: np.floor(np.log2(x)) + np.floor(np.log10(y)), 2.0**POWERS, 10.0**POWERS),
    "a sum of Python's truth values": (lambda x, s, k: x * ((s > 0) + (k > 0)), ONES, 0.1, 3),
    "many pieces": (lambda x: np.stack([x * k for k in range(150)]), ONES),
}


def compare(name, put=np.asarray, get=np.asarray):
    function, *arguments = CASES[name]
    actual = fuse(function)(*(put(x) if isinstance(x, np.ndarray) else x for x in arguments))
    expected = function(*arguments)
    for ours, theirs in zip(actual, expected, strict=True) if isinstance(expected, tuple) else [(actual, expected)]:
        assert get(ours).dtype == theirs.dtype, name
        np.testing.assert_allclose(get(ours), theirs, 1e-6, 1e-6, err_msg=name)


def compare_all():
    for name in CASES:
        compare(name)


@pytest.mark.parametrize("name", CASES)
def test_values_are_numpys(mutable, name):
    compare(name, mutable.put, mutable.get)


def test_a_gpus_plans_give_them_too():
    in_new_process(compare_all, env={**os.environ, "WHITECAP_TARGET": "sm_90"})


@pytest.mark.parametrize(("count", "length", "hop"), [(2, 2**21, 1), (3, 50, 4), (50, 7, 2), (4, 12, 3)])
def test_few_long_frames_cost_no_more_than_their_size(mutable, count, length, hop):
    x = noise((count - 1) * hop + length)
    expected = np.lib.stride_tricks.sliding_window_view(x, length)[::hop]
    total = np.zeros_like(x)
    for k, frame in enumerate(expected):
        total[k * hop : k * hop + length] += frame
    np.testing.assert_array_equal(mutable.get(fuse(lambda x: x.frames(length, hop))(mutable.put(x))), expected)
    np.testing.assert_allclose(mutable.get(fuse(lambda x: x.overlap_add(hop))(mutable.put(expected))), total, 0, 1e-14)


def test_no_step_between_two_transforms_is_done_twice_or_lost():
    x = noise(8)
    cosines = [("dct", {"type": k, "norm": norm}) for k in (1, 2, 3) for norm in (None, "ortho", "forward")]
    halved = itertools.product([("rfft", {}), ("ihfft", {"norm": "forward"})], [("irfft", {}), ("hfft", {})])

    def chain(module, steps, x):
        for name, options in steps:
            x = getattr(module, name)(x, **options)
        return x

    for steps in [*itertools.product(cosines, repeat=2), *halved]:
        assert_close(fuse(functools.partial(chain, fft, steps))(x), chain(sf, steps, x), 16)


def test_arrays_with_arithmetic_of_their_own_are_refused():
    function = fuse(lambda x: x.sum())
    assert function(np.ones(2)) == 2
    with pytest.raises(TypeError, match="MaskedArray"):
        function(np.ma.array([1.0, 5], mask=[0, 1]))

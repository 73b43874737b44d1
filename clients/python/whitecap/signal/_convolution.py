"""scipy.signal.fftconvolve and correlate, with the causal and circular modes besides."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np

from .. import fft
from .._arrays import Array
from .._problems import Integers, distinct_axes, is_symbol
from .._tracing.fused import fuse
from ._shared import array, cut, in_precision

Mode: TypeAlias = Literal["full", "same", "valid", "causal", "circular"]


def fftconvolve(in1: Array, in2: Array, mode: Mode = "full", axes: Integers | None = None) -> Array:
    """Convolves two arrays over `axes` and broadcasts them along the others, as scipy.signal.fftconvolve.

    "causal" keeps the start of the full result, and "circular" wraps it round. Both give in1's length.
    """
    return _convolve(array(in1), array(in2), mode, _listed(axes), False)


def correlate(in1: Array, in2: Array, mode: Mode = "full", method: str = "auto", axes: Integers | None = None) -> Array:
    """Convolves in1 with the reversed conjugate of in2, as scipy.signal.correlate. Every method uses transforms.

    In the mode "circular", element i is the sum of in1[i + j] * conj(in2[j]) over j.
    """
    if method not in ("auto", "fft", "direct"):
        raise ValueError(f"method must be 'auto', 'fft' or 'direct', not {method!r}")
    return _convolve(array(in1), array(in2), mode, _listed(axes), True)


def _listed(axes: Any) -> list[int] | None:
    return None if axes is None else [int(axes)] if isinstance(axes, int | np.integer) else [*map(int, axes)]


def _kept(mode: str, n: int, m: int) -> tuple[int, int]:
    """Where along an axis the result starts within the full convolution, and its length."""
    if mode == "valid":
        return min(n, m) - 1, abs(n - m) + 1
    return (m - 1) // 2 if mode == "same" else 0, n + m - 1 if mode == "full" else n


def _check(x: Array, h: Array, mode: str, axes: tuple[int, ...]) -> None:
    if mode not in ("full", "same", "valid", "causal", "circular"):
        raise ValueError(f"mode must be 'full', 'same', 'valid', 'causal' or 'circular', not {mode!r}")
    if x.ndim != h.ndim:
        raise ValueError(f"in1 and in2 should have the same dimensionality, not {x.ndim} and {h.ndim}")
    if x.numel() == 0 or h.numel() == 0:
        return
    pairs = {axis: pair for axis, pair in enumerate(zip(x.shape, h.shape, strict=True)) if 1 not in pair}
    if any(n != m for axis, (n, m) in pairs.items() if axis not in axes):
        raise ValueError(f"incompatible shapes for in1 and in2: {x.shape} and {h.shape}")
    if mode == "valid" and {bool(n < m) for n, m in pairs.values() if n != m} == {False, True}:
        raise ValueError("for mode 'valid', one array must be at least as large as the other along every axis")
    if mode == "circular" and any(h.shape[axis] > x.shape[axis] for axis in axes):
        raise ValueError(f"for mode 'circular', in2 of shape {h.shape} must fit in1 of shape {x.shape}")


@fuse
def _convolve(x: Array, h: Array, mode: str, axes: list[int] | None, correlating: bool) -> Array:
    if axes == []:
        raise ValueError("when provided, axes cannot be empty")
    chosen = distinct_axes(range(x.ndim) if axes is None else axes, x.ndim)
    _check(x, h, mode, chosen)
    single = all(y.type_name in ("float16", "bfloat16", "float32", "complex32", "complex64") for y in (x, h))
    x, h = (in_precision(y, "float32" if single else "float64") for y in (x, h))
    if x.numel() == 0 or h.numel() == 0:
        return x.reshape(x.numel())[:0] * h.reshape(h.numel())[:0]

    # Along an axis where either has one value, a convolution is a broadcast product.
    transformed = [axis for axis in sorted(chosen) if 1 not in (x.shape[axis], h.shape[axis])]
    if mode == "circular":
        return _transformed(x, h, mode, transformed, correlating)
    if correlating:
        h = np.flip(h, chosen).conj()
    kept = {axis: _kept(mode, x.shape[axis], h.shape[axis]) for axis in chosen}
    # The library cuts its first array into blocks, so that should be the larger.
    swapped = mode != "causal" and math.prod(h.shape[k] for k in transformed) > math.prod(
        x.shape[k] for k in transformed
    )
    own = "full" if swapped and mode == "same" else mode
    y = _transformed(*((h, x) if swapped else (x, h)), own, transformed, False)
    for axis, (start, count) in kept.items():
        y = y if own == mode and axis in transformed else cut(y, axis, start, count)
    return y


def _transformed(x: Array, h: Array, mode: str, axes: list[int], correlating: bool) -> Array:
    if not axes:
        return x * (h.conj() if correlating else h)
    for n, m in ((x.shape[axis], h.shape[axis]) for axis in axes):
        x.trace.lengths.append(n if mode == "circular" or is_symbol(n + m) else fft.next_fast_len(n + m))
    return x.trace.value(x.trace.pipeline.convolve([x.number, h.number], mode, axes, correlating))

"""scipy.signal.fftconvolve and correlate, with the causal and circular modes besides."""

from typing import Any, Literal, TypeAlias

import numpy as np

from .. import fft
from .._arrays import Array
from .._problems import Integers, distinct_axes, is_symbol
from .._tracing.fused import fuse
from ._shared import array, cut, in_precision, padded

Mode: TypeAlias = Literal["full", "same", "valid", "causal", "circular"]

_LONGEST_BLOCK = 16384  # About the longest transform that a GPU does in one pass.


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
        return _circular(x, h, {axis: x.shape[axis] for axis in transformed}, correlating)
    if correlating:
        h = np.flip(h, chosen).conj()
    kept = {axis: _kept(mode, x.shape[axis], h.shape[axis]) for axis in chosen}
    lengths = {axis: _period(x.shape[axis] + h.shape[axis] - 1, *kept[axis]) for axis in transformed}
    if len(transformed) == 1 and _suits_blocks(x.shape[axis := transformed[0]], h.shape[axis]):
        long, short = sorted((np.moveaxis(y, axis, -1) for y in (x, h)), key=lambda y: -y.shape[-1])
        y = np.moveaxis(_overlap_save(long, short, *kept.pop(axis)), -1, axis)
    else:
        y = _circular(x, h, lengths)
    for axis, (start, count) in kept.items():
        y = cut(y, axis, start, count)
    return y


def _period(full: int, start: int, count: int) -> int:
    """A fast, even length at which nothing wraps round into the part that is kept."""
    least = max(start + count, full - start)
    if not is_symbol(least):
        return 2 * fft.next_fast_len(-(-least // 2))
    unit = 2
    while least > 8 * unit:  # Up to 8 units are all fast, so one compiled graph serves each octave.
        unit *= 2
    return -(-least // unit) * unit


def _circular(x: Array, h: Array, lengths: dict[int, int], conjugate: bool = False) -> Array:
    """The convolution with a period along each of some axes."""
    if not lengths:
        return x * (h.conj() if conjugate else h)
    forward, inverse = (fft.rfftn, fft.irfftn) if np.isrealobj(x) and np.isrealobj(h) else (fft.fftn, fft.ifftn)
    s, axes = list(lengths.values()), list(lengths)
    response = forward(h, s, axes)
    return inverse(forward(x, s, axes) * (response.conj() if conjugate else response), s, axes)


def _suits_blocks(n: int, m: int) -> bool:
    return max(n, m) > _LONGEST_BLOCK >= 4 * min(n, m)


def _overlap_save(x: Array, h: Array, start: int, count: int) -> Array:
    """Part of the full convolution along the last axis, from blocks that each lose as much as they overlap."""
    overlap = int(-(-(h.shape[-1] - 1) // 32) * 32)  # So that the blocks stay aligned.
    block = min(max(1024, 8 << (overlap - 1).bit_length()), _LONGEST_BLOCK)
    hop = block - overlap
    covered = -(-count // hop) * hop + overlap
    x = padded(x, overlap, 0)[..., start : start + covered]
    blocks = padded(x, 0, covered - x.shape[-1]).frames(block, hop)
    y = _circular(blocks, h[..., None, :], {-1: block})[..., overlap:]
    return y.reshape(*y.shape[:-2], -1)[..., :count]

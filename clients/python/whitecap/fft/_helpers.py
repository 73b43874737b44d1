"""scipy.fft's helpers: fast lengths, frequencies and shifts."""

import bisect
import importlib
import operator
from typing import Any

import numpy as np

from .._arrays import Array, compiling, framework_of
from .._native import next_fast_length
from .._problems import Integers, valid_axes
from .._tracing import Value, current_trace
from ._function import alias


def _target(target: int) -> int:
    if not 0 <= (length := operator.index(target)) < 2**63:
        raise ValueError(f"the target length {target} is negative or too large")
    return length


def next_fast_len(target: int, real: bool = False) -> int:
    """The smallest length of at least `target` that has no prime factor above 7, for real and complex data alike."""
    length = _target(target)
    return length and next_fast_length(length)


def prev_fast_len(target: int, real: bool = False) -> int:
    """The largest length of at most `target` that has no prime factor above 7."""
    length = _target(target)
    return bisect.bisect_right(range(1, length + 1), length, key=next_fast_length)


def _frequencies(name: str, n: int, d: float, xp: Any, device: Any, dtype: Any) -> Array:
    trace = None if compiling() else current_trace()
    if trace is not None:
        if dtype is None and _is_pytorchs(xp, device, dtype):
            dtype = importlib.import_module("torch").get_default_dtype()
        bins = trace.value(trace.pipeline.arange("float64", n if name == "fftfreq" else n // 2 + 1))
        result: Array = (np.where(bins < (n + 1) // 2, bins, bins - n) if name == "fftfreq" else bins) * (1 / (n * d))
    elif _is_pytorchs(xp, device, dtype):
        import torch

        return getattr(torch.fft, name)(n, d=d, device=device, dtype=dtype)
    else:
        result = getattr((xp or np).fft, name)(n, d=d, **({} if device is None else {"device": device}))
    return result if dtype is None else result.astype(dtype)


def _is_pytorchs(xp: Any, device: Any, dtype: Any) -> bool:
    if xp is not None:
        return bool(xp.__name__ == "torch")
    return "torch" in (type(device).__module__, type(dtype).__module__) or (isinstance(device, str) and device != "cpu")


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None, dtype: Any = None) -> Array:
    """The frequencies of fft's bins for a sample spacing d. They are NumPy's, unless a keyword is another package's."""
    return _frequencies("fftfreq", n, d, xp, device, dtype)


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None, dtype: Any = None) -> Array:
    """The same for rfft's bins."""
    return _frequencies("rfftfreq", n, d, xp, device, dtype)


def _shift(x: Array, axes: Integers | None, dim: Integers | None, sign: int) -> Array:
    if dim is not None:
        axes = alias(axes, None, dim)
    if compiling() and hasattr(x, "roll"):
        roll = type(x).roll
    else:
        roll = framework_of(x).namespace.roll
        x = x if isinstance(x, Value) or framework_of(x).owns(x) else np.asarray(x)
    chosen = valid_axes(range(x.ndim) if axes is None else axes, x.ndim)
    return roll(x, tuple(sign * (x.shape[axis] // 2) for axis in chosen), chosen) if chosen else x


def fftshift(x: Array, axes: Integers | None = None, *, dim: Integers | None = None) -> Array:
    """Moves frequency 0 to the centre."""
    return _shift(x, axes, dim, 1)


def ifftshift(x: Array, axes: Integers | None = None, *, dim: Integers | None = None) -> Array:
    """Undoes fftshift."""
    return _shift(x, axes, dim, -1)

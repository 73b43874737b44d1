"""What the signal functions share: reading arguments, choosing a precision, and cutting and padding one axis."""

import operator
from typing import Any

import numpy as np

from .._arrays import Array


def array(x: Any) -> Array:
    """A fused function would take a list for a container of separate numbers."""
    return x if x is None or hasattr(x, "shape") else np.asarray(x)


def positive(name: str, number: Any) -> int:
    if (whole := operator.index(number)) < 1:
        raise ValueError(f"{name} must be positive, not {whole}")
    return whole


def in_precision(x: Array, real: str) -> Array:
    return x.astype(np.result_type(real, "complex64") if np.iscomplexobj(x) else real)


def cut(x: Array, axis: int, start: int, count: int) -> Array:
    return x[(slice(None),) * (axis % x.ndim) + (slice(start, start + count),)]


def padded(x: Array, before: int, after: int, mode: Any = "constant") -> Array:
    """Along the last axis."""
    return np.pad(x, [(0, 0)] * (x.ndim - 1) + [(before, after)], mode)

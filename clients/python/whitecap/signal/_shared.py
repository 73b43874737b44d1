"""What the signal functions share: reading arguments, choosing a precision, and cutting and padding one axis."""

from typing import Any

import numpy as np

from .._arrays import Array, compiling, framework_of
from .._problems import integer


def array(x: Any) -> Array:
    """A fused function would take a list for a container of separate numbers."""
    if x is None or isinstance(x, str):
        raise TypeError(f"{x!r} is not an array")
    return x if hasattr(x, "shape") else np.asarray(x)


def namespace(x: Array) -> Any:
    """The array's package, for the few steps that cannot be fused."""
    if compiling():
        import torch

        return torch
    return framework_of(x).namespace


def plain(*numbers: Any) -> list[Any]:
    """With Python's integers and truth values for NumPy's, whose values a fused function could not read."""
    return [x.item() if isinstance(x, np.generic) else x for x in numbers]


def positive(name: str, number: Any) -> int:
    if (whole := integer(number)) < 1:
        raise ValueError(f"{name} must be positive, not {whole}")
    return whole


def in_precision(x: Array, real: str) -> Array:
    return x.astype(np.result_type(real, "complex64") if np.iscomplexobj(x) else real)


def cut(x: Array, axis: int, start: int, count: int) -> Array:
    return x[(slice(None),) * (axis % x.ndim) + (slice(start, start + count),)]


def padded(x: Array, before: int, after: int, mode: Any = "constant") -> Array:
    """Along the last axis."""
    return np.pad(x, [(0, 0)] * (x.ndim - 1) + [(before, after)], mode)

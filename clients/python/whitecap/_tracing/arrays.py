"""NumPy's functions that make arrays. In a pipeline these are worked out from indices, and take no memory."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays import dtype_name
from .._problems import Integers, integers
from .value import Trace, Value, current_trace, weak_type

COSINE_WINDOWS = {
    "boxcar": (1.0,),
    "hann": (0.5, -0.5),
    "hamming": (0.54, -0.46),
    "blackman": (0.42, -0.5, 0.08),
    "blackmanharris": (0.35875, -0.48829, 0.14128, -0.01168),
}


def active_trace() -> Trace:
    if (trace := current_trace()) is None:
        raise TypeError("a traced value was kept, and used after its fused function had returned")
    return trace


def broadcast_to(array: Any, shape: Integers) -> Value:
    return active_trace().value_of(array, "broadcast_to").then("broadcast", integers(shape, "the shape"))


def concatenate(arrays: Sequence[Any], axis: int | None = 0) -> Value:
    if axis is None:
        return concatenate([asarray(x).reshape(-1) for x in arrays])
    trace = active_trace()
    return trace.value(trace.pipeline.concatenate([trace.number_of(x, "concatenate") for x in arrays], int(axis)))


def asarray(a: Any, dtype: Any = None) -> Value:
    """Of a value, a number, or nested lists of them."""
    if isinstance(a, tuple | list):
        return concatenate([asarray(x, dtype)[None] for x in a])
    if isinstance(a, Value) and dtype is None and a.ndim:
        return a
    value = active_trace().value_of(a, "asarray")
    return value.astype(value.type_name if dtype is None else dtype)


def narrowed(x: Value) -> Value:
    return x.astype({"float64": "float32", "complex128": "complex64"}.get(x.type_name, x.type_name))


def array(object: Any, dtype: Any = None) -> Value:
    return asarray(object, dtype).copy()


def full(shape: Integers, fill_value: Any, dtype: Any = None, **_storage: Any) -> Value:
    return broadcast_to(asarray(fill_value, dtype), shape).copy()


def zeros(shape: Integers, dtype: Any = None, **_storage: Any) -> Value:
    return full(shape, 0.0 if dtype is None else False, dtype)


def ones(shape: Integers, dtype: Any = None, **_storage: Any) -> Value:
    return full(shape, 1.0 if dtype is None else True, dtype)


def full_like(a: Value, fill_value: Any, dtype: Any = None) -> Value:
    return full(a.shape, fill_value, a.type_name if dtype is None else dtype)


def zeros_like(a: Value, dtype: Any = None) -> Value:
    return full_like(a, False, dtype)


def ones_like(a: Value, dtype: Any = None) -> Value:
    return full_like(a, True, dtype)


def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Value:
    if stop is None:
        start, stop = 0, start
    whole = all(weak_type(bound) == "int64" or isinstance(bound, np.integer) for bound in (start, stop, step))
    name = dtype_name(dtype) if dtype is not None else "int64" if whole else "float64"
    count = -((start - stop) // step) if whole else math.ceil((stop - start) / step)
    if not whole:
        step = (start + step) - start  # As NumPy rounds it.
    trace = active_trace()
    counted = trace.value(trace.pipeline.arange(name, max(count, 0)))
    return counted if (start, step) == (0, 1) else (counted * step + start).astype(name)


def linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, *, dtype: Any = None) -> Value:
    name = "float64" if dtype is None else dtype_name(dtype)
    rank = max(getattr(end, "ndim", 0) for end in (start, stop))
    i = arange(num, dtype="float32" if name in ("float16", "bfloat16", "float32", "complex64") else "float64")
    i = i[(..., *[None] * rank)]
    points = start + i * ((stop - start) / max(num - endpoint, 1))
    points = active_trace().apply("where", i == num - 1, stop, points) if endpoint and num > 1 else points
    return points if dtype is None else points.astype(name)


def meshgrid(*xi: Any, indexing: str = "xy", sparse: bool = False) -> tuple[Value, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = [1, 0, *range(2, len(xi))] if indexing == "xy" and len(xi) > 1 else range(len(xi))
    grids = [
        active_trace().value_of(x, "meshgrid").reshape([-1 if k == axis else 1 for k in range(len(xi))])
        for x, axis in zip(xi, axes, strict=True)
    ]
    shape = [grids[axis].numel() for axis in axes]
    return tuple((grid if sparse else broadcast_to(grid, shape)).copy() for grid in grids)


def indices(dimensions: Sequence[int], dtype: Any = "int64", sparse: bool = False) -> Any:
    grids = meshgrid(*(arange(n, dtype=dtype) for n in dimensions), indexing="ij", sparse=sparse)
    return grids if sparse else asarray(grids)


def cosine_window(name: str, length: int, periodic: bool, dtype: Any = "float64") -> Any:
    if length <= 1:
        return ones(length, dtype)
    index, period = arange(length, dtype=dtype), length - (not periodic)
    return sum(a * np.cos(2 * math.pi * k / period * index) for k, a in enumerate(COSINE_WINDOWS[name]))


def hanning(length: int) -> Any:
    return cosine_window("hann", length, False)


def hamming(length: int) -> Any:
    return cosine_window("hamming", length, False)


def blackman(length: int) -> Any:
    return cosine_window("blackman", length, False)


FROM_NOTHING: dict[str, Any] = {
    **{
        f.__name__: f
        for f in (asarray, array, full, zeros, ones, arange, linspace, indices, hanning, hamming, blackman)
    },
    "empty": zeros,
}
FROM_VALUES: dict[str, Any] = {
    **{f.__name__: f for f in (broadcast_to, concatenate, full_like, zeros_like, ones_like, meshgrid)},
    "concat": concatenate,
    "empty_like": zeros_like,
    "ascontiguousarray": asarray,
}

"""NumPy's functions that are a line or two of the others. Each has NumPy's name and first arguments."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._problems import Integers, distinct_axes, integers, valid_axes
from .value import Value


def _power(x: Any) -> Any:
    x = x * 1.0  # Integers would overflow.
    return x.real**2 + x.imag**2 if np.iscomplexobj(x) else x**2


def norm(x: Value, ord: Any = None, axis: Integers | None = None, keepdims: bool = False) -> Any:
    rank = x.ndim if axis is None else len(integers(axis, "axis"))
    if ord is not None and (ord, rank) not in ((2, 1), ("fro", 2)):
        raise TypeError(f"norm with ord={ord!r} over {rank} axes cannot be fused")
    return np.sqrt(_power(x).sum(axis, keepdims=keepdims))


def var(a: Value, axis: Integers | None = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    count = math.prod(a.shape[k] for k in distinct_axes(range(a.ndim) if axis is None else axis, a.ndim))
    return _power(a - a.mean(axis, keepdims=True)).sum(axis, keepdims=keepdims) / max(count - ddof, 0)


def std(a: Value, axis: Integers | None = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    return np.sqrt(var(a, axis, ddof=ddof, keepdims=keepdims))


def vdot(a: Any, b: Any) -> Any:
    return (np.conj(a.reshape(np.shape(b))) * b).sum()


def outer(a: Any, b: Any) -> Any:
    return np.ravel(a)[:, None] * np.ravel(b)


def cross(a: Any, b: Any, *, axis: int = -1) -> Any:
    u, v = (np.moveaxis(x, axis, 0) for x in (a, b))
    if (len(u), len(v)) != (3, 3):
        raise ValueError(f"cross needs vectors of 3 components, not {len(u)} and {len(v)}")
    return np.stack([u[j] * v[k] - u[k] * v[j] for j, k in ((1, 2), (2, 0), (0, 1))], axis)


def _part(a: Value, axis: int, start: int | None, stop: int | None) -> Value:
    return a[(slice(None),) * valid_axes(axis, a.ndim)[0] + (slice(start, stop),)]


def diff(a: Value, n: int = 1, axis: int = -1) -> Value:
    for _ in range(n):
        a = _part(a, axis, 1, None) - _part(a, axis, None, -1)
    return a


def split(ary: Value, indices_or_sections: Any, axis: int = 0) -> list[Value]:
    length, cuts = ary.shape[axis], integers(indices_or_sections, "the sections")
    if not hasattr(indices_or_sections, "__len__"):
        if cuts[0] < 1 or length % cuts[0]:
            raise ValueError(f"split cannot divide {length} elements into {cuts[0]} equal parts")
        cuts = tuple(length // cuts[0] * k for k in range(1, cuts[0]))
    return [_part(ary, axis, *bounds) for bounds in itertools.pairwise((0, *cuts, length))]


def hstack(tup: Sequence[Any]) -> Any:
    pieces = [x if x.ndim else x[None] for x in tup]
    return np.concatenate(pieces, min(pieces[0].ndim - 1, 1))


def vstack(tup: Sequence[Any]) -> Any:
    return np.concatenate([x[(None,) * (2 - x.ndim)] for x in tup])


def sliding_window_view(x: Any, window_shape: Integers, axis: Integers | None = None) -> Any:
    axes = valid_axes(range(x.ndim) if axis is None else axis, x.ndim)
    for length, chosen in zip(integers(window_shape, "window_shape"), axes, strict=True):
        x = np.moveaxis(x.frames(length, 1, chosen), chosen + 1, -1)
    return x


def sinc(x: Any) -> Any:
    angle = math.pi * np.where(x == 0, 1, x)
    return np.where(x == 0, 1, np.sin(angle) / angle)


def isinf(x: Any) -> Any:
    return (abs(x.real) == math.inf) | (abs(x.imag) == math.inf)


def isfinite(x: Any) -> Any:
    return (abs(x.real) < math.inf) & (abs(x.imag) < math.inf)


def nan_to_num(x: Any, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Any:
    if np.iscomplexobj(x):
        parts = (nan_to_num(part, nan=nan, posinf=posinf, neginf=neginf) for part in (x.real, x.imag))
        return x.trace.apply("complex", *parts)
    if "float" not in x.type_name:
        return x
    largest = float.fromhex("0x1.fep127") if x.type_name == "bfloat16" else float(np.finfo(x.dtype).max)
    x = np.where(x == math.inf, largest if posinf is None else posinf, x)
    x = np.where(x == -math.inf, -largest if neginf is None else neginf, x)
    return np.where(np.isnan(x), nan, x)


ALL = (
    norm,
    var,
    std,
    vdot,
    outer,
    cross,
    diff,
    split,
    hstack,
    vstack,
    sliding_window_view,
    sinc,
    isinf,
    isfinite,
    nan_to_num,
)

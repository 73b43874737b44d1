"""NumPy's functions of traced values, other than its ufuncs."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import fft
from .._problems import Integers, distinct_axes, integers, is_symbol, valid_axes
from . import arrays, composites
from .arrays import active_trace
from .value import Value


def applying(operation: str) -> Callable[..., Value]:
    return lambda *operands: active_trace().apply(operation, *operands)


def angle(z: Value, deg: bool = False) -> Value:
    radians = active_trace().apply("angle", z)
    return radians * (180 / math.pi) if deg else radians


def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for operation, bound in (("maximum", a_min), ("maximum", min), ("minimum", a_max), ("minimum", max)):
        a = a if bound is None else active_trace().apply(operation, a, bound)
    return a


def roll(a: Value, shift: Integers, axis: Integers | None = None) -> Value:
    if axis is None:
        return roll(a.reshape(-1), shift, 0).reshape(a.shape)
    for steps, chosen in np.broadcast(np.array(integers(shift, "shift"), object), valid_axes(axis, a.ndim)):
        a = a.then("roll", int(chosen), steps)
    return a


def flip(m: Value, axis: Integers | None = None) -> Value:
    chosen = distinct_axes(range(m.ndim) if axis is None else axis, m.ndim)
    return m[tuple(slice(None, None, -1 if k in chosen else 1) for k in range(m.ndim))]


def pad(array: Value, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Value:
    if isinstance(constant_values, Value) or np.any(constant_values):
        if mode != "constant" or np.ndim(constant_values):
            raise TypeError(f"pad with constant_values={constant_values!r} cannot be fused: only one number can")
        inside, fill = pad(arrays.ones(array.shape, bool), pad_width), arrays.asarray(constant_values, array.type_name)
        return active_trace().apply("where", inside, pad(array, pad_width), fill)
    widths = np.broadcast_to(np.array(pad_width, object), (array.ndim, 2)).tolist()
    for axis, pair in enumerate(widths):
        if mode == "symmetric":
            if max(pair) > (n := array.shape[axis]):
                raise ValueError(f"pad: width {max(pair)} is more than the length {n}")
            before, after = (
                flip(array.then("slice", axis, i, 1, k), axis) for i, k in ((0, pair[0]), (n - pair[1], pair[1]))
            )
            array = arrays.concatenate([before, array, after], axis)
            continue
        array = (
            array.then("pad", axis, *integers(pair, "pad_width"), mode)
            if any(map(is_symbol, pair)) or any(pair)
            else array
        )
    return array.copy()


def moveaxis(a: Value, source: Integers, destination: Integers) -> Value:
    placed = dict(zip(distinct_axes(destination, a.ndim), distinct_axes(source, a.ndim), strict=True))
    others = (axis for axis in range(a.ndim) if axis not in placed.values())
    return a.then("transpose", [placed[axis] if axis in placed else next(others) for axis in range(a.ndim)])


def expand_dims(a: Value, axis: Integers) -> Value:
    rank = a.ndim + len(integers(axis, "axis"))
    new = distinct_axes(axis, rank)
    return a[tuple(None if k in new else slice(None) for k in range(rank))]


def squeeze(a: Value, axis: Integers | None = None) -> Value:
    gone = [k for k, n in enumerate(a.shape) if n == 1] if axis is None else distinct_axes(axis, a.ndim)
    return a.reshape([n for k, n in enumerate(a.shape) if k not in gone])


def ravel(a: Value, order: str = "C") -> Value:
    if order not in ("C", "F"):
        raise TypeError(f"ravel in the order {order!r} cannot be fused")
    return (a.transpose() if order == "F" else a).reshape(-1)


def stack(values: Sequence[Any], axis: int = 0) -> Value:
    return arrays.concatenate([expand_dims(active_trace().value_of(x, "stack"), axis) for x in values], axis)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        f.__name__: f
        for f in (angle, clip, roll, flip, pad, moveaxis, expand_dims, squeeze, ravel, stack, *composites.ALL)
    },
    **arrays.FROM_NOTHING,
    **arrays.FROM_VALUES,
    **{name: getattr(Value, name) for name in ("sum", "mean", "max", "min", "swapaxes", "astype", "copy")},
    **{name: operator.attrgetter(name) for name in ("real", "imag", "shape", "ndim")},
    "size": Value.numel,
    "any": lambda a, axis=None, keepdims=False: Value.max(a.astype(bool), axis, keepdims=keepdims),
    "all": lambda a, axis=None, keepdims=False: Value.min(a.astype(bool), axis, keepdims=keepdims),
    "amax": Value.max,
    "amin": Value.min,
    "where": applying("where"),
    "reshape": lambda a, shape: a.reshape(shape),
    "transpose": lambda a, axes=None: Value.transpose(a, axes),
    "fliplr": lambda m: m[:, ::-1],
    "flipud": lambda m: m[::-1],
    "fabs": abs,
    "deg2rad": lambda x: x * (math.pi / 180),
    "rad2deg": lambda x: x * (180 / math.pi),
    "round": lambda a, decimals=0: np.rint(a * 10.0**decimals) / 10.0**decimals if decimals else np.rint(a),
    "iscomplexobj": lambda x: "complex" in x.type_name,
    "isrealobj": lambda x: "complex" not in x.type_name,
    "result_type": lambda *xs: np.result_type(*(x.type_name if isinstance(x, Value) else x for x in xs)),
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "invert": operator.invert,
}

METHODS = {
    name: FUNCTIONS[name] for name in ("squeeze", "ravel", "var", "std", "clip", "round", "repeat", "any", "all")
}
METHODS["flatten"] = lambda a, order="C": ravel(a, order).copy()


def translation(module: str, name: str) -> Callable[..., Any] | None:
    """What stands for a function of one of NumPy's modules."""
    if module == "numpy.fft":
        return getattr(fft, name) if name in fft.__all__ else None
    return FUNCTIONS.get(name) if module in ("numpy", "numpy.linalg", "numpy.lib.stride_tricks") else None

"""NumPy's functions of traced values, other than its ufuncs, and PyTorch's names for them."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import fft
from .._arrays import dtype_name
from .._problems import Integers, distinct_axes, integers, valid_axes
from . import composites
from .value import Trace, Value, current_trace


def _trace() -> Trace:
    if (trace := current_trace()) is None:
        raise TypeError("a traced value was kept, and used after its fused function had returned")
    return trace


def _apply(operation: str) -> Callable[..., Value]:
    return lambda *operands: _trace().apply(operation, *operands)


def angle(z: Value, deg: bool = False) -> Value:
    radians = _trace().apply("angle", z)
    return radians * (180 / math.pi) if deg else radians


def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for operation, bound in (("maximum", a_min), ("maximum", min), ("minimum", a_max), ("minimum", max)):
        a = a if bound is None else _trace().apply(operation, a, bound)
    return a


def roll(a: Value, shift: Integers, axis: Integers | None = None) -> Value:
    if axis is None:
        return roll(a.reshape(-1), shift, 0).reshape(a.shape)
    for steps, chosen in np.broadcast(integers(shift, "shift"), valid_axes(axis, a.ndim)):
        a = a.then("roll", int(chosen), int(steps))
    return a


def flip(m: Value, axis: Integers | None = None) -> Value:
    chosen = distinct_axes(range(m.ndim) if axis is None else axis, m.ndim)
    return m[tuple(slice(None, None, -1 if k in chosen else 1) for k in range(m.ndim))]


def pad(array: Value, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Value:
    if np.any(constant_values):
        raise TypeError(f"pad with constant_values={constant_values!r} cannot be fused: only zeros can")
    widths = np.broadcast_to(pad_width, (array.ndim, 2)).tolist()
    for axis, pair in enumerate(widths):
        array = array.then("pad", axis, *integers(pair, "pad_width"), mode) if any(pair) else array
    return array


def moveaxis(a: Value, source: Integers, destination: Integers) -> Value:
    placed = dict(zip(distinct_axes(destination, a.ndim), distinct_axes(source, a.ndim), strict=True))
    others = (axis for axis in range(a.ndim) if axis not in placed.values())
    return a.transpose([placed[axis] if axis in placed else next(others) for axis in range(a.ndim)])


def expand_dims(a: Value, axis: Integers) -> Value:
    rank = a.ndim + len(integers(axis, "axis"))
    new = distinct_axes(axis, rank)
    return a[tuple(None if k in new else slice(None) for k in range(rank))]


def squeeze(a: Value, axis: Integers | None = None) -> Value:
    gone = [k for k, n in enumerate(a.shape) if n == 1] if axis is None else distinct_axes(axis, a.ndim)
    return a.reshape([n for k, n in enumerate(a.shape) if k not in gone])


def broadcast_to(array: Any, shape: Integers) -> Value:
    return _trace().value_of(array, "broadcast_to").then("broadcast", integers(shape, "the shape"))


def concatenate(arrays: Sequence[Any], axis: int = 0) -> Value:
    trace = _trace()
    pieces = [trace.number_of(x, "concatenate") for x in arrays]
    return Value(trace, trace.pipeline.concatenate(pieces, operator.index(axis)))


def stack(arrays: Sequence[Any], axis: int = 0) -> Value:
    return concatenate([expand_dims(_trace().value_of(x, "stack"), axis) for x in arrays], axis)


def full(shape: Integers, fill_value: Any, dtype: Any = None, **_storage: Any) -> Value:
    value = _trace().value_of(fill_value, "full")
    return broadcast_to(value.astype(value.type_name if dtype is None else dtype), shape)


def full_like(a: Value, fill_value: Any, dtype: Any = None) -> Value:
    return full(a.shape, fill_value, a.type_name if dtype is None else dtype)


def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Value:
    if stop is None:
        start, stop = 0, start
    whole = all(isinstance(bound, int) for bound in (start, stop, step))
    name = dtype_name(dtype) if dtype is not None else "int64" if whole else "float64"
    trace = _trace()
    counted = Value(trace, trace.pipeline.arange(name, max(math.ceil((stop - start) / step), 0)))
    return counted if (start, step) == (0, 1) else counted * step + start


def meshgrid(*xi: Any, indexing: str = "xy", sparse: bool = False) -> tuple[Value, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = [1, 0, *range(2, len(xi))] if indexing == "xy" and len(xi) > 1 else range(len(xi))
    grids = [
        _trace().value_of(x, "meshgrid").reshape([-1 if k == axis else 1 for k in range(len(xi))])
        for x, axis in zip(xi, axes, strict=True)
    ]
    shape = np.broadcast_shapes(*(grid.shape for grid in grids))
    return tuple(grid if sparse else broadcast_to(grid, shape) for grid in grids)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in (angle, clip, roll, flip, pad, moveaxis, expand_dims, squeeze)},
    **{function.__name__: function for function in (broadcast_to, concatenate, stack, full_like, arange, meshgrid)},
    **{name: getattr(Value, name) for name in ("sum", "mean", "swapaxes", "astype", "copy")},
    **{name: operator.attrgetter(name) for name in ("real", "imag", "shape", "ndim", "size")},
    "where": _apply("where"),
    "reshape": lambda a, shape: a.reshape(shape),
    "transpose": lambda a, axes=None: a.transpose(axes),
    "ravel": lambda a: a.reshape(-1),
    "zeros_like": lambda a, dtype=None: full_like(a, False, dtype),
    "ones_like": lambda a, dtype=None: full_like(a, True, dtype),
    "full": full,
    "zeros": lambda shape, dtype=None, **_: full(shape, 0.0, dtype),
    "ones": lambda shape, dtype=None, **_: full(shape, 1.0, dtype),
    "fliplr": lambda m: m[:, ::-1],
    "flipud": lambda m: m[::-1],
    "fabs": abs,
    **{function.__name__: function for function in composites.ALL},
    "iscomplexobj": lambda x: "complex" in x.type_name,
    "isrealobj": lambda x: "complex" not in x.type_name,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "invert": operator.invert,
}

# Only those whose positional arguments mean the same in both packages.
_TORCH: dict[str, Callable[..., Any]] = {
    **{
        name: FUNCTIONS[name] for name in ("real", "imag", "angle", "where", "clip", "roll", "flip", "stack", "reshape")
    },
    **{name: _apply(name) for name in ("exp", "expm1", "log", "log2", "log10", "log1p", "sqrt", "square", "sign")},
    **{name: _apply(name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "minimum", "maximum", "complex")},
    **{name: FUNCTIONS[name] for name in ("sum", "mean", "zeros_like", "ones_like")},
    "abs": abs,
    "conj": _apply("conjugate"),
    "atan2": _apply("arctan2"),
    "pow": _apply("power"),
    "clamp": clip,
    "cat": concatenate,
    "unsqueeze": expand_dims,
    "to": Value.astype,
}
_TORCH_KEYWORDS = {"dim": "axis", "dims": "axis", "keepdim": "keepdims", "shifts": "shift"}

METHODS = {
    **_TORCH,
    **{name: FUNCTIONS[name] for name in ("squeeze", "ravel", "var", "std")},
    "flatten": FUNCTIONS["ravel"],
}
del METHODS["where"]  # A tensor's method takes its operands in another order.


def translate(module: str, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """Calls what stands for a function of NumPy or PyTorch."""
    transform = name.removeprefix("fft_")
    if (module == "numpy.fft" or name.startswith("fft_")) and transform in fft.__all__:
        return getattr(fft, transform)(*args, **kwargs)
    if module == "torch" and name in _TORCH:
        return _TORCH[name](*args, **{_TORCH_KEYWORDS.get(key, key): value for key, value in kwargs.items()})
    if module in ("numpy", "numpy.linalg", "numpy.lib.stride_tricks") and name in FUNCTIONS:
        return FUNCTIONS[name](*args, **kwargs)
    for operand in args:
        if module == "torch" and hasattr(operand, "is_cuda"):
            _trace().number_of(operand, name)  # It explains what is wrong with a tensor.
    raise TypeError(f"{module}.{name} cannot be fused")

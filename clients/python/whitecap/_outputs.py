"""The arguments `dtype`, `out` and `like` of the functions that make an array from nothing."""

from typing import Any

from ._arrays import Array, Framework, Spec, dtype_name, framework_of
from ._problems import COMPLEX_OF, REAL_OF, Integers, integers

DTYPES = {"bool", "bfloat16", *REAL_OF, *COMPLEX_OF, *(f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64))}


def output_spec(shape: Integers | None, dtype: Any, out: Array, default: str) -> Spec:
    """That of `out`, checked against whichever of shape and dtype are given, or else of a new array."""
    lengths = None if shape is None else integers(shape, "the size")
    name = dtype_name(dtype) if dtype is not None else dtype_name(getattr(out, "dtype", default))
    if name not in DTYPES:
        raise TypeError(f"Whitecap cannot write values of type {name}")
    if out is None:
        if any(length < 0 for length in lengths or ()):
            raise ValueError(f"the size {lengths} has a negative length")
        return Spec(name, lengths or ())

    framework_of(out).check_output(out)
    if lengths is not None and lengths != tuple(out.shape):
        raise ValueError(f"out has shape {tuple(out.shape)}, not {lengths}")
    if name != dtype_name(out.dtype):
        raise TypeError(f"out has type {dtype_name(out.dtype)}, not {name}")
    return Spec(name, tuple(out.shape))


def output_array(shape: Integers | None, dtype: Any, out: Array, like: Array, default: str) -> tuple[Framework, Array]:
    """`out`, once checked, or else a new array beside `like`."""
    spec = output_spec(shape, dtype, out, default)
    framework = framework_of(like if out is None else out)
    framework.require_type(spec.dtype)
    if out is not None:
        return framework, out
    if like is not None and not framework.owns(like):
        raise TypeError(f"like must be a NumPy, CuPy, PyTorch or JAX array, not {type(like).__name__}")
    return framework, framework.empty(spec.shape, spec.dtype, like)

"""Arrays and numbers as the library's draws take them."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._arrays import NUMPY, Array, Framework, Layout, dense_strides, dtype_name, framework_of, leader, overlap
from .._problems import REAL_OF

KINDS = {name: kind for kind, name in enumerate(_native.distribution_names())}

_STORED = ["float32", "float64", "float16", "bfloat16"]
_STORED += [f"{kind}{bits}" for kind in ("uint", "int") for bits in (8, 16, 32, 64)]
TYPES = {name: _STORED.index(name) for name in _STORED} | {"bool": _STORED.index("uint8")}
"""As whitecap_type numbers them."""

NUMBERS = frozenset((float, int, bool, np.float64))
"""The types that are known to be single real numbers."""


class Located(NamedTuple):
    """An array with its address, which is valid only while the array lives."""

    array: Array
    address: int
    layout: Layout

    @property
    def type(self) -> int:
        return TYPES[self.layout.dtype]


def locate(framework: Framework, array: Array) -> Located:
    return Located(array, *framework.locate(array))


def shape_of(value: Any) -> tuple[int, ...]:
    return () if type(value) in NUMBERS else tuple(value.shape if hasattr(value, "shape") else np.shape(value))


def example(like: Array, *values: Any) -> Array:
    """The array whose package and device a new one should have; None for NumPy's."""
    first = leader(*values, None) if like is None else like
    return first if like is not None or framework_of(first) is not NUMPY else None


def number(value: Any) -> float:
    if type(value) not in NUMBERS:
        if isinstance(value, str | bytes) or "complex" in str(getattr(value, "dtype", type(value))):
            raise TypeError(f"a distribution's parameters must be real numbers, not {value!r}")
        framework_of(value).constant(value)
    return float(value)


def trials(n: Any) -> Any:
    """As in NumPy, a number or a list loses its fractions. Those in an array are left for the library to refuse."""
    if isinstance(n, float | np.floating):
        return int(n) if math.isfinite(n) else n
    if isinstance(n, list | tuple) and (array := np.asarray(n)).dtype.kind == "f":
        return np.trunc(array)
    return n


def beside(framework: Framework, value: Any, out: Located, dense: bool = False) -> Located:
    """An array of parameters on the device of `out`, and apart from it."""
    if framework_of(value) is NUMPY:
        value = np.asarray(value)
        if value.dtype.kind == "O" or value.dtype == np.longdouble:
            value = value.astype(np.float64)
    elif framework_of(value) is not framework:
        raise TypeError(f"{framework.name} and {framework_of(value).name} arrays cannot be mixed in one call")
    if (name := dtype_name(value.dtype)) in REAL_OF or name not in TYPES:
        raise TypeError(f"a distribution's parameters must be real numbers, not {name}")
    if framework is not NUMPY and framework_of(value) is NUMPY:
        # It travels as bytes, because JAX may have no 64-bit types and would cut the numbers short.
        sent = locate(framework, framework.asarray(np.ravel(NUMPY.asarray(value)).view(np.uint8), out.array))
        return sent._replace(layout=Layout(sent.layout.device, name, value.shape, dense_strides(value.shape)))
    found = locate(framework, framework.constant(value, out.array))
    if found.layout.device != out.layout.device:
        raise ValueError(f"a parameter is on {found.layout.device}, but the output is on {out.layout.device}")
    if overlap(found, out) or (dense and found.layout.strides != dense_strides(found.layout.shape)):
        return locate(framework, framework.astype(found.array, found.layout.dtype))
    return found


def parameter_readers(framework: Framework) -> tuple[Callable[[Array], object], ...]:
    """Functions that agree on two of a package's plain arrays only if `beside` treats them alike."""
    if framework.name in ("NumPy", "CuPy"):  # They have no derivatives, and a layout says whether it is addressable.
        return tuple(framework.layout_readers())
    return *framework.layout_readers(), framework.addressable, framework.tracked


def broadcast_strides(layout: Layout, shape: tuple[int, ...]) -> list[int]:
    missing = len(shape) - len(layout.shape)
    if missing < 0 or any(own not in (1, length) for own, length in zip(layout.shape, shape[missing:], strict=True)):
        raise ValueError(f"a parameter of shape {layout.shape} does not broadcast to the output's {shape}")
    return [0] * missing + [0 if own == 1 else stride for own, stride in zip(*layout[2:], strict=True)]

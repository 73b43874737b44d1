"""Stand-ins for NumPy, SciPy, CuPy, JAX and PyTorch themselves, for a function whose first trace has failed.

Most of their functions take no stand-in for an array, and those that make an array from nothing never see one.
"""

import dataclasses
import functools
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import fft, signal
from . import arrays, composites
from .functions import FUNCTIONS, applying
from .value import Value

_PACKAGES = ("numpy", "scipy", "cupy", "cupyx", "jax", "torch")
_FREQUENCIES = ("fftfreq", "rfftfreq")
_NAMESAKES = {"emath", "ma", "matlib", "random", "scimath", "scimath_impl"}
"""Modules whose functions have NumPy's names and other meanings: emath.sqrt(-1) is 1j."""


def stand_in(x: Any) -> Any:
    """For a module or a function of those packages. Anything else stays as it is."""
    if isinstance(x, types.ModuleType):
        return _Module(x) if x.__name__.partition(".")[0] in _PACKAGES else x
    module = getattr(x, "__module__", None) or type(x).__module__
    return _function(module, getattr(x, "__name__", ""), x) if callable(x) else x


class _Module:
    def __init__(self, module: types.ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        x = getattr(self._module, name)
        if name in ("mgrid", "ogrid"):
            return _Grid(self.arange, self.linspace, sparse=name == "ogrid")
        if name == "get_array_module":
            return lambda *_: self
        if isinstance(x, types.ModuleType) or not callable(x):
            return stand_in(x)
        return _function(self._module.__name__, name, x)


@dataclasses.dataclass
class _Grid:
    arange: Callable[..., Value]
    linspace: Callable[..., Value]
    sparse: bool

    def __getitem__(self, slices: Any) -> Any:
        if isinstance(slices, slice):
            start, stop, step = (
                default if x is None else x for x, default in ((slices.start, 0), (slices.stop, 0), (slices.step, 1))
            )
            return (
                self.linspace(start, stop, int(abs(step)))
                if isinstance(step, complex)
                else self.arange(start, stop, step)
            )
        grids = arrays.meshgrid(*(self[item] for item in slices), indexing="ij", sparse=self.sparse)
        return grids if self.sparse else FUNCTIONS["stack"](grids)


def _has_values(x: Any) -> bool:
    return any(map(_has_values, x)) if isinstance(x, tuple | list) else isinstance(x, Value)


def _function(module: str, name: str, original: Callable[..., Any]) -> Callable[..., Any]:
    package = module.partition(".")[0]
    if package not in _PACKAGES or isinstance(original, type):
        return original
    if package == "torch":
        from .pytorch import FROM_NOTHING, translate

        name = getattr(original, "__name__", name)
        return (lambda *args, **kwargs: translate(name, args, kwargs)) if name in FROM_NOTHING else original

    traced = _counterpart(module, name)
    makes = traced is not None and (name in arrays.FROM_NOTHING or name in _FREQUENCIES)

    def call(*args: Any, **kwargs: Any) -> Any:
        given = _has_values([args, *kwargs.values()])
        if traced is None and given:
            raise TypeError(f"{module}.{name} cannot be fused")
        if traced is None or not (given or makes):
            if package == "numpy" or not isinstance(traced, np.ufunc) or not all(map(np.isscalar, args)):
                return original(*args, **kwargs)
            return traced(*args, **kwargs).item()  # The package's own would put the number on a device.
        kwargs.pop("like", None)
        if not makes:
            return traced(*args, **kwargs)
        kwargs.pop("device", None)
        dtype = kwargs.pop("dtype", None) if name in _FREQUENCIES else None
        x = traced(*args, **kwargs)
        if package == "jax" and not sys.modules["jax"].config.jax_enable_x64:
            x.trace.narrows_integers, x = True, arrays.narrowed(x)
        return x if dtype is None else x.astype(dtype)

    return call if traced is not None or not isinstance(original, np.ufunc) else original


@functools.cache
def _counterpart(module: str, name: str) -> Callable[..., Any] | None:
    """Whitecap's function that means the same. SciPy's stft and fftpack, say, have these names and other meanings."""
    parts = [part.strip("_") for part in module.split(".")]
    if "fft" in parts or (parts[0] == "numpy" and name in _FREQUENCIES):
        return getattr(fft, name) if name in fft.__all__ and "fast_len" not in name else None
    if "signal" in parts:
        return getattr(signal, name) if name in ("fftconvolve", "correlate", "welch") else None
    if parts[0] == "jax" and name == "stop_gradient":
        return applying(name)
    if parts[0] == "jax" and "nn" in parts:
        return composites.ACTIVATIONS.get(name)
    if parts[0] in ("scipy", "cupyx") or _NAMESAKES.intersection(parts) or (parts[0] == "jax" and "numpy" not in parts):
        return None
    ufunc = getattr(np, name, None)
    return FUNCTIONS.get(name, ufunc if isinstance(ufunc, np.ufunc) else None)

"""The array packages behind one interface. None but NumPy is imported before one of its arrays arrives."""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy as np

from .._devices import CACHE
from .framework import Array, Framework, Layout, Runner, Spec, dense_strides, dtype_name, overlap, require_same_device

__all__ = [
    "NUMPY",
    "Array",
    "Framework",
    "Layout",
    "Runner",
    "Spec",
    "compiling",
    "dense_strides",
    "dtype_name",
    "eager",
    "framework_of",
    "leader",
    "overlap",
    "require_same_device",
]

P = ParamSpec("P")
T = TypeVar("T")

NUMPY = Framework()
_MODULES = {"cupy": ".cupy", "torch": ".torch", "jax": ".jax", "jaxlib": ".jax"}
_frameworks: dict[type, Framework] = {}


def framework_of(x: object) -> Framework:
    """The package of an array. Lists, scalars and None are NumPy's."""
    kind = type(x)
    if kind not in _frameworks:
        packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
        module = next((_MODULES[package] for package in packages if package in _MODULES), None)
        framework = _frameworks[kind] = importlib.import_module(module, __name__).framework if module else NUMPY
        if (readers := framework.readers(kind)) is not None:
            CACHE.recognize(kind, readers, framework.modes, framework.guard)
    return _frameworks[kind]


for _example in (np.empty(0), 0, 0.0, 0j):
    framework_of(_example)


def leader(*arrays: object) -> Array:
    """The array whose package and device the others follow: the first that is not NumPy's."""
    foreign = [array for array in arrays if framework_of(array) is not NUMPY]
    if len(names := {framework_of(array).name for array in foreign}) > 1:
        raise TypeError(f"{' and '.join(sorted(names))} arrays cannot be mixed in one call")
    return (foreign or arrays)[0]


_is_dynamo_compiling: Callable[[], bool] = bool


def _has_dynamo() -> bool:
    global _is_dynamo_compiling
    if "torch._dynamo" not in sys.modules:
        return False
    if _is_dynamo_compiling is bool:
        _is_dynamo_compiling = sys.modules["torch"].compiler.is_dynamo_compiling
    return True


# As torch.compiler.assume_constant_result does. Reading the function, it would walk sys.modules while it imports.
vars(_has_dynamo)["_dynamo_marked_constant"] = True


def compiling() -> bool:
    """Whether torch.compile is reading this code, instead of Python running it."""
    return _has_dynamo() and _is_dynamo_compiling()


def eager(function: Callable[P, T]) -> Callable[P, T]:
    """Makes torch.compile leave a function, and all that it calls, to Python. Its graph breaks there."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        if not _has_dynamo():
            return function(*args, **kwargs)
        from .._operators.dynamo import uncompiled

        return uncompiled(function, *args, **kwargs)  # type: ignore[no-any-return]

    return wrapper

"""The array packages behind one interface. None but NumPy is imported before one of its arrays arrives."""

import importlib

from .framework import Array, Framework, Layout, dtype_name, require_same_device

__all__ = ["NUMPY", "Array", "Framework", "Layout", "dtype_name", "framework_of", "leader", "require_same_device"]

NUMPY = Framework()
_MODULES = {"cupy": ".cupy", "torch": ".torch", "jax": ".jax", "jaxlib": ".jax"}
_frameworks: dict[type, Framework] = {}


def framework_of(x: object) -> Framework:
    """The package of an array. Lists, scalars and None are NumPy's."""
    kind = type(x)
    if kind not in _frameworks:
        packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
        module = next((_MODULES[package] for package in packages if package in _MODULES), None)
        _frameworks[kind] = importlib.import_module(module, __name__).framework if module else NUMPY
    return _frameworks[kind]


def leader(*arrays: object) -> Array:
    """The array whose package and device the others follow: the first that is not NumPy's."""
    foreign = [array for array in arrays if framework_of(array) is not NUMPY]
    if len(names := {framework_of(array).name for array in foreign}) > 1:
        raise TypeError(f"{' and '.join(sorted(names))} arrays cannot be mixed in one call")
    return (foreign or arrays)[0]

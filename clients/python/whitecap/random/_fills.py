"""Fills an array from any distribution whose values are single numbers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array, Spec, eager, framework_of
from .._outputs import output_array
from .._problems import REAL_OF, Integers
from ._arguments import KINDS, NUMBERS, TYPES, Located, beside, broadcast_strides, example, number, shape_of
from ._position import Position
from ._tracing import can_be_traced, refuse_if_traced

_DEFAULT_TYPES = {"bits": "uint32", "bernoulli": "bool", "complex_normal": "complex128"}
_DEFAULT_TYPES |= dict.fromkeys(
    ("integers", "integers_below", "poisson", "binomial", "geometric", "negative_binomial"), "int64"
)

_SINGLE = {name: kind for name, kind in KINDS.items() if _DEFAULT_TYPES.get(name, "int64") == "int64"}
"""The kinds whose single values come straight from the library's buffer."""

Size = Integers | None

Bounds = Callable[[str], Sequence[int]]
"""Integers' bounds for the output's dtype, modulo 2**64."""


class Recipe(NamedTuple):
    """What a fill of a new array found out, which spares the next one of its kind most of the host's time."""

    allocate: Callable[[], Array]
    address_of: Callable[[Array], int]
    stream_of: Callable[[], int]
    device: str
    dtype: str
    kind_and_type: tuple[int, int]
    shape: tuple[int, ...]
    strides: tuple[int, ...]


_RECIPES: dict[object, Recipe] = {}
_INT = frozenset((int,))


class Fills(Position):
    def _draw(self, kind: str, parameters: tuple[Any, ...], size: Size, dtype: Any, out: Array, like: Array) -> Array:
        if size is None and dtype is None and out is None and like is None and kind in _SINGLE:
            code = _SINGLE[kind]
            value = (
                self._untraced("single", code, parameters) if can_be_traced() else self._host.single(code, parameters)
            )
            if value is not None:
                return value
        return self._fill(kind, parameters, size, dtype, out, like)

    @eager
    def _untraced(self, method: str, *arguments: object) -> Any:
        """Takes a method's name, because torch.compile drops the object from the extension's bound methods."""
        refuse_if_traced()
        return getattr(self._host, method)(*arguments)

    @eager
    def _fill(
        self,
        kind: str,
        parameters: tuple[Any, ...],
        size: Size,
        dtype: Any,
        out: Array,
        like: Array,
        bounds: Bounds | None = None,
    ) -> Array:
        refuse_if_traced()
        numbers: Sequence[float] = parameters
        given: dict[int, Any] = {}
        key = None
        if NUMBERS.issuperset(map(type, parameters)):
            key = _key(kind, size, dtype, like) if out is None else None
            if recipe := _RECIPES.get(key):
                allocate, address_of, stream_of, device, name, fixed, shape, strides = recipe
                out = allocate()
                limits = bounds(name) if bounds else (0, 0)
                self._on(device).fill(*fixed, address_of(out), stream_of(), shape, strides, numbers, limits, ())
                return out
        else:
            given = {i: value for i, value in enumerate(parameters) if shape_of(value)}
            numbers = [0.0 if i in given else number(value) for i, value in enumerate(parameters)]
        plain = size is None and out is None and like is None and not given
        if out is None:
            if size is None:
                size = np.broadcast_shapes(*map(shape_of, given.values()))
            if given:
                like = example(like, *given.values())
        framework, out = output_array(size, dtype, out, like, default_type(kind))
        address, layout = framework.locate(out)
        device, name, shape, strides = layout
        require_storable(kind, name)
        arrays = {i: beside(framework, value, Located(out, address, layout)) for i, value in given.items()}
        fixed = KINDS[kind], TYPES[REAL_OF.get(name, name)]
        self._on(device).fill(
            *fixed,
            address,
            framework.stream(out),
            shape,
            strides,
            numbers,
            bounds(name) if bounds else (0, 0),
            [(i, each.address, each.type, broadcast_strides(each.layout, shape)) for i, each in arrays.items()],
        )
        framework.written(out, device)
        if key is not None:
            if len(_RECIPES) >= 256:
                _RECIPES.clear()
            readers = framework.address_reader() or framework.address, framework.stream_reader(out) or int
            _RECIPES[key] = Recipe(
                framework.allocator(Spec(name, shape), out), *readers, device, name, fixed, shape, strides
            )
        return out.item() if plain else out


def default_type(kind: str) -> str:
    return _DEFAULT_TYPES.get(kind, "float64")


def require_storable(kind: str, dtype: str) -> None:
    if (dtype in REAL_OF) != (kind == "complex_normal") or (dtype == "bool" and kind == "bits"):
        raise TypeError(f"{kind} values cannot be stored as {dtype}")


def _key(kind: str, size: Size, dtype: Any, like: Array) -> object:
    """All that a new array's recipe depends on, or None if it should have none."""
    whole = type(size) is int or (type(size) is tuple and _INT.issuperset(map(type, size)))
    if not whole or type(dtype).__hash__ is None:
        return None
    if like is None:
        return kind, size, dtype
    framework = framework_of(like)
    if type(like) is not framework.array_type:  # Nor is any of JAX's, whose types depend on its settings.
        return None
    return kind, size, dtype, framework, framework.layout(like).device

"""Fills an array from any distribution whose values are single numbers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _native
from .._arrays import Array, Framework, Spec, compiling, eager
from .._outputs import output_array
from .._problems import REAL_OF, Integers
from ._arguments import (
    KINDS,
    TYPES,
    Located,
    beside,
    broadcast_strides,
    example,
    locate,
    number,
    parameter_readers,
    shape_of,
)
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


Asked = tuple[str, tuple[Any, ...], Size, Any, Array, Array]
"""A fill's kind, parameters, size, dtype, out and like."""

_RECIPES = _native.Recipes()
"""What earlier fills found out, which spares the next one of each kind most of the host's time."""


class Fills(Position):
    def _draw(self, kind: str, parameters: tuple[Any, ...], size: Size, dtype: Any, out: Array, like: Array) -> Array:
        if size is None and dtype is None and out is None and like is None and kind in _SINGLE:
            code = _SINGLE[kind]
            value = (
                self._untraced("single", code, parameters) if can_be_traced() else self._host.single(code, parameters)
            )
            if value is not None:
                return value
        if not compiling():
            refuse_if_traced()
            filled = _RECIPES.fill(self._handles, kind, parameters, size, dtype, out, like, None)
            if filled is not None:
                return filled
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
        filled = _RECIPES.fill(self._handles, kind, parameters, size, dtype, out, like, bounds)
        if filled is not None:
            return filled
        asked = kind, parameters, size, dtype, out, like
        given = {i: value for i, value in enumerate(parameters) if shape_of(value)}
        numbers = [0.0 if i in given else number(value) for i, value in enumerate(parameters)]
        plain = size is None and out is None and like is None and not given
        if out is None:
            if size is None:
                size = np.broadcast_shapes(*map(shape_of, given.values()))
            if given:
                like = example(like, *given.values())
        framework, out = output_array(size, dtype, out, like, default_type(kind))
        output = locate(framework, out)
        device, name, shape, strides = output.layout
        require_storable(kind, name)
        arrays = {i: beside(framework, value, output) for i, value in given.items()}
        forms = [(i, each.type, broadcast_strides(each.layout, shape)) for i, each in arrays.items()]
        fill = _native.DirectFill(KINDS[kind], TYPES[REAL_OF.get(name, name)], shape, strides, forms)
        addresses = [each.address for each in arrays.values()]
        limits = bounds(name) if bounds else (0, 0)
        self._on(device).fill(fill, numbers, limits, addresses, output.address, framework.stream(out))
        framework.written(out, device)
        if not plain and type(out) is framework.array_type:  # Never for JAX, whose type is abstract.
            _keep_recipe(asked, fill, framework, output, arrays)
        return out.item() if plain else out


def default_type(kind: str) -> str:
    return _DEFAULT_TYPES.get(kind, "float64")


def require_storable(kind: str, dtype: str) -> None:
    if (dtype in REAL_OF) != (kind == "complex_normal") or (dtype == "bool" and kind == "bits"):
        raise TypeError(f"{kind} values cannot be stored as {dtype}")


def _keep_recipe(
    asked: Asked, fill: _native.DirectFill, framework: Framework, output: Located, arrays: dict[int, Located]
) -> None:
    _, parameters, _, _, out, like = asked
    array, _, (device, name, shape, _) = output
    for i, x in enumerate(parameters):
        in_place = i in arrays and arrays[i].array is x and type(x) is framework.array_type
        if not (in_place or isinstance(x, int | float)):
            return
    obtain: Callable[..., Array]
    if out is not None:
        readers, obtain = framework.layout_readers(), framework.check_output
    elif like is None or type(like) is framework.array_type:
        readers = [] if like is None else framework.device_readers()
        obtain = framework.allocator(Spec(name, shape), array)
    else:
        return
    address, stream = framework.address_reader() or framework.address, framework.stream_reader(array)
    recipe = _native.Recipe(fill, device, name, obtain, address, stream, framework.written)
    _RECIPES.keep(*asked, tuple(readers), parameter_readers(framework), recipe)

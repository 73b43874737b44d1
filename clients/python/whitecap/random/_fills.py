"""Fills an array from any distribution whose values are single numbers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._arrays import Array
from .._outputs import output_array
from .._problems import REAL_OF, Integers
from ._arguments import KINDS, NUMBERS, TYPES, Located, beside, broadcast_strides, example, number, shape_of
from ._position import Position
from ._tracing import can_be_traced, eager, refuse_if_traced

_DEFAULT_TYPES = {"bits": "uint32", "bernoulli": "bool", "complex_normal": "complex128"}
_DEFAULT_TYPES |= dict.fromkeys(
    ("integers", "integers_below", "poisson", "binomial", "geometric", "negative_binomial"), "int64"
)

Size = Integers | None

Bounds = Callable[[str], Sequence[int]]
"""Integers' bounds for the output's dtype, modulo 2**64."""


class Fills(Position):
    def _draw(self, kind: str, parameters: tuple[Any, ...], size: Size, dtype: Any, out: Array, like: Array) -> Array:
        if (
            size is None
            and dtype is None
            and out is None
            and like is None
            and NUMBERS.issuperset(map(type, parameters))
        ):
            default = _DEFAULT_TYPES.get(kind)
            if default is None:
                return self._single(self._host.real, KINDS[kind], *parameters)
            if default == "int64":
                return self._single(self._host.count, KINDS[kind], *parameters)
        return self._fill(kind, parameters, size, dtype, out, like)

    @staticmethod
    def _single(draw: Callable[..., Any], *arguments: Any) -> Any:
        return _untraced(draw, *arguments) if can_be_traced() else draw(*arguments)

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
        if not NUMBERS.issuperset(map(type, parameters)):
            given = {i: value for i, value in enumerate(parameters) if shape_of(value)}
            numbers = [0.0 if i in given else number(value) for i, value in enumerate(parameters)]
        plain = size is None and out is None and like is None and not given
        if out is None:
            if size is None:
                size = np.broadcast_shapes(*map(shape_of, given.values()))
            if given:
                like = example(like, *given.values())
        framework, out = output_array(size, dtype, out, like, _DEFAULT_TYPES.get(kind, "float64"))
        address, layout = framework.locate(out)
        device, name, shape, strides = layout
        if (name in REAL_OF) != (kind == "complex_normal") or (name == "bool" and kind == "bits"):
            raise TypeError(f"{kind} values cannot be stored as {name}")
        arrays = {i: beside(framework, value, Located(out, address, layout)) for i, value in given.items()}
        self._on(device).fill(
            KINDS[kind],
            TYPES[REAL_OF.get(name, name)],
            address,
            framework.stream(out),
            shape,
            strides,
            numbers,
            bounds(name) if bounds else (0, 0),
            [(i, each.address, each.type, broadcast_strides(each.layout, shape)) for i, each in arrays.items()],
        )
        framework.written(out, device)
        return out.item() if plain else out


@eager
def _untraced(draw: Callable[..., Any], *arguments: Any) -> Any:
    refuse_if_traced()
    return draw(*arguments)

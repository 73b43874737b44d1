"""A generator inside a fused function, whose draws are the pipeline's random sources."""

import math
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from .._arrays import Array
from .._outputs import output_spec
from .._problems import integer, word
from .._tracing import Trace, Value
from ._arguments import KINDS, number
from ._fills import Size
from ._generator import Generator
from ._position import ENGINES, Engine, Ordering
from ._stateless import Fill


class FusedGenerator(Generator):
    """What Generator gives for a seed or a stream that is a stand-in. Each draw's offset is known from the shapes."""

    def __init__(
        self, seed: Any = None, engine: Engine = "philox", stream: Any = None, *, ordering: Ordering = "native"
    ) -> None:
        if (engine, ordering) != ("philox", "native"):
            raise ValueError(f"a fused function draws from 'philox' in its native order, not {engine!r} {ordering!r}")
        self._trace: Trace = (seed if isinstance(seed, Value) else stream).trace
        self._keys = [self._key(seed, "seed"), self._key(0 if stream is None else stream, "stream")]
        self._offset = 0

    def _key(self, x: Any, name: str) -> int:
        if isinstance(x, Value) and not x.shape:
            self._trace.seeded_by_numbers |= not x.given and x.base is None
        elif isinstance(x, Value) or not hasattr(x, "__index__"):
            raise TypeError(f"the {name} must be one integer, not {x!r}")
        else:
            x = self._trace.exact_key(word(x, name))
        return self._trace.number_of(x, "Generator")

    @property
    def offset(self) -> int:
        return self._offset

    @offset.setter
    def offset(self, offset: int) -> None:
        self._offset = integer(offset)

    def _draw(self, kind: str, parameters: tuple[Any, ...], size: Size, dtype: Any, out: Array, like: Array) -> Array:
        if out is not None:
            raise TypeError("a draw with out= cannot be fused: use its result")
        trace = self._trace
        if size is None:
            size = trace.apply("add", *parameters).shape
        name, shape = output_spec(size, dtype, None, "float64")
        name = trace.widest if name == "float64" else name
        x = trace.value(trace.pipeline.random(self._keys, KINDS[kind], name, shape, self._offset))
        if any(isinstance(each, Value | list | tuple) for each in parameters):
            x = self._scaled(kind, x, parameters)
        elif (numbers := [*map(number, parameters)]) != [0, 1]:
            Fill(ENGINES.index("philox"), kind, name, numbers, (0, 0), ()).check()
            x = self._scaled(kind, x, parameters)
        self._offset += math.prod(shape) * (2 if name == "float64" else 1)
        return x

    def _scaled(self, kind: str, x: Value, parameters: tuple[Any, ...]) -> Value:
        given = [self._trace.value_of(each, kind) for each in parameters]
        if any("complex" in each.type_name for each in given):
            raise TypeError("a distribution's parameters must be real numbers, not complex")
        a, b = (each.astype(x.type_name).then("broadcast", x.shape) for each in given)
        if kind == "normal":
            return x * b + a
        # Rounding must not reach b. This is its predecessor (Rump, Zimmermann, Boldo and Melquiond, 2009).
        epsilon = float(np.finfo(x.type_name).eps)
        last = b - abs(b) * (epsilon / 2 * (1 + epsilon))
        return self._trace.apply("maximum", self._trace.apply("minimum", x * (b - a) + a, last), a)

    def __repr__(self) -> str:
        return f"<Generator in a fused function, at offset {self._offset}>"


_FUSED = ("random", "uniform", "standard_normal", "normal")


def _refusal(name: str) -> Callable[..., NoReturn]:
    def member(*_: Any) -> NoReturn:
        raise TypeError(f"a generator's {name} cannot be fused, only {', '.join(_FUSED)}: draw outside the function")

    return member


for _name in dir(Generator):
    if not _name.startswith("_") and _name not in (*_FUSED, "offset"):
        setattr(FusedGenerator, _name, property(_refusal(_name), _refusal(_name)))

"""A generator whose seed, stream and offset are an array of CuPy, PyTorch or JAX, so that its fills can be traced."""

import contextlib
import copy
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from .._arrays import NUMPY, Array, compiling, dtype_name, eager, framework_of, leader
from .._outputs import output_spec
from .._problems import word
from ._arguments import TYPES, number, shape_of
from ._continuous import Continuous
from ._discrete import Discrete
from ._fills import Bounds, Size, default_type, require_storable
from ._generator import Generator
from ._position import ENGINES, Engine, Ordering, number_of
from ._stateless import Fill
from ._tracing import jax_scope, refuse_if_fused, refuse_if_traced


def _is_foreign(x: Any) -> bool:
    return framework_of(x) is not NUMPY and framework_of(x).owns(x)


def position_of(seed: Any, stream: Any) -> Array:
    """A seed and a stream, of which at least one is an array, at offset 0."""
    like = leader(seed, stream)
    return framework_of(like).pack([_word(seed, "seed"), _word(stream, "stream"), 0], like)


def _word(x: Any, name: str) -> Any:
    if not _is_foreign(x) and hasattr(x, "__index__"):
        return word(x, name)
    if _is_foreign(x) and x.ndim == 0 and str(x.dtype).removeprefix("torch.").startswith(("int", "uint", "key<fry>")):
        return x
    raise TypeError(f"the {name} must be one integer, or a key of jax.random.key's default kind, not {x!r}")


def draw(engine: str, position: Array, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Array, Array]:
    """What one of Generator's methods gives at a position, and the next position."""
    like = position if kwargs.get("like") is None else kwargs["like"]
    return getattr(_Draw(engine, position), name)(*args, **kwargs | {"like": like})  # type: ignore[no-any-return]


class _Draw(Continuous, Discrete):
    def __init__(self, engine: str, position: Array) -> None:
        self.engine, self.position = engine, position

    def _draw(self, kind: str, parameters: tuple[Any, ...], size: Size, dtype: Any, out: Array, like: Array) -> Array:
        return self._fill(kind, parameters, size, dtype, out, like)

    def _integers(self, low: Any, high: Any, size: Size, dtype: Any, endpoint: bool, out: Array, like: Array) -> Array:
        """A bound on a device gets an axis, because one without would be read on the host."""
        if size is None and out is None:
            size = np.broadcast_shapes(shape_of(low), shape_of(high))
        low, high = (x[None] if _is_foreign(x) and x.ndim == 0 else x for x in (low, high))
        return super()._integers(low, high, size, dtype, endpoint, out, like)

    def _fill(
        self,
        kind: str,
        parameters: tuple[Any, ...],
        size: Size,
        dtype: Any,
        out: Array,
        like: Array,
        bounds: Bounds | None = None,
    ) -> tuple[Array, Array]:
        like = like if out is None else out
        framework = framework_of(self.position)
        for x in (like, *filter(_is_foreign, parameters)):
            if not framework.owns(x):
                raise TypeError(f"a generator seeded by a {framework.name} array cannot take {type(x).__name__} arrays")
        given = {i: _parameter(x) for i, x in enumerate(parameters) if _is_foreign(x) or shape_of(x)}
        if size is None and out is None:
            size = framework.namespace.broadcast_shapes(*(x.shape for x in given.values()))
        name, shape = output_spec(size, dtype, out, default_type(kind))
        require_storable(kind, name := framework.stored_type(name))
        numbers = [0.0 if i in given else number(x) for i, x in enumerate(parameters)]
        fill = Fill(ENGINES.index(self.engine), kind, name, numbers, bounds(name) if bounds else (0, 0), list(given))
        fill.check()
        arrays = [x.reshape(()) if not shape and x.shape == (1,) else x for x in given.values()]
        values, following = framework.fill(fill, self.position, arrays, shape, like)
        if out is None:
            return values, following
        out[...] = values
        return out, following


def _parameter(x: Any) -> Array:
    array = x if _is_foreign(x) else NUMPY.asarray(x)
    if dtype_name(array.dtype) not in TYPES:
        raise TypeError(f"a distribution's parameters must be real numbers, not {dtype_name(array.dtype)}")
    return array


class ArrayGenerator(Generator):
    """What Generator gives for a seed or a stream that is an array. Only fills leave the position on its device."""

    def __init__(
        self, seed: Any = None, engine: Engine = "philox", stream: Any = None, *, ordering: Ordering = "native"
    ) -> None:
        if ordering != "native":
            raise ValueError(f"a seed or a stream that is an array needs the native ordering, not {ordering!r}")
        self._engine = ENGINES[number_of("engine", engine, ENGINES)]
        self._twin: Generator | None = None
        if compiling():
            from .._operators.dynamo import random_position

            self._position, self._scope = random_position(seed, 0 if stream is None else stream), None
        else:
            self._position, self._scope = position_of(seed, 0 if stream is None else stream), jax_scope()

    def _fill_here(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Array:
        if compiling():
            from .._operators.dynamo import random_draw

            values, following = random_draw(self._engine, self._position, name, args, kwargs)
            self._position.copy_(following)
            return values
        refuse_if_fused()
        if jax_scope() is not self._scope:
            raise TypeError(
                "this generator was made outside the function that is being traced, where its numbers would repeat: "
                "make one inside, with a seed or a stream that is an argument"
            )
        values, following = draw(self._engine, self._position, name, args, kwargs)
        self._position = framework_of(following).assigned(self._position, following)
        return values

    @contextlib.contextmanager
    def _on_host(self) -> Iterator[Generator]:
        """An ordinary generator at this position, which waits for the device. This one then follows it."""
        refuse_if_traced()
        framework = framework_of(self._position)
        if framework.capturing(self._position):
            raise ValueError("the stream is capturing, and only fills can be captured")
        before = seed, stream, offset = framework.unpack(self._position)
        twin = self._twin
        if twin is None or (twin.seed, twin.stream) != (seed, stream):
            twin = self._twin = Generator(seed, self._engine, stream)
        twin.offset = offset
        yield twin
        engine, ordering, *after = twin._host.state()
        if ordering != 0:
            self._twin = None
            raise ValueError("a seed or a stream that is an array needs the native ordering")
        self._engine = ENGINES[engine]
        if after != before:
            self._position = framework.assigned(self._position, framework.pack(after, self._position))

    @property
    def _host(self) -> Any:  # type: ignore[override]
        raise TypeError("NumPy cannot draw from a generator whose seed or stream is an array: give it integers")

    def __reduce__(self) -> Any:
        return object.__new__, (ArrayGenerator,), (self._engine, copy.deepcopy(self._position), copy.copy(self._twin))

    def __setstate__(self, saved: Any) -> None:
        (self._engine, self._position, self._twin), self._scope = saved, None

    def __repr__(self) -> str:
        return f"<Generator {self._engine} at {self._position!r}>"


def _as_operator(name: str) -> Callable[..., Array]:
    def method(self: ArrayGenerator, *args: Any, **kwargs: Any) -> Array:
        return self._fill_here(name, args, kwargs)

    return method


def _through_the_host(function: Callable[..., Any]) -> Callable[..., Any]:
    @eager
    @functools.wraps(function)
    def method(self: ArrayGenerator, *args: Any, **kwargs: Any) -> Any:
        with self._on_host() as twin:
            return function(twin, *args, **kwargs)

    return method


for _name in (name for name in dir(Generator) if not name.startswith("_") and name != "bit_generator"):
    _member = getattr(Generator, _name)
    if isinstance(_member, property):
        _member = property(_through_the_host(_member.__get__), _through_the_host(_member.__set__))
    elif _name != "bytes" and (_name in vars(Continuous) or _name in vars(Discrete)):
        _member = _as_operator(_name)
    else:
        _member = _through_the_host(_member)
    setattr(ArrayGenerator, _name, _member)

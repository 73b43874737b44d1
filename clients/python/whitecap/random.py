"""Random numbers that depend on engine, seed, stream and offset alone: the same bits on any device, in any language."""

import math
import operator
import secrets
import threading
from typing import Any, Literal

import numpy as np

from . import _native
from ._arrays import Array, dtype_name, framework_of, leader
from ._devices import context
from ._outputs import output_array
from ._problems import REAL_OF, Integers, word

__all__ = ["Generator"]


class Generator:
    """A position in a random stream, with the methods of numpy.random.Generator.

    Each method fills `out`, which may be any strided view, or makes an array of the package and on the device of
    `like`, which is NumPy's by default. One generator serves any number of devices and threads.
    """

    def __init__(
        self,
        seed: int | None = None,
        engine: Literal["philox", "xorwow", "mrg32k3a"] = "philox",
        stream: int = 0,
        *,
        ordering: Literal["native", "curand", "curand-legacy", "rocrand"] = "native",
    ) -> None:
        """With no seed, takes one from the operating system. `ordering` can reproduce a vendor's host API."""
        seed = secrets.randbits(64) if seed is None else word(seed, "seed")
        self._lock = threading.Lock()
        self._device = "cpu"
        self._native = _native.Generator(context("cpu"), engine, ordering, seed, word(stream, "stream"))

    @property
    def seed(self) -> int:
        return self._native.seed

    @property
    def stream(self) -> int:
        """Which of the seed's independent sequences this is."""
        return self._native.stream

    @property
    def offset(self) -> int:
        """The 32-bit words drawn so far: one for each value, or two if it has 64 bits."""
        return self._native.offset

    @offset.setter
    def offset(self, offset: int) -> None:
        with self._lock:
            self._native.offset = word(offset, "offset")

    @property
    def state(self) -> str:
        """The whole state as one line of text, in the format of whitecap_generator_save."""
        return self._native.save()

    @state.setter
    def state(self, text: str) -> None:
        with self._lock:
            self._native.restore(text)

    def __reduce__(self) -> tuple[type["Generator"], tuple[int], str]:
        return type(self), (0,), self.state

    def __setstate__(self, text: str) -> None:
        self.state = text

    def __repr__(self) -> str:
        return f"<Generator {self.state.removesuffix(' end').partition('engine ')[2]}>"

    def random(
        self, size: Integers | None = None, dtype: Any = None, out: Array = None, *, like: Array = None
    ) -> Array:
        """Uniform on [0, 1)."""
        return self.uniform(size=size, dtype=dtype, out=out, like=like)

    def uniform(
        self,
        low: Array = 0.0,
        high: Array = 1.0,
        size: Integers | None = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        """Uniform on [low, high)."""
        request = _Request(size, dtype, out, like, "float64", low, high)
        if request.scalar:
            return self._fill("uniform", request, a=low, b=high)
        low, high = request.parameters()
        width = _not_negative(high - low, "high - low")
        return request.rescale(self._fill("uniform", request, b=1), low, width)

    def standard_normal(
        self, size: Integers | None = None, dtype: Any = None, out: Array = None, *, like: Array = None
    ) -> Array:
        return self.normal(size=size, dtype=dtype, out=out, like=like)

    def normal(
        self,
        loc: Array = 0.0,
        scale: Array = 1.0,
        size: Integers | None = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        request = _Request(size, dtype, out, like, "float64", loc, scale)
        if request.scalar:
            return self._fill("normal", request, a=loc, b=scale)
        loc, scale = request.parameters()
        _not_negative(scale, "scale")
        return request.rescale(self._fill("normal", request, b=1), loc, scale)

    def complex_normal(
        self,
        scale: float = 1.0,
        size: Integers | None = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        """Circular complex normal values, the mean of whose squared modulus is scale squared."""
        return self._fill("complex_normal", _Request(size, dtype, out, like, "complex128"), a=scale)

    def lognormal(
        self,
        mean: float = 0.0,
        sigma: float = 1.0,
        size: Integers | None = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        """The exponential of a normal value with this mean and sigma."""
        return self._fill("lognormal", _Request(size, dtype, out, like, "float64"), a=mean, b=sigma)

    def standard_exponential(
        self,
        size: Integers | None = None,
        dtype: Any = None,
        method: Literal["zig", "inv"] = "zig",
        out: Array = None,
        *,
        like: Array = None,
    ) -> Array:
        """`method` is NumPy's choice of algorithm, and changes nothing here."""
        return self.exponential(size=size, dtype=dtype, out=out, like=like)

    def exponential(
        self,
        scale: Array = 1.0,
        size: Integers | None = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        request = _Request(size, dtype, out, like, "float64", scale)
        if request.scalar:
            return self._fill("exponential", request, a=scale)
        scale = _not_negative(request.parameters()[0], "scale")
        return request.rescale(self._fill("exponential", request, a=1), 0, scale)

    def standard_gamma(
        self, shape: float, size: Integers | None = None, dtype: Any = None, out: Array = None, *, like: Array = None
    ) -> Array:
        return self.gamma(shape, size=size, dtype=dtype, out=out, like=like)

    def gamma(
        self,
        shape: float,
        scale: Array = 1.0,
        size: Integers | None = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        request = _Request(size, dtype, out, like, "float64", scale)
        if request.scalar:
            return self._fill("gamma", request, a=shape, b=scale)
        scale = _not_negative(request.parameters()[0], "scale")
        return request.rescale(self._fill("gamma", request, a=shape, b=1), 0, scale)

    def chisquare(
        self, df: float, size: Integers | None = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self.gamma(_number(df) / 2, 2.0, size, dtype=dtype, out=out, like=like)

    def bernoulli(
        self, p: float = 0.5, size: Integers | None = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        """True, or 1, with probability p."""
        return self._fill("bernoulli", _Request(size, dtype, out, like, "bool"), a=p)

    def poisson(
        self,
        lam: Array = 1.0,
        size: Integers | None = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        """Exact counts, for means of at most 1e9."""
        request = _Request(size, dtype, out, like, "int64", lam)
        if request.scalar:
            return self._fill("poisson", request, a=lam)
        framework = request.framework
        means = framework.namespace.broadcast_to(request.parameters("float64")[0], request.layout.shape)
        means = framework.astype(means, "float64")
        address, layout = framework.locate(means)
        return self._fill("poisson_each", request, lambdas=address, lambda_type=layout.dtype)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Integers | None = None,
        dtype: Any = None,
        endpoint: bool = False,
        *,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        """Unbiased integers from low up to high, or from 0 up to low. `endpoint` includes the upper bound."""
        if high is None:
            low, high = 0, low
        first, last = operator.index(low), operator.index(high) - (not endpoint)
        request = _Request(size, dtype, out, like, "int64")
        name = request.layout.dtype
        if not name.startswith(("bool", "int", "uint")):
            raise TypeError(f"integers cannot be stored as {name}")
        least, most = (0, 1) if name == "bool" else (np.iinfo(name).min, np.iinfo(name).max)
        if not least <= first <= last <= most:
            raise ValueError(f"the integers from {first} to {last} are no range of {name}")
        return self._fill("integers", request, low=first % 2**64, high=last % 2**64)

    def bits(self, size: Integers | None = None, dtype: Any = None, out: Array = None, *, like: Array = None) -> Array:
        """Raw bits in any integer type. As uint32, the default, they are the engine's own words."""
        return self._fill("bits", _Request(size, dtype, out, like, "uint32"))

    def bytes(self, length: int) -> bytes:
        """The engine's words, low byte first."""
        if length < 0:
            raise ValueError(f"length {length} is negative")
        return self.bits(math.ceil(length / 4)).astype("<u4").tobytes()[:length]  # type: ignore[no-any-return]

    def _fill(self, kind: str, request: "_Request", a: object = 0, b: object = 0, **others: Any) -> Array:
        framework, out = request.framework, request.out
        device, dtype, shape, strides = request.layout
        if (dtype in REAL_OF) != (kind == "complex_normal") or (dtype == "bool" and kind == "bits"):
            raise TypeError(f"{kind} values cannot be stored as {dtype}")
        stored = "uint8" if dtype == "bool" else REAL_OF.get(dtype, dtype)
        stream = framework.stream(out)
        with self._lock:
            if device != self._device:
                moved = _native.Generator(context(device), "philox", "native", 0, 0)
                moved.restore(self._native.save())
                self._native, self._device = moved, device
            self._native.fill(kind, stored, request.address, stream, shape, strides, _number(a), _number(b), **others)
        framework.written(out, device)
        return out.item() if request.plain else out


class _Request:
    """The array that one call fills, and those of its parameters that may be arrays too."""

    def __init__(
        self, size: Integers | None, dtype: Any, out: Array, like: Array, default: str, *values: Array
    ) -> None:
        self.values = values
        shapes = [] if all(isinstance(value, int | float) for value in values) else list(map(np.shape, values))
        self.scalar = not any(shapes)
        self.plain = self.scalar and size is None and out is None and like is None
        if size is None and out is None:
            size = np.broadcast_shapes(*shapes)
        if like is None and out is None and not self.scalar:
            first = leader(*values)
            like = first if framework_of(first).owns(first) else None
        self.framework, self.out = output_array(size, dtype, out, like, default)
        self.address, self.layout = self.framework.locate(self.out)
        if not self.scalar and np.broadcast_shapes(self.layout.shape, *shapes) != self.layout.shape:
            raise ValueError(f"parameters of shapes {shapes} do not broadcast to the output's {self.layout.shape}")

    def parameters(self, dtype: str | None = None) -> list[Array]:
        """Each as an array beside the output."""
        framework = self.framework
        arrays = [framework.asarray(value, self.out) for value in self.values]
        if any(dtype_name(array.dtype) in REAL_OF for array in arrays):
            raise TypeError("a distribution's parameters must be real")
        return [framework.astype(array, dtype or self.layout.dtype) for array in arrays]

    @staticmethod
    def rescale(values: Array, offset: Array, factor: Array) -> Array:
        values *= factor
        values += offset
        return values


def _number(value: Any) -> float:
    if isinstance(value, float | int):
        return float(value)
    if np.shape(value) or isinstance(value, str):
        raise TypeError(f"this parameter must be one number, not a {type(value).__name__}")
    if framework_of(value).tracked(value):
        raise ValueError("this parameter carries no gradient: detach it")
    return float(value)


def _not_negative(values: Array, name: str) -> Array:
    if not (values >= 0).all():
        raise ValueError(f"{name} has a value that is negative or not a number")
    return values

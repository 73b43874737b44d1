"""The methods that draw counts, integers and bits. Unless they say otherwise, they mean what NumPy's do."""

import math
from typing import Any

import numpy as np

from .._arrays import NUMPY, Array, dtype_name, eager, framework_of
from .._problems import integers
from ._arguments import TYPES, shape_of, trials
from ._fills import Fills, Size
from ._tracing import can_be_traced

_LIMITS = {name: (int(np.iinfo(name).min), int(np.iinfo(name).max)) for name in TYPES if "int" in name}
_LIMITS["bool"] = 0, 1


class Discrete(Fills):
    def bernoulli(
        self, p: Array = 0.5, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        """True, or 1, with probability p."""
        return self._draw("bernoulli", (p,), size, dtype, out, like)

    def poisson(
        self, lam: Array = 1.0, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        """Exact counts, for means of at most 1e9."""
        return self._draw("poisson", (lam,), size, dtype, out, like)

    def binomial(
        self, n: Array, p: Array, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self._draw("binomial", (trials(n), p), size, dtype, out, like)

    def geometric(
        self, p: Array, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self._draw("geometric", (p,), size, dtype, out, like)

    def negative_binomial(
        self, n: Array, p: Array, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self._draw("negative_binomial", (n, p), size, dtype, out, like)

    def integers(
        self,
        low: Array,
        high: Array = None,
        size: Size = None,
        dtype: Any = None,
        endpoint: bool = False,
        *,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        """Unbiased integers from low up to high, or from 0 up to low. `endpoint` includes the upper bound."""
        if high is None:
            low, high = 0, low
        plain = dtype is None and out is None and type(low) is type(high) is int
        if plain and -(2**63) <= low <= (last := high - (not endpoint)) < 2**63:
            if size is None and like is None:
                return self._untraced("integer", low, last) if can_be_traced() else self._host.integer(low, last)
            return self._fill("integers", (0, 0), size, None, None, like, lambda _: (low % 2**64, last % 2**64))
        return self._integers(low, high, size, dtype, endpoint, out, like)

    def bits(self, size: Size = None, dtype: Any = None, out: Array = None, *, like: Array = None) -> Array:
        """Raw bits in any integer type. As uint32, the default, they are the engine's own words."""
        return self._fill("bits", (), size, dtype, out, like)

    def bytes(self, length: int) -> bytes:
        """The engine's words, low byte first."""
        if length < 0:
            raise ValueError(f"length {length} is negative")
        return self.bits(math.ceil(length / 4)).astype("<u4").tobytes()[:length]  # type: ignore[no-any-return]

    @eager
    def _integers(self, low: Any, high: Any, size: Size, dtype: Any, endpoint: bool, out: Array, like: Array) -> Array:
        if 0 in (integers(size, "the size") if size is not None else shape_of(out)):
            low, high, endpoint = 0, 0, True  # As in NumPy, no values need no range.
        low, high = _whole(low), _whole(high)
        if type(low) is type(high) is int and low >= high + bool(endpoint):
            raise ValueError(f"low is {low}, but must be {'at most' if endpoint else 'below'} high, which is {high}")
        if not endpoint and (isinstance(high, int) or high.dtype == object):
            high, endpoint = high - 1, True  # Only so can the bound of uint64's whole range be passed on.
        low, high = _typed(low), _typed(high)

        def bounds(name: str) -> list[int]:
            if name not in _LIMITS:
                raise TypeError(f"integers cannot be stored as {name}")
            least, most = _LIMITS[name]
            first = low if isinstance(low, int) else least
            last = high if isinstance(high, int) else int(high.max()) - (not endpoint) if name == "bool" else most
            if not least <= first <= last <= most:
                raise ValueError(f"the range from {first} to {last} does not fit in {name}")
            return [first % 2**64, last % 2**64]

        arrays = 0 if isinstance(low, int) else low, 0 if isinstance(high, int) else high
        return self._fill("integers" if endpoint else "integers_below", arrays, size, dtype, out, like, bounds)


def _whole(bound: Any) -> Any:
    """An int or an array of integers. As in NumPy, a fraction is cut off."""
    if not shape_of(bound):
        return int(bound)
    framework = framework_of(bound)
    if framework is NUMPY:
        array = np.asarray(bound)
        return array if array.dtype.kind in "biu" else np.frompyfunc(int, 1, 1)(np.asarray(bound, object))
    if "float" not in dtype_name(bound.dtype):
        return bound
    if not (abs(bound) < 2.0**63).all():
        raise ValueError("a bound is not a number, or does not fit in int64")
    return framework.astype(bound, "int64")


def _typed(bound: Any) -> Any:
    """Gives an array of Python's integers a type."""
    if isinstance(bound, int) or bound.dtype != object:
        return bound
    least, most = bound.min(initial=0), bound.max(initial=0)
    if least < -(2**63) or most >= (2**63 if least < 0 else 2**64):
        raise ValueError(f"no integer type holds bounds from {least} to {most}")
    return bound.astype("int64" if least < 0 else "uint64")

"""Choices, permutations and vectors. The library draws indices, and an array's own package follows them."""

import math
import operator
from collections.abc import MutableSequence, Sequence
from typing import Any, Literal

import numpy as np

from .._arrays import NUMPY, Array, dtype_name, eager, framework_of
from .._problems import integers
from ._arguments import example, shape_of, trials
from ._draws import Request, draw
from ._fills import Size
from ._position import Position


class Sampling(Position):
    @eager
    def choice(
        self,
        a: Array,
        size: Size = None,
        replace: bool = True,
        p: Array = None,
        axis: int = 0,
        shuffle: bool = True,
        *,
        like: Array = None,
    ) -> Array:
        """Slices of `a` along an axis, or integers below it. They are in random order, whatever `shuffle` says."""
        like = example(like, a, p)
        items, axis, population = _population(a, axis, like)
        shape = () if size is None else integers(size, "the size")
        if p is not None and shape_of(p) != (population,):
            raise ValueError(f"p has shape {shape_of(p)}, but there are {population} items")
        weights = [] if p is None else [p]
        request = Request("choice", (population, bool(replace), math.prod(shape)), ((population,),) * len(weights))
        indices = self._indices(request, weights, shape, like, population)
        if size is None and framework_of(like) is NUMPY:
            indices = int(indices)
        return indices if items is None else _take(items, indices, axis)

    @eager
    def permutation(self, x: Array, axis: int = 0, *, like: Array = None) -> Array:
        """A copy of `x` with its slices along an axis in random order, or the integers below `x` so."""
        like = example(like, x)
        items, axis, length = _population(x, axis, like)
        indices = self._permutations((max(length, 0),), like)
        return indices if items is None else _take(items, indices, axis)

    @eager
    def shuffle(self, x: Array, axis: int = 0) -> None:
        """Puts the slices of an array or a list in the order that `permutation` would."""
        if framework_of(x).owns(x):
            _require_writable(x, "the array")
            if not x.shape:
                raise TypeError("an array with no axes cannot be shuffled")
            x[...] = self.permutation(x, axis)
        elif not isinstance(x, MutableSequence):
            raise TypeError(f"a {type(x).__name__} cannot be shuffled in place")
        elif axis != 0:
            raise NotImplementedError(f"a {type(x).__name__} has only axis 0")
        else:
            before = list(x)
            for place, index in enumerate(self._permutations((len(before),), None).tolist()):
                x[place] = before[index]

    @eager
    def permuted(self, x: Array, *, axis: int | None = None, out: Array = None) -> Array:
        """Permutes each line along an axis on its own, or all the elements."""
        like = example(None, x, out)
        x = _as_array(x, like)
        xp = framework_of(x).namespace
        if out is not None:
            if not framework_of(x).owns(out):
                raise TypeError(f"out must be a {framework_of(x).name} array, not {type(out).__name__}")
            if tuple(out.shape) != tuple(x.shape):
                raise ValueError(f"out has shape {tuple(out.shape)}, not {tuple(x.shape)}")
            if out.dtype != x.dtype:
                raise TypeError(f"out has type {out.dtype}, not {x.dtype}")
            _require_writable(out, "out")
        if axis is None:
            result = self.permutation(x.reshape(-1)).reshape(x.shape)
        else:
            axis = _axis(axis, x)
            lines = xp.moveaxis(x, axis, -1)
            take = getattr(xp, "take_along_dim", None) or xp.take_along_axis
            result = xp.moveaxis(take(lines, self._permutations(tuple(lines.shape), like), -1), -1, axis)
        if out is None:
            return result
        out[...] = result
        return out

    @eager
    def dirichlet(self, alpha: Array, size: Size = None, *, dtype: Any = None, like: Array = None) -> Array:
        """Vectors along the last axis of `alpha`. Its other axes broadcast."""
        batch, length = _vectors(alpha, "alpha", size)
        request = Request("dirichlet", (length, math.prod(batch)), ((length,),), batch)
        return draw(self._host, request, [alpha], (*batch, length), dtype, example(like, alpha))

    @eager
    def multinomial(self, n: Array, pvals: Array, size: Size = None, *, like: Array = None) -> Array:
        """Counts along the last axis of `pvals`. Its other axes broadcast with `n`."""
        n = trials(n)
        batch, length = _vectors(pvals, "pvals", size, shape_of(n))
        request = Request("multinomial", (length, math.prod(batch)), ((), (length,)), batch)
        most = n if type(n) is int else np.max(n, initial=0) if framework_of(n) is NUMPY else 0
        return self._indices(request, [n, pvals], (*batch, length), example(like, n, pvals), most + 1.0)

    @eager
    def multivariate_normal(
        self,
        mean: Array,
        cov: Array,
        size: Size = None,
        check_valid: Literal["warn", "raise", "ignore"] = "warn",
        tol: float = 1e-8,
        *,
        method: Literal["svd", "eigh", "cholesky"] = "svd",
        dtype: Any = None,
        like: Array = None,
    ) -> Array:
        """A covariance that is not positive semidefinite is always an error, and `method` changes nothing.

        `tol` applies to correlations, and is at least the rounding of the covariance's own type.
        """
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError(f"check_valid {check_valid!r} is not 'warn', 'raise' or 'ignore'")
        if method not in ("svd", "eigh", "cholesky"):
            raise ValueError(f"method {method!r} is not 'svd', 'eigh' or 'cholesky'")
        shape = shape_of(mean)
        if len(shape) != 1 or shape_of(cov) != 2 * shape:
            raise ValueError(f"mean and cov have shapes {shape} and {shape_of(cov)}, not (n,) and (n, n)")
        (length,) = shape
        if dtype_name(getattr(cov, "dtype", "float64")) == "float32":
            tol = max(tol, length * 2.0**-20)
        batch = () if size is None else integers(size, "the size")
        request = Request("multivariate_normal", (length, float(tol), math.prod(batch)), (shape, 2 * shape))
        return draw(self._host, request, [mean, cov], (*batch, length), dtype, example(like, mean, cov))

    def _indices(
        self, request: Request, parameters: Sequence[Any], shape: tuple[int, ...], like: Array, limit: float
    ) -> Array:
        """An array of int64. JAX may have only int32, and then gets the low halves, if `limit` allows."""
        framework = framework_of(like)
        if framework.name != "JAX" or framework.namespace.result_type(int) == np.int64:
            return draw(self._host, request, parameters, shape, "int64", like)
        if limit > 2**31:
            raise ValueError(f"numbers up to {limit - 1} need int64: set jax_enable_x64")
        return draw(self._host, request, parameters, (*shape, 2), "int32", like)[..., 0]

    def _permutations(self, shape: tuple[int, ...], like: Array) -> Array:
        request = Request("permutations", (shape[-1], math.prod(shape[:-1])))
        return self._indices(request, [], shape, like, shape[-1])


def _as_array(x: Any, like: Array) -> Array:
    framework = framework_of(like)
    if framework.owns(x):
        return x
    if framework_of(x) is not NUMPY:
        raise TypeError(f"{framework.name} and {framework_of(x).name} arrays cannot be mixed in one call")
    return np.asarray(x) if framework is NUMPY else framework.asarray(x, like)


def _axis(axis: int, x: Array) -> int:
    if not -x.ndim <= operator.index(axis) < x.ndim:
        raise np.exceptions.AxisError(axis, x.ndim)
    return int(axis % x.ndim)


def _population(a: Any, axis: int, like: Array) -> tuple[Array, int, int]:
    """The items, or None if `a` is their number; the axis; and its length."""
    if type(a) is not int:
        a = _as_array(a, like)
        if a.ndim:
            axis = _axis(axis, a)
            return a, axis, a.shape[axis]
        a = a.item()
    if not isinstance(a, int):
        raise ValueError(f"the population must be a sequence or an integer, not {a!r}")
    if not -(2**63) <= a < 2**63:
        raise ValueError(f"a population of {a} does not fit in int64")
    return None, 0, a


def _take(items: Array, indices: Array, axis: int) -> Array:
    if framework_of(items) is NUMPY:
        return items.take(indices, axis)  # With an int, indexing would give a view.
    return items[(slice(None),) * axis + (indices,)]


def _require_writable(x: Array, name: str) -> None:
    if not framework_of(x).writable(x):
        raise ValueError(f"{name} is read-only")


def _vectors(value: Any, name: str, size: Size, *others: tuple[int, ...]) -> tuple[tuple[int, ...], int]:
    """The shape of a batch of vectors, and their length."""
    if not (shape := shape_of(value)):
        raise ValueError(f"{name} must have at least one axis")
    own = np.broadcast_shapes(shape[:-1], *others) if any(others) else shape[:-1]
    batch = own if size is None else integers(size, "the size")
    if own and np.broadcast_shapes(own, batch) != batch:
        raise ValueError(f"parameters for {own} vectors do not broadcast to the size {batch}")
    return batch, shape[-1]

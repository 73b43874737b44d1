"""Choices, permutations and vectors. The library draws indices, and an array's own package follows them."""

import math
import operator
from collections.abc import Callable, MutableSequence
from typing import Any, Literal

import numpy as np

from .. import _native
from .._arrays import NUMPY, Array, Framework, dtype_name, eager, framework_of
from .._devices import context
from .._outputs import output_array
from .._problems import integers
from ._arguments import TYPES, Located, beside, example, locate, shape_of, trials
from ._fills import Size
from ._position import Position
from ._tracing import refuse_if_traced

Work = Callable[[_native.Draws, Framework, Located, int], None]
"""Queues a draw into a new, dense array, on a stream."""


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

        def work(generator: _native.Draws, framework: Framework, out: Located, stream: int) -> None:
            weights = None if p is None else beside(framework, p, out, dense=True)
            address, kind = (weights.address, weights.type) if weights else (0, 0)
            generator.choice(population, address, kind, bool(replace), math.prod(shape), out.address, stream)

        indices = self._indices(shape, like, work, population)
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

        def work(generator: _native.Draws, framework: Framework, out: Located, stream: int) -> None:
            rows, stride = _rows(framework, alpha, out, batch, (length,))
            if out.layout.dtype not in TYPES:
                raise TypeError(f"Dirichlet vectors cannot be stored as {out.layout.dtype}")
            generator.dirichlet(
                length, (rows.address, rows.type, stride), math.prod(batch), out.type, out.address, stream
            )

        return self._new((*batch, length), dtype, example(like, alpha), work)

    @eager
    def multinomial(self, n: Array, pvals: Array, size: Size = None, *, like: Array = None) -> Array:
        """Counts along the last axis of `pvals`. Its other axes broadcast with `n`."""
        n = trials(n)
        batch, length = _vectors(pvals, "pvals", size, shape_of(n))

        def work(generator: _native.Draws, framework: Framework, out: Located, stream: int) -> None:
            both = [_rows(framework, n, out, batch, ()), _rows(framework, pvals, out, batch, (length,))]
            counts, probabilities = ((rows.address, rows.type, stride) for rows, stride in both)
            generator.multinomial(length, counts, probabilities, math.prod(batch), out.address, stream)

        most = np.max(n, initial=0) if framework_of(n) is NUMPY else 0
        return self._indices((*batch, length), example(like, n, pvals), work, most + 1.0)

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
        if check_valid not in ("warn", "raise", "ignore") or method not in ("svd", "eigh", "cholesky"):
            raise ValueError(f"check_valid {check_valid!r} or method {method!r} is not one of NumPy's")
        shape = shape_of(mean)
        if len(shape) != 1 or shape_of(cov) != 2 * shape:
            raise ValueError(f"mean and cov have shapes {shape} and {shape_of(cov)}, not (n,) and (n, n)")
        (length,) = shape
        if dtype_name(getattr(cov, "dtype", "float64")) == "float32":
            tol = max(tol, length * 2.0**-20)
        batch = () if size is None else integers(size, "the size")

        def work(generator: _native.Draws, framework: Framework, out: Located, stream: int) -> None:
            if out.layout.dtype not in TYPES:
                raise TypeError(f"multivariate normal vectors cannot be stored as {out.layout.dtype}")
            centre, matrix = beside(framework, mean, out, dense=True), beside(framework, cov, out, dense=True)
            arrays = centre.address, centre.type, matrix.address, matrix.type
            generator.multivariate_normal(length, *arrays, tol, math.prod(batch), out.type, out.address, stream)

        return self._new((*batch, length), dtype, example(like, mean, cov), work)

    def _new(self, shape: tuple[int, ...], dtype: Any, like: Array, work: Work) -> Array:
        refuse_if_traced()
        framework, array = output_array(shape, dtype, None, like, "float64")
        out = locate(framework, array)
        scratch = []

        def allocate(size: int) -> int:
            scratch.append(framework.empty((-(-size // 4),), "int32", array))
            return framework.address(scratch[-1])

        work(_native.Draws(self._host, context(out.layout.device), allocate), framework, out, framework.stream(array))
        framework.written(array, out.layout.device)
        return array

    def _indices(self, shape: tuple[int, ...], like: Array, work: Work, limit: float) -> Array:
        """An array of int64. JAX may have only int32, and then gets the low halves, if `limit` allows."""
        framework = framework_of(like)
        if framework.name != "JAX" or framework.namespace.result_type(int) == np.int64:
            return self._new(shape, "int64", like, work)
        if limit > 2**31:
            raise ValueError(f"numbers up to {limit - 1} need int64: set jax_enable_x64")
        return self._new((*shape, 2), "int32", like, work)[..., 0]

    def _permutations(self, shape: tuple[int, ...], like: Array) -> Array:
        def work(generator: _native.Draws, framework: Framework, out: Located, stream: int) -> None:
            generator.permutations(shape[-1], math.prod(shape[:-1]), out.address, stream)

        return self._indices(shape, like, work, shape[-1])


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
    own = np.broadcast_shapes(shape[:-1], *others)
    batch = own if size is None else integers(size, "the size")
    if np.broadcast_shapes(own, batch) != batch:
        raise ValueError(f"parameters for {own} vectors do not broadcast to the size {batch}")
    return batch, shape[-1]


def _rows(
    framework: Framework, value: Any, out: Located, batch: tuple[int, ...], row: tuple[int, ...]
) -> tuple[Located, int]:
    """A dense row for each of the batch, or one for all; and the stride between rows."""
    if math.prod(shape_of(value)) == math.prod(row):
        return beside(framework, value, out, dense=True), 0
    spread = framework_of(value).namespace.broadcast_to(value, batch + row)
    return beside(framework, spread, out, dense=True), math.prod(row)

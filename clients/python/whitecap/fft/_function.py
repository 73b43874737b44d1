"""What SciPy's functions share: reading their arguments, and sending the transform the way that its array needs."""

import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from numpy.exceptions import AxisError

from .._arrays import Array, Runner, compiling, dtype_name, eager, framework_of
from .._devices import CACHE
from .._problems import REAL_OF, Integers, axes_and_lengths, check_length, integer, working_precision
from .._tracing import Value
from .._transform import Transform

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None


class Function(NamedTuple):
    """What tells SciPy's functions apart."""

    kind: str
    inverse: bool
    orthogonalize: bool = False

    def along(
        self, x: Array, n: int | None, axis: int, norm: Norm, workers: int | None, dim: int | None, plan: None = None
    ) -> Array:
        return call((*self, False, n, axis if dim is None else alias(axis, -1, dim), norm, workers, plan), x)

    def over(
        self,
        x: Array,
        s: Integers | None,
        axes: Integers | None,
        norm: Norm,
        workers: int | None,
        dim: Integers | None,
        plan: None = None,
        default: Integers | None = None,
    ) -> Array:
        return call((*self, True, s, axes if dim is None else alias(axes, default, dim), norm, workers, plan), x)


def alias(axes: Any, default: Any, dim: Any) -> Any:
    """PyTorch's name for the axes stands in for SciPy's."""
    if type(axes) is not type(default) or axes != default:
        raise TypeError(f"dim={dim!r} is another name for the axes, which are also given as {axes!r}")
    return dim


def call(arguments: tuple[Any, ...], x: Array) -> Array:
    if compiling():
        from .._operators.dynamo import transform

        return transform(arguments, x)
    return CACHE.call_on(_prepare, arguments, x)


@eager
def _prepare(arguments: tuple[Any, ...], given: Array) -> tuple[Runner, int | None]:
    if isinstance(given, Value):
        traced = _resolve(dtype_name(given.dtype), given.shape, *arguments)[0]
        return lambda _: [given.transform(traced) if traced.axes else given], None

    if given is None or isinstance(given, str | bytes):
        raise TypeError(f"x must be an array, not {given!r}")
    framework = framework_of(given)
    x = framework.adopt(given, None)
    transform, threads = _resolve(dtype_name(x.dtype), x.shape, *arguments)
    if not framework.owns(given):
        return lambda _: [call(arguments, x)], None
    reusable = _is_immutable(arguments)
    resolved = (*arguments[:3], True, transform.lengths, transform.axes, transform.norm, threads or None, None)
    if not reusable and _is_immutable(resolved):  # The same call in Python's own integers finds its plan again.
        return lambda _: [call(resolved, x)], None
    if x is not given:
        return lambda arrays: [call(arguments, framework.adopt(arrays[0], None))], 0 if reusable else None
    run, size = framework.prepare_transform(transform, x, threads) if transform.axes else (list, 0)
    return run, size if reusable else None


def _is_immutable(argument: object) -> bool:
    """Whether the cache knows it by its value. An array of axes, say, it would know only by its address."""
    if isinstance(argument, tuple | list):
        return all(map(_is_immutable, argument))
    return argument is None or type(argument) in (bool, int, str)


def _whole(number: Any, name: str) -> int:
    try:
        return integer(number)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {number!r}") from None


def _threads(workers: int | None) -> int:
    """SciPy's count, in which -1 stands for all cores. None leaves the choice to the CPU's context."""
    if workers is None:
        return 0
    count, cores = _whole(workers, "workers"), os.cpu_count() or 1
    if count == 0:
        raise ValueError("workers must not be zero")
    if count < -cores:
        raise ValueError(f"workers value out of range: {count} with {cores} cores")
    return min(count, cores) if count > 0 else cores + 1 + count


def _resolve(
    dtype: str,
    shape: Sequence[int],
    kind: str,
    inverse: bool,
    orthogonalize: bool,
    several: bool,
    s: Any,
    axes: Any,
    norm: Norm,
    workers: int | None,
    plan: None,
) -> tuple[Transform, int]:
    """The transform that a call means, and its number of threads."""
    if plan is not None:
        raise NotImplementedError("plan must be None: these functions cache their own plans")
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    if not several:
        s, axes = None if s is None else _whole(s, "n"), int(_whole(axes, "the axis"))
        if not -len(shape) <= axes < len(shape):
            raise AxisError(axes, len(shape))
        if s is not None:
            check_length(s)  # Unlike in `s`, -1 means nothing as `n`.
        elif kind == "c2r":
            check_length(2 * (shape[axes] - 1))
    chosen, lengths = axes_and_lengths(kind, shape, s, axes)
    if not chosen and kind in ("r2c", "c2r"):
        raise ValueError("at least 1 axis must be transformed")
    if kind == "r2c" and dtype in REAL_OF:
        raise TypeError(f"x must be a real sequence, not {dtype}")
    working_precision(dtype)
    from_the_end = tuple(axis - len(shape) for axis in chosen)
    return Transform(kind, inverse, norm or "backward", orthogonalize, from_the_end, lengths), _threads(workers)

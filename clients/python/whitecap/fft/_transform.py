"""One of SciPy's transforms as a value: the library's transform, the conventions around it, and its adjoint."""

import functools
import math
import operator
import os
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from numpy.exceptions import AxisError

from .._arrays import Array, Framework, dtype_name, framework_of
from .._devices import cached
from .._problems import (
    COMPLEX_OF,
    REAL_OF,
    Integers,
    axes_and_lengths,
    check_length,
    integers,
    plan_transform,
    side_shape,
    working_precision,
)

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
_Choice: TypeAlias = int | tuple[int, ...] | None

# The kind that undoes each, where that is another one.
PARTNERS = {"r2c": "c2r", "c2r": "r2c", "dct2": "dct3", "dct3": "dct2", "dst2": "dst3", "dst3": "dst2"}


def ends(kind: str, n: int) -> tuple[int, ...]:
    """The inputs that are their own mirror images, so that a transform counts them once and the others twice."""
    return {"dct1": (0, n - 1), "dct3": (0,), "dst3": (n - 1,), "c2r": (0,) if n % 2 else (0, n // 2)}.get(kind, ())


class Transform(NamedTuple):
    kind: str
    axes: tuple[int, ...]
    lengths: tuple[int, ...]
    inverse: bool
    scale: float
    conjugate: bool = False  # Of a real transform's complex side.
    before: float = 1  # Multiplies the input's ends.
    after: float = 1  # Multiplies the output's ends, which are those of the partner's input.

    def input_shape(self, shape: Sequence[int]) -> tuple[int, ...]:
        return side_shape(shape, self.axes, self.lengths, self.kind == "c2r")

    def adjoint(self) -> "Transform":
        return self._replace(
            kind=PARTNERS.get(self.kind, self.kind),
            inverse=not self.inverse,
            scale=self.scale * {"r2c": 0.5, "c2r": 2}.get(self.kind, 1),
            before=self.after * 2,
            after=self.before / 2,
        )

    def run(self, framework: Framework, x: Array) -> Array:
        kind = self.kind
        if self.before != 1 and ends(kind, 1):
            x = self._weigh(framework, framework.astype(x, dtype_name(x.dtype)), kind, self.before)
        if self.conjugate and kind == "c2r":
            x = framework.conjugate(x)

        address, layout = framework.locate(x)
        plan, output = cached(plan_transform, layout, kind, self.axes, self.lengths)
        y = framework.empty(output.shape, output.dtype, x)
        plan.execute(framework.address(y), framework.stream(x), address, self.inverse, self.scale)
        framework.written(y, output.device)

        if self.conjugate and kind == "r2c":
            y = framework.conjugate(y)
        return y if self.after == 1 else self._weigh(framework, y, PARTNERS.get(kind, kind), self.after)

    def _weigh(self, framework: Framework, x: Array, kind: str, factor: float) -> Array:
        mirrored = list(zip(self.axes, self.lengths, strict=True))[-1 if kind == "c2r" else 0 :]
        for axis, n in mirrored:
            for end in ends(kind, n):
                x = framework.multiply_at(x, (slice(None),) * axis + (slice(end, end + 1),), factor)
        return x


def _check_workers(workers: int) -> None:
    """The CPU device chooses its own number of threads, but refuses the numbers that SciPy refuses."""
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers < -(cores := os.cpu_count() or 1):
        raise ValueError(f"workers value out of range: {workers} with {cores} cores")


class Function(NamedTuple):
    """What tells SciPy's functions apart."""

    kind: str
    backward: bool  # Whether norm="backward" divides by the length.
    conjugate: bool = False
    orthogonalize: bool = False

    def along(self, x: Array, n: int | None, axis: int, norm: Norm, workers: int | None, plan: None = None) -> Array:
        return self._apply(x, None if n is None else operator.index(n), operator.index(axis), norm, workers, plan)

    def over(
        self, x: Array, s: Integers | None, axes: Integers | None, norm: Norm, workers: int | None, plan: None = None
    ) -> Array:
        lengths = None if s is None else integers(s, "s")
        return self._apply(x, lengths, None if axes is None else integers(axes, "axes"), norm, workers, plan)

    def _apply(self, x: Array, s: _Choice, axes: _Choice, norm: Norm, workers: int | None, plan: None) -> Array:
        if plan is not None:
            raise NotImplementedError("plan must be None: these functions cache their own plans")
        if workers is not None:
            _check_workers(operator.index(workers))
        framework = framework_of(x)
        x = framework.asarray(x)
        shape = x.shape
        transform, conversion = _resolve(self, x.dtype, shape, s, axes, norm)
        if not transform.axes:
            return x
        if conversion:
            x = framework.astype(x, conversion)
        if 0 in shape:
            for axis in transform.axes:
                if shape[axis] == 0:  # The library pads at least one value, and an empty sum gives it a zero.
                    x = x.sum(axis, keepdims=True)
        return framework.differentiable(transform, x) if framework.tracked(x) else transform.run(framework, x)

    def scale(self, lengths: tuple[int, ...], norm: Norm) -> float:
        if norm not in (None, "backward", "ortho", "forward"):
            raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
        if norm != "ortho" and (norm == "forward") == self.backward:
            return 1.0
        if self.kind.startswith("d"):  # The period of the mirrored data. The library refuses a DCT-I of one value.
            lengths = tuple(2 * max(n + {"dct1": -1, "dst1": 1}.get(self.kind, 0), 1) for n in lengths)
        size = math.prod(lengths)
        return 1 / math.sqrt(size) if norm == "ortho" else 1 / size


@functools.lru_cache(maxsize=1024)
def _resolve(
    function: Function, dtype: object, shape: tuple[int, ...], s: _Choice, axes: _Choice, norm: Norm
) -> tuple[Transform, str | None]:
    """The transform that a call means, and the type that its input must first be converted to, if any."""
    kind = function.kind
    if isinstance(axes, int):
        if not -len(shape) <= axes < len(shape):
            raise AxisError(axes, len(shape))
        if isinstance(s, int):
            check_length(s)  # Unlike in `s`, -1 means nothing as `n`.
    chosen, lengths = axes_and_lengths(kind, shape, s, axes)
    if not chosen and kind in ("r2c", "c2r"):
        raise ValueError("at least 1 axis must be transformed")

    given = dtype_name(dtype)
    if kind == "r2c" and given in REAL_OF:
        raise TypeError(f"x must be a real sequence, not {given}")
    wanted = working_precision(given)
    if kind in ("c2c", "c2r") or given in REAL_OF:
        wanted = COMPLEX_OF[wanted]

    transform = Transform(kind, chosen, lengths, function.backward, function.scale(lengths, norm), function.conjugate)
    if function.orthogonalize:
        transform = transform._replace(before=math.sqrt(2), after=math.sqrt(0.5))
    return transform, None if wanted == given else wanted

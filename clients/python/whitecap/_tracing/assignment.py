"""Assignment to elements, as a new value: the old one outside the index, and the assigned one padded inside it."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import arange, broadcast_to
from .composites import repeat
from .value import Value


def assigned(x: Value, index: Any, new: Any) -> Value:
    new = x.trace.value_of(new, "assignment").astype(x.type_name)
    if isinstance(index, Value) and index.type_name == "bool" and new.ndim == 0:
        if index.shape != x.shape[: index.ndim]:
            raise IndexError(f"a mask of shape {index.shape} does not fit an array of shape {x.shape}")
        return x.trace.apply("where", index[(..., *[None] * (x.ndim - index.ndim))], new, x)
    spans, shape = x.selection(index)
    block = [spans[axis][2] if axis in spans else n for axis, n in enumerate(x.shape)]
    shape = block if shape is None else shape
    while new.ndim > len(shape) and new.shape[0] == 1:
        new = new[0]
    new = broadcast_to(new, shape).reshape(block)
    if not spans or 0 in block:
        return x if spans else new
    inside: list[Any] = []
    for axis, (start, step, count) in spans.items():
        if step < 0:
            new, start, step = np.flip(new, axis), start + step * (count - 1), -step
        stop, i = start + step * (count - 1) + 1, arange(x.shape[axis])[(..., *[None] * (x.ndim - 1 - axis))]
        inside += [i >= start, i < stop]
        if step > 1:
            inside.append((i - start) % step == 0)
            new = repeat(new, step, axis).then("slice", axis, 0, 1, stop - start)
        new = new.then("pad", axis, start, x.shape[axis] - stop, "constant")
    return x.trace.apply("where", functools.reduce(operator.and_, inside), new, x)


class At:
    """What JAX's x.at and x.at[index] give."""

    def __init__(self, x: Value, index: Any = ...) -> None:
        self.x, self.index = x, index

    def __getitem__(self, index: Any) -> "At":
        return At(self.x, index)

    def get(self) -> Value:
        return self.x[self.index]

    def set(self, values: Any) -> Value:
        return assigned(self.x, self.index, values).copy()

    def _update(self, function: Callable[[Any, Any], Any], values: Any) -> Value:
        return self.set(function(self.get(), values))

    add = functools.partialmethod(_update, operator.add)
    subtract = functools.partialmethod(_update, operator.sub)
    multiply = functools.partialmethod(_update, operator.mul)
    divide = functools.partialmethod(_update, operator.truediv)

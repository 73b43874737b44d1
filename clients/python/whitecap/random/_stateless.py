"""A fill as a pure function, from a position in an array to values and the next position. Operators are made of it."""

import functools
import json
import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import _native
from .._arrays import Array, Layout, framework_of, require_same_device
from .._devices import context
from .._problems import REAL_OF
from ._arguments import KINDS, TYPES, broadcast_strides


class Fill(NamedTuple):
    """All of a fill but its position, its shape and its arrays."""

    engine: int
    kind: str
    dtype: str
    numbers: Sequence[float]
    bounds: Sequence[int]
    varying: Sequence[int]  # The parameters that are arrays.

    def save(self) -> str:
        return json.dumps(self)

    @staticmethod
    @functools.lru_cache(maxsize=256)
    def load(text: str) -> "Fill":
        return Fill(*json.loads(text))

    def text(self, shape: Sequence[int], arrays: Sequence[Layout]) -> str:
        """What the extension reads: 64-bit integers, with each list's length before it."""
        packed = struct.pack("3d2Q", *(*self.numbers, 0, 0, 0)[:3], *self.bounds)
        words = [self.engine, KINDS[self.kind], TYPES[REAL_OF.get(self.dtype, self.dtype)]]
        words += [*struct.unpack("5q", packed), len(shape), *shape, len(arrays)]
        for parameter, layout in zip(self.varying, arrays, strict=True):
            size = math.prod(layout.shape) * (2 if layout.dtype == "bfloat16" else np.dtype(layout.dtype).itemsize)
            words += [parameter, TYPES[layout.dtype], size, len(shape), *broadcast_strides(layout, tuple(shape))]
        return " ".join(map(str, words))

    def check(self) -> None:
        """Refuses bad numbers now, and not when a compiled program runs. Arrays' values cannot be known yet."""
        if not self.varying:
            self._replace(dtype="float32" if self.dtype == "bfloat16" else self.dtype).launch(
                np.zeros(3, "int64"), (), (0,)
            )

    def launch(self, position: Array, arrays: Sequence[Array], shape: Sequence[int]) -> tuple[Array, Array]:
        """Runs it on the arrays' memory."""
        framework = framework_of(position)
        values, following = framework.empty(shape, self.dtype, position), framework.empty((3,), "int64", position)
        own, layouts = framework.layout(position), [framework.layout(x) for x in arrays]
        if own[1:] != ("int64", (3,), (1,)):
            raise ValueError(f"a position is three adjacent int64, not {own.dtype} of shape {own.shape}")
        for layout in layouts:
            require_same_device(own, layout, "a parameter")
        start, output, end, *addresses = map(
            framework.address_reader() or framework.address, (position, values, following, *arrays)
        )
        stream = framework.stream(position)
        _native.fill_from(context(own.device), self.text(shape, layouts), start, addresses, output, end, stream)
        return values, following

"""Gaussian random fields with a given power spectrum."""

import hashlib
import secrets
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Array, eager
from ._devices import CACHE, context, table_bytes
from ._launch import is_long, write
from ._outputs import output_array
from ._problems import Integers, integers, word
from .random._tracing import refuse_if_traced

Reals: TypeAlias = NDArray[np.float64]

STEEP = 8  # Below this slope of log P against log k, the rounding of a mode's wavenumber hardly changes its power.


@eager
def random_field(
    shape: Integers,
    power: Callable[[Reals], ArrayLike] | ArrayLike,
    *,
    seed: int | None = None,
    box: ArrayLike | None = None,
    dtype: Any = "float64",
    like: Array = None,
) -> Array:
    """A real, periodic Gaussian field on a grid of 1 to 3 axes.

    It is the sum of c(k) exp(i k.x) over the grid's wavevectors k = 2 pi m / box, where c(0) = 0 and the mean of
    |c(k)|^2 is P(|k|) divided by the box's volume.

    Args:
        shape: The grid's lengths.
        power: P, as a function of a NumPy array of the grid's distinct |k|, or as a pair (k, P) of columns with k
            ascending. A table is linear between its rows and 0 outside them.
        seed: By default, one from the operating system.
        box: The grid's period: one number, or one for each axis. By default `shape`, so that the spacing is 1.
        like: An array of the package and on the device that the field should have. NumPy by default.
    """
    lengths = integers(shape, "shape")
    if not 1 <= len(lengths) <= 3 or not all(1 <= n < 2**31 for n in lengths):
        raise ValueError(f"a field has 1 to 3 axes with lengths from 1 to 2**31 - 1, not shape {lengths}")
    sides = np.asarray(lengths if box is None else box, np.float64)
    if sides.shape not in ((), (len(lengths),)) or not (np.isfinite(sides) & (sides > 0)).all():
        raise ValueError(f"box must be one positive number, or one for each of {len(lengths)} axes, not {box!r}")
    sides = np.broadcast_to(sides, len(lengths))
    if seed is None:
        refuse_if_traced()
    key = secrets.randbits(64) if seed is None else word(seed, "seed")
    framework, field = output_array(lengths, dtype, None, like, "float64")
    device, precision, *_ = framework.locate(field)[1]
    if seed is None and framework.capturing(field):
        raise ValueError(
            "the stream is capturing, and each replay would repeat one field: give a seed, or draw it outside"
        )

    grid = (lengths, tuple(sides.tolist()), precision)
    table = _tabulated(power, _wavenumbers(*grid)) if callable(power) else _columns(power)

    def prepare(*_: object) -> tuple[_native.Plan, int]:
        plan = _native.plan_field(context(device), precision, lengths, grid[1], *table)
        _require_a_mode(table[0], *grid)
        return plan, 16 * table.nbytes + table_bytes(lengths)

    plan = CACHE.get(prepare, (random_field, device, grid, hashlib.sha256(table.data).hexdigest()), ())
    write(plan.executable(seed=key), framework, [], field, device, is_long(device, lengths))
    return field


def _wavenumbers(shape: tuple[int, ...], box: tuple[float, ...], precision: str) -> Reals:
    """The grid's |k| above 0, ascending, with one for all that the precision cannot tell apart."""

    def prepare(*_: object) -> tuple[Reals, int]:
        squares = np.zeros(1)  # In units of the longest side's fundamental, so that a cube's are whole numbers.
        for n, side in zip(shape, box, strict=True):
            squares = np.add.outer(squares, (np.arange(n // 2 + 1) * (max(box) / side)) ** 2).ravel()
            squares.sort()
            coarse = squares.view(np.int64) >> (5 if precision == "float64" else 28)
            squares = squares[np.append(True, coarse[1:] != coarse[:-1])]
        k = np.sqrt(squares[1:]) * (2 * np.pi / max(box))
        return k, k.nbytes

    return CACHE.get(prepare, (_wavenumbers, shape, box, precision), ())


def _tabulated(power: Callable[[Reals], ArrayLike], k: Reals) -> Reals:
    """A table that has the function's value at each wavenumber, and keeps it for a little way where it changes fast."""
    if not k.size:
        return np.array([[0.0, 1.0], [0.0, 0.0]])
    _, values = _columns([k, np.broadcast_to(power(k.copy()), k.shape)])
    if (wrong := np.flatnonzero(~np.isfinite(values) | (values < 0))).size:
        raise ValueError(
            f"the power at k = {k[wrong[0]]} is {values[wrong[0]]}, but it must be finite and not negative"
        )
    changes = np.diff(values) != 0
    needed = np.append(True, changes) | np.append(changes, True)
    k, values = np.append(k[needed], 2 * k[-1]), np.append(values[needed], values[-1])

    gaps = np.diff(k)
    steep = np.flatnonzero(abs(np.diff(values)) / STEEP > np.minimum(values[:-1], values[1:]) * (gaps / k[1:]))
    thirds = np.stack([k[steep] + gaps[steep] / 3, k[steep + 1] - gaps[steep] / 3], 1).ravel()
    levels = np.stack([values[steep], values[steep + 1]], 1).ravel()
    table = np.insert([k, values], np.repeat(steep + 1, 2), [thirds, levels], axis=1)
    return np.ascontiguousarray(table[:, np.append(True, np.diff(table[0]) > 0)])


def _require_a_mode(rows: Reals, shape: tuple[int, ...], box: tuple[float, ...], precision: str) -> None:
    """Refuses a table that misses the grid, as one in other units would. The library allows its ends some slack."""
    low, high = rows[0] * (1 - 2**-20), rows[-1] * (1 + 2**-20)
    for n, side in zip(shape, box, strict=True):
        if max(np.ceil(low * side / (2 * np.pi)), 1) <= min(high * side / (2 * np.pi), n // 2):
            return  # A mode along an axis is inside, so the others need not be listed.
    k = _wavenumbers(shape, box, precision)
    if k.size and not ((low <= k) & (k <= high)).any():
        raise ValueError(
            f"the table's k, from {rows[0]:g} to {rows[-1]:g}, covers no mode of the grid, "
            f"whose k run from {k[0]:g} to {k[-1]:g}"
        )


def _columns(table: ArrayLike) -> Reals:
    columns = np.asarray(table)
    if columns.ndim != 2 or len(columns) != 2 or columns.dtype.kind not in "biuf":
        raise ValueError(f"power must be a pair (k, P) of real columns, not {columns.dtype} of shape {columns.shape}")
    return columns.astype(np.float64, order="C")

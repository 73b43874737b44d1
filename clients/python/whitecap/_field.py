"""Gaussian random fields with a given power spectrum."""

import secrets
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Array
from ._devices import cached, context
from ._outputs import output_array
from ._problems import Integers, integers, word

Reals: TypeAlias = NDArray[np.float64]

SAMPLES = 4096  # Of a function, evenly in log k. On a 1024³ grid, k^-4 is then within 1e-5 of the lines between them.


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
        power: P, as a function of a NumPy array of |k|, or as a pair (k, P) of columns with k ascending. A table is
            linear between its rows and 0 outside them.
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
    seed = secrets.randbits(64) if seed is None else word(seed, "seed")
    table = _sampled(power, lengths, sides) if callable(power) else _columns(power)

    framework, field = output_array(lengths, dtype, None, like, "float64")
    address, layout = framework.locate(field)
    plan = cached(_plan, layout.device, layout.dtype, lengths, tuple(sides.tolist()), table.tobytes())
    plan.execute(address, framework.stream(field), seed=seed)
    framework.written(field, layout.device)
    return field


def _sampled(power: Callable[[Reals], ArrayLike], lengths: tuple[int, ...], sides: Reals) -> Reals:
    """A table from the grid's longest wave to its shortest."""
    fundamentals = 2 * np.pi / sides
    highest = fundamentals * (np.array(lengths) // 2)
    low = fundamentals[highest > 0].min() if highest.any() else fundamentals.min()
    k = np.geomspace(low, max(np.linalg.norm(highest), low * 1.001), SAMPLES)
    return _columns([k, np.broadcast_to(power(k.copy()), k.shape)])


def _columns(table: ArrayLike) -> Reals:
    columns = np.asarray(table)
    if columns.ndim != 2 or len(columns) != 2 or columns.dtype.kind not in "biuf":
        raise ValueError(f"power must be a pair (k, P) of real columns, not {columns.dtype} of shape {columns.shape}")
    return columns.astype(np.float64)


def _plan(device: str, precision: str, shape: tuple[int, ...], box: tuple[float, ...], table: bytes) -> _native.Plan:
    wavenumbers, power = np.frombuffer(table).reshape(2, -1).tolist()
    return _native.plan_field(context(device), precision, shape, box, wavenumbers, power)

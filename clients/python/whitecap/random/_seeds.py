"""Seeds as NumPy takes them, and new ones after a fork for whatever was given none."""

import contextlib
import operator
import os
import secrets
import weakref
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np

from .._native import Error

Seed: TypeAlias = "int | Sequence[int] | np.ndarray[Any, Any] | np.random.SeedSequence | None"


def fresh_seed() -> int:
    return secrets.randbits(64)


def seed_words(seed: Seed) -> "tuple[int, int, np.random.SeedSequence | None]":
    """A seed and a stream. A 64-bit integer is the seed itself, and all else goes through the SeedSequence returned."""
    if seed is None:
        return fresh_seed(), 0, None
    if not isinstance(seed, np.random.SeedSequence) and np.ndim(seed) == 0:
        if not hasattr(seed, "__index__"):
            raise TypeError(f"a seed must be an integer, a sequence of integers or a SeedSequence, not {seed!r}")
        seed = operator.index(seed)  # type: ignore[arg-type]
        if seed < 0:
            raise ValueError(f"seed {seed} is negative")
        if seed < 2**64:
            return seed, 0, None
    sequence = seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
    first, second = sequence.generate_state(2, np.uint64).tolist()
    return first, second, sequence


class Forkable(Protocol):
    def _after_fork(self) -> None: ...


FORKABLE: weakref.WeakSet[Forkable] = weakref.WeakSet()
"""Each is told when it finds itself in the child of a fork."""


def _tell_of_fork() -> None:
    for each in list(FORKABLE):
        with contextlib.suppress(Error):  # The fork interrupted a call. Every use of the library now says so.
            each._after_fork()


os.register_at_fork(after_in_child=_tell_of_fork)

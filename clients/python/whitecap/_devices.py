"""What the package keeps between calls: a context for each device, and the plans that were used last."""

from collections.abc import Iterable
from typing import NamedTuple

from . import _native
from ._native import context

__all__ = ["CACHE", "context", "forget_plans", "plan_cache_info", "table_bytes", "trim"]

CACHE = _native.Cache(512, 256 << 20)
"""A key's constants begin with the function or the class that makes its entry, so that two makers' keys differ."""


class CacheInfo(NamedTuple):
    hits: int
    misses: int
    maxsize: int
    currsize: int


def table_bytes(lengths: Iterable[int]) -> int:
    """About the most that a plan's tables take. A length with a large prime factor needs a chirp and its spectrum."""
    return sum(n * (4 if _native.next_fast_length(n) == n else 96) for n in set(lengths) if 0 < n <= 2**40)


def plan_cache_info() -> CacheInfo:
    """The plan cache's hits, misses, maxsize and currsize."""
    return CacheInfo(*CACHE.counts())


def forget_plans() -> None:
    CACHE.clear()
    _native.forget_xla_plans()


def trim() -> None:
    """Empties the plan cache, and gives idle workspace, tables and kernels back to their devices."""
    forget_plans()
    for each in _native.open_contexts():
        each.trim()

"""What the package keeps between calls: a context for each device, and the plans that were used last."""

import functools
from collections.abc import Callable, Hashable
from typing import Any

from . import _native

_contexts: dict[str, _native.Context] = {}


def context(device: str) -> _native.Context:
    return _contexts.get(device) or _contexts.setdefault(device, _native.Context(device))


@functools.lru_cache(maxsize=256)
def cached(make: Callable[..., Any], *arguments: Hashable) -> Any:
    """Returns make(*arguments), from the plan cache if it is there."""
    return make(*arguments)


def plan_cache_info() -> Any:
    """The plan cache's hits, misses, maxsize and currsize."""
    return cached.cache_info()


def trim() -> None:
    """Empties the plan cache, and gives idle workspace, tables and kernels back to their devices."""
    cached.cache_clear()
    for each in list(_contexts.values()):
        each.trim()

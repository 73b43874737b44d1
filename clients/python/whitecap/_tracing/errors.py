"""What a traced function must not do, and where in the user's code an error arose."""

import contextlib
import linecache
import pickle
import random
import traceback
import types
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .captures import Path, follow, is_library, is_own_derivative

OWN_DERIVATIVE = "a torch.autograd.Function cannot be fused, since its backward would be lost: use detach()"


@contextlib.contextmanager
def watching(function: Any, arrays: Sequence[Path], others: Sequence[Any]) -> Iterator[None]:
    """Refuses effects that later calls would lack: changing a captured array, or drawing from a captured generator."""
    if any(map(is_own_derivative, others)):
        raise TypeError(OWN_DERIVATIVE)
    kinds = (np.random.Generator, np.random.RandomState, random.Random)
    generators = [x for x in others if type(x) in kinds]
    states = pickle.dumps(generators)
    before = [(x := follow(function, path), x.number) for path in arrays]
    yield
    if pickle.dumps(generators) != states:
        raise ValueError(
            "the function draws random numbers, which every call would repeat: pass them in, "
            "or use whitecap.random.Generator(1, stream=step) with an argument"
        )
    for path, (x, number) in zip(arrays, before, strict=True):
        if follow(function, path) is not x or x.number != number or x.changed_views:
            raise ValueError(f"the function changes the array {_name(function, path)!r} outside it: return its values")


def _name(function: Any, path: Path) -> Any:
    if path[-1] == (".", "cell_contents"):
        return follow(function, path[:-3]).__code__.co_freevars[path[-2][1]]
    return path[-1][1]


@contextlib.contextmanager
def locating(function: Any) -> Iterator[None]:
    """Puts the user's file and line into the message of an error that Whitecap raised on its behalf."""
    try:
        yield
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        places = [(frame.f_globals, frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(function := getattr(function, "__func__", function), types.FunctionType):
            places.insert(0, (function.__globals__, function.__code__, function.__code__.co_firstlineno))
        if users := [(code.co_filename, line) for names, code, line in places if not is_library(names.get("__name__"))]:
            file, line = users[-1]
            place = f"{file}, line {line}: {linecache.getline(file, line).strip()}".removesuffix(": ")
            if isinstance(error, np.exceptions.AxisError):
                raise np.exceptions.AxisError(f"{error}\n  in {place}") from error
            error.args = (f"{error}\n  in {place}",)
        raise

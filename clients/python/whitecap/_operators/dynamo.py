"""What torch.compile reads in place of a call. It becomes one node, which is later traced down to the operator."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from .._arrays import Array
from .._tracing.captures import Path, follow
from .._tracing.fused import ALIVE, Fused, leaves_of, mapped
from ..fft._function import call


@torch.compiler.disable  # type: ignore[untyped-decorator]
def uncompiled(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(*args, **kwargs)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _transform(arguments: tuple[Any, ...], x: Array) -> Array:
    return call(arguments, x)


def transform(arguments: tuple[Any, ...], x: Array) -> Array:
    return _transform(arguments, x) if isinstance(x, torch.Tensor) else uncompiled(call, arguments, x)


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _captured(token: int) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """The paths to arrays, and those to numbers and strings."""
    function = ALIVE[token]
    arrays, constants = function.rescan()
    return arrays, tuple(path for path in constants if _is_literal(follow(function.__wrapped__, path)))


def _is_literal(x: object) -> bool:
    return all(map(_is_literal, x)) if isinstance(x, tuple | list) else type(x) in (bool, int, float, complex, str)


def _fixed(x: Any) -> Any:
    return int(x) if isinstance(x, torch.SymInt) else float(x) if isinstance(x, torch.SymFloat) else x


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _fused(token: int, args: Sequence[Any], kwargs: dict[str, Any], arrays: list[Array], constants: list[Any]) -> Any:
    """The constants are given so that the graph is compiled again when they change."""
    mapped(_fixed, constants)
    return ALIVE[token].call(mapped(_fixed, args), mapped(_fixed, kwargs), arrays)


def fused(function: Fused, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    if not any(isinstance(x, torch.Tensor) for x in leaves_of((args, kwargs))):
        return uncompiled(function.call, args, kwargs)
    token = int(function.token)
    arrays, constants = ([follow(function.__wrapped__, path) for path in paths] for paths in _captured(token))
    return _fused(token, args, kwargs, arrays, constants)


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _bound_token(token: int, instance: object) -> int:
    return ALIVE[token].bound_to(instance).token


def method(function: Fused, instance: object, /, *args: Any, **kwargs: Any) -> Any:
    """All objects of a class may share the graph, so each path starts from the one at hand."""
    token = _bound_token(int(function.token), instance)
    starts = {"__self__": instance, "__func__": function.__wrapped__}
    arrays, constants = ([follow(starts[path[0][1]], path[1:]) for path in paths] for paths in _captured(token))
    return _fused(token, args, kwargs, arrays, constants)

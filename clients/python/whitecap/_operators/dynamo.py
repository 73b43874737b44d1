"""What torch.compile reads in place of a call. It becomes one node, which is later traced down to the operator."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .._arrays import Array
from .._tracing.captures import Path, follow
from .._tracing.fused import ALIVE, Fused
from .._tracing.trees import leaves_of, mapped
from ..fft._function import call
from ..random import _on_arrays
from .symbolic import fixed

_PASSES_OBJECTS = torch.__version__ >= "2.13"  # Before, a function that gives a constant can take only constants.


_LITERALS = (bool, int, float, complex, str, torch.dtype)
_REASON = (
    "Whitecap makes this call outside the graph. Only transforms and fused functions of tensors stay inside, "
    "and the fills of a generator whose seed or stream is a tensor, as in Generator(torch.tensor(1))"
)


@torch.compiler.disable(reason=_REASON)  # type: ignore[untyped-decorator]
def uncompiled(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(*args, **kwargs)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _transform(arguments: tuple[Any, ...], x: Array) -> Array:
    return call(arguments, x)


def transform(arguments: tuple[Any, ...], x: Array) -> Array:
    return _transform(arguments, x) if isinstance(x, torch.Tensor) else uncompiled(call, arguments, x)


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _captured(token: str) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """The paths to arrays, and those to the constants that a graph can hold."""
    function = ALIVE[token]
    arrays, constants, _ = function._rescan()
    return arrays, tuple(path for path in constants if _is_literal(follow(function.__wrapped__, path)))


def _is_literal(x: object) -> bool:
    return all(map(_is_literal, x)) if isinstance(x, tuple | list) else type(x) in _LITERALS


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _fused(token: str, args: Sequence[Any], kwargs: dict[str, Any], arrays: list[Array], constants: list[Any]) -> Any:
    """The constants are given so that the graph is compiled again when they change."""
    mapped(fixed, constants)
    return ALIVE[token].call(args, kwargs, arrays)


def fused(function: Fused, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    if not any(isinstance(x, torch.Tensor) for x in leaves_of((args, kwargs))):
        return uncompiled(function.call, args, kwargs)
    token = function.token
    arrays, constants = ([follow(function.__wrapped__, path) for path in paths] for paths in _captured(token))
    return _fused(token, args, kwargs, arrays, constants)


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _bound_token(token: str, instance: object) -> str:
    return ALIVE[token].bound_to(instance).token


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _bound_token_at(token: str, address: int) -> str:
    return _bound_token(token, ctypes.cast(address, ctypes.py_object).value)  # type: ignore[no-any-return]


def method(function: Fused, instance: object, /, *args: Any, **kwargs: Any) -> Any:
    """All objects of a class may share the graph, so each path starts from the one at hand."""
    token = function.token
    token = _bound_token(token, instance) if _PASSES_OBJECTS else _bound_token_at(token, id(instance))
    starts = {"__self__": instance, "__func__": function.__wrapped__}
    arrays, constants = ([follow(starts[path[0][1]], path[1:]) for path in paths] for paths in _captured(token))
    return _fused(token, args, kwargs, arrays, constants)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def random_position(seed: Any, stream: Any) -> Array:
    return _on_arrays.position_of(seed, stream)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def random_draw(engine: str, position: Array, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    return _on_arrays.draw(engine, position, name, args, kwargs)

"""Makes a new array of choices, permutations or vectors, and remembers how for the next call like it."""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._arrays import NUMPY, Array, Framework, Spec, framework_of
from .._devices import context
from .._outputs import output_array
from ._arguments import TYPES, Located, beside, locate, parameter_readers, shape_of
from ._tracing import refuse_if_traced

Rows = tuple[int, int, int]
"""The address, type and stride of rows of parameters."""

_MOST_RECIPES = 256
_MOST_KEPT_BYTES = 1024
"""Of a parameter on the host, whose copy on the device a recipe keeps."""


class Request(NamedTuple):
    method: str
    """Of _native.Draws."""
    numbers: tuple[float, ...]
    """Its first arguments."""
    rows: tuple[tuple[int, ...], ...] = ()
    """The shape of a row of each parameter."""
    batch: tuple[int, ...] = ()
    """The shape to which their other axes broadcast."""


class _Recipe(NamedTuple):
    device: str
    type: int
    allocate: Callable[[], Array]
    address: Callable[[Array], int]
    stream: int
    """The copies' memory goes back to their package's pool in this stream's order, so no other may read them."""
    current_stream: Callable[[], int]
    rows: list[Rows]
    copies: list[Array]
    """For each parameter, or None if it is read where it lies."""
    workspaces: dict[int, Callable[[], Array]]
    """What allocates so many bytes."""


_recipes: dict[Hashable, _Recipe] = {}


def draw(
    generator: _native.Generator,
    request: Request,
    parameters: Sequence[Any],
    shape: tuple[int, ...],
    dtype: Any,
    like: Array,
) -> Array:
    refuse_if_traced()
    framework = framework_of(like)
    parameters = [np.asarray(x) if framework_of(x) is NUMPY else x for x in parameters]
    key = _key(framework, parameters, like, request, shape, dtype)
    recipe = _recipes.get(key)
    if recipe is not None and recipe.stream == recipe.current_stream():
        array, address = recipe.allocate(), recipe.address
        rows = [
            row if copy is not None else (address(x), row[1], row[2])
            for x, row, copy in zip(parameters, recipe.rows, recipe.copies, strict=True)
        ]
        output = recipe.type, address(array), recipe.stream
        _queue(generator, request, rows, array, recipe.device, address, recipe.workspaces, output)
        return array

    out = locate(framework, output_array(shape, dtype, None, like, "float64")[1])
    device, name, stream = out.layout.device, out.layout.dtype, framework.stream(out.array)
    if name not in TYPES:
        raise TypeError(f"{request.method} vectors cannot be stored as {name}")
    found = [_rows(framework, x, out, request.batch, row) for x, row in zip(parameters, request.rows, strict=True)]
    rows = [(each.address, each.type, stride) for each, stride in found]
    output = out.type, out.address, stream
    scratch = _queue(generator, request, rows, out.array, device, framework.address, {}, output)
    framework.written(out.array, device)
    scratch.clear()  # Not before that wait: JAX does not free memory in our stream's order.
    if key is not None and all(
        each.array is x if framework.owns(x) else stride == 0
        for x, (each, stride) in zip(parameters, found, strict=True)
    ):
        if len(_recipes) >= _MOST_RECIPES:
            _recipes.clear()
        _recipes[key] = _Recipe(
            device,
            out.type,
            framework.allocator(Spec(name, shape), out.array),
            framework.address_reader() or framework.address,
            stream,
            framework.stream_reader(out.array) or int,
            rows,
            [None if each.array is x else each.array for x, (each, _) in zip(parameters, found, strict=True)],
            {},
        )
    return out.array


def _queue(
    generator: _native.Generator,
    request: Request,
    rows: list[Rows],
    array: Array,
    device: str,
    address: Callable[[Array], int],
    workspaces: dict[int, Callable[[], Array]],
    output: tuple[int, int, int],
) -> list[Array]:
    """`output` is the array's type and address, and the stream. Returns the workspace."""
    scratch = []

    def allocate(size: int) -> int:
        if size not in workspaces:
            workspaces[size] = framework_of(array).allocator(Spec("int32", (-(-size // 4),)), array)
        scratch.append(workspaces[size]())
        return address(scratch[-1])

    getattr(_native.Draws(generator, context(device), allocate), request.method)(*request.numbers, rows, *output)
    return scratch


def _key(framework: Framework, parameters: Sequence[Array], like: Array, *rest: Any) -> Hashable:
    """All that a recipe depends on, or None if there can be none. JAX's arrays never have its abstract array type."""
    if like is not None and type(like) is not framework.array_type:
        return None
    of_like, of_parameter = _readers(framework)
    parts = [framework, *rest, *[read(like) for read in of_like]]
    for x in parameters:
        if type(x) is framework.array_type:
            parts += [read(x) for read in of_parameter]
        elif type(x) is np.ndarray and x.nbytes <= _MOST_KEPT_BYTES and x.dtype.kind in "biuf":
            parts.append((x.dtype, x.shape, x.tobytes()))
        else:
            return None
    return tuple(parts)


@functools.cache
def _readers(framework: Framework) -> tuple[Sequence[Callable[[Array], object]], ...]:
    return framework.device_readers(), parameter_readers(framework)


def _rows(
    framework: Framework, value: Any, out: Located, batch: tuple[int, ...], row: tuple[int, ...]
) -> tuple[Located, int]:
    """A dense row for each of the batch, or one for all; and the stride between rows."""
    if math.prod(shape_of(value)) == math.prod(row):
        return beside(framework, value, out, dense=True), 0
    if tuple(value.shape) != batch + row:
        value = framework_of(value).namespace.broadcast_to(value, batch + row)
    return beside(framework, value, out, dense=True), math.prod(row)

"""The operator whitecap::fill, from a position to random values and the next position."""

from collections.abc import Sequence
from typing import Any

import torch
from torch._functorch import pyfunctorch

from .._arrays import Array
from .._arrays.torch import framework
from ..random._stateless import Fill

_functorch = torch._C._functorch


def dispatch(fill: Fill, position: Array, arrays: list[Array], shape: Sequence[int]) -> tuple[Array, Array]:
    if torch.jit.is_tracing():
        raise TypeError("torch.jit.trace cannot record Whitecap's operator: use torch.export or torch.compile")
    for x in arrays:
        framework.require_constant(x)
    for layer in pyfunctorch.retrieve_all_functorch_interpreters():
        mapping = layer.key() == _functorch.TransformType.Vmap
        if mapping and layer.randomness() != "same" and layer.level() not in _levels(position):
            raise TypeError(
                "every mapped call would get the same random numbers: map the generator's seed or stream too, "
                "or give vmap randomness='same'"
            )
    return torch.ops.whitecap.fill.default(position, arrays, fill.save(), shape)  # type: ignore[no-any-return]


def _levels(x: Array) -> list[int]:
    """Those of torch.func's transforms that have wrapped a tensor."""
    if not _functorch.is_functorch_wrapped_tensor(x):
        return []
    return [_functorch.maybe_get_level(x), *_levels(_functorch.get_unwrapped(x))]


def _run(position: Array, arrays: list[Array], text: str, shape: list[int]) -> tuple[Array, Array]:
    return Fill.load(text).launch(position.contiguous(), [framework.asarray(x) for x in arrays], shape)


def _shapes(position: Array, arrays: list[Array], text: str, shape: list[int]) -> tuple[Array, Array]:
    return position.new_empty(shape, dtype=getattr(torch, Fill.load(text).dtype)), position.new_empty(3)


def _vmap(info: Any, axes: tuple[Any, ...], position: Array, arrays: list[Array], text: str, shape: list[int]) -> Any:
    def entry(i: int) -> tuple[Array, Array]:
        pairs = zip((position, *arrays), (axes[0], *axes[1]), strict=True)
        first, *others = (x if axis is None else x.select(axis, i) for x, axis in pairs)
        return torch.ops.whitecap.fill.default(first, others, text, shape)  # type: ignore[no-any-return]

    values, following = zip(*map(entry, range(info.batch_size)), strict=True)
    if axes[0] is None:
        return (torch.stack(values), following[0]), (0, None)
    return (torch.stack(values), torch.stack(following)), (0, 0)


_library = torch.library.Library("whitecap", "FRAGMENT")
_library.define(
    "fill(Tensor position, Tensor[] parameters, str distribution, SymInt[] size) -> (Tensor, Tensor)",
    tags=[torch.Tag.pt2_compliant_tag],
)
_library.impl("fill", _run, "CompositeExplicitAutograd")
_library.impl("fill", torch.library.fallthrough_kernel, "Autograd")
torch.library.register_fake("whitecap::fill", _shapes, lib=_library)
torch.library.register_vmap("whitecap::fill", _vmap, lib=_library)

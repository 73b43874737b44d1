"""Keeps a sharded batch on its devices.

XLA can split a call only along leading axes that all its arrays have. So in a program for several devices, a batch is
cut into parts along a new first axis. Shared inputs are repeated along it, and sums over the batch are finished by XLA.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.extend.mlir import ir
from jax.interpreters import mlir

from .._arrays import Array
from .._program import Program

SHARED, SUMMED = -1, -2


class Cut(NamedTuple):
    parts: int
    program: Program  # Of one part.
    inputs: Sequence[int]  # For each, the axis that is cut, or SHARED.
    outputs: Sequence[int]  # Likewise, or SUMMED.


def _cut(program: Program, position: int, axis: int, parts: int) -> Cut | None:
    try:
        part, axes = program.pipeline.part(position, axis, parts)
    except ValueError:
        return None
    return Cut(parts, Program(part, program.lengths), axes[: len(program.inputs)], axes[len(program.inputs) :])


def _explicit_cut(program: Program, avals: Sequence[Any]) -> tuple[Cut, Any] | None:
    """Along the first batch that the arrays' types show to be sharded, with the names of its mesh axes."""
    for position, aval in enumerate(avals):
        for axis, names in enumerate(aval.sharding.spec):
            parts = aval.shape[axis] // aval.sharding.shard_shape(aval.shape)[axis] if names and aval.size else 1
            if parts > 1 and (cut := program.derived(_cut, position, axis, parts)):
                return cut, names
    return None


def output_specs(program: Program, avals: Sequence[Any], batch_rank: int) -> list[Any]:
    """The outputs' explicit shardings."""
    leading = tuple(avals[0].sharding.spec)[:batch_rank]
    specs = [[*leading, *[None] * len(output.shape)] for output in program.outputs]
    if not batch_rank and (found := _explicit_cut(program, avals)):
        for spec, axis in zip(specs, found[0].outputs, strict=True):
            if axis >= 0:
                spec[axis] = found[1]
    return [jax.P(*spec) for spec in specs]


def cut_for(context: Any, program: Program) -> Cut | None:
    """Where types do not tell the sharding, XLA chooses it later. Then the largest input's first batch is cut."""
    if found := _explicit_cut(program, context.avals_in):
        return found[0]
    devices = getattr(context.module_context.axis_context, "num_devices", 1)
    position, largest = max(enumerate(program.inputs), key=lambda pair: math.prod(pair[1].shape))
    for axis, length in enumerate(largest.shape):
        if (parts := math.gcd(length, devices)) > 1 and (cut := program.derived(_cut, position, axis, parts)):
            return cut  # type: ignore[no-any-return]
    return None


def _parts_first(x: Array, axis: int, parts: int) -> Array:
    if axis == SHARED:
        return jnp.broadcast_to(x, (parts, *x.shape))
    return jnp.moveaxis(x.reshape(*x.shape[:axis], parts, x.shape[axis] // parts, *x.shape[axis + 1 :]), axis, 0)


def _joined(y: Array, axis: int, shape: Sequence[int]) -> Array:
    return y[0] if axis == SHARED else y.sum(0) if axis == SUMMED else jnp.moveaxis(y, 0, axis).reshape(shape)


def lower_in_parts(context: Any, inputs: Sequence[Any], cut: Cut, bind: Callable[..., Sequence[Array]]) -> Any:
    """The steps are traced without the mesh, so that XLA carries the operands' shardings through them."""

    def in_parts(*arrays: Array) -> list[Array]:
        operands = (_parts_first(x, axis, cut.parts) for x, axis in zip(arrays, cut.inputs, strict=True))
        results = zip(bind(*operands, program=cut.program), cut.outputs, context.avals_out, strict=True)
        return [_joined(y, axis, aval.shape) for y, axis, aval in results]

    with jax.sharding.use_abstract_mesh(jax.sharding.AbstractMesh((), ())):
        avals = [jax.core.ShapedArray(x.shape, x.dtype) for x in context.avals_in]
        return mlir.lower_fun(in_parts)(context.replace(avals_in=avals), *inputs)


def rule(inputs: Sequence[Any], outputs: Sequence[Any], batch_rank: int) -> Any:
    """Shardy's notation: the batch's axes are shared by all arrays, and each other axis stays whole."""
    sizes = list(outputs[0].shape[:batch_rank])

    def name(factor: int) -> str:
        return chr(ord("i") + factor) if factor < 18 else f"z_{factor - 17}"

    def factors(aval: Any) -> str:
        own = range(len(sizes), len(sizes) + aval.ndim - batch_rank)
        sizes.extend(aval.shape[batch_rank:])
        return f"[{', '.join(map(name, (*range(batch_rank), *own)))}]"

    mapping = "->".join(f"({', '.join(map(factors, avals))})" for avals in (inputs, outputs))
    lengths = ", ".join(f"{name(factor)}={size}" for factor, size in enumerate(sizes))
    whole = ", ".join(map(name, range(batch_rank, len(sizes))))
    return ir.Attribute.parse(f"#sdy.op_sharding_rule<{mapping} {{{lengths}}} need_replication={{{whole}}}, custom>")

"""The primitive `whitecap`, which runs any pipeline through XLA's foreign function interface.

Its parameters are a program without scalars, and a number of leading axes that all arrays have besides the program's
own. XLA may split those among devices.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from .. import _native
from .._arrays import Array, Runner, Spec, dtype_name
from .._arrays.jax import framework
from .._devices import table_bytes
from .._program import Program
from .._transform import Transform
from . import jax_sharding

TARGET = "whitecap_pipeline"
primitive = Primitive("whitecap")
primitive.multiple_results = True


def _wrapped(program: Program, scalar_types: tuple[str, ...], conjugated: tuple[int, int], x64: bool) -> Program:
    """With arrays for its scalars, and JAX's types. If any inputs are conjugated, so are all outputs."""
    outer = _native.Pipeline()

    def conjugate(value: int) -> int:
        return outer.apply("conjugate", [value]) if "complex" in outer.array(value)[0] else value

    operands = [outer.input(*spec) for spec in program.inputs] + [outer.input(dtype, ()) for dtype in scalar_types]
    for position in range(*conjugated):
        operands[position] = conjugate(operands[position])
    for value, spec in zip(outer.call(program.pipeline, operands), program.outputs, strict=True):
        value = conjugate(value) if range(*conjugated) else value
        outer.output(outer.cast(value, framework.stored_type(spec.dtype)))
    return Program(outer, program.lengths)


def _bind(arrays: Sequence[Array], program: Program, batch_rank: int) -> Sequence[Array]:
    varying = frozenset().union(*map(_varying, arrays))  # Inside shard_map, all operands must vary alike.
    alike = [jax.lax.pcast(x, tuple(more), to="varying") if (more := varying - _varying(x)) else x for x in arrays]
    return primitive.bind(*alike, program=program, batch_rank=batch_rank)  # type: ignore[no-any-return]


def _varying(x: Array) -> frozenset[Any]:
    aval = jax.typeof(x)
    return frozenset(aval.mat.varying if hasattr(aval, "mat") else aval.vma)


def _jitted(program: Program, batch_rank: int) -> Callable[..., Sequence[Array]]:
    def whitecap(*operands: Array) -> Sequence[Array]:
        scalars = [x for x in operands if x.aval.weak_type and not x.shape] if program.scalars else []
        arrays = [x for x in operands if not any(x is scalar for scalar in scalars)]
        if not any(spec.dtype in ("float64", "complex128") for spec in program.inputs + program.outputs):
            scalars = [
                x.astype({"float64": "float32", "complex128": "complex64"}.get(x.dtype.name, x.dtype)) for x in scalars
            ]
        scalars = [x != 0 if spec.dtype == "bool" else x for x, spec in zip(scalars, program.scalars, strict=True)]
        types = tuple(x.dtype.name for x in scalars)
        return _bind(arrays + scalars, program.derived(_wrapped, types, (0, 0), jax.config.jax_enable_x64), batch_rank)

    return jax.jit(whitecap)  # type: ignore[no-any-return]


def route(program: Program, batch_rank: int = 0) -> Runner:
    jitted = program.derived(_jitted, batch_rank)
    if not program.scalars:
        return lambda operands: jitted(*operands)
    # JAX types Python's numbers weakly, but not its truth values, so those travel as integers.
    return lambda operands: jitted(*(+x.item() if isinstance(x, jnp.generic) else x for x in operands))


def route_transform(transform: Transform, x: Array) -> Runner:
    batch_rank = x.ndim + min(transform.axes)
    return route(transform.program(Spec(dtype_name(x.dtype), x.shape[batch_rank:])), batch_rank)


def _eagerly(program: Program, batch_rank: int) -> Callable[..., Sequence[Array]]:
    return jax.jit(functools.partial(primitive.bind, program=program, batch_rank=batch_rank))  # type: ignore[no-any-return]


def _evaluate(*arrays: Array, program: Program, batch_rank: int) -> Sequence[Array]:
    with jax.disable_jit(False):
        return program.derived(_eagerly, batch_rank)(*arrays)  # type: ignore[no-any-return]


def _shapes(*inputs: Any, program: Program, batch_rank: int) -> list[Any]:
    first = inputs[0]
    mesh_holder = next((x.sharding for x in inputs if not x.sharding.mesh.empty), first.sharding)
    specs = jax_sharding.output_specs(program, inputs, batch_rank)
    return [
        first.update(
            shape=first.shape[:batch_rank] + shape,
            dtype=jnp.dtype(dtype),
            weak_type=False,
            sharding=mesh_holder.update(spec=spec),
        )
        for (dtype, shape), spec in zip(program.outputs, specs, strict=True)
    ]


def _lower(context: Any, *inputs: Any, program: Program, batch_rank: int) -> Any:
    if not batch_rank and (cut := jax_sharding.cut_for(context, program)):
        return jax_sharding.lower_in_parts(context, inputs, cut, functools.partial(primitive.bind, batch_rank=1))
    extra = {"mhlo.frontend_attributes": mlir.ir_attribute({"num_batch_dims": str(batch_rank)})}
    if batch_rank and jax.config.jax_use_shardy_partitioner:
        extra["sdy.sharding_rule"] = jax_sharding.rule(context.avals_in, context.avals_out, batch_rank)
    attributes = {"text": program.text, "batch_rank": str(batch_rank), "table_bytes": str(table_bytes(program.lengths))}
    return jax.ffi.ffi_lowering(TARGET, extra_attributes=extra)(context, *inputs, **attributes)


def _jvp(primals: Sequence[Array], tangents: Sequence[Any], *, program: Program, batch_rank: int) -> Any:
    results = _bind(primals, program, batch_rank)
    present = tuple(type(x) is not ad.Zero and x.dtype != jax.dtypes.float0 for x in tangents)
    derivative, kept = program.jvp(present)
    operands = [*itertools.compress(primals, kept), *itertools.compress(tangents, present)]
    changes = _bind(operands, derivative, batch_rank)
    return results, [
        ad.Zero(jax.typeof(y).to_tangent_aval()) if y.dtype == bool else change
        for y, change in zip(results, changes, strict=True)
    ]


def _transpose(cotangents: Sequence[Any], *inputs: Any, program: Program, batch_rank: int) -> list[Array]:
    """JAX transposes where the library takes the adjoint. They differ by a conjugate on each side."""
    linear = tuple(map(ad.is_undefined_primal, inputs))
    present = tuple(type(x) is not ad.Zero for x in cotangents)
    if not any(present):
        return [None] * len(inputs)
    adjoint, kept = program.vjp(linear, present)
    if any(itertools.compress(kept, linear)):
        raise ValueError("this fused function is not linear in the arguments that are transposed")
    transposed = adjoint.derived(_wrapped, (), (sum(kept), len(adjoint.inputs)), jax.config.jax_enable_x64)
    operands = [*itertools.compress(inputs, kept), *itertools.compress(cotangents, present)]
    results = iter(_bind(operands, transposed, batch_rank))
    return [next(results) if flag else None for flag in linear]


def _batch(arrays: Sequence[Array], axes: Sequence[int | None], *, program: Program, batch_rank: int) -> Any:
    moved = [x if axis is None else jnp.moveaxis(x, axis, 0) for x, axis in zip(arrays, axes, strict=True)]
    mask = tuple(axis is not None for axis in axes)
    if all(mask):
        batch_rank += 1
    else:  # The pipeline broadcasts the other arrays, and its derivative sums over the batch.
        size, *inner = moved[mask.index(True)].shape[: batch_rank + 1]
        for length in reversed(inner):
            program = program.batched((True,) * len(mask), length)
        program, batch_rank = program.batched(mask, size), 0
    return _bind(moved, program, batch_rank), [0] * len(program.outputs)


for _platform, _handler in _native.xla_pipeline_handlers().items():
    jax.ffi.register_ffi_target(TARGET, _handler, platform=_platform)
jax.ffi.register_ffi_target_as_batch_partitionable(TARGET)
primitive.def_impl(_evaluate)
primitive.def_abstract_eval(_shapes)
mlir.register_lowering(primitive, _lower)
ad.primitive_jvps[primitive] = _jvp
ad.primitive_transposes[primitive] = _transpose
batching.primitive_batchers[primitive] = _batch

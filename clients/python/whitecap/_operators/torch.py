"""The operator whitecap::run, which runs any pipeline, with its derivatives, its batching and its shapes."""

import functools
import itertools
import json
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import torch

from .._arrays import Array, Framework, Runner, Spec, eager, framework_of, leader
from .._arrays.torch import framework, has_memory, watched
from .._devices import CACHE
from .._problems import is_symbol
from .._program import Mask, Program
from .._transform import Transform, spec_of
from .symbolic import Template


class Linear:
    """A lone transform or its adjoint, with Program's interface. Unlike a program's, its lengths may be symbols."""

    def __init__(self, transform: Transform, source: Spec, adjoint: bool = False) -> None:
        self.transform, self.source, self.adjoint = transform, source, adjoint

    @staticmethod
    def of(transform: Transform, x: Array) -> "Linear":
        return Linear(transform, spec_of(x))

    @staticmethod
    def load(text: str, sizes: Sequence[int]) -> "Linear":
        *settings, axes, dtype, adjoint = _parsed(text)
        transform = Transform._make((*settings, tuple(axes), tuple(sizes[: len(axes)])))
        return Linear(transform, Spec(dtype, tuple(sizes[len(axes) :])), adjoint)

    @functools.cached_property
    def text(self) -> str:
        return json.dumps([*self.transform[:-1], self.source.dtype, self.adjoint])

    @property
    def sizes(self) -> list[int]:
        return [*self.transform.lengths, *self.source.shape]

    @property
    def outputs(self) -> tuple[Spec]:
        return (self.source if self.adjoint else self.transform.output(self.source),)

    def prepare_launch(self, framework: Framework, operands: Sequence[Array], threads: int = 0) -> tuple[Runner, int]:
        if self.adjoint:
            adjoint, _ = self.transform.program(self.source).vjp((True,), (True,))
            return adjoint.prepare_launch(framework, operands, threads)
        return self.transform.prepare_launch(framework, operands[0], threads)

    @property
    def apply(self) -> Callable[[Array], Array]:
        """From its input to its output. A cached call that needs no gradient runs no Python code."""
        return functools.partial(CACHE.call_on, _prepare, (_prepare, self.transform, self.source, self.adjoint))

    def __call__(self, x: Array) -> Sequence[Array]:
        return (self.apply(x),)

    @property
    def reversed(self) -> "Linear":
        return Linear(self.transform, self.source, not self.adjoint)

    def vjp(self, inputs: Mask, outputs: Mask) -> tuple["Linear", Mask]:
        return self.reversed, (False,)

    def jvp(self, inputs: Mask) -> tuple["Linear", Mask]:
        return self, (False,)

    def batched(self, inputs: Mask, size: int) -> "Linear":
        return Linear(self.transform, Spec(self.source.dtype, (size, *self.source.shape)), self.adjoint)


@eager
def _prepare(constants: tuple[object, Transform, Spec, bool], x: Array) -> tuple[Runner, int]:
    return prepare(Linear(*constants[1:]), [x])


Operation: TypeAlias = Program | Linear | Template
Scalars: TypeAlias = tuple[complex, ...]
Parts: TypeAlias = Sequence[float] | None
"""The real and imaginary part of each scalar. PyTorch cannot save an empty list of numbers."""

_parsed = functools.lru_cache(maxsize=256)(json.loads)


def prepare(operation: Program | Linear, operands: Sequence[Any], threads: int = 0) -> tuple[Runner, int]:
    """A call goes through the dispatcher only if something watches it. Plain autograd has a shorter way."""
    tensors = [x for x in operands if isinstance(x, torch.Tensor)]
    if watched() or not all(map(has_memory, tensors)):
        return as_operator(operation, operands), 0
    if not (torch.is_grad_enabled() and any(x.requires_grad for x in tensors)):
        return operation.prepare_launch(framework, operands, threads)
    if isinstance(operation, Program):
        return _scalars_apart(_apply_direct, operation, operands), 0
    run, size = operation.prepare_launch(framework, operands, threads)
    both_ways = run, operation.reversed.apply
    return lambda given: (_apply_linear(given[0], both_ways),), size


def as_operator(operation: Operation, operands: Sequence[Any]) -> Runner:
    return _scalars_apart(_apply_watched, operation, operands)


def _scalars_apart(call: Callable[..., Sequence[Array]], operation: Operation, operands: Sequence[Any]) -> Runner:
    """Passes operands like these to call(operation, scalars, *tensors)."""
    is_tensor = [isinstance(x, torch.Tensor) for x in operands]
    if all(is_tensor):
        return lambda given: call(operation, (), *given)
    is_scalar = [not flag for flag in is_tensor]
    return lambda given: call(
        operation, tuple(map(_scalar, itertools.compress(given, is_scalar))), *itertools.compress(given, is_tensor)
    )


def _scalar(real: Any, imaginary: float = 0.0) -> Any:
    return real if is_symbol(real) else complex(real, imaginary) if type(real) is float else complex(real)


def _apply_watched(operation: Operation, scalars: Scalars, *tensors: Array) -> Sequence[Array]:
    if any(map(torch._C._functorch.is_legacy_batchedtensor, tensors)):
        return _apply_vectorized(operation, scalars, tensors)
    if torch.jit.is_tracing():
        raise TypeError("torch.jit.trace cannot record Whitecap's operator: use torch.export or torch.compile")
    layers = torch._C._functorch.get_interpreter_stack() or ()
    transforming = any(layer.key() != torch._C._functorch.TransformType.Functionalize for layer in layers)
    if transforming or torch.autograd.forward_ad._current_level >= 0:
        return Transformed.apply(operation, scalars, *tensors)  # type: ignore[no-any-return]
    return _dispatch(operation, scalars, tensors)


def _dispatch(operation: Operation, scalars: Scalars, tensors: Sequence[Array]) -> tuple[Array, ...]:
    parts = [
        part for number in scalars for part in ((number, 0.0) if is_symbol(number) else (number.real, number.imag))
    ]
    sizes = [] if isinstance(operation, Program) else operation.sizes
    line = operation.text.replace("\n", ";")  # Inductor copies a call into comments of the code that it writes.
    return tuple(torch.ops.whitecap.run.default(list(tensors), line, sizes, parts or None))


def _save(
    context: Any, operation: Operation, scalars: Scalars, tensors: Sequence[Array], outputs: Sequence[Array]
) -> None:
    """Keeps only the inputs that the backward pass reads: none that the operation is linear in."""
    wanted = tuple([x.requires_grad for x in tensors])
    context.call = operation, scalars, wanted
    if len(outputs) > 1:
        context.set_materialize_grads(False)
    if any(wanted):
        differentiable = tuple([x.dtype is not torch.bool for x in outputs])
        kept = operation.vjp(wanted, differentiable)[1] if any(differentiable) else ()
        if any(kept):
            context.save_for_backward(*(x if keep else None for x, keep in zip(tensors, kept, strict=True)))


def _backward(context: Any, gradients: Sequence[Array]) -> list[Array]:
    operation, scalars, wanted = context.call
    present = tuple([x is not None and x.dtype is not torch.bool for x in gradients])
    if not any(present):
        return [None] * len(wanted)
    derivative, kept = operation.vjp(wanted, present)
    saved = itertools.compress(context.saved_tensors, kept)
    results = iter(derivative(*saved, *itertools.compress(gradients, present), *scalars))
    return [next(results) if flag else None for flag in wanted]


def _batched(
    operation: Operation, scalars: Scalars, tensors: Sequence[Array], axes: Sequence[int | None], size: int
) -> Sequence[Array]:
    moved = (x if axis is None else x.movedim(axis, 0) for x, axis in zip(tensors, axes, strict=True))
    return operation.batched(tuple(axis is not None for axis in axes), size)(*moved, *scalars)


def _apply_vectorized(operation: Operation, scalars: Scalars, tensors: Sequence[Array]) -> Sequence[Array]:
    """Autograd's vectorised Jacobians use an older vmap. Taking a level off a tensor that lacks it gives no entries."""
    for level in range(63, -1, -1):
        unwrapped = [torch._remove_batch_dim(x, level, 0, 0) for x in tensors]
        if size := max(map(len, unwrapped)):
            axes = [0 if len(x) else None for x in unwrapped]
            operands = [x if len(x) else given for x, given in zip(unwrapped, tensors, strict=True)]
            return [torch._add_batch_dim(y, 0, level) for y in _batched(operation, scalars, operands, axes, size)]
    raise ValueError("a vectorised Jacobian has no rows")


class Direct(torch.autograd.Function):  # type: ignore[misc]
    """For plain tensors. A forward that takes its context saves PyTorch inspecting a signature at each call."""

    @staticmethod
    def forward(context: Any, operation: Program, scalars: Scalars, *tensors: Array) -> tuple[Array, ...]:
        outputs = tuple(operation.launch(*tensors, *scalars))
        _save(context, operation, scalars, tensors, outputs)
        return outputs

    @staticmethod
    def backward(context: Any, *gradients: Array) -> tuple[Array, ...]:
        return None, None, *_backward(context, gradients)


class DirectLinear(torch.autograd.Function):  # type: ignore[misc]
    """The same for a lone transform, which has nothing to choose or to save."""

    @staticmethod
    def forward(context: Any, x: Array, both_ways: tuple[Runner, Callable[[Array], Array]]) -> Array:
        run, context.adjoint = both_ways
        return run([x])[0]

    @staticmethod
    def backward(context: Any, gradient: Array) -> tuple[Array, None]:
        return context.adjoint(gradient), None


# Autograd calls a node's `apply`, which would look for `backward` each time. Compiled autograd would trace the latter.
for _kind in (Direct, DirectLinear):
    _kind._backward_cls.apply = _kind.backward
    _kind.backward = staticmethod(eager(_kind.backward))  # type: ignore[method-assign]
# Function.apply only adds what torch.func needs.
_apply_direct, _apply_linear = (super(torch.autograd.Function, kind).apply for kind in (Direct, DirectLinear))


class Transformed(torch.autograd.Function):  # type: ignore[misc]
    """For torch.func and forward derivatives, which an operator's registered formulas do not serve."""

    backward = staticmethod(Direct.backward)

    @staticmethod
    def forward(operation: Operation, scalars: Scalars, *tensors: Array) -> tuple[Array, ...]:
        return _dispatch(operation, scalars, tensors)

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: tuple[Array, ...]) -> None:
        context.set_materialize_grads(False)
        context.mark_non_differentiable(*(y for y in output if y.dtype is torch.bool))
        _save(context, inputs[0], inputs[1], inputs[2:], output)
        context.save_for_forward(*inputs[2:])

    @staticmethod
    def jvp(context: Any, _: None, __: None, *tangents: Array) -> tuple[Array, ...]:
        operation, scalars, _ = context.call
        present = tuple(x is not None for x in tangents)
        derivative, kept = operation.jvp(present)
        saved = itertools.compress(context.saved_tensors, kept)
        results = derivative(*saved, *itertools.compress(tangents, present), *scalars)
        return tuple(None if spec.dtype == "bool" else y for y, spec in zip(results, operation.outputs, strict=True))

    @staticmethod
    def vmap(info: Any, axes: tuple[Any, ...], operation: Operation, scalars: Scalars, *tensors: Array) -> Any:
        return tuple(_batched(operation, scalars, tensors, axes[2:], info.batch_size)), 0


def _operation(text: str, sizes: Sequence[int]) -> Operation:
    if not text.startswith("{"):
        return Linear.load(text, sizes) if text.startswith("[") else Program.load(text.replace(";", "\n"))
    return Template.load(text, sizes) if any(map(is_symbol, sizes)) else CACHE.get(_built, (_built, text, sizes), ())


def _built(constants: tuple[object, str, Sequence[int]], _: object) -> tuple[Program, int]:
    program = Template.load(*constants[1:]).program()
    return program, program.bytes


def _scalars(parts: Parts) -> Scalars:
    return tuple(map(_scalar, parts[::2], parts[1::2])) if parts else ()


def _decoded(text: str, sizes: Sequence[int], parts: Parts) -> tuple[Operation, Scalars]:
    return _operation(text, sizes), _scalars(parts)


def _run(inputs: list[Array], text: str, sizes: list[int], parts: Parts) -> Sequence[Array]:
    return CACHE.call(_prepare_run, (_prepare_run, text, sizes), [*inputs, *_scalars(parts)] if parts else inputs)


@eager
def _prepare_run(constants: tuple[object, str, list[int]], operands: list[Any]) -> tuple[Runner, int]:
    """Asking for the operands' package also makes their types known to the cache."""
    package = framework_of(leader(*operands))
    return _operation(*constants[1:]).prepare_launch(package, operands)  # type: ignore[union-attr]


def _shapes(inputs: list[Array], text: str, sizes: list[int], parts: Parts) -> list[Array]:
    outputs = _operation(text, sizes).outputs
    return [inputs[0].new_empty(shape, dtype=getattr(torch, dtype)) for dtype, shape in outputs]


def _setup(ctx: Any, inputs: tuple[Any, ...], output: list[Array]) -> None:
    _save(ctx, *_decoded(*inputs[1:]), inputs[0], output)
    ctx.others = [None, None if len(inputs[2]) else [], None]  # An empty list counts as tensors.


def _vmap(info: Any, axes: tuple[Any, ...], inputs: list[Array], *arguments: Any) -> tuple[list[Array], list[int]]:
    results = list(_batched(*_decoded(*arguments), inputs, axes[0], info.batch_size))
    return results, [0] * len(results)


_library = torch.library.Library("whitecap", "DEF")
_library.define(
    "run(Tensor[] inputs, str program, SymInt[] sizes, Scalar[]? scalars) -> Tensor[]",
    tags=[torch.Tag.pt2_compliant_tag],
)
_library.impl("run", _run, "CompositeExplicitAutograd")
torch.library.register_fake("whitecap::run", _shapes, lib=_library)
torch.library.register_vmap("whitecap::run", _vmap, lib=_library)
torch.library.register_autograd(
    "whitecap::run", lambda ctx, gradients: (_backward(ctx, gradients), *ctx.others), setup_context=_setup, lib=_library
)

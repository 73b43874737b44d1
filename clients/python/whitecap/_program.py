"""A finished pipeline: how it runs on arrays of any package, and the pipelines that the library derives from it."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._arrays import Array, Framework, Runner, Spec, eager, framework_of, leader, require_same_device
from ._devices import CACHE, context, forget_plans, table_bytes
from ._launch import interruptible, is_long, runner

Mask: TypeAlias = tuple[bool, ...]


class Tuning(NamedTuple):
    improved: bool  # Whether a candidate clearly beat the default plan.
    default_seconds: float
    seconds: float  # Of the plan that calls will now run.


class Program:
    """Its operands are arrays for its inputs and numbers for its scalars, each in order."""

    def __init__(self, pipeline: _native.Pipeline, lengths: frozenset[int] | None) -> None:
        """`lengths` are those of its transforms, if they are known."""
        self.pipeline = pipeline
        self.inputs, self.scalars, self.outputs = (
            tuple(Spec(*pipeline.array(value)) for value in values)
            for values in (pipeline.inputs(), pipeline.scalars(), pipeline.outputs())
        )
        self.lengths = frozenset(n for x in self.inputs for n in x.shape) if lengths is None else lengths
        self._derived: dict[tuple[object, ...], Any] = {}

    def __repr__(self) -> str:
        sides = (", ".join(f"{dtype}{list(shape)}" for dtype, shape in side) for side in (self.inputs, self.outputs))
        return f"<pipeline from {' to '.join(sides)}>"

    @functools.cached_property
    def text(self) -> str:
        return self.pipeline.save()

    @property
    def bytes(self) -> int:
        """About what it and its derivatives take, without their plans."""
        return 16 * len(self.text)

    @staticmethod
    def load(text: str) -> "Program":
        return CACHE.get(_loaded, (_loaded, text), ())

    def __call__(self, *operands: Any) -> Sequence[Array]:
        """Runs it, in a way that the arrays' package can differentiate or trace if it is doing so."""
        return CACHE.call(_prepare, (_prepare, self), operands)

    def launch(self, *operands: Any) -> Sequence[Array]:
        """Runs it on the arrays' memory."""
        return CACHE.call(_prepare_launch, (_prepare_launch, self), operands)

    def prepare_launch(self, framework: Framework, operands: Sequence[Any], threads: int = 0) -> tuple[Runner, int]:
        """The function that runs it on the memory of all operands like these, and its bytes."""
        arrays = [x for x in operands if framework.owns(x)]
        if not all(map(framework.addressable, arrays)):
            return lambda given: self.launch(*(framework.asarray(x) if framework.owns(x) else x for x in given)), 0
        layouts = [framework.layout(x) for x in arrays]
        given = tuple(Spec(layout.dtype, layout.shape) for layout in layouts)
        if (given, len(operands) - len(arrays)) != (self.inputs, len(self.scalars)):
            raise ValueError(f"the pipeline takes {self.inputs} and {len(self.scalars)} numbers, not {given}")
        for position, layout in enumerate(layouts):
            require_same_device(layouts[0], layout, f"array {position + 1}")
        device, like = (layouts[0].device, arrays[0]) if arrays else ("cpu", None)
        long = is_long(device, list(self.lengths), *(spec.shape for spec in (*self.inputs, *self.outputs)))
        plan = functools.partial(self.pipeline.executable, [layout.strides for layout in layouts], context(device))
        executable = interruptible(plan) if long else plan()
        run = runner(executable, framework, like, device, self.outputs, long, threads)
        return run, table_bytes(self.lengths) + self.bytes

    def tune(self, framework: Framework, operands: Sequence[Any]) -> Tuning:
        """Finds the fastest plan for all operands like these, and has later calls use it."""
        layouts = [framework.layout(x) for x in operands if framework.owns(x)]
        device = layouts[0].device if layouts else "cpu"
        try:
            return Tuning(*interruptible(self.pipeline.tune, [layout.strides for layout in layouts], context(device)))
        finally:  # The context keeps a result that its file cannot take.
            forget_plans()

    def vjp(self, inputs: Mask, outputs: Mask) -> tuple["Program", Mask]:
        """From the inputs that the returned mask keeps, and the gradients of `outputs`, to those of `inputs`."""
        return self.derived(Program._vjp, inputs, outputs)  # type: ignore[no-any-return]

    def jvp(self, inputs: Mask) -> tuple["Program", Mask]:
        """From the inputs that the returned mask keeps, and the tangents of `inputs`, to the outputs' tangents."""
        return self.derived(Program._jvp, inputs)  # type: ignore[no-any-return]

    def batched(self, inputs: Mask, size: int) -> "Program":
        return CACHE.get(_batched, (_batched, self, inputs, int(size)), ())

    def derived(self, make: Callable[..., Any], *arguments: object) -> Any:
        """make(self, *arguments), which is computed once."""
        key = (make, *arguments)
        return self._derived.get(key) or self._derived.setdefault(key, make(self, *arguments))

    def _vjp(self, inputs: Mask, outputs: Mask) -> tuple["Program", Mask]:
        return self._pruned(self.pipeline.vjp(inputs, outputs))

    def _jvp(self, inputs: Mask) -> tuple["Program", Mask]:
        return self._pruned(self.pipeline.jvp(inputs))

    def _pruned(self, derivative: _native.Pipeline) -> tuple["Program", Mask]:
        """Without those of this program's inputs that the derivative never reads, so that nobody has to keep them."""
        values = derivative.inputs()
        kept = tuple(derivative.uses(value) for value in values[: len(self.inputs)])
        pruned = _native.Pipeline()
        operands = [
            pruned.input(dtype, shape) if needed else pruned.broadcast(zero(pruned, dtype), shape)
            for (dtype, shape), needed in zip(map(derivative.array, values), kept + (True,) * len(values), strict=False)
        ]
        for result in pruned.call(derivative, operands + [pruned.scalar(spec.dtype) for spec in self.scalars]):
            pruned.output(result)
        return Program(pruned, self.lengths), kept


def zero(pipeline: _native.Pipeline, dtype: str) -> int:
    return pipeline.cast(pipeline.constant("bool", 0), dtype)


def _loaded(constants: tuple[object, str], _: object) -> tuple[Program, int]:
    program = Program(_native.Pipeline.load(constants[1]), None)
    return program, program.bytes


def _batched(constants: tuple[object, Program, Mask, int], _: object) -> tuple[Program, int]:
    _, program, inputs, size = constants
    return Program(program.pipeline.batched(inputs, size), program.lengths), program.bytes


@eager
def _prepare(constants: tuple[object, Program], operands: tuple[Any, ...]) -> tuple[Runner, int]:
    return framework_of(leader(*operands, None)).prepare(constants[1], operands)


@eager
def _prepare_launch(constants: tuple[object, Program], operands: tuple[Any, ...]) -> tuple[Runner, int]:
    return constants[1].prepare_launch(framework_of(leader(*operands, None)), operands)

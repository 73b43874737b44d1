"""A fused function on lengths that are PyTorch's symbols, so that one compiled graph serves all shapes.

The library knows only numbers. So the calls that build a pipeline are kept with the symbols in them, and made again for
each shape that the graph meets. What the function decides from a length becomes one of PyTorch's guards.
"""

import functools
import itertools
import json
import math
import types
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .. import _native
from .._arrays import Array, Spec
from .._problems import is_symbol, side_shape
from .._program import Mask, Program
from .._tracing.value import weak_type

Shape = tuple[int, ...]
Step = Sequence[Any]
"""The name of one of Pipeline's methods, and its arguments. An operand is the number of the step that made it."""


def hinted(x: Any) -> Any:
    """With the value that each symbol has in the call being compiled. This adds no guard."""
    if isinstance(x, torch.Tensor):
        return types.SimpleNamespace(dtype=x.dtype, shape=hinted(tuple(x.shape)))
    if isinstance(x, tuple | list):
        return tuple(map(hinted, x))
    return (fixed(x) if x.node.hint is None else x.node.hint) if is_symbol(x) else x


def fixed(x: Any) -> Any:
    """The same for a number, with a guard: another value compiles the graph again."""
    return int(x) if isinstance(x, torch.SymInt) else float(x) if isinstance(x, torch.SymFloat) else x


def _with(shape: Shape, axis: int, lengths: Sequence[int], replaced: int = 1) -> Shape:
    axis %= len(shape)
    return (*shape[:axis], *lengths, *shape[axis + replaced :])


def _reshaped(x: Shape, shape: Shape) -> Shape:
    given = [n for n in shape if hinted(n) != -1]
    return tuple(math.prod(x) // math.prod(given) if hinted(n) == -1 else n for n in shape)


def _reduced(x: Shape, axes: Sequence[int], keep: bool, _: bool) -> Shape:
    return tuple(1 if axis in axes else n for axis, n in enumerate(x) if keep or axis not in axes)


def _convolved(pair: Sequence[Shape], mode: str, axes: Sequence[int], _: bool) -> Shape:
    growth = {"full": 1, "valid": -1}.get(mode, 0)
    return tuple(
        n + growth * (m - 1) if axis in axes else torch.broadcast_shapes((n,), (m,))[0]
        for axis, (n, m) in enumerate(zip(*pair, strict=True))
    )


# From the shape of the operand, or a list of the operands' shapes, and the other arguments.
_SHAPES: dict[str, Callable[..., Shape]] = {
    "apply": lambda xs, _: tuple(torch.broadcast_shapes(*xs)),
    "broadcast": lambda x, shape: shape,
    "cast": lambda x, _: x,
    "concatenate": lambda xs, axis: _with(xs[0], axis, [sum(x[axis] for x in xs)]),
    "convolve": _convolved,
    "extreme": _reduced,
    "frames": lambda x, axis, n, hop: _with(x, axis, [(x[axis] - n) // hop + 1, n]),
    "overlap_add": lambda x, axis, hop: _with(x, axis, [(x[axis] - 1) * hop + x[axis + 1]], 2),
    "pad": lambda x, axis, before, after, _: _with(x, axis, [before + x[axis] + after]),
    "random": lambda keys, kind, dtype, shape, offset: shape,
    "reshape": _reshaped,
    "roll": lambda x, *_: x,
    "slice": lambda x, axis, start, step, n: _with(x, axis, [n]),
    "sum": _reduced,
    "transform": lambda x, kind, *others: side_shape(x, others[-2], others[-1], kind == "r2c"),
    "transpose": lambda x, order: tuple(x[axis] for axis in order),
}


def _looked_up(operands: Any, table: Sequence[Any]) -> Any:
    return table[operands] if isinstance(operands, int) else [table[x] for x in operands]


def _perform(pipeline: _native.Pipeline, values: list[int], step: Step) -> None:
    name, first, *others = step
    if name == "apply":
        value = pipeline.apply(others[0], _looked_up(first, values))
    elif name == "constant":
        value = pipeline.constant(first, complex(*others))
    else:
        value = getattr(pipeline, name)(_looked_up(first, values) if name in _SHAPES else first, *others)
    values.append(value)


def _carrier(x: Any) -> str | None:
    """The type of the tensor that a symbol travels in, so that a CUDA graph follows it.

    A float that comes from lengths needs none, and Triton would work it out in 32 bits. But export cannot load one.
    """
    if isinstance(x, torch.SymFloat) and not torch.compiler.is_exporting():
        return None if all(symbol.is_integer for symbol in x.node.expr.free_symbols) else "float64"
    return weak_type(x) if is_symbol(x) else None


class Recorder:
    """Stands in for a Pipeline. One at the present lengths gives each value's type, and all errors."""

    def __init__(self, numbers: Sequence[Any]) -> None:
        self.numbers = list(numbers)  # One for each scalar.
        self._pipeline, self._values = _native.Pipeline(), list[int]()
        self._steps: list[Step] = []
        self._shapes: list[Shape] = []
        self._outputs: list[int] = []

    def _add(self, shape: Callable[[], Shape], *step: Any) -> int:
        _perform(self._pipeline, self._values, hinted(step))
        self._steps.append(step)
        self._shapes.append(shape())
        if hinted(self._shapes[-1]) != self._pipeline.array(self._values[-1])[1]:
            raise NotImplementedError(f"{step[0]} has no rule for these symbols")
        return len(self._steps) - 1

    def _operate(self, name: str, operands: Any, *others: Any) -> int:
        return self._add(lambda: _SHAPES[name](_looked_up(operands, self._shapes), *others), name, operands, *others)

    def __getattr__(self, name: str) -> Callable[..., int]:
        return functools.partial(self._operate, name)

    def apply(self, operation: str, operands: Sequence[int]) -> int:
        return self._operate("apply", operands, operation)

    def input(self, dtype: str, shape: Shape) -> int:
        return self._add(lambda: shape, "input", dtype, shape)

    def arange(self, dtype: str, length: int) -> int:
        return self._add(lambda: (length,), "arange", dtype, length)

    def scalar(self, dtype: str) -> int:
        return self._add(tuple, "scalar", dtype)

    def constant(self, dtype: str, x: Any) -> int:
        """The operator takes integers as symbols. Any other symbol must arrive as a scalar."""
        if isinstance(x, torch.SymFloat):
            self.numbers.append(x)
            return self.scalar(dtype)
        return self._add(tuple, "constant", dtype, *((x, 0) if is_symbol(x) else (x.real, x.imag)))

    def array(self, value: int) -> Spec:
        return Spec(self._pipeline.array(self._values[value])[0], self._shapes[value])

    def output(self, value: int) -> None:
        self._outputs.append(value)

    def finish(self, tensors: Sequence[Array]) -> tuple["Template", list[Any]]:
        """The template and its operands."""
        kinds = list(map(_carrier, self.numbers))
        arrays = [
            tensors[0].new_ones((), dtype=getattr(torch, kind)) * x
            for kind, x in zip(kinds, self.numbers, strict=True)
            if kind
        ]
        inputs = [self.array(i) for i, step in enumerate(self._steps) if step[0] == "input"]
        template = Template(
            {"steps": self._steps, "results": self._outputs, "scalars": kinds, "derived": []},
            [*inputs, *(Spec(kind, ()) for kind in kinds if kind)],
            [*map(self.array, self._outputs)],
        )
        return template, [*tensors, *arrays, *(x for kind, x in zip(kinds, self.numbers, strict=True) if not kind)]


class Template:
    """With Program's interface. Its derivatives keep all inputs, since which they read can depend on the lengths."""

    def __init__(self, recipe: dict[str, Any], inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        self.recipe = recipe
        self.inputs, self.outputs = ([Spec(dtype, tuple(shape)) for dtype, shape in side] for side in (inputs, outputs))
        self.sizes: list[int] = []
        self.text = json.dumps({"template": [recipe, inputs, outputs]}, default=self._slot)

    def _slot(self, symbol: torch.SymInt) -> dict[str, int]:
        if str(symbol) not in (names := [*map(str, self.sizes)]):
            self.sizes.append(symbol)
        return {"size": [*names, str(symbol)].index(str(symbol))}

    @staticmethod
    def load(text: str, sizes: Sequence[int]) -> "Template":
        return Template(*json.loads(text, object_hook=lambda x: sizes[x["size"]] if "size" in x else x)["template"])

    def __call__(self, *operands: Any) -> Sequence[Array]:
        from .torch import as_operator

        return as_operator(self, operands)(list(operands))

    def program(self) -> Program:
        """Once all its lengths are numbers."""
        inner, values = _native.Pipeline(), list[int]()
        for step in self.recipe["steps"]:
            _perform(inner, values, step)
        for result in self.recipe["results"]:
            inner.output(values[result])
        pipeline = _native.Pipeline()
        operands = [pipeline.input(*inner.array(x)) for x in inner.inputs()]
        for kind, x in zip(self.recipe["scalars"], inner.scalars(), strict=True):
            operands.append(pipeline.input(kind, ()) if kind else pipeline.scalar(inner.array(x)[0]))
        for result in pipeline.call(inner, operands):
            pipeline.output(result)
        for name, *arguments in self.recipe["derived"]:
            pipeline = getattr(pipeline, name)(*arguments)
        return Program(pipeline, None)

    def _derived(self, step: Step, inputs: Sequence[Spec], outputs: Sequence[Spec]) -> "Template":
        return Template(self.recipe | {"derived": [*self.recipe["derived"], step]}, inputs, outputs)

    def vjp(self, inputs: Mask, outputs: Mask) -> tuple["Template", Mask]:
        given = [*self.inputs, *itertools.compress(self.outputs, outputs)]
        wanted = [*itertools.compress(self.inputs, inputs)]
        return self._derived(("vjp", inputs, outputs), given, wanted), (True,) * len(inputs)

    def jvp(self, inputs: Mask) -> tuple["Template", Mask]:
        given = [*self.inputs, *itertools.compress(self.inputs, inputs)]
        return self._derived(("jvp", inputs), given, self.outputs), (True,) * len(inputs)

    def batched(self, inputs: Mask, size: int) -> "Template":
        given = [Spec(x.dtype, (size,) * flag + x.shape) for x, flag in zip(self.inputs, inputs, strict=True)]
        return self._derived(("batched", inputs, size), given, [Spec(y.dtype, (size, *y.shape)) for y in self.outputs])

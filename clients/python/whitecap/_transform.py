"""One of SciPy's transforms, with its arguments resolved: as a plain plan where one serves, and else as a pipeline."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _native
from ._arrays import Array, Framework, Layout, Runner, Spec, dense_strides, dtype_name, eager, framework_of
from ._devices import CACHE, table_bytes
from ._launch import interruptible, is_long, runner
from ._problems import COMPLEX_OF, REAL_OF, plan_transform, side_shape, working_precision
from ._program import Program

_PARTNERS = {"dct2": "dct3", "dct3": "dct2", "dst2": "dst3", "dst3": "dst2"}


class Transform(NamedTuple):
    """The members are whitecap_transform's. Axes count from the end, so that a batch can be put before them."""

    kind: str
    inverse: bool
    norm: str
    orthogonalize: bool
    axes: tuple[int, ...]
    lengths: tuple[int, ...]

    def output(self, x: Spec) -> Spec:
        """For lengths that may be PyTorch's symbols, which the library cannot take."""
        precision = working_precision(x.dtype)
        is_complex = self.kind in ("c2c", "r2c") or (self.kind != "c2r" and x.dtype in REAL_OF)
        shape = side_shape(x.shape, self.axes, self.lengths, self.kind == "r2c")
        return Spec(COMPLEX_OF[precision] if is_complex else precision, shape)

    def program(self, x: Spec) -> Program:
        return CACHE.get(_program, (_program, self, x), ())

    def launch(self, x: Array) -> Sequence[Array]:
        """Runs it on the array's memory."""
        return CACHE.call(_prepare_launch, (_prepare_launch, self), (x,))

    def prepare_launch(self, framework: Framework, x: Array, threads: int = 0) -> tuple[Runner, int]:
        if not framework.addressable(x):
            return lambda given: self.launch(framework.asarray(given[0])), 0
        layout = framework.layout(x)
        padded_nothing = 0 in [layout.shape[axis] for axis in self.axes]
        dtype = working_precision(layout.dtype)
        if self.kind in ("c2c", "c2r") or layout.dtype in REAL_OF:
            dtype = COMPLEX_OF[dtype]
        conjugated = self.kind == ("r2c" if self.inverse else "c2r")
        plain = dtype == layout.dtype and not conjugated and not self.orthogonalize
        if padded_nothing or not (plain or layout.device == "cpu"):
            return self.program(Spec(layout.dtype, layout.shape)).prepare_launch(framework, [x], threads)

        kind = _PARTNERS.get(self.kind, self.kind) if self.inverse else self.kind
        before, after = (self._ends(side) for side in (kind, _PARTNERS.get(kind, kind)))
        copied = dtype != layout.dtype or before or (conjugated and kind == "c2r")
        if copied:
            layout = Layout(layout.device, dtype, layout.shape, dense_strides(layout.shape))
        long = is_long(layout.device, side_shape(layout.shape, self.axes, self.lengths, False), self.lengths)
        problem = (layout, kind, tuple(axis % x.ndim for axis in self.axes), self.lengths)
        plan, output = interruptible(plan_transform, *problem) if long else plan_transform(*problem)
        executable = plan.executable(inverse=self.inverse, scale=self._scale())
        run = runner(executable, framework, x, layout.device, [Spec(output.dtype, output.shape)], long, threads)

        def run_in_steps(operands: list[Array]) -> Sequence[Array]:
            """The CPU's plans are so much faster than its pipelines that these extra passes pay."""
            x = framework.astype(operands[0], dtype) if copied else operands[0]
            if conjugated and kind == "c2r":
                x.imag[...] *= -1
            for end in before:
                x[end] *= math.sqrt(2)
            (y,) = run([x])
            if conjugated and kind == "r2c":
                y.imag[...] *= -1
            for end in after:
                y[end] *= math.sqrt(0.5)
            return [y]

        return run if plain else run_in_steps, table_bytes(self.lengths)

    def _ends(self, kind: str) -> list[tuple[Any, ...]]:
        """Indices of the inputs that are their own mirror images, which an orthogonal transform weighs."""
        return [
            (..., slice(end, end + 1), *[slice(None)] * (-1 - axis))
            for axis, n in zip(self.axes, self.lengths, strict=True)
            for end in {"dct1": (0, n - 1), "dct3": (0,), "dst3": (n - 1,)}.get(kind, ())
            if self.orthogonalize
        ]

    def _scale(self) -> float:
        if self.norm != "ortho" and (self.norm == "forward") == self.inverse:
            return 1.0
        periods = self.lengths
        if self.kind.startswith("d"):  # That of the mirrored data. The library refuses a DCT-I of one value.
            periods = tuple(2 * max(n + {"dct1": -1, "dst1": 1}.get(self.kind, 0), 1) for n in periods)
        size = math.prod(periods)
        return 1 / math.sqrt(size) if self.norm == "ortho" else 1 / size


def spec_of(x: Array) -> Spec:
    return Spec(dtype_name(x.dtype), tuple(x.shape))


def _program(constants: tuple[object, Transform, Spec], _: object) -> tuple[Program, int]:
    _, transform, x = constants
    pipeline = _native.Pipeline()
    pipeline.output(pipeline.transform(pipeline.input(*x), *transform))
    program = Program(pipeline, frozenset(transform.lengths))
    return program, program.bytes


@eager
def _prepare_launch(constants: tuple[object, Transform], operands: tuple[Any]) -> tuple[Runner, int]:
    return constants[1].prepare_launch(framework_of(operands[0]), operands[0])

"""One of SciPy's transforms, with its arguments resolved: as a plan, or as a pipeline to differentiate."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _native
from ._arrays import Array, Framework, Runner, Spec, dtype_name, eager, framework_of
from ._devices import CACHE, context, table_bytes
from ._launch import interruptible, is_long, runner
from ._problems import COMPLEX_OF, REAL_OF, side_shape, working_precision
from ._program import Program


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
        device, dtype, shape, strides = framework.layout(x)
        output = self.output(Spec(dtype, shape))
        long = is_long(device, output.shape, self.lengths)
        plan = functools.partial(
            _native.plan_transform, context(device), *self, working_precision(dtype), dtype, shape, strides
        )
        executable = (interruptible(plan) if long else plan()).executable()
        return runner(executable, framework, x, device, [output], long, threads), table_bytes(self.lengths)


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

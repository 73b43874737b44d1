"""Turns arrays' layouts and NumPy-style arguments into the library's lists of axes."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

from . import _native
from ._arrays import Layout, dense_strides
from ._devices import context

Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

REAL_OF = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}
COMPLEX_OF = {real: complex_ for complex_, real in REAL_OF.items()}


class UnsupportedType(TypeError):
    """The data has no place in Whitecap's precisions."""


def working_precision(dtype: str) -> str:
    """SciPy's promotion: 16-bit floats are computed as float32, and integers as float64."""
    real = REAL_OF.get(dtype, dtype)
    if real in ("float32", "float16", "bfloat16"):
        return "float32"
    if real in ("float64", "bool", "object") or real.startswith(("int", "uint")):
        return "float64"
    raise UnsupportedType(f"data of type {dtype} cannot be transformed: convert it to float64 or complex128")


def is_symbol(value: object) -> bool:
    """Whether this is one of PyTorch's symbolic numbers. Reading its value would fix it."""
    return type(value).__name__ in ("SymInt", "SymFloat")


def integer(value: Any) -> int:
    return value if type(value) is int or type(value).__name__ == "SymInt" else operator.index(value)


def integers(values: Integers, name: str) -> tuple[int, ...]:
    try:
        many = hasattr(values, "__iter__") and getattr(values, "ndim", 1) != 0
        return tuple(map(integer, values if many else [values]))  # type: ignore[arg-type]
    except TypeError:
        raise ValueError(f"{name} must be a scalar or iterable of integers, not {values!r}") from None


def word(value: int, name: str) -> int:
    """A seed, stream or offset."""
    if not 0 <= (number := operator.index(value)) < 2**64:
        raise ValueError(f"{name} {number} is not between 0 and 2**64 - 1")
    return number


def valid_axes(axes: Integers, rank: int) -> tuple[int, ...]:
    given = tuple(map(operator.index, integers(axes, "axes")))
    if not all(-rank <= axis < rank for axis in given):
        raise ValueError(f"axes exceeds dimensionality of input: {given} for {rank} dimensions")
    return tuple(axis % rank for axis in given)


def distinct_axes(axes: Integers, rank: int) -> tuple[int, ...]:
    result = valid_axes(axes, rank)
    if len(set(result)) < len(result):
        raise ValueError(f"all axes must be unique, not {axes}")
    return result


def axes_and_lengths(
    kind: str, shape: Sequence[int], s: Integers | None, axes: Integers | None
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The transformed axes and their logical lengths, from `s` and `axes` as scipy.fft.fftn reads them."""
    rank = len(shape)
    given = None if s is None else integers(s, "s")
    if axes is not None:
        chosen = distinct_axes(axes, rank)
    elif given is not None and len(given) > rank:
        raise ValueError(f"shape requires more axes than are present: s is {given} for {rank} dimensions")
    else:
        chosen = tuple(range(0 if given is None else rank - len(given), rank))

    if given is None:
        lengths = [shape[axis] for axis in chosen]
        if kind == "c2r" and lengths:
            lengths[-1] = 1 if lengths[-1] == 1 else 2 * (lengths[-1] - 1)
    elif len(given) == len(chosen):
        lengths = [shape[axis] if n == -1 else n for n, axis in zip(given, chosen, strict=True)]
    else:
        raise ValueError(
            f"when given, axes and shape arguments have to be of the same length, not {chosen} and {given}"
        )
    for n in lengths:
        check_length(n)
    return chosen, tuple(lengths)


def check_length(n: int) -> None:
    if n < 1 or (isinstance(n, int) and n >= 2**63):
        raise ValueError(f"invalid number of data points ({n}) specified")


def side_shape(shape: Sequence[int], axes: Sequence[int], lengths: Sequence[int], halved: bool) -> tuple[int, ...]:
    """`shape` with the transform's lengths in place. The complex side of a real transform is `halved`."""
    result = list(shape)
    for axis, n in zip(axes, lengths, strict=True):
        result[axis] = n
    if halved:
        result[axes[-1]] = lengths[-1] // 2 + 1
    return tuple(result)


class Planned(NamedTuple):
    plan: _native.Plan
    output: Layout


class Fusion(NamedTuple):
    """What an explicit plan adds to its transform."""

    load_hook: str = ""
    store_hook: str = ""
    output_lengths: tuple[int, ...] = ()
    real_output: bool = False
    precision: str | None = None  # Of integer samples.


def plan_fused(
    input: Layout,
    kind: str,
    axes: tuple[int, ...],
    lengths: tuple[int, ...],
    fusion: Fusion,
    output_strides: tuple[int, ...] | None = None,
) -> Planned:
    """The input is cropped or padded to `lengths` as it is read. The output is dense unless its strides are given."""
    samples = REAL_OF.get(input.dtype, input.dtype)
    precision = fusion.precision or samples
    parts = 2 if kind not in ("c2c", "c2r") and input.dtype in REAL_OF else 1  # Of a cosine transform's complex data.
    is_complex = parts == 2 or (kind in ("c2c", "r2c") and not fusion.real_output)
    if is_complex and precision not in COMPLEX_OF:
        raise TypeError(f"no array package has a complex type made of {precision}")
    shape = side_shape(input.shape, axes, fusion.output_lengths or lengths, kind == "r2c" and not fusion.output_lengths)
    output = Layout(
        input.device, COMPLEX_OF[precision] if is_complex else precision, shape, output_strides or dense_strides(shape)
    )

    if max(output.strides) >= 2**61:
        raise ValueError(f"an output of shape {shape} is past the limit of 2^40 elements")

    def in_parts(strides: Sequence[int]) -> list[int]:
        return [parts * stride for stride in strides] + [1] * (parts - 1)

    wanted = side_shape(input.shape, axes, lengths, kind == "c2r")
    padded = any(input.shape[axis] < wanted[axis] for axis in axes)
    present = [min(input.shape[axis], wanted[axis]) for axis in axes if padded]
    plan = _native.plan_fused(
        context(input.device),
        kind,
        precision,
        side_shape(input.shape, axes, lengths, False) + (2,) * (parts - 1),
        axes,
        in_parts(input.strides),
        in_parts(output.strides),
        present,
        fusion.output_lengths,
        fusion.load_hook,
        fusion.store_hook,
        samples,
        fusion.real_output,
    )
    return Planned(plan, output)

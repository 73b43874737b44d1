"""NumPy's functions that are a line or two of the others. Each has NumPy's name and first arguments."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._problems import Integers, distinct_axes, integer, integers, valid_axes
from .arrays import asarray
from .value import Value

MAX_TERMS = 64


def _power(x: Any) -> Any:
    x = x * 1.0  # Integers would overflow.
    return x.real**2 + x.imag**2 if np.iscomplexobj(x) else x**2


def _root(x: Any) -> Any:
    """Of a sum of squares. At 0 its derivative is 0, as in PyTorch, and not NaN."""
    return np.where(x == 0, 0, np.sqrt(np.where(x == 0, 1, x)))


def norm(x: Value, ord: Any = None, axis: Integers | None = None, keepdims: bool = False) -> Any:
    rank = x.ndim if axis is None else len(integers(axis, "axis"))
    if ord is not None and (ord, rank) not in ((2, 1), ("fro", 2)):
        raise TypeError(f"norm with ord={ord!r} over {rank} axes cannot be fused")
    return _root(_power(x).sum(axis, keepdims=keepdims))


def var(a: Value, axis: Integers | None = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    count = math.prod(a.shape[k] for k in distinct_axes(range(a.ndim) if axis is None else axis, a.ndim))
    return _power(a - a.mean(axis, keepdims=True)).sum(axis, keepdims=keepdims) / max(count - ddof, 0)


def std(a: Value, axis: Integers | None = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    return _root(var(a, axis, ddof=ddof, keepdims=keepdims))


def vdot(a: Any, b: Any) -> Any:
    return (np.conj(a.reshape(np.shape(b))) * b).sum()


def outer(a: Any, b: Any) -> Any:
    return np.ravel(a)[:, None] * np.ravel(b)


def cross(a: Any, b: Any, *, axis: int = -1) -> Any:
    u, v = (np.moveaxis(x, axis, 0) for x in (a, b))
    if (len(u), len(v)) != (3, 3):
        raise ValueError(f"cross needs vectors of 3 components, not {len(u)} and {len(v)}")
    return np.stack([u[j] * v[k] - u[k] * v[j] for j, k in ((1, 2), (2, 0), (0, 1))], axis)


def _part(a: Value, axis: int, start: int | None, stop: int | None) -> Value:
    return a[(slice(None),) * valid_axes(axis, a.ndim)[0] + (slice(start, stop),)]


def diff(a: Value, n: int = 1, axis: int = -1) -> Value:
    if n < 0:
        raise ValueError(f"diff needs an order of at least 0, not {n}")
    for _ in range(n):
        a = _part(a, axis, 1, None) - _part(a, axis, None, -1)
    return a


def split(ary: Value, indices_or_sections: Any, axis: int = 0) -> list[Value]:
    length, cuts = ary.shape[axis], integers(indices_or_sections, "the sections")
    if not hasattr(indices_or_sections, "__len__"):
        if cuts[0] < 1 or length % cuts[0]:
            raise ValueError(f"split cannot divide {length} elements into {cuts[0]} equal parts")
        cuts = tuple(length // cuts[0] * k for k in range(1, cuts[0]))
    return [_part(ary, axis, *bounds) for bounds in itertools.pairwise((0, *cuts, length))]


def hstack(tup: Sequence[Any]) -> Any:
    pieces = [x if x.ndim else x[None] for x in map(asarray, tup)]
    return np.concatenate(pieces, min(pieces[0].ndim - 1, 1))


def vstack(tup: Sequence[Any]) -> Any:
    return np.concatenate([x[(None,) * (2 - x.ndim)] for x in map(asarray, tup)])


def repeat(a: Any, repeats: int, axis: int | None = None) -> Any:
    a, (axis,) = (a.reshape(-1), (0,)) if axis is None else (a, valid_axes(axis, a.ndim))
    before, after = a.shape[: axis + 1], a.shape[axis + 1 :]
    copies = np.broadcast_to(a.reshape(*before, 1, *after), (*before, integer(repeats), *after))
    return copies.reshape(*before[:-1], before[-1] * repeats, *after).copy()


def tile(a: Any, reps: Integers) -> Any:
    counts = integers(reps, "reps")
    a, counts = a[(None,) * (len(counts) - a.ndim)], (1,) * (a.ndim - len(counts)) + counts
    pairs = list(zip(counts, a.shape, strict=True))
    copies = np.broadcast_to(a[(None, slice(None)) * a.ndim], [n for pair in pairs for n in pair])
    return copies.reshape([count * n for count, n in pairs]).copy()


def einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Any:
    """As products and a sum, which suits only a few terms."""
    left, arrow, result = subscripts.replace(" ", "").replace("...", ".").partition("->")
    terms = left.split(",")
    if len(terms) != len(operands) or any(len(set(term)) < len(term) for term in (*terms, result)):
        raise TypeError(f"einsum {subscripts!r} cannot be fused: each operand needs a term with no repeated letter")
    spare = [x.ndim - len(term.replace(".", "")) for term, x in zip(terms, operands, strict=True)]
    dots = "".join(map(chr, range(256, 256 + max(spare))))
    terms = [term.replace(".", dots[len(dots) - count :]) for term, count in zip(terms, spare, strict=True)]
    result = (
        result.replace(".", dots)
        if arrow
        else dots + "".join(sorted(c for c in left if left.count(c) == 1 and c.isalpha()))
    )
    letters = [*result, *sorted(set("".join(terms)) - set(result))]
    if any(len(term) != x.ndim for term, x in zip(terms, operands, strict=True)) or set(result) - set("".join(terms)):
        raise ValueError(f"einsum {subscripts!r} does not fit the shapes {[x.shape for x in operands]}")
    product = functools.reduce(
        operator.mul,
        (
            np.transpose(x, [term.index(c) for c in letters if c in term])[
                tuple(slice(None) if c in term else None for c in letters)
            ]
            for term, x in zip(terms, operands, strict=True)
        ),
    )
    if (count := math.prod(product.shape[len(result) :])) > MAX_TERMS and math.prod(product.shape) > max(
        x.numel() for x in operands
    ):
        raise TypeError(f"einsum {subscripts!r} cannot be fused: a matrix product over {count} terms is faster outside")
    return product.sum(range(len(result), len(letters)))


def sliding_window_view(x: Any, window_shape: Integers, axis: Integers | None = None) -> Any:
    axes = valid_axes(range(x.ndim) if axis is None else axis, x.ndim)
    for length, chosen in zip(integers(window_shape, "window_shape"), axes, strict=True):
        x = np.moveaxis(x.frames(length, 1, chosen), chosen + 1, -1)
    return x


def sinc(x: Any) -> Any:
    angle = math.pi * np.where(x == 0, 1, x)
    return np.where(x == 0, 1, np.sin(angle) / angle)


def isinf(x: Any) -> Any:
    return (abs(x.real) == math.inf) | (abs(x.imag) == math.inf)


def isfinite(x: Any) -> Any:
    return (abs(x.real) < math.inf) & (abs(x.imag) < math.inf)


def nan_to_num(x: Any, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Any:
    if np.iscomplexobj(x):
        parts = (nan_to_num(part, nan=nan, posinf=posinf, neginf=neginf) for part in (x.real, x.imag))
        return x.trace.apply("complex", *parts)
    if "float" not in x.type_name:
        return x.copy()
    largest = float.fromhex("0x1.fep127") if x.type_name == "bfloat16" else float(np.finfo(x.type_name).max)
    x = np.where(x == math.inf, largest if posinf is None else posinf, x)
    x = np.where(x == -math.inf, -largest if neginf is None else neginf, x)
    return np.where(np.isnan(x), nan, x)


def sigmoid(x: Any) -> Any:
    small = np.exp(np.where(x < 0, x, -x))
    return np.where(x < 0, small, 1) / (1 + small)


def gelu(x: Any, approximate: Any = True) -> Any:
    if approximate not in (True, "tanh"):
        raise TypeError("gelu can be fused only in its approximate form, with tanh")
    return x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3))


def softmax(x: Value, axis: int = -1) -> Any:
    weights = np.exp(x - np.max(x, axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


ACTIVATIONS: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in (sigmoid, gelu, softmax)},
    "relu": lambda x: np.where(x <= 0, 0, x),
    "leaky_relu": lambda x, negative_slope=0.01: np.where(x > 0, x, negative_slope * x),
    "silu": lambda x: x * sigmoid(x),
}
"""Not NumPy's, but jax.nn's and PyTorch's."""

ALL = (
    norm,
    var,
    std,
    vdot,
    outer,
    cross,
    diff,
    split,
    hstack,
    vstack,
    repeat,
    tile,
    einsum,
    sliding_window_view,
    sinc,
    isinf,
    isfinite,
    nan_to_num,
)

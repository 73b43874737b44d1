"""The stand-in for an array inside a fused function. Each operation is one call to the library, which has the rules."""

import contextvars
import functools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np

from .. import _native
from .._arrays import dtype_name, framework_of
from .._problems import Integers, distinct_axes, integers, valid_axes
from .._transform import Transform

CURRENT: contextvars.ContextVar["Trace | None"] = contextvars.ContextVar("whitecap_trace", default=None)
current_trace = CURRENT.get

_WEAK = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


def weak_type(number: object) -> str | None:
    """The kind of one of Python's numbers. NumPy's own have a precision too, although some derive from these."""
    kinds = (name for kind, name in _WEAK.items() if isinstance(number, kind))
    return None if isinstance(number, np.generic) else next(kinds, None)


class Trace:
    """A pipeline under construction."""

    def __init__(self) -> None:
        self.pipeline = _native.Pipeline()
        self.lengths: set[int] = set()  # Of its transforms.

    def number_of(self, x: Any, operation: str) -> int:
        """The library's number for an operand."""
        if isinstance(x, Value):
            if x.trace is not self:
                raise TypeError(f"{operation} was given a value that is left over from another fused call")
            return x.number
        if weak := weak_type(x):
            return self.pipeline.constant(weak, complex(x))
        if isinstance(x, np.number | np.bool_):
            return self.pipeline.cast(self.number_of(x.item(), operation), x.dtype.name)
        if framework_of(x).owns(x):
            raise TypeError(
                f"{operation} was given an array of shape {tuple(x.shape)} that the fused function could not read "
                "again at each call: pass it as an argument, or make it with whitecap.fft.fftfreq or NumPy's like="
            )
        raise TypeError(f"{operation} cannot take a {type(x).__name__} inside a fused function")

    def value_of(self, x: Any, operation: str) -> "Value":
        return Value(self, self.number_of(x, operation))

    def apply(self, operation: str, *operands: Any) -> "Value":
        return Value(self, self.pipeline.apply(operation, [self.number_of(x, operation) for x in operands]))


def _operator(name: str, reflected: bool = False) -> Callable[..., "Value"]:
    def method(self: "Value", *others: Any) -> "Value":
        return self.trace.apply(name, *((*others, self) if reflected else (self, *others)))

    return method


def _logical(name: str) -> Callable[..., "Value"]:
    def method(self: "Value", *others: Any) -> "Value":
        operands = [self.trace.value_of(x, name) for x in (self, *others)]
        if any(x.dtype != "bool" for x in operands):
            raise TypeError(f"bitwise_{name} cannot be fused, except on truth values")
        return self.trace.apply(f"logical_{name}", *operands)

    return method


def _refused(operation: str, advice: str = "") -> Callable[..., NoReturn]:
    def method(*_: Any, **__: Any) -> NoReturn:
        raise TypeError(f"{operation} cannot be fused{advice and ': '}{advice}")

    return method


_UNKNOWN = "the value is not known while the function is traced"


class Value:
    """An array or a number of a pipeline, with NumPy's attributes and methods."""

    __slots__ = ("number", "shape", "trace", "type_name")

    def __init__(self, trace: Trace, number: int) -> None:
        self.trace, self.number = trace, number
        self.type_name, self.shape = trace.pipeline.array(number)

    def then(self, operation: str, *arguments: Any) -> "Value":
        """The result of one of the pipeline's methods, whose first argument is this value."""
        return Value(self.trace, getattr(self.trace.pipeline, operation)(self.number, *arguments))

    @property
    def dtype(self) -> Any:
        """NumPy's dtype, or the name of a type that NumPy lacks."""
        return np.dtype(self.type_name) if self.type_name in np.sctypeDict else self.type_name

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> "Value":  # noqa: N802
        return self.transpose()

    @property
    def mT(self) -> "Value":  # noqa: N802
        return self.swapaxes(-1, -2)

    real, imag = property(_operator("real")), property(_operator("imag"))
    conj = conjugate = _operator("conjugate")
    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __floordiv__, __rfloordiv__ = _operator("floor_divide"), _operator("floor_divide", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __pow__, __rpow__ = _operator("power"), _operator("power", True)
    __neg__, __pos__, __abs__ = _operator("negative"), _operator("positive"), _operator("absolute")
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__ = _operator("equal")  # type: ignore[assignment]
    __ne__ = _operator("not_equal")  # type: ignore[assignment]
    __and__ = __rand__ = _logical("and")
    __or__ = __ror__ = _logical("or")
    __xor__ = __rxor__ = _logical("xor")
    __invert__ = _logical("not")

    __bool__ = _refused("a branch on a value (if, while, and, or, min, max)", f"{_UNKNOWN}, so use numpy.where")
    __float__ = _refused("float(), as in the module math,", f"{_UNKNOWN}, so use NumPy's functions")
    __complex__ = _refused("complex()", _UNKNOWN)
    __int__ = __index__ = _refused("a value's use as an integer or an index", _UNKNOWN)
    __array__ = __dlpack__ = _refused(
        "conversion to an array", "use numpy.stack for numpy.array, and whitecap.fft for scipy.fft"
    )
    __matmul__ = __rmatmul__ = _refused("matmul (@)")
    __setitem__ = _refused("assignment to elements", "use numpy.where, pad or concatenate")

    def __repr__(self) -> str:
        return f"<traced {self.type_name} of shape {self.shape}>"

    def __getattr__(self, name: str) -> Any:
        from .functions import METHODS

        if name not in METHODS:
            raise AttributeError(f"the attribute {name!r} of an array cannot be fused")
        return functools.partial(METHODS[name], self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> "Value":
        from .functions import FUNCTIONS

        if method != "__call__" or options:
            detail = f" with {', '.join(options)}=" if method == "__call__" else f".{method}"
            raise TypeError(f"{ufunc.__name__}{detail} cannot be fused")
        if ufunc.__name__ in FUNCTIONS:
            return FUNCTIONS[ufunc.__name__](*operands)  # type: ignore[no-any-return]
        return self.trace.apply(ufunc.__name__, *operands)

    def __array_function__(self, function: Any, _: object, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        from .functions import translate

        return translate(function.__module__, function.__name__, args, kwargs)

    @classmethod
    def __torch_function__(cls, function: Any, _: object, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        from .functions import translate

        return translate("torch", function.__name__, args, kwargs or {})

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a value without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Value"]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, index: Any) -> "Value":
        items = index if isinstance(index, tuple) else (index,)
        for item in items:
            if isinstance(item, bool | list | tuple) or len(getattr(item, "shape", ())) > 0:
                raise TypeError("indexing with an array, a list or a mask cannot be fused: use slices or numpy.where")
        free = self.ndim - sum(item is not None and item is not ... for item in items)
        ellipses = sum(item is ... for item in items)
        if free < 0 or ellipses > 1:
            raise IndexError(f"the index {index} does not fit an array of shape {self.shape}")
        x, axis, shape = self, 0, list[int]()
        for item in items if ellipses else (*items, ...):
            if item is None:
                shape.append(1)
            elif item is ...:
                shape += self.shape[axis : axis + free]
                axis += free
            else:
                chosen = self._positions(axis, item)
                if chosen != range(self.shape[axis]):
                    x = x.then("slice", axis, chosen[0] if chosen else 0, chosen.step if chosen[1:] else 1, len(chosen))
                shape += [len(chosen)] * isinstance(item, slice)
                axis += 1
        return x if x.shape == tuple(shape) else x.reshape(shape)

    def _positions(self, axis: int, item: Any) -> range:
        length = self.shape[axis]
        if isinstance(item, slice):
            return range(length)[item]
        if not -length <= (position := operator.index(item)) < length:
            raise IndexError(f"index {position} is out of bounds for axis {axis} with size {length}")
        return range(position % length, position % length + 1)

    def astype(self, dtype: Any, *, copy: bool = True) -> "Value":
        return self.then("cast", dtype_name(dtype))

    def copy(self) -> "Value":
        return self

    def reshape(self, *shape: Any) -> "Value":
        return self.then("reshape", integers(shape[0] if len(shape) == 1 else shape, "the shape"))

    def transpose(self, *axes: Any) -> "Value":
        order = axes[0] if len(axes) == 1 else axes or None
        return self.then("transpose", distinct_axes(range(self.ndim)[::-1] if order is None else order, self.ndim))

    def swapaxes(self, axis1: int, axis2: int) -> "Value":
        a, b = valid_axes((axis1, axis2), self.ndim)
        return self.transpose([{a: b, b: a}.get(axis, axis) for axis in range(self.ndim)])

    def sum(self, axis: Integers | None = None, dtype: Any = None, *, keepdims: bool = False) -> "Value":
        return self._reduced(axis, dtype, keepdims, False)

    def mean(self, axis: Integers | None = None, dtype: Any = None, *, keepdims: bool = False) -> "Value":
        return self._reduced(axis, dtype, keepdims, True)

    def _reduced(self, axis: Integers | None, dtype: Any, keep: bool, mean: bool) -> "Value":
        axes = distinct_axes(range(self.ndim) if axis is None else axis, self.ndim)
        return (self if dtype is None else self.astype(dtype)).then("sum", axes, bool(keep), mean)

    def frames(self, length: int, hop: int, axis: int = -1) -> "Value":
        """Replaces an axis by two: all the frames that fit, `hop` apart, and the `length` elements of each."""
        return self.then("frames", *integers((axis, length, hop), "frames' arguments"))

    def overlap_add(self, hop: int, axis: int = -2) -> "Value":
        """Adds the frames along `axis`, whose elements lie along the next axis, `hop` apart."""
        return self.then("overlap_add", *integers((axis, hop), "overlap_add's arguments"))

    def transform(self, transform: Transform) -> "Value":
        self.trace.lengths.update(transform.lengths)
        return self.then("transform", *transform)

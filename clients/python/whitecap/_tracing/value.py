"""The stand-in for an array inside a fused function. Each operation is one call to the library, which has the rules."""

import contextlib
import contextvars
import functools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np

from .. import _native
from .._arrays import dtype_name, framework_of
from .._problems import Integers, distinct_axes, integer, integers, is_symbol, valid_axes
from .._transform import Transform

CURRENT: contextvars.ContextVar["Trace | None"] = contextvars.ContextVar("whitecap_trace", default=None)
current_trace = CURRENT.get

Steps = tuple[tuple[Any, ...], ...]
"""The operations, each with its arguments, that lead from an array to a view of it."""

_WEAK = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}
_WIDE = ("float64", "complex128")


def weak_type(number: object) -> str | None:
    """The kind of one of Python's numbers. NumPy's own have a precision too, although some derive from these."""
    if is_symbol(number):
        return "int64" if type(number).__name__ == "SymInt" else "float64"
    kinds = (name for kind, name in _WEAK.items() if isinstance(number, kind))
    return None if isinstance(number, np.generic) else next(kinds, None)


class Trace:
    """A pipeline under construction."""

    def __init__(self, pipeline: _native.Pipeline, package: str, device: str, widest: str) -> None:
        """Values behave as that package's arrays do, where it differs from NumPy."""
        self.pipeline, self.package, self.device, self.kind = pipeline, package, device, Value
        self.widest = widest  # The type that the package stores for float64.
        if package == "PyTorch":
            from .pytorch import Tensor

            self.kind = Tensor
        self.lengths: list[int] = []  # Of its transforms.
        self.narrows_integers = False  # As in PyTorch and JAX, where an integer array never makes a result float64.
        self.seeded_by_numbers = False  # Whether a scalar is a generator's seed or stream.

    @staticmethod
    def exact_key(number: int) -> int:
        """Numbers reach a pipeline as doubles. A seed or a stream that was rounded would be another one's."""
        if abs(number) > 2**53:
            raise ValueError(f"a fused function that draws cannot read {number} exactly: pass it in an int64 array")
        return number

    def value(self, number: int) -> "Value":
        return self.kind(self, number)

    def number_of(self, x: Any, operation: str) -> int:
        """The library's number for an operand."""
        if isinstance(x, Value):
            if x.trace is not self:
                raise TypeError(f"{operation} was given a value that is left over from another fused call")
            whole, number = x.base or (x, x.number)
            if not all(_apart(x.steps, view.steps) for view in whole.changed_views[x.changes_seen :]):
                raise TypeError(f"{operation} was given an array that was changed through a view: assign to the array")
            if whole.number != number:
                raise TypeError(f"{operation} was given a view of an array that has since been changed: take it anew")
            return x.read()
        if weak := weak_type(x):
            return self.pipeline.constant(weak, x if is_symbol(x) else complex(x))
        if isinstance(x, np.number | np.bool_):
            return self.pipeline.cast(self.number_of(x.item(), operation), x.dtype.name)
        if isinstance(x, tuple | list):
            from .arrays import asarray

            return asarray(x).number
        if framework_of(x).owns(x):
            raise TypeError(
                f"{operation} was given an array of shape {tuple(x.shape)} that the fused function could not read "
                "again at each call: pass it as an argument"
            )
        raise TypeError(f"{operation} cannot take a {type(x).__name__} inside a fused function")

    def value_of(self, x: Any, operation: str) -> "Value":
        return self.value(self.number_of(x, operation))

    def apply(self, operation: str, *operands: Any) -> "Value":
        values = [self.value_of(x, operation) for x in operands]
        result = self.value(self.pipeline.apply(operation, [x.number for x in values]))
        if self.narrows_integers and result.type_name in _WIDE:
            narrow = [(x.astype("float32") if "int" in x.type_name and x.shape else x).number for x in values]
            if (other := self.value(self.pipeline.apply(operation, narrow))).type_name not in _WIDE:
                return other
        return result


def _operator(name: str, reflected: bool = False) -> Callable[..., "Value"]:
    def method(self: "Value", *others: Any) -> "Value":
        return self.trace.apply(name, *((*others, self) if reflected else (self, *others)))

    return method


def _in_place(operation: Callable[..., "Value"]) -> Callable[..., "Value"]:
    def method(self: "Value", other: Any) -> "Value":
        new = operation(self, other)
        rebinds = self.trace.package == "JAX" or not self.ndim or not self.holds(new)
        return new if rebinds else self.overwrite(new)

    return method


def _logical(name: str) -> Callable[..., "Value"]:
    def method(self: "Value", *others: Any) -> "Value":
        operands = [self.trace.value_of(x, name) for x in (self, *others)]
        if any(x.type_name != "bool" for x in operands):
            raise TypeError(f"bitwise_{name} cannot be fused, except on truth values")
        return self.trace.apply(f"logical_{name}", *operands)

    return method


def _refused(operation: str, advice: str = "") -> Callable[..., NoReturn]:
    def method(*_: Any, **__: Any) -> NoReturn:
        raise TypeError(f"{operation} cannot be fused{advice and ': '}{advice}")

    return method


def _is_whole(item: Any) -> bool:
    return isinstance(item, slice) and item.start is item.stop is None and item.step in (None, 1)


def _apart(first: Steps, second: Steps) -> bool:
    """Whether two views of one array are known to share no element."""
    for a, b in zip(first, second, strict=False):
        if a == b:
            continue
        if a[0] == b[0] == "slice" and a[1] == b[1]:
            shorter, longer = sorted((range(i, i + step * n, step) for _, _, i, step, n in (a, b)), key=len)
            return not any(i in longer for i in shorter)
        return {a[0], b[0]} == {"real", "imag"}
    return False


_KINDS = ("bool", "int", "float", "complex")
_VIEWS = ("slice", "reshape", "transpose", "broadcast", "frames")
_UNKNOWN = "the value is not known while the function is traced"


class Value:
    """An array or a number of a pipeline, with NumPy's attributes and methods."""

    __slots__ = ("base", "changed_views", "changes_seen", "given", "number", "own_shape", "steps", "trace", "type_name")

    def __init__(self, trace: Trace, number: int) -> None:
        self.trace, self.number = trace, number
        self.type_name, self.own_shape = trace.pipeline.array(number)
        self.given = False  # Whether it stands for the caller's own array.
        self.base: tuple[Value, int] | None = None  # What NumPy's result would be a view of, with its number then.
        self.steps: Steps = ()  # From that base.
        self.changed_views: list[Value] = []  # Those of its views that were overwritten. It lacks their new values.
        self.changes_seen = 0  # How many of its base's changed views it is up to date with.

    @staticmethod
    def tracing() -> contextlib.AbstractContextManager[object]:
        """The package's modes while a function is traced."""
        return contextlib.nullcontext()

    def read(self) -> int:
        """The library's number, for a use of this value."""
        return self.number

    def write(self, new: "Value") -> None:
        self.number = new.number

    def then(self, operation: str, *arguments: Any) -> "Value":
        """The result of one of the pipeline's methods, whose first argument is this value."""
        number = getattr(self.trace.pipeline, operation)(self.trace.number_of(self, operation), *arguments)
        result = self.trace.value(number)
        return self.viewed(result, operation, *arguments) if operation in _VIEWS else result

    def holds(self, new: "Value") -> bool:
        """Whether an array like this one can take those values in place."""
        own, other = (next(i for i, kind in enumerate(_KINDS) if kind in x.type_name) for x in (self, new))
        return new.shape == self.shape and other <= own

    def overwrite(self, new: "Value") -> "Value":
        """Gives the new values to every name for this array."""
        if not self.holds(new):
            raise TypeError(f"{new!r} cannot be written into {self!r}")
        self.write(new.astype(self.type_name))
        if self.base is not None:
            self.base[0].changed_views.append(self)
            self.changes_seen = len(self.base[0].changed_views)
        return self

    def viewed(self, view: "Value", *step: Any) -> "Value":
        view.base, view.steps = self.base or (self, self.number), (*self.steps, step)
        view.changes_seen = len(view.base[0].changed_views)
        return view

    @property
    def dtype(self) -> Any:
        """NumPy's dtype, or the name of a type that NumPy lacks."""
        return np.dtype(self.type_name) if self.type_name in np.sctypeDict else self.type_name

    @property
    def shape(self) -> tuple[int, ...]:
        return self.own_shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def numel(self) -> int:
        return math.prod(self.shape)

    size = property(numel)
    device = property(lambda _: None)

    @property
    def T(self) -> "Value":  # noqa: N802
        return self.transpose()

    @property
    def mT(self) -> "Value":  # noqa: N802
        return self.swapaxes(-1, -2)

    @property
    def at(self) -> Any:
        """JAX's way to a changed copy, as in x.at[0].set(1)."""
        from .assignment import At

        return At(self)

    real = property(lambda self: self.viewed(self.trace.apply("real", self), "real"))
    imag = property(lambda self: self.viewed(self.trace.apply("imag", self), "imag"))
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
    __iadd__, __isub__, __imul__, __itruediv__ = map(_in_place, (__add__, __sub__, __mul__, __truediv__))
    __ifloordiv__, __imod__, __ipow__ = map(_in_place, (__floordiv__, __mod__, __pow__))
    __iand__, __ior__, __ixor__ = map(_in_place, (__and__, __or__, __xor__))

    __bool__ = _refused("a branch on a value (if, while, and, or, min, max)", f"{_UNKNOWN}, so use numpy.where")
    __float__ = _refused("float(), as in the module math,", f"{_UNKNOWN}, so use NumPy's functions")
    __complex__ = _refused("complex()", _UNKNOWN)
    __int__ = __index__ = _refused("a value's use as an integer or an index", _UNKNOWN)
    __array__ = __dlpack__ = _refused(
        "conversion to an array", "the function that was given it is not one that Whitecap can trace"
    )
    __matmul__ = __rmatmul__ = _refused("matmul (@)")

    def __repr__(self) -> str:
        return f"<traced {self.type_name} of shape {self.shape}>"

    def __getattr__(self, name: str) -> Any:
        from .functions import METHODS

        if name not in METHODS:
            raise AttributeError(f"the attribute {name!r} of an array cannot be fused")
        return functools.partial(METHODS[name], self)

    def __array_namespace__(self, *, api_version: str | None = None) -> Any:
        from .modules import stand_in

        return stand_in(np)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> "Value":
        from .functions import FUNCTIONS

        if method != "__call__" or options:
            detail = f" with {', '.join(options)}=" if method == "__call__" else f".{method}"
            raise TypeError(f"{ufunc.__name__}{detail} cannot be fused")
        if ufunc.__name__ in FUNCTIONS:
            return FUNCTIONS[ufunc.__name__](*operands)  # type: ignore[no-any-return]
        return self.trace.apply(ufunc.__name__, *operands)

    def __array_function__(self, function: Any, _: object, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        from .functions import translation

        if (translated := translation(function.__module__, function.__name__)) is None:
            raise TypeError(f"{function.__module__}.{function.__name__} cannot be fused")
        return translated(*args, **kwargs)

    @classmethod
    def __torch_function__(cls, function: Any, _: object, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        from .pytorch import translate

        return translate(function.__name__, args, kwargs or {})

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a value without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Value"]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, index: Any) -> "Value":
        spans, shape = self.selection(index)
        x = self
        for axis, span in spans.items():
            x = x.then("slice", axis, *span)
        return x if shape is None else x.reshape(shape)

    def __setitem__(self, index: Any, new: Any) -> None:
        from .assignment import assigned

        if self.given or self.base is not None:
            what = "an argument or a captured array" if self.given else "a view of another array"
            raise TypeError(f"assignment to elements of {what} cannot be fused: assign to a copy of it")
        if self.changed_views and new is self.changed_views[-1]:  # As in x[0] += 1.
            self.changed_views.pop()
        self.write(assigned(self, index, new))

    def selection(self, index: Any) -> tuple[dict[int, tuple[int, int, int]], list[int] | None]:
        """By axis, the start, step and count that an index takes; and the shape, if it adds or drops an axis."""
        items = index if isinstance(index, tuple) else (index,)
        for item in items:
            if isinstance(item, bool | list | tuple) or len(getattr(item, "shape", ())) > 0:
                raise TypeError("indexing with an array, a list or a mask cannot be fused: use slices or numpy.where")
        free = self.ndim - sum(item is not None and item is not ... for item in items)
        ellipses = sum(item is ... for item in items)
        if free < 0 or ellipses > 1:
            raise IndexError(f"the index {index} does not fit an array of shape {self.shape}")
        spans, axis, shape = {}, 0, list[int]()
        for item in items if ellipses else (*items, ...):
            if item is None:
                shape.append(1)
            elif item is ... or _is_whole(item):
                count = free if item is ... else 1
                shape += self.shape[axis : axis + count]
                axis += count
            else:
                spans[axis] = self._span(axis, item)
                shape += [spans[axis][2]] * isinstance(item, slice)
                axis += 1
        return spans, None if all(item is ... or isinstance(item, slice) for item in items) else shape

    def _span(self, axis: int, item: Any) -> tuple[int, int, int]:
        """The start, step and count of an index. slice.indices would fix a length that is a symbol."""
        length = self.shape[axis]
        if not isinstance(item, slice):
            if not -length <= (position := integer(item)) < length:
                raise IndexError(f"index {position} is out of bounds for axis {axis} with size {length}")
            return position + length if position < 0 else position, 1, 1
        if (step := 1 if item.step is None else operator.index(item.step)) == 0:
            raise ValueError("slice step cannot be zero")
        ends = (0, length) if step > 0 else (length - 1, -1)
        least, most = ends if step > 0 else ends[::-1]
        start, stop = (
            end if bound is None else max(least, i + length) if (i := integer(bound)) < 0 else min(most, i)
            for bound, end in zip((item.start, item.stop), ends, strict=True)
        )
        count = stop - start if step == 1 else -((start - stop) // step)
        return (start, step, count) if count > 1 else (start, 1, 1) if count == 1 else (0, 1, 0)

    def astype(self, dtype: Any, *, copy: bool = True) -> "Value":
        name = dtype_name(dtype)
        return self if not copy and self.ndim and name == self.type_name else self.then("cast", name)

    def copy(self) -> "Value":
        return self.trace.value_of(self, "copy")

    def reshape(self, *shape: Any) -> "Value":
        return self.then("reshape", integers(shape[0] if len(shape) == 1 else shape, "the shape"))

    def transpose(self, *axes: Any) -> "Value":
        order = axes[0] if len(axes) == 1 else axes or None
        return self.then("transpose", distinct_axes(range(self.ndim)[::-1] if order is None else order, self.ndim))

    def swapaxes(self, axis1: int, axis2: int) -> "Value":
        a, b = valid_axes((axis1, axis2), self.ndim)
        return self.then("transpose", [{a: b, b: a}.get(axis, axis) for axis in range(self.ndim)])

    def sum(self, axis: Integers | None = None, dtype: Any = None, *, keepdims: bool = False) -> "Value":
        return (self if dtype is None else self.astype(dtype)).then("sum", self._axes(axis), bool(keepdims), False)

    def mean(self, axis: Integers | None = None, dtype: Any = None, *, keepdims: bool = False) -> "Value":
        return (self if dtype is None else self.astype(dtype)).then("sum", self._axes(axis), bool(keepdims), True)

    def max(self, axis: Integers | None = None, *, keepdims: bool = False) -> "Value":
        return self.then("extreme", self._axes(axis), bool(keepdims), False)

    def min(self, axis: Integers | None = None, *, keepdims: bool = False) -> "Value":
        return self.then("extreme", self._axes(axis), bool(keepdims), True)

    def _axes(self, axis: Integers | None) -> tuple[int, ...]:
        return distinct_axes(range(self.ndim) if axis is None else axis, self.ndim)

    def frames(self, length: int, hop: int, axis: int = -1) -> "Value":
        """Replaces an axis by two: all the frames that fit, `hop` apart, and the `length` elements of each."""
        return self.then("frames", *integers((axis, length, hop), "frames' arguments"))

    def overlap_add(self, hop: int, axis: int = -2) -> "Value":
        """Adds the frames along `axis`, whose elements lie along the next axis, `hop` apart."""
        return self.then("overlap_add", *integers((axis, hop), "overlap_add's arguments"))

    def transform(self, transform: Transform) -> "Value":
        self.trace.lengths.extend(transform.lengths)
        return self.then("transform", *transform)

"""The decorator: finds a call's pipeline, tracing the function if need be, and runs it."""

import contextlib
import functools
import itertools
import types
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array, Framework, Runner, compiling, dtype_name, eager, framework_of, leader
from .._devices import CACHE, context
from .._native import Pipeline, follow_all
from .._problems import integers, is_symbol
from .._program import Program, Tuning
from ..random._tracing import FrozenError
from . import captures
from .errors import locating, watching
from .trees import leaves_of, mapped, with_leaves
from .value import CURRENT, Trace, Value, current_trace, weak_type

_tokens = itertools.count()
ALIVE: weakref.WeakValueDictionary[str, "Fused"] = weakref.WeakValueDictionary()


def fuse(function: Callable[..., Any]) -> "Fused":
    """Makes a function of arrays and numbers run as a few passes over memory, transforms included.

    The function is traced once for each combination of shapes and types. Inside it, arrays have NumPy's operators and
    go through whitecap.fft, NumPy's ufuncs, `where`, slices, sums and more. Arrays that it captures are read at each
    call. It may return an array, or tuples, lists and dicts of them.
    """
    return Fused(function)


class _Operand(NamedTuple):
    """All that a trace depends on, of one array or number."""

    role: str  # "input"; "scalar"; "typed", a scalar with a precision; "known", an integer that the trace reads.
    dtype: str
    shape: tuple[int, ...] = ()
    known: int = 0


class _Traced(NamedTuple):
    program: Program
    structure: Any  # Of the result, with 0 for each array.
    seeded_by_numbers: bool


def _returning(structure: Any, run: Runner) -> Callable[[list[Any]], Any]:
    if structure == 0:
        return lambda operands: run(operands)[0]
    if type(structure) is tuple and all(item == 0 and item is not False for item in structure):
        return lambda operands: tuple(run(operands))
    return lambda operands: with_leaves(structure, run(operands))


def _seeds_checked(framework: Framework, operands: list[Any]) -> list[Any]:
    """For each call of a function that has numbers as seeds or streams."""
    for x in operands:
        if isinstance(x, int | np.integer):
            Trace.exact_key(int(x))
    if any(framework.capturing(x) for x in operands if framework.owns(x)):
        raise ValueError("a captured graph would repeat these random numbers: pass the seed or stream as an array")
    return operands


class Fused:
    """A function that whitecap.fuse has wrapped. Threads may share one."""

    is_fused = True

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise TypeError(f"fuse takes a function, not {type(function).__name__}")
        functools.update_wrapper(self, function, updated=())
        self.__wrapped__: Callable[..., Any] = function
        self.token = f"_fused_{next(_tokens)}"  # Text, because torch.compile can take an integer for a symbol.
        self._ignored: set[captures.Path] = set()  # What the function itself changes, such as a count of its calls.
        self._reads_integers = False
        self._state = (next(_tokens), captures.Captures((), ()), False)
        ALIVE[self.token] = self
        self._rescan()

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """As a method, it captures its object."""
        if instance is None:
            return self
        if compiling():
            from .._operators.dynamo import method

            return functools.partial(method, self, instance)
        return self.bound_to(instance)

    def bound_to(self, instance: object) -> "Fused":
        bound: Fused | None = vars(instance).get(self.token)
        if bound is None or getattr(bound.__wrapped__, "__self__", None) is not instance:
            bound = vars(instance)[self.token] = Fused(types.MethodType(self.__wrapped__, instance))
        return bound

    def __reduce__(self) -> Any:
        name = getattr(self, "__qualname__", "")
        module = __import__(self.__module__, fromlist=["_"])
        return name if getattr(module, name, None) is self else (Fused, (self.__wrapped__,))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if compiling():
            from .._operators.dynamo import fused

            return fused(self, args, kwargs)
        version, (arrays, constants, _), reads_integers = self._state
        if arrays or constants or reads_integers:
            return self.call(args, kwargs)
        return CACHE.call(self._prepare, (version,), (args, kwargs, []))

    def call(self, args: Sequence[Any], kwargs: dict[str, Any], captured: Sequence[Array] | None = None) -> Any:
        state = version, (arrays, constants, _), reads_integers = self._state
        function = self.__wrapped__
        try:
            values, current = follow_all(function, constants), follow_all(function, arrays)
        except (AttributeError, LookupError, TypeError, ValueError):
            self._rescan()
            if self._state is state:
                raise
            return self.call(args, kwargs)
        known = [x for x in leaves_of((args, kwargs)) if weak_type(x) == "int64"] if reads_integers else ()
        return CACHE.call(self._prepare, (version, values, known), (args, kwargs, captured or current))

    def _rescan(self) -> captures.Captures:
        """Looks again at what the function captures. Any difference gives it new entries in the cache."""
        found = (captures.scan(self.__wrapped__, self._ignored), self._reads_integers)
        if found != self._state[1:]:
            self._state = (next(_tokens), *found)
        return found[0]

    @eager
    def explain(self, *args: Any, target: str | None = None, **kwargs: Any) -> str:
        """The passes that a call would run, on its arrays' device or on a target such as "sm_90".

        Only shapes and types are read, so any object with `shape` and `dtype` will do for an array.
        """
        arguments = (args, kwargs, follow_all(self.__wrapped__, self._rescan().arrays))
        leaves = leaves_of(arguments)
        program = self._traced(arguments, leaves).program
        if target is not None:
            return program.pipeline.explain([], target)
        like = leader(*leaves, None)
        device = framework_of(like).layout(like).device if framework_of(like).owns(like) else "cpu"
        return program.pipeline.describe([], context(device))

    @eager
    def tune(self, *args: Any, **kwargs: Any) -> Tuning:
        """Times candidate plans for calls like this one on its arrays' device, and keeps a clear win as wisdom.

        Only shapes, strides and types are read. The result has `improved`, `default_seconds` and `seconds`.
        """
        arguments = (args, kwargs, follow_all(self.__wrapped__, self._rescan().arrays))
        given = leaves_of(arguments)
        framework = framework_of(leader(*given, None))
        operands = _adopted(framework, given)
        program = self._traced(arguments, operands).program
        _require_runnable(framework, operands)
        return program.tune(framework, operands)

    @eager
    def _prepare(self, constants: tuple[Any, ...], arguments: Any) -> tuple[Callable[[list[Any]], Any], int | None]:
        args, kwargs, _ = arguments
        if current_trace() is not None:
            return lambda _: self.__wrapped__(*args, **kwargs), None
        self._rescan()
        if self._state[0] == constants[0]:
            given = leaves_of(arguments)
            framework = framework_of(leader(*given, None))
            operands = _adopted(framework, given)
            symbolic = any(is_symbol(n) for x in operands for n in getattr(x, "shape", [x]))
            traced = self._traced(arguments, _symbolic().hinted(operands) if symbolic else operands)
        if self._state[0] != constants[0]:
            return lambda _: self.call(args, kwargs), None
        _require_runnable(framework, operands)
        if symbolic:
            if traced.seeded_by_numbers:
                _seeds_checked(framework, _symbolic().hinted(operands))
            return lambda _: self._call_on_symbols(arguments, operands, traced), None
        if all(a is b for a, b in zip(given, operands, strict=True)):
            run, size = framework.prepare(traced.program, operands)
        else:
            run, size = lambda later: traced.program(*_adopted(framework, later)), 0
        if traced.seeded_by_numbers:
            return _returning(traced.structure, lambda later: run(_seeds_checked(framework, later))), size
        return _returning(traced.structure, run), size

    def _call_on_symbols(self, arguments: Any, operands: list[Any], present: _Traced) -> Any:
        """`present` was traced on their present values. It serves, under guards, if the function needs numbers."""
        symbolic, described = _symbolic(), [_describe(x, self._reads_integers) for x in operands]
        tensors = [x for x in operands if not _is_number(x)]
        # The trace has the value of a known integer, and nothing reads its scalar.
        numbers = [
            0 if kind.role == "known" else x for x, kind in zip(operands, described, strict=True) if _is_number(x)
        ]
        with contextlib.suppress(AttributeError, NotImplementedError, TypeError):
            trace, _ = self._record(
                lambda: Trace(symbolic.Recorder(numbers), *_dialect(arguments)), arguments, described
            )
            template, given = trace.pipeline.finish(tensors)  # type: ignore[attr-defined]
            if symbolic.hinted(template.outputs) == present.program.outputs:
                return with_leaves(present.structure, template(*given))
        for x in tensors:
            mapped(symbolic.fixed, tuple(x.shape))
        return with_leaves(present.structure, present.program(*map(symbolic.fixed, operands)))

    def _traced(self, arguments: Any, operands: Sequence[Any]) -> _Traced:
        """Integer arguments are run-time scalars, until the function turns out to need their values."""
        try:
            return CACHE.get(self._trace, self._key(arguments, operands), ())
        except Exception as error:
            if self._reads_integers or not any(weak_type(x) == "int64" for x in operands):
                raise
            first = error
        self._reads_integers = True
        self._rescan()
        try:
            return self._traced(arguments, operands)
        except Exception as error:
            self._reads_integers = False
            self._rescan()
            # A FrozenError says only that one of the integers is a seed or a stream, which must stay a scalar.
            raise (first if isinstance(error, FrozenError) else error) from None

    def _key(self, arguments: Any, operands: Sequence[Any]) -> tuple[Any, ...]:
        version, (_, constants, _), reads_integers = self._state
        described = [_describe(x, reads_integers) for x in operands]
        return Fused, version, self._values(constants), mapped(lambda _: 0, arguments), described, _dialect(arguments)

    def _values(self, paths: tuple[captures.Path, ...]) -> list[Any]:
        return [list(value) if type(value) is list else value for value in follow_all(self.__wrapped__, paths)]

    def _record(self, begin: Callable[[], Trace], structure: Any, described: Sequence[_Operand]) -> tuple[Trace, Any]:
        """Runs the function on stand-ins, and gives the structure of its result.

        The array packages get stand-ins only if they must, since that runs a copy of whatever refers to them.
        """
        function, (arrays, _, imported) = self.__wrapped__, self._state[1]
        others = follow_all(function, imported)

        def attempt(function: Callable[..., Any]) -> tuple[Trace, Any]:
            trace = begin()
            with trace.kind.tracing():
                args, kwargs, captured = with_leaves(structure, [_stand_in(trace, operand) for operand in described])
                for path, value in zip(arrays, captured, strict=True):
                    function = captures.replaced(function, path, value)
                with locating(function), watching(function, arrays, others):
                    return trace, _run(trace, function, args, kwargs)

        try:
            return attempt(function)
        except (AttributeError, TypeError, RuntimeError):
            for path, x in zip(imported, others, strict=True):
                if (other := _modules().stand_in(x)) is not x:
                    function = captures.replaced(function, path, other)
            if function is self.__wrapped__:
                raise
        return attempt(function)

    def _trace(self, key: tuple[Any, ...], _: object) -> tuple[_Traced, int]:
        _, _, before, structure, described, dialect = key
        arrays, constants, _ = self._state[1]
        trace, result = self._record(lambda: Trace(Pipeline(), *dialect), structure, described)
        program = Program(trace.pipeline, frozenset(trace.lengths))
        traced = _Traced(program, result, trace.seeded_by_numbers)
        after = self._values(constants)
        if changed := [path for path, *pair in zip(constants, before, after, strict=True) if not _same(*pair)]:
            self._ignored.update(changed)
            if self._rescan().arrays == arrays:  # The trace serves under the new key too.
                renewed = (Fused, self._state[0], self._values(self._state[1].constants), structure, described, dialect)
                CACHE.get(lambda *_: (traced, program.bytes), renewed, ())
        return traced, program.bytes


def _run(trace: Trace, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    outer = CURRENT.set(trace)
    try:
        result = function(*args, **kwargs)
        if not (outputs := leaves_of(result)):
            raise TypeError(f"a fused function must return an array, not {result!r}")
        for output in outputs:
            trace.pipeline.output(trace.number_of(output, "return"))
    finally:
        CURRENT.reset(outer)
    return mapped(lambda _: 0, result)


def _dialect(arguments: Any) -> tuple[str, str, str]:
    """The arrays' package, PyTorch's device, and what the package stores for float64."""
    framework = framework_of(like := leader(*leaves_of(arguments), None))
    device = str(getattr(like, "device", "")) if framework.name == "PyTorch" else ""
    return framework.name, device, framework.stored_type("float64")


def _modules() -> Any:
    from . import modules

    return modules


def _symbolic() -> Any:
    from .._operators import symbolic

    return symbolic


def _same(a: Any, b: Any) -> bool:
    if type(a) is list and type(b) is list:
        return len(a) == len(b) and all(map(_same, a, b))
    return a is b or (type(a) is type(b) is int and a == b)


def _is_number(x: object) -> bool:
    return isinstance(x, int | float | complex | np.number | np.bool_) or is_symbol(x)


def _require_runnable(framework: Framework, operands: Sequence[Any]) -> None:
    for x in operands:
        if not (framework.owns(x) or _is_number(x)):
            raise TypeError(f"a fused function cannot run on a {type(x).__name__}")


def _adopted(framework: Framework, operands: Sequence[Any]) -> list[Any]:
    for x in operands:
        if type(x).__name__ in ("matrix", "MaskedArray"):
            raise TypeError(
                f"a {type(x).__name__} has arithmetic of its own, which cannot be fused: pass a plain array"
            )
    like = leader(*operands, None)
    return [framework.adopt(x, like) if framework_of(x).owns(x) else x for x in operands]


def _describe(x: Any, reads_integers: bool) -> _Operand:
    if weak := weak_type(x):
        return _Operand("known", weak, known=x) if reads_integers and weak == "int64" else _Operand("scalar", weak)
    if _is_number(x):
        return _Operand("typed", x.dtype.name)
    if not (hasattr(x, "shape") and hasattr(x, "dtype")):
        raise TypeError(
            "a fused function takes arrays, numbers, strings and None, and tuples, lists and dicts of them, "
            f"not {type(x).__name__}: bind that with functools.partial before fusing"
        )
    weak_array = framework_of(x).owns(x) and framework_of(x).is_weak(x)
    return _Operand("scalar" if weak_array else "input", dtype_name(x.dtype), integers(x.shape, "a shape"))


def _stand_in(trace: Trace, operand: _Operand) -> Value | int:
    if operand.role == "input":
        array = trace.value(trace.pipeline.input(operand.dtype, operand.shape))
        array.given = True
        return array
    scalar = trace.value(trace.pipeline.scalar(operand.dtype))
    if operand.role == "typed":
        return scalar.astype(operand.dtype)
    return operand.known if operand.role == "known" else scalar

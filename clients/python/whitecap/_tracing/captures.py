"""What a function reads from outside its arguments: globals, closures, defaults, and what those lead to.

Each is found again at every call by its path from the function. Arrays become hidden arguments, and any other change
has the function traced again.
"""

import collections
import contextlib
import copy
import dis
import enum
import functools
import inspect
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._arrays import framework_of
from .value import Value

Step: TypeAlias = tuple[str, Any]
"""(".", an attribute's name), ("[", a key), ("#", None) for the length, or ("*", None) for a list of the items."""
Path: TypeAlias = tuple[Step, ...]

MAX_STEPS = 20000
PACKAGE_STEPS = 1000
"""A function that reaches more, as through a plotting package, is scanned again without installed packages' code."""
_LIBRARIES = {
    "cupy",
    "cupyx",
    "jax",
    "jaxlib",
    "numpy",
    "scipy",
    "torch",
    "uarray",
    "whitecap",
    *sys.stdlib_module_names,
}
_SIMPLE = (type(None), int, float, complex, str, np.generic, np.dtype, slice, range, enum.Enum)
_OPERATORS = {f"__{name}__" for name in ("getitem", "iter", "len", "contains", "bool", "float", "index", "neg")}
_OPERATORS |= {f"__{r}{name}__" for r in ("", "r") for name in ("add", "sub", "mul", "truediv", "pow", "matmul")}
"""Methods that code calls without naming them."""
_CLASS, _CODE, _BASES = (".", "__class__"), (".", "__code__"), (".", "__mro__")


def follow(x: Any, path: Path) -> Any:
    """In Python, which torch.compile can read and guard. A plain call uses the extension's follow_all."""
    for kind, key in path:
        x = getattr(x, key) if kind == "." else x[key] if kind == "[" else len(x) if kind == "#" else list(x)
    return x


class Captures(NamedTuple):
    arrays: tuple[Path, ...]
    constants: tuple[Path, ...]
    imported: tuple[Path, ...] = ()  # The array packages' modules and functions.


def scan(function: Any, ignored: set[Path]) -> Captures:
    """An object's attributes count if any function on the way has their name in its code."""
    for budget, enters_packages in ((PACKAGE_STEPS, True), (MAX_STEPS, False)):
        names: set[str] = set()
        with contextlib.suppress(_TooFar):
            while True:
                known, walk = len(names), _Walk(names, ignored, budget, enters_packages)
                walk.visit(function, (), ())
                if len(names) == known:
                    # super() finds the original method, so what that reads can be watched but not replaced.
                    arrays, imported = (tuple(p for p in ps if _BASES not in p) for ps in (walk.arrays, walk.imported))
                    return Captures(arrays, tuple(walk.constants), imported)
    raise ValueError(f"the function reaches over {MAX_STEPS} outside values: pass what it needs as arguments")


class _TooFar(Exception):
    pass


class _Walk:
    def __init__(self, names: set[str], ignored: set[Path], budget: int, enters_packages: bool) -> None:
        self.names, self.ignored, self.budget, self.enters_packages = names, ignored, budget, enters_packages
        self.arrays: list[Path] = []
        self.constants: list[Path] = []
        self.imported: list[Path] = []
        self.steps = 0

    def visit(self, x: Any, path: Path, above: tuple[int, ...]) -> None:
        if id(x) in above or path in self.ignored or (*path, ("#", None)) in self.ignored:
            return
        self.steps += 1
        if self.steps > self.budget:
            raise _TooFar
        if framework_of(x).owns(x):
            self.arrays.append(path)
        elif isinstance(x, (*_SIMPLE, Value)) or (isinstance(x, tuple | list) and _all_simple(x)):
            self.constants.append(path)
        elif isinstance(x, set | collections.deque) and _all_simple(x):
            if (items := (*path, ("*", None))) not in self.ignored:
                self.constants.append(items)
        elif path and (_from_library(x) or is_own_derivative(x)):
            self.imported.append(path)
            if not isinstance(x, types.ModuleType):
                self.constants.append(path)
        elif self.enters_packages or not (above and _is_installed(x)):
            for steps in self._children(x):
                try:
                    child = follow(x, steps)
                except Exception:  # A built-in's name, a variable with no value yet, or an attribute that is lacking.
                    continue
                if steps in ((_CODE,), (_CLASS,)):
                    self.constants.append(path + steps)
                else:
                    self.visit(child, path + steps, (*above, id(x)))

    def _children(self, x: Any) -> Iterator[Path]:
        if isinstance(x, types.FunctionType):
            variables, names = _names(x.__code__)
            self.names.update(names)
            if self.steps > 1:
                yield (_CODE,)
            yield from (((".", "__globals__"), ("[", name)) for name in variables if name.isidentifier())
            cells = (
                i for i, name in enumerate(x.__code__.co_freevars) if name != "__class__"
            )  # That one is super()'s.
            yield from (((".", "__closure__"), ("[", i), (".", "cell_contents")) for i in cells)
            yield from (((".", "__defaults__"), ("[", i)) for i in range(len(x.__defaults__ or ())))
            yield from (((".", "__kwdefaults__"), ("[", name)) for name in x.__kwdefaults__ or ())
        elif isinstance(x, tuple | list | dict):
            yield (("#", None),)
            yield from ((("[", key),) for key in (list(x) if isinstance(x, dict) else range(len(x))))
        elif isinstance(x, types.MethodType):
            yield from (((".", name),) for name in ("__func__", "__self__"))
        elif isinstance(x, functools.partial):
            yield from (((".", name),) for name in ("func", "args", "keywords"))
        elif _is_fused(x):
            yield ((".", "__wrapped__"),)
        else:
            yield from self._members(x)

    def _members(self, x: Any) -> Iterator[Path]:
        """The attributes and methods of any other object that the code on the way may use."""
        kind = type(x)
        bases = kind.__mro__[1:] if "super" in self.names else ()
        if "isinstance" in self.names:
            yield (_CLASS,)
        # Calling one of PyTorch's modules runs `forward`, and its containers keep their items in two dicts.
        for owner in (kind, *bases):
            if isinstance(forward := getattr(owner, "forward", None), types.FunctionType):
                self.names.update(_names(forward.__code__)[1])
        items = ("_modules", "_parameters") if kind.__module__ == "torch.nn.modules.container" else ()
        operators = (name for name in _OPERATORS if _is_users(getattr(kind, name, None)))
        for name in sorted({*self.names, *items, *operators, "__call__", "forward"}):
            if steps := _to_method(kind, name):
                yield _CLASS, *steps
                for i, base in enumerate(bases, 1):
                    if name in vars(base) and not is_library(base.__module__) and (steps := _to_method(base, name)):
                        yield _CLASS, _BASES, ("[", i), *steps
            elif not name.startswith("__"):
                yield ((".", name),)


def _to_method(kind: type, name: str) -> Path:
    """From a class to the function behind its method or property. Empty if the name is neither."""
    member = getattr(kind, name, None)
    if isinstance(member, property):
        return (".", name), (".", "fget")
    return ((".", name),) if isinstance(member, types.FunctionType) or _is_fused(member) else ()


def _is_users(x: Any) -> bool:
    return isinstance(x, types.FunctionType) and not is_library(x.__module__)


def _is_fused(x: Any) -> bool:
    return getattr(type(x), "is_fused", False) is True


def _is_installed(x: Any) -> bool:
    code = x.__code__.co_filename if isinstance(x, types.FunctionType) else ""
    file = vars(x).get("__file__") or "" if isinstance(x, types.ModuleType) else code
    return "site-packages" in file or "dist-packages" in file


def _all_simple(items: Iterable[Any]) -> bool:
    return all(isinstance(item, _SIMPLE) for item in items)


def _from_library(x: Any) -> bool:
    """Whether x belongs to a package whose objects are not looked into: only its identity counts."""
    if isinstance(x, dict | list | tuple | functools.partial | types.SimpleNamespace | types.MethodType):
        return False
    if _is_fused(x) or type(x).__name__ == "Namespace":
        return False
    if isinstance(x, types.ModuleType):
        return is_library(x.__name__)
    if isinstance(x, type | types.FunctionType):
        return is_library(x.__module__)
    return is_library(type(x).__module__) and not type(x).__module__.startswith("torch.nn.")


def is_own_derivative(x: Any) -> bool:
    """Whether x is a subclass of torch.autograd.Function."""
    return isinstance(x, type) and type(x).__name__ == "FunctionMeta"


def is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


@functools.lru_cache(maxsize=256)
def _names(code: types.CodeType) -> tuple[tuple[str, ...], frozenset[str]]:
    """The globals that some code loads, and all its names, with those of the functions inside it."""
    variables = {
        instruction.argval for instruction in dis.get_instructions(code) if instruction.opname == "LOAD_GLOBAL"
    }
    names = set(code.co_names)
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            variables.update(_names(inner)[0])
            names.update(_names(inner)[1])
    if names & {"getattr", "hasattr", "attrgetter"}:
        literals = (x for constant in code.co_consts for x in (constant if type(constant) is tuple else [constant]))
        names.update(x for x in literals if isinstance(x, str) and x.isidentifier())
    return tuple(sorted(variables)), frozenset(names)


def replaced(x: Any, path: Path, new: Any) -> Any:
    """A shallow copy of x in which the path leads to `new`. Nothing of x itself changes."""
    if not path:
        return new
    (kind, key), inner = path[0], replaced(follow(x, path[:1]), path[1:], new)
    if kind == "[":
        items = list(x) if isinstance(x, tuple) else copy.copy(x)
        items[key] = inner
        return getattr(x, "_make", tuple)(items) if isinstance(x, tuple) else items
    if isinstance(x, types.CellType):
        return types.CellType(inner)

    def part(name: str) -> Any:
        return inner if name == key else getattr(x, name)

    if isinstance(x, types.FunctionType):
        function = types.FunctionType(x.__code__, part("__globals__"), None, part("__defaults__"), part("__closure__"))
        function.__kwdefaults__ = part("__kwdefaults__")
        return function
    if isinstance(x, types.MethodType):
        return types.MethodType(part("__func__"), part("__self__"))
    if isinstance(x, functools.partial):
        return functools.partial(part("func"), *part("args"), **part("keywords"))
    if isinstance(x, property):
        return x.getter(inner)
    if isinstance(x, type):
        static = isinstance(inspect.getattr_static(x, key, None), staticmethod)
        return type(x.__name__, (x,), {key: staticmethod(inner) if static else inner})
    twin = type(x).__new__(type(x))  # type: ignore[call-overload]
    getattr(twin, "__dict__", {}).update(getattr(x, "__dict__", {}))
    for base in type(x).__mro__:
        for name, slot in vars(base).items():
            if isinstance(slot, types.MemberDescriptorType) and not name.startswith("__") and hasattr(x, name):
                slot.__set__(twin, getattr(x, name))
    if key in getattr(twin, "_buffers", ()):  # One of PyTorch's modules, which would assign to the original's buffer.
        twin._buffers = {**twin._buffers, key: inner}
    else:
        object.__setattr__(twin, key, inner)
    return twin

"""Explicit plans: the library's unscaled transforms, with hooks, padding, cropping and integer samples."""

import itertools
from typing import Any

from . import _hooks, _native
from ._arrays import NUMPY, Array, Layout, dtype_name, eager, framework_of, overlap, require_same_device
from ._devices import CACHE, table_bytes
from ._launch import interruptible, is_long, write
from ._outputs import output_array
from ._problems import (
    COMPLEX_OF,
    REAL_OF,
    Fusion,
    Integers,
    Planned,
    axes_and_lengths,
    check_length,
    integers,
    plan_fused,
)

Elements = tuple[str | None, ...]
"""The types behind the two hooks' `data`."""
_DATA = ("load_data", "store_data")


class Plan:
    """A transform of arrays that have the shape, type and device of x. Threads and streams may share one.

    Args:
        x: An example of the input. Its values are not read.
        kind: "c2c", "r2c", "c2r", "dct1" to "dct4", or "dst1" to "dst4".
        s, axes: As in scipy.fft.fftn.
        load_hook, store_hook: C statements that run on each element, as it is read and before it is written. They may
            change `re` and `im`, and read `data` and `index[k]`, which counts `axes` first and then the other axes.
        output_lengths: For each of `axes`, how many leading outputs are stored.
        real_output: Stores each complex output's `re` alone.
        precision: "float32", the default, or "float64", for an input of int8 or int16 samples.
    """

    @eager
    def __init__(
        self,
        x: Array,
        kind: str = "c2c",
        s: Integers | None = None,
        axes: Integers | None = None,
        *,
        load_hook: str = "",
        store_hook: str = "",
        output_lengths: Integers | None = None,
        real_output: bool = False,
        precision: Any = None,
    ) -> None:
        framework = framework_of(x)
        x = framework.asarray(x)
        dtype = dtype_name(x.dtype)
        framework.require_type(dtype)
        name = _precision(kind, dtype, None if precision is None else dtype_name(precision))
        chosen, lengths = axes_and_lengths(kind, x.shape, s, axes)
        if not chosen:
            raise ValueError("at least 1 axis must be transformed")
        kept = () if output_lengths is None else integers(output_lengths, "output_lengths")
        if output_lengths is not None and len(kept) != len(chosen):
            raise ValueError(f"output_lengths needs one length for each of the axes {chosen}, not {kept}")
        for n in kept:
            check_length(n)

        self._kind = kind
        self._fusion = Fusion(load_hook, store_hook, kept, bool(real_output), name)
        self._problem = (kind, chosen, lengths)
        self._input = framework.locate(x)[1]
        self._long = is_long(self._input.device, self._input.shape, lengths)
        self._plans: dict[Elements, Planned] = {}
        self._elements: dict[Elements, Elements] = {}
        real = _hooks.element_type(name, "precision")
        likely = tuple(real if _hooks.reads_data(hook) else None for hook in (load_hook, store_hook))
        try:
            self._plan, self._output = self._compiled(likely)
        except _native.Error:
            if likely == (None, None):
                raise
            self._plan, self._output = self._compiled((None, None))
        framework.require_type(self._output.dtype)

    @eager
    def __call__(
        self,
        x: Array,
        out: Array = None,
        *,
        inverse: bool = False,
        scale: float = 1.0,
        load_data: Array = None,
        store_data: Array = None,
    ) -> Array:
        """Transforms x into `out`, which may be x itself, or into a new array.

        `inverse` is for "c2c". `scale` multiplies the result before the store hook. A hook's `data` points to a dense
        row-major array of the values given here, in their own type. Floats are converted if the hook reads the
        other precision, and any other disagreement is refused.
        """
        if inverse and self._kind not in ("c2c", "c2r"):
            raise ValueError(f"a {self._kind} plan has one direction: its inverse needs a plan of its own")
        framework = framework_of(x)
        x = framework.constant(x)
        address, layout = framework.locate(x)
        if layout[:3] != self._input[:3]:
            raise ValueError(f"the plan is for {_stated(self._input)}, not {_stated(layout)}")
        data = list(map(_hook_data, self._fusion[:2], (load_data, store_data), _DATA, (x, x)))
        given = tuple(
            None if array is None else _hooks.element_type(dtype_name(array.dtype), name)
            for array, name in zip(data, _DATA, strict=True)
        )
        elements = self._elements.get(given) or self._elements.setdefault(given, self._agreed(given))
        data = list(map(_converted, data, elements, _DATA, (x, x)))
        fresh = out is None
        _, out = output_array(self._output.shape, self._output.dtype, out, x, self._output.dtype)
        if not framework.owns(out):
            raise TypeError(f"out must be a {framework.name} array, as the input is")
        destination, output = framework.locate(out)
        require_same_device(layout, output, "out")
        if output.dtype != self._output.dtype:
            raise TypeError(f"{framework.name} cannot allocate {self._output.dtype} in its present mode")

        for array, name in zip(data, _DATA, strict=True):
            if array is not None and overlap((array, *framework.locate(array)), (out, destination, output)):
                raise ValueError(f"{name} overlaps out, so the hook would read some of the results")

        plan = self._plans[elements].plan
        if (layout, output) != (self._input, self._output):
            plan = CACHE.get(_strided, (_strided, layout, *self._problem, self._typed(elements), output.strides), ())
        executable = plan.executable(address == destination, bool(inverse), float(scale))
        write(executable, framework, [x, None, *data], out, output.device, self._long and fresh)
        return out

    def describe(self) -> str:
        """The passes and their workspace, as the command `whitecap plan` prints them."""
        return self._plan.describe()

    def _typed(self, elements: Elements) -> Fusion:
        load, store = map(_hooks.typed, self._fusion[:2], elements)
        return self._fusion._replace(load_hook=load, store_hook=store)

    def _compiled(self, elements: Elements) -> Planned:
        if elements not in self._plans:
            planned = plan_fused(self._input, *self._problem, self._typed(elements))
            if self._long:
                interruptible(planned.plan.prepare)
            else:
                planned.plan.prepare()
            self._plans[elements] = planned
        return self._plans[elements]

    def _agreed(self, given: Elements) -> Elements:
        """The types that the hooks compile with: the arrays' own, or the other precision of floats."""
        choices = (dict.fromkeys((own, *_hooks.FLOATS)) if own in _hooks.FLOATS else (own,) for own in given)
        failures = []
        for elements in itertools.product(*choices):
            try:
                self._compiled(elements)
                return elements
            except _native.Error as error:
                failures.append(error)
        stated = " and ".join(f"{name} holds {own}" for name, own in zip(_DATA, given, strict=True) if own)
        raise TypeError(f"{stated}, but the hook reads `data` as another type: {failures[0]}")


def _strided(constants: tuple[Any, ...], _: object) -> tuple[_native.Plan, int]:
    return plan_fused(*constants[1:]).plan, table_bytes(constants[4])


def _precision(kind: str, dtype: str, asked: str | None) -> str:
    """Checks the input's type: a plan converts nothing but integer samples."""
    if kind in ("c2c", "c2r", "r2c") and (dtype in REAL_OF) == (kind == "r2c"):
        raise TypeError(f"a {kind} plan takes {'real' if kind == 'r2c' else 'complex'} input, not {dtype}")
    if dtype in ("int8", "int16"):
        return asked or "float32"
    own = REAL_OF.get(dtype, dtype)
    if own not in ("float16", "bfloat16", "float32", "float64"):
        raise TypeError(f"a plan takes floats of 16, 32 or 64 bits, int8 or int16, not {dtype}")
    if asked not in (None, own):
        raise TypeError(f"the precision of {dtype} input is {own}, not {asked}")
    return own


def _stated(layout: Layout) -> str:
    return f"{layout.dtype} of shape {layout.shape} on {layout.device}"


def _hook_data(hook: str, data: Array, name: str, x: Array) -> Array:
    """The data as an array of its own package, if the hook reads it."""
    if not _hooks.reads_data(hook):
        return None
    if data is None:
        raise ValueError(f"the hook reads `data`, so the call needs {name}")
    if framework_of(data) not in (framework_of(x), NUMPY):
        raise TypeError(f"{name} must be a {framework_of(x).name} array, as the input is")
    return framework_of(data).constant(data)


def _converted(data: Array, element: str | None, name: str, x: Array) -> Array:
    """The data, dense and beside x, with elements of that type."""
    if element is None:
        return None
    framework, own = framework_of(x), dtype_name(data.dtype)
    dtype = COMPLEX_OF[element] if own in REAL_OF else element
    data = framework.namespace.ravel(
        framework.asarray(data if own == dtype else framework_of(data).astype(data, dtype), x)
    )
    layout = framework.layout(data)
    require_same_device(framework.layout(x), layout, name)
    if layout.dtype != dtype:
        raise TypeError(
            f"the hook reads {name} as {dtype}, but {framework.name} in its present mode makes it {layout.dtype}"
        )
    return data if layout.strides == (1,) else framework.astype(data, dtype)

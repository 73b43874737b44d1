"""Explicit plans: the library's unscaled transforms, with hooks, padding, cropping and integer samples."""

import re
from typing import Any

from ._arrays import NUMPY, Array, Framework, Layout, dtype_name, framework_of, require_same_device
from ._devices import cached
from ._outputs import output_array
from ._problems import REAL_OF, Fusion, Integers, axes_and_lengths, check_length, integers, plan_transform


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
        self._problem = (kind, chosen, lengths, self._fusion)
        self._input = framework.locate(x)[1]
        self._plan, self._output = plan_transform(self._input, *self._problem)
        self._plan.prepare()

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
        row-major array of the values given here, in their own type.
        """
        if inverse and self._kind not in ("c2c", "c2r"):
            raise ValueError(f"a {self._kind} plan has one direction: its inverse needs a plan of its own")
        framework = framework_of(x)
        x = framework.constant(x)
        address, layout = framework.locate(x)
        if layout[:3] != self._input[:3]:
            raise ValueError(f"the plan is for {_stated(self._input)}, not {_stated(layout)}")
        data = {
            "load_data": _hook_data(framework, x, self._fusion.load_hook, load_data, "load_data"),
            "store_data": _hook_data(framework, x, self._fusion.store_hook, store_data, "store_data"),
        }
        _, out = output_array(self._output.shape, self._output.dtype, out, x, self._output.dtype)
        if not framework.owns(out):
            raise TypeError(f"out must be a {framework.name} array, as the input is")
        destination, output = framework.locate(out)
        require_same_device(layout, output, "out")
        if output.dtype != self._output.dtype:
            raise TypeError(f"{framework.name} cannot allocate {self._output.dtype} in its present mode")

        plan = self._plan
        if (layout, output) != (self._input, self._output):
            plan = cached(plan_transform, layout, *self._problem, output.strides).plan
        pointers = {name: framework.address(array) for name, array in data.items() if array is not None}
        plan.execute(destination, framework.stream(x), address, bool(inverse), float(scale), **pointers)
        framework.written(out, output.device)
        return out

    def describe(self) -> str:
        """The passes and their workspace, as the command `whitecap plan` prints them."""
        return self._plan.describe()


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


def _hook_data(framework: Framework, x: Array, hook: str, data: Array, name: str) -> Array:
    if data is None:
        if re.search(r"\bdata\b", hook):
            raise ValueError(f"the hook reads `data`, so the call needs {name}")
        return None
    if framework_of(data) not in (framework, NUMPY):
        raise TypeError(f"{name} must be a {framework.name} array, as the input is")
    data = framework.namespace.ravel(framework.constant(data, x))
    layout = framework.locate(data)[1]
    require_same_device(framework.locate(x)[1], layout, name)
    return data if layout.strides == (1,) else framework.astype(data, layout.dtype)

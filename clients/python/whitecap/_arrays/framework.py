"""What Whitecap asks of an array package, with NumPy's answers."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import _native

Array: TypeAlias = Any
"""A NumPy, CuPy, PyTorch or JAX array. As an input, also whatever numpy.asarray takes."""


class Layout(NamedTuple):
    """All that a plan needs to know of an array. Strides count elements."""

    device: str
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class Framework:
    name = "NumPy"
    namespace: Any = np

    def owns(self, x: object) -> bool:
        return isinstance(x, self.namespace.ndarray)

    def asarray(self, x: object, like: Array = None) -> Array:
        """x as an array that DLPack can describe. Data from elsewhere goes to the device of `like`."""
        array = np.asarray(x)
        return array if self.addressable(array) else array.astype(array.dtype.newbyteorder("="), order="C")

    def addressable(self, x: Array) -> bool:
        whole = x.flags.c_contiguous or not any(stride % x.itemsize for stride in x.strides)
        return bool(whole and x.flags.aligned and x.dtype.isnative)

    def astype(self, x: Array, dtype: str) -> Array:
        """A dense copy."""
        return x.astype(dtype, order="C")

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return np.empty(shape, dtype)

    def multiply_at(self, x: Array, index: tuple[slice, ...], factor: float) -> Array:
        """Scales part of an array that nobody else has seen, in place if the package allows."""
        x[index] *= factor
        return x

    def conjugate(self, x: Array) -> Array:
        return x.conj()

    def capsule(self, x: Array) -> object:
        """What nanobind imports through DLPack. Its data is ready for work on self.stream(x)."""
        return x

    def locate(self, x: Array) -> tuple[int, Layout]:
        """The address of the element whose indices are all 0, valid while x lives, and the layout."""
        address, layout = _native.locate(self.capsule(x))
        return address, Layout(*layout)

    def address(self, x: Array) -> int:
        return self.locate(x)[0]

    def stream(self, x: Array) -> int:
        """The package's current stream on the device of x."""
        return 0

    def check_output(self, out: Array) -> None:
        """Refuses a caller's array that cannot be written in place."""
        if not self.owns(out):
            raise TypeError(f"out must be a {self.name} array, not {type(out).__name__}")
        if not self.addressable(out):
            raise ValueError("out must be aligned and plainly stored, with strides of whole elements")
        if not self.writable(out):
            raise ValueError(f"out is a read-only {self.name} array")

    def writable(self, x: Array) -> bool:
        return bool(x.flags.writeable)

    def written(self, out: Array, device: str) -> None:
        """Called once the work that writes `out` is queued."""

    def tracked(self, x: Array) -> bool:
        """Whether automatic differentiation expects a derivative of what is done to x."""
        return False

    def constant(self, x: object, like: Array = None) -> Array:
        """As asarray, for work that has no derivative."""
        array = self.asarray(x, like)
        if self.tracked(array):
            raise ValueError("only whitecap.fft carries gradients: detach the tensor, or use torch.no_grad()")
        return array

    def differentiable(self, transform: Any, x: Array) -> Array:
        """Applies a Transform to a tracked array."""
        raise NotImplementedError


def require_same_device(layout: Layout, other: Layout, name: str) -> None:
    if other.device != layout.device:
        raise ValueError(f"{name} is on {other.device}, but the input is on {layout.device}")


@functools.cache
def dtype_name(dtype: Any) -> str:
    """NumPy's name for any package's dtype."""
    text = str(dtype).removeprefix("torch.")
    return text if text in ("bfloat16", "complex32") or text != str(dtype) else str(np.dtype(dtype).name)

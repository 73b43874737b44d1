"""What Whitecap asks of an array package, with NumPy's answers."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from .. import _native

if TYPE_CHECKING:
    from .._program import Program
    from .._transform import Transform
    from ..random._stateless import Fill

Array: TypeAlias = Any
"""A NumPy, CuPy, PyTorch or JAX array. As an input, also whatever numpy.asarray takes."""

Runner: TypeAlias = Callable[[list[Any]], Sequence[Array]]
"""From a pipeline's operands to its outputs."""

_PIPELINE_TYPES = frozenset(_native.dtype_names())
_WIDER = {"uint16": "int32", "uint32": "float64", "uint64": "float64", "object": "float64"}


class Spec(NamedTuple):
    dtype: str
    shape: tuple[int, ...]


class Layout(NamedTuple):
    """All that a plan needs to know of an array. Strides count elements."""

    device: str
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class Framework:
    name = "NumPy"
    namespace: Any = np
    array_type: type = np.ndarray
    modes: Sequence[Callable[[], object]] = ()
    """Functions that read those of the package's settings on which a prepared call depends."""
    guard: Callable[[Array], Callable[[Array], bool]] | None = None
    """From an array to a quick test for its like, in all that `readers` and `modes` leave out."""
    has_complex32 = False

    def require_type(self, dtype: str) -> None:
        if dtype == "complex32" and not self.has_complex32:
            raise TypeError(f"{self.name} has no complex type made of float16: only PyTorch has")

    def owns(self, x: object) -> bool:
        return isinstance(x, self.array_type)

    def readers(self, kind: type) -> list[Callable[[Array], object]] | None:
        """Functions that agree on two objects of this type only if one prepared call serves both. None if none can."""
        if kind is np.ndarray:
            return [operator.attrgetter("dtype", "shape", "strides", "flags.aligned")]
        return [] if issubclass(kind, int | float | complex | np.number | np.bool_) else None

    def asarray(self, x: object, like: Array = None) -> Array:
        """x as an array that DLPack can describe. Data from elsewhere goes to the device of `like`."""
        array = np.asarray(x)
        return array if self.addressable(array) else array.astype(array.dtype.newbyteorder("="), order="C")

    def adopt(self, x: Array, like: Array) -> Array:
        """x as an input of a pipeline: an array of this package, of a type that pipelines read."""
        return self.widened(self.asarray(x, like))

    def widened(self, x: Array) -> Array:
        name = dtype_name(x.dtype)
        return x if name in _PIPELINE_TYPES or name not in _WIDER else self.astype(x, _WIDER[name])

    def is_weak(self, x: Array) -> bool:
        """Whether x is an array that stands for one of Python's numbers."""
        return False

    def addressable(self, x: Array) -> bool:
        whole = x.flags.c_contiguous or not any(stride % x.itemsize for stride in x.strides)
        return bool(whole and x.flags.aligned and x.dtype.isnative)

    def astype(self, x: Array, dtype: str) -> Array:
        """A dense copy."""
        return x.astype(dtype, order="C")

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return np.empty(shape, dtype)

    def allocator(self, spec: Spec, like: Array) -> Callable[[], Array]:
        """Makes arrays beside `like`, to which it keeps no reference."""
        return functools.partial(np.empty, spec.shape, np.dtype(spec.dtype))

    def workspace(self, size: int, like: Array) -> Callable[[], Array]:
        """Makes scratch arrays of that many bytes, or gives None when the library should keep its own."""
        return self.allocator(Spec("uint8", (size,)), like)

    def capsule(self, x: Array) -> object:
        """What nanobind imports through DLPack. Its data is ready for work on self.stream(x)."""
        return x.view("uint16") if dtype_name(x.dtype) == "bfloat16" else x

    def locate(self, x: Array) -> tuple[int, Layout]:
        """The address of the element whose indices are all 0, valid while x lives, and the layout."""
        address, device, shape, strides = _native.locate(self.capsule(x))
        return address, Layout(device, dtype_name(x.dtype), shape, strides)

    def layout(self, x: Array) -> Layout:
        return Layout("cpu", dtype_name(x.dtype), x.shape, tuple(stride // x.itemsize for stride in x.strides))

    def address(self, x: Array) -> int:
        return self.locate(x)[0]

    def address_reader(self) -> Callable[[Array], int] | None:
        """The quickest form of `address`. The extension reads NumPy's itself."""
        return None

    def device_readers(self) -> list[Callable[[Array], object]]:
        """Functions that agree on two arrays only if they are on one device."""
        return []

    def layout_readers(self) -> list[Callable[[Array], object]]:
        """Functions that agree on two of the package's plain arrays only if they have one `layout`."""
        return self.readers(self.array_type) or []

    def stream_reader(self, like: Array) -> Callable[[], int] | None:
        """The quickest form of `stream`, or None if that is always 0."""
        return None

    def capturing(self, x: Array) -> bool:
        """Whether the stream is recording a graph."""
        return False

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
        self.require_constant(array := self.asarray(x, like))
        return array

    def require_constant(self, x: Array) -> None:
        if self.tracked(x):
            raise ValueError("plans and random numbers carry no gradients: detach the tensor, or use torch.no_grad()")

    def prepare(self, program: "Program", operands: Sequence[Any]) -> tuple[Runner, int]:
        """The function that serves all operands like these, and its bytes.

        A package that differentiates or traces the call makes it one of its own operations.
        """
        return program.prepare_launch(self, operands)

    def prepare_transform(self, transform: "Transform", x: Array, threads: int) -> tuple[Runner, int]:
        """The same for a lone transform, of which more is known."""
        return transform.prepare_launch(self, x, threads)

    def on_host(self, x: Array) -> "np.ndarray[Any, Any] | None":
        """The values, which waits for them; or None while they are traced or captured."""
        return np.asarray(x)

    def stored_type(self, dtype: str) -> str:
        """The type that an array gets when it is asked for this one."""
        return dtype

    def pack(self, words: Sequence[Any], like: Array) -> Array:
        """One array of 64-bit words, from integers and arrays without axes. Nothing is copied from the host."""
        like = self.astype(like.reshape(-1)[0], "int64")
        full = functools.partial(self.namespace.full_like, like)
        return self.namespace.stack(
            [self.astype(x, "int64") if self.owns(x) else full(x - (x >> 63 << 64)) for x in words]
        )

    def unpack(self, words: Array) -> list[int]:
        return [x % 2**64 for x in words.tolist()]

    def assigned(self, x: Array, values: Array) -> Array:
        """x with new values. Where arrays can change, it is x itself, so a graph that has captured it sees them."""
        x[...] = values
        return x

    def fill(
        self, fill: "Fill", position: Array, arrays: Sequence[Array], shape: Sequence[int], like: Array
    ) -> tuple[Array, Array]:
        """Random values beside `like`, and the next position, from an operation that the package can trace."""
        require_same_device(self.layout(position), self.layout(like), "the output")
        return fill.launch(position, [self.asarray(x, like) for x in arrays], shape)


def dense_strides(shape: Sequence[int]) -> tuple[int, ...]:
    strides = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * max(shape[axis], 1)
    return tuple(strides)


def overlap(*located: tuple[Array, int, Layout]) -> bool:
    """Whether the spans from the first to the last byte meet, of arrays with their addresses and layouts."""
    spans = []
    for array, address, (_, _, shape, strides) in located:
        reaches = [(n - 1) * stride * array.dtype.itemsize for n, stride in zip(shape, strides, strict=True)]
        first, last = (address + sum(bound(reach, 0) for reach in reaches) for bound in (min, max))
        spans.append((first, last + array.dtype.itemsize if all(shape) else first))
    return max(begin for begin, _ in spans) < min(end for _, end in spans)


def require_same_device(layout: Layout, other: Layout, name: str) -> None:
    if other.device != layout.device:
        raise ValueError(f"{name} is on {other.device}, but the input is on {layout.device}")


@functools.cache
def dtype_name(dtype: Any) -> str:
    """NumPy's name for any package's dtype."""
    text = str(dtype).removeprefix("torch.")
    return text if text in ("bfloat16", "complex32") or text != str(dtype) else str(np.dtype(dtype).name)

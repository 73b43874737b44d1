"""CuPy's arrays."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import cupy

from .framework import Array, Framework, Layout, Spec


class CuPy(Framework):
    name = "CuPy"
    namespace = cupy
    array_type = cupy.ndarray

    def readers(self, kind: type) -> list[Callable[[Array], object]] | None:
        return [operator.attrgetter("dtype", "shape", "strides", "data.device_id")] if kind is cupy.ndarray else None

    def asarray(self, x: Array, like: Array = None) -> Array:
        if not isinstance(x, cupy.ndarray):
            with like.device:
                return cupy.asarray(x)
        return x

    def addressable(self, x: Array) -> bool:
        return True

    def astype(self, x: Array, dtype: str) -> Array:
        with x.device:
            return x.astype(dtype, order="C")

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        if like.data.device_id == cupy.cuda.runtime.getDevice():
            return cupy.empty(shape, dtype)
        with like.device:
            return cupy.empty(shape, dtype)

    def allocator(self, spec: Spec, like: Array) -> Callable[[], Array]:
        allocate, device = functools.partial(cupy.ndarray, spec.shape, cupy.dtype(spec.dtype)), like.data.device_id

        def on_its_device() -> Array:
            with cupy.cuda.Device(device):
                return allocate()

        return allocate if cupy.cuda.runtime.getDeviceCount() == 1 else on_its_device

    def workspace(self, size: int, like: Array) -> Callable[[], Array]:
        # CuPy's pool would hand a graph's workspace to other arrays while the graph can still be launched.
        allocate, device = super().workspace(size, like), like.data.device_id
        return lambda: None if _capturing(device) else allocate()

    def locate(self, x: Array) -> tuple[int, Layout]:
        data = x.data  # CuPy's DLPack export garbles negative strides, and its attributes say the same sooner.
        return data.ptr, _layout(data.device_id, x.dtype, x.shape, x.strides)

    def address(self, x: Array) -> int:
        return x.data.ptr  # type: ignore[no-any-return]

    def layout(self, x: Array) -> Layout:
        return self.locate(x)[1]

    def address_reader(self) -> Callable[[Array], int]:
        return operator.attrgetter("data.ptr")

    def device_readers(self) -> list[Callable[[Array], object]]:
        return [operator.attrgetter("data.device_id")]

    def stream_reader(self, like: Array) -> Callable[[], int]:
        device, current = like.data.device_id, cupy.cuda.get_current_stream
        return lambda: current(device).ptr

    def capturing(self, x: Array) -> bool:
        return _capturing(x.data.device_id)

    def stream(self, x: Array) -> int:
        return cupy.cuda.get_current_stream(x.data.device_id).ptr  # type: ignore[no-any-return]

    def on_host(self, x: Array) -> Any:
        return None if self.capturing(x) else x.get()

    def writable(self, x: Array) -> bool:
        return True


def _capturing(device: int) -> bool:
    stream = cupy.cuda.get_current_stream(device)
    return bool(stream.ptr and not cupy.cuda.runtime.is_hip and stream.is_capturing())  # CuPy cannot capture on HIP.


@functools.lru_cache(maxsize=1024)
def _layout(device: int, dtype: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Layout:
    if any(stride % dtype.itemsize for stride in strides):  # CuPy's own kernels cannot copy such an array.
        raise ValueError(f"the strides {strides} are not multiples of the element's {dtype.itemsize} bytes")
    platform = "hip" if cupy.cuda.runtime.is_hip else "cuda"
    return Layout(f"{platform}:{device}", dtype.name, shape, tuple(stride // dtype.itemsize for stride in strides))


framework = CuPy()

"""CuPy's arrays."""

import functools
from collections.abc import Sequence
from typing import Any

import cupy

from .framework import Array, Framework, Layout


class CuPy(Framework):
    name = "CuPy"
    namespace = cupy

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

    def multiply_at(self, x: Array, index: tuple[slice, ...], factor: float) -> Array:
        with x.device:
            return super().multiply_at(x, index, factor)

    def conjugate(self, x: Array) -> Array:
        with x.device:
            return x.conj()

    def locate(self, x: Array) -> tuple[int, Layout]:
        data = x.data  # CuPy's DLPack export garbles negative strides, and its attributes say the same sooner.
        return data.ptr, _layout(data.device_id, x.dtype, x.shape, x.strides)

    def address(self, x: Array) -> int:
        return x.data.ptr  # type: ignore[no-any-return]

    def stream(self, x: Array) -> int:
        return cupy.cuda.get_current_stream(x.data.device_id).ptr  # type: ignore[no-any-return]

    def writable(self, x: Array) -> bool:
        return True


@functools.lru_cache(maxsize=1024)
def _layout(device: int, dtype: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Layout:
    if any(stride % dtype.itemsize for stride in strides):  # CuPy's own kernels cannot copy such an array.
        raise ValueError(f"the strides {strides} are not multiples of the element's {dtype.itemsize} bytes")
    platform = "hip" if cupy.cuda.runtime.is_hip else "cuda"
    return Layout(f"{platform}:{device}", dtype.name, shape, tuple(stride // dtype.itemsize for stride in strides))


framework = CuPy()

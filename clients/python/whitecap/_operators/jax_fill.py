"""A random fill as a call to XLA's foreign function interface."""

from collections.abc import Sequence
from typing import NoReturn

import jax
import numpy as np

from .. import _native
from .._arrays import Array, Layout, dense_strides, dtype_name
from ..random._stateless import Fill

TARGET = "whitecap_fill"


@jax.custom_jvp  # type: ignore[untyped-decorator]
def _constant(parameter: Array) -> Array:
    return parameter


@_constant.defjvp  # type: ignore[untyped-decorator]
def _refuse_gradient(*_: object) -> NoReturn:
    raise ValueError("random numbers carry no gradients: write loc + scale * generator.normal(size=...)")


def bind(fill: Fill, position: Array, arrays: Sequence[Array], shape: Sequence[int]) -> tuple[Array, Array]:
    layouts = [Layout("", dtype_name(x.dtype), x.shape, dense_strides(x.shape)) for x in arrays]
    # NumPy's arrays travel as bytes, because JAX may have no 64-bit types and would cut the numbers short.
    operands = [np.ravel(x).view("uint8") if isinstance(x, np.ndarray) else x for x in arrays]
    results = jax.ShapeDtypeStruct(shape, fill.dtype), jax.ShapeDtypeStruct(position.shape, position.dtype)
    call = jax.ffi.ffi_call(TARGET, results, vmap_method="broadcast_all")
    values, following = call(position, *map(_constant, operands), text=fill.text(shape, layouts))
    return values, following


for _platform, _handler in _native.xla_fill_handlers().items():
    jax.ffi.register_ffi_target(TARGET, _handler, platform=_platform)

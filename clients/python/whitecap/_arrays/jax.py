"""JAX's arrays. JAX lends out no stream, so a call waits for its inputs, and for its own work before it returns."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp

from .._devices import context
from .framework import Array, Framework


class Jax(Framework):
    name = "JAX"
    namespace = jnp

    def asarray(self, x: Array, like: Array = None) -> Array:
        return concrete(x) if self.owns(x) else jnp.asarray(x, device=concrete(like).device)

    def addressable(self, x: Array) -> bool:
        return True

    def astype(self, x: Array, dtype: str) -> Array:
        return x.astype(jax.dtypes.canonicalize_dtype(dtype))

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return jnp.empty(shape, jax.dtypes.canonicalize_dtype(dtype), device=concrete(like).device)

    def multiply_at(self, x: Array, index: tuple[slice, ...], factor: float) -> Array:
        return x.at[index].multiply(factor)

    def capsule(self, x: Array) -> object:
        return concrete(x).block_until_ready().__dlpack__()

    def writable(self, x: Array) -> bool:
        return False

    def written(self, out: Array, device: str) -> None:
        context(device).synchronize(self.stream(out))


def concrete(x: Array) -> Array:
    if isinstance(x, jax.core.Tracer):
        raise TypeError("Whitecap runs on concrete JAX arrays: call it outside jit, grad and vmap")
    return x


framework = Jax()

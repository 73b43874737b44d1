"""JAX's arrays. Pipelines are JAX operations. Other calls get no stream, so they wait for inputs and results."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp

from .._devices import context
from .framework import Array, Framework, Layout, Runner, Spec

if TYPE_CHECKING:
    from .._program import Program
    from .._transform import Transform


class Jax(Framework):
    name = "JAX"
    namespace = jnp
    array_type = jax.Array
    modes = (lambda: jax.config.jax_enable_x64,)

    def readers(self, kind: type) -> list[Callable[[Array], object]] | None:
        described = operator.attrgetter("aval.dtype", "aval.shape", "aval.weak_type")
        return [described] if kind.__name__ == "ArrayImpl" else None

    def adopt(self, x: Array, like: Array) -> Array:
        return self.widened(x if self.owns(x) else jnp.asarray(x))

    def is_weak(self, x: Array) -> bool:
        return bool(x.aval.weak_type and not x.shape)

    def asarray(self, x: Array, like: Array = None) -> Array:
        return concrete(x) if self.owns(x) else jnp.asarray(x, device=concrete(like).device)

    def addressable(self, x: Array) -> bool:
        return True

    def astype(self, x: Array, dtype: str) -> Array:
        return x.astype(jax.dtypes.canonicalize_dtype(dtype))

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return jnp.empty(shape, jax.dtypes.canonicalize_dtype(dtype), device=concrete(like).device)

    def allocator(self, spec: Spec, like: Array) -> Callable[[], Array]:
        return functools.partial(jnp.empty, spec.shape, spec.dtype, device=concrete(like).device)

    def layout(self, x: Array) -> Layout:
        return self.locate(x)[1]

    def address_reader(self) -> Callable[[Array], int]:
        return self.address

    def capsule(self, x: Array) -> object:
        return concrete(x).block_until_ready().__dlpack__()

    def writable(self, x: Array) -> bool:
        return False

    def written(self, out: Array, device: str) -> None:
        context(device).synchronize(self.stream(out))

    def route(self, program: "Program", operands: Sequence[Any]) -> Runner:
        from .._operators.jax import route

        return route(program)

    def route_transform(self, transform: "Transform", x: Array) -> Runner:
        from .._operators.jax import route_transform

        return route_transform(transform, x)


def concrete(x: Array) -> Array:
    if isinstance(x, jax.core.Tracer):
        raise TypeError(
            "of Whitecap's calls, only whitecap.fft and fused functions can be traced: "
            "make this one outside jit, grad and vmap, and pass its result in"
        )
    return x


framework = Jax()

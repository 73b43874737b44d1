"""JAX's arrays. Pipelines are JAX operations. Other calls get no stream, so they wait for inputs and results."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np

from .._devices import context
from .framework import Array, Framework, Layout, Runner, Spec, dtype_name

if TYPE_CHECKING:
    from .._program import Program
    from .._transform import Transform
    from ..random._stateless import Fill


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

    def prepare(self, program: "Program", operands: Sequence[Any]) -> tuple[Runner, int]:
        from .._operators.jax import route

        return route(program), 0

    def prepare_transform(self, transform: "Transform", x: Array, threads: int) -> tuple[Runner, int]:
        from .._operators.jax import route_transform

        return route_transform(transform, x), 0

    def on_host(self, x: Array) -> Any:
        return None if isinstance(x, jax.core.Tracer) else np.asarray(x)

    def stored_type(self, dtype: str) -> str:
        return dtype_name(jax.dtypes.canonicalize_dtype(dtype))

    def pack(self, words: Sequence[Any], like: Array) -> Array:
        """As pairs of 32 bits, which JAX always has."""
        return jnp.concatenate([_halves(x) for x in words])

    def unpack(self, words: Array) -> list[int]:
        return np.asarray(words).view("uint64").tolist()  # type: ignore[no-any-return]

    def assigned(self, x: Array, values: Array) -> Array:
        return values

    def fill(
        self, fill: "Fill", position: Array, arrays: Sequence[Array], shape: Sequence[int], like: Array
    ) -> tuple[Array, Array]:
        from .._operators.jax_fill import bind

        return bind(fill, position, arrays, shape)


def _halves(word: Any) -> Array:
    if isinstance(word, int):
        return np.array([word], "uint64").view("uint32")
    if jnp.issubdtype(word.dtype, jax.dtypes.prng_key):
        return jax.random.key_data(word)[::-1]  # So that key(s) is the seed s.
    if word.dtype.itemsize == 8:
        return jax.lax.bitcast_convert_type(word, "uint32")
    return jnp.stack([word.astype("uint32"), -(word < 0).astype("uint32")])


def concrete(x: Array) -> Array:
    if isinstance(x, jax.core.Tracer):
        raise TypeError(
            "plans, fields and Sobol's points cannot be traced: "
            "make this call outside jit, grad and vmap, and pass its result in"
        )
    return x


framework = Jax()

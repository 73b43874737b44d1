"""A jitted, vmapped gradient through a solver in JAX, with Whitecap's transforms or with JAX's own."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import whitecap

Array: TypeAlias = Any


def _vorticity_step(fft: Any, w: Array) -> Array:
    """Euler's method for the spectrum of a two-dimensional flow's vorticity, with the two-thirds rule."""
    n = w.shape[0]
    kx, ky = fft.fftfreq(n, 1 / n).astype("float32")[:, None], fft.rfftfreq(n, 1 / n).astype("float32")
    k2 = kx**2 + ky**2
    psi = w / (k2 + (k2 == 0))
    u, v, wx, wy = (fft.irfft2(1j * z) for z in (ky * psi, -kx * psi, kx * w, ky * w))
    kept = (abs(kx) < n / 3) & (ky < n / 3)
    return w - 0.01 * (kept * fft.rfft2(u * wx + v * wy) + 1e-4 * k2 * w)


def solver_gradient(ours: bool, batch: int, n: int, steps: int) -> Callable[[], Array]:
    """The gradient of each flow's final enstrophy with respect to its start."""
    step: Any = functools.partial(_vorticity_step, whitecap.fft if ours else jnp.fft)
    step = whitecap.fuse(step) if ours else step

    def enstrophy(w: Array) -> Array:
        w = jax.lax.scan(lambda w, _: (step(w), None), w, length=steps)[0]
        return (w.real**2 + w.imag**2).sum()

    starts = jnp.fft.rfft2(jax.random.normal(jax.random.key(0), (batch, n, n), "float32"))
    return functools.partial(jax.jit(jax.vmap(jax.grad(enstrophy))), starts)

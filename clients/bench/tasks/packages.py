"""The array packages: each one's namespace for the programs, its gradients, and the way to and from its arrays."""

import functools
import importlib
import math
import operator
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import whitecap
from programs import Array
from whitecap._tracing import Value

Function = Callable[..., Any]


def namespace(module: Any, fft: Any, **own: Any) -> SimpleNamespace:
    """NumPy's names from `module`, but for those that the package has in a form of its `own`."""
    names = ("arange", "astype", "broadcast_to", "concatenate", "exp", "float32", "pad", "stack", "where")
    return SimpleNamespace(fft=fft, **{name: getattr(module, name) for name in names if name not in own}, **own)


FUSED = namespace(np, whitecap.fft, frames=Value.frames, overlap_add=Value.overlap_add)


def sliced_frames(pad: Function, join: Function, x: Array, n: int, hop: int) -> Array:
    """Frames as a few strided slices side by side, which a compiler fuses better than a gather."""
    block, count = math.gcd(n, hop), (x.shape[-1] - n) // hop + 1
    blocks, step = pad(x, ((0, 0), (0, -x.shape[-1] % block))).reshape(x.shape[0], -1, block), hop // block
    return join([blocks[:, i : i + (count - 1) * step + 1 : step] for i in range(n // block)], -1)


def shifted_sum(pad: Function, frames: Array, hop: int) -> Array:
    """Overlap-add as a sum of a few shifted slices, which a compiler fuses better than a scatter."""
    *batch, count, n = frames.shape
    shifts, pieces = -(-n // hop), []
    for i in range(shifts):
        piece = frames[..., i * hop : (i + 1) * hop]
        pieces.append(pad(piece, (*[(0, 0)] * len(batch), (i, shifts - 1 - i), (0, hop - piece.shape[-1]))))
    return functools.reduce(operator.add, pieces).reshape(*batch, -1)[..., : (count - 1) * hop + n]


class NumPy:
    """The base of the others. `plain` arrays are NumPy's on the CPU and CuPy's on a GPU."""

    def __init__(self, device: str) -> None:
        self.device = device
        self.plain = importlib.import_module("numpy" if device == "cpu" else "cupy")

    def namespace(self, fft: Any = None) -> SimpleNamespace:
        def frames(x: Array, n: int, hop: int) -> Array:
            return np.lib.stride_tricks.sliding_window_view(x, n, -1)[:, ::hop]

        fft = fft or importlib.import_module("scipy.fft")
        return namespace(np, fft, frames=frames, overlap_add=functools.partial(shifted_sum, np.pad))

    def from_plain(self, x: Array, dtype: str, differentiable: bool) -> Array:
        return x

    def to_plain(self, x: Array) -> Array:
        return x

    def with_backward(self, function: Function) -> Function:
        """From the result's gradient and the inputs to the result and the inputs' gradients."""
        raise NotImplementedError("NumPy has no gradients")

    def wait(self, results: Any = None) -> None:
        if self.device != "cpu":
            self.plain.cuda.Device().synchronize()

    def release(self) -> None:
        """Gives unused memory back, for the other workers."""
        if self.device != "cpu":
            self.plain.get_default_memory_pool().free_all_blocks()


class Torch(NumPy):
    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.torch = importlib.import_module("torch")

    def namespace(self, fft: Any = None) -> SimpleNamespace:
        torch = self.torch

        def pad(x: Array, widths: Any, mode: str = "constant") -> Array:
            flat = [width for pair in widths[::-1] for width in pair]
            return torch.nn.functional.pad(x, flat if mode == "constant" else flat[:2], mode)

        return namespace(
            torch,
            fft or torch.fft,
            arange=lambda n, dtype, like: torch.arange(n, dtype=dtype, device=like.device),
            astype=lambda x, dtype: x.to(dtype),
            pad=pad,
            frames=lambda x, n, hop: x.unfold(-1, n, hop),
            overlap_add=lambda frames, hop: shifted_sum(pad, frames, hop),
        )

    def from_plain(self, x: Array, dtype: str, differentiable: bool) -> Array:
        return self.torch.from_dlpack(x).to(getattr(self.torch, dtype)).requires_grad_(differentiable)

    def to_plain(self, x: Array) -> Array:
        return self.plain.from_dlpack(x.detach().resolve_conj() if x.is_complex() else x.detach().float())

    def with_backward(self, function: Function) -> Function:
        def both(gradient: Array, *inputs: Array) -> tuple[Array, ...]:
            result = function(*inputs)
            return result, *self.torch.autograd.grad(result, inputs, gradient)

        return both

    def release(self) -> None:
        super().release()
        self.torch.cuda.empty_cache()


class Jax(NumPy):
    def __init__(self, device: str) -> None:
        super().__init__(device)
        self.jax = importlib.import_module("jax")
        self.jax.config.update("jax_platforms", device)

    def namespace(self, fft: Any = None) -> SimpleNamespace:
        jnp = self.jax.numpy
        return namespace(
            jnp,
            fft or jnp.fft,
            arange=lambda n, dtype, like: jnp.arange(n, dtype=dtype),
            frames=functools.partial(sliced_frames, jnp.pad, jnp.concatenate),
            overlap_add=functools.partial(shifted_sum, jnp.pad),
        )

    def from_plain(self, x: Array, dtype: str, differentiable: bool) -> Array:
        return self.jax.numpy.from_dlpack(x).astype(dtype).block_until_ready()

    def to_plain(self, x: Array) -> Array:
        return self.plain.from_dlpack((x.astype("float32") if x.dtype.itemsize == 2 else x).block_until_ready())

    def with_backward(self, function: Function) -> Function:
        def both(gradient: Array, *inputs: Array) -> tuple[Array, ...]:
            result, backward = self.jax.vjp(function, *inputs)
            return result, *backward(gradient)

        return both

    def wait(self, results: Any = None) -> None:
        self.jax.block_until_ready(results)
        super().wait()

"""PyTorch's tensors, and the derivatives of their transforms."""

from collections.abc import Sequence
from typing import Any

import torch

from .framework import Array, Framework


class Torch(Framework):
    name = "PyTorch"
    namespace = torch

    def owns(self, x: object) -> bool:
        return isinstance(x, torch.Tensor)

    def asarray(self, x: Array, like: Array = None) -> Array:
        if not self.owns(x):
            return torch.from_numpy(Framework().asarray(x).copy()).to(like.device)
        return x if self.addressable(x) else x.resolve_conj().resolve_neg()

    def addressable(self, x: Array) -> bool:
        return not (x.is_conj() or x.is_neg())  # These views change the values and leave the memory as it was.

    def astype(self, x: Array, dtype: str) -> Array:
        return x.to(getattr(torch, dtype), memory_format=torch.contiguous_format, copy=True)

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return torch.empty(shape, dtype=getattr(torch, dtype), device=like.device)

    def conjugate(self, x: Array) -> Array:
        return x.conj_physical()

    def capsule(self, x: Array) -> object:
        return torch.to_dlpack(x)  # The work joins PyTorch's own stream, so there is nothing to order.

    def address(self, x: Array) -> int:
        return int(x.data_ptr())

    def stream(self, x: Array) -> int:
        return torch.cuda.current_stream(x.get_device()).cuda_stream if x.is_cuda else 0

    def writable(self, x: Array) -> bool:
        if self.tracked(x):
            raise ValueError("out requires grad, so it can be written only under torch.no_grad()")
        return True

    def written(self, out: Array, device: str) -> None:
        torch.autograd.graph.increment_version(out)  # A backward pass that saved the old values then refuses to run.

    def tracked(self, x: Array) -> bool:
        backward = x.requires_grad and torch.is_grad_enabled()
        return backward or torch.autograd.forward_ad.unpack_dual(x).tangent is not None

    def differentiable(self, transform: Any, x: Array) -> Array:
        return Linear.apply(x[leading(transform.input_shape(x.shape))], transform)


def leading(shape: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(length) for length in shape)


class Linear(torch.autograd.Function):  # type: ignore[misc]
    """A transform is its own derivative, and its adjoint carries gradients back. Cropping is the adjoint of padding."""

    @staticmethod
    def forward(x: Array, transform: Any) -> Array:
        return transform.run(framework, x)

    @staticmethod
    def setup_context(saved: Any, inputs: tuple[Array, Any], output: Array) -> None:
        saved.shape, saved.transform = inputs[0].shape, inputs[1]

    @staticmethod
    def backward(saved: Any, gradient: Array) -> tuple[Array, None]:
        return Linear.apply(framework.asarray(gradient), saved.transform.adjoint())[leading(saved.shape)], None

    @staticmethod
    def jvp(saved: Any, tangent: Array, _: None) -> Array:
        return Linear.apply(framework.asarray(tangent), saved.transform)


framework = Torch()

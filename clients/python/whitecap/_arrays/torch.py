"""PyTorch's tensors."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch.autograd import forward_ad

from . import eager
from .framework import Array, Framework, Layout, Runner, Spec, dense_strides

if TYPE_CHECKING:
    from .._program import Program
    from .._transform import Transform
    from ..random._stateless import Fill

PLAIN = (torch.Tensor, torch.nn.Parameter)
_C = torch._C


exporting = functools.partial(_C._dispatch_tls_is_dispatch_key_included, _C.DispatchKey.PreDispatch)
_WATCHERS = (_C._len_torch_dispatch_stack, _C._are_functorch_transforms_active, _C._is_tracing, exporting)
_forward_level = functools.partial(getattr, forward_ad, "_current_level")


def watched() -> bool:
    """Whether something wants to see each operator: a tracer, a mode, a function transform or forward derivatives."""
    return _forward_level() >= 0 or any(watcher() for watcher in _WATCHERS)


def has_memory(x: Array) -> bool:
    return bool(_C._has_storage(x) and type(x).__torch_dispatch__ is torch.Tensor.__torch_dispatch__ and not x.is_meta)


@eager
def _guard(x: Array) -> Callable[[Array], bool]:
    """torch.compile's own test of a type, device, shape, strides, requires_grad, and which dispatch keys apply now."""
    sizes, strides = [list(x.shape)], [list(x.stride())]
    return _C._dynamo.guards.TensorGuards(x, dynamic_dims_sizes=sizes, dynamic_dims_strides=strides).check  # type: ignore[no-any-return]


class Torch(Framework):
    name = "PyTorch"
    has_complex32 = True
    namespace = torch
    array_type = torch.Tensor
    modes = (torch.is_grad_enabled, _forward_level, _C._len_torch_dispatch_stack)
    guard = staticmethod(_guard)

    def readers(self, kind: type) -> list[Callable[[Array], object]] | None:
        return [torch.Tensor.numel] if kind in PLAIN else None

    def asarray(self, x: Array, like: Array = None) -> Array:
        if not self.owns(x):
            return torch.from_numpy(Framework().asarray(x).copy()).to(like.device)
        if x._is_zerotensor():
            return torch.zeros(x.shape, dtype=x.dtype, device=x.device)
        return x.resolve_conj().resolve_neg()

    def adopt(self, x: Array, like: Array) -> Array:
        if self.owns(x) and (x.layout is not torch.strided or x.is_nested):
            raise TypeError(f"a {'nested' if x.is_nested else x.layout} tensor cannot be read: make it dense first")
        return self.widened(x if self.owns(x) else self.asarray(x, like))

    def addressable(self, x: Array) -> bool:
        # Two views that change the values and leave the memory as it was, and autograd's zeros, which have no memory.
        return not (x.is_conj() or x.is_neg() or x._is_zerotensor())

    def astype(self, x: Array, dtype: str) -> Array:
        return x.to(getattr(torch, dtype), memory_format=torch.contiguous_format, copy=True)

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return torch.empty(shape, dtype=getattr(torch, dtype), device=like.device)

    def allocator(self, spec: Spec, like: Array) -> Callable[[], Array]:
        if not hasattr(torch, spec.dtype):
            raise TypeError(f"PyTorch has no type {spec.dtype}: convert the result with astype")
        dtype = getattr(torch, spec.dtype)
        if not like.is_cpu and torch.cuda.device_count() > 1:
            return functools.partial(torch.empty, spec.shape, dtype=dtype, device=like.device)
        # Inductor's allocators take a third of torch.empty's time, but know only the current device.
        allocate = getattr(_C._dynamo.guards, f"_empty_strided_{like.device.type}")
        return functools.partial(allocate, spec.shape, dense_strides(spec.shape), dtype)

    def capsule(self, x: Array) -> object:
        """A tracer would record the allocation and not the work, so its program would return unwritten memory."""
        recording = _C._get_dispatch_mode(_C._TorchDispatchModeKey.PROXY) or _C._is_tracing() or exporting()
        if recording or not has_memory(x):
            raise TypeError(
                "plans, fields and Sobol's points cannot be traced, exported or mapped: "
                "make this call outside, and pass its result in"
            )
        return torch.to_dlpack(x)  # The work joins PyTorch's own stream, so there is nothing to order.

    def layout(self, x: Array) -> Layout:
        if not (x.is_cpu or x.is_cuda):
            raise ValueError(f"the tensor is on {x.device}, which is not the CPU, CUDA or ROCm")
        device = "cpu" if x.is_cpu else f"{'hip' if torch.version.hip else 'cuda'}:{x.get_device()}"
        return Layout(device, str(x.dtype).removeprefix("torch."), tuple(x.shape), x.stride())

    def address_reader(self) -> Callable[[Array], int]:
        return torch.Tensor.data_ptr  # type: ignore[no-any-return]

    def stream(self, x: Array) -> int:
        return _C._cuda_getCurrentRawStream(x.get_device()) if x.is_cuda else 0

    def device_readers(self) -> list[Callable[[Array], object]]:
        return [operator.attrgetter("device")]

    def layout_readers(self) -> list[Callable[[Array], object]]:
        return [operator.attrgetter("device", "dtype", "shape", "layout"), torch.Tensor.stride]

    def stream_reader(self, like: Array) -> Callable[[], int] | None:
        return functools.partial(_C._cuda_getCurrentRawStream, like.get_device()) if like.is_cuda else None

    def capturing(self, x: Array) -> bool:
        if not x.is_cuda:
            return False
        with torch.cuda.device(x.device):
            return bool(torch.cuda.is_current_stream_capturing())

    def writable(self, x: Array) -> bool:
        if self.tracked(x):
            raise ValueError("out requires grad, so it can be written only under torch.no_grad()")
        return True

    def written(self, out: Array, device: str) -> None:
        torch.autograd.graph.increment_version(out)  # A backward pass that saved the old values then refuses to run.

    def tracked(self, x: Array) -> bool:
        backward = x.requires_grad and torch.is_grad_enabled()
        return backward or forward_ad.unpack_dual(x).tangent is not None

    def prepare(self, program: "Program", operands: Sequence[Any]) -> tuple[Runner, int]:
        from .._operators.torch import prepare

        return prepare(program, operands)

    def prepare_transform(self, transform: "Transform", x: Array, threads: int) -> tuple[Runner, int]:
        from .._operators.torch import Linear, prepare

        return prepare(Linear.of(transform, x), [x], threads)

    def on_host(self, x: Array) -> Any:
        if watched() or not has_memory(x) or self.capturing(x):
            return None
        return (x.float() if x.dtype is torch.bfloat16 else x).numpy(force=True)

    def assigned(self, x: Array, values: Array) -> Array:
        return x.copy_(values)

    def fill(
        self, fill: "Fill", position: Array, arrays: Sequence[Array], shape: Sequence[int], like: Array
    ) -> tuple[Array, Array]:
        from .._operators.torch_fill import dispatch

        return dispatch(
            fill, position.to(like.device), [x if self.owns(x) else self.asarray(x, like) for x in arrays], shape
        )


framework = Torch()

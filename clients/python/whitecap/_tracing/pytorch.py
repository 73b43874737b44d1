"""PyTorch's functions of traced values, and the stand-in for a tensor."""

import contextlib
import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from .. import fft, signal
from .._problems import is_symbol, valid_axes
from ..signal._stft import PADDING
from . import arrays, composites, functions
from .arrays import active_trace
from .errors import OWN_DERIVATIVE
from .functions import FUNCTIONS, applying
from .value import Trace, Value

_KEYWORDS = {"dim": "axis", "dims": "axis", "keepdim": "keepdims", "shifts": "shift"}
_UNSET = ("requires_grad", "align_to_window", "out", "dtype")
_STORAGE = ("device", "layout", "memory_format", "non_blocking", "pin_memory")


def _listed(sizes: Sequence[Any]) -> Sequence[Any]:
    """PyTorch takes lengths one by one, or as one sequence."""
    return sizes[0] if len(sizes) == 1 and isinstance(sizes[0], tuple | list) else sizes


def _to(x: Value, *targets: Any, dtype: Any = None, copy: bool = False) -> Value:
    """A target is a type, a tensor or a device. The last changes nothing."""
    for each in (getattr(target, "dtype", target) for target in (*targets, dtype)):
        if isinstance(each, torch.dtype | np.dtype | type):
            return x.astype(each)
        if isinstance(each, str) and each.endswith("Tensor"):
            raise TypeError(f"the type {each!r} cannot be fused: give a torch.dtype")
    return x.copy() if copy else x


def _reduced_axes(axis: Any) -> Any:
    """To PyTorch, an empty list means all axes."""
    return None if isinstance(axis, tuple | list) and not axis else axis


def _reduction(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda x, axis=None, keepdims=False, **others: function(x, _reduced_axes(axis), keepdims=keepdims, **others)


def _spread(function: Callable[..., Value]) -> Callable[..., Value]:
    def reduced(x: Value, axis: Any = None, unbiased: bool = True, keepdims: bool = False, **named: int) -> Value:
        axis, unbiased = (None, axis) if isinstance(axis, bool) else (axis, unbiased)
        ddof = named.pop("correction", named.pop("ddof", unbiased))
        return function(x, _reduced_axes(axis), ddof=ddof, keepdims=keepdims, **named)

    return reduced


class _Indices:
    """No operation takes these, and its error names them."""


class _Extremes(NamedTuple):
    values: Value
    indices: _Indices


def _extreme(name: str) -> Callable[..., Any]:
    def reduced(x: Value, axis: Any = None, keepdims: bool = False) -> Any:
        if isinstance(axis, Value):
            return x.trace.apply(f"{name}imum", x, axis)
        values = getattr(Value, name)(x, axis, keepdims=keepdims)
        return values if axis is None else _Extremes(values, _Indices())

    return reduced


def _norm(x: Value, p: Any = 2, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Any:
    if p not in (2, "fro", None) or ord != 2:
        raise TypeError("of the norms, only the 2-norm can be fused")
    return composites.norm(x, None, _reduced_axes(axis), keepdims)


def _pad(x: Value, pad: Sequence[int], mode: str = "constant", value: Any = None) -> Value:
    pairs = [(0, 0)] * (x.ndim - len(pad) // 2) + list(zip(pad[::2], pad[1::2], strict=True))[::-1]
    x = x[tuple(slice(-a if a < 0 else None, b if b < 0 else None) for a, b in pairs)]
    widths = [[0 if n < 0 else n for n in pair] for pair in pairs]
    return functions.pad(x, widths, PADDING.get(mode, mode), constant_values=0 if value is None else value)


def _flatten(x: Value, start_dim: int = 0, end_dim: int = -1) -> Value:
    first, last = valid_axes((start_dim, end_dim), max(x.ndim, 1))
    return x.reshape(*x.shape[:first], math.prod(x.shape[first : last + 1]), *x.shape[last + 1 :])


def _unflatten(x: Value, axis: int, sizes: Sequence[int]) -> Value:
    (axis,) = valid_axes(axis, x.ndim)
    return x.reshape(*x.shape[:axis], *sizes, *x.shape[axis + 1 :])


def _squeeze(x: Value, axis: Any = None) -> Value:
    return functions.squeeze(x, None if axis is None else [k for k in valid_axes(axis, x.ndim) if x.shape[k] == 1])


def _expand(x: Value, *sizes: Any) -> Value:
    shape = _listed(sizes)
    return arrays.broadcast_to(x, [x.shape[k - len(shape)] if n == -1 else n for k, n in enumerate(shape)])


def _split(x: Value, size: Any, axis: int = 0) -> tuple[Value, ...]:
    if isinstance(size, tuple | list) and sum(size) != x.shape[axis]:
        raise ValueError(f"split's sizes {size} do not add up to {x.shape[axis]}")
    cuts = np.cumsum(size[:-1]).tolist() if isinstance(size, tuple | list) else [*range(size, x.shape[axis], size)]
    return tuple(composites.split(x, cuts, axis))


def _unfold(x: Value, dimension: int, size: int, step: int) -> Value:
    return functions.moveaxis(x.frames(size, step, dimension), dimension % x.ndim + 1, -1)


def _view_as_complex(x: Value) -> Value:
    if x.shape[-1:] != (2,):
        raise ValueError(f"view_as_complex needs a last axis of 2, not the shape {x.shape}")
    return x.trace.apply("complex", x[..., 0], x[..., 1])


def _clamp(x: Any, min: Any = None, max: Any = None) -> Any:
    """At a bound, PyTorch gives all of the gradient to x."""
    x = x if min is None else np.where((x >= min) | np.isnan(x), x, min)
    return x if max is None else np.where((x <= max) | np.isnan(x), x, max)


def _dropout(x: Value, p: float = 0.5, training: bool = True, inplace: bool = False) -> Value:
    if training and p:
        raise TypeError("dropout cannot be fused while training")
    return x


def _layer_norm(x: Value, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5) -> Any:
    axes = range(-len(normalized_shape), 0)
    y = (x - x.mean(axes, keepdims=True)) / np.sqrt(composites.var(x, axes, keepdims=True) + eps)
    return y * (1 if weight is None else weight) + (0 if bias is None else bias)


def _softmax(x: Value, axis: int | None = None, dtype: Any = None, _stacklevel: int = 0) -> Any:
    implicit = 0 if x.ndim in (0, 1, 3) else 1  # PyTorch's old rule.
    return composites.softmax(_to(x, dtype), implicit if axis is None else axis)


def _activation(function: Callable[..., Any]) -> Callable[..., Any]:
    def applied(x: Value, *others: Any, inplace: bool = False, **named: Any) -> Any:
        result = function(x, *others, **{key: item for key, item in named.items() if item is not None})
        return x.overwrite(result) if inplace else result

    return applied


_UFUNCS = "exp exp2 expm1 log log2 log10 log1p sqrt square reciprocal sin cos tan sinh cosh tanh floor ceil trunc hypot"
_UFUNCS += " minimum maximum complex remainder isnan logical_and logical_or logical_not"
_RENAMED = {"conj": "conjugate", "conj_physical": "conjugate", "pow": "power", "sign": "sign", "sgn": "sign"}
_RENAMED |= {"atan2": "arctan2", "atan": "arctan", "asin": "arcsin", "acos": "arccos", "neg": "negative"}
_RENAMED |= {"add": "add", "sub": "subtract", "mul": "multiply", "div": "divide", "abs": "absolute"}
_AS_NUMPYS = "real imag angle where roll stack concat concatenate zeros_like ones_like full_like empty_like"
_AS_NUMPYS += " moveaxis broadcast_to outer sinc isinf isfinite tile round swapaxes"

TORCH: dict[str, Callable[..., Any]] = {
    **{name: applying(name) for name in _UFUNCS.split()},
    **{name: applying(operation) for name, operation in _RENAMED.items()},
    **{name: FUNCTIONS[name] for name in _AS_NUMPYS.split()},
    **{f.__name__[1:]: f for f in (_to, _norm, _pad, _flatten, _unflatten, _squeeze, _expand, _split, _unfold)},
    **{f.__name__[1:]: f for f in (_view_as_complex, _dropout, _layer_norm)},
    **{name: _activation(function) for name, function in composites.ACTIVATIONS.items()},
    "softmax": _softmax,
    "gelu": lambda x, approximate="none": composites.gelu(x, approximate),
    **{name: _reduction(getattr(Value, name)) for name in ("sum", "mean")},
    **{f"a{name}": _reduction(getattr(Value, name)) for name in ("max", "min")},
    **{name: FUNCTIONS[name] for name in ("any", "all")},
    **{name: _extreme(name) for name in ("max", "min")},
    **{name: _spread(FUNCTIONS[name]) for name in ("var", "std")},
    **dict.fromkeys(("contiguous", "resolve_conj"), lambda x: x),
    **dict.fromkeys(("reshape", "view"), lambda x, *sizes: Value.reshape(x, _listed(sizes))),
    **dict.fromkeys(("reshape_as", "view_as"), lambda x, other: x.reshape(other.shape)),
    **dict.fromkeys(("type", "type_as"), _to),
    "linalg_vector_norm": _norm,
    "linalg_norm": FUNCTIONS["norm"],
    "stft": signal.stft,
    "istft": signal.istft,
    "einsum": lambda subscripts, *operands: composites.einsum(subscripts, *_listed(operands)),
    "cat": arrays.concatenate,
    **dict.fromkeys(("clamp", "clip", "clamp_min"), _clamp),
    "clamp_max": lambda x, max: _clamp(x, None, max),
    "detach": lambda x: x.viewed(x.trace.apply("stop_gradient", x), "detach"),
    "clone": Value.copy,
    "numel": Value.numel,
    "is_complex": FUNCTIONS["iscomplexobj"],
    "is_floating_point": lambda x: "float" in x.type_name,
    "unsqueeze": functions.expand_dims,
    "movedim": functions.moveaxis,
    "transpose": lambda x, dim0, dim1: x.swapaxes(dim0, dim1),
    "permute": lambda x, *order, axis=None: Value.transpose(x, _listed(order) if axis is None else axis),
    "flip": lambda x, *chosen, axis=None: functions.flip(x, _listed(chosen) if axis is None else axis).copy(),
    "expand_as": lambda x, other: arrays.broadcast_to(x, other.shape),
    "repeat": lambda x, *counts: composites.tile(x, _listed(counts)),
    "repeat_interleave": composites.repeat,
    "narrow": lambda x, axis, start, length: x.then(
        "slice", axis, start + x.shape[axis] if start < 0 else start, 1, length
    ),
    "chunk": lambda x, chunks, axis=0: _split(x, -(-x.shape[axis] // chunks), axis),
    "unbind": lambda x, axis=0: tuple(functions.moveaxis(x, axis, 0)),
    "meshgrid": lambda *xs, indexing=None: arrays.meshgrid(*_listed(xs), indexing=indexing or "ij"),
    "masked_fill": lambda x, mask, value: x.trace.apply("where", mask, value, x).astype(x.type_name),
    "view_as_real": lambda z: functions.stack([z.real, z.imag], -1),
    "polar": lambda size, angle: active_trace().apply("complex", size * np.cos(angle), size * np.sin(angle)),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "softshrink": lambda x, lambd=0.5: x - functions.clip(x, -lambd, lambd),
    "new_zeros": lambda x, *sizes, dtype=None: arrays.zeros(_listed(sizes), dtype or x.type_name),
    "new_ones": lambda x, *sizes, dtype=None: arrays.ones(_listed(sizes), dtype or x.type_name),
}
_ELEMENTWISE = {*_UFUNCS.split(), *_RENAMED, *composites.ACTIVATIONS, "clamp", "clamp_min", "clamp_max", "masked_fill"}
_CASTS = {"float": "float32", "double": "float64", "half": "float16", "bfloat16": "bfloat16", "bool": "bool"}
_CASTS |= {"cfloat": "complex64", "cdouble": "complex128"}
TORCH |= {name: operator.methodcaller("astype", dtype) for name, dtype in _CASTS.items()}


def _window(name: str) -> Callable[..., Any]:
    return lambda window_length, periodic=True, dtype=None: arrays.cosine_window(
        name, window_length, periodic, dtype or torch.get_default_dtype()
    )


def _frequencies(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda n, d=1.0, dtype=None: function(n, d).astype(dtype or torch.get_default_dtype())


def _defaulted(function: Callable[..., Value]) -> Callable[..., Value]:
    """Python's floats give PyTorch's default type, and not float64."""

    def make(*args: Any, dtype: Any = None, **named: Any) -> Value:
        active_trace().narrows_integers = torch.get_default_dtype() is not torch.float64
        x = function(*args, dtype=dtype, **named)
        traced = any(isinstance(item, Value) and item.ndim for item in args)
        return x if dtype is not None or traced or not x.trace.narrows_integers else arrays.narrowed(x)

    return make


FROM_NOTHING: dict[str, Callable[..., Any]] = {
    **{name: _defaulted(arrays.FROM_NOTHING[name]) for name in ("arange", "full")},
    **dict.fromkeys(("tensor", "as_tensor"), _defaulted(arrays.array)),
    **dict.fromkeys(("zeros", "empty"), _defaulted(lambda *sizes, dtype: arrays.zeros(_listed(sizes), dtype))),
    "ones": _defaulted(lambda *sizes, dtype: arrays.ones(_listed(sizes), dtype)),
    "linspace": _defaulted(lambda start, end, steps, dtype: arrays.linspace(start, end, steps, dtype=dtype)),
    **{f"{name}_window": _window(name) for name in ("hann", "hamming", "blackman")},
    "fft_fftfreq": _frequencies(fft.fftfreq),
    "fft_rfftfreq": _frequencies(fft.rfftfreq),
    "is_tensor": lambda x: isinstance(x, Value | torch.Tensor),
}


def translate(name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """Calls what stands for a function or a method of PyTorch."""
    kwargs = {
        key: x for key, x in kwargs.items() if key not in _STORAGE and not (key in _UNSET and (x is None or x is False))
    }
    if name in FROM_NOTHING:
        return FROM_NOTHING[name](*args, **kwargs)
    if name.startswith("fft_") and name[4:] in fft.__all__:
        return getattr(fft, name[4:])(*args, **kwargs)
    if name in TORCH:
        return TORCH[name](*args, **{_KEYWORDS.get(key, key): x for key, x in kwargs.items()})
    for operand in args:
        if isinstance(operand, torch.Tensor):
            active_trace().number_of(operand, name)  # It explains what is wrong with a tensor.
    raise TypeError(f"torch.{name} cannot be fused")


class _Size(int):
    """NumPy's attribute and PyTorch's method, which have one name."""

    method: Callable[..., Any]

    def __call__(self, dim: int | None = None) -> Any:
        return self.method(dim)


def _method(name: str) -> Callable[..., Any]:
    return lambda *args, **kwargs: translate(name, args, kwargs)


def _in_numpys_words(keywords: dict[str, Any]) -> bool:
    return "axis" in keywords or "keepdims" in keywords


class Tensor(Value):
    """Where NumPy and PyTorch give one name two meanings, it has PyTorch's."""

    __slots__ = ("detached",)

    def __init__(self, trace: Trace, number: int) -> None:
        super().__init__(trace, number)
        self.own_shape = torch.Size(self.shape)
        self.detached = not torch.is_grad_enabled()
        # Only a Function's forward runs without either kind of derivative.
        if self.detached and not (torch._C._is_fwd_grad_enabled() or torch.is_inference_mode_enabled()):
            raise TypeError(OWN_DERIVATIVE)

    @staticmethod
    def tracing() -> contextlib.AbstractContextManager[object]:
        """With derivatives on, so that the trace shows where the function itself turns them off."""
        usual = torch.is_grad_enabled() and torch._C._is_fwd_grad_enabled()
        return contextlib.nullcontext() if usual else torch.inference_mode(False)

    def read(self) -> int:
        if self.detached and torch.is_grad_enabled():
            return self.trace.pipeline.apply("stop_gradient", [self.number])
        return self.number

    def write(self, new: Value) -> None:
        """A change that autograd does not see leaves the gradient flowing to the old values."""
        tracked = torch.is_grad_enabled()
        if not (tracked or self.detached) and ("float" in self.type_name or "complex" in self.type_name):
            new = new.detach() + (self - self.detach())
        super().write(new)
        self.detached = self.detached and not tracked

    sum, mean = _method("sum"), _method("mean")
    device = property(lambda self: torch.device(self.trace.device))
    is_cuda = property(lambda self: self.device.type == "cuda")

    @property
    def dtype(self) -> Any:
        return getattr(torch, self.type_name, self.type_name)

    @property
    def size(self) -> Any:
        def method(dim: int | None = None) -> Any:
            return self.shape if dim is None else self.shape[dim]

        if is_symbol(self.numel()):
            return method
        size = _Size(self.numel())
        size.method = method
        return size

    def max(self, *args: Any, **kwargs: Any) -> Any:
        return super().max(*args, **kwargs) if _in_numpys_words(kwargs) else translate("max", (self, *args), kwargs)

    def min(self, *args: Any, **kwargs: Any) -> Any:
        return super().min(*args, **kwargs) if _in_numpys_words(kwargs) else translate("min", (self, *args), kwargs)

    def dim(self) -> int:
        return self.ndim

    def where(self, condition: Any, other: Any) -> Value:
        return self.trace.apply("where", condition, self, other)

    def transpose(self, *axes: Any) -> Value:
        return self.swapaxes(*axes) if len(axes) == 2 else super().transpose(*axes)

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and name[:-1] in _ELEMENTWISE:
            return lambda *args, **kwargs: self.overwrite(translate(name[:-1], (self, *args), kwargs))
        return functools.partial(_method(name), self) if name in TORCH else super().__getattr__(name)

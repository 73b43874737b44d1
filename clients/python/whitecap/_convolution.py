"""scipy.signal.fftconvolve on the library's fused convolution."""

from typing import Any, Literal

from . import _native
from ._arrays import Array, Layout, dense_strides, dtype_name, eager, framework_of, leader, require_same_device
from ._devices import CACHE, context, table_bytes
from ._launch import is_long, write
from ._problems import COMPLEX_OF, REAL_OF, Integers, Planned, distinct_axes, working_precision


@eager
def fftconvolve(
    in1: Array, in2: Array, mode: Literal["full", "same", "valid"] = "full", axes: Integers | None = None
) -> Array:
    """Convolves two arrays over `axes` and broadcasts them along the others, as scipy.signal.fftconvolve."""
    if mode not in ("full", "same", "valid"):
        raise ValueError(f"mode must be 'full', 'same' or 'valid', not {mode!r}")
    like = leader(in1, in2)
    framework = framework_of(like)
    signal, filter = (framework.constant(x, like) for x in (in1, in2))
    if signal.ndim != filter.ndim:
        raise ValueError(f"in1 and in2 should have the same dimensionality, not {signal.ndim} and {filter.ndim}")
    chosen = distinct_axes(range(signal.ndim) if axes is None else axes, signal.ndim)
    if axes is not None and not chosen:
        raise ValueError("when provided, axes cannot be empty")

    given = [dtype_name(x.dtype) for x in (signal, filter)]
    dtype = max(map(working_precision, given))
    if any(name in REAL_OF for name in given):
        dtype = COMPLEX_OF[dtype]
    signal, filter = (x if dtype_name(x.dtype) == dtype else framework.astype(x, dtype) for x in (signal, filter))
    if 0 in (*signal.shape, *filter.shape):
        return framework.empty((0,), dtype, signal)

    # Along an axis where either has one value, a convolution is the same as a broadcast product.
    pairs = list(zip(signal.shape, filter.shape, strict=True))
    convolved = tuple(axis for axis in sorted(chosen) if 1 not in pairs[axis])
    if any(axis not in convolved and n != m and 1 not in (n, m) for axis, (n, m) in enumerate(pairs)):
        raise ValueError(f"incompatible shapes for in1 and in2: {tuple(signal.shape)} and {tuple(filter.shape)}")
    if mode == "same" and any(pairs[axis][0] == 1 for axis in chosen):
        middles = [slice((m - 1) // 2, (m + 1) // 2) for _, m in pairs]
        filter = filter[
            tuple(middles[axis] if n == 1 and axis in chosen else slice(None) for axis, (n, _) in enumerate(pairs))
        ]
    if mode == "valid" and any(pairs[axis][0] < pairs[axis][1] for axis in convolved):
        if any(pairs[axis][0] > pairs[axis][1] for axis in convolved):
            raise ValueError("for mode 'valid', one array must be at least as large as the other along every axis")
        signal, filter = filter, signal

    layout, filter_layout = framework.locate(signal)[1], framework.locate(filter)[1]
    require_same_device(layout, filter_layout, "the filter")
    plan, output = CACHE.get(_plan, (_plan, layout, filter_layout, mode, convolved), ())
    result = framework.empty(output.shape, output.dtype, signal)
    long = is_long(output.device, output.shape, layout.shape)
    write(plan.executable(), framework, [signal, filter], result, output.device, long)
    return result


def _plan(constants: tuple[Any, Layout, Layout, str, tuple[int, ...]], _: object) -> tuple[Planned, int]:
    _, signal, filter, mode, axes = constants
    pairs = list(enumerate(zip(signal.shape, filter.shape, strict=True)))
    shape = tuple(
        {"full": n + m - 1, "same": n, "valid": n - m + 1}[mode] if axis in axes else max(n, m)
        for axis, (n, m) in pairs
    )
    output = Layout(signal.device, signal.dtype, shape, dense_strides(shape))
    convolved, batch = [], []
    for axis, (n, m) in pairs:
        strides = (signal.strides[axis] * (n > 1), filter.strides[axis] * (m > 1), output.strides[axis])
        if axis in axes:
            convolved.append((n, m, *strides))
        else:
            batch.append((shape[axis], 1, *strides))
    precision = REAL_OF.get(signal.dtype, signal.dtype)
    plan = _native.plan_convolution(
        context(signal.device), mode, precision, signal.dtype in REAL_OF, convolved or [(1, 1, 0, 0, 0)], batch
    )
    return Planned(plan, output), table_bytes(_native.next_fast_length(n + m) for n, m, *_ in convolved)

"""scipy.signal.fftconvolve on the library's fused convolution."""

from typing import Literal

from . import _native
from ._arrays import Array, Layout, dtype_name, framework_of, leader, require_same_device
from ._devices import cached, context
from ._problems import COMPLEX_OF, REAL_OF, Integers, Planned, dense_strides, distinct_axes, working_precision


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
    if mode == "same" and any(n == 1 < m for n, m in pairs):
        filter = filter[tuple(slice((m - 1) // 2, (m + 1) // 2) if n == 1 else slice(m) for n, m in pairs)]
    if mode == "valid" and any(pairs[axis][0] < pairs[axis][1] for axis in convolved):
        if any(pairs[axis][0] > pairs[axis][1] for axis in convolved):
            raise ValueError("for mode 'valid', one array must be at least as large as the other along every axis")
        signal, filter = filter, signal

    (input, layout), (taps, filter_layout) = framework.locate(signal), framework.locate(filter)
    require_same_device(layout, filter_layout, "the filter")
    plan, output = cached(_plan, layout, filter_layout, mode, convolved)
    result = framework.empty(output.shape, output.dtype, signal)
    plan.execute(framework.address(result), framework.stream(signal), input, filter=taps)
    framework.written(result, output.device)
    return result


def _plan(signal: Layout, filter: Layout, mode: str, axes: tuple[int, ...]) -> Planned:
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
    return Planned(plan, output)

"""scipy.signal.welch."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import fft
from .._arrays import Array
from .._tracing.arrays import COSINE_WINDOWS, cosine_window
from .._tracing.fused import fuse
from ._shared import array, in_precision, namespace, plain, positive


def welch(
    x: Array,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool | Callable[[Array], Array] = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """The frequencies, and the average power at each over overlapping segments, as scipy.signal.welch."""
    if average not in ("mean", "median"):
        raise ValueError(f"average must be 'mean' or 'median', not {average!r}")
    if scaling not in ("density", "spectrum"):
        raise ValueError(f"scaling must be 'density' or 'spectrum', not {scaling!r}")
    if detrend and not callable(detrend) and detrend not in ("constant", "linear"):
        raise ValueError(f"detrend must be 'constant', 'linear', False or a function, not {detrend!r}")
    x, (fs, axis) = array(x), plain(fs, axis)
    if not -x.ndim <= axis < x.ndim:
        raise np.exceptions.AxisError(axis, x.ndim)
    n, window = _segments(window, nperseg, positive("the signal's length", x.shape[axis]))
    overlap, nfft = n // 2 if noverlap is None else int(noverlap), n if nfft is None else int(nfft)
    if overlap >= n:
        raise ValueError(f"noverlap {overlap} must be less than nperseg, {n}")
    if nfft < n:
        raise ValueError(f"nfft {nfft} must be at least nperseg, {n}")
    onesided = bool(return_onesided) and "complex" not in str(x.dtype)
    frequencies = _frequencies(x.detach() if hasattr(x, "detach") else x, nfft, fs, onesided)
    hop, along = n - overlap, axis
    if callable(detrend):
        segments = _framed(x, n, hop, axis)
        x = namespace(x).concatenate([detrend(segments[..., i, :]) for i in range(segments.shape[-2])], -1)
        hop, along, detrend = n, -1, False
    density = fs if scaling == "density" else None
    power = _welch(x, window, density, (n, hop, nfft), detrend, onesided, (along, axis), average == "mean")
    return frequencies, power if average == "mean" else _median(power)


def _median(powers: Array) -> Array:
    """Along the first axis, less its bias for exponential values."""
    count, ordered = powers.shape[0], namespace(powers).sort(powers, 0)
    ordered = getattr(ordered, "values", ordered)
    bias = sum((-1) ** k / (k + 1) for k in range(count - 1 + count % 2))
    return (ordered[(count - 1) // 2] + ordered[count // 2]) / (2 * bias) + 0 * ordered[-1]  # A NaN sorts last.


def _real_type(x: Array) -> str:
    return "float64" if x.type_name in ("int32", "int64", "float64", "complex128") else "float32"


@fuse
def _framed(x: Array, n: int, hop: int, axis: int) -> Array:
    return np.moveaxis(in_precision(x, _real_type(x)), axis, -1).frames(n, hop)


def _segments(window: Any, nperseg: int | None, samples: int) -> tuple[int, Any]:
    """Their length, and their window as an array or a key of COSINE_WINDOWS."""
    if not isinstance(window, str | tuple):
        window = array(window)
        if window.ndim != 1 or not 0 < len(window) <= samples or nperseg not in (None, len(window)):
            shape = tuple(window.shape)
            raise ValueError(f"a window of shape {shape} does not fit nperseg={nperseg} and {samples} samples")
        return len(window), window
    n = positive("nperseg", 256 if nperseg is None else int(nperseg))
    if n > samples:
        warnings.warn(f"nperseg = {n} is more than the signal's length, so {samples} is used", stacklevel=3)
        n = samples
    if isinstance(window, str) and window.removesuffix("_periodic") in COSINE_WINDOWS:
        return n, window.removesuffix("_periodic")
    from scipy.signal import get_window

    return n, get_window(window, n)


@fuse
def _frequencies(like: Array, nfft: int, fs: Any, onesided: bool) -> Array:
    """In the package and on the device of `like`. They are a call of their own, since they are always float64."""
    return (fft.rfftfreq if onesided else fft.fftfreq)(int(nfft)) * fs


@fuse
def _welch(x: Array, window: Any, fs: Any, lengths: Any, detrend: Any, onesided: bool, axes: Any, mean: bool) -> Array:
    """`axes` are those of the samples and of the bins. Without `mean`, the result has a first axis of segments."""
    n, hop, nfft = map(int, lengths)
    real = _real_type(x)
    index = np.arange(n, dtype=real, like=x)
    if isinstance(window, str):
        window = cosine_window(window, n, True, real)
    window = in_precision(window, real).conj()  # As in SciPy's ShortTimeFFT.
    if onesided and np.iscomplexobj(window):
        raise ValueError("a complex window needs return_onesided=False")

    segments = _framed(x, n, hop, axes[0])
    if detrend:
        segments = segments - segments.mean(-1, keepdims=True)
    if detrend == "linear" and n > 1:
        ramp = index - (n - 1) / 2
        segments = segments - (segments * ramp).sum(-1, keepdims=True) * ramp * (12 / (n * (n * n - 1)))
    spectra = (fft.rfft if onesided else fft.fft)(window * segments, nfft)
    power = spectra.real**2 + spectra.imag**2
    power = power.mean(-2) if mean else np.moveaxis(power, -2, 0)

    power = power / (abs(window.sum()) ** 2 if fs is None else in_precision(fs * (abs(window) ** 2).sum(), real))
    if onesided:  # Each bin but the first and the Nyquist frequency's also stands for its negative.
        bins = np.arange(nfft // 2 + 1, like=x)
        power = np.where((bins > 0) & (2 * bins < nfft), 2 * power, power)
    return np.moveaxis(power, -1, axes[1] % x.ndim - x.ndim)

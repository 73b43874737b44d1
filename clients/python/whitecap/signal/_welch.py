"""scipy.signal.welch."""

import math
import warnings
from typing import Any

import numpy as np

from .. import fft
from .._arrays import Array
from .._tracing.fused import fuse
from ._shared import array, in_precision, plain, positive

# Sums of cosines, which a pipeline computes from the index and need no memory.
_COSINES = {
    "boxcar": (1.0,),
    "hann": (0.5, -0.5),
    "hamming": (0.54, -0.46),
    "blackman": (0.42, -0.5, 0.08),
    "blackmanharris": (0.35875, -0.48829, 0.14128, -0.01168),
}


def welch(
    x: Array,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """The frequencies, and the mean power at each over overlapping segments, as scipy.signal.welch."""
    if average != "mean":
        raise ValueError(f"average must be 'mean', not {average!r}")
    if scaling not in ("density", "spectrum"):
        raise ValueError(f"scaling must be 'density' or 'spectrum', not {scaling!r}")
    if detrend and detrend not in ("constant", "linear"):
        raise ValueError(f"detrend must be 'constant', 'linear' or False, not {detrend!r}")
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
    power = _welch(x, window, fs if scaling == "density" else None, (n, n - overlap, nfft), detrend, onesided, axis)
    return _frequencies(x.detach() if hasattr(x, "detach") else x, nfft, fs, onesided), power


def _segments(window: Any, nperseg: int | None, samples: int) -> tuple[int, Any]:
    """Their length, and their window as an array or a key of _COSINES."""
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
    if isinstance(window, str) and window.removesuffix("_periodic") in _COSINES:
        return n, window.removesuffix("_periodic") if n > 1 else "boxcar"
    from scipy.signal import get_window

    return n, get_window(window, n)


@fuse
def _frequencies(like: Array, nfft: int, fs: Any, onesided: bool) -> Array:
    """In the package and on the device of `like`. They are a call of their own, since they are always float64."""
    return (fft.rfftfreq if onesided else fft.fftfreq)(int(nfft)) * fs


@fuse
def _welch(x: Array, window: Any, fs: Any, lengths: Any, detrend: Any, onesided: bool, axis: int) -> Array:
    n, hop, nfft = map(int, lengths)
    real = "float64" if x.type_name in ("int32", "int64", "float64", "complex128") else "float32"
    index = np.arange(n, dtype=real, like=x)
    if isinstance(window, str):
        window = sum(a * np.cos(2 * math.pi * k / n * index) for k, a in enumerate(_COSINES[window]))
    window = in_precision(window, real)

    segments = np.moveaxis(in_precision(x, real), axis, -1).frames(n, hop)
    if detrend:
        segments = segments - segments.mean(-1, keepdims=True)
    if detrend == "linear" and n > 1:
        ramp = index - (n - 1) / 2
        segments = segments - (segments * ramp).sum(-1, keepdims=True) * ramp * (12 / (n * (n * n - 1)))
    spectra = (fft.rfft if onesided else fft.fft)(window * segments, nfft)
    power = (spectra.real**2 + spectra.imag**2).mean(-2)

    power = power / (abs(window.sum()) ** 2 if fs is None else in_precision(fs * (abs(window) ** 2).sum(), real))
    if onesided:  # Each bin but the first and the Nyquist frequency's also stands for its negative.
        bins = np.arange(nfft // 2 + 1, like=x)
        power = np.where((bins > 0) & (2 * bins < nfft), 2 * power, power)
    return np.moveaxis(power, -1, axis)

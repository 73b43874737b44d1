"""torch.stft and torch.istft.

In memory a frame's bins are adjacent, as in PyTorch, so the last two axes are swapped outside the fused functions.
"""

from typing import Any

import numpy as np

from .. import fft
from .._arrays import Array, compiling, framework_of
from .._problems import is_symbol
from .._tracing import current_trace
from .._tracing.fused import fuse
from ._shared import array, padded, plain, positive

_LEAST_COVER = 1e-11  # As in PyTorch.
PADDING = {"constant": "constant", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}
"""NumPy's names for PyTorch's modes."""


def stft(
    input: Array,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Array = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
) -> Array:
    """The short-time Fourier transform along the last axis, as torch.stft. The result is (..., bins, frames)."""
    pairs = return_complex is not None and not return_complex
    framing = _framing(n_fft, hop_length, win_length, window)
    spectra = _stft(array(input), framing, pad_mode if center else None, *plain(normalized, onesided), pairs)
    return spectra.swapaxes(-2, -3) if pairs else spectra.swapaxes(-1, -2)


def istft(
    input: Array,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Array = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Array:
    """The inverse of stft, as torch.istft.

    A sample that no window covers is an error. Where the window's values cannot be read, as under tracing, it is 0.
    """
    framing = _framing(n_fft, hop_length, win_length, window)
    length = None if length is None else positive("length", length)
    signal = _istft(input := array(input), framing, length, *plain(center, normalized, onesided, return_complex))
    if not compiling() and current_trace() is None:
        _require_cover(framing, input.shape[-1], framing[0] // 2 if center else 0, signal.shape[-1])
    return signal


def _require_cover(framing: tuple[int, int, int, Array], frames: int, start: int, length: int) -> None:
    """Refuses a window whose overlapping squares vanish at a sample of the result."""
    n, hop, width, window = framing
    weights = np.ones(width) if window is None else framework_of(window).on_host(window)
    if weights is None or any(map(is_symbol, (n, hop, width, frames, length))):
        return
    # Row r of the envelope has the `hop` samples from r * hop on. The rows that all of a window overlaps are alike.
    depth, end = -(-n // hop), min(start + length, (frames - 1) * hop + n)
    squares = np.zeros((depth + 1, hop), np.result_type(weights, float))
    squares.ravel()[hop + (n - width) // 2 :][:width] = weights.astype(squares.dtype) ** 2
    sums, last = squares.cumsum(0), (end - 1) // hop
    rows = np.r_[start // hop : min(depth + 1, last), max(last - depth, start // hop) : last + 1]
    envelope = sums[np.minimum(rows + 1, depth)] - sums[np.maximum(rows + 1 - frames, 0)]
    samples = (rows[:, None] * hop + np.arange(hop))[abs(envelope) < _LEAST_COVER]
    if (samples := samples[(start <= samples) & (samples < end)]).size:
        raise ValueError(
            f"no window covers sample {samples.min() - start} of the result: use center=True, a shorter hop_length, "
            "or a window that is not 0 at its ends"
        )


def _framing(n_fft: int, hop: int | None, width: int | None, window: Any) -> tuple[int, int, int, Array]:
    """The frames' length and hop, the window's length, and the window."""
    n = positive("n_fft", n_fft)
    hop = positive("hop_length", n // 4 if hop is None else hop)
    width = positive("win_length", n if width is None else width)
    if width > n:
        raise ValueError(f"win_length {width} is more than n_fft, {n}")
    if window is not None and (shape := tuple((window := array(window)).shape)) != (width,):
        raise ValueError(f"the window must have the shape ({width},) of win_length, not {shape}")
    return n, hop, width, window


def _centred(window: Array, width: int, n: int, like: Array) -> Array:
    """The window in the middle of a frame. It has at least 32 bits, so that no product is rounded to 16."""
    window = np.ones(width, "float32", like=like) if window is None else window * np.float32(1)
    return padded(window, (n - width) // 2, (n - width + 1) // 2)


@fuse
def _stft(x: Array, framing: Any, pad_mode: str | None, normalized: bool, onesided: bool | None, pairs: bool) -> Array:
    n, hop, width, window = framing
    window = _centred(window, width, n, x)
    if x.ndim == 0:
        raise ValueError("the input needs an axis of samples")
    if pad_mode is not None:
        if pad_mode not in PADDING:
            raise ValueError(f"pad_mode must be one of {', '.join(PADDING)}, not {pad_mode!r}")
        x = padded(x, n // 2, n // 2, PADDING[pad_mode])
    if x.shape[-1] < n:
        raise ValueError(f"n_fft {n} is more than the signal's {x.shape[-1]} samples")
    frames = window * x.frames(n, hop)
    if onesided and np.iscomplexobj(frames):
        raise ValueError("a complex input or window has no onesided transform")
    transform = fft.rfft if (np.isrealobj(frames) if onesided is None else onesided) else fft.fft
    spectra = transform(frames, norm="ortho" if normalized else None)
    return np.stack([spectra.real, spectra.imag], -1) if pairs else spectra


@fuse
def _istft(
    x: Array, framing: Any, length: int | None, center: bool, normalized: bool, onesided: bool | None, complex_: bool
) -> Array:
    n, hop, width, window = framing
    window = _centred(window, width, n, x)
    if x.ndim < 2 or not np.iscomplexobj(x):
        raise ValueError(f"the input must be complex, with axes of bins and frames, not {x.dtype} of shape {x.shape}")
    bins, count = x.shape[-2:]
    onesided = bins != n if onesided is None else onesided
    if bins != (expected := n // 2 + 1 if onesided else n):
        raise ValueError(f"n_fft {n} with onesided={bool(onesided)} needs {expected} bins, not {bins}")
    if hop > width:
        raise ValueError(f"hop_length {hop} leaves gaps between windows of {width} samples")
    if complex_ and onesided:
        raise ValueError("a onesided input has no complex result")
    if not complex_ and np.iscomplexobj(window):
        raise ValueError("a complex window needs return_complex=True")

    frames = (fft.ifft if complex_ else fft.irfft)(x.mT, n, norm="ortho" if normalized else None)
    window = window * np.ones_like(window, dtype=frames.real.dtype)
    squares: Array = np.broadcast_to(window**2, (count, n))
    envelope = squares.overlap_add(hop)
    covered = abs(envelope) >= _LEAST_COVER
    signal = (window * frames).overlap_add(hop) * np.where(covered, 1 / np.where(covered, envelope, 1), 0)

    start = n // 2 if center else 0
    length = signal.shape[-1] - 2 * start if length is None else length
    signal = signal[..., start : start + length]
    return padded(signal, 0, length - signal.shape[-1])

"""Short-time transforms, Welch's spectrum and convolutions, each a fused function."""

from ._convolution import correlate, fftconvolve
from ._stft import istft, stft
from ._welch import welch

__all__ = ["correlate", "fftconvolve", "istft", "stft", "welch"]

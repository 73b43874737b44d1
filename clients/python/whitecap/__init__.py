"""Fast Fourier transforms and random numbers for NumPy, CuPy, PyTorch and JAX arrays, on the device that holds them."""

from . import fft, random, signal
from ._devices import plan_cache_info, trim
from ._field import random_field
from ._native import Error, info
from ._native import version as _version
from ._plan import Plan
from ._tracing.fused import Fused, fuse
from .signal import fftconvolve

__version__ = _version()
__all__ = [
    "Error",
    "Fused",
    "Plan",
    "fft",
    "fftconvolve",
    "fuse",
    "info",
    "plan_cache_info",
    "random",
    "random_field",
    "signal",
    "trim",
]

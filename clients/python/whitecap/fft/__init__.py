"""scipy.fft's functions, run on the device that holds the array. The module is also a backend for scipy.fft."""

from collections.abc import Callable
from typing import Any

import numpy as _np

from .._problems import UnsupportedType
from ._cosine import dct, dctn, dst, dstn, idct, idctn, idst, idstn
from ._fourier import (
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from ._helpers import fftfreq, fftshift, ifftshift, next_fast_len, prev_fast_len, rfftfreq

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "prev_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Serves a call to scipy.fft. It declines long double, another backend's plan, and the Hankel transforms."""
    if method.__name__ not in __all__ or kwargs.get("plan") is not None:
        return NotImplemented
    if args and isinstance(args[0], _np.ndarray):
        # SciPy's bits do not depend on the memory order. Whitecap's can, because the plan follows the strides.
        args = (_np.asarray(args[0], order="C"), *args[1:])
    try:
        return globals()[method.__name__](*args, **kwargs)
    except UnsupportedType:
        return NotImplemented

"""scipy.fft's Fourier transforms."""

from .._arrays import Array
from .._problems import Integers
from ._function import Function, Norm

_FFT = Function("c2c", inverse=False)
_IFFT = Function("c2c", inverse=True)
_RFFT = Function("r2c", inverse=False)
_IRFFT = Function("c2r", inverse=True)
_HFFT = Function("c2r", inverse=False)
_IHFFT = Function("r2c", inverse=True)


def fft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: int | None = None,
) -> Array:
    """The Fourier transform along one axis, as scipy.fft.fft."""
    return _FFT.along(x, n, axis, norm, workers, dim, plan)


def fft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The Fourier transform over two axes, as scipy.fft.fft2."""
    return _FFT.over(x, s, axes, norm, workers, dim, plan, (-2, -1))


def fftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The Fourier transform over any axes, as scipy.fft.fftn."""
    return _FFT.over(x, s, axes, norm, workers, dim, plan)


def ifft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: int | None = None,
) -> Array:
    """The inverse Fourier transform along one axis, as scipy.fft.ifft."""
    return _IFFT.along(x, n, axis, norm, workers, dim, plan)


def ifft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The inverse Fourier transform over two axes, as scipy.fft.ifft2."""
    return _IFFT.over(x, s, axes, norm, workers, dim, plan, (-2, -1))


def ifftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The inverse Fourier transform over any axes, as scipy.fft.ifftn."""
    return _IFFT.over(x, s, axes, norm, workers, dim, plan)


def rfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: int | None = None,
) -> Array:
    """The Fourier transform of real data along one axis, as scipy.fft.rfft."""
    return _RFFT.along(x, n, axis, norm, workers, dim, plan)


def rfft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The Fourier transform of real data over two axes, as scipy.fft.rfft2."""
    return _RFFT.over(x, s, axes, norm, workers, dim, plan, (-2, -1))


def rfftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The Fourier transform of real data over any axes, as scipy.fft.rfftn."""
    return _RFFT.over(x, s, axes, norm, workers, dim, plan)


def irfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: int | None = None,
) -> Array:
    """The inverse Fourier transform with a real result along one axis, as scipy.fft.irfft."""
    return _IRFFT.along(x, n, axis, norm, workers, dim, plan)


def irfft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The inverse Fourier transform with a real result over two axes, as scipy.fft.irfft2."""
    return _IRFFT.over(x, s, axes, norm, workers, dim, plan, (-2, -1))


def irfftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The inverse Fourier transform with a real result over any axes, as scipy.fft.irfftn."""
    return _IRFFT.over(x, s, axes, norm, workers, dim, plan)


def hfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: int | None = None,
) -> Array:
    """The Fourier transform of Hermitian data along one axis, as scipy.fft.hfft."""
    return _HFFT.along(x, n, axis, norm, workers, dim, plan)


def hfft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The Fourier transform of Hermitian data over two axes, as scipy.fft.hfft2."""
    return _HFFT.over(x, s, axes, norm, workers, dim, plan, (-2, -1))


def hfftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The Fourier transform of Hermitian data over any axes, as scipy.fft.hfftn."""
    return _HFFT.over(x, s, axes, norm, workers, dim, plan)


def ihfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: int | None = None,
) -> Array:
    """The inverse Fourier transform with a Hermitian result along one axis, as scipy.fft.ihfft."""
    return _IHFFT.along(x, n, axis, norm, workers, dim, plan)


def ihfft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The inverse Fourier transform with a Hermitian result over two axes, as scipy.fft.ihfft2."""
    return _IHFFT.over(x, s, axes, norm, workers, dim, plan, (-2, -1))


def ihfftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    dim: Integers | None = None,
) -> Array:
    """The inverse Fourier transform with a Hermitian result over any axes, as scipy.fft.ihfftn."""
    return _IHFFT.over(x, s, axes, norm, workers, dim, plan)

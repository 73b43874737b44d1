"""scipy.fft's cosine and sine transforms."""

from .._arrays import Array
from .._problems import Integers
from ._function import Function, Norm


def _function(family: str, type: int, inverse: bool, norm: Norm, orthogonalize: bool | None) -> Function:
    if type not in (1, 2, 3, 4):
        raise ValueError(f"invalid {family.upper()} type {type!r}: it must be 1, 2, 3 or 4")
    if orthogonalize is None:
        orthogonalize = norm == "ortho"
    return Function(f"{family}{int(type)}", inverse, bool(orthogonalize))


def dct(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    dim: int | None = None,
) -> Array:
    """The cosine transform along one axis, as scipy.fft.dct."""
    return _function("dct", type, False, norm, orthogonalize).along(x, n, axis, norm, workers, dim)


def idct(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    dim: int | None = None,
) -> Array:
    """The inverse cosine transform along one axis, as scipy.fft.idct."""
    return _function("dct", type, True, norm, orthogonalize).along(x, n, axis, norm, workers, dim)


def dctn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    dim: Integers | None = None,
) -> Array:
    """The cosine transform over any axes, as scipy.fft.dctn."""
    return _function("dct", type, False, norm, orthogonalize).over(x, s, axes, norm, workers, dim)


def idctn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    dim: Integers | None = None,
) -> Array:
    """The inverse cosine transform over any axes, as scipy.fft.idctn."""
    return _function("dct", type, True, norm, orthogonalize).over(x, s, axes, norm, workers, dim)


def dst(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    dim: int | None = None,
) -> Array:
    """The sine transform along one axis, as scipy.fft.dst."""
    return _function("dst", type, False, norm, orthogonalize).along(x, n, axis, norm, workers, dim)


def idst(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    dim: int | None = None,
) -> Array:
    """The inverse sine transform along one axis, as scipy.fft.idst."""
    return _function("dst", type, True, norm, orthogonalize).along(x, n, axis, norm, workers, dim)


def dstn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    dim: Integers | None = None,
) -> Array:
    """The sine transform over any axes, as scipy.fft.dstn."""
    return _function("dst", type, False, norm, orthogonalize).over(x, s, axes, norm, workers, dim)


def idstn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    dim: Integers | None = None,
) -> Array:
    """The inverse sine transform over any axes, as scipy.fft.idstn."""
    return _function("dst", type, True, norm, orthogonalize).over(x, s, axes, norm, workers, dim)

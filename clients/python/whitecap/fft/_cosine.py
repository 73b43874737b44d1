"""scipy.fft's cosine and sine transforms."""

from .._arrays import Array
from .._problems import Integers
from ._transform import PARTNERS, Function, Norm


def _function(family: str, type: int, backward: bool, norm: Norm, orthogonalize: bool | None) -> Function:
    if type not in (1, 2, 3, 4):
        raise ValueError(f"invalid {family.upper()} type {type!r}: it must be 1, 2, 3 or 4")
    kind = f"{family}{int(type)}"
    if orthogonalize is None:
        orthogonalize = norm == "ortho"
    return Function(PARTNERS.get(kind, kind) if backward else kind, backward, orthogonalize=orthogonalize)


def dct(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The cosine transform along one axis, as scipy.fft.dct."""
    return _function("dct", type, False, norm, orthogonalize).along(x, n, axis, norm, workers)


def idct(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse cosine transform along one axis, as scipy.fft.idct."""
    return _function("dct", type, True, norm, orthogonalize).along(x, n, axis, norm, workers)


def dctn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The cosine transform over any axes, as scipy.fft.dctn."""
    return _function("dct", type, False, norm, orthogonalize).over(x, s, axes, norm, workers)


def idctn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse cosine transform over any axes, as scipy.fft.idctn."""
    return _function("dct", type, True, norm, orthogonalize).over(x, s, axes, norm, workers)


def dst(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The sine transform along one axis, as scipy.fft.dst."""
    return _function("dst", type, False, norm, orthogonalize).along(x, n, axis, norm, workers)


def idst(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse sine transform along one axis, as scipy.fft.idst."""
    return _function("dst", type, True, norm, orthogonalize).along(x, n, axis, norm, workers)


def dstn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The sine transform over any axes, as scipy.fft.dstn."""
    return _function("dst", type, False, norm, orthogonalize).over(x, s, axes, norm, workers)


def idstn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse sine transform over any axes, as scipy.fft.idstn."""
    return _function("dst", type, True, norm, orthogonalize).over(x, s, axes, norm, workers)

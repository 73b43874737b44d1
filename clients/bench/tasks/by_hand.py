"""The Navier-Stokes task as a careful CuPy user writes it: cuFFT, and one kernel between each two transforms."""

import importlib

import cupy
from programs import VOLUME, Array

_fft = importlib.import_module("cupyx.scipy.fft")

_MODE = """
const int half = n / 2 + 1, size = n * n * half, index = i, ix = index / (n * half), iy = index / half % n;
const float kx = 2 * ix < n ? ix : ix - n, ky = 2 * iy < n ? iy : iy - n, kz = index % half, cutoff = n / 3 - 0.5f;
const bool resolved = fabsf(kx) < cutoff && fabsf(ky) < cutoff && kz < cutoff;
const complex<float> zero(0, 0);
const complex<float> a = resolved ? u[index] : zero, b = resolved ? u[size + index] : zero,
                     c = resolved ? u[2 * size + index] : zero;
"""
_curl = cupy.ElementwiseKernel(
    "raw complex64 u, int32 n",
    "raw complex64 out",
    _MODE
    + """
    const float scale = 1.0f / n / n / n;
    const complex<float> turn(0, scale);
    out[index] = scale * a;
    out[size + index] = scale * b;
    out[2 * size + index] = scale * c;
    out[3 * size + index] = turn * (ky * c - kz * b);
    out[4 * size + index] = turn * (kz * a - kx * c);
    out[5 * size + index] = turn * (kx * b - ky * a);
    """,
    "curl",
)
_cross = cupy.ElementwiseKernel(
    "float32 a, float32 b, float32 c, float32 p, float32 q, float32 r",
    "float32 x, float32 y, float32 z",
    "x = b * r - c * q; y = c * p - a * r; z = a * q - b * p",
    "cross_product",
)
_project = cupy.ElementwiseKernel(
    "raw complex64 u, raw complex64 f, int32 n",
    "raw complex64 out",
    _MODE
    + """
    const complex<float> x = resolved ? f[index] : zero, y = resolved ? f[size + index] : zero,
                         z = resolved ? f[2 * size + index] : zero;
    const float k2 = kx * kx + ky * ky + kz * kz, damping = 1e-3f * k2;
    const complex<float> pressure = (kx * x + ky * y + kz * z) * (k2 == 0 ? 1 : 1 / k2);
    out[index] = x - kx * pressure - damping * a;
    out[size + index] = y - ky * pressure - damping * b;
    out[2 * size + index] = z - kz * pressure - damping * c;
    """,
    "project",
)


def navier_stokes(u_hat: Array) -> Array:
    """Its norms leave both transforms unscaled, and the inverse may overwrite its input, so CuPy adds no pass."""
    n, modes = u_hat.shape[1], u_hat[0].size
    spectra = _curl(u_hat, n, cupy.empty((6, *u_hat.shape[1:]), "complex64"), size=modes)
    fields = _fft.irfftn(spectra, (n, n, n), VOLUME, "forward", overwrite_x=True)
    product = cupy.empty((3, n, n, n), "float32")
    _cross(*fields, *product)
    return _project(u_hat, _fft.rfftn(product, axes=VOLUME), n, cupy.empty_like(u_hat), size=modes)

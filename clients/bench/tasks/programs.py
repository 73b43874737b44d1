"""The tasks, each written once as plain array code. `xp` is the namespace of Whitecap, JAX, PyTorch or NumPy."""

from typing import Any, TypeAlias

Array: TypeAlias = Any
VOLUME = (-3, -2, -1)


def wavenumbers(xp: Any, shape: tuple[int, ...], like: Array) -> list[Array]:
    """Those of rfftn's bins in a box of side 2 pi, as one vector for each axis, ready to broadcast."""
    vectors = []
    for axis, n in enumerate(shape[:-1], 1):
        k = xp.arange(n, dtype=xp.float32, like=like).reshape((n,) + (1,) * (len(shape) - axis))
        vectors.append(xp.where(k < n / 2, k, k - n))
    return [*vectors, xp.arange(shape[-1] // 2 + 1, dtype=xp.float32, like=like)]


def cross(xp: Any, a: Array, b: Array) -> Array:
    return xp.stack([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def navier_stokes(xp: Any, u_hat: Array) -> Array:
    """The right-hand side of incompressible flow in rotational form, dealiased by the 2/3 rule."""
    n, viscosity = u_hat.shape[1], 1e-3
    k = kx, ky, kz = wavenumbers(xp, (n, n, n), u_hat)
    k2, cutoff = kx**2 + ky**2 + kz**2, n // 3 - 0.5
    resolved = (abs(kx) < cutoff) & (abs(ky) < cutoff) & (kz < cutoff)
    u_hat = xp.where(resolved, u_hat, 0)
    velocity = xp.fft.irfftn(u_hat, (n, n, n), VOLUME)
    vorticity = xp.fft.irfftn(1j * cross(xp, k, u_hat), (n, n, n), VOLUME)
    force = xp.where(resolved, xp.fft.rfftn(cross(xp, velocity, vorticity), None, VOLUME), 0)
    pressure = (kx * force[0] + ky * force[1] + kz * force[2]) / xp.where(k2 == 0, 1, k2)
    return force - xp.stack([kx * pressure, ky * pressure, kz * pressure]) - viscosity * k2 * u_hat


def vorticity(xp: Any, w_hat: Array) -> Array:
    """A step of 2D flow: explicit advection, dealiased by the 2/3 rule, and Crank-Nicolson diffusion."""
    n, viscosity, dt = w_hat.shape[0], 1e-5, 1e-2
    kx, ky = wavenumbers(xp, (n, n), w_hat)
    k2, cutoff = kx**2 + ky**2, n // 3 - 0.5
    psi_hat = w_hat / xp.where(k2 == 0, 1, k2)
    u, v = xp.fft.irfft2(1j * ky * psi_hat), xp.fft.irfft2(-1j * kx * psi_hat)
    w_x, w_y = xp.fft.irfft2(1j * kx * w_hat), xp.fft.irfft2(1j * ky * w_hat)
    advection = xp.fft.rfft2(u * w_x + v * w_y) * ((abs(kx) < cutoff) & (ky < cutoff))
    decay = 0.5 * dt * viscosity * k2
    return ((1 - decay) * w_hat - dt * advection) / (1 + decay)


def poisson(xp: Any, density: Array) -> Array:
    """The periodic potential, with a mean of zero."""
    kx, ky, kz = wavenumbers(xp, density.shape, density)
    k2 = kx**2 + ky**2 + kz**2
    green = xp.where(k2 == 0, 0, -1 / xp.where(k2 == 0, 1, k2))
    return xp.fft.irfftn(green * xp.fft.rfftn(density), density.shape, VOLUME)


def ewald(xp: Any, charge: Array, influence: Array) -> tuple[Array, Array]:
    """The mesh's part of smooth particle-mesh Ewald: the potential, and the energy as a sum over the spectrum."""
    structure = xp.fft.rfftn(charge)
    kz = wavenumbers(xp, charge.shape, charge)[2]
    terms = influence * (structure.real**2 + structure.imag**2)
    unpaired = (kz == 0) | (kz > charge.shape[2] / 2 - 0.25)
    return xp.fft.irfftn(influence * structure, charge.shape, VOLUME), xp.where(unpaired, 0.5 * terms, terms).sum()


def ptychography(xp: Any, patches: Array, probe: Array, amplitude: Array) -> Array:
    """Gives each exit wave its measured amplitude in the far field, and updates the object's patches."""
    wave = probe * patches
    far = xp.fft.fft2(wave)
    return patches + probe.conj() * (xp.fft.ifft2(amplitude * far / (abs(far) + 1e-3)) - wave)


def split_step(xp: Any, psi: Array, propagator: Array) -> Array:
    """A symmetric step of the nonlinear Schrödinger equation."""
    psi = psi * xp.exp(0.05j * abs(psi) ** 2)
    psi = xp.fft.ifft2(propagator * xp.fft.fft2(psi))
    return psi * xp.exp(0.05j * abs(psi) ** 2)


def angular_spectrum(xp: Any, field: Array, transfer: Array) -> Array:
    """Propagates a field in a window of twice its width, so that nothing wraps round."""
    n = field.shape[-1]
    padded = xp.pad(field, ((0, 0), (n // 2, n // 2), (n // 2, n // 2)))
    return xp.fft.ifft2(transfer * xp.fft.fft2(padded))[:, n // 2 : n // 2 + n, n // 2 : n // 2 + n]


def long_convolution(xp: Any, v: Array, before: Array, after: Array, taps: Array, skip: Array) -> Array:
    """Hyena's operator: a gate, a causal convolution as long as the sequence, and another gate."""
    n = v.shape[-1]
    u = xp.astype(v, xp.float32) * xp.astype(before, xp.float32)
    y = xp.fft.irfft(xp.fft.rfft(u, 2 * n) * xp.fft.rfft(taps, 2 * n), 2 * n)[..., :n]
    return xp.astype((y + skip * u) * xp.astype(after, xp.float32), v.dtype)


def phase_correlation(xp: Any, a: Array, b: Array) -> Array:
    """For each pair of images, the surface whose peak is at their offset."""
    product = xp.fft.rfft2(a) * xp.fft.rfft2(b).conj()
    return xp.fft.irfft2(product / (abs(product) + 1e-6), a.shape[-2:])


def richardson_lucy(xp: Any, estimate: Array, image: Array, otf: Array) -> Array:
    """An iteration of deconvolution of a volume."""
    blurred = xp.fft.irfftn(otf * xp.fft.rfftn(estimate), image.shape, VOLUME)
    return estimate * xp.fft.irfftn(otf.conj() * xp.fft.rfftn(image / (blurred + 1e-6)), image.shape, VOLUME)


def welch(xp: Any, x: Array, window: Array) -> Array:
    """The mean power of segments that overlap by half, each less its own mean."""
    n = window.shape[0]
    segments = xp.frames(x, n, n // 2)
    spectra = xp.fft.rfft(window * (segments - segments.mean(axis=-1, keepdims=True)))
    return (spectra.real**2 + spectra.imag**2).mean(axis=-2)


def stft(xp: Any, x: Array, window: Array, *, hop: int) -> Array:
    """Centred frames, as in torch.stft."""
    n = window.shape[0]
    return xp.fft.rfft(window * xp.frames(xp.pad(x, ((0, 0), (n // 2, n // 2)), "reflect"), n, hop))


def istft(xp: Any, spectra: Array, window: Array, *, hop: int) -> Array:
    """Its inverse, as in torch.istft."""
    n = window.shape[0]
    signal = xp.overlap_add(window * xp.fft.irfft(spectra, n), hop)
    envelope = xp.overlap_add(xp.broadcast_to(window**2, (spectra.shape[-2], n)), hop)
    return signal[:, n // 2 : -(n // 2)] / envelope[n // 2 : -(n // 2)]


def lowest_modes(xp: Any, x: Array, *, modes: int) -> Array:
    """What a Fourier neural operator's layer keeps of its input."""
    spectrum = xp.fft.rfft2(x)
    return xp.concatenate([spectrum[..., :modes, :modes], spectrum[..., -modes:, :modes]], -2)


def from_modes(xp: Any, kept: Array, *, n: int) -> Array:
    """The way back: all other modes are zero."""
    modes = kept.shape[-1]
    positive = xp.pad(kept[..., :modes, :], ((0, 0), (0, 0), (0, n - 2 * modes), (0, 0)))
    return xp.fft.irfft2(xp.concatenate([positive, kept[..., modes:, :]], -2), (n, n))

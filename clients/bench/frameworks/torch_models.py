"""Whole steps in PyTorch. Each function gives one step, with Whitecap's transforms or with PyTorch's own."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
import whitecap

Tensor: TypeAlias = Any
Step: TypeAlias = Callable[[], Tensor]
Wrapper: TypeAlias = Callable[[Any], Any]
"""torch.compile, or what leaves a function as it is."""

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def _weights(*shape: int, fan_in: int) -> Tensor:
    return (torch.randn(shape, device=DEVICE) / math.sqrt(fan_in)).requires_grad_()


def _training(loss: Step, parameters: list[Tensor]) -> Step:
    optimizer = torch.optim.Adam(parameters, lr=1e-5, fused=True)

    def step() -> Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        optimizer.step()
        return value.detach()

    return step


def _mix_channels(weights: Tensor, x: Tensor) -> Tensor:
    return torch.bmm(weights.to(x.dtype).expand(len(x), -1, -1), x.flatten(2)).unflatten(2, x.shape[2:])


def _lowest_modes(x: Tensor, m: int) -> Tensor:
    z = torch.fft.rfft2(x)
    return torch.cat([z[..., :m, :m], z[..., -m:, :m]], -2)


def _from_modes(z: Tensor, n: int) -> Tensor:
    m = z.shape[-1]
    between = torch.zeros_like(z[..., :1, :]).expand(*z.shape[:-2], n - 2 * m, m)
    return torch.fft.irfft2(torch.cat([z[..., :m, :], between, z[..., m:, :]], -2), s=(n, n))


def fourier_operator(ours: bool, wrap: Wrapper, batch: int, channels: int, n: int, modes: int) -> Step:
    """Training of four Fourier layers between a lifting and a projection (Li and others, 2021)."""
    down, up = (whitecap.fuse(f) if ours else f for f in (_lowest_modes, _from_modes))
    source, target = torch.randn(batch, 3, n, n, device=DEVICE), torch.randn(batch, 1, n, n, device=DEVICE)
    lifting, projection = _weights(channels, 3, fan_in=3), _weights(1, channels, fan_in=channels)
    spectral = [_weights(channels, channels, 2 * modes, modes, 2, fan_in=channels) for _ in range(4)]
    for mixing in spectral:  # cuFFT's irfft2 is undefined unless the first column is Hermitian. So it starts as 0.
        mixing.data[..., 0, :] = 0
    local = [_weights(channels, channels, fan_in=channels) for _ in range(4)]

    def loss() -> Tensor:
        x = _mix_channels(lifting, source)
        for mixing, weights in zip(spectral, local, strict=True):
            z = torch.einsum("bixy,ioxy->boxy", down(x, modes), torch.view_as_complex(mixing))
            x = torch.nn.functional.gelu(up(z, n) + _mix_channels(weights, x))
        return torch.nn.functional.mse_loss(_mix_channels(projection, x), target)

    return _training(wrap(loss), [lifting, projection, *spectral, *local])


def _long_convolution(u: Tensor, taps: Tensor) -> Tensor:
    n = u.shape[-1]
    return torch.fft.irfft(torch.fft.rfft(u.float(), n=2 * n) * torch.fft.rfft(taps, n=2 * n))[..., :n].to(u.dtype)


def hyena(ours: bool, wrap: Wrapper, batch: int, channels: int, length: int) -> Step:
    """Training of a block of order 2 in bf16 (Poli and others, 2023), whose long filter is a parameter."""
    convolve = whitecap.fuse(_long_convolution) if ours else _long_convolution
    source = torch.randn(batch, channels, length, device=DEVICE, dtype=torch.bfloat16)
    inward, outward = _weights(3 * channels, channels, fan_in=channels), _weights(channels, channels, fan_in=channels)
    short, taps = _weights(3, 3 * channels, 1, fan_in=3), _weights(channels, length, fan_in=length)

    def loss() -> Tensor:
        x = torch.nn.functional.pad(_mix_channels(inward, source), (2, 0))
        a, b, c = (short[k].to(x.dtype) * x[..., k : k + length] for k in range(3))
        before, after, values = (a + b + c).chunk(3, 1)
        return _mix_channels(outward, after * convolve(before * values, taps)).float().square().mean()

    return _training(wrap(loss), [inward, outward, short, taps])


def _power(clips: Tensor, window: Tensor) -> Tensor:
    spectra = torch.stft(clips, 400, 160, window=window, return_complex=True).mT
    return spectra.real**2 + spectra.imag**2


def log_mel(ours: bool, wrap: Wrapper, count: int, seconds: int) -> Step:
    """80 bands of 16 kHz speech, from frames of 25 ms that are 10 ms apart."""
    power = whitecap.fuse(_power) if ours else _power
    clips, window = torch.randn(count, 16000 * seconds, device=DEVICE), torch.hann_window(400, device=DEVICE)
    mels = torch.log1p(torch.linspace(0, 8000, 201, device=DEVICE) / 700)[:, None]
    bands = (1 - abs(mels * 81 / mels[-1] - torch.arange(1, 81, device=DEVICE))).clamp(min=0)
    return wrap(lambda: (power(clips, window) @ bands).clamp(min=1e-10).log10())  # type: ignore[no-any-return]

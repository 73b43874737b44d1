"""Programs written for one array package, with no thought of Whitecap: fused, each gives what it gave before."""

import importlib
import math

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from numpy.fft import fftfreq
from scipy.fft import dctn, idctn
from support import assert_close, noise
from whitecap import fuse


def array_programs(xp):
    """What NumPy, CuPy and jax.numpy all run."""

    def changed(x, index, values):
        if hasattr(x, "at") and xp.__name__ == "jax.numpy":
            return x.at[index].set(values)
        x[index] = values
        return x

    def poisson(x):
        kx, ky = xp.meshgrid(xp.fft.fftfreq(6), xp.fft.rfftfreq(8), indexing="ij")
        k2 = changed((2 * xp.pi) ** 2 * (kx**2 + ky**2), (0, 0), 1)
        return xp.fft.irfft2(changed(-xp.fft.rfft2(x) / k2, (0, 0), 0), s=x.shape)

    def hilbert(x):
        n = x.shape[-1]
        h = changed(changed(xp.zeros(n), slice(1, n // 2), 2), slice(None, None, n // 2), 1)
        return xp.angle(xp.fft.ifft(xp.fft.fft(x) * h))

    def fresnel(x):
        y, k = xp.linspace(-1, 1, 6)[:, None], xp.arange(8)
        wave = xp.asarray(x) * xp.exp(1j * xp.pi * y**2) * (-1) ** (k % 2) / xp.sqrt(2)
        return xp.abs(xp.fft.fftshift(xp.fft.fft2(wave * xp.hanning(8), norm="ortho"))) ** 2

    def upsampling(x):
        z = changed(xp.zeros((12, 5), dtype=x.dtype) + 0j, slice(-1, 0, -2), xp.fft.rfft(x))
        return xp.pad(xp.fft.irfft(z), 1, constant_values=3) + xp.tile(xp.repeat(x[0, :5], 2), (14, 1))

    def projection(x):
        u, k = xp.fft.fft(x.reshape(3, 2, 8)), xp.array([[1.0], [2.0], [-0.5]]) * xp.arange(1, 9)
        along = xp.einsum("i...,i...->...", k[:, None], u) / xp.linalg.norm(k, axis=0) ** 2
        return xp.round(xp.fft.ifft(u - xp.einsum("ik,jk->ijk", k, along)).real, 2)

    return [poisson, hilbert, fresnel, upsampling, projection]


@pytest.mark.parametrize("number", range(5))
def test_programs_of_numpy_cupy_and_jax(package, number):
    if package.name.startswith("torch"):
        pytest.skip("PyTorch has its own programs")
    xp = importlib.import_module("jax.numpy") if package.name == "jax" else package.module
    x = noise((6, 8))
    assert_close(package.get(fuse(array_programs(xp)[number])(package.put(x))), array_programs(np)[number](x), 64)


def test_jaxs_programs_keep_to_32_bits_and_have_gradients(jax):
    jnp = jax.numpy

    def damped(x, rate):
        k = jnp.arange(x.shape[-1] // 2 + 1)
        y = jnp.fft.irfft(jnp.fft.rfft(x) * jnp.exp(-rate * k**2) / jnp.sqrt(2.0))
        assert y.dtype == "float32"
        return jax.nn.gelu(y).at[:, ::3].add(x[:, :1]).at[1].multiply(2).sum()

    with jax.enable_x64(False):
        ours, theirs = (jax.jit(jax.grad(f))(noise((2, 8), "float32"), 0.1) for f in (fuse(damped), damped))
    assert_close(np.asarray(ours), np.asarray(theirs), 16)


def test_scipys_functions_and_imported_names():
    def smooth(x):
        y = idctn(dctn(x, norm="ortho") * np.exp(-(fftfreq(8) ** 2)), norm="ortho")
        y[y < 0] = 0
        y[1:-1, 2] += 1
        z = scipy.fft.rfft(y, scipy.fft.next_fast_len(int(np.prod([3, 3]))), workers=2)
        return scipy.signal.fftconvolve(abs(z), x[:2, :2], mode="same") * x.__array_namespace__().ones(1)

    assert_close(fuse(smooth)(x := noise((6, 8))), smooth(x), 16)


def pytorch_programs(torch):
    functional = torch.nn.functional

    def fourier_layer(x, weights):
        z = torch.fft.rfft2(x)
        out = torch.zeros(x.size(0), 2, x.size(-2), x.size(-1) // 2 + 1, dtype=torch.cfloat, device=x.device)
        mixing = torch.view_as_complex(weights[:48].view(3, 2, 2, 2, 2))
        out[:, :, :2, :2] = torch.einsum("bixy,ioxy->boxy", z[:, :, :2, :2], mixing)
        out[:, :, -2:, :2] = torch.einsum("bixy,ioxy->boxy", z[:, :, -2:, :2], mixing.conj())
        return functional.gelu(torch.fft.irfft2(out, s=(x.size(-2), x.size(-1))), approximate="tanh")

    def long_convolution(x, weights):
        u = x.flatten(2).transpose(0, 1).contiguous()
        n = u.shape[-1]
        taps = torch.fft.rfft(weights[:n] * torch.exp(-torch.arange(n, device=u.device) / 8), n=2 * n) / (2 * n)
        y = torch.fft.irfft(torch.fft.rfft(u.to(dtype=weights.dtype), n=2 * n) * taps, norm="forward")[..., :n]
        a, b = (y + u * weights[:3].unsqueeze(-1).unsqueeze(-1)).chunk(2, dim=-1)
        return (functional.silu(a) * b.sigmoid()).type_as(x).permute(2, 0, 1)

    def spectral_loss(x, weights):
        window = torch.hann_window(8, device=x.device)
        size = torch.stft(x.view(2, -1), 8, 4, window=window, return_complex=True).abs().clamp(min=1e-2).log()
        size = (size - size.mean(dim=(1, 2), keepdim=True)) / size.std(-1, keepdim=True)
        size = torch.max(size, size.max() - 3) - size.amin(dim=(0, 1)) + size.max(0)[0].softmax(-1)
        return (size[0].transpose(0, 1) * weights[:5]).var(0) + torch.linalg.vector_norm(size) + x.norm()

    def phases(x, weights):
        k = torch.fft.fftfreq(x.size(-1), d=0.5, device=x.device)
        z = torch.fft.ifft(torch.fft.fft(x) * torch.polar(torch.ones_like(k), 2 * math.pi * k * weights[0]))
        y = functional.pad(torch.view_as_real(z).unbind(-1)[0], (2, -1, 0, 1), value=1.0).flip(-1).squeeze(1)
        assert y.dtype is torch.float32 and y.dim() == 4 and not y.is_complex()
        return functional.relu(y.unfold(-1, 3, 2)).repeat(2, 1, 1, 1, 1) * torch.linspace(0, 1, 3, device=y.device)

    return [fourier_layer, long_convolution, spectral_loss, phases]


@pytest.mark.parametrize("number", range(4))
def test_programs_of_pytorch(tensors, number):
    torch = tensors.module
    function = pytorch_programs(torch)[number]
    inputs = [tensors.put(noise(shape, "float32")).requires_grad_() for shape in ((2, 3, 6, 8), 48)]
    results = [(y := f(*inputs), torch.autograd.grad(y.square().sum(), inputs)) for f in (fuse(function), function)]
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-3)


@pytest.mark.filterwarnings("ignore:Implicit dimension")
def test_pytorchs_arguments_keep_their_meanings(tensors):
    torch, x = tensors.module, tensors.put(noise((2, 3, 4), "float32"))

    def function(x):
        reduced = x.sum(()), x.mean(dim=[]), x.amax(()), x.var(dim=()), torch.norm(x), torch.norm(x, dim=1)
        typed = x.to(float), x.masked_fill(x > 0, x.double().sum()), x.softmax(1, torch.float64)
        return *reduced, *typed, torch.nn.functional.softmax(x), x.narrow(1, -2, 2)

    torch.testing.assert_close(fuse(function)(x), function(x))
    with pytest.raises(TypeError, match="DoubleTensor"):
        fuse(lambda x: x.type("torch.DoubleTensor"))(x)


def test_pytorchs_layers_follow_their_parameters_and_their_mode(tensors):
    torch, x = tensors.module, tensors.put(noise((3, 8)))
    layers = torch.nn.Sequential(torch.nn.LayerNorm(8), torch.nn.SiLU(inplace=True), torch.nn.Dropout()).to(x).eval()
    fused = fuse(layers)
    for _ in range(2):
        torch.testing.assert_close(fused(x), layers(x))
        layers[0].bias = torch.nn.Parameter(x[0])
    layers.train()
    with pytest.raises(TypeError, match="dropout"):
        fused(x)

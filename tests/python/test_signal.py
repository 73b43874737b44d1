"""whitecap.signal against PyTorch and SciPy."""

import functools
import warnings

import numpy as np
import pytest
import scipy.signal
import whitecap
from support import assert_close, noise
from whitecap import signal

FRAMINGS = [
    {"n_fft": 16},
    {"n_fft": 20, "hop_length": 7, "window": 20, "normalized": True},
    {"n_fft": 15, "hop_length": 4, "win_length": 10, "window": 10, "onesided": False},
    {"n_fft": 16, "hop_length": 5, "win_length": 11},
    {"n_fft": 9, "hop_length": 9, "window": 9, "center": False},
]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def with_window(options, put, dtype="float64"):
    return options | {"window": put(2 + np.tanh(noise(options["window"], dtype)))} if "window" in options else options


def by_torch(name, x, options, **more):
    torch = pytest.importorskip("torch")
    options = {key: torch.from_numpy(y) if isinstance(y, np.ndarray) else y for key, y in options.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of a missing window, of real pairs, and of a length that needs padding.
        return getattr(torch, name)(torch.from_numpy(x), **options, **more).numpy()


@pytest.mark.parametrize("options", FRAMINGS)
def test_stft_and_its_inverse_are_pytorchs(package, options):
    x, host, placed = noise((3, 100)), with_window(options, np.asarray), with_window(options, package.put)
    expected = by_torch("stft", x, host, return_complex=True)
    assert_close(package.get(signal.stft(package.put(x), **placed)), expected)
    spectra = noise(expected.shape, "complex128")
    assert_close(package.get(signal.istft(package.put(spectra), **placed)), by_torch("istft", spectra, host))


@pytest.mark.parametrize("pad_mode", ["constant", "reflect", "replicate", "circular"])
@pytest.mark.parametrize(("dtype", "return_complex"), [("float32", True), ("float32", False), ("complex64", True)])
def test_stft_pads_and_lays_out_as_pytorch(pad_mode, dtype, return_complex):
    x = noise(50, dtype)
    options = with_window(FRAMINGS[1], np.asarray, dtype) | {"pad_mode": pad_mode, "return_complex": return_complex}
    result, expected = signal.stft(x, **options), by_torch("stft", x, options)
    assert_close(result, expected)
    assert result.strides == expected.strides


@pytest.mark.parametrize("length", [None, 30, 200])
@pytest.mark.parametrize("window", ["float32", "complex64"])
def test_istft_gives_a_complex_signal_of_any_length(length, window):
    x = noise((20, 9), "complex64")
    options = with_window(FRAMINGS[1], np.asarray, window) | {"length": length, "return_complex": True}
    assert_close(signal.istft(x, **options), by_torch("istft", x, options))


def test_a_traced_istft_undoes_stft_wherever_a_window_reaches():
    @whitecap.fuse
    def there_and_back(x, window):
        return signal.istft(signal.stft(x, 16, window=window, center=False), 16, window=window, center=False)

    back = there_and_back(x := noise((2, 3, 64)), scipy.signal.get_window("hann", 16))
    assert_close(back[..., 1:], x[..., 1:], 32)
    assert not back[..., 0].any()


def test_istft_refuses_the_windows_that_pytorch_does(mutable):
    generator, refusals = np.random.default_rng(1), 0
    for _ in range(60):
        width, hop, frames = generator.integers((5, 1, 2), (9, 6, 14)).tolist()
        options = {"n_fft": 8, "hop_length": hop, "win_length": width, "center": generator.random() < 0.7}
        options["length"] = int(generator.integers(1, 60)) if generator.random() < 0.5 else None
        x, window = noise((5, frames), "complex128"), 1.0 * (generator.random(width) < 0.7)
        try:
            by_torch("istft", x, options | {"window": window})
        except RuntimeError:
            refusals += 1
            with pytest.raises(ValueError, match="no window covers sample"):
                signal.istft(x, window=mutable.put(window), **options)
        else:
            signal.istft(x, window=window, **options)
    assert 10 < refusals < 50


def test_lengths_may_be_numpys_integers():
    x, n = noise(64), np.int64(16)
    assert_close(signal.istft(signal.stft(x, n, n // 2), n, n // 2, length=4 * n), x)
    assert_close(signal.welch(x, n, nperseg=n, axis=n - 16)[1], scipy.signal.welch(x, 16, nperseg=16)[1], 16)


def test_stft_of_16_bits_rounds_no_product():
    x, window = noise(64, "float16"), noise(16, "float16")
    assert_close(signal.stft(x, 16, window=window), signal.stft(x.astype("f"), 16, window=window.astype("f")))


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("float64", {}),
        ("float32", {"fs": 8000, "nperseg": 50, "noverlap": 7, "nfft": 75, "window": "hamming"}),
        ("float64", {"fs": 0.5, "nperseg": 33, "detrend": "linear", "scaling": "spectrum", "window": "blackman"}),
        ("float64", {"nperseg": 4, "axis": 0, "detrend": False, "window": "blackmanharris"}),
        ("float64", {"nperseg": 20, "noverlap": 0, "return_onesided": False, "window": ("kaiser", 5)}),
        ("complex64", {"return_onesided": False, "window": np.bartlett(24)}),
        ("int16", {"nperseg": 64, "window": "boxcar", "detrend": False}),
        ("float32", {"nperseg": 100, "average": "median"}),
        ("float64", {"nperseg": 2, "axis": 0, "noverlap": 1, "average": "median", "window": "boxcar"}),
        ("float64", {"nperseg": 200, "detrend": lambda x: x - x[..., :1]}),
        ("float64", {"nperseg": 3, "axis": 0, "detrend": lambda x: x / 2, "average": "median"}),
        ("int32", {"nperseg": 1, "detrend": False}),
    ],
)
def test_welch_is_scipys(package, dtype, options):
    x = (100 + 300 * noise((5, 600), np.result_type(dtype, "float32"))).astype(dtype)
    frequencies, power = map(package.get, signal.welch(package.put(x), **options))
    expected = scipy.signal.welch(x, **options)
    assert_close(frequencies, expected[0])
    assert_close(power, expected[1], 16)


def test_welch_conjugates_a_complex_window():
    """Not compared with SciPy, whose older versions did not."""
    tone = np.exp(2j * np.pi * 3 * np.arange(16) / 16)
    _, power = signal.welch(np.ones(64), window=tone, detrend=False, return_onesided=False)
    assert np.allclose(power, 16 * (np.arange(16) == 13))


def test_welch_shortens_a_segment_to_the_signal():
    x = noise(40)
    with pytest.warns(UserWarning, match="40"):
        assert_close(signal.welch(x.tolist())[1], scipy.signal.welch(x, nperseg=40)[1], 16)


SHAPES = [((30,), (7,)), ((6,), (11,)), ((9, 12), (4, 5)), ((1, 12), (3, 4)), ((5, 6, 7), (5, 1, 2)), ((4,), (1,))]


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(("first", "second"), SHAPES)
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_convolution_and_correlation_are_scipys(mode, first, second, dtype):
    x, h = noise(first), noise(second, dtype, seed=2)
    assert_close(signal.fftconvolve(x, h, mode), scipy.signal.fftconvolve(x, h, mode))
    if (mode, first) != ("valid", (1, 12)):  # SciPy's fftconvolve takes this, and its correlate does not.
        assert_close(signal.correlate(x, h, mode), scipy.signal.correlate(x, h, mode, "direct"))


@pytest.mark.parametrize("m", [3, 20, 45])
def test_a_causal_convolution_is_a_filter(package, m):
    x, h = noise((2, 3, 20)), noise((1, 3, m), seed=2)
    expected = np.stack([scipy.signal.lfilter(h[0, channel], 1, x[:, channel]) for channel in range(3)], 1)
    assert_close(package.get(signal.fftconvolve(package.put(x), package.put(h), "causal", -1)), expected)
    assert_close(package.get(signal.correlate(package.put(x), h[..., ::-1], "causal", axes=-1)), expected)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_the_circular_mode_wraps_round(dtype):
    x, h = noise((6, 11), dtype), noise((3, 11), dtype, seed=2)
    shifts = list(np.ndindex(h.shape))
    assert_close(signal.fftconvolve(x, h, "circular"), sum(h[j] * np.roll(x, j, (0, 1)) for j in shifts))
    expected = sum(h[j].conj() * np.roll(x, np.negative(j), (0, 1)) for j in shifts)
    assert_close(signal.correlate(x, h, "circular"), expected)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("first", "second", "axis"), [((2, 17001), (1, 33), 1), ((17000, 2), (200, 2), 0), ((2,), (16500,), 0)]
)
def test_a_long_signal_is_filtered_in_blocks(mode, first, second, axis):
    x, h = noise(first, "float32"), noise(second, "float32", seed=2)
    assert_close(signal.fftconvolve(x, h, mode, axis), scipy.signal.fftconvolve(x, h, mode, axis), 16)


def everything(x, window):
    """A function of one real signal and one window that goes through all five."""
    spectra = signal.stft(signal.fftconvolve(x, window, "causal"), 8, 2, window=window)
    y = signal.istft(spectra * abs(spectra), 8, 2, window=window)
    return signal.welch(signal.correlate(y, window, "same"), 2.0, nperseg=8)[1]


@functools.cache
def everything_expected():
    """The operands, the result, and the gradient of its sum by central differences."""
    x, window = noise(24), 2 + np.tanh(noise(8))
    steps = 1e-5 * np.eye(len(x))
    gradient = np.array([(everything(x + d, window) - everything(x - d, window)).sum() / 2e-5 for d in steps])
    return x, window, everything(x, window), gradient


def test_they_are_part_of_a_fused_function():
    x, window, expected, _ = everything_expected()
    assert_close(whitecap.fuse(everything)(x, window), expected, 64)


def test_a_spectrogram_is_one_pass():
    power = whitecap.fuse(lambda x, window: abs(signal.stft(x, 512, window=window).mT) ** 2)
    x, window = np.empty((64, 16000), "float32"), np.empty(512, "float32")
    assert power.explain(x, window, target="sm_90").endswith("1 pass, 0 bytes of workspace\n")


@pytest.mark.parametrize("compiled", [False, True])
def test_pytorch_compiles_and_differentiates_them(tensors, compiled):
    x, window, expected, gradient = everything_expected()
    function = tensors.module.compile(everything, fullgraph=True, backend="aot_eager") if compiled else everything
    x = tensors.put(x).requires_grad_()
    result = function(x, tensors.put(window))
    result.sum().backward()
    assert_close(tensors.get(result), expected, 64)
    np.testing.assert_allclose(tensors.get(x.grad), gradient, rtol=1e-6)
    assert not signal.welch(x, nperseg=8)[0].requires_grad


def test_pytorch_maps_and_exports_them(tensors):
    torch, (x, window, expected, _) = tensors.module, everything_expected()

    class Model(torch.nn.Module):
        def forward(self, x, window):
            return everything(x, window)

    rows, window = tensors.put([x[::-1], x]), tensors.put(window)
    assert_close(tensors.get(torch.vmap(everything, (0, None))(rows, window)[1]), expected, 64)
    assert_close(tensors.get(torch.export.export(Model(), (rows[0], window)).module()(rows[1], window)), expected, 64)


def test_jax_compiles_and_differentiates_them(jax):
    x, window, expected, gradient = everything_expected()
    assert_close(np.asarray(jax.jit(everything)(x, window)), expected, 64)
    assert_close(np.asarray(jax.vmap(everything, (0, None))(np.stack([x[::-1], x]), window)[1]), expected, 64)
    np.testing.assert_allclose(jax.jit(jax.grad(lambda x, w: everything(x, w).sum()))(x, window), gradient, rtol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, z: signal.stft(x, 0), "n_fft must be positive, not 0"),
        (lambda x, z: signal.stft(x, 8, 0), "hop_length must be positive"),
        (lambda x, z: signal.stft(x, 8, win_length=9), "win_length 9"),
        (lambda x, z: signal.stft(x, 8, window=x), r"\(8,\).*\(20,\)"),
        (lambda x, z: signal.stft(x, 32, center=False), "32 is more than the signal's 20"),
        (lambda x, z: signal.stft(x, 64), "width 32"),
        (lambda x, z: signal.stft(x, 8, pad_mode="mirror"), "'mirror'"),
        (lambda x, z: signal.stft(z, 4, onesided=True), "onesided"),
        (lambda x, z: signal.istft(z.real, 8), "must be complex"),
        (lambda x, z: signal.istft(z, 16), "needs 9 bins, not 5"),
        (lambda x, z: signal.istft(z, 8, 9), "gaps"),
        (lambda x, z: signal.istft(z, 8, return_complex=True), "no complex result"),
        (lambda x, z: signal.welch(x, nperseg=8, noverlap=8), "noverlap 8"),
        (lambda x, z: signal.welch(x, nperseg=8, nfft=4), "nfft 4"),
        (lambda x, z: signal.welch(x, window=x, nperseg=8), r"\(20,\)"),
        (lambda x, z: signal.welch(x, window=z[0]), "return_onesided=False"),
        (lambda x, z: signal.welch(x, average="mode"), "'mode'"),
        (lambda x, z: signal.welch(x, detrend="cubic"), "'cubic'"),
        (lambda x, z: signal.welch(x, scaling="power"), "'power'"),
        (lambda x, z: signal.welch(x, axis=1), "axis 1"),
        (lambda x, z: signal.fftconvolve(x, x, "wrap"), "'wrap'"),
        (lambda x, z: signal.fftconvolve(x[:5], x, "circular"), "must fit"),
        (lambda x, z: signal.fftconvolve(x, z), "dimensionality"),
        (lambda x, z: signal.fftconvolve(z, z.T, "valid"), "at least as large"),
        (lambda x, z: signal.fftconvolve(z, z.T, axes=0), "incompatible"),
        (lambda x, z: signal.fftconvolve(z, z, axes=()), "empty"),
        (lambda x, z: signal.correlate(x, x, method="slow"), "'slow'"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(noise(20), noise((5, 6), "complex128"))

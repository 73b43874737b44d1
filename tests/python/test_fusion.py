"""Convolutions, random fields and explicit plans, against SciPy and the fields' stated normalisation."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import whitecap
from support import assert_close, noise


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("first", "second", "axes"),
    [
        ((100,), (7,), None),
        ((4,), (9,), None),
        ((9, 12), (4, 3), None),
        ((3, 20), (1, 6), -1),
        ((1, 20), (4, 6), 1),
        ((1, 20), (4, 6), None),
        ((8, 2, 5), (3, 2, 5), (2, 0)),
        ((5, 1), (1, 4), None),
        ((), (), None),
    ],
)
def test_convolution_is_scipys(package, mode, first, second, axes):
    x, h = noise(first), noise(second, seed=2)
    result = whitecap.fftconvolve(package.put(x), package.put(h), mode, axes)
    if axes == 1:  # SciPy's "same" would crop the broadcast axis too.
        x = np.broadcast_to(x, (len(h), x.shape[1]))
    assert_close(package.get(result), np.asarray(scipy.signal.fftconvolve(x, h, mode, axes)))


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [("float32", "float32", "float32"), ("float32", "complex64", "complex64"), ("complex64", "int16", "complex128")],
)
def test_convolution_promotes_and_brings_a_host_filter_along(package, first, second, result):
    x, h = noise(30, first), (9 * noise(5, seed=2)).astype(second)
    expected = np.convolve(x.astype(result), h)
    assert_close(package.get(whitecap.fftconvolve(package.put(x), h)), expected)
    assert_close(package.get(whitecap.fftconvolve(h, package.put(x))), expected)


def test_same_crops_only_the_convolved_axes():
    assert_close(whitecap.fftconvolve([[1.0, 2]], [[1.0], [10]], "same", axes=1), np.array([[1.0, 2], [10, 20]]))


def test_convolution_of_views_and_of_nothing():
    x = noise((6, 8))
    assert_close(whitecap.fftconvolve(x.T, x[::-2, ::3]), scipy.signal.fftconvolve(x.T, x[::-2, ::3]))
    assert whitecap.fftconvolve([], [1, 2]).shape == (0,)


def wavenumbers(shape, box):
    axes = [2 * np.pi * np.fft.fftfreq(n, side / n) for n, side in zip(shape, box, strict=True)]
    return np.sqrt(sum(k**2 for k in np.meshgrid(*axes, indexing="ij")))


@pytest.mark.parametrize(("shape", "box"), [((4096,), (3,)), ((96, 81), (2, 5)), ((20, 24, 18), (7, 7, 7))])
def test_a_field_has_its_stated_spectrum(package, shape, box):
    field = package.get(whitecap.random_field(shape, lambda k: 5 / k**3, seed=1, box=box, like=package.like))
    k, modes = wavenumbers(shape, box).ravel(), scipy.fft.fftn(field, norm="forward").ravel()
    assert abs(modes[0]) < 1e-14 * field.std()
    ratios = abs(modes[1:]) ** 2 * np.prod(box) / (5 / k[1:] ** 3)
    assert ratios.min() > 1e-12  # The longest and the shortest waves are inside the table.
    for part in np.array_split(ratios[np.argsort(k[1:])], 2):
        assert part.mean() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("shape", "box", "power"),
    [
        ((65536,), (65536,), lambda k: 1.0 * (abs(k - 0.95874) < 4.3e-4)),
        ((96, 81), (2, 5**0.5), lambda k: np.exp(-(((k - 70) / 0.05) ** 2))),
        ((20, 24, 18), (7, 7, 7), lambda k: 2 + np.sin(300 * k)),
        ((256,), (1,), lambda k: k**-3),
    ],
)
def test_each_mode_has_the_functions_value_at_its_own_wavenumber(shape, box, power, dtype):
    white = scipy.fft.fftn(whitecap.random_field(shape, lambda k: 1, seed=1, box=box))
    k = wavenumbers(shape, box)
    expected = scipy.fft.ifftn(white * np.sqrt(power(np.where(k > 0, k, 1)))).real.astype(dtype)
    assert expected.any()
    # The functions themselves magnify the rounding of k in f64.
    epsilons = 16 if dtype == "float32" else 1e5
    assert_close(whitecap.random_field(shape, power, seed=1, box=box, dtype=dtype), expected, epsilons)


def test_a_table_must_cover_a_mode():
    assert whitecap.random_field((4, 4), ([2.2, 2.3], [1, 1]), seed=1).any()  # Only the diagonal's.
    for k in ([100, 200], [1.7, 1.8], [0, 1e-3]):
        with pytest.raises(ValueError, match=r"covers no mode of the grid, whose k run from 1\.5708 to 4\.44288"):
            whitecap.random_field((4, 4), (k, [1, 1]))


def test_a_field_depends_on_its_seed_and_spectrum_alone(package):
    def field(power, seed=3, like=package.like):
        return whitecap.random_field((16, 12), power, seed=seed, dtype="float32", like=like)

    table = ([0, 10], [1, 21])
    expected = field(table, like=None)
    assert_close(package.get(field(table)), expected)
    assert_close(package.get(field(lambda k: 1 + 2 * k)), expected)
    assert_close(package.get(field(lambda k: 4 + 8 * k)), 2 * expected)
    assert not np.allclose(package.get(field(table, seed=4)), expected)
    assert not np.allclose(package.get(field(table, seed=None)), package.get(field(table, seed=None)))


def test_a_field_of_one_or_two_points():
    assert whitecap.random_field(1, lambda k: 1).tolist() == [0]
    first, second = whitecap.random_field((1, 2), lambda k: 1, seed=1)[0]
    assert first == -second != 0


def test_hooks_see_samples_indices_and_data(package):
    x = (1000 * noise((3, 20))).astype("int16")
    window, gains = noise(40, "float32", seed=2)[::2], np.array([1, 2, 3], "int32")
    plan = whitecap.Plan(
        package.put(x),
        "r2c",
        s=32,
        axes=1,
        load_hook="const float* window = data; re *= window[index[0]];",
        store_hook="const int* gains = data; re = gains[index[1]] * (re * re + im * im);",
        output_lengths=10,
        real_output=True,
    )
    result = plan(package.put(x), scale=0.5, load_data=window, store_data=package.put(gains))
    expected = gains[:, None] * abs(0.5 * np.fft.rfft(x * window.astype(float), 32)[:, :10]) ** 2
    assert_close(package.get(result), expected.astype("float32"))


@pytest.mark.parametrize("hook", ["const float* w = data; re *= w[index[0]];", "re *= data[index[0]];"])
def test_a_hooks_data_is_read_in_the_right_type(package, hook):
    x, window = noise((2, 16), "float32"), np.hanning(16).astype("float16")
    plan = whitecap.Plan(package.put(x), "r2c", axes=1, load_hook=hook)
    for data in (window, window.tolist(), package.put(window.astype("float64"))):
        assert_close(package.get(plan(package.put(x), load_data=data)), scipy.fft.rfft(x * window))


def test_a_hook_cannot_read_integers_as_floats():
    x = noise(8, "float32")
    plan = whitecap.Plan(x, "r2c", load_hook="re *= ((const float*)data)[index[0]];")
    with pytest.raises(TypeError, match=r"(?s)load_data holds int64.*float"):
        plan(x, load_data=[1] * 8)


def test_jax_cannot_narrow_a_hooks_data(jax):
    with jax.enable_x64(False):
        x = jax.numpy.ones(8)
        plan = whitecap.Plan(x, "dct2", load_hook="const double* w = data; re *= w[index[0]];")
        with pytest.raises(TypeError, match=r"float64.*float32"):
            plan(x, load_data=np.ones(8))


def test_a_hooks_data_must_not_overlap_the_output(mutable):
    x, room = mutable.put(noise(8)), mutable.put(np.ones(16))
    plan = whitecap.Plan(x, "dct2", store_hook="re *= data[7 - index[0]];")
    for data in (room[4:12], room[:8], room[8:]):
        with pytest.raises(ValueError, match="store_data overlaps out"):
            plan(x, room[4:12], store_data=data)
    assert_close(mutable.get(plan(x, room[:8], store_data=room[8:])), scipy.fft.dct(noise(8)))


def test_a_plan_runs_in_place_and_on_other_strides(mutable):
    x = noise((6, 6), "complex128")
    given, wide = mutable.put(x), mutable.put(np.zeros((6, 12), "complex128"))
    plan = whitecap.Plan(given)
    assert "pass" in plan.describe()
    plan(given.T, wide[:, ::2], inverse=True)
    assert_close(mutable.get(wide)[:, ::2], scipy.fft.ifftn(x.T, norm="forward"))
    assert not mutable.get(wide)[:, 1::2].any()
    assert plan(given, given) is given
    assert_close(mutable.get(given), scipy.fft.fftn(x))


def test_a_plan_keeps_16_bit_storage(package):
    x = noise(16, "float16")
    result = whitecap.Plan(package.put(x), "dct2")(package.put(x))
    assert_close(package.get(result), scipy.fft.dct(x).astype("float16"), epsilons=1)


def test_a_plan_takes_bfloat16_in_a_numpy_array():
    x = noise(16, "float32").astype(pytest.importorskip("ml_dtypes").bfloat16)
    result = whitecap.Plan(x, "dct2")(x)
    assert result.dtype == x.dtype
    np.testing.assert_allclose(result.astype("float32"), scipy.fft.dct(x.astype("float32")), rtol=2**-7, atol=1e-5)
    drawn = whitecap.random.Generator(1).normal(out=x).astype("float32")
    np.testing.assert_allclose(drawn, whitecap.random.Generator(1).normal(size=16, dtype="float32"), rtol=2**-7)


def test_a_plan_whose_result_has_no_type_is_refused_when_it_is_made():
    with pytest.raises(TypeError, match="NumPy has no complex type made of float16"):
        whitecap.Plan(noise(16, "float16"), "r2c")


def test_work_without_a_derivative_refuses_to_drop_one(tensors):
    x = tensors.put(noise(8)).requires_grad_()
    for call in (whitecap.Plan(x, "r2c"), whitecap.Plan(x, "dct2")):
        with pytest.raises(ValueError, match="gradients"):
            call(x)
        with tensors.module.no_grad():
            assert not call(x).requires_grad


def test_packages_and_devices_are_not_mixed(streamed):
    torch = pytest.importorskip("torch")
    x = streamed.put(noise(8))
    with pytest.raises((TypeError, ValueError), match="mixed|is on cpu"):
        whitecap.fftconvolve(x, torch.ones(3))
    with pytest.raises(TypeError, match="as the input is"):
        whitecap.Plan(x, "dct2")(x, np.zeros(8))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda w, x: w.fftconvolve(x, x, "wrap"), ValueError, "'wrap'"),
        (lambda w, x: w.fftconvolve(x, x[0]), ValueError, "dimensionality"),
        (lambda w, x: w.fftconvolve(x, x.T, "valid"), ValueError, "at least as large"),
        (lambda w, x: w.fftconvolve(x, x.T, axes=0), ValueError, "incompatible"),
        (lambda w, x: w.fftconvolve(x, x, axes=()), ValueError, "empty"),
        (lambda w, x: w.random_field((2, 2, 2, 2), abs), ValueError, "1 to 3 axes"),
        (lambda w, x: w.random_field(8, abs, box=(1, 2)), ValueError, "box"),
        (lambda w, x: w.random_field(8, abs, box=0), ValueError, "box"),
        (lambda w, x: w.random_field(8, abs, seed=-1), ValueError, "seed"),
        (lambda w, x: w.random_field(8, abs, dtype=int), ValueError, "int64"),
        (lambda w, x: w.random_field(8, lambda k: -k), ValueError, "negative"),
        (lambda w, x: w.random_field(8, lambda k: 1j * k), ValueError, "real"),
        (lambda w, x: w.random_field(8, x), ValueError, "pair"),
        (lambda w, x: w.random_field(8, ([2, 1], [1, 1])), ValueError, "ascend"),
        (lambda w, x: w.Plan(x), TypeError, "complex input"),
        (lambda w, x: w.Plan(x, "dct5"), ValueError, "'dct5' is not one of"),
        (lambda w, x: w.Plan(x.astype(int), "r2c"), TypeError, "int64"),
        (lambda w, x: w.Plan(x, "r2c", precision="float32"), TypeError, "float64"),
        (lambda w, x: w.Plan(x, "r2c", output_lengths=2), ValueError, "output_lengths"),
        (lambda w, x: w.Plan(x, "r2c", output_lengths=(3, 4)), ValueError, "output length 4"),
        (lambda w, x: w.Plan(x, "r2c", load_hook="re = gain;"), whitecap.Error, "gain"),
        (lambda w, x: w.Plan(x, "r2c", load_hook="re *= *(const real*)data;")(x), ValueError, "load_data"),
        (lambda w, x: w.Plan(x, "r2c")(x.T), ValueError, r"shape \(4, 3\)"),
        (lambda w, x: w.Plan(x, "r2c")(x, inverse=True), ValueError, "one direction"),
        (lambda w, x: w.Plan(x, "r2c")(x, x), ValueError, "shape"),
        (lambda w, x: w.Plan(x, "dct2")(x, x[::-1]), ValueError, "overlap"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(whitecap, noise((3, 4)))

"""whitecap.fft against SciPy's own transforms."""

import inspect
import threading
import time

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import whitecap
from support import assert_close, noise

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
COSINES = ["dct", "idct", "dst", "idst"]


def input_for(name, shape, precision="float64"):
    real = name.startswith(("rfft", "ihfft", *COSINES))
    return noise(shape, precision if real else np.result_type(precision, np.complex64))


def compare(package, name, x, **arguments):
    given = package.put(x)
    assert_close(package.get(getattr(whitecap.fft, name)(given, **arguments)), getattr(scipy.fft, name)(x, **arguments))
    assert package.get(given).tobytes() == x.tobytes()


@pytest.mark.parametrize("name", [name for name in whitecap.fft.__all__ if not name.endswith("_len")])
def test_the_arguments_are_scipys(name):
    ours, theirs = (inspect.signature(getattr(module, name)).parameters for module in (whitecap.fft, scipy.fft))
    extra = [("dtype" if name.endswith("freq") else "dim", None)]  # PyTorch's.
    assert [(p.name, p.default) for p in ours.values()] == [(p.name, p.default) for p in theirs.values()] + extra


def test_dim_is_another_name_for_the_axes():
    x = noise((3, 4, 5))
    assert_close(whitecap.fft.rfft(x, dim=0), scipy.fft.rfft(x, axis=0))
    assert_close(whitecap.fft.fft2(x, dim=[2, 0]), scipy.fft.fft2(x, axes=(2, 0)))
    assert_close(whitecap.fft.dctn(x, dim=1), scipy.fft.dctn(x, axes=1))
    assert_close(whitecap.fft.fftshift(x, dim=1), scipy.fft.fftshift(x, 1))
    with pytest.raises(TypeError, match="another name"):
        whitecap.fft.fft(x, axis=0, dim=1)


@pytest.mark.parametrize(
    ("name", "shape"), [("irfftn", (1,)), ("irfft2", (2, 1)), ("hfft2", (2, 1)), ("hfftn", (3, 1))]
)
def test_one_bin_gives_one_value(package, name, shape):
    compare(package, name, noise(shape, "complex128"))


def test_the_cache_tells_equal_arguments_of_other_types_apart():
    x, axes = noise((4, 6)), np.array([0])
    whitecap.fft.rfft(x, n=4)
    with pytest.raises(TypeError):
        whitecap.fft.rfft(x, n=4.0)
    for axes[0] in (0, 1):
        assert_close(whitecap.fft.rfftn(x, axes=axes), scipy.fft.rfftn(x, axes=axes))


@pytest.mark.parametrize("name", FAMILIES + COSINES)
@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
def test_one_axis(package, name, norm):
    compare(package, name, input_for(name, (3, 12), "float32"), norm=norm)
    for n in (5, 16):
        compare(package, name, input_for(name, (7, 3)), n=n, axis=0, norm=norm)


@pytest.mark.parametrize("name", [f + suffix for f in FAMILIES for suffix in "2n"] + [f + "n" for f in COSINES])
def test_several_axes(package, name):
    x = input_for(name, (4, 5, 6))
    compare(package, name, x)
    compare(package, name, x, s=(3, 9), axes=(2, 0), norm="ortho")
    compare(package, name, x, s=(8, -1), norm="forward")


@pytest.mark.parametrize("name", COSINES)
@pytest.mark.parametrize("type", [1, 2, 3, 4])
@pytest.mark.parametrize(("norm", "orthogonalize"), [(None, None), (None, True), ("ortho", None), ("ortho", False)])
def test_every_cosine_convention(package, name, type, norm, orthogonalize):
    compare(package, name + "n", noise((4, 5)), type=type, s=(6, 3), norm=norm, orthogonalize=orthogonalize)


def test_a_cosine_transform_takes_complex_data(package):
    compare(package, "dctn", noise((4, 5, 3), "complex128"), axes=(0, 2), type=3, norm="ortho")


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "int64", "float16", "float32"])
@pytest.mark.parametrize("name", ["fft", "rfft", "irfft", "dct"])
def test_types_promote_as_in_scipy(package, name, dtype):
    compare(package, name, np.array([3, 1, 0, 4, 2]).astype(dtype))


def test_views_are_read_where_they_lie(mutable):
    x = noise((6, 8, 4), "complex128")
    views = [lambda a: a[1::2, 2:7], lambda a: a.swapaxes(0, 2), lambda a: a.imag, lambda a: a.conj()]
    views += [lambda a: a.conj().imag]
    if not mutable.name.startswith("torch"):
        views += [lambda a: a[::-1, :, ::-2]]
    for view in views:
        assert_close(mutable.get(whitecap.fft.fftn(view(mutable.put(x)))), scipy.fft.fftn(view(x)))
        assert_close(mutable.get(whitecap.fft.dctn(view(mutable.put(x)))), scipy.fft.dctn(view(x)))
    repeated = mutable.module.broadcast_to(mutable.put(x[0]), x.shape)
    assert_close(mutable.get(whitecap.fft.fftn(repeated)), scipy.fft.fftn(np.broadcast_to(x[0], x.shape)))


def test_strides_of_half_an_element(mutable):
    if mutable.name.startswith("torch"):
        pytest.skip("PyTorch cannot make such a view")
    x = noise((4, 7))
    view = mutable.put(x)[:, 1:].view("complex128")
    if mutable.name == "cupy":
        with pytest.raises(ValueError, match="not multiples"):
            whitecap.fft.fft2(view)
    else:
        assert_close(whitecap.fft.fft2(view), scipy.fft.fft2(view.copy()))


def test_numpys_unusual_storage():
    x = noise(8)
    misaligned = np.frombuffer(b"\0" + x.tobytes(), offset=1)
    record = np.zeros(8, [("x", "f8"), ("flag", "u1")])
    record["x"] = x
    for same in (misaligned, record["x"], x.astype(">f8"), x.astype(object), list(x)):
        assert_close(whitecap.fft.rfft(same), scipy.fft.rfft(x))


def test_no_data(package):
    assert package.get(whitecap.fft.rfft(package.put(np.zeros((0, 8))))).shape == (0, 5)
    assert package.get(whitecap.fft.fft(package.put(np.zeros((2, 0))), n=3)).tolist() == [[0, 0, 0]] * 2


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda f, x: f.fft(x, n=0), ValueError, r"data points \(0\)"),
        (lambda f, x: f.fft(x, n=2**70), ValueError, "data points"),
        (lambda f, x: f.fft(x, n=2**50), ValueError, "limit"),
        (lambda f, x: f.fft(x, n=4.0), TypeError, "integer"),
        (lambda f, x: f.fft(x, axis=2), IndexError, "axis 2"),
        (lambda f, x: f.fft(x, norm="unit"), ValueError, "'unit'"),
        (lambda f, x: f.fft(x, workers=0), ValueError, "workers"),
        (lambda f, x: f.fft(x, plan=1), NotImplementedError, "plan"),
        (lambda f, x: f.fft(x.astype(np.longdouble)), TypeError, "float128"),
        (lambda f, x: f.fft(["a"]), TypeError, "cannot be transformed"),
        (lambda f, x: f.fftn(x, axes=(0, -2)), ValueError, "unique"),
        (lambda f, x: f.fftn(x, axes=(2,)), ValueError, "exceeds"),
        (lambda f, x: f.fftn(x, s=(1, 2, 3)), ValueError, "more axes"),
        (lambda f, x: f.fftn(x, s=(1, 2), axes=0), ValueError, "same length"),
        (lambda f, x: f.fftn(x, s=(1.5, 2)), ValueError, "integers"),
        (lambda f, x: f.rfftn(x, axes=()), ValueError, "at least 1 axis"),
        (lambda f, x: f.rfft(x + 1j), TypeError, "real"),
        (lambda f, x: f.irfft(x[:, :1]), ValueError, "data points"),
        (lambda f, x: f.dct(x, type=5), ValueError, "type 5"),
        (lambda f, x: f.dct(x, type=1, n=1, norm="ortho"), ValueError, "DCT-I"),
        (lambda f, x: f.next_fast_len(-1), ValueError, "negative"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(whitecap.fft, noise((3, 4)))


def test_fast_lengths_have_small_factors():
    smooth = [n for n in range(1, 400) if 210**9 % n == 0]
    for n in range(1, 350):
        assert whitecap.fft.next_fast_len(n) == min(m for m in smooth if m >= n)
        assert whitecap.fft.prev_fast_len(n) == max(m for m in smooth if m <= n)
    assert whitecap.fft.next_fast_len(0) == whitecap.fft.prev_fast_len(0) == 0


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
@pytest.mark.parametrize("axes", [None, 0, (-1,), (0, 0), (1, -2, 0)])
def test_shifts(package, name, axes):
    compare(package, name, noise((5, 4)), axes=axes)


def test_frequencies():
    assert whitecap.fft.fftfreq(4, 0.5).tolist() == [0, 0.5, -1, -0.5]
    assert whitecap.fft.rfftfreq(4, 0.5).tolist() == [0, 0.5, 1]


def test_the_backend_takes_any_packages_arrays(package):
    x = noise(12)
    with scipy.fft.set_backend(whitecap.fft, only=True):
        y = scipy.fft.rfft(package.put(x))
    assert_close(package.get(y), scipy.fft.rfft(x))


def test_scipys_own_functions_reach_the_backend():
    x = noise(50)
    whitecap.trim()
    with scipy.fft.set_backend(whitecap.fft, only=True):
        y = scipy.signal.hilbert(x)
    assert whitecap.plan_cache_info().misses > 0
    assert_close(y, scipy.signal.hilbert(x))


def test_the_plan_cache_is_used_and_bounded():
    whitecap.trim()
    limit = whitecap.plan_cache_info().maxsize
    for batch in [*range(limit + 10), limit]:
        whitecap.fft.fft(np.zeros((0, batch, 2), "complex64"))
    assert whitecap.plan_cache_info() == (1, limit + 10, limit, limit)
    whitecap.trim()
    assert whitecap.plan_cache_info().currsize == 0


def test_numpys_integers_and_ranges_find_their_plan_again():
    whitecap.trim()
    for _ in range(3):
        whitecap.fft.irfftn(noise((4, 6)), np.array([4, 9]), range(2), workers=np.int64(1))
    assert whitecap.plan_cache_info()[:2] == (2, 1)


def test_the_plan_cache_is_bounded_in_bytes():
    whitecap.trim()
    for n in range(1_000_001, 1_000_041, 2):
        whitecap.fft.rfft(np.zeros((0, n)))
    assert 1 <= whitecap.plan_cache_info().currsize <= 3


@pytest.mark.parametrize(
    "work", [whitecap.fft.fft, lambda x: whitecap.random.Generator(1).complex_normal(out=x)], ids=["fft", "fill"]
)
def test_other_threads_run_during_work(work, monkeypatch):
    """Allocation gives up the GIL too, so the other thread notes only what it sees once the output is changing."""
    x, y = np.ones((512, 4096), "complex128"), np.ones((512, 4096), "complex128")
    monkeypatch.setattr(np, "empty", lambda *_: y)
    whitecap.trim()
    partly_written = False
    for _ in range(100):  # On a busy machine the work may end before this thread gets a core.
        x[::32, 1] = y[::32, 1] = 1
        worker = threading.Thread(target=work, args=(x,))
        worker.start()
        while worker.is_alive() and not partly_written:
            partly_written = any(0 < (z[::32, 1] == 1).sum() < 16 for z in (x, y))
            time.sleep(0)
        worker.join()
        if partly_written:
            break
    whitecap.trim()
    assert partly_written


@pytest.mark.parametrize(
    ("x", "options", "name"),
    [
        (None, {}, "x"),
        ("abc", {}, "x"),
        ([1], {"n": 4.0}, "n"),
        ([1], {"dim": (0,)}, "the axis"),
        ([1], {"workers": 1.5}, "workers"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(x, options, name):
    with pytest.raises(TypeError, match=f"^{name} must be an"):
        whitecap.fft.fft(x, **options)

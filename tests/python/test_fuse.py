"""whitecap.fuse against the same functions run by NumPy and SciPy."""

import functools
import math
import operator
import pickle
import types
import weakref

import numpy as np
import pytest
import scipy.fft
import whitecap
from support import assert_close, noise
from whitecap import fft, fuse


def ptychography(patches, probe, amplitude, fft=fft):
    wave = probe * patches
    far = fft.fft2(wave)
    return patches + probe.conj() * (fft.ifft2(amplitude * far / (abs(far) + 1e-3)) - wave)


STEP = fuse(ptychography)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_a_program_runs_on_each_packages_arrays(package, dtype):
    arrays = noise((3, 8, 6), dtype), noise((8, 6), dtype, seed=2), abs(noise((3, 8, 6), dtype, seed=3))
    for _ in range(3):
        assert_close(package.get(STEP(*map(package.put, arrays))), ptychography(*arrays, scipy.fft))
    assert_close(package.get(STEP(arrays[0], package.put(arrays[1]), amplitude=arrays[2])), STEP(*arrays))


def test_explain_reads_only_shapes_and_types():
    patches, amplitude = (types.SimpleNamespace(shape=(512, 64, 64), dtype=t) for t in ("complex64", "float32"))
    probe = np.empty((64, 64), "complex64")
    assert STEP.explain(patches, probe, amplitude, target="sm_90").splitlines()[-1].endswith(", 0 bytes of workspace")
    assert "pass" in STEP.explain(probe, probe, probe.real)


EXPRESSIONS = [
    "x[1], x[-1, ::-2], x[None, ..., 2], x[:, 4:1:-1, None], x[5:], x[..., 1:-1][0, 0]",
    "x.T, x.reshape(-1, 2), np.swapaxes(x, 0, 1), np.moveaxis(x[None], 0, -1), np.squeeze(x[:1]), x.ravel()",
    "x.sum(), x.mean(0), np.sum(z, axis=(0, 1), keepdims=True), np.mean(z, -1)",
    "np.roll(x, 2, 1), np.roll(x, (1, -2), (0, 1)), np.roll(x, 7), np.flip(x, 0), np.fft.fftshift(z, axes=(1, 1))",
    "np.pad(x, ((0, 1), (2, 0))), np.pad(x, 2, 'reflect'), np.pad(z, (1, 0), mode='wrap'), np.pad(x, 1, 'edge')",
    "np.concatenate([x, z], 1), np.stack([x, 2 * x], -1), np.broadcast_to(x[0], (2, 6)), np.expand_dims(x, (0, 2))",
    "np.where((x > 0) & ~(x > 1) | (x == x[0]), z, 0), np.clip(x, -0.5, 0.5), np.maximum(x, 0), (x < 0) * 1.5",
    "z.real, np.imag(z), np.angle(z, deg=True), np.conj(z), -z / x, 2 ** x, z ** 2, 1 - x, np.float32(3) * x",
    "np.zeros_like(z) + np.ones_like(x), np.full_like(x, 3), x.astype('float32'), x * np.arange(1, 13, 2, like=x)",
    "np.fft.irfft(np.fft.rfft(x, axis=0), n=5, axis=0), np.fft.fft2(z, s=(2, 7), norm='ortho')",
    "*np.meshgrid(x[0], x[:, 0]), *np.meshgrid(x[0], x[:, 0], indexing='ij', sparse=True), *x",
    "np.linalg.norm(z), np.linalg.norm(x, 2, 1, True), z.var(0), np.std(x, ddof=1), np.vdot(z, x), np.outer(x[0], z)",
    "np.cross(x, z, axis=0), np.diff(x, 2), *np.split(x, 3, 1), *np.split(z, [1])",
    "np.hstack([x, z]), np.vstack([x[0], x]), np.ones(2, like=x), np.full(2, 1j, like=x)",
    "np.lib.stride_tricks.sliding_window_view(x, 3, 1)[:, ::2], np.lib.stride_tricks.sliding_window_view(z, (2, 2))",
    "np.sinc(x - x[0]), np.fliplr(x).flatten(), np.ones_like(x, 'float32'), np.zeros(3, like=x)",
    "x.max(), np.min(x, 1), np.amax(abs(z), axis=0, keepdims=True), x.min((0, 1))",
    "np.pad(x, ((3, 0), (1, 2)), 'symmetric'), x.T * [1, 2, 3], x * (x > 1).any(0), x * np.all(x < 1, keepdims=True)",
    "x * np.indices(x.shape)[1], x * np.mgrid[-1:1:3j, :6][0], x * np.ogrid[:3, 1:4:0.5][1]",
    "np.linspace(x[0], z[1], 6), np.linspace(x[0, 0], 2, 3, dtype='float32')",
    "x * fft.fftfreq(6, 0.5), x[:, :4] * fft.rfftfreq(7), x * fft.fftshift(fft.fftfreq(3))[:, None]",
]


@pytest.mark.parametrize("expression", EXPRESSIONS, ids=range(len(EXPRESSIONS)))
def test_operations_are_numpys(expression):
    function = eval(f"lambda x, z: ({expression})")
    x, z = noise((3, 6)), noise((3, 6), "complex128", seed=2)
    for actual, expected in zip(fuse(function)(x, z), function(x, z), strict=True):
        assert_close(actual, np.asarray(expected))


def test_frames_and_their_sum():
    x = noise((2, 11))
    frames, added = fuse(lambda x: (x.frames(5, 2), x.frames(5, 2).overlap_add(2)))(x)
    assert_close(frames, np.lib.stride_tricks.sliding_window_view(x, 5, axis=1)[:, ::2])
    assert_close(added, x * [1, 1, 2, 2, 3, 2, 3, 2, 2, 1, 1])


def random_program(seed, fft):
    """Each step takes earlier values and adds one. All of them keep rounding errors small."""

    def program(*values):
        generator, values = np.random.default_rng(seed), list(values)

        def choose(items):
            return items[generator.integers(len(items))]

        for _ in range(8):
            x = choose(values[-3:])
            axis = int(generator.integers(x.ndim))
            n, norm = int(generator.integers(2, 14)), choose([None, "ortho", "forward"])
            y = choose([y for y in values if all(m in (1, k) for m, k in zip(y.shape, x.shape, strict=True))])
            steps = [
                lambda x, y, a, n, norm: x * y + 0.5,
                lambda x, y, a, n, norm: x / (1 + abs(y) ** 2) - y.conj(),
                lambda x, y, a, n, norm: np.exp(1j * np.tanh(y.real)) * x,
                lambda x, y, a, n, norm: fft.fft(x, n, a, norm),
                lambda x, y, a, n, norm: fft.ifftn(x, norm=norm),
                lambda x, y, a, n, norm: fft.rfft(x.real, n, a, norm),
                lambda x, y, a, n, norm: fft.irfft2(x, (x.shape[0], n), (0, -1), norm),
                lambda x, y, a, n, norm: fft.hfft(x, n, a, norm),
                lambda x, y, a, n, norm: fft.dct(x, n % 4 + 1, n, a, norm),
                lambda x, y, a, n, norm: fft.idst(x.real, n % 4 + 1, None, a, norm),
                lambda x, y, a, n, norm: fft.fftshift(x, a)[(slice(None),) * a + (slice(None, None, n % 3 - 3),)],
                lambda x, y, a, n, norm: x + x.mean(a, keepdims=True),
                lambda x, y, a, n, norm: np.pad(x.swapaxes(a, -1), ((0, 0), (0, 0), (n % 3, 1))),
                lambda x, y, a, n, norm: np.concatenate([x, x * y], a),
            ]
            values.append(choose(steps)(x, y, axis, n, norm))
        return values[-1], values[-4]

    return program


@pytest.mark.parametrize("seed", range(40))
def test_a_random_program_is_numpys(mutable, seed):
    shape = np.random.default_rng(seed).integers(1, 10, 3)
    arrays = noise(shape), noise(shape[::-1], "complex128", seed=2).T, noise((1, shape[1], 1), seed=3)
    results = fuse(random_program(seed, fft))(*map(mutable.put, arrays))
    for actual, expected in zip(results, random_program(seed, scipy.fft)(*arrays), strict=True):
        assert_close(mutable.get(actual), expected, epsilons=500)


@pytest.mark.parametrize("seed", range(20))
def test_a_random_programs_derivatives_match_finite_differences(seed):
    torch = pytest.importorskip("torch")
    arrays = noise((3, 4, 5)), noise((3, 4, 5), "complex128", seed=2), noise((1, 4, 1), seed=3)
    inputs = [torch.from_numpy(x).requires_grad_() for x in arrays]
    assert torch.autograd.gradcheck(fuse(random_program(seed, fft)), inputs, check_forward_ad=True, fast_mode=True)


def test_the_derivatives_of_views_match_finite_differences():
    torch = pytest.importorskip("torch")
    inputs = [torch.from_numpy(x).requires_grad_() for x in (noise((3, 6)), noise((3, 6), "complex128", seed=2))]
    for expression in [*EXPRESSIONS[:8], "x.frames(3, 2), z.overlap_add(4)"]:
        function = fuse(eval(f"lambda x, z: ({expression})"))
        assert torch.autograd.gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)


def test_numbers_change_without_a_new_trace(package):
    traces = []

    @fuse
    def scaled(x, *gains):
        traces.append(x.shape)
        return x * gains[0] + gains[1] / 2

    x = noise(4, "float32")
    for k in range(3):
        assert_close(package.get(scaled(package.put(x), k + 0.5, k)), x * (k + 0.5) + k / 2)
    assert len(traces) == 1
    assert_close(package.get(scaled(package.put(x), 1j, np.float64(3))), x * 1j + np.float64(1.5))
    assert_close(package.get(scaled(package.put(x), np.True_, 1)), x + 0.5)


def test_integers_strings_and_flags_steer_the_trace():
    function = fuse(lambda x, n, norm, twice: fft.rfft(x, n, norm=norm) * (2 if twice else n))
    for n, norm, twice in [(4, None, True), (6, None, False), (4, "ortho", False), (4, None, False)]:
        assert_close(function(noise(5), n, norm, twice), scipy.fft.rfft(noise(5), n, norm=norm) * (2 if twice else n))


def test_arguments_and_results_may_be_nested():
    x = noise(4)
    result = fuse(lambda state: {"sum": [state["u"][0] + state["u"][1]], "same": state["v"]})({"u": (x, 2.0), "v": x})
    assert list(result) == ["sum", "same"] and not np.shares_memory(result["same"], x)
    assert_close(result["sum"][0], x + 2)


def test_views_and_unusual_storage_are_read():
    x, double = noise((4, 6)), fuse(lambda x: 2.0 * x)
    for view in (x, x[::-1, ::2], x.T, np.broadcast_to(x[0], (4, 6)), x.astype(">f8"), abs(9 * x).astype("uint64")):
        assert_close(double(view), 2.0 * view)


GAIN, WINDOW, GENERATOR = 2.0, np.ones(4), np.random.default_rng(1)


def windowed(x):
    return x * (GAIN * WINDOW)


def test_what_a_function_captures_is_read_at_each_call(monkeypatch):
    x, offset, settings = noise(4), np.zeros(4), types.SimpleNamespace(scale=1.0, table={"k": np.arange(4.0)})

    def function(x, default=offset):
        return (windowed(x) + offset**2 + default[1]) * settings.scale + 1j * settings.table["k"]

    fused = fuse(function)
    changes = [
        lambda: offset.fill(3),
        lambda: monkeypatch.setitem(globals(), "WINDOW", noise(4, seed=2)),
        lambda: monkeypatch.setitem(globals(), "GAIN", 5.0),
        lambda: monkeypatch.setitem(globals(), "GAIN", noise((2, 1))),
        lambda: monkeypatch.setitem(globals(), "windowed", lambda x: -x),
        lambda: setattr(settings, "scale", 0.25),
        lambda: settings.table.update(k=7),
    ]
    for change in changes:
        fused(x)
        change()
        assert_close(fused(x), function(x))


def test_methods_partials_and_nested_fused_functions():
    class Solver:
        def __init__(self, k):
            self.k = k

        def gradient(self, x):
            return fft.ifft(1j * self.k * fft.fft(x)) * (2 * WINDOW)

        @fuse
        def step(self, x, dt):
            return x + dt * self.gradient(x)

    x = noise(4, "complex128")
    for solver in (Solver(noise(4)), Solver(3.0)):
        twice = fuse(functools.partial(lambda inner, x: inner(inner(x, 0.1), 0.1), solver.step))
        once = x + 0.1 * solver.gradient(x)
        assert_close(solver.step(x, 0.1), once)
        assert_close(twice(x), once + 0.1 * solver.gradient(once))


def test_a_function_may_use_a_large_package():
    scale = np.ones(4)

    @fuse
    def function(x):
        return scale * x if callable(pytest.main) and callable(pytest.fixture) else None

    assert_close(function(noise(4)), noise(4))
    scale = 2 * scale
    assert_close(function(noise(4)), 2 * noise(4))


def test_augmented_assignment_is_the_packages_own(package):
    def function(x, scales):
        y = same = x * 1
        y *= scales
        first, second = x * 2
        first += second
        return y, same, first

    arrays = package.put(noise((2, 3), "float32")), package.put(noise(3))
    for actual, expected in zip(fuse(function)(*arrays), function(*arrays), strict=True):
        assert_close(package.get(actual), package.get(expected))


@pytest.mark.parametrize(
    "statements",
    [
        "y = same = x * 3; y %= 2; y //= 0.25",
        "y = same = x > 0; y &= x < 1; y |= x < -1; y ^= x > 2",
        "y = same = np.arange(6, like=x); y -= 3; y[3:] *= 2",
        "a, same = x * 1; a += same; same *= a; same = same[1:]",
        "y = x * 1; a, same = y[:, ::2], y[:, 1::2]; a += 1",
        "y = x * 1j; a, same = y.real, y.imag; a += 1",
    ],
)
def test_a_change_in_place_reaches_every_name_and_no_other(statements):
    exec(f"def function(x): {statements}; return same * 1.0", names := {"np": np})
    assert_close(fuse(names["function"])(noise((2, 6))), names["function"](noise((2, 6))))


def test_pytorchs_methods_in_place_are_never_dropped(tensors):
    def function(x):
        total, mask = x.sum(), x > 0
        total.mul_(2)
        mask.logical_and_(x < 1)
        return total * mask

    x = tensors.put(noise(9))
    assert_close(tensors.get(fuse(function)(x)), tensors.get(function(x)))
    with pytest.raises(TypeError, match="cannot be written"):
        fuse(lambda x: x.mul_(1j))(x)


def test_the_cache_keeps_no_array_alive():
    arrays = [noise(4), noise(4)]
    references = list(map(weakref.ref, arrays))
    fuse(functools.partial(np.multiply, arrays[0]))(arrays[1])
    arrays.clear()
    assert [reference() for reference in references] == [None, None]


def test_a_fused_function_can_be_pickled():
    assert_close(pickle.loads(pickle.dumps(fuse(windowed)))(noise(4)), windowed(noise(4)))


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: x if x.sum() > 0 else -x, TypeError, "a branch on a value"),
        (lambda x: x * math.sqrt(x[0, 0]), TypeError, r"float\(\)"),
        (lambda x: x + x.T, ValueError, r"add.*\(3, 4\).*\(4, 3\)"),
        (lambda x: np.sort(x), TypeError, "numpy.sort"),
        (lambda x: np.cbrt(x), ValueError, "cbrt"),
        (lambda x: np.add(x, x, out=x), TypeError, "add with out="),
        (lambda x: x.cumsum(), AttributeError, "cumsum"),
        (lambda x: x @ x.T, TypeError, "matmul"),
        (lambda x: x[x > 0], TypeError, "indexing"),
        (lambda x: x[3], IndexError, "index 3"),
        (lambda x: x * np.random.default_rng().random(4), TypeError, "multiply.*pass it as an argument"),
        (lambda x: scipy.fft.fht(x, 1, 0), TypeError, "scipy.fft.fht cannot"),
        (lambda x: x.__setitem__(0, 1), TypeError, "assignment to elements of an argument"),
        (lambda x: (2 * x)[0].__setitem__(0, 1), TypeError, "assignment to elements of a view"),
        (lambda x: [y := 2 * x, row := y[0], y.__setitem__(0, 1), row + 1], TypeError, "since been changed"),
        (lambda x: [y := 2 * x, operator.iadd(y[0], 1), y + 1], TypeError, "changed through a view"),
        (lambda x: [y := 2 * x, a := y[1:], operator.iadd(y[:2], 1), a][-1], TypeError, "changed through a view"),
        (lambda x: [a := (2 * x)[0], operator.iadd(a[1:], 1), a + 1], TypeError, "changed through a view"),
        (lambda x: x * np.linspace(0, 2, 4, dtype=int), ValueError, "cannot become int64"),
        (lambda x: np.emath.sqrt(x), TypeError, "sqrt cannot"),
        (lambda x: x * operator.imul(WINDOW, 2), ValueError, "changes the array 'WINDOW'"),
        (lambda x: x * GENERATOR.normal(), ValueError, "random numbers"),
        (lambda x: np.einsum("ij,ik", np.tile(x, (30, 1)), np.tile(x, (30, 1))), TypeError, "90 terms"),
        (lambda x: fft.fft(x, axis=2), IndexError, "axis 2"),
        (lambda x: None, TypeError, "must return an array"),
        (lambda x: functools.reduce(lambda y, _: y * x + 1, range(10**9), x), ValueError, "20000"),
    ],
)
def test_an_error_names_the_operation_and_the_line(function, error, message):
    with pytest.raises(error, match=f"(?s){message}.*test_fuse.py, line {function.__code__.co_firstlineno}"):
        fuse(function)(noise((3, 4)))


def test_bad_arguments_are_named():
    kept = []
    fuse(lambda x: kept.append(x) or x)(noise(2))
    with pytest.raises(TypeError, match="left over"):
        fuse(lambda x: x + kept[0])(noise(2))
    with pytest.raises(TypeError, match="not object"):
        STEP(object(), 1, 2)
    with pytest.raises(TypeError, match="float128"):
        fuse(abs)(np.ones(2, np.longdouble))
    with pytest.raises(TypeError, match="takes a function"):
        whitecap.fuse(3)

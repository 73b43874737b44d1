"""The elementwise operations of fused functions: types and values against NumPy, and derivatives by differences."""

import itertools

import numpy as np
import pytest
from support import noise
from whitecap import fft, fuse

UNARY = "negative positive reciprocal square sqrt absolute sign conjugate real imag angle exp exp2 expm1 log log2 log10"
UNARY += " log1p sin cos tan sinh cosh tanh arctan arcsin arccos floor ceil trunc rint isnan logical_not"
BINARY = "add subtract multiply divide power arctan2 hypot copysign minimum maximum less less_equal greater"
BINARY += " greater_equal equal not_equal logical_and logical_or logical_xor fmod remainder floor_divide"
OPERATIONS = [(name, 1) for name in UNARY.split()] + [(name, 2) for name in BINARY.split()]
REALS = [0.0, -0.0, 1, -1, 2, 0.3, -2.5, 1e-20, 1e30, -70, np.inf, -np.inf, np.nan]


def fused(name):
    function = getattr(np, name)
    return fuse(lambda *operands: function(*operands))


def compare(name, *operands):
    with np.errstate(all="ignore"):
        expected = np.asarray(getattr(np, name)(*operands))
    actual = fused(name)(*operands)
    assert actual.dtype == expected.dtype
    tolerance = 0 if expected.dtype == bool else 16 * np.finfo(expected.dtype).eps
    np.testing.assert_allclose(actual.astype(complex), expected.astype(complex), tolerance, 0)


@pytest.mark.parametrize(("name", "count"), OPERATIONS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_real_values_of_every_kind(name, count, dtype):
    x = np.array(REALS, dtype)
    compare(name, *(x, x[:, None])[:count])


@pytest.mark.parametrize(("name", "count"), OPERATIONS)
def test_complex_values(name, count):
    z = np.append(noise(12, "complex128"), [1j, -2, 1e-9 + 1e-10j, 0.5])
    z = z[abs(z) > 1e-3] if name == "power" else z  # A large logarithm magnifies the exponent's rounding.
    try:
        compare(name, *(z, z[:, None])[:count])
    except (TypeError, ValueError) as error:
        assert name in str(error)
        assert name not in {"add", "subtract", "multiply", "divide", "power", "sqrt", "absolute", "angle", "exp", "log"}


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
def test_division_rounds_down_and_halves_round_to_even(package, dtype):
    x, divisors = np.arange(-300, 300).astype(dtype), np.array([[3], [-7], [49], [1]], dtype)
    function = fuse(lambda x, y: (x // y * 1.0, x % y * 1.0, x % 2.5, np.rint(x / 2)))
    for actual, expected in zip(
        function(package.put(x), package.put(divisors)), function.__wrapped__(x, divisors), strict=True
    ):
        np.testing.assert_array_equal(package.get(actual), expected, strict=True)


@pytest.mark.parametrize("name", ["isinf", "isfinite", "nan_to_num"])
def test_values_that_are_not_finite(name):
    compare(name, np.array(REALS, "float32"))
    compare(name, np.array([complex(a, b) for a in (1, np.inf) for b in (2, -np.inf, np.nan)]))


def test_types_promote_as_in_numpy():
    names = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64", "complex64"]
    arrays = [np.array([1, 0, 3]).astype(name) for name in names]
    for a, b in itertools.product(arrays, [*arrays, 2, 2.5, 1j, np.float32(2), np.float64(2), np.array(2.0)]):
        if np.multiply(a, b).dtype.kind in "bfc":
            compare("multiply", a, b)
        if not np.iscomplexobj(b):
            compare("divide", a, b)
    for a, name in itertools.product(arrays, ["sqrt", "exp"]):
        compare(name, a)


def test_integers_wrap_or_are_refused_but_are_never_wrong():
    x = np.array([200, 100, 7], "uint8")
    for function in (
        lambda x: (x + x) * 1.0,
        lambda x: (x * x) / 2,
        lambda x: (x[::-1] - x) / 1,
        lambda x: x.sum() / 1,
    ):
        try:
            assert np.array_equal(fuse(function)(x), function(x))
        except ValueError as error:
            assert "uint8" in str(error)


def test_arrays_without_elements():
    x = np.zeros((0, 4))
    results = fuse(lambda x: (fft.rfft(x + 1), x.sum(0), np.pad(x, 1), fft.fft(x, 2, 0)))(x)
    assert [y.shape for y in results] == [(0, 3), (4,), (2, 6), (2, 4)] and not any(y.any() for y in results)


SMOOTH = [(name, count) for name, count in OPERATIONS if not name.startswith(("is", "logical", "less", "greater"))]


@pytest.mark.parametrize(("name", "count"), [pair for pair in SMOOTH if not pair[0].endswith("equal")])
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_derivatives_match_finite_differences(name, count, dtype):
    torch = pytest.importorskip("torch")
    values = [noise((2, 3), dtype), noise(3, dtype, seed=2)][:count]
    if name in ("sqrt", "power") or name.startswith("log"):
        values[0] = values[0] + 4
    if name in ("arcsin", "arccos"):
        values[0] = values[0] / 4
    try:
        fused(name)(*values)
    except ValueError:
        assert dtype == "complex128"
        return
    inputs = [torch.from_numpy(x).requires_grad_() for x in values]
    assert torch.autograd.gradcheck(fused(name), inputs, check_forward_ad=True)


def test_derivatives_at_the_edges_are_pytorchs():
    torch = pytest.importorskip("torch")
    x = torch.tensor([0.0, 1, -2], dtype=torch.float64, requires_grad=True)
    functions = [abs, lambda x: abs(x * 1j), lambda x: x**2, lambda x: x**3.0, lambda x: abs(x * 1j) ** 2]
    functions += [lambda x: torch.maximum(x, 0 * x), lambda x: torch.angle(x * 1j), lambda x: abs(x) ** (x * x + 2)]
    for function in functions:
        torch.testing.assert_close(*(torch.autograd.grad(f(x).sum(), x) for f in (fuse(function), function)))

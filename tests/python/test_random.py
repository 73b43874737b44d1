"""whitecap.random.Generator against the C API's bits, NumPy's interface and the distributions' laws."""

import copy
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import whitecap
from numpy.random import Generator as NumPys
from support import ROOT, assert_close
from whitecap._arrays import framework_of
from whitecap.random import Generator

DRAWS = {
    "bits-u32": lambda g, **k: g.bits(**k),
    "uniform-f32": lambda g, **k: g.random(dtype="float32", **k),
    "uniform-f64": lambda g, **k: g.random(**k),
    "normal-f32": lambda g, **k: g.standard_normal(dtype=np.float32, **k),
    "normal-f64": lambda g, **k: g.normal(**k),
    "complex-normal-f32": lambda g, **k: g.complex_normal(dtype="complex64", **k),
    "exponential-f64": lambda g, **k: g.standard_exponential(**k),
    "log-normal-1-2-f64": lambda g, **k: g.lognormal(1, 2, **k),
    "poisson-30-i64": lambda g, **k: g.poisson(30, **k),
}


@pytest.mark.parametrize("engine", ["philox", "xorwow", "mrg32k3a"])
def test_a_seed_gives_the_same_bits_as_in_c(package, engine):
    generator = Generator(2024, engine, stream=7)
    lines = [line.split() for line in (ROOT / "tests/clients/draws.txt").read_text().splitlines()]
    drawn = {name: package.get(draw(generator, size=5, like=package.like)) for name, draw in DRAWS.items()}
    assert {name: x.tobytes().hex() for name, x in drawn.items()} == {w[1]: w[2] for w in lines if w[0] == engine}


def test_philox_gives_its_published_first_block():
    assert Generator(0).bytes(6) == bytes.fromhex("d5e827668dc5")


@pytest.mark.parametrize("name", [n for n in dir(Generator) if n[0] != "_" and callable(getattr(NumPys, n, None))])
def test_the_arguments_are_numpys(name):
    ours, theirs = (list(inspect.signature(getattr(c, name)).parameters) for c in (Generator, NumPys))
    assert ours[: len(theirs)] == theirs


@pytest.mark.parametrize("dtype", ["float16", "float64"])
@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("uniform", [-4e4], [4e4, -3.9e4, -4e4]),
        ("normal", [2], [0.5, 2, 7]),
        ("exponential", [], [0.5, 2, 0]),
        ("gamma", [1e5], [1e-3, 0.1, 1e-7]),
        ("beta", [0.5], [0.5, 2, 7]),
        ("triangular", [0, 1], [1, 2, 7]),
    ],
)
def test_an_array_parameter_gives_the_bits_of_the_same_scalar(package, name, first, last, dtype):
    values = package.get(getattr(Generator(1), name)(*first, package.put(last), size=(4, 3), dtype=dtype))
    assert np.isfinite(values).all()
    for column, value in enumerate(last):
        scalar = getattr(Generator(1), name)(*first, value, size=(4, 3), dtype=dtype)
        assert np.array_equal(values[:, column], scalar[:, column])


def test_rounding_never_reaches_an_arrays_upper_bound(package):
    assert package.get(Generator(1).uniform([1000], package.put([1001]), 1000, dtype="float16")).max() == 1000.5


def test_parameters_of_any_layout_broadcast_together(mutable):
    low, high = mutable.put(np.arange(8, dtype="int8"))[::2, None], mutable.put(np.float32([[9, 0], [20, 0]])).T[0]
    unit = Generator(1).random((3, 4, 2))
    expected = np.arange(0, 8, 2)[:, None] * (1 - unit) + unit * [9, 20]
    assert_close(mutable.get(Generator(1).uniform(low, high, (3, 4, 2))), expected)


def test_parameters_keep_their_64_bits_where_jax_has_only_32():
    jax = pytest.importorskip("jax")
    with jax.enable_x64(False):
        like = jax.numpy.zeros(1)
        assert np.array_equal(
            Generator(1).poisson([1e9 - 1], 9, like=like), Generator(1).poisson(1e9 - 1, 9, dtype="i")
        )
        assert np.array_equal(Generator(1).permutation(9, like=like), Generator(1).permutation(9))
        with pytest.raises(ValueError, match="does not fit"):
            Generator(1).integers([2**32 + 5], like=like)
        with pytest.raises(ValueError, match="jax_enable_x64"):
            Generator(1).multinomial(2**32 + 5, [1], like=like)


def test_a_parameter_may_be_the_output(mutable):
    x = mutable.put(np.arange(5.0))
    assert np.array_equal(mutable.get(Generator(1).normal(x, out=x)), Generator(1).normal(np.arange(5.0)))


@pytest.mark.parametrize(
    "call",
    [
        lambda g: g.uniform(1, 1),
        lambda g: g.uniform([1, 2], [1, 2]),
        lambda g: g.integers(0, 0, size=0),
        lambda g: g.integers([3], 0, size=(0, 1)),
        lambda g: g.integers(1e3) // 1000,
        lambda g: g.integers(1.5),
        lambda g: g.integers([5.0, 7.0], [6.0, 8.0]),
        lambda g: g.integers([2**64 - 1], [2**64], dtype="uint64"),
        lambda g: g.integers([2**64 - 1], 2**64, dtype="uint64"),
        lambda g: g.integers([0, 1], [1, 2], dtype=bool),
        lambda g: g.integers(127, [128], dtype="int8"),
        lambda g: g.integers([-1], [-1], endpoint=True),
        lambda g: g.integers(0, [3], dtype=bool),
        lambda g: g.integers(0, [-(2**63)]),
        lambda g: g.integers(np.nan),
        lambda g: g.chisquare(0),
        lambda g: g.chisquare([1, 0]),
        lambda g: g.uniform(2, 1),
        lambda g: g.uniform([0], np.inf),
        lambda g: g.weibull(0),
        lambda g: g.pareto(0),
        lambda g: g.power(0),
        lambda g: g.rayleigh(0),
        lambda g: g.laplace(3, 0),
        lambda g: g.normal(0, -0.0),
        lambda g: g.normal(0, [1, -0.0]),
        lambda g: g.exponential(-0.0),
        lambda g: g.standard_gamma(-0.0),
        lambda g: g.weibull(-0.0),
        lambda g: g.poisson(-0.0),
        lambda g: g.binomial(3, -0.0),
        lambda g: g.standard_gamma(0),
        lambda g: g.beta(0, 1),
        lambda g: g.standard_t(0),
        lambda g: g.triangular(1, 1, 1),
        lambda g: g.geometric(1),
        lambda g: g.geometric(0),
        lambda g: g.binomial([0, 5], [0.5, 1]),
        lambda g: g.binomial(-1, 0.5),
        lambda g: g.binomial(2.5, 1),
        lambda g: g.binomial([2.5, -0.5], 1),
        lambda g: g.binomial(np.array([2.5]), 1),
        lambda g: g.binomial(np.nan, 1),
        lambda g: g.multinomial(2.5, [0, 1]),
        lambda g: g.negative_binomial(3, 1),
        lambda g: g.negative_binomial(0, 0.5),
        lambda g: g.normal(np.zeros((0, 3))),
        lambda g: g.choice(0, 0),
        lambda g: g.choice([], (3, 0)),
        lambda g: g.choice(0),
        lambda g: g.choice(2.0),
        lambda g: g.choice(["a", "b"], p=[0, 1]),
        lambda g: g.choice([[1, 2], [3, 4]], (1, 3), p=[0, 1], axis=-1),
        lambda g: g.choice(2, p=[0.5, 0.6]),
        lambda g: g.choice(2, p=[1]),
        lambda g: g.choice(2, 2, False, [1, 0]),
        lambda g: g.permutation(0),
        lambda g: g.permutation([[1, 2]]),
        lambda g: g.permuted(np.zeros((0, 2)), axis=1),
        lambda g: g.shuffle(np.array(1)),
        lambda g: g.shuffle((1, 2)),
        lambda g: g.multinomial([[3], [4]], [[1, 0], [0, 1]]),
        lambda g: g.multinomial(3, [0.7, 0.7, 0]),
        lambda g: g.multinomial(3, []),
        lambda g: g.dirichlet([0, 2], 3).round(9),
        lambda g: g.dirichlet([-1, 2]),
        lambda g: g.multivariate_normal([1, 2], np.zeros((2, 2)), (3, 1)),
        lambda g: g.multivariate_normal([1, 2], np.eye(3)),
    ],
)
def test_edge_cases_have_numpys_results_and_refusals(call):
    generator = Generator(1)
    try:
        expected = call(np.random.default_rng(1))
    except (ValueError, TypeError, OverflowError):
        with pytest.raises((ValueError, TypeError)):
            call(generator)
        assert generator.offset == 0
    else:
        np.testing.assert_array_equal(call(generator), expected, strict=True)


def test_a_repeated_call_goes_on_with_its_own_parameters(package):
    generator, unit = Generator(1), Generator(1).random((3, 2, 2), "float32")
    for scale, expected in zip((1, 2, 4), unit, strict=True):
        values = generator.uniform(0, scale, (2, 2), dtype="float32", like=package.like)
        np.testing.assert_array_equal(package.get(values), scale * expected, strict=True)
    with pytest.raises(ValueError, match="integers"):
        generator.uniform(0, 1, (2.0, 2), dtype="float32", like=package.like)


def test_a_repeated_call_follows_the_layout_of_its_out(mutable):
    generator, unit = Generator(1), iter(Generator(1).random((6, 2, 2)))
    for view in [lambda x: x[:, :2], lambda x: x[:, ::2], lambda x: x[:, 2:].T] * 2:
        whole, expected = mutable.put(np.zeros((2, 4))), np.zeros((2, 4))
        generator.random(out=view(whole))
        view(expected)[...] = next(unit)
        assert np.array_equal(mutable.get(whole), expected)


def test_a_repeated_call_follows_the_type_and_shape_of_its_out(mutable):
    for shape, dtype in [((2, 3), "float64"), ((2, 3), "float32"), ((3, 2), "float32"), ((6,), "float16")] * 2:
        generator, plain, out = Generator(1), Generator(1), mutable.put(np.zeros(shape, dtype))
        for _ in range(2):
            generator.normal(out=out)
            np.testing.assert_array_equal(mutable.get(out), plain.normal(size=shape, dtype=dtype), strict=True)


def test_a_repeated_call_still_refuses_a_read_only_out():
    generator, out = Generator(1), np.zeros(3)
    generator.random(out=out)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        generator.random(out=out)


def test_sampling_takes_its_workspace_from_the_arrays_package(package, monkeypatch):
    whitecap.trim()
    generator = Generator(1)
    generator.permutation(10**5, like=package.like)
    assert sum(context.workspace_held() for context in whitecap._native.open_contexts()) == 0

    framework = framework_of(package.like)
    plain = framework.allocator
    result = (10**5,)  # A short permutation needs no workspace.
    monkeypatch.setattr(framework, "allocator", lambda s, like: plain(s, like) if s.shape == result else 1 / 0)
    with pytest.raises(ZeroDivisionError):  # The package's own error gets through.
        generator.permutation(10**5, like=package.like)
    assert generator.offset == 2 * 10**5


def test_single_values_are_those_of_an_array():
    singles, arrays = Generator(1, "xorwow"), Generator(1, "xorwow")
    for name, arguments in [("random", ()), ("normal", (1, 2)), ("integers", (9,)), ("binomial", (90, 0.4))] * 2:
        expected = getattr(arrays, name)(*arguments, size=200).tolist()
        assert [getattr(singles, name)(*arguments) for _ in expected] == expected
    assert singles.offset == arrays.offset


def test_poisson_takes_a_mean_for_each_element(package):
    means = [0, 3, 5000]
    counts = package.get(Generator(1).poisson(means, (50, 3), like=package.like))
    for column, mean in enumerate(means):
        assert np.array_equal(counts[:, column], Generator(1).poisson(mean, (50, 3))[:, column])
    assert package.get(Generator(1).poisson(package.put(means))).shape == (3,)


def test_integer_ranges(package):
    def seen(*arguments, **keywords):
        return set(package.get(Generator(1).integers(*arguments, size=200, like=package.like, **keywords)).tolist())

    assert seen(3) == {0, 1, 2}
    assert seen(-128, -126, dtype="int8", endpoint=True) == {-128, -127, -126}
    assert seen(2**64 - 2, 2**64, dtype="uint64") == {2**64 - 2, 2**64 - 1}
    assert seen(2, dtype=bool) == {False, True}


def test_bernoulli(package):
    values = package.get(Generator(1).bernoulli(0.2, 10000, like=package.like))
    assert values.dtype == bool and abs(values.mean() - 0.2) < 0.02


def test_no_size_gives_one_value(package):
    generator = Generator(1)
    assert (type(generator.random()), type(generator.integers(5))) == (float, int)
    first, second = (generator.random(like=package.like) for _ in range(2))
    assert [package.get(first), package.get(second)] == Generator(1).random(4)[2:].tolist()


def test_a_view_is_filled_and_its_gaps_are_kept(mutable):
    whole, expected = mutable.put(np.zeros((4, 6), "float32")), np.zeros((4, 6), "float32")
    view = whole[1:, ::2].T
    assert Generator(1).normal(out=view) is view
    expected[1:, ::2].T[...] = Generator(1).normal(size=(3, 3), dtype="float32")
    assert np.array_equal(mutable.get(whole), expected)


def test_the_offset_counts_words_and_moves_with_the_device(package):
    generator = Generator(5, "xorwow")
    words = Generator(5, "xorwow").bits(12)
    generator.random(2)
    assert np.array_equal(package.get(generator.bits(3, like=package.like)), words[4:7])
    assert generator.offset == 7
    generator.offset = 2
    assert np.array_equal(generator.bits(10), words[2:])


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))])
@pytest.mark.parametrize("ordering", ["native", "curand"])
def test_a_pickle_or_copy_continues_on_its_own(package, clone, ordering):
    generator = Generator(2**64 - 1, "xorwow", ordering=ordering)
    generator.random(7, like=package.like)
    assert np.array_equal(clone(generator).random(9), generator.random(9))


def test_a_pickle_of_version_1_still_opens():
    stored = pickle.loads((ROOT / "tests/formats/generator-1.pickle").read_bytes())
    assert np.array_equal(stored.bits(5), Generator(7, "mrg32k3a", 2).bits(15)[10:])


def test_an_unseeded_generator_can_be_repeated():
    generator = Generator(stream=3)
    assert generator.seed != Generator().seed
    assert f"seed {generator.seed} stream 3" in repr(generator)
    assert generator.random() == Generator(generator.seed, stream=generator.stream).random()


def test_threads_never_share_a_word(package):
    generator = Generator(1)
    likes = [None, package.like] * 20
    with ThreadPoolExecutor(4) as pool:
        pieces = list(pool.map(lambda like: generator.random(100, like=like).tolist(), likes))
    assert sorted(sum(pieces, [])) == sorted(Generator(1).random(4000))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda g: Generator(-1), ValueError, "seed -1"),
        (lambda g: Generator(1.5), TypeError, "integer"),
        (lambda g: Generator(1, "pcg"), ValueError, "'pcg' is not one of philox, xorwow"),
        (lambda g: setattr(g, "offset", -1), ValueError, "offset"),
        (lambda g: setattr(g, "state", "nonsense"), ValueError, "saved state"),
        (lambda g: g.normal(0, -1), ValueError, "-1"),
        (lambda g: g.normal(0, [1, -1]), ValueError, "element 1: sigma is -1"),
        (lambda g: g.normal([1j, 0]), TypeError, "real"),
        (lambda g: g.normal([1, 2], size=3), ValueError, "broadcast"),
        (lambda g: g.normal([[1], [2]], size=3), ValueError, "broadcast"),
        (lambda g: g.normal(size=-1), ValueError, "negative"),
        (lambda g: g.normal(dtype="int32"), ValueError, "floating"),
        (lambda g: g.normal(dtype="complex64"), TypeError, "complex64"),
        (lambda g: g.normal(dtype=np.longdouble), TypeError, "float128"),
        (lambda g: g.normal(size=3, out=np.zeros(4)), ValueError, "shape"),
        (lambda g: g.normal(dtype="float32", out=np.zeros(4)), TypeError, "float64"),
        (lambda g: g.normal(like="cuda"), TypeError, "like must be"),
        (lambda g: g.normal(out=[0.0]), TypeError, "list"),
        (lambda g: g.normal(out=np.frombuffer(bytes(8))), ValueError, "read-only"),
        (lambda g: g.normal(out=np.zeros(2, ">f8")), ValueError, "plainly"),
        (lambda g: g.gamma([1, -2]), ValueError, "element 1: the shape is -2"),
        (lambda g: g.poisson([1, -1]), ValueError, "-1"),
        (lambda g: g.integers(0), ValueError, "low is 0, but must be below high, which is 0"),
        (lambda g: g.integers(257, dtype="uint8"), ValueError, "uint8"),
        (lambda g: g.integers(-1, 1, dtype="uint64"), ValueError, "uint64"),
        (lambda g: g.integers(5, dtype=float), TypeError, "float64"),
        (lambda g: g.bits(dtype=bool), TypeError, "bool"),
    ],
)
def test_bad_arguments_are_named_and_consume_nothing(call, error, message):
    generator = Generator(1)
    with pytest.raises(error, match=message):
        call(generator)
    assert generator.offset == 0

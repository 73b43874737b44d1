"""whitecap.random.Generator against the C API's bits, NumPy's interface and the distributions' laws."""

import copy
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.stats
from support import ROOT, assert_close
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


@pytest.mark.parametrize("name", [n for n in dir(Generator) if n[0] != "_" and hasattr(np.random.Generator, n)])
def test_the_arguments_are_numpys(name):
    ours, theirs = (list(inspect.signature(getattr(c, name)).parameters) for c in (Generator, np.random.Generator))
    assert ours[: len(theirs)] == theirs


@pytest.mark.parametrize(
    ("name", "arguments", "law"),
    [
        ("uniform", (-2, 5), scipy.stats.uniform(-2, 7)),
        ("normal", (3, 0.5), scipy.stats.norm(3, 0.5)),
        ("lognormal", (0, 0.5), scipy.stats.lognorm(0.5)),
        ("exponential", (4,), scipy.stats.expon(scale=4)),
        ("gamma", (0.7, 3), scipy.stats.gamma(0.7, scale=3)),
        ("standard_gamma", (5,), scipy.stats.gamma(5)),
        ("chisquare", (3,), scipy.stats.chi2(3)),
    ],
)
def test_parameters_mean_what_they_do_in_numpy(package, name, arguments, law):
    values = package.get(getattr(Generator(1), name)(*arguments, size=20000, like=package.like))
    assert scipy.stats.kstest(values, law.cdf).pvalue > 1e-3
    assert scipy.stats.kstest(1.1 * values, law.cdf).pvalue < 1e-3


@pytest.mark.parametrize(("name", "first"), [("uniform", [-1]), ("normal", [2]), ("exponential", []), ("gamma", [3])])
def test_an_array_parameter_broadcasts(package, name, first):
    last = np.array([0.5, 2, 7])
    values = package.get(getattr(Generator(1), name)(*first, package.put(last), size=(4, 3)))
    for column, value in enumerate(last):
        assert_close(values[:, column], getattr(Generator(1), name)(*first, value, size=(4, 3))[:, column])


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
        (lambda g: Generator(2**64), ValueError, "seed"),
        (lambda g: Generator(1.5), TypeError, "integer"),
        (lambda g: Generator(1, "pcg"), ValueError, "'pcg' is not one of philox, xorwow"),
        (lambda g: setattr(g, "offset", -1), ValueError, "offset"),
        (lambda g: setattr(g, "state", "nonsense"), ValueError, "saved state"),
        (lambda g: g.normal(0, -1), ValueError, "-1"),
        (lambda g: g.normal(0, [1, -1]), ValueError, "scale"),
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
        (lambda g: g.gamma([1, 2]), TypeError, "one number"),
        (lambda g: g.poisson([1, -1]), ValueError, "-1"),
        (lambda g: g.integers(0), ValueError, "no range"),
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

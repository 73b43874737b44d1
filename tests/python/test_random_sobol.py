"""whitecap.random.Sobol against SciPy's points, the net property and the known rates of convergence."""

import pickle

import numpy as np
import pytest
from scipy import stats
from whitecap.random import Generator, Sobol


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize("order", ["C", "F"])
def test_plain_points_are_scipys(package, bits, order):
    ours = package.get(Sobol(90, scramble=False, bits=bits).random(1024, order=order, like=package.like))
    assert np.array_equal(ours, stats.qmc.Sobol(90, scramble=False, bits=bits).random(1024))


def test_every_direction_number_is_scipys():
    numbers = stats.qmc.Sobol(21201, scramble=False, bits=64)._sv
    for k in range(53):  # Point 2^(k + 1) - 1 has the Gray code 2^k.
        point = Sobol(21201, scramble=False, bits=64).fast_forward(2 ** (k + 1) - 1).random()
        assert np.array_equal(point[0], numbers[:, k] / 2.0**64)


def is_net(points):
    """Whether each box of area 1 / n whose sides are powers of two has one of the n points."""
    m = len(points).bit_length() - 1
    boxes = (np.floor(points * [2**k, 2 ** (m - k)]) @ [2 ** (m - k), 1] for k in range(m + 1))
    return all(len(np.unique(each)) == len(points) for each in boxes)


@pytest.mark.parametrize(("bits", "first"), [(32, 0), (32, 2**32 - 4096), (64, 2**40)])
def test_scrambled_points_form_a_net(package, bits, first):
    points = package.get(Sobol(50, seed=1, bits=bits).fast_forward(first).random_base2(12, like=package.like))
    assert is_net(points[:, :2])
    assert (np.sort(np.floor(points * 4096), axis=0) == np.arange(4096)[:, None]).all()
    assert not is_net(Generator(1).random((4096, 2)))


def test_the_error_of_a_smooth_integral_falls_at_owens_rate():
    def rate(points):
        sums = np.array([np.cumsum(np.prod(np.exp(points(seed)) / (np.e - 1), axis=1) - 1) for seed in range(64)])
        sizes = 2 ** np.arange(6, 15)
        return np.polyfit(np.log(sizes), np.log(np.sqrt(np.mean(sums[:, sizes - 1] ** 2, axis=0)) / sizes), 1)[0]

    plain = Sobol(2, scramble=False).random(2**14)
    assert rate(lambda seed: Sobol(2, seed=seed).random(2**14)) < -1.35
    assert rate(lambda seed: (plain + Generator(seed).random(2)) % 1) > -1.1
    assert rate(lambda seed: Generator(seed).random((2**14, 2))) > -0.6


def test_over_seeds_a_point_is_uniform_and_its_dimensions_are_independent():
    points = np.concatenate([Sobol(2, seed=seed).fast_forward(5).random() for seed in range(4000)])
    for scale in (1, 2**12, 2**28):
        assert stats.chisquare(np.histogram2d(*(points * scale % 1).T, 8, [(0, 1)] * 2)[0].ravel()).pvalue > 1e-4


@pytest.mark.parametrize(("dtype", "error"), [("float32", 1e-6), ("float64", 1e-14)])
def test_normal_values_are_the_quantiles_of_the_cells_middles(package, dtype, error):
    normal = package.get(Sobol(3, scramble=False).normal(2**17, dtype=dtype, like=package.like))
    assert np.allclose(normal, stats.norm.ppf(Sobol(3, scramble=False).random(2**17) + 2.0**-33), 0, error)


def test_any_cuts_give_the_same_points(mutable):
    whole, sobol = Sobol(5, seed=[1, 2]).random(300, dtype="float32"), Sobol(5, seed=[1, 2])
    assert np.array_equal(mutable.get(sobol.random(7, dtype="float32", like=mutable.like)), whole[:7])
    copy = pickle.loads(pickle.dumps(sobol.fast_forward(93)))
    out = mutable.put(np.zeros((5, 400), "float32"))[:, ::2].T
    assert np.array_equal(mutable.get(copy.random(out=out)), whole[100:])
    assert (sobol.num_generated, copy.num_generated) == (100, 300)
    assert np.array_equal(sobol.reset().random(300, dtype="float32"), whole)
    assert not np.array_equal(Sobol(5).random(), Sobol(5).random())


@pytest.mark.parametrize("source", [np.random.default_rng, np.random.RandomState, Generator])
def test_a_generator_gives_a_new_seed_each_time(source):
    generator = source(1)
    first, second = Sobol(2, rng=generator), Sobol(2, seed=generator)
    assert first.seed == Sobol(2, seed=source(1)).seed != second.seed
    assert np.array_equal(first.random(4), Sobol(2, rng=first.seed).random(4))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s: Sobol(21202), ValueError, "at most 21201 dimensions, not 21202"),
        (lambda s: Sobol(-1), ValueError, "-1"),
        (lambda s: Sobol(2, bits=30), ValueError, "bits is 30"),
        (lambda s: s.random(2), ValueError, "use 64 bits"),
        (lambda s: s.random(-1), ValueError, "negative"),
        (lambda s: s.random_base2(-1), ValueError, "m is -1"),
        (lambda s: s.random(dtype="float16"), TypeError, "float16"),
        (lambda s: s.random(out=np.zeros((1, 3))), ValueError, "shape"),
        (lambda s: s.fast_forward(2), ValueError, "bits=64"),
        (lambda s: s.fast_forward(-1), ValueError, "-1"),
    ],
)
def test_bad_arguments_are_named_and_consume_nothing(call, error, message):
    sobol = Sobol(2).fast_forward(2**32 - 1)
    with pytest.raises(error, match=message):
        call(sobol)
    assert sobol.num_generated == 2**32 - 1

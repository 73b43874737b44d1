"""Each distribution and way of sampling against its exact law, with a control that must fail."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats
from whitecap.random import Generator

ENGINES = ["philox", "xorwow", "mrg32k3a"]
LIMIT = 5  # In standard errors.
SIZE = 2**16

LAWS = [
    ("uniform", (-2, 5), stats.uniform(-2, 7)),
    ("normal", (3, 0.5), stats.norm(3, 0.5)),
    ("lognormal", (0, 0.5), stats.lognorm(0.5)),
    ("exponential", (4,), stats.expon(scale=4)),
    ("gamma", (0.7, 3), stats.gamma(0.7, scale=3)),
    ("standard_gamma", (5,), stats.gamma(5)),
    ("chisquare", (3,), stats.chi2(3)),
    ("beta", (0.3, 0.8), stats.beta(0.3, 0.8)),
    ("beta", (40, 2.5), stats.beta(40, 2.5)),
    ("standard_t", (0.7,), stats.t(0.7)),
    ("standard_t", (9,), stats.t(9)),
    ("f", (1, 7), stats.f(1, 7)),
    ("f", (30, 1.5), stats.f(30, 1.5)),
    ("binomial", (5, 0.9), stats.binom(5, 0.9)),
    ("binomial", (59, 0.5), stats.binom(59, 0.5)),
    ("binomial", (60, 0.5), stats.binom(60, 0.5)),
    ("binomial", (10**9, 2e-8), stats.binom(10**9, 2e-8)),
    ("binomial", (10**9, 4e-8), stats.binom(10**9, 4e-8)),
    ("binomial", (3000, 0.7), stats.binom(3000, 0.7)),
    ("geometric", (0.3,), stats.geom(0.3)),
    ("geometric", (1e-6,), stats.geom(1e-6)),
    ("negative_binomial", (0.5, 0.2), stats.nbinom(0.5, 0.2)),
    ("negative_binomial", (300, 0.4), stats.nbinom(300, 0.4)),
]

QUANTILES = [
    ("standard_cauchy", (), stats.cauchy()),
    ("gumbel", (1, 2), stats.gumbel_r(1, 2)),
    ("laplace", (1, 2), stats.laplace(1, 2)),
    ("logistic", (1, 2), stats.logistic(1, 2)),
    ("pareto", (3,), stats.lomax(3)),
    ("power", (0.4,), stats.powerlaw(0.4)),
    ("rayleigh", (2,), stats.rayleigh(scale=2)),
    ("triangular", (-1, 0, 3), stats.triang(0.25, -1, 4)),
    ("weibull", (1.7,), stats.weibull_min(1.7)),
]


def deviation(counts, probabilities):
    """Of Pearson's statistic, in standard errors."""
    expected = np.sum(counts) * np.asarray(probabilities)
    return stats.norm.isf(stats.chi2.sf(np.sum((counts - expected) ** 2 / expected), len(expected) - 1))


def deviations(values, law):
    """Over 128 cells, and of the mass in the outer 1%, 0.1% and 0.01% on each side."""
    if hasattr(law, "pmf"):  # Spreading each atom evenly over its step makes u uniform for a discrete law too.
        atoms, places = np.unique(values, return_inverse=True)
        u = law.cdf(atoms)[places] - law.pmf(atoms)[places] * np.random.default_rng(1).random(len(values))
    else:
        u = law.cdf(values.astype(float))
    tails = [(np.sum(side < mass), mass * len(u)) for side in (u, 1 - u) for mass in (1e-2, 1e-3, 1e-4)]
    cells = np.histogram(u, 128, (0, 1))[0]
    return deviation(cells, np.full(128, 1 / 128)), max(abs(seen - due) / math.sqrt(due) for seen, due in tails)


@pytest.mark.parametrize(("name", "arguments", "law"), LAWS + QUANTILES, ids=lambda x: x if isinstance(x, str) else "")
def test_every_engine_follows_the_law(name, arguments, law):
    narrow = "int32" if hasattr(law, "pmf") else "float32"
    for engine, dtype in zip(ENGINES, (None, narrow, None), strict=True):
        values = getattr(Generator(2024, engine), name)(*arguments, size=SIZE, dtype=dtype)
        assert max(deviations(values, law)) < LIMIT, engine
    smallest = np.sort(values)[: SIZE * 9 // 10]
    assert min(deviations(np.concatenate([smallest, smallest[: SIZE // 10]]), law)) > LIMIT


@pytest.mark.parametrize(("name", "arguments", "law"), QUANTILES, ids=lambda x: x if isinstance(x, str) else "")
def test_a_closed_form_is_the_quantile_of_the_values_bits(name, arguments, law):
    bits = Generator(1).bits(SIZE, "uint64")
    lower, upper = (bits + 0.5) / 2**64, (~bits + 0.5) / 2**64
    expected = np.where(lower < 0.5, law.ppf(lower), law.isf(upper))
    np.testing.assert_allclose(getattr(Generator(1), name)(*arguments, size=SIZE), expected, rtol=1e-11, atol=1e-13)


def test_extreme_parameters_keep_their_laws():
    generator = Generator(1)
    coins = generator.beta(1e-90, 3e-90, SIZE)
    assert deviation([np.sum(coins == 0), np.sum(coins == 1)], [0.75, 0.25]) < LIMIT and np.isin(coins, (0, 1)).all()
    corners = generator.dirichlet([1e-9, 2e-9, 1e-9], SIZE)
    assert deviation(np.sum(corners == 1, axis=0), [0.25, 0.5, 0.25]) < LIMIT
    counts = generator.binomial(2**53, 0.25, SIZE)
    assert max(deviations((counts - 2**51) / math.sqrt(3 * 2**49), stats.norm())) < LIMIT
    assert deviation(np.bincount(counts % 4), [0.25] * 4) < LIMIT


def order_counts(rows):
    return np.unique(rows, axis=0, return_counts=True)[1]


def test_every_order_is_equally_likely(package):
    rows = package.put(np.tile(np.arange(4), (24000, 1)))
    counts = order_counts(package.get(Generator(1).permuted(rows, axis=1)))
    assert len(counts) == 24 and deviation(counts, np.full(24, 1 / 24)) < LIMIT

    naive, index = np.tile(np.arange(4), (24000, 1)), np.arange(24000)  # Each position is swapped with any other.
    for j, k in enumerate(Generator(1).integers(4, size=(4, 24000))):
        naive[index, j], naive[index, k] = naive[index, k], naive[index, j].copy()
    assert deviation(order_counts(naive), np.full(24, 1 / 24)) > LIMIT


def test_weights_hold_with_and_without_replacement(package):
    p = np.array([0.5, 0, 0.3, 0.15, 0.05])
    counts = np.bincount(package.get(Generator(1).choice(5, SIZE, p=package.put(p))))
    assert counts[1] == 0 and deviation(counts[p > 0], p[p > 0]) < LIMIT

    generator, pairs = Generator(1), list(itertools.permutations([0, 2, 3, 4], 2))
    counts = order_counts([generator.choice(5, 2, replace=False, p=p) for _ in range(2000)])
    assert deviation(counts, [p[i] * p[j] / (1 - p[i]) for i, j in pairs]) < LIMIT
    assert deviation(counts, [p[i] * p[j] / (1 - p[j]) for i, j in pairs]) > LIMIT


def test_arrays_follow_the_permutation_of_their_indices(package):
    x = np.arange(60.0).reshape(3, 20)
    order = Generator(1).permutation(20)
    assert np.array_equal(package.get(Generator(1).permutation(20, like=package.like)), order)
    assert np.array_equal(package.get(Generator(1).permutation(package.put(x), axis=1)), x[:, order])
    assert np.array_equal(package.get(Generator(1).choice(package.put(x.T), 7, replace=False)), x.T[order[:7]])
    assert np.array_equal(package.get(Generator(1).permuted(package.put(x.T), axis=0))[:, 0], order)
    assert np.array_equal(package.get(Generator(1).permuted(package.put(x))).ravel(), Generator(1).permutation(60))
    if package.mutable:
        Generator(1).shuffle(y := package.put(x), axis=-1)
        assert np.array_equal(package.get(y), x[:, order])
    Generator(1).shuffle(words := list(map(str, range(20))))
    assert words == list(map(str, order))


def test_vectors_have_their_marginal_laws(package):
    alpha, p = np.array([0.4, 3, 1.5]), np.array([0.2, 0.01, 0.79])
    shares = package.get(Generator(1).dirichlet(package.put(alpha), SIZE))
    counts = package.get(Generator(1).multinomial(400, package.put(p), SIZE))
    assert np.allclose(shares.sum(1), 1, rtol=0, atol=1e-15) and (counts.sum(1) == 400).all()
    for j in range(3):
        assert max(deviations(shares[:, j], stats.beta(alpha[j], alpha.sum() - alpha[j]))) < LIMIT
        assert max(deviations(counts[:, j], stats.binom(400, p[j]))) < LIMIT


def test_sums_over_long_vectors_have_their_laws():
    p = np.random.default_rng(1).dirichlet(np.ones(75))
    shares, counts = Generator(1).dirichlet(30 * p, 2**13), Generator(1).multinomial(900, p, 2**13)
    assert np.allclose(shares.sum(1), 1, rtol=0, atol=1e-15) and (counts.sum(1) == 900).all()
    for part in (slice(5, 12), slice(60, 68), slice(70, None), slice(None, None, 8)):
        mass = p[part].sum()
        assert max(deviations(shares[:, part].sum(1), stats.beta(30 * mass, 30 - 30 * mass))) < LIMIT
        assert max(deviations(counts[:, part].sum(1), stats.binom(900, mass))) < LIMIT


@pytest.mark.parametrize("rank", [3, 6])
def test_every_projection_of_a_multivariate_normal_is_normal(package, rank):
    random = np.random.default_rng(1)
    mean, factor = random.normal(size=6), random.normal(size=(6, rank)) * np.logspace(-4, 4, 6)[:, None]
    values = package.get(Generator(1).multivariate_normal(package.put(mean), factor @ factor.T, SIZE))
    for direction in random.normal(size=(4, 6)) * np.logspace(4, -4, 6):
        assert max(deviations((values - mean) @ direction, stats.norm(0, np.linalg.norm(direction @ factor)))) < LIMIT


def test_a_covariance_from_f32_data_is_accepted():
    data = np.random.default_rng(1).normal(size=(5, 40)).astype("float32")
    values = Generator(1).multivariate_normal(np.zeros(40), data.T @ data, SIZE)
    assert np.allclose(np.cov(values.T), data.T @ data, atol=0.4)

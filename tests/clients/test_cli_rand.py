"""`whitecap rand` passes each option to the generator, and writes what NumPy reads."""

import os
import subprocess

import numpy as np
import pytest


def draw(program, options):
    name, *rest = options.split()
    program("rand", name, "out.npy", *rest)
    return np.load("out.npy")


def test_words_are_philoxs_known_answer(program):
    assert draw(program, "bits --shape 2x2").tolist() == [[0x6627E8D5, 0xE169C58D], [0xBC57AC4C, 0x9B00DBD8]]


def test_curands_ordering_gives_curands_words(program):
    words = draw(program, "bits --shape 2 --engine xorwow --ordering curand --seed 1234")
    assert words.tolist() == [0x253D5E15, 0xD1F7605A]


@pytest.mark.parametrize(
    ("options", "dtype", "mean", "variance"),
    [
        ("normal", np.float32, 0, 1),
        ("normal --mean -3 --sigma 2 --type f64 --engine mrg32k3a", np.float64, -3, 4),
        ("normal --type f16 --engine xorwow", np.float16, 0, 1),
        ("complex-normal --sigma 2", np.complex64, 0, 4),
        ("uniform --low 2 --high 8", np.float32, 5, 3),
        ("log-normal --sigma 0.5", np.float32, np.exp(0.125), np.expm1(0.25) * np.exp(0.25)),
        ("exponential --scale 2", np.float32, 2, 4),
        ("gamma --k 3 --scale 2", np.float32, 6, 12),
        ("poisson --lambda 7", np.int64, 7, 7),
        ("bernoulli --p 0.25", np.uint8, 0.25, 0.1875),
        ("gamma", np.float32, 1, 1),
        ("beta --a 0.5 --b 1.5 --type f64", np.float64, 0.25, 0.0625),
        ("triangular --left 0 --mode 3 --right 4", np.float32, 7 / 3, 13 / 18),
        ("laplace --location 3 --scale 2", np.float32, 3, 8),
        ("weibull --k 1", np.float32, 1, 1),
        ("negative-binomial --n 2.5 --p 0.25", np.int64, 7.5, 30),
        ("integers-below --high 3", np.int64, 1, 2 / 3),
        ("choice --size 5", np.int64, 2, 2),
        ("integers --low -2 --high 2 --type i8", np.int8, 0, 2),
    ],
)
def test_each_distribution_has_its_type_and_moments(program, options, dtype, mean, variance):
    values = draw(program, f"{options} --shape 200x500")
    assert (values.dtype, values.shape) == (dtype, (200, 500))
    values = values.astype(complex)
    assert abs(values.mean() - mean) < 5 * np.sqrt(variance / values.size)
    assert values.var() == pytest.approx(variance, rel=0.05)


def test_sobols_points_are_rows_of_the_known_sequence(program):
    points = draw(program, "sobol --shape 4x3 --no-scramble --offset 1 --type f64")
    assert (8 * points).tolist() == [[4, 4, 4], [6, 2, 2], [2, 6, 6], [3, 3, 5]]


def test_scrambled_points_stay_stratified_across_chunks(program):
    points = draw(program, "sobol --shape 65536x40 --seed 3 --type u32")
    assert (np.sort(points >> 16, axis=0) == np.arange(65536)[:, None]).all()
    normals = draw(program, "sobol --shape 9x40 --seed 3 --distribution normal --offset 65527")
    np.testing.assert_array_equal(normals > 0, points[-9:] >= 2**31)


def test_permutations_and_choices_are_indices(program):
    orders = draw(program, "permutation --shape 3x50")
    assert (np.sort(orders) == np.arange(50)).all() and len({row.tobytes() for row in orders}) == 3
    np.save("weights.npy", [1, 0, 3])
    assert np.bincount(draw(program, "choice --shape 9999 --weights weights.npy")) == pytest.approx(
        [2500, 0, 7500], rel=0.07
    )
    assert sorted(draw(program, "choice --shape 2 --weights weights.npy --without-replacement")) == [0, 2]


def test_vectors_lie_along_a_further_axis(program):
    shares = draw(program, "dirichlet --shape 100x200 --alpha 1,2,5")
    assert shares.shape == (100, 200, 3) and shares.mean((0, 1)) == pytest.approx([0.125, 0.25, 0.625], abs=0.006)
    counts = draw(program, "multinomial --shape 9999 --n 10 --p 0.2,0.8")
    assert (counts.sum(1) == 10).all() and counts.mean(0) == pytest.approx([2, 8], abs=0.06)
    normals = draw(program, "multivariate-normal --shape 40000 --mean 1,-1 --covariance 2,-1,-1,3")
    assert normals.mean(0) == pytest.approx([1, -1], abs=0.05)
    np.testing.assert_allclose(np.cov(normals.T), [[2, -1], [-1, 3]], atol=0.1)


def test_seed_stream_and_engine_each_change_the_words(program):
    choices = ["", "--seed 1", "--seed 18446744073709551615", "--stream 1", "--engine xorwow", "--engine mrg32k3a"]
    assert len({draw(program, f"bits --shape 4 {choice}").tobytes() for choice in choices}) == len(choices)


def test_a_leading_zero_is_not_octal(program):
    assert draw(program, "bits --shape 1 --seed 010") == draw(program, "bits --shape 1 --seed 10")


def test_endless_words_continue_one_stream_and_end_quietly(program):
    count = 5_000_000  # Several of the command's chunks.
    with subprocess.Popen(
        [program.path, "rand", "bits", "-"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        words = np.frombuffer(process.stdout.read(4 * count), np.uint32)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    np.testing.assert_array_equal(words, draw(program, f"bits --shape {count}"))
    np.testing.assert_array_equal(words[-9:], draw(program, f"bits --shape 9 --offset {count - 9}"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("normal out.npy", "--shape"),
        ("normal out.npy --shape 4 --seed -1", "--seed"),
        ("normal out.npy --shape 4 --seed 18446744073709551616", "--seed"),
        ("normal out.npy --shape 4 --sigma -1", "sigma"),
        ("normal out.npy --shape 4 --lambda 1", "--lambda"),
        ("normal out.npy --shape 4 --engine mt", "philox"),
        ("complex-normal out.npy --shape 4 --type f16", "--type"),
        ("log-normal out.npy --shape 999 --mean 100", "f32"),
        ("normal out.npy --shape 999 --sigma 6e4 --type f16", "f16"),
        ("exponential out.npy --shape 999 --scale 1e308 --type f64", "f64"),
        ("beta out.npy --shape 4 --a 1", "--b is required"),
        ("sobol out.npy --shape 4", "POINTSxDIMENSIONS"),
        ("sobol out.npy --shape 4x21202", "21201"),
        ("sobol out.npy --shape 4x2 --bits 16", "16"),
        ("choice out.npy --shape 4", "--weights"),
        ("choice out.npy --shape 4 --size 3 --without-replacement", "3"),
        ("multivariate-normal out.npy --shape 4 --mean 0,0 --covariance 1,0,1", "needs 4"),
        ("multivariate-normal out.npy --shape 4 --mean 0,0 --covariance 1,2,2,1", "semidefinite"),
        ("lottery out.npy --shape 4", "normal"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(program, options, message):
    assert message in program.error("rand", *options.split())
    assert not os.listdir()

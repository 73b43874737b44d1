"""`whitecap fft` gives what numpy.fft gives."""

import numpy as np
import pytest


def noise(shape, dtype):
    parts = np.random.default_rng(1).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.issubdtype(dtype, np.complexfloating) else parts[0]).astype(dtype)


def transform(program, array, options=""):
    np.save("in.npy", array)
    program("fft", "in.npy", "out.npy", *options.split())
    return np.load("out.npy")


def relative_error(result, expected):
    assert result.shape == expected.shape
    return np.linalg.norm(result - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("real_type", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("function", "shape", "options", "keywords"),
    [
        (np.fft.fftn, (6, 10, 7), "", {}),
        (np.fft.fftn, (3, 101), "--axes -1", {"axes": [-1]}),
        (np.fft.fftn, (6, 10, 7), "--axes 0,2", {"axes": [0, 2]}),
        (np.fft.fftn, (4, 12, 30), "--shape 9x35", {"s": [9, 35], "axes": [1, 2]}),
        (
            np.fft.fftn,
            (12, 30),
            "--axes -1,-2 --shape 8x16 --norm ortho",
            {"s": [8, 16], "axes": [1, 0], "norm": "ortho"},
        ),
        (np.fft.ifftn, (6, 10, 7), "--inverse", {}),
        (np.fft.ifftn, (60,), "--inverse --norm forward", {"norm": "forward"}),
        (np.fft.rfftn, (6, 10), "--real", {}),
        (np.fft.rfftn, (9, 4, 6), "--real --axes 2,0 --norm forward", {"axes": [2, 0], "norm": "forward"}),
        (np.fft.irfftn, (6, 9), "--real --inverse", {}),
        (np.fft.irfftn, (9, 18), "--real --inverse --shape 9x35", {"s": [9, 35], "axes": [0, 1]}),
        (np.fft.irfftn, (9, 5), "--real --inverse --axes 0 --shape 10", {"s": [10], "axes": [0]}),
    ],
)
def test_result_and_type_are_numpys(program, real_type, function, shape, options, keywords):
    array = noise(shape, real_type if function is np.fft.rfftn else np.result_type(real_type, np.complex64))
    result = transform(program, array, options)
    assert result.dtype == function(array, **keywords).dtype
    expected = function(array.astype(np.result_type(array, np.longdouble)), **keywords)
    assert relative_error(result, expected) < 8 * np.finfo(real_type).eps


@pytest.mark.parametrize(("precision", "rounding"), [("f16", 2.0**-11), ("bf16", 2.0**-8), ("f32", 2.0**-22)])
@pytest.mark.parametrize(
    ("function", "options"), [(np.fft.fftn, ""), (np.fft.rfftn, "--real"), (np.fft.irfftn, "--real --inverse")]
)
def test_precision_sets_the_error(program, precision, rounding, function, options):
    array = noise((12, 20), np.float64 if function is np.fft.rfftn else np.complex128)
    result = transform(program, array, f"{options} --precision {precision}")
    assert result.real.dtype == np.float32
    assert rounding / 16 < relative_error(result, function(array)) < 2 * rounding


def test_f16_rounds_as_numpy_does(program):
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float64)
    values = np.concatenate([halves, -(halves[1:] + halves[:-1]) / 2, [65519, 1e-9]])
    result = transform(program, values[:, None], "--axes 1 --precision f16")
    np.testing.assert_array_equal(result[:, 0].real, values.astype(np.float16))


def test_an_empty_batch_gives_an_empty_array(program):
    assert transform(program, np.zeros((0, 8)), "--real --axes 1").shape == (0, 5)


@pytest.mark.parametrize(
    ("array", "options", "message"),
    [
        (np.ones((4, 4)), "--axes 2", "axis 2 is out of range"),
        (np.ones((4, 4)), "--axes 1,-1", "axis 1 is named twice"),
        (np.ones((4, 4)), "--axes 0 --shape 4x4", "2 lengths for 1"),
        (np.ones(4), "--shape 4x4", "2 lengths for 1"),
        (np.ones(4), "--shape 4,4", "is not a shape"),
        (np.ones(4), "--shape 0", "is not a shape"),
        (np.ones(4), "--shape 9999999999999999", "limit"),
        (np.ones((0, 4)), "", "axis 0 has length 0"),
        (np.ones(1), "--real --inverse", "axis 0 has length 0"),
        (np.float64(1), "", "no axes"),
        (np.ones(4, complex), "--real", "complex128"),
        (np.full(4, 1e6), "--precision f16", "too large for f16"),
    ],
)
def test_a_senseless_request_is_named(program, array, options, message):
    np.save("in.npy", array)
    assert message in program.error("fft", "in.npy", "out.npy", *options.split())


@pytest.mark.parametrize(
    ("array", "options", "message"),
    [
        (np.full(1024, 100.0), "--precision f16", "values up to 100 is too large for f16"),
        (np.full(1024, 1e37), "--precision bf16 --real", "too large for bf16"),
        (np.full(1024, 1e37, np.float32), "", "too large for f32"),
        (np.full(1024, 1e307), "--real --inverse --norm forward", "too large for f64"),
        (np.array([[np.nan, 4e4], [1, 4e4]]), "--precision f16 --axes 0", "too large for f16"),
        (np.full(8, 1e-9), "--precision f16", "1e-09, is too small for f16"),
        (np.eye(1, 4096) / 2**14, "--precision f16 --inverse", "too small for f16"),
    ],
)
def test_a_result_out_of_range_does_not_replace_the_input(program, array, options, message):
    np.save("in.npy", array)
    assert message in program.error("fft", "in.npy", "in.npy", *options.split())
    np.testing.assert_array_equal(np.load("in.npy"), array)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_nan_spoils_only_its_own_transform(program, axis):
    array = np.ones((4, 6))
    array[1, 2] = np.nan
    result = transform(program, array, f"--real --axes {axis}")
    np.testing.assert_array_equal(np.isnan(result), np.isnan(np.fft.rfft(array, axis=axis)))

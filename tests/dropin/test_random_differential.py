"""Seeded random calls, valid and invalid, get the same statuses and values from the drop-in as from cuRAND."""

import ctypes
import os
import random
import sys

import numpy as np
import pytest
from foreign import ints

ENGINES = {"default": 100, "xorwow": 101, "mrg32k3a": 121, "philox": 161, "sobol32": 201, "sobol64": 203}
SCRAMBLED = {"scrambled sobol32": 202, "scrambled sobol64": 204}
# A call's name, its type, and how far its values may be from cuRAND's.
DRAWS = [
    ("Generate", np.uint32, 0),
    ("GenerateLongLong", np.uint64, 0),
    ("GenerateUniform", np.float32, 0),
    ("GenerateUniformDouble", np.float64, 0),
    ("GenerateNormal", np.float32, 2e-5),
    ("GenerateNormalDouble", np.float64, 1e-13),
    ("GenerateLogNormal", np.float32, 2e-5),
    ("GenerateLogNormalDouble", np.float64, 1e-13),
    ("GeneratePoisson", np.uint32, None),
]


def draws_of(engine):
    """Those that Whitecap serves."""
    return [draw for draw in DRAWS if not ("sobol" in engine and "Poisson" in draw[0])]


def offset_bits(curand, engine, device):
    version = ints(0)
    assert curand.GetVersion(version) == 0
    # On the host, cuRAND 10.4.0 drops the high half of this engine's offset. 10.4.5 does not.
    faulty = engine == "scrambled sobol64" and device is None and version[0] < 10405
    return 31 if faulty or "sobol32" in engine else 50


def random_setting(pick, engine, bits):
    far = pick.getrandbits(bits)
    orderings = [100, 101, 103, 201, 7] + ([] if engine in ("default", "xorwow") else [102])
    return pick.choice(
        [
            ("SetPseudoRandomGeneratorSeed", pick.choice([0, 1, 1234, pick.getrandbits(63)])),
            ("SetGeneratorOffset", pick.choice([0, 0, 1, 6, pick.getrandbits(20), far])),
            ("SetGeneratorOrdering", pick.choice(orderings)),
            ("GenerateSeeds",),
            ("SetQuasiRandomGeneratorDimensions", pick.choice([0, 1, 2, 2, 3, 50, 20001])),
        ]
    )


def draw(api, generator, device, name, values, parameters):
    if device is None:
        values = values.copy()
        return getattr(api, name)(generator, values, len(values) - 1, *parameters), values
    device.upload(device.output, values)
    status = getattr(api, name)(generator, device.output, len(values) - 1, *parameters)
    return status, device.download(device.output, values, device.stream)


def compare(ours, theirs, engine, seed, steps, device=None):
    pick = random.Random(f"{engine} {seed}")
    create = "CreateGenerator" if device else "CreateGeneratorHost"
    pairs = [(api, api.made_by(create, (ENGINES | SCRAMBLED)[engine])) for api in (ours, theirs)]
    for api, generator in pairs if device else []:
        assert api.SetStream(generator, device.stream) == 0
    history = []
    for _ in range(steps):
        if pick.random() < 0.3:
            name, *arguments = random_setting(pick, engine, offset_bits(theirs, engine, device))
            history.append((name, *arguments))
            assert len({getattr(api, name)(generator, *arguments) for api, generator in pairs}) == 1, history
            continue
        name, dtype, tolerance = pick.choice(draws_of(engine))
        real = ctypes.c_float if dtype == np.float32 else ctypes.c_double
        parameters = [real(pick.uniform(-1, 1)), real(pick.uniform(0, 1))] if "Normal" in name else []
        if "Poisson" in name:
            parameters = [real(pick.choice([-1, 0, 3.5]))]
        count = pick.choice([0, 1, 2, 3, pick.randrange(100), 2 * pick.randrange(5000)])
        history.append((name, count, *parameters))
        blank = np.full(count + 1, 77, dtype)
        (status, actual), (wanted_status, wanted) = (draw(*pair, device, name, blank, parameters) for pair in pairs)
        assert status == wanted_status, history
        if tolerance is not None:
            np.testing.assert_allclose(actual, wanted, tolerance, tolerance, err_msg=str(history))
        elif status == 0 and count > 0:  # The counts are Whitecap's own, but the stream must go on in step.
            assert abs(actual[:-1].mean() - 3.5) < 6 * (3.5 / count) ** 0.5
    for api, generator in pairs:
        assert api.DestroyGenerator(generator) == 0


@pytest.mark.parametrize(
    ("engine", "steps"),
    [("default", 10), ("xorwow", 40), ("mrg32k3a", 5), ("philox", 200), ("sobol32", 200), ("sobol64", 200)],
)
def test_host_generators_agree(dropin, real_curand, engine, steps, alone):
    compare(dropin["curand"], real_curand, engine, 0, steps)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("engine", ENGINES)
def test_device_generators_agree(dropin, real_curand, gpu, engine, seed, alone):
    compare(dropin["curand"], real_curand, engine, seed, 100, gpu)


@pytest.mark.parametrize("on_gpu", [False, True])
@pytest.mark.parametrize("engine", SCRAMBLED)
def test_scrambled_sobol_generators_agree(dropin, real_curand, engine, on_gpu, request):
    compare(dropin["curand"], real_curand, engine, 0, 300, request.getfixturevalue("gpu") if on_gpu else None)


@pytest.mark.parametrize("engine", [202, 203, 204])
def test_the_first_points_of_every_dimension_are_curands(dropin, real_curand, engine):
    """Unscrambled, point 0 is at the very end of the tail."""
    values = np.zeros((2, 20000 * 5))
    for api, row in zip((dropin["curand"], real_curand), values, strict=True):
        generator = api.made_by("CreateGeneratorHost", engine)
        assert api.SetQuasiRandomGeneratorDimensions(generator, 20000) == 0
        assert api.GenerateNormalDouble(generator, row, len(row), ctypes.c_double(0), ctypes.c_double(1)) == 0
        assert api.DestroyGenerator(generator) == 0
    np.testing.assert_allclose(*values, 1e-13, 1e-13)


SCRAMBLED_DRAW = """
import ctypes
api, generator, word = ctypes.CDLL("libcurand.so.10"), ctypes.c_void_p(), ctypes.c_uint()
api.curandCreateGeneratorHost(ctypes.byref(generator), 202)
api.curandGenerate(generator, ctypes.byref(word), ctypes.c_size_t(1))
"""


def test_scrambled_sobol_points_are_drawn_by_whitecap(whitecap_run):
    result = whitecap_run(
        "--report", sys.executable, "-c", SCRAMBLED_DRAW, WHITECAP_CURAND_LIBRARY=os.environ["CURAND"]
    )
    assert "cuRAND: scrambled Sobol32 on the host" in result.stderr and "calls that went" not in result.stderr

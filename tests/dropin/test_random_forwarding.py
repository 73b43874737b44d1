"""What Whitecap lacks comes from cuRAND itself, whose host generators need no GPU. The drop-in must also find it."""

import ctypes
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from foreign import longs

CURAND = Path(os.environ["CURAND"])
WORDS, UNIFORM, NORMAL = ("Generate", np.uint32), ("GenerateUniformDouble", float), ("GenerateNormal", np.float32)
NORMAL_DOUBLE, WIDE_WORDS = ("GenerateNormalDouble", float), ("GenerateLongLong", np.uint64)


@pytest.fixture
def both(dropin, real_curand):
    """Runs a program of (library, generator) on the drop-in and on cuRAND, and returns both results."""

    def run(engine, program):
        for api in (dropin["curand"], real_curand):
            generator = api.made_by("CreateGeneratorHost", engine)
            yield program(api, generator)
            assert api.DestroyGenerator(generator) == 0

    return run


def draw(api, generator, call, count, sigma=1):
    name, dtype = call
    values = np.zeros(count, dtype)
    real = ctypes.c_double if dtype is float else ctypes.c_float
    return getattr(api, name)(generator, values, count, real(0.5), real(sigma)), values.tolist()


def test_another_engine_gives_curands_values_and_statuses(both):
    def program(api, generator):
        settings = [api.SetPseudoRandomGeneratorSeed(generator, 5), api.SetQuasiRandomGeneratorDimensions(generator, 3)]
        return settings, [
            draw(api, generator, call, count) for call in (WORDS, WIDE_WORDS, UNIFORM) for count in (6, 7)
        ]

    ours, theirs = both(141, program)
    assert ours == theirs and len(set(ours[1][4][1])) > 1


@pytest.mark.parametrize("engine", [201, 202, 203, 204])
def test_sobol_goes_over_at_its_point(both, engine):
    def program(api, generator):
        api.SetQuasiRandomGeneratorDimensions(generator, 3)
        draw(api, generator, UNIFORM, 30)
        return draw(api, generator, NORMAL, 9, sigma=-1), draw(api, generator, UNIFORM, 9)

    ours, theirs = both(engine, program)
    assert ours == theirs and ours[0][0] == 0


HIPRAND_THAT_COUNTS_POINTS = """
static unsigned long long offset, point, dimensions = 1;
int hiprandCreateGeneratorHost(void** handle) { return *handle = &point, 0; }
int hiprandDestroyGenerator(void) { return 0; }
int hiprandSetGeneratorOffset(void* handle, unsigned long long to) { return point = offset = to, 0; }
int hiprandSetQuasiRandomGeneratorDimensions(void* handle, unsigned to) { return dimensions = to, point = offset, 0; }
int hiprandGenerateUniformDouble(void* handle, double* output, unsigned long n) { return point += n / dimensions, 0; }
int hiprandGenerateNormal(void* handle, float* output, unsigned long n) { return *output = point, 0; }
"""


def test_hiprands_sobol_still_rewinds_to_its_offset_after_going_over(dropin, tmp_path, monkeypatch):
    stand_in = tmp_path / "libhiprand.so.1"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", stand_in], input=HIPRAND_THAT_COUNTS_POINTS, text=True, check=True
    )
    monkeypatch.setenv("WHITECAP_HIPRAND_LIBRARY", str(stand_in))
    api = dropin["hiprand"]
    generator = api.made_by("CreateGeneratorHost", 501)
    api.SetGeneratorOffset(generator, 7)
    api.SetQuasiRandomGeneratorDimensions(generator, 3)
    draw(api, generator, WORDS, 30)
    assert draw(api, generator, NORMAL, 3)[1][0] == 17
    api.SetQuasiRandomGeneratorDimensions(generator, 2)
    assert draw(api, generator, NORMAL, 2)[1][0] == 7
    assert api.DestroyGenerator(generator) == 0


def test_the_seeded_ordering_goes_on_from_whitecaps_draws(both):
    def program(api, generator):
        api.SetPseudoRandomGeneratorSeed(generator, 9)
        before = draw(api, generator, WORDS, 10)
        return before, api.SetGeneratorOrdering(generator, 102), draw(api, generator, WORDS, 10)

    ours, theirs = both(101, program)
    assert ours == theirs and ours[1] == 0


@pytest.mark.parametrize(("engine", "ordering"), [(101, 101), (121, 103), (161, 101)])
def test_a_generator_that_goes_over_after_mixed_draws_is_where_curands_would_be(both, engine, ordering):
    def program(api, generator):
        pick = random.Random(engine)
        api.SetGeneratorOrdering(generator, ordering)
        draw(api, generator, UNIFORM, 50)
        api.SetPseudoRandomGeneratorSeed(generator, 77)
        for _ in range(12):
            draw(api, generator, pick.choice([WORDS, UNIFORM, NORMAL, NORMAL_DOUBLE]), pick.randrange(3000))
        return draw(api, generator, NORMAL, 8, sigma=-2), draw(api, generator, WORDS, 300_000)

    ours, theirs = both(engine, program)
    assert ours[0] == theirs[0] and ours[0][0] == 0
    assert np.array_equal(ours[1][1], theirs[1][1])


def test_draws_that_keep_changing_type_go_over_in_step(both):
    def program(api, generator):
        drawn = [draw(api, generator, call, 101) for _ in range(40) for call in (WORDS, UNIFORM)]
        # Whitecap's counts are not cuRAND's, so these show who is drawing.
        counts = np.zeros(50, np.uint32)
        return drawn, api.GeneratePoisson(generator, counts, 50, ctypes.c_double(30)), counts.tolist()

    ours, theirs = both(101, program)
    assert ours == theirs


def test_a_long_run_of_xorwow_on_the_host_goes_over_in_step(both):
    def program(api, generator):
        drawn, counts = [draw(api, generator, WORDS, 5001) for _ in range(8)], np.zeros(50, np.uint32)
        return drawn, api.GeneratePoisson(generator, counts, 50, ctypes.c_double(30)), counts.tolist()

    ours, theirs = both(101, program)
    assert ours == theirs


@pytest.mark.parametrize("mean", [0.1, 1999.9, 2000, 400_000])
def test_the_stream_goes_on_in_step_after_poisson_counts(both, mean):
    def program(api, generator):
        status = api.GeneratePoisson(generator, np.zeros(101, np.uint32), 101, ctypes.c_double(mean))
        return status, draw(api, generator, WORDS, 4200)

    ours, theirs = both(101, program)
    assert ours == theirs and ours[0] == 0


def test_tables_are_curands(dropin, real_curand):
    ours, theirs = longs(0), longs(0)
    assert dropin["curand"].GetDirectionVectors32(ours, 101) == real_curand.GetDirectionVectors32(theirs, 101) == 0
    assert ours[0] == theirs[0] != 0


MTGP32 = """
import ctypes, sys
for path in sys.argv[2:]: ctypes.CDLL(path)
api, generator, word = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p(), ctypes.c_uint()
assert api.curandCreateGeneratorHost(ctypes.byref(generator), 141) == 0
assert api.curandGenerate(generator, ctypes.byref(word), ctypes.c_size_t(1)) == 0
print(word.value)
"""


def test_curand_works_when_a_program_opens_it_by_its_path(whitecap_run, real_curand):
    """It calls its own curandGenerateSeeds, which the loader binds to the drop-in's."""
    wanted = draw(real_curand, real_curand.made_by("CreateGeneratorHost", 141), WORDS, 1)[1]
    assert whitecap_run(sys.executable, "-c", MTGP32, CURAND).stdout.split() == [str(*wanted)]


@pytest.mark.parametrize("way", ["runpath", "library path", "wheel", "loaded", "variable"])
def test_the_library_is_the_one_that_the_program_would_have_loaded(whitecap_run, tmp_path, way):
    folder = tmp_path / "site-packages/nvidia/curand/lib"
    folder.mkdir(parents=True)
    wanted = folder / "libcurand.so.10"
    wanted.symlink_to(CURAND)
    (tmp_path / "site-packages/extension.so").symlink_to(os.environ["STAND_IN"])
    script = [sys.executable, "-c", MTGP32, "libcurand.so.10"]
    words, environment = {
        "runpath": ([os.environ["VENDOR_PROGRAM"], "141"], {}),
        "library path": (script, {"LD_LIBRARY_PATH": str(folder)}),
        "wheel": ([*script, tmp_path / "site-packages/extension.so"], {}),
        "loaded": ([*script, wanted], {"LD_LIBRARY_PATH": str(CURAND.parent)}),
        "variable": ([*script, CURAND], {"WHITECAP_CURAND_LIBRARY": str(CURAND)}),
    }[way]
    result = whitecap_run("--report", *words, **{"LD_LIBRARY_PATH": "", "WHITECAP_DEVICE": "cpu"} | environment)
    assert result.returncode == 0, result.stderr
    assert f"calls that went to {CURAND if way in ('runpath', 'variable') else wanted}:" in result.stderr


@pytest.mark.parametrize("named", ["none", "/no/such/file", os.environ["DROPIN"] + "/libcurand.so.10"])
def test_without_the_library_a_call_fails_aloud(dropin, monkeypatch, capfd, named):
    monkeypatch.setenv("WHITECAP_CURAND_LIBRARY", named)
    assert dropin["curand"].CreateGeneratorHost(longs(0), 141) == 103
    message = capfd.readouterr().err
    assert "does not support MTGP32" in message and f"WHITECAP_CURAND_LIBRARY is {named}" in message

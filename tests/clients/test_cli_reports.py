"""`whitecap info`, `plan` and `check`."""

import math
import re
from pathlib import Path

import pytest


def last_line(text):
    return text.splitlines()[-1]


def test_info_names_every_back_end(program):
    text = program("info").lower()
    assert all(word in text for word in ["cpu", "cuda", "hip", "cache"])


def test_no_command_lists_the_commands(program):
    message = program.error()
    assert all(command in message for command in ["info", "check", "plan", "fft", "rand"])


def test_an_unknown_device_is_named(program):
    assert "tpu:0" in program.error("check", "--device", "tpu:0")


def test_a_cube_takes_two_passes_on_hopper(program):
    text = program("plan", "c2c", "f32", "128x128x128", "--target", "sm_90")
    assert last_line(text) == "2 passes, 0 bytes of workspace"


@pytest.mark.parametrize("kind", ["c2c", "r2c", "c2r"])
@pytest.mark.parametrize("precision", ["f32", "f64", "f16", "bf16"])
@pytest.mark.parametrize("options", ["", "--target gfx942 --batch 7 --in-place"])
def test_every_kind_and_precision_has_a_plan(program, kind, precision, options):
    text = program("plan", kind, precision, "9x35", *options.split())
    assert re.fullmatch(r"\d+ pass(es)?, \d+ bytes of workspace", last_line(text))


def test_each_cosine_and_sine_transform_has_its_own_kernel(program):
    kinds = [f"{family}{number}" for family in ("dct", "dst") for number in range(1, 5)]
    assert len({program("plan", kind, "f32", "6x10", "--target", "sm_90", "--source") for kind in kinds}) == 8


def test_source_comes_before_the_last_line(program):
    text = program("plan", "c2c", "f32", "64", "--target", "sm_90", "--source")
    assert "__global__" in text and last_line(text).endswith("bytes of workspace")


@pytest.mark.parametrize("target", ["sm_90", "cpu"])
@pytest.mark.parametrize("shape", ["12x10", "1048576"])
def test_the_steps_butterflies_multiply_to_the_size(program, shape, target):
    text = program("plan", "c2c", "f32", shape, "--target", target, "--steps")
    radices = re.findall(r"butterfly d\d+ -> d\d+, radix (\d+)", text)
    assert math.prod(map(int, radices)) == math.prod(map(int, shape.split("x")))
    assert text.count("steps of pass") == int(last_line(text).split()[0])


def test_the_ir_defines_each_value_before_its_use(program):
    text = program("plan", "r2c", "f64", "202", "--batch", 3, "--target", "sm_90", "--ir")
    assert all(word in text for word in ["f64", " = load b", " = fma ", "  store v", "barrier"])
    defined = set()
    for line in text.splitlines():
        name, _, rest = line.rpartition(" = ")
        assert set(re.findall(r"\bv\d+", rest)) <= defined, line
        defined.add(name.strip())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("c2c f32 0", "is not a shape"),
        ("c2c f32 8x", "is not a shape"),
        ("c2c f32 4294967296x4294967296", "limit"),
        ("c2c f32 8 --batch -1", "--batch"),
        ("c2c f32 8 --target z80", "z80"),
        ("c2c f8 8", "bf16"),
        ("dct f32 8", "r2c"),
    ],
)
def test_a_senseless_plan_is_named(program, options, message):
    assert message in program.error("plan", *options.split())


def test_the_self_test_passes_and_covers_every_kind(program):
    text = program("check")
    assert re.fullmatch(r"\d+ passed, 0 failed", last_line(text))
    assert all(word in text for word in ["c2c", "r2c", "c2r", "dct1", "dst4", "bf16", "mrg32k3a"])
    assert all(word in text for word in ["hooks", "convolution", "pipeline", "random field", "sobol", "choice"])

    header = (Path(__file__).parents[2] / "include/whitecap/random.h").read_text()
    kinds = re.search(r"enum whitecap_distribution_kind .*?}", header, re.S)[0]
    names = {name.lower().replace("_", "-") for name in re.findall(r"WHITECAP_(\w+) = ", kinds)}
    assert len(names) >= 10 and names <= set(text.split())


def test_the_self_test_fails_on_a_wrong_library(program, wrong_direction):
    result = program.run("check", env=wrong_direction)
    transforms = [line for line in result.stdout.decode().splitlines() if "bound" in line]
    assert result.returncode == 1 and transforms
    assert all(("FAILED" in line) == ("c2c" in line) for line in transforms)

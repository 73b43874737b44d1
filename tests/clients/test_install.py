"""An installed Whitecap serves projects outside the checkout, also after it has been moved."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "clients" / "examples"
CMAKE = os.environ["CMAKE_COMMAND"]


def run(*command, **environment):
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run(CMAKE, "--install", os.environ["WHITECAP_BUILD"], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_command_finds_the_installed_library(prefix):
    assert "cpu" in run(prefix / "bin/whitecap", "info")
    assert str(prefix) in run("ldd", prefix / "bin/whitecap")


def test_the_examples_build_through_find_package(prefix, tmp_path):
    source = shutil.copytree(EXAMPLES, tmp_path / "source")
    build = tmp_path / "build"
    run(CMAKE, "-S", source, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run(CMAKE, "--build", build, "--parallel", "1", "--target", "example_tone", "example_derivative")
    assert "bin 5" in run(build / "example_tone")
    assert "RMS error" in run(build / "example_derivative")


def test_a_c_program_builds_through_pkg_config(prefix, tmp_path):
    folder = next(prefix.rglob("whitecap.pc")).parent
    flags = run("pkg-config", "--cflags", "--libs", "whitecap", PKG_CONFIG_PATH=str(folder)).split()
    strict = [*os.environ["CFLAGS"].split(), "-std=c99", "-pedantic-errors"]
    run(os.environ["CC"], *strict, EXAMPLES / "tone.c", "-o", tmp_path / "tone", *flags, "-lm")
    assert "bin 5" in run(tmp_path / "tone", LD_LIBRARY_PATH=str(folder.parent))

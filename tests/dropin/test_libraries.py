"""The libraries can stand where the vendors' stood, and `whitecap run` puts them there."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from foreign import longs

NOT_SUPPORTED = {"cufft": 16, "cufft11": 16, "hipfft": 16, "curand": 103, "hiprand": 1000}


def exports(path):
    """With their versions."""
    lines = subprocess.check_output(["nm", "--dynamic", "--defined-only", path], text=True).splitlines()
    return {line.split()[-1] for line in lines if " A " not in line}


@pytest.mark.parametrize("name", ["cufft", "cufft11", "curand"])
def test_exports_are_nvidias(dropin, name):
    ours, theirs = exports(dropin[name].path), exports(os.environ[name.upper()])
    assert theirs <= ours
    of_other_releases = r"cufft(Device\w+|Description\w+|EnterCS|LeaveCS|MakePlanGuru64|XtSetDistribution)@@"
    assert all(re.match(of_other_releases, symbol) for symbol in ours - theirs)


def test_exports_include_hiprands(dropin):
    theirs = {name for name in exports(os.environ["HIPRAND"]) if name.startswith("hiprand")}
    assert theirs and theirs <= exports(dropin["hiprand"].path)


@pytest.mark.parametrize("name", NOT_SUPPORTED)
def test_the_soname_is_the_files_name(dropin, name):
    assert f"soname: [{dropin[name].path.name}]" in subprocess.check_output(
        ["readelf", "-d", dropin[name].path], text=True
    )


@pytest.mark.parametrize("name", NOT_SUPPORTED)
def test_the_preload_brings_no_cxx_library_into_the_program(dropin, name):
    assert "libstdc++" not in subprocess.check_output(["ldd", dropin[name].path], text=True)


@pytest.mark.parametrize("name", NOT_SUPPORTED)
def test_every_call_survives_null_arguments_and_says_what_it_lacks(dropin, name, capfd, alone):
    api = dropin[name]
    calls = {symbol.split("@")[0] for symbol in exports(api.path) if symbol.startswith(api.prefix)}
    lacking = set()
    for call in calls - {api.prefix + "GetVersion", api.prefix + "GetProperty"}:
        status = getattr(api, call.removeprefix(api.prefix))(*[0] * 14)
        if f"{call} returns {status}: Whitecap does not support" in capfd.readouterr().err:
            lacking.add(status)
    assert lacking == {NOT_SUPPORTED[name]}


@pytest.mark.parametrize(("name", "engine"), [("curand", 141), ("curand", 202), ("hiprand", 404), ("hiprand", 504)])
def test_an_engine_that_is_missing_is_refused_aloud(dropin, name, engine, capfd, alone):
    assert dropin[name].CreateGeneratorHost(longs(0), engine) == NOT_SUPPORTED[name]
    assert "does not support" in capfd.readouterr().err


@pytest.mark.parametrize("program", ["VENDOR_PROGRAM", "CUDA_12_PROGRAM"])
def test_an_unmodified_program_runs_on_whitecap(whitecap_run, program):
    result = whitecap_run(os.environ[program], WHITECAP_DEVICE="cpu", WHITECAP_LOG="1")
    assert result.returncode == 0, result.stderr
    words = [0x253D5E15, 0xD1F7605A, 0x8CE6F6F8, 0x4B79FF67]  # cuRAND's, for the seed 1234.
    assert [complex(number) for number in result.stdout.split()] == [*words, *np.fft.fft(words)]
    for line in ("curandGenerate returns 0", "cufftExecZ2Z returns 0", "launch c2c f64 4"):
        assert f"whitecap: {line}" in result.stderr


def test_a_program_that_opens_a_library_by_name_gets_whitecaps(whitecap_run):
    script = "import ctypes; ctypes.CDLL('libcufft.so.12').cufftXtSetGPUs()"
    assert "whitecap: cufftXtSetGPUs" in whitecap_run(sys.executable, "-c", script, WHITECAP_LOG="1").stderr


def test_a_device_that_cannot_be_opened_is_named(whitecap_run, alone):
    result = whitecap_run(os.environ["VENDOR_PROGRAM"], WHITECAP_DEVICE="abacus")
    assert result.returncode == 2
    assert "cufftPlan1d" in result.stderr and "abacus" in result.stderr


@pytest.mark.parametrize("separator", [[], ["--"]])
def test_the_programs_arguments_and_status_pass_unchanged(whitecap_run, separator):
    words = ["--help", "-h", "--version", "fft", "--", "++", "", "a b", "-xyz", "--a=b", "$(id)", "[1,2]", "run"]
    result = whitecap_run(*separator, "sh", "-c", 'printf "%s\n" "$@"; exit 42', "sh", *words)
    assert (result.stdout.splitlines(), result.returncode) == (words, 42)


def test_a_program_may_share_a_subcommands_name(whitecap_run, tmp_path):
    (tmp_path / "fft").symlink_to(shutil.which("bash"))
    assert whitecap_run("fft", "-c", "echo mine", PATH=str(tmp_path)).stdout == "mine\n"


def test_the_callers_preloads_stay_first(whitecap_run):
    assert whitecap_run("printenv", "LD_PRELOAD", LD_PRELOAD="libm.so.6").stdout.startswith("libm.so.6:/")


def test_a_program_built_with_a_sanitizer_runs(whitecap_run, tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 7; }")
    if subprocess.run(["cc", "-fsanitize=address", "main.c"], cwd=tmp_path).returncode != 0:
        pytest.skip("needs AddressSanitizer")
    result = whitecap_run(tmp_path / "a.out", ASAN_OPTIONS="detect_leaks=0")
    assert (result.returncode, result.stderr) == (7, "")
    assert whitecap_run("printenv", "ASAN_OPTIONS", ASAN_OPTIONS="exitcode=9").stdout.endswith(":exitcode=9\n")


def test_a_missing_program_is_an_error(whitecap_run):
    for words, cause in (
        ([], "PROGRAM is required"),
        (["--reprot", "true"], "no option --reprot"),
        (["no-such-program"], "cannot run no-such-program"),
    ):
        result = whitecap_run(*words)
        assert result.returncode > 0 and cause in result.stderr


def test_an_installed_tree_can_move_but_never_runs_a_program_without_the_preload(whitecap_run, tmp_path):
    install = [os.environ["CMAKE_COMMAND"], "--install", os.environ["WHITECAP_BUILD"], "--prefix", tmp_path / "first"]
    subprocess.run(install, check=True, capture_output=True)
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    loaded = whitecap_run("cat", "/proc/self/maps", command=prefix / "bin/whitecap").stdout
    assert {path.startswith(str(prefix)) for path in re.findall(r"\S+/lib(?:whitecap|cufft)\.so", loaded)} == {True}

    next(prefix.rglob("libcufft.so.12")).unlink()
    assert "libcufft.so.12 is missing" in whitecap_run("true", command=prefix / "bin/whitecap").stderr
    prefix = prefix.rename(tmp_path / "with space")
    assert "a space" in whitecap_run("true", command=prefix / "bin/whitecap").stderr

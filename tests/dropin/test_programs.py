"""On a GPU, each program in programs.cu prints the same statuses and results with and without `whitecap run`."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).with_name("programs.cu")
SERVED, FORWARDED = "transforms and draws that Whitecap ran", "calls that went to"


@pytest.fixture(scope="module")
def program(gpu, tmp_path_factory):
    if shutil.which("nvcc") is None:
        pytest.skip("needs nvcc")
    folder = tmp_path_factory.mktemp("programs")
    libraries = Path(os.environ["CUFFT"]).parent
    linking = [
        f"-L{libraries}",
        f"-Xlinker=-rpath={libraries}",
        "-l:libcufft.so.12",
        "-l:libcufftw.so.12",
        "-l:libcurand.so.10",
    ]
    for options in (
        ["-dc", "-fatbin", "-gencode=arch=compute_75,code=lto_75", "-o", "callback.fatbin"],
        [*linking, "-lcuda"],
    ):
        subprocess.run(["nvcc", SOURCE, *options], cwd=folder, check=True)
    return folder / "a.out"


@pytest.mark.parametrize(
    ("name", "sections"),
    [
        ("plain", {SERVED}),
        ("reset", {SERVED}),
        ("own_contexts", {SERVED}),
        ("guru", {FORWARDED}),
        ("callback", {FORWARDED}),
        ("late_callback", None),
        ("properties", {FORWARDED}),
        ("several_gpus", {FORWARDED}),
        ("strided_in_place", {FORWARDED}),
        ("strided_in_a_graph", {FORWARDED}),
        ("element_aligned", None),
        ("draws_in_a_graph", {SERVED, FORWARDED}),
        ("other_generators", {FORWARDED}),
    ],
)
def test_a_program_gives_the_vendors_answers(program, whitecap_run, monkeypatch, name, sections):
    monkeypatch.chdir(program.parent)
    wanted = np.array(subprocess.check_output([program, name], text=True).split(), float)
    result = whitecap_run("--report", program, name)
    print(result.stderr, wanted[:12])
    assert result.returncode == 0
    actual = np.array(result.stdout.split(), float)
    np.testing.assert_allclose(actual, wanted, rtol=0, atol=min(0.1, 2e-5 * abs(wanted).max()))
    assert sections in (None, {heading for heading in (SERVED, FORWARDED) if heading in result.stderr})

"""On a GPU, each program in programs.cu prints the same statuses and results with and without `whitecap run`."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).with_name("programs.cu")
SERVED, FORWARDED = "transforms and draws that Whitecap ran", "calls that went to"


@pytest.fixture(scope="module")
def built(gpu, tmp_path_factory):
    """The program, built against the cuFFT that a variable names."""

    @functools.cache
    def build(variable):
        if shutil.which("nvcc") is None or not os.path.exists(os.environ.get(variable, "")):
            pytest.skip(f"needs nvcc and {variable}")
        folder, cufft = tmp_path_factory.mktemp("programs"), Path(os.environ[variable])
        linking = ["-lcuda"]
        for library in (cufft, cufft.with_name(cufft.name.replace("fft", "fftw")), Path(os.environ["CURAND"])):
            linking += [f"-L{library.parent}", f"-Xlinker=-rpath={library.parent}", f"-l:{library.name}"]
        callback = [SOURCE.with_name("callback.cu"), "-dc", "-fatbin", "-gencode=arch=compute_75,code=lto_75"]
        for options in ([*callback, "-o", "callback.fatbin"], [SOURCE, *linking]):
            subprocess.run(["nvcc", f"-I{cufft.parent}/../include", *options], cwd=folder, check=True)
        return folder / "a.out"

    return build


# What each program's report must show. None leaves that to the version of cuFFT.
SECTIONS = {
    "plain": {SERVED},
    "reset": {SERVED},
    "own_contexts": {SERVED},
    "fftw_basic": {SERVED},
    "threads": {SERVED},
    "pinned_memory": {SERVED},
    "late_destruction": {SERVED},
    "strided_in_place": {SERVED},
    "strided_in_a_graph": {SERVED},
    "guru": {FORWARDED},
    "long_guru": {FORWARDED},
    "callback": {FORWARDED},
    "properties": {FORWARDED},
    "several_gpus": {FORWARDED},
    "other_generators": {SERVED, FORWARDED},
    "late_property": {SERVED, FORWARDED},
    "draws_in_a_graph": {SERVED, FORWARDED},
    "short_draws": {SERVED, FORWARDED},
    "late_callback": None,
    "element_aligned": None,
}
ON_CUDA_12 = ["plain", "own_contexts", "long_guru", "late_property"]


@pytest.mark.parametrize(
    ("cufft", "name"), [("CUFFT", name) for name in SECTIONS] + [("CUFFT11", name) for name in ON_CUDA_12]
)
def test_a_program_gives_the_vendors_answers(built, whitecap_run, monkeypatch, cufft, name):
    program = built(cufft)
    monkeypatch.chdir(program.parent)
    # cuFFT 12.0 itself fails to plan this length again after a reset.
    names = ["plain"] * 4 if name == "reset" else [name]
    wanted = np.array("".join(subprocess.check_output([program, each], text=True) for each in names).split(), float)
    result = whitecap_run("--report", program, name)
    print(result.stderr, wanted[:12])
    assert result.returncode == 0
    actual = np.array(result.stdout.split(), float)
    bound = min(0.1, 2e-5 * abs(wanted).max())
    if name in ("plain", "reset", "own_contexts", "late_property"):
        # Rounding errors follow the whole spectrum, whose root mean square is 300. The values printed are near 3.
        bound = 2e-6 * 300
    np.testing.assert_allclose(actual, wanted, rtol=0, atol=bound)
    assert SECTIONS[name] in (None, {heading for heading in (SERVED, FORWARDED) if heading in result.stderr})


def links_with(library, folder):
    source = folder / "empty.c"
    source.write_text("int main(void) { return 0; }")
    return shutil.which("nvcc") and subprocess.run(["nvcc", source, f"-l{library}"], cwd=folder).returncode == 0


@pytest.mark.parametrize("in_a_library", [False, True])
def test_a_legacy_callback_works_with_the_static_cufft(gpu, whitecap_run, tmp_path, in_a_library):
    """A shared library's calls to its own copy of cuFFT reach the drop-in. An executable's do not."""
    if not links_with("cufft_static", tmp_path):
        pytest.skip("needs nvcc and libcufft_static.a")
    options = ["-arch=native", "-rdc=true", "-lcufftw_static", "-lcufft_static", "-lculibos", "-lcurand", "-lcuda"]
    program, library = tmp_path / "program", tmp_path / "libprograms.so"
    if in_a_library:
        subprocess.run(["nvcc", SOURCE, *options, "-shared", "-Xcompiler=-fPIC", "-o", library], check=True)
        subprocess.run(["g++", library, "-o", program], check=True)
    else:
        subprocess.run(["nvcc", SOURCE, *options, "-o", program], check=True)
    wanted = subprocess.check_output([program, "late_callback"], text=True)
    assert wanted.startswith("0 0 0 0 ")
    result = whitecap_run("--report", program, "late_callback")
    assert (result.returncode, result.stdout) == (0, wanted), result.stderr
    assert (f"{FORWARDED} {library}" if in_a_library else "statically linked") in result.stderr


def test_a_capture_that_the_vendor_cannot_join_gives_new_values_at_each_replay(built, whitecap_run):
    numbers = np.array(whitecap_run(built("CUFFT"), "first_draw_in_a_graph").stdout.split(), float)
    statuses, values = numbers[numbers == numbers.round()], numbers[numbers != numbers.round()]
    assert statuses.tolist() == [0] * 6
    assert len(set(values)) == 2 * 24 and 0 < values.min() < 0.2 and 0.8 < values.max() < 1

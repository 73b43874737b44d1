"""Promises about the project as a whole: its layers and its exports."""

import graphlib
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = Path(os.environ["WHITECAP_LIBRARY"])
MAY_INCLUDE = {
    "include": {"whitecap"},
    "kernels": {"kernels", "whitecap"},
    "plan": {"plan", "kernels", "whitecap"},
    "rng": {"rng", "kernels", "whitecap"},
    "library": {"library", "plan", "kernels", "rng", "whitecap"},
    "clients": {"clients", "whitecap"},
}
# Lowest first: a subfolder includes only from those before it.
LAYERS = {
    "kernels": ["support", "ir", "fft", "backends", "checker", "cpu"],
    "plan": ["problem", "algorithms", "cost", "search", "pipeline", "fusion", "cpu"],
    "library": ["support", "compile", "device", "runtime", "backends", "fft", "tune", "pipeline", "random", "api"],
}


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_includes_run_one_way(folder):
    sources = [path for path in (ROOT / folder).rglob("*") if path.suffix in {".c", ".h", ".cpp", ".hpp", ".cu"}]
    assert sources
    forbidden = {*MAY_INCLUDE, "whitecap", "tests"} - MAY_INCLUDE[folder]
    for path in sources:
        included = set(re.findall(r'^#include ["<](?:\.\./)*(\w+)/', path.read_text(), re.M))
        assert not included & forbidden, path


@pytest.mark.parametrize("folder", LAYERS)
def test_includes_run_one_way_between_subfolders(folder):
    order = LAYERS[folder]
    below = {}
    for path in (ROOT / folder).glob("*/*.[ch]pp"):
        own = path.parent.name
        included = set(re.findall(rf'^#include "{folder}/(\w+)/', path.read_text(), re.M)) - {own}
        below.setdefault(own, set()).update(included)
        if own in order:
            assert not included & set(order[order.index(own) :]), path
    assert any(below.values())
    graphlib.TopologicalSorter(below).prepare()  # A subfolder that is not listed must still make no cycle.


def test_the_library_exports_exactly_its_c_api():
    headers = "".join(path.read_text() for path in (ROOT / "include/whitecap").glob("*.h"))
    declared = set(re.findall(r"^WHITECAP_API[^(;]*?(whitecap_\w+)\(", headers, re.M))
    listing = subprocess.run(["nm", "-D", "--defined-only", LIBRARY], capture_output=True, text=True, check=True)
    assert {line.split()[-1] for line in listing.stdout.splitlines()} == declared


def test_every_function_of_the_c_api_is_documented():
    headers = [*(ROOT / "include/whitecap").glob("*.h"), ROOT / "clients/mpi/include/whitecap/mpi.h"]
    for path in headers:
        assert not re.findall(r"(?<!\*/)\nWHITECAP_API[^(;]*?(whitecap_\w+)\(", path.read_text()), path


def test_mpi_programs_allow_the_librarys_threads():
    for path in [*(ROOT / "clients/mpi/examples").glob("*.c"), ROOT / "docs/distributed.md"]:
        assert re.findall(r"MPI_Init\w*\(.*", path.read_text()) == [
            "MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);"
        ], path

"""pip installs the package into a clean environment, where it works with no checkout in reach."""

import os
import shutil
import subprocess
import sys

import pytest
import whitecap
from support import ROOT

USE = f"""
import importlib.metadata, importlib.resources, numpy, sys, whitecap
assert whitecap.__file__.startswith(sys.prefix)
assert whitecap.__version__ == importlib.metadata.version("whitecap") == "{whitecap.__version__}"
assert (importlib.resources.files("whitecap") / "py.typed").is_file()
assert whitecap.fft.fft([1, 2, 3, 4]).tolist() == [10, -2 + 2j, -2, -2 - 2j]
assert whitecap.fuse(lambda x: 2 * whitecap.fft.fft(x).real)(numpy.ones(2)).tolist() == [4, 0]
assert whitecap.random.Generator(0).bits() == 0x6627E8D5
"""


@pytest.fixture
def run(tmp_path):
    """With ccache's base here, pip's builds reuse the objects that the checkout's own build compiled."""
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "LD_LIBRARY_PATH")}
    environment |= {"TMPDIR": str(tmp_path), "CCACHE_BASEDIR": str(tmp_path), "PIP_NO_COMPILE": "0"}
    environment.setdefault("CXX", "c++")
    return lambda *command: subprocess.run(command, cwd=tmp_path, env=environment, check=True)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_package_transforms_and_fills(tmp_path, run, way):
    source = tmp_path / "source"
    listed = subprocess.check_output(["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, source / name)

    if way == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--no-cache-dir", source)
        (requirement,) = tmp_path.glob("whitecap-*.whl")
    else:
        git = ["git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Snapshot"]):
            run(*git, *arguments)
        requirement = f"git+{source.as_uri()}"
    run(sys.executable, "-m", "venv", "clean")
    run("clean/bin/pip", "install", requirement)
    shutil.rmtree(source)
    run("clean/bin/python", "-I", "-c", USE)
    call = "import ctypes; exit(ctypes.CDLL('libcufft.so.11').cufftPlan1d(ctypes.byref(ctypes.c_int()), 8, 0x29, 1))"
    run("clean/bin/python", "-I", "-m", "whitecap", "run", "--report", "clean/bin/python", "-c", call)

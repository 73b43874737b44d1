"""Loads the drop-in libraries and the vendors' own side by side. CMakeLists.txt shows the variables that name them."""

import os
import subprocess
from pathlib import Path

import pytest
from foreign import Api, Device

DROPIN = Path(os.environ["DROPIN"])


@pytest.fixture(scope="session")
def device():
    return Device(DROPIN / "../../libwhitecap.so")


@pytest.fixture(scope="session")
def gpu(device):
    if not device.name.startswith("cuda"):
        pytest.skip("needs an NVIDIA GPU")
    return device


@pytest.fixture(scope="session")
def dropin():
    files = {"cufft": 12, "hipfft": 0, "curand": 10, "hiprand": 1}
    apis = {name: Api(DROPIN / f"lib{name}.so.{major}") for name, major in files.items()}
    return apis | {"cufft11": Api(DROPIN / "libcufft.so.11")}


@pytest.fixture
def alone(monkeypatch):
    """As on a machine with none of the vendors' libraries."""
    for name in ("CUFFT", "HIPFFT", "CURAND", "HIPRAND"):
        monkeypatch.setenv(f"WHITECAP_{name}_LIBRARY", "none")


@pytest.fixture(scope="session")
def real_cufft(gpu):
    return Api(Path(os.environ["CUFFT"]))


@pytest.fixture(scope="session")
def real_curand():
    return Api(Path(os.environ["CURAND"]))


@pytest.fixture
def whitecap_run():
    def run(*words, command=os.environ["WHITECAP_COMMAND"], **environment):
        return subprocess.run([command, "run", *words], capture_output=True, text=True, env=os.environ | environment)

    return run

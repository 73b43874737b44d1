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
    return {path.name[3:].split(".")[0]: Api(path) for path in DROPIN.glob("lib*")}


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


@pytest.fixture(scope="session", autouse=True)
def count_calls(dropin):
    yield
    print("\ncalls:", {name: api.calls for name, api in dropin.items()})

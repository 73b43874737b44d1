"""Runs a test once for each array package and device; those that this machine lacks are skipped."""

import importlib
import os

import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")


class Package:
    """Moves NumPy data to one package and device, and checks that results come back from there."""

    def __init__(self, name):
        self.name = name
        self.module = pytest.importorskip(name.partition("-")[0])
        self.mutable = name != "jax"
        if name == "torch-cuda" and not self.module.cuda.is_available():
            pytest.skip("PyTorch sees no GPU")
        if name == "jax":
            self.module.config.update("jax_enable_x64", True)
        self.like = self.put(np.zeros(1))

    def put(self, x):
        x = np.array(x)
        if self.name.startswith("torch"):
            return self.module.from_numpy(x).to(self.name.partition("-")[2])
        return self.module.numpy.asarray(x) if self.name == "jax" else self.module.asarray(x)

    def get(self, x):
        assert type(x) is type(self.like) and getattr(x, "device", None) == getattr(self.like, "device", None)
        if self.name.startswith("torch"):
            return x.numpy(force=True)
        return x.get() if self.name == "cupy" else np.asarray(x)


NAMES = ["numpy", "cupy", "torch-cpu", "torch-cuda", "jax"]


def pytest_configure():
    """A package that the caller has installed for these tests must not be skipped in silence."""
    for name in os.environ.get("WHITECAP_TEST_PACKAGES", "").split():
        importlib.import_module(name)


@pytest.fixture(params=NAMES)
def package(request):
    return Package(request.param)


@pytest.fixture(params=[name for name in NAMES if name != "jax"])
def mutable(request):
    return Package(request.param)


@pytest.fixture(params=["torch-cpu", "torch-cuda"])
def tensors(request):
    return Package(request.param)


@pytest.fixture
def jax():
    return Package("jax").module


@pytest.fixture(params=["cupy", "torch-cuda"])
def streamed(request):
    return Package(request.param)

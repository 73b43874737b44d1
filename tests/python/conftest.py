"""Runs a test once for each array package and device that this machine has."""

import importlib.util
import os

import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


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


NAMES = [
    name
    for name in ["numpy", "cupy", "torch-cpu", "torch-cuda", "jax"]
    if importlib.util.find_spec(name.partition("-")[0])
]


@pytest.fixture(params=NAMES)
def package(request):
    return Package(request.param)


@pytest.fixture(params=[name for name in NAMES if name != "jax"])
def mutable(request):
    return Package(request.param)


@pytest.fixture(params=["torch-cpu", "torch-cuda"])
def tensors(request):
    return Package(request.param)


@pytest.fixture(params=["cupy", "torch-cuda"])
def streamed(request):
    return Package(request.param)

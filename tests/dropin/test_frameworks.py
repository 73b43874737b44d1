"""Unmodified frameworks compute on Whitecap under `whitecap run`."""

import importlib.util
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["torch", "cupy", "jax"])
def test_a_framework_gets_right_transforms_from_whitecap(gpu, whitecap_run, name):
    if importlib.util.find_spec(name) is None:
        pytest.skip(f"needs {name}")
    script = Path(__file__).with_name("frameworks.py")
    result = whitecap_run(sys.executable, script, name, WHITECAP_LOG="1", XLA_PYTHON_CLIENT_PREALLOCATE="false")
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    for transform in ("c2c f32 1009", "c2c f64 60", "c2c f32 32x48x64", "r2c f64 ", "c2r f32 128"):
        assert f"whitecap: launch {transform}" in result.stderr

"""Tuning a fused function."""

import os
import subprocess
import sys
import types

import numpy as np
import pytest
import whitecap


@whitecap.fuse
def smooth(x, weights, scale):
    return scale * whitecap.fft.irfft(whitecap.fft.rfft(x) * weights)


def test_tuning_keeps_the_arguments_and_the_values(package):
    x, weights = np.random.default_rng(1).random((48, 6), "float32").T, np.linspace(1, 0, 25, dtype="float32")
    arguments = package.put(x.T).T, package.put(weights), 2.0
    result = smooth.tune(*arguments)
    on_cpu = "cpu" in str(arguments[0].device).lower()
    assert (result.seconds == 0) == on_cpu
    assert result.improved == (result.seconds < result.default_seconds)
    assert np.array_equal(package.get(arguments[0]), x)
    assert np.allclose(package.get(smooth(*arguments)), 2 * np.fft.irfft(np.fft.rfft(x) * weights), atol=1e-5)


def test_later_calls_follow_the_wisdom_that_tuning_leaves(tmp_path):
    """With a GPU's target the CPU interprets a GPU's passes, so it has something to tune."""
    wisdom = tmp_path / "wisdom"
    settings = {"WHITECAP_TARGET": "sm_75", "WHITECAP_WISDOM": str(wisdom), "WHITECAP_LOG": "1"}

    def log_of(call):
        code = f"import numpy, whitecap; f = whitecap.fuse(whitecap.fft.fft); x = numpy.ones((6, 4), 'F').T; {call}"
        return subprocess.run(
            [sys.executable, "-c", code], env=os.environ | settings, capture_output=True, check=True
        ).stderr

    assert b"final: the default plan" in log_of("f.tune(x)")
    wisdom.write_text(wisdom.read_text().replace("\nend", "\npass from a later release\nend"))
    assert b"skipped" in log_of("f(x)")
    assert b"skipped" not in log_of("f(x.copy())")


def test_tuning_needs_arrays():
    x = types.SimpleNamespace(shape=(6, 48), dtype=np.dtype("float32"))
    with pytest.raises(TypeError, match="cannot run on a SimpleNamespace"):
        smooth.tune(x, np.ones(25, "float32"), 2.0)

"""Runs the manual's examples, each on its own, and the spectrogram."""

import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.io import wavfile
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = {page.stem: re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S) for page in PAGES}
TUTORIAL = BLOCKS.pop("tutorial")
EXAMPLES = {f"{page}-{k}": code for page, blocks in BLOCKS.items() for k, code in enumerate(blocks)}


def run(code, names):
    for package in re.findall(r"^import (cupy|torch|jax)", code, re.M):
        pytest.importorskip(package)
    exec(code, names)


def test_the_manual_has_examples():
    assert len(EXAMPLES) >= 4


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_passes_its_own_checks(name):
    assert "assert" in EXAMPLES[name]
    run(EXAMPLES[name], {})


@pytest.mark.parametrize("blocks", [TUTORIAL[:-1], TUTORIAL], ids=["cpu", "gpu"])
def test_the_tutorial_runs_as_one_program(blocks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("".join(blocks), {})
    assert (tmp_path / "stars.png").read_bytes().startswith(b"\x89PNG")


def spectrogram(*arguments):
    command = [sys.executable, ROOT / "clients/examples/spectrogram.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("dtype", "amplitude", "zero", "options"),
    [("int16", 2**14, 0, []), ("uint8", 64, 128, []), ("float32", 0.5, 0, ["--gpu"])],
)
def test_the_spectrogram_finds_a_tone(tmp_path, dtype, amplitude, zero, options):
    if options:
        pytest.importorskip("cupy")
    time = np.arange(16000) / 8000
    tone = zero + amplitude * np.sin(2 * np.pi * 1000 * time) * np.exp(-((time - 1.504) ** 2))
    wavfile.write(tmp_path / "tone.wav", 8000, np.stack([tone, tone], axis=1).astype(dtype))
    result = spectrogram(tmp_path / "tone.wav", tmp_path / "tone.png", *options)
    hertz, seconds, level = map(float, re.findall(r"-?[\d.]+", result.stdout))
    assert (hertz, seconds, level) == (1000, pytest.approx(1.5, abs=0.1), pytest.approx(-6, abs=0.15))
    assert (tmp_path / "tone.png").read_bytes().startswith(b"\x89PNG")


def test_the_spectrogram_names_a_file_that_is_too_short(tmp_path):
    wavfile.write(tmp_path / "short.wav", 8000, np.zeros(100, "int16"))
    result = spectrogram(tmp_path / "short.wav", tmp_path / "short.png")
    assert result.returncode == 1 and "100 samples" in result.stderr

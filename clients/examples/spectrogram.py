"""Draws the spectrogram of a WAV file. The frames, window, transform and decibels are one pass over memory."""

import argparse
import importlib
from typing import Any

import numpy as np
import whitecap
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.io import wavfile


def read_mono(path: str) -> tuple[int, NDArray[np.float32]]:
    """The sample rate, and the mean of the channels with full scale at 1."""
    rate, samples = wavfile.read(path)
    signal = samples.astype(np.float32)
    if samples.dtype.kind != "f":
        signal /= 2 ** (8 * samples.itemsize - 1)
    if samples.dtype.kind == "u":
        signal -= 1
    return rate, signal.mean(axis=1) if signal.ndim == 2 else signal


@whitecap.fuse
def decibels(signal: Any, window: Any, hop: int) -> Any:
    """A row for each frame."""
    spectra = whitecap.signal.stft(signal, len(window), hop, window=window, center=False).T
    return 10 * np.log10(spectra.real**2 + spectra.imag**2 + 1e-20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wav")
    parser.add_argument("picture", help="the .png, .svg or .pdf file to write")
    parser.add_argument("--length", type=int, default=1024, help="samples in a frame (default: 1024)")
    parser.add_argument("--gpu", action="store_true", help="run on the GPU, with CuPy")
    arguments = parser.parse_args()
    length, hop = arguments.length, arguments.length // 4
    try:
        rate, signal = read_mono(arguments.wav)
        if not 4 <= length <= len(signal):
            raise ValueError(f"--length must be from 4 to the file's {len(signal)} samples")
        xp = importlib.import_module("cupy") if arguments.gpu else np
        window = np.hanning(length + 1)[:-1].astype(np.float32)
        levels = decibels(xp.asarray(signal), 2 * window / window.sum(), hop)  # A full-scale sine has 0 dB.
        levels = levels.get() if arguments.gpu else levels

        figure = Figure(figsize=(10, 5), layout="constrained")
        plot = figure.add_subplot(xlabel="Time (s)", ylabel="Frequency (Hz)")
        start = (length - hop) / 2 / rate
        extent = (start, start + len(levels) * hop / rate, 0, rate / 2)
        image = plot.imshow(levels.T, origin="lower", aspect="auto", extent=extent, vmin=-100, vmax=0)
        figure.colorbar(image, label="Level (dB of full scale)")
        figure.savefig(arguments.picture)
    except (ImportError, OSError, ValueError, whitecap.Error) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    frame, peak = np.unravel_index(levels.argmax(), levels.shape)
    seconds = (frame * hop + length / 2) / rate
    print(f"Loudest: {peak * rate / length:.0f} Hz at {seconds:.2f} s, {levels.max():.1f} dB")


if __name__ == "__main__":
    main()

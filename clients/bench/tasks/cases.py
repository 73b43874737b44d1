"""The sizes at which each task is measured, and the arrays that it is given."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import programs

Shape = tuple[int, ...]


class Input(NamedTuple):
    """Each real number is `offset` plus a uniform one between -`spread` and `spread`."""

    shape: Shape
    dtype: str = "float32"
    offset: float = 0.0
    spread: float = 1.0
    first: float | None = None  # If given, the first element.
    hermitian: bool = False  # Zero at both ends of the last axis. cuFFT's C2R is undefined unless they are symmetric.


class Problem(NamedTuple):
    program: Callable[..., Any]
    inputs: list[Input]
    gradient: Input | None = None  # Of the result. If given, the backward pass follows the forward one.


def complex_(*shape: int) -> Input:
    return Input(shape, "complex64")


def spectrum(*shape: int, spread: float = 1.0) -> Input:
    """Of a real array."""
    return Input(shape, "complex64", spread=spread, hermitian=True)


def positive(*shape: int) -> Input:
    return Input(shape, offset=1.0, spread=0.5)


def half(*shape: int) -> Shape:
    return (*shape[:-1], shape[-1] // 2 + 1)


def navier_stokes(n: int) -> Problem:
    return Problem(programs.navier_stokes, [spectrum(3, *half(n, n, n), spread=n**1.5)])


def vorticity(n: int) -> Problem:
    return Problem(programs.vorticity, [spectrum(*half(n, n), spread=50 * n)])


def poisson(n: int) -> Problem:
    return Problem(programs.poisson, [Input((n, n, n))])


def ewald(n: int) -> Problem:
    return Problem(programs.ewald, [Input((n, n, n)), positive(*half(n, n, n))])


def ptychography(count: int, n: int) -> Problem:
    return Problem(programs.ptychography, [complex_(count, n, n), complex_(n, n), positive(count, n, n)])


def split_step(count: int, n: int) -> Problem:
    return Problem(programs.split_step, [complex_(count, n, n), complex_(n, n)])


def angular_spectrum(count: int, n: int) -> Problem:
    return Problem(programs.angular_spectrum, [complex_(count, n, n), complex_(2 * n, 2 * n)])


def convolution(dtype: str, backward: bool, batch: int, channels: int, n: int) -> Problem:
    sequences = Input((batch, channels, n), dtype)
    inputs = [sequences] * 3 + [Input((channels, n), spread=n**-0.5), Input((channels, 1))]
    return Problem(programs.long_convolution, inputs, sequences if backward else None)


def phase_correlation(*shape: int) -> Problem:
    return Problem(programs.phase_correlation, [Input(shape)] * 2)


def richardson_lucy(*shape: int) -> Problem:
    otf = Input(half(*shape), "complex64", spread=0.1, first=1.0, hermitian=True)  # No blurred value is near 0.
    return Problem(programs.richardson_lucy, [positive(*shape), positive(*shape), otf])


def welch(channels: int, samples: int, n: int) -> Problem:
    return Problem(programs.welch, [Input((channels, samples), offset=0.25), positive(n)])


def stft(clips: int, samples: int, n: int, hop: int) -> Problem:
    return Problem(functools.partial(programs.stft, hop=hop), [Input((clips, samples)), positive(n)])


def istft(clips: int, samples: int, n: int, hop: int) -> Problem:
    spectra = spectrum(clips, *half(samples // hop + 1, n))
    return Problem(functools.partial(programs.istft, hop=hop), [spectra, positive(n)])


def lowest_modes(batch: int, channels: int, n: int, modes: int) -> Problem:
    return Problem(functools.partial(programs.lowest_modes, modes=modes), [Input((batch, channels, n, n))])


def from_modes(batch: int, channels: int, n: int, modes: int) -> Problem:
    return Problem(functools.partial(programs.from_modes, n=n), [spectrum(batch, channels, 2 * modes, modes)])


class Task(NamedTuple):
    title: str
    problem: Callable[..., Problem]
    sizes: str  # The arguments of `problem`, joined by "x": three sizes to measure, then a tiny one to try it out.


SEQUENCES = "32x768x1024 16x768x3000 8x768x8192 2x3x20"
CLIPS = "64x524288x1024x256 256x160000x400x160 32x1048576x2048x512 2x200x20x8"
LAYERS = "32x64x128x16 32x32x240x24 16x32x512x32 2x2x12x3"


def _convolution(title: str, dtype: str, backward: bool) -> Task:
    return Task(f"Gated long convolution, {title}", functools.partial(convolution, dtype, backward), SEQUENCES)


TASKS = {
    "navier-stokes": Task("3D Navier-Stokes right-hand side", navier_stokes, "256 192 128 12"),
    "vorticity": Task("2D vorticity step", vorticity, "4096 3072 2048 24"),
    "poisson": Task("3D Poisson solve", poisson, "256 384 512 12"),
    "ewald": Task("Particle-mesh Ewald step", ewald, "256 216 128 12"),
    "ptychography": Task("Ptychography update", ptychography, "2048x128 1024x192 512x256 3x12"),
    "split-step": Task("Split-step propagation", split_step, "64x512 8x1536 1x4096 2x12"),
    "angular-spectrum": Task("Padded angular spectrum", angular_spectrum, "32x512 8x1080 2x2048 2x12"),
    "convolution-f32": _convolution("f32", "float32", False),
    "convolution-bf16": _convolution("bf16", "bfloat16", False),
    "backward-f32": _convolution("f32, and its backward pass", "float32", True),
    "backward-bf16": _convolution("bf16, and its backward pass", "bfloat16", True),
    "phase-correlation": Task("Phase correlation", phase_correlation, "128x512x512 16x1080x1920 8x2048x2048 2x12x20"),
    "richardson-lucy": Task("Richardson-Lucy iteration", richardson_lucy, "128x256x256 96x480x480 256x512x512 6x8x12"),
    "welch": Task("Welch's spectrum", welch, "64x1048576x256 64x1000000x1000 16x4194304x4096 2x200x20"),
    "stft": Task("STFT", stft, CLIPS),
    "istft": Task("Inverse STFT", istft, CLIPS),
    "fourier-layer": Task("Fourier layer's truncated transform", lowest_modes, LAYERS),
    "fourier-inverse": Task("Fourier layer's padded inverse", from_modes, LAYERS),
}


class Case(NamedTuple):
    task: str
    size: str

    @property
    def name(self) -> str:
        return f"{self.task}-{self.size}"

    @property
    def problem(self) -> Problem:
        return TASKS[self.task].problem(*map(int, self.size.split("x")))


def rounds(tiny: bool) -> Iterator[list[Case]]:
    """Every task at its first size, then at its second and third."""
    for index in [3] if tiny else range(3):
        yield [Case(name, task.sizes.split()[index]) for name, task in TASKS.items()]

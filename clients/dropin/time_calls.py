"""Times short-lived plans and generators on the GPU. Run it plainly for NVIDIA's times, and under `whitecap run`."""

import statistics
import time
from collections.abc import Callable, Iterable
from functools import partial

import cupy
from cupy.cuda import cufft, curand

DATA = cupy.zeros(1 << 24, cupy.complex64)
RESULT = cupy.zeros_like(DATA)


def report(name: str, jobs: Iterable[Callable[[], object]]) -> None:
    times = []
    for job in jobs:
        start = time.perf_counter()
        job()
        cupy.cuda.runtime.deviceSynchronize()
        times.append(1e6 * (time.perf_counter() - start))
    first, *rest = times
    median, mean = statistics.median(rest), statistics.mean(rest)
    print(f"{name:<52} first {first:8.0f} us, then median {median:7.0f}, mean {mean:7.0f}")


def transform_once(length: int, kind: int, batch: int) -> None:
    cufft.Plan1d(length, kind, batch).fft(DATA, RESULT, cufft.CUFFT_FORWARD)


def transform_image_once(side: int) -> None:
    shape = (side, side)
    plan = cufft.PlanNd(shape, shape, 1, side**2, shape, 1, side**2, cufft.CUFFT_C2C, 1, "C", 1, None)
    plan.fft(DATA, RESULT, cufft.CUFFT_FORWARD)


def draw_once(seed: int) -> None:
    cupy.random.RandomState(seed).random_sample(1000)


def reseed_and_draw(generator: int, offset: int) -> None:
    curand.setGeneratorOffset(generator, offset)
    curand.generateUniform(generator, DATA.data.ptr, 1000)


def draw_in_turn(generator: int, count: int) -> None:
    curand.generateNormal(generator, DATA.data.ptr, count, 0, 1)
    curand.generateUniform(generator, DATA.data.ptr, count)


if __name__ == "__main__":
    c2c, r2c = cufft.CUFFT_C2C, cufft.CUFFT_R2C
    report("plan, run, destroy: C2C 1024, again", [partial(transform_once, 1024, c2c, 16)] * 30)
    report("plan, run, destroy: C2C 1024, new batches", (partial(transform_once, 1024, c2c, n) for n in range(17, 47)))
    report(
        "plan, run, destroy: C2C, new lengths from 1000",
        (partial(transform_once, n, c2c, 16) for n in range(1000, 1041)),
    )
    report(
        "plan, run, destroy: R2C, new lengths from 48000",
        (partial(transform_once, n, r2c, 4) for n in range(48000, 48021)),
    )
    report("plan, run, destroy: C2C, new squares from 500", (partial(transform_image_once, n) for n in range(500, 508)))
    report("a new RandomState and 1000 values", (partial(draw_once, seed) for seed in range(30)))
    reseeded = curand.createGenerator(curand.CURAND_RNG_PSEUDO_DEFAULT)
    report("a new offset and 1000 values", (partial(reseed_and_draw, reseeded, 1000 * n) for n in range(100)))
    report("10^7 more values", [partial(curand.generateUniform, reseeded, DATA.data.ptr, 10**7)] * 20)
    report("2^25 more values", [partial(curand.generateUniform, reseeded, DATA.data.ptr, 1 << 25)] * 20)
    report("2^25 Poisson counts", [partial(curand.generatePoisson, reseeded, DATA.data.ptr, 1 << 25, 10)] * 20)
    for values in (10_002, 1_000_002):
        made = curand.createGenerator(curand.CURAND_RNG_PSEUDO_DEFAULT)
        report(f"{values} normal, then as many uniform values", [partial(draw_in_turn, made, values)] * 2000)

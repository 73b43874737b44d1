"""Prints the host time of one small cached call on the GPU, beside the same work with each array package's own."""

import functools
import os
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import cupy
import torch
import whitecap

CALLS = 100  # Few enough that the GPU's queue never fills.
ROUNDS = 31

Work = Callable[[], Any]


def microseconds(work: Work) -> float:
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        work()
    return (time.perf_counter() - start) / CALLS * 1e6


def filtered(fft: Any, x: Any, weights: Any) -> Any:
    return fft.irfft(fft.rfft(x) * weights)


def with_gradient(function: Callable[[Any], Any], x: Any) -> Work:
    x = x.clone().requires_grad_()
    gradient = torch.ones_like(function(x))
    return lambda: torch.autograd.grad(function(x), x, gradient)


def replay(function: Callable[[Any], Any], x: Any) -> Work:
    function(x)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        function(x)
    return graph.replay  # type: ignore[no-any-return]


def cases(package: Any) -> Iterator[tuple[str, list[Work]]]:
    """Each has Whitecap's form and then the package's."""

    def ones(shape: tuple[int, ...], dtype: str) -> Any:
        return package.from_dlpack(cupy.ones(shape, dtype))

    for name, shape, dtype in [
        ("fft", (256,), "complex64"),
        ("ifft", (256,), "complex64"),
        ("rfft", (16, 1024), "float32"),
        ("fft2", (64, 64), "complex64"),
    ]:
        x = ones(shape, dtype)
        yield f"{name} {shape}", [functools.partial(getattr(fft, name), x) for fft in (whitecap.fft, package.fft)]

    x, weights = ones((16, 1024), "float32"), ones((513,), "complex64")
    rffts = [whitecap.fft.rfft, package.fft.rfft]
    filters: list[Any] = [
        whitecap.fuse(functools.partial(filtered, whitecap.fft)),
        functools.partial(filtered, package.fft),
    ]
    yield "fused filter", [functools.partial(function, x, weights) for function in filters]
    ours, theirs = whitecap.random.Generator(1), cupy.random.default_rng(1)
    for name, own in (("random", torch.rand), ("standard_normal", torch.randn)):
        draw = functools.partial(getattr(theirs, name), 256, "float32")
        yield (
            f"{name} (256,)",
            [
                functools.partial(getattr(ours, name), 256, "float32", like=x),
                functools.partial(own, 256, device=x.device) if package is torch else draw,
            ],
        )
    if package is torch:
        yield "fft and its gradient", [with_gradient(fft.fft, weights[:256]) for fft in (whitecap.fft, torch.fft)]
        yield "rfft and its gradient", [with_gradient(rfft, x) for rfft in rffts]
        yield (
            "fused filter and its gradient",
            [with_gradient(functools.partial(f, weights=weights), x) for f in filters],
        )
        yield "replay of rfft", [replay(rfft, x) for rfft in rffts]


def main() -> None:
    os.environ.setdefault("WHITECAP_COMPILE", "wait")
    print(f"{torch.cuda.get_device_name()}: median microseconds a call\npackage\tcall\twhitecap\town")
    for package in (cupy, torch):
        for name, forms in cases(package):
            rounds = [[microseconds(work) for work in forms] for _ in range(ROUNDS)]
            medians = (f"{statistics.median(times):.1f}" for times in zip(*rounds, strict=True))
            print(package.__name__, name, *medians, sep="\t", flush=True)


if __name__ == "__main__":
    main()

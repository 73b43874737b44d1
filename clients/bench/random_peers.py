"""Times whitecap.random beside NumPy's generator on one core, or beside CuPy's and cuRAND's: random_peers.py [cpu|gpu].

Each figure is the best of several runs, in microseconds, and includes allocating the result. On a GPU the
small draws are timed twice: in a loop of calls, and with a wait for each result. Only Whitecap checks parameters on
the device, so in the loop only it waits for anything.
"""

import ctypes
import importlib
import itertools
import math
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import whitecap

Call = Callable[[], object]
Case = tuple[str, Call, list[Call]]
"""A name, Whitecap's call, and the peer's ways to the same result, of which the fastest counts."""

BASIC: list[tuple[str, tuple[Any, ...]]] = [
    ("random", ()),
    ("normal", (0, 1)),
    ("exponential", (1,)),
    ("integers", (0, 1000)),
]
BASIC += [("poisson", (5,)), ("poisson", (1000,)), ("gamma", (2, 1))]
OTHERS: list[tuple[str, tuple[Any, ...]]] = [
    *((name, (0, 1)) for name in ("gumbel", "laplace", "logistic")),
    *((name, (3,)) for name in ("pareto", "power", "rayleigh", "weibull", "standard_t", "chisquare")),
    *(("beta", shapes) for shapes in ((2, 3), (0.5, 0.5))),
    *(("binomial", trials) for trials in ((20, 0.3), (1000, 0.3))),
    ("standard_cauchy", ()),
    ("triangular", (0, 1, 3)),
    ("f", (4, 9)),
    ("geometric", (0.2,)),
    ("negative_binomial", (5, 0.3)),
]


def best(call: Call, wait: Call, repeats: int) -> float:
    times = []
    for _ in range(6):
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        wait()
        times.append((time.perf_counter() - start) / repeats)
    return 1e6 * min(times[1:])


def peer_time(call: Call, wait: Call, repeats: int) -> float:
    try:
        return best(call, wait, repeats)
    except (AttributeError, TypeError, ValueError, NotImplementedError):  # This peer does not take these arguments.
        return math.inf


def same_call(label: str, ours: Any, peers: list[Any], like: Any, name: str, *args: Any, **keywords: Any) -> Case:
    def bound(source: Any, **more: Any) -> Call:
        method, all_keywords = getattr(source, name), keywords | more
        return lambda: method(*args, **all_keywords)

    placed = bound(ours) if like is None else bound(ours, like=like)
    return label, placed, [bound(peer) for peer in peers if hasattr(peer, name)]


def small_cases(xp: Any, peers: list[Any], like: Any) -> Iterator[Case]:
    """Their time is the host's."""
    ours, out = whitecap.random.Generator(1), xp.empty(1000)
    for name in ("random", "standard_normal", "standard_exponential"):
        yield same_call(f"1000 of {name} f32", ours, peers, like, name, 1000, dtype="float32")
        yield same_call(f"1000 of {name} into out", ours, peers, None, name, out=out)
    for name, arguments in BASIC:
        yield same_call(f"1000 of {name}{arguments}", ours, peers, like, name, *arguments, size=1000)


def small_parameter_cases(xp: Any, peers: list[Any], like: Any) -> Iterator[Case]:
    """Parameters on the device, which Whitecap checks before the call returns, and in lists."""
    ours, each, p = whitecap.random.Generator(1), xp.linspace(1, 9, 1000), xp.full(10, 0.1)
    arrays: list[tuple[Any, ...]] = [("gamma", each), ("beta", each, each), ("binomial", 20, each / 10)]
    for name, *arguments in [*arrays, ("geometric", each / 10), ("gumbel", each), ("weibull", each)]:
        yield same_call(f"1000 of {name} from an array", ours, peers, like, name, *arguments, size=1000)
    yield same_call("dirichlet of a list of 4", ours, peers, like, "dirichlet", [1.0, 2.0, 3.0, 4.0], 250)
    yield same_call("multinomial of a list of 4", ours, peers, like, "multinomial", 30, [0.25] * 4, 250)
    yield same_call("choice of 1000", ours, peers, like, "choice", 5000, 1000)
    yield same_call("choice of 1000, all different", ours, peers, like, "choice", 5000, 1000, False)
    yield same_call("choice of 1000 by 10 weights", ours, peers, like, "choice", 10, 1000, p=p)
    yield same_call("permutation of 1000 values", ours, peers, None, "permutation", each)


def array_cases(xp: Any, peers: list[Any], like: Any, n: int) -> Iterator[Case]:
    ours, shapes, p = whitecap.random.Generator(1), xp.linspace(1, 9, n), xp.linspace(0.1, 0.9, n)
    yield same_call("beta from arrays", ours, peers, like, "beta", shapes, shapes, size=n)
    yield same_call("geometric from an array", ours, peers, like, "geometric", p, size=n)


def waited_for(cases: Iterator[Case], wait: Call) -> Iterator[Case]:
    def and_wait(call: Call) -> Call:
        return lambda: (call(), wait())

    for name, ours, peers in cases:
        yield f"{name}, waited", and_wait(ours), [and_wait(call) for call in peers]


def large_cases(xp: Any, peers: list[Any], like: Any, n: int) -> Iterator[Case]:
    for engine in ("philox", "xorwow", "mrg32k3a"):
        ours = whitecap.random.Generator(1, engine)
        for name, arguments in BASIC if like is None or engine == "philox" else []:
            yield same_call(f"{engine} {name}{arguments}", ours, peers, like, name, *arguments, size=n)
    ours = whitecap.random.Generator(1)
    for name in ("random", "standard_normal", "standard_exponential"):
        yield same_call(f"{name} f32", ours, peers, like, name, size=n, dtype="float32")
    for name, parameters in OTHERS:
        yield same_call(f"{name}{parameters}", ours, peers, like, name, *parameters, size=n)
    for top in (10, 1000):
        yield same_call(f"poisson of means to {top}", ours, peers, like, "poisson", xp.linspace(0, top, n, dtype="f"))
    yield same_call("normal of means", ours, peers, like, "normal", xp.ones(n), 2.0, size=n)
    yield from array_cases(xp, peers, like, n)
    for d, first in ((3, 0.5), (8, 1.0), (1000, 0.1), (n // 16, 2.0)):
        yield same_call(f"dirichlet of {d}", ours, peers, like, "dirichlet", first + xp.arange(d) % 8, n // d)
    for d, trials in ((8, 30), (1000, 1000)):
        p = xp.full(d, 1 / d)
        yield same_call(f"multinomial of {d}", ours, peers, like, "multinomial", trials, p, max(n // (8 * d), 1))
    for d in (4, 24, 64, 256, 1024) if like is not None else (4, 64, 256):
        law = xp.ones(d), xp.eye(d) + 1
        yield same_call(f"multivariate_normal of {d}", ours, peers, like, "multivariate_normal", *law, n // d)
    count = min(n, 10**7)
    yield same_call(f"permutation of {count}", ours, peers, like, "permutation", count)
    for size in (1000, 10**6):
        p = xp.arange(size) / math.comb(size, 2)
        yield same_call(f"choice of {count} by {size} weights", ours, peers, like, "choice", size, count, p=p)


def sobol_cases(cupy: Any) -> Iterator[Case]:
    """A GiB of f32: uniform values beside a plain fill, and normal ones beside cuRAND's scrambled Sobol."""
    curand = importlib.import_module("cupy_backends.cuda.libs.curand")
    library = ctypes.CDLL("libcurand.so.10")
    generate = library.curandGenerateNormal  # CuPy's own wrapper refuses an odd count.
    generate.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_float, ctypes.c_float]
    memory = cupy.empty(2**28, "float32")

    def cases(d: int, fewer: int, order: str) -> Iterator[Case]:
        out = memory[: (memory.size // d - fewer) * d].reshape((-1, d), order=order)
        sobol, vendor = (
            whitecap.random.Sobol(d, seed=1),
            curand.createGenerator(curand.CURAND_RNG_QUASI_SCRAMBLED_SOBOL32),
        )
        library.curandSetQuasiRandomGeneratorDimensions(ctypes.c_void_p(vendor), d)
        plain = whitecap.random.Generator(1)
        yield (
            f"Sobol uniform, {out.shape}, {order}",
            lambda: sobol.reset().random(out=out),
            [lambda: plain.bits(out=memory.view("I"))],
        )
        yield (
            f"Sobol normal, {out.shape}, {order}",
            lambda: sobol.reset().normal(out=out),
            [lambda: generate(vendor, out.data.ptr, out.size, 0, 1)] if d <= 20000 else [],
        )

    for d, fewer, order in itertools.product((1, 3, 64, 365, 20000, 21201), (0, 1), "CF"):
        yield from cases(d, fewer, order)


def report(cases: Iterator[Case], wait: Call, repeats: int) -> None:
    for name, ours, peers in cases:
        own, peer = best(ours, wait, repeats), min((peer_time(call, wait, repeats) for call in peers), default=math.inf)
        print(f"{name:44} {own:10.2f} {peer:10.2f} {peer / own:7.2f}", flush=True)


def main(device: str) -> None:
    print(f"{'':44} {'whitecap':>10} {'peer':>10} {'ratio':>7}")
    ours = whitecap.random.Generator(1)
    if device == "cpu":
        peers = [np.random.default_rng(1)]
        report((same_call(f"one {name}{given}", ours, peers, None, name, *given) for name, given in BASIC), int, 2000)
        report(large_cases(np, peers, None, 2**19), int, 1)
        return
    cupy = importlib.import_module("cupy")
    warnings.simplefilter("ignore", FutureWarning)  # CuPy calls its multivariate_normal experimental.
    peers, like, wait = [cupy.random.default_rng(1), cupy.random], cupy.empty(0), cupy.cuda.Device().synchronize
    report(small_cases(cupy, peers, like), wait, 500)
    report(small_parameter_cases(cupy, peers, like), wait, 100)
    for cases in (small_cases, small_parameter_cases):
        report(waited_for(cases(cupy, peers, like), wait), wait, 100)
    report(sobol_cases(cupy), wait, 20)
    for n, repeats in ((2**10, 20), (2**14, 20), (2**18, 10), (2**24, 1)):
        print(f"{n} values")
        report(large_cases(cupy, peers, like, n), wait, repeats)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "cpu")

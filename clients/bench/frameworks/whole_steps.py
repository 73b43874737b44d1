"""Times whole steps in PyTorch and JAX, with Whitecap beside each framework's own FFT, and compares their results."""

import argparse
import math
import os
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

ROUNDS = 7
BATCH_SECONDS = 0.03


class Case(NamedTuple):
    model: str
    mode: str
    sizes: tuple[int, ...]
    small: tuple[int, ...]  # For a trial on the CPU.

    def __str__(self) -> str:
        return f"{self.model}\t{self.mode}\t{'x'.join(map(str, self.sizes))}"


CASES = [
    Case(model, mode, sizes, small)
    for model, sizes, small in [
        ("fourier_operator", (20, 32, 64, 12), (2, 2, 8, 2)),
        ("fourier_operator", (32, 64, 128, 16), (2, 3, 12, 3)),
        ("hyena", (8, 768, 8192), (2, 4, 32)),
        ("log_mel", (64, 30), (1, 1)),
    ]
    for mode in ("eager", "compiled")
] + [Case("solver_gradient", "jit", (32, 512, 8), (2, 8, 2))]


class Contender(NamedTuple):
    step: Callable[[], Any]
    wait: Callable[[Any], object]
    first: Any  # The first result, on the host.
    device: str

    def seconds(self, calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            self.step()
        self.wait(self.step())
        return (time.perf_counter() - start) / calls


def prepare(case: Case, ours: bool) -> Contender:
    if case.mode == "jit":
        import jax
        import jax_models

        step = getattr(jax_models, case.model)(ours, *case.sizes)
        return Contender(step, jax.block_until_ready, np.asarray(step()), jax.devices()[0].device_kind)
    import torch
    import torch_models

    def wrap(function: Any) -> Any:
        return torch.compile(function, fullgraph=True, dynamic=False) if case.mode == "compiled" else function

    torch.manual_seed(0)
    step = getattr(torch_models, case.model)(ours, wrap, *case.sizes)
    if torch_models.DEVICE == "cpu":
        return Contender(step, id, step().numpy(), "CPU")
    return Contender(step, lambda _: torch.cuda.synchronize(), step().cpu().numpy(), torch.cuda.get_device_name())


def measure(case: Case, ours: Contender, theirs: Contender) -> str:
    """One row. The two take turns, and each time is the median of its rounds."""
    calls = math.ceil(BATCH_SECONDS / min(x.seconds(2) for x in (ours, theirs, ours, theirs)))
    rounds = [[1e3 * x.seconds(calls) for x in (ours, theirs)] for _ in range(ROUNDS)]
    a, b = map(statistics.median, zip(*rounds, strict=True))
    difference = np.linalg.norm(ours.first - theirs.first) / np.linalg.norm(theirs.first)
    return f"{ours.device}\t{case}\t{a:.3f}\t{b:.3f}\t{b / a:.2f}\t{difference:.0e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the cases that have one of these as their model or mode")
    parser.add_argument("--small", action="store_true", help="use sizes that suit a trial on the CPU")
    options = parser.parse_args()
    os.environ.setdefault("WHITECAP_COMPILE", "wait")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    print("device\tmodel\tmode\tsizes\twhitecap ms\town ms\tspeed-up\tdifference")
    for case in CASES:
        if not options.words or {case.model, case.mode} & set(options.words):
            case = case._replace(sizes=case.small) if options.small else case
            print(measure(case, prepare(case, True), prepare(case, False)), flush=True)


if __name__ == "__main__":
    main()

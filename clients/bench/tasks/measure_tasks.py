"""Times whole spectral tasks with whitecap.fuse and with its peers, and checks that their results agree.

On a GPU the peers are jax.jit and torch.compile, and on the CPU NumPy with scipy.fft. Worker processes compile side by
side, and are then timed one at a time while the others wait.
"""

import argparse
import contextlib
import csv
import functools
import math
import multiprocessing
import os
import re
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import contenders
import numpy as np
import whitecap
from cases import Case, rounds
from contenders import Job
from packages import FUSED, Jax

PEERS = ("jax.jit", "torch.compile", "scipy.fft")
COLUMNS = ("device", "task", "size", "fused", "unfused", *PEERS, "by hand", "speed-up", "difference")
ENVIRONMENT = {
    "WHITECAP_COMPILE": "wait",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
}


def _serve(connection: Connection) -> None:
    with contextlib.suppress(EOFError):
        while True:
            request = connection.recv()
            try:
                connection.send(contenders.perform(*request))
            except Exception:
                traceback.print_exc()
                os._exit(1)  # After a fault, a GPU's context is of no more use.


class Worker:
    """A process that keeps what it has compiled. One that fails or takes too long is replaced."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self._start()

    def _start(self) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def ask(self, action: Callable[..., Any], job: Job) -> Any:
        """The action's result, or None."""
        with contextlib.suppress(EOFError, OSError):
            self.connection.send((action, job))
            if self.connection.poll(self.patience):
                return self.connection.recv()
        print(f"{job}: failed, or took over {self.patience} s", file=sys.stderr)
        self.process.kill()
        self._start()
        return None


def _compile(worker: Worker, queue: deque[Job], verbose: bool) -> dict[Job, tuple[Worker, Any]]:
    done = {}
    with contextlib.suppress(IndexError):
        while job := queue.popleft():
            start = time.perf_counter()
            done[job] = worker, worker.ask(contenders.sample, job)
            if verbose:
                print(f"{job}: first result after {time.perf_counter() - start:.1f} s", file=sys.stderr)
    return done


def _jobs(case: Case, options: argparse.Namespace) -> list[Job]:
    if options.device == "cpu" and not options.frameworks:
        problem = case.problem
        possible = not problem.gradient and all(spec.dtype != "bfloat16" for spec in problem.inputs)
        chosen = contenders.WITH_NUMPY * possible
    else:
        by_hand = options.device == "cuda" and case.task == "navier-stokes"
        chosen = contenders.WITH_FRAMEWORKS + [contenders.BY_HAND] * by_hand
    return [Job(case, contender, options.device) for contender in chosen]


def difference(samples: list[Any], expected: list[Any]) -> float:
    """The largest relative difference, in the 2-norm."""
    if [x.shape for x in samples] != [x.shape for x in expected]:
        return math.inf
    return float(np.max([np.linalg.norm(x - y) / np.linalg.norm(y) for x, y in zip(samples, expected, strict=True)]))


def _row(case: Case, compiled: dict[Job, tuple[Worker, Any]]) -> tuple[dict[str, str], bool]:
    """Times in microseconds, and whether all went well. A result that differs from the peer's gets no time."""
    row, seconds, samples = {"task": case.task, "size": case.size}, {}, {}
    for job, (worker, sample) in compiled.items():
        if sample is not None and (measured := worker.ask(contenders.measure, job)):
            seconds[job.contender.column], samples[job.contender.column] = measured, sample
            row["device"] = worker.ask(contenders.device_name, job)
    peer = min(seconds.keys() & PEERS, key=seconds.__getitem__, default=None)
    if peer is None:
        return row, False
    bound = 1e-2 if case.problem.inputs[0].dtype == "bfloat16" else 1e-4
    differences = {column: difference(sample, samples[peer]) for column, sample in samples.items()}
    for column, error in differences.items():
        if error < bound:
            row[column] = f"{1e6 * seconds[column]:.1f}"
        else:
            print(f"{case.name}, {column}: differs from {peer} by {error:.1e}", file=sys.stderr)
    if "fused" in row:
        row |= {"speed-up": f"{seconds[peer] / seconds['fused']:.2f}", "difference": f"{differences['fused']:.0e}"}
    return row, all(job.contender.column in row for job in compiled)


def _rows(chosen: list[list[Case]], options: argparse.Namespace) -> Iterator[tuple[dict[str, str], bool]]:
    """JAX has workers of its own, because it never gives memory back."""
    for_jax = max(1, options.workers * 3 // 10) if options.device == "cuda" or options.frameworks else 0
    workers = [(Worker(options.patience), i < for_jax) for i in range(max(options.workers, for_jax + 1))]
    for cases in chosen:
        jobs = [job for case in cases for job in _jobs(case, options)]
        jobs.sort(key=lambda job: (not job.case.problem.gradient, job.contender.column == "fused"))  # Slowest first.
        queues = {jax: deque(job for job in jobs if (job.contender.package is Jax) == jax) for jax in (False, True)}
        with ThreadPoolExecutor(len(workers)) as threads:
            futures = [threads.submit(_compile, worker, queues[jax], options.verbose) for worker, jax in workers]
        compiled = {job: outcome for future in futures for job, outcome in future.result().items()}
        for case in cases:
            if outcomes := {job: outcome for job, outcome in compiled.items() if job.case == case}:
                yield _row(case, outcomes)


def _save(case: Case, folder: Path) -> None:
    problem = case.problem
    arrays = [SimpleNamespace(shape=spec.shape, dtype=spec.dtype) for spec in problem.inputs]
    fused = whitecap.fuse(functools.partial(problem.program, FUSED))
    pipeline = fused._traced((arrays, {}, []), arrays).program.pipeline
    if problem.gradient:
        pipeline = pipeline.vjp([True] * len(problem.inputs), [True])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{case.name}.txt").write_text(pipeline.save())


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--filter", type=re.compile, default="", help="a regular expression for cases: poisson-256")
    parser.add_argument("--tsv", type=Path, help="also write the rows to this file, each as soon as it is measured")
    parser.add_argument("--workers", type=int, default=2, help="processes that compile, each with up to 6 GB of arrays")
    parser.add_argument("--patience", type=float, default=300, help="seconds after which a worker is given up")
    parser.add_argument("--frameworks", action="store_true", help="JAX and PyTorch are the peers on the CPU too")
    parser.add_argument("--tiny", action="store_true", help="one tiny size for each task, to try the benchmark out")
    parser.add_argument("--pipelines", type=Path, help="only save each case's pipeline, as text, in this folder")
    parser.add_argument("--verbose", action="store_true", help="print how long each first result takes")
    return parser.parse_args()


def main() -> None:
    options = _options()
    chosen = [[case for case in cases if options.filter.search(case.name)] for cases in rounds(options.tiny)]
    if not any(chosen):
        sys.exit(f"no case matches {options.filter.pattern}")
    if options.pipelines:
        for case in (case for cases in chosen for case in cases):
            _save(case, options.pipelines)
        return
    os.environ.update(ENVIRONMENT)
    failed = []
    with open(options.tsv or os.devnull, "w") as file:
        writers = [csv.DictWriter(to, COLUMNS, delimiter="\t", lineterminator="\n") for to in (file, sys.stdout)]
        for writer in writers:
            writer.writeheader()
        for row, passed in _rows(chosen, options):
            for writer in writers:
                writer.writerow(row)
            file.flush()
            failed += [] if passed else [f"{row['task']}-{row['size']}"]
    if failed:
        sys.exit(f"failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()

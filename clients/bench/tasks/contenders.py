"""The ways to run a task, and what a worker process does with one: compile it, sample its results, and time it."""

import functools
import importlib
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import whitecap
from cases import Case, Input, Problem
from packages import FUSED, Function, Jax, NumPy, Torch
from programs import Array

SAMPLE_STRIDE = 1009  # A prime, so that the sample meets every position along the short axes.
BATCH_SECONDS = 0.008
LONG_SECONDS = 0.25


def _completed(package: NumPy, problem: Problem, function: Function) -> Function:
    return package.with_backward(function) if problem.gradient else function


def _fused(package: NumPy, problem: Problem) -> Function:
    return _completed(package, problem, whitecap.fuse(functools.partial(problem.program, FUSED)))


def _plain(package: NumPy, problem: Problem, fft: Any = None) -> Function:
    return _completed(package, problem, functools.partial(problem.program, package.namespace(fft)))


def _jit(package: Jax, problem: Problem) -> Any:
    return package.jax.jit(_plain(package, problem))


def _unfused(package: NumPy, problem: Problem) -> Function:
    return _plain(package, problem, whitecap.fft)


def _unfused_jit(package: Jax, problem: Problem) -> Any:
    """Whitecap's transforms one by one, with XLA's kernels between them."""
    return package.jax.jit(_unfused(package, problem))


def _compiled(package: Torch, problem: Problem) -> Function:
    importlib.import_module("torch._dynamo").config.recompile_limit = 64  # All cases share the wrapper's code.
    program = functools.partial(problem.program, package.namespace())
    return _completed(package, problem, package.torch.compile(program, fullgraph=True, dynamic=False))


def _by_hand(package: NumPy, problem: Problem) -> Any:
    return importlib.import_module("by_hand").navier_stokes


class Contender(NamedTuple):
    column: str
    package: Callable[[str], NumPy]
    build: Callable[[Any, Problem], Function]


WITH_FRAMEWORKS = [
    Contender("torch.compile", Torch, _compiled),
    Contender("jax.jit", Jax, _jit),
    Contender("fused", Torch, _fused),
    Contender("unfused", Jax, _unfused_jit),
]
WITH_NUMPY = [
    Contender("scipy.fft", NumPy, _plain),
    Contender("fused", NumPy, _fused),
    Contender("unfused", NumPy, _unfused),
]
BY_HAND = Contender("by hand", NumPy, _by_hand)


class Job(NamedTuple):
    case: Case
    contender: Contender
    device: str

    def __str__(self) -> str:
        return f"{self.case.name}, {self.contender.column}"


_functions: dict[str, Function] = {}


@functools.cache
def _package(kind: Callable[[str], NumPy], device: str) -> NumPy:
    return kind(device)


def _array(package: NumPy, spec: Input, seed: int, differentiable: bool) -> Array:
    """Whitecap's generator gives every worker the same values."""
    parts, like = 2 if spec.dtype == "complex64" else 1, package.plain.empty(0)
    bounds = spec.offset - spec.spread, spec.offset + spec.spread
    x = whitecap.random.Generator(seed).uniform(*bounds, parts * math.prod(spec.shape), dtype="float32", like=like)
    x = (x.view("complex64") if parts == 2 else x).reshape(spec.shape)
    if spec.hermitian:
        x[..., 0] = x[..., -1] = 0
    if spec.first is not None:
        x[(0,) * x.ndim] = spec.first
    package.wait()
    return package.from_plain(x, spec.dtype, differentiable)


def _call(job: Job, package: NumPy) -> Callable[[], Any]:
    problem = job.case.problem
    if str(job) not in _functions:
        _functions[str(job)] = job.contender.build(package, problem)
    arrays = [_array(package, spec, seed, bool(problem.gradient)) for seed, spec in enumerate(problem.inputs, 1)]
    gradient = [_array(package, problem.gradient, 0, False)] if problem.gradient else []
    return functools.partial(_functions[str(job)], *gradient, *arrays)


def sample(job: Job, package: NumPy) -> list[Any]:
    """For each result, evenly spaced elements, and then the norm of all."""
    results = _call(job, package)()
    package.wait(results)
    samples = []
    for result in results if isinstance(results, tuple) else [results]:
        x = package.plain.ravel(package.to_plain(result))
        for part in x[:: SAMPLE_STRIDE if x.size > 64 * SAMPLE_STRIDE else 1], package.plain.vdot(x, x).real ** 0.5:
            samples.append(np.array(part.tolist()))
    return samples


def measure(job: Job, package: NumPy) -> float:
    """Seconds for one call, in the best of five batches of calls that are queued back to back, or of two long calls."""
    call = _call(job, package)

    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            call()
        package.wait(call())
        return (time.perf_counter() - start) / calls

    first, second = batch(1), batch(1)
    best = min(first, second)
    if best < LONG_SECONDS:
        best = min(batch(math.ceil(BATCH_SECONDS / second)) for _ in range(5))
    del _functions[str(job)]
    return best


def device_name(job: Job, package: NumPy) -> str:
    if job.device == "cpu":
        with open("/proc/cpuinfo") as lines:
            return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), "CPU")
    return str(package.plain.cuda.runtime.getDeviceProperties(0)["name"].decode())


def perform(action: Callable[[Job, NumPy], Any], job: Job) -> Any:
    package = _package(job.contender.package, job.device)
    result = action(job, package)
    package.release()
    return result

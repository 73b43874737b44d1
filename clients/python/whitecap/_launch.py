"""Joins a plan to an array package: its memory, its stream, and on the CPU the means to interrupt a long call."""

import math
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from . import _native
from ._arrays import Array, Framework, Runner, Spec

T = TypeVar("T")

LONG = 2**21  # Elements. Below this a call is over within a second, and above it one more thread costs next to nothing.


def is_long(device: str, *shapes: Sequence[int]) -> bool:
    return device == "cpu" and any(math.prod(shape) >= LONG for shape in shapes)


def interruptible(work: Callable[..., T], *arguments: Any) -> T:
    """Waits for work on another thread, so that Ctrl-C is heard. Abandoned work keeps its arguments until it ends."""
    if threading.current_thread() is not threading.main_thread():
        return work(*arguments)
    results: list[T] = []
    errors: list[Exception] = []

    def serve() -> None:
        try:
            results.append(work(*arguments))
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=serve, name="whitecap", daemon=True)
    try:
        thread.start()
    except RuntimeError:  # The process is exiting, or may have no more threads.
        return work(*arguments)
    while thread.is_alive():
        thread.join(0.1)  # The signal may have gone to another thread, and then does not end the wait.
    if errors:
        raise errors.pop()
    return results.pop()


def _launch(
    executable: _native.Executable,
    framework: Framework,
    like: Array,
    device: str,
    outputs: Sequence[Spec],
    threads: int,
) -> _native.Launch:
    size = 0 if device == "cpu" else executable.workspace()
    return _native.Launch(
        executable,
        [framework.allocator(spec, like) for spec in outputs],
        framework.array_type,
        framework.address_reader(),
        framework.stream_reader(like),
        framework.workspace(size, like) if size else None,
        size,
        threads,
    )


def runner(
    executable: _native.Executable,
    framework: Framework,
    like: Array,
    device: str,
    outputs: Sequence[Spec],
    long: bool,
    threads: int = 0,
) -> Runner:
    """A function from operands to new outputs beside `like`, to which it keeps no reference."""
    launch = _launch(executable, framework, like, device, outputs, threads)
    if not long:
        return launch.run

    def run(operands: list[Any]) -> list[Array]:
        results = launch.allocate()
        interruptible(launch.write, operands, results)
        return results

    return run


def write(
    executable: _native.Executable, framework: Framework, operands: list[Array], out: Array, device: str, long: bool
) -> None:
    """Executes once. Only work on an array that the caller has not seen may be `long`, since it can be abandoned."""
    launch = _launch(executable, framework, out, device, (), 0)
    if long:
        interruptible(launch.write, operands, [out])
    else:
        launch.write(operands, [out])
    framework.written(out, device)

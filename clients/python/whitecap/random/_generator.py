"""The generator that users see, and the same stream as one of NumPy's bit generators."""

import threading
from typing import Any

import numpy as np

from .. import _native
from .._tracing import Value
from ._continuous import Continuous
from ._discrete import Discrete
from ._position import Engine
from ._sampling import Sampling
from ._seeds import FORKABLE, Seed


class Generator(Continuous, Discrete, Sampling):
    """A position in a random stream, with the methods of numpy.random.Generator.

    Each method fills `out`, which may be any strided view, or makes an array of the package and on the device of
    `like`, which is that of its array parameters or else NumPy's. One generator serves all devices and threads.

    If the seed or the stream is a CuPy, PyTorch or JAX array without axes, or a tracer, the position stays in such an
    array. Fills then give arrays beside it, and can be compiled, mapped and captured in graphs. Inside a fused
    function they may be its arguments, and uniform and normal values are then drawn in the pass that uses them.
    """

    def __new__(cls, seed: Any = None, engine: Any = None, stream: Any = None, *_: Any, **__: Any) -> "Generator":
        if cls is Generator and (isinstance(seed, Value) or isinstance(stream, Value)):
            from ._fused import FusedGenerator

            return object.__new__(FusedGenerator)
        if cls is Generator and (_is_device_scalar(seed) or _is_device_scalar(stream)):
            from ._on_arrays import ArrayGenerator

            return object.__new__(ArrayGenerator)
        return object.__new__(cls)

    @property
    def bit_generator(self) -> "BitGenerator":
        """Gives NumPy's and SciPy's samplers this generator's words, and moves it past them."""
        return BitGenerator(self)


def _is_device_scalar(x: Any) -> bool:
    scalar = getattr(x, "ndim", None) == 0 and not isinstance(x, (np.ndarray, np.generic))
    return scalar or type(x).__name__.endswith("Tracer")


class _Lock:
    """NumPy holds this around each draw, so its end is where a failure to give bits can be raised."""

    def __init__(self, bits: _native.NumPyBits) -> None:
        self._bits = bits
        self._lock = threading.RLock()
        FORKABLE.add(self)

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        return self._lock.acquire(blocking, timeout)

    def release(self, *_: object) -> None:
        try:
            self._bits.raise_error()
        finally:
            self._lock.release()

    __enter__ = acquire
    __exit__ = release

    def _after_fork(self) -> None:
        self._lock = threading.RLock()


class BitGenerator(np.random.BitGenerator):
    """For numpy.random.Generator(BitGenerator(seed)). Given a Generator as its seed, it shares that one's position."""

    def __init__(self, seed: "Seed | Generator" = None, engine: Engine = "philox", stream: int | None = None) -> None:
        self._generator = seed if isinstance(seed, Generator) else Generator(seed, engine, stream)
        super().__init__(self._generator.seed_seq)
        self._lock = _Lock(_native.NumPyBits(self._generator._host, self.capsule))

    @property
    def lock(self) -> Any:  # type: ignore[override]
        return self._lock

    @property
    def seed_seq(self) -> "np.random.SeedSequence":
        return self._generator.seed_seq

    @property  # type: ignore[override]
    def state(self) -> dict[str, str]:
        return {"bit_generator": "Whitecap", "state": self._generator.state}

    @state.setter
    def state(self, value: dict[str, str]) -> None:
        if not isinstance(value, dict) or value.get("bit_generator") != "Whitecap":
            raise ValueError("the state must be that of a whitecap.random.BitGenerator")
        self._generator.state = value["state"]

    def spawn(self, n_children: int) -> "list[BitGenerator]":
        return [type(self)(child) for child in self._generator.spawn(n_children)]

    def random_raw(self, size: Any = None, output: bool = True) -> Any:
        bits = self._generator.bits(size, "uint64")
        return bits if output else None

    def __reduce__(self) -> Any:
        return type(self), (self._generator,)

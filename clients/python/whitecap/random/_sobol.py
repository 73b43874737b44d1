"""Sobol's quasi-random points."""

import operator
import threading
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

from .. import _native
from .._arrays import Array, eager
from .._devices import context
from .._outputs import output_array
from ._arguments import KINDS, TYPES
from ._seeds import FORKABLE, Seed, fresh_seed, seed_words
from ._tracing import refuse_if_traced

Order = Literal["C", "F"]


@runtime_checkable
class Source(Protocol):
    def bytes(self, length: int) -> bytes: ...


SeedOrSource: TypeAlias = "Seed | Source"


class Sobol:
    """Points that cover the unit cube more evenly than random ones, best in runs of a power of two.

    Unscrambled, they equal scipy.stats.qmc.Sobol's. Scrambling is Owen's, by the seed; with none, it is new for each
    object and in each forked child. `bits` is 32 or 64, and the sequence has 2**bits points. Results have shape (n, d):
    they fill `out`, or a new array in that `order`, of the package and on the device of `like`.
    """

    def __init__(
        self,
        d: int,
        scramble: bool = True,
        seed: SeedOrSource = None,
        bits: int | None = 32,
        *,
        rng: SeedOrSource = None,
    ) -> None:
        """`rng` is SciPy's newer name for `seed`. A generator, NumPy's or Whitecap's, gives its next eight bytes."""
        if seed is not None and rng is not None:
            raise TypeError("give seed or rng, not both")
        seed = rng if seed is None else seed
        self.d, self.scramble = operator.index(d), bool(scramble)
        self.bits = 32 if bits is None else operator.index(bits)
        self.seed = 0
        self.num_generated = 0
        self._unseeded = seed is None
        self._lock = threading.Lock()
        if max(abs(self.d), abs(self.bits)) >= 2**31:
            raise ValueError(f"d is {self.d} and bits is {self.bits}, which is far out of range")
        self._queue("cpu", "uniform", "float64", 0, (0, 0), 0, 0)  # No points, for the library's checks.
        self.seed = int.from_bytes(seed.bytes(8), "little") if isinstance(seed, Source) else seed_words(seed)[0]
        FORKABLE.add(self)

    def random(
        self, n: int | None = None, *, dtype: Any = None, order: Order = "C", out: Array = None, like: Array = None
    ) -> Array:
        """The next n points, in [0, 1). By default, as many as `out` has rows, or one."""
        return self._draw("uniform", n, dtype, order, out, like)

    def random_base2(
        self, m: int, *, dtype: Any = None, order: Order = "C", out: Array = None, like: Array = None
    ) -> Array:
        """The next 2**m points."""
        if not 0 <= m <= self.bits:
            raise ValueError(f"m is {m}, not from 0 to {self.bits}")
        return self._draw("uniform", 1 << operator.index(m), dtype, order, out, like)

    def normal(
        self, n: int | None = None, *, dtype: Any = None, order: Order = "C", out: Array = None, like: Array = None
    ) -> Array:
        """The standard normal quantiles of the next n points, which are finite even for point 0."""
        return self._draw("normal", n, dtype, order, out, like)

    def fast_forward(self, n: int) -> "Sobol":
        """Skips n points, at no cost."""
        with self._lock:
            if not 0 <= operator.index(n) <= 2**self.bits - self.num_generated:
                hint = ": use bits=64" if n > 0 and self.bits == 32 else ""
                raise ValueError(f"cannot skip {n} points from number {self.num_generated} of 2**{self.bits}{hint}")
            self.num_generated += operator.index(n)
        return self

    def reset(self) -> "Sobol":
        """Goes back to point 0, with the same scrambling."""
        with self._lock:
            self.num_generated = 0
        return self

    def __reduce__(self) -> tuple[type["Sobol"], tuple[int, bool, int, int], dict[str, int]]:
        return type(self), (self.d, self.scramble, self.seed, self.bits), {"num_generated": self.num_generated}

    def __repr__(self) -> str:
        seed = f"seed={self.seed}" if self.scramble else "scramble=False"
        return f"<Sobol d={self.d} {seed} bits={self.bits} at point {self.num_generated}>"

    def _after_fork(self) -> None:
        self._lock = threading.Lock()
        if self._unseeded:
            self.seed = fresh_seed()

    @eager
    def _draw(self, kind: str, n: int | None, dtype: Any, order: Order, out: Array, like: Array) -> Array:
        refuse_if_traced()
        if order not in ("C", "F"):
            raise ValueError(f"order {order!r} is not 'C' or 'F'")
        if n is None:
            n = out.shape[0] if getattr(out, "shape", ()) else 1
        n = operator.index(n)
        step = -1 if order == "F" and out is None else 1
        framework, array = output_array((n, self.d)[::step], dtype, out, like, "float64")
        address, (device, name, _, strides) = framework.locate(array)
        if name not in ("float32", "float64"):
            raise TypeError(f"Sobol points must be float32 or float64, not {name}")
        if framework.capturing(array):
            raise ValueError("the stream is capturing, and each replay would repeat the same points")
        if strides == (0, 0) and n * self.d > 1:
            raise ValueError("the strides of out make its elements overlap")
        with self._lock:
            if self.num_generated + n > 2**64:
                raise ValueError(f"{n} points from number {self.num_generated} pass the end of the sequence")
            self._queue(device, kind, name, n, strides[::step], address, framework.stream(array))
            self.num_generated += n
        framework.written(array, device)
        return array if step == 1 else array.T

    def _queue(
        self, device: str, kind: str, dtype: str, n: int, strides: tuple[int, ...], address: int, stream: int
    ) -> None:
        first = self.num_generated % 2**64
        _native.fill_sobol(
            context(device),
            self.bits,
            self.scramble,
            self.seed,
            KINDS[kind],
            TYPES[dtype],
            first,
            n,
            self.d,
            strides,
            address,
            stream,
        )

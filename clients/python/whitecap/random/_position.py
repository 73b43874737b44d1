"""Where a generator stands: its seed, stream and offset, which all devices share."""

from typing import Any, Literal, TypeVar

import numpy as np

from .. import _native
from .._arrays import eager
from .._devices import context
from .._problems import word
from ._seeds import FORKABLE, Seed, fresh_seed, seed_words

Engine = Literal["philox", "xorwow", "mrg32k3a"]
Ordering = Literal["native", "curand", "curand-legacy", "rocrand"]
Self = TypeVar("Self", bound="Position")

ENGINES: list[Any] = _native.engine_names()
ORDERINGS: list[Any] = _native.ordering_names()


def number_of(what: str, name: str, names: list[str]) -> int:
    if name not in names:
        raise ValueError(f"{what} {name!r} is not one of {', '.join(names)}")
    return names.index(name)


class Position:
    @eager
    def __init__(
        self, seed: Seed = None, engine: Engine = "philox", stream: int | None = None, *, ordering: Ordering = "native"
    ) -> None:
        """With no seed, takes one from the operating system, and another in each forked child.

        A seed that is not a 64-bit integer also chooses the stream, unless one is given. `ordering` can reproduce a
        vendor's host API.
        """
        number, own_stream, self._sequence = seed_words(seed)
        if stream is None:
            stream = own_stream if ordering == "native" else 0
        elif stream != own_stream:
            self._sequence = None  # Each stream must spawn its own children.
        self._host = _native.Generator(
            context("cpu"),
            number_of("engine", engine, ENGINES),
            number_of("ordering", ordering, ORDERINGS),
            number,
            word(stream, "stream"),
        )
        self._handles = {"cpu": self._host}
        if seed is None:
            FORKABLE.add(self)

    @property
    def seed(self) -> int:
        return self._host.state()[2]

    @property
    def stream(self) -> int:
        """Which of the seed's independent sequences this is."""
        return self._host.state()[3]

    @property
    def offset(self) -> int:
        """The 32-bit words drawn so far: one for each value, or two if it has 64 bits."""
        return self._host.state()[4]

    @offset.setter
    def offset(self, offset: int) -> None:
        self._host.move(self.seed, word(offset, "offset"))

    @property
    def state(self) -> str:
        """The position as one line of text, in the format of whitecap_generator_save."""
        return self._host.save()

    @state.setter
    def state(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a state is the line of text that `state` gave, not {type(text).__name__}")
        before = self._host.state()[2:4]
        self._host.restore(text)
        FORKABLE.discard(self)
        if self._host.state()[2:4] != before:
            self._sequence = None

    @property
    def seed_seq(self) -> "np.random.SeedSequence":
        """What `spawn` draws its children's seeds from."""
        if self._sequence is None:
            seed, stream = self._host.state()[2:4]
            self._sequence = np.random.SeedSequence(seed + (stream << 64))
        return self._sequence

    def spawn(self: Self, n_children: int) -> list[Self]:
        """Independent generators, which are new at each call. It draws nothing from this one."""
        if n_children < 0:
            raise ValueError(f"n_children is {n_children}, which is negative")
        engine, ordering = self._host.state()[:2]
        children = self.seed_seq.spawn(n_children)
        return [type(self)(child, ENGINES[engine], ordering=ORDERINGS[ordering]) for child in children]

    def __reduce__(self) -> tuple[type["Position"], tuple[int], object]:
        return type(self), (0,), self.state if self._sequence is None else (self.state, self._sequence.state)

    def __setstate__(self, saved: str | tuple[str, dict[str, Any]]) -> None:
        self.state = saved if isinstance(saved, str) else saved[0]
        self._sequence = None if isinstance(saved, str) else np.random.SeedSequence(**saved[1])

    def __repr__(self) -> str:
        return f"<Generator {self.state.removesuffix(' end').partition('engine ')[2]}>"

    def _after_fork(self) -> None:
        self._sequence = None
        self._host.move(fresh_seed(), 0)

    def _on(self, device: str) -> _native.Generator:
        return self._handles.get(device) or self._handles.setdefault(device, self._host.share(context(device)))

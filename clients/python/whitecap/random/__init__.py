"""Random numbers that depend on engine, seed, stream and offset alone: the same bits on any device, in any language."""

from ._generator import BitGenerator, Generator
from ._sobol import Sobol

__all__ = ["BitGenerator", "Generator", "Sobol"]

for _public in (BitGenerator, Generator, Sobol):
    _public.__module__ = __name__  # Pickles name a class by its module.

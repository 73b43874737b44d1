"""Seeded random layouts, the planning calls that can state them, and their right results."""

import random
from dataclasses import dataclass

import numpy as np
from foreign import C2C, C2R, C_16BF, C_16F, C_32F, C_64F, R2C, R_16BF, R_16F, R_32F, R_64F, ints, longs

# The real and complex data types, and the largest relative error of either library.
PRECISIONS = {
    "f32": (R_32F, C_32F, 2e-6),
    "f64": (R_64F, C_64F, 4e-15),
    "f16": (R_16F, C_16F, 6e-3),
    "bf16": (R_16BF, C_16BF, 5e-2),
}


def stored(values, precision):
    if precision == "bf16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return values.astype("float" + precision[1:])


def loaded(values):
    return ((values.astype(np.uint32) << 16).view(np.float32) if values.dtype == np.uint16 else values).astype(float)


@dataclass
class Side:
    lengths: list
    complex: bool
    embed: list
    stride: int
    distance: int

    def starts(self, batch):
        """Where each element starts among the buffer's real numbers."""
        entry, *indices = np.indices([batch, *self.lengths])
        offset = 0
        for index, extent in zip(indices, self.embed, strict=True):
            offset = offset * extent + index
        return (entry * self.distance + offset * self.stride) * (2 if self.complex else 1)

    def read(self, buffer, batch):
        at, values = self.starts(batch), loaded(buffer)
        return values[at] + 1j * values[at + 1] if self.complex else values[at]


class Layout:
    def __init__(self, seed):
        pick = random.Random(seed)
        self.kind = pick.choice([C2C, R2C, C2R])
        self.precision = pick.choices(list(PRECISIONS), [8, 6, 1, 1])[0]
        self.narrow = self.precision in ("f16", "bf16")
        rank = pick.choice([1, 1, 2, 3])
        sizes = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16] + [17, 30, 37, 64] * (rank < 3)
        sizes += [100, 127, 243, 256, 1000, 1009, 4096, 65536] * (rank == 1)
        self.n = pick.choices([4, 8, 16] if self.narrow else sizes, k=rank)
        self.batch = pick.choice([1, 1, 2, 3]) if self.n[0] < 65536 else 1
        self.in_place = pick.random() < 0.35
        self.dense = self.narrow or pick.random() < 0.5
        self.input = self.side(pick, real=self.kind == R2C, may_overlap=self.kind != C2R)
        self.output = self.side(pick, real=self.kind == C2R, may_overlap=False)
        if self.in_place and self.kind == C2C:
            self.input = self.output

    def side(self, pick, real, may_overlap):
        half = self.n[-1] // 2 + 1
        lengths = self.n if real or self.kind == C2C else [*self.n[:-1], half]
        if self.dense or (self.in_place and self.kind != C2C):
            embed = [*lengths[:-1], 2 * half] if real and self.in_place else lengths
            return Side(lengths, not real, embed, 1, int(np.prod(embed)))
        embed = [max(1, length + pick.choice([0, 0, 1, 3, -may_overlap])) for length in lengths]
        if pick.random() < 0.3:
            return Side(lengths, not real, embed, self.batch, 1)
        stride = pick.choice([1, 1, 2, 3])
        return Side(lengths, not real, embed, stride, stride * int(np.prod(embed)) + pick.choice([0, 1, 6]))

    def __repr__(self):
        return repr(vars(self))

    def forms(self):
        """The families of calls that can plan it."""
        if self.narrow:
            return ["Xt"]
        basic = self.dense and (len(self.n) == 1 or self.batch == 1)
        return ["Many", "Many64", "Xt"] + [f"{len(self.n)}d"] * (2 * basic)

    def arguments(self, pick):
        """By the names in cufft.h. A dense layout's strides and distances are junk, which must be ignored."""
        real_type, complex_type, _ = PRECISIONS[self.precision]
        named = {"rank": len(self.n), "n": self.n, "batch": self.batch, "execution": complex_type}
        named["type"] = self.kind + 0x40 * (self.precision == "f64")
        for letter, side in (("i", self.input), ("o", self.output)):
            named[letter + "embed"] = None if self.dense else side.embed
            named[letter + "stride"] = pick.randrange(9) if self.dense else side.stride
            named[letter + "dist"] = pick.randrange(9) if self.dense else side.distance
            named[letter + "type"] = complex_type if side.complex else real_type
        return named

    def random_input(self, seed):
        """A buffer that is long enough for either side. Spectra are Hermitian, as cuFFT demands."""
        size = 2 + max(side.starts(self.batch).max() for side in (self.input, self.output))
        generator = np.random.default_rng(seed)
        buffer = generator.uniform(-1, 1, size)
        if self.kind == C2R:
            spectrum = np.fft.rfftn(generator.uniform(-1, 1, [self.batch, *self.n]), axes=self.axes(), norm="ortho")
            at = self.input.starts(self.batch)
            buffer[at], buffer[at + 1] = spectrum.real, spectrum.imag
        return stored(buffer, self.precision)

    def axes(self):
        return range(1, len(self.n) + 1)

    def transformed(self, buffer, direction):
        x = self.input.read(buffer, self.batch)
        if direction < 0:
            return (np.fft.rfftn if self.kind == R2C else np.fft.fftn)(x, self.n, self.axes())
        return (np.fft.irfftn if self.kind == C2R else np.fft.ifftn)(x, self.n, self.axes(), norm="forward")


def planning_call(api, verb, form, handle, named, work_size):
    """Plan, MakePlan, GetSize or Estimate in one of its forms. Plan's `handle` is the array that receives one."""
    first = [] if verb == "Estimate" else [handle]
    last = [] if verb == "Plan" else [work_size]
    if form.endswith("d"):
        batch = [named["batch"]] if form == "1d" else []
        return getattr(api, verb + form)(*first, *named["n"], named["type"], *batch, *last)
    array = ints if form == "Many" else longs
    value = {name: array(*given) if isinstance(given, list) else given for name, given in named.items()}
    parts = ["embed", "stride", "dist"] + ["type"] * (form == "Xt")
    layout = [value["rank"], value["n"], *(value[letter + part] for letter in "io" for part in parts)]
    if form == "Xt":
        return getattr(api, f"Xt{verb}Many")(handle, *layout, named["batch"], work_size, named["execution"])
    return getattr(api, verb + form)(*first, *layout, named["type"], named["batch"], *last)


def verbs_of(form):
    return ["MakePlan", "GetSize"] + ([] if form in ("Many64", "Xt") else ["Plan", "Estimate"])

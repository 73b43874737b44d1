"""A fused function follows each way in which what it reads from outside can change."""

import collections
import enum
import math
import types

import numpy as np
import pytest
from support import assert_close, noise
from whitecap import fuse

WINDOW, GAIN = np.arange(4.0), 2.0


class Mode(enum.Enum):
    LOW = 1
    HIGH = 2


class Wall:
    pass


class Table:
    def __init__(self, gain):
        self.entries = {"gain": gain}

    def __getitem__(self, key):
        return self.entries[key]

    def __rmul__(self, number):
        return number * self.entries["gain"]


def assert_follows(function, change, x):
    fused = fuse(function)
    before = fused(x)
    change()
    assert not np.allclose(before, function(x))
    assert_close(np.asarray(fused(x)), np.asarray(function(x)))


@pytest.mark.parametrize(
    ("read", "first", "second"),
    [
        (lambda s: 1 + (s.item is Mode.LOW), Mode.LOW, Mode.HIGH),
        (lambda s: 1 + isinstance(s.item, Wall), Wall(), Table(1)),
        (lambda s: s.item(0.5), math.sin, math.cos),
        (lambda s: len(s.item), b"a", b"ab"),
        (lambda s: sum(getattr(s, name, 1) for name in ("item", "absent")), 2, 3),
    ],
)
def test_another_object_takes_the_place(read, first, second):
    settings = types.SimpleNamespace(item=first)
    assert_follows(lambda x: x * read(settings), lambda: setattr(settings, "item", second), noise(4))


@pytest.mark.parametrize(
    ("item", "read", "change"),
    [
        ({"a"}, lambda item: 1 + ("b" in item), lambda item: item.add("b")),
        (collections.deque([1.0], 1), lambda item: item[-1], lambda item: item.append(2.0)),
        (Table(1.0), lambda item: item["gain"], lambda item: item.__init__(2.0)),
        (Table(1.0), lambda item: 3 * item, lambda item: item.__init__(2.0)),
        (
            collections.defaultdict(float, a=np.ones(4)),
            lambda item: item["a"] + item["b"],
            lambda item: item["a"].fill(2),
        ),
    ],
)
def test_an_object_changes(item, read, change):
    assert_follows(lambda x: x * read(item), lambda: change(item), noise(4))


def test_a_set_that_the_function_itself_fills_is_no_reason_to_trace_again():
    traces = set()
    fused = fuse(lambda x: traces.add(len(traces)) or x)
    for _ in range(3):
        fused(noise(4))
    assert traces == {0}


class Base:
    rate = 1.0

    def step(self, x):
        return x * self.rate * GAIN

    @staticmethod
    def windowed(x):
        return x * WINDOW


class Derived(Base):
    def step(self, x):
        return self.ramped(self.windowed(super().step(x)))

    def ramped(self, x):
        return x + np.arange(4.0)


def test_inherited_and_static_methods(monkeypatch):
    solver = Derived()
    assert_follows(solver.step, lambda: setattr(solver, "rate", 3.0), noise(4))
    assert_follows(solver.step, lambda: monkeypatch.setitem(globals(), "GAIN", 5.0), noise(4))
    assert_follows(solver.step, lambda: monkeypatch.setitem(globals(), "WINDOW", noise(4)), noise(4))


@pytest.mark.parametrize("compiled", [False, True])
def test_pytorchs_types_and_inherited_layers(compiled):
    torch = pytest.importorskip("torch")

    class Norm(torch.nn.LayerNorm):
        gain = 1.0

        def forward(self, x):
            return self.gain * super().forward(x)

    class Layer(Norm):
        def forward(self, x):
            return super().forward(x).to(self.stored)

    layer, x = Layer(4), torch.from_numpy(noise(4, "float32"))
    fused = fuse(layer)
    call = torch.compile(lambda x: fused(x), fullgraph=True, backend="aot_eager") if compiled else fused
    for name, value in [("stored", torch.float32), ("stored", torch.float64), ("eps", 0.5), ("gain", 2.0)]:
        setattr(layer, name, value)
        torch.testing.assert_close(call(x), layer(x), rtol=1e-5, atol=1e-5)

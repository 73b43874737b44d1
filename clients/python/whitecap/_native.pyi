"""The types of the module that native/*.cpp define."""

from collections.abc import Sequence

class Error(RuntimeError): ...

def version() -> str: ...
def info() -> str: ...
def next_fast_length(n: int, /) -> int: ...
def locate(array: object) -> tuple[int, tuple[str, str, tuple[int, ...], tuple[int, ...]]]: ...

class Context:
    def __init__(self, device: str, /) -> None: ...
    def trim(self) -> None: ...
    def synchronize(self, stream: int, /) -> None: ...

class Plan:
    def prepare(self) -> None: ...
    def describe(self) -> str: ...
    def execute(
        self,
        output: int,
        stream: int,
        input: int = 0,
        inverse: bool = False,
        scale: float = 1.0,
        filter: int = 0,
        load_data: int = 0,
        store_data: int = 0,
        seed: int = 0,
    ) -> None: ...

def plan_transform(
    context: Context,
    kind: str,
    precision: str,
    axes: Sequence[Sequence[int]],
    batch_axes: Sequence[Sequence[int]],
    input_lengths: Sequence[int],
    output_lengths: Sequence[int],
    load: str,
    store: str,
    samples: str,
    real_output: bool,
    /,
) -> Plan: ...
def plan_convolution(
    context: Context,
    mode: str,
    precision: str,
    complex: bool,
    axes: Sequence[Sequence[int]],
    batch_axes: Sequence[Sequence[int]],
    /,
) -> Plan: ...
def plan_field(
    context: Context,
    precision: str,
    shape: Sequence[int],
    box: Sequence[float],
    wavenumbers: Sequence[float],
    power: Sequence[float],
    /,
) -> Plan: ...
def engine_names() -> list[str]: ...
def ordering_names() -> list[str]: ...
def distribution_names() -> list[str]: ...

class Generator:
    def __init__(self, context: Context, engine: int, ordering: int, seed: int, stream: int, /) -> None: ...
    def share(self, context: Context, /) -> Generator: ...
    def save(self) -> str: ...
    def restore(self, text: str, /) -> None: ...
    def state(self) -> tuple[int, int, int, int, int]: ...
    def move(self, seed: int, offset: int, /) -> None: ...
    def fill(
        self,
        kind: int,
        type: int,
        output: int,
        stream: int,
        shape: Sequence[int],
        strides: Sequence[int],
        numbers: Sequence[float],
        bounds: Sequence[int],
        arrays: Sequence[tuple[int, int, int, Sequence[int]]],
        /,
    ) -> None: ...
    def real(self, kind: int, a: float, b: float = 0.0, c: float = 0.0) -> float: ...
    def count(self, kind: int, a: float, b: float = 0.0) -> int: ...
    def integer(self, low: int, high: int, /) -> int: ...
    def choice(
        self, size: int, weights: int, type: int, replace: bool, count: int, output: int, stream: int, /
    ) -> None: ...
    def permutations(self, length: int, rows: int, output: int, stream: int, /) -> None: ...
    def dirichlet(
        self, length: int, alpha: tuple[int, int, int], rows: int, type: int, output: int, stream: int, /
    ) -> None: ...
    def multinomial(
        self,
        length: int,
        trials: tuple[int, int, int],
        probabilities: tuple[int, int, int],
        rows: int,
        output: int,
        stream: int,
        /,
    ) -> None: ...
    def multivariate_normal(
        self,
        length: int,
        mean: int,
        covariance: int,
        tolerance: float,
        rows: int,
        type: int,
        output: int,
        stream: int,
        /,
    ) -> None: ...

class NumPyBits:
    def __init__(self, generator: Generator, capsule: object, /) -> None: ...
    def raise_error(self) -> None: ...

def fill_sobol(
    context: Context,
    bits: int,
    scrambled: bool,
    seed: int,
    kind: int,
    type: int,
    first: int,
    points: int,
    dimensions: int,
    strides: Sequence[int],
    output: int,
    stream: int,
    /,
) -> None: ...

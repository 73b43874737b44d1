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

class Generator:
    offset: int
    def __init__(self, context: Context, engine: str, ordering: str, seed: int, stream: int, /) -> None: ...
    @property
    def seed(self) -> int: ...
    @property
    def stream(self) -> int: ...
    def save(self) -> str: ...
    def restore(self, text: str, /) -> None: ...
    def fill(
        self,
        kind: str,
        type: str,
        output: int,
        stream: int,
        shape: Sequence[int],
        strides: Sequence[int],
        a: float = 0.0,
        b: float = 0.0,
        low: int = 0,
        high: int = 0,
        lambdas: int = 0,
        lambda_type: str = "float64",
    ) -> None: ...

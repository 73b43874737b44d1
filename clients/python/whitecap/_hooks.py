"""Gives a hook's `data` the type of the array behind it, so that the compiler refuses a hook that reads another."""

import re

from ._problems import REAL_OF

FLOATS = ("float32", "float64")
_C_TYPES = {"float32": "float", "float64": "double", "bool": "bool"}
_C_TYPES |= {f"{u}int{bits}": f"{u}int{bits}_t" for u in ("", "u") for bits in (8, 16, 32, 64)}

# One conversion and no other: it serves subscripts, and unlike a pointer it cannot be cast to a different type.
_TYPED = "struct Of{name} {{ {type}* first; __device__ operator {type}*() const {{ return first; }} }};"
# A plan is made before its data is given. This stands in until then, and lets any use of `data` compile.
_UNKNOWN = (
    "struct Of{name} : decltype(data) {{ __device__ real operator[](long long) const {{ return 0; }} "
    "__device__ real operator*() const {{ return 0; }} "
    "__device__ const Of{name}& operator+(long long) const {{ return *this; }} }};"
)


def reads_data(hook: str) -> bool:
    return re.search(r"\bdata\b", hook) is not None


def element_type(dtype: str, name: str) -> str:
    """What `data` points to: the parts of complex numbers, and float32 for 16-bit floats, which C lacks."""
    real = REAL_OF.get(dtype, dtype)
    if real in ("float16", "bfloat16"):
        return "float32"
    if real not in _C_TYPES:
        raise TypeError(f"{name} must hold numbers of at most 64 bits, not {dtype}")
    return real


def typed(hook: str, element: str | None) -> str:
    """The hook, with `data` pointing to elements of that type. Its lines keep their numbers."""
    if not reads_data(hook):
        return hook
    name = (element or "any").capitalize()
    declaration = _TYPED.format(name=name, type=_C_TYPES[element]) if element else _UNKNOWN.format(name=name)
    shadow = f"const Of{name} whitecap_data{{data}}; const Of{name} data = whitecap_data;"
    return f"{declaration} {shadow} {{\n#line 1\n{hook}\n}}"

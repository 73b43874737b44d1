"""The nested tuples, lists and dicts that a fused function takes and returns."""

from collections.abc import Callable, Iterable
from typing import Any


def mapped(function: Callable[[Any], Any], tree: Any) -> Any:
    """Applies a function to what is in them, except to None, truth values and strings."""
    if isinstance(tree, dict):
        return {name: mapped(function, item) for name, item in tree.items()}
    if isinstance(tree, tuple | list):
        items = [mapped(function, item) for item in tree]
        return tree._make(items) if hasattr(tree, "_make") else tuple(items) if isinstance(tree, tuple) else items
    return tree if tree is None or type(tree) in (bool, str) else function(tree)


def leaves_of(tree: Any) -> list[Any]:
    leaves: list[Any] = []
    mapped(leaves.append, tree)
    return leaves


def with_leaves(tree: Any, leaves: Iterable[Any]) -> Any:
    remaining = iter(leaves)
    return mapped(lambda _: next(remaining), tree)

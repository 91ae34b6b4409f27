"""The rules that the standard library's functions share, for their results' types and axes."""

from __future__ import annotations

from typing import Any

from ._brook import Type, built_in_type
from ._libraries import library_of
from ._types import type_from
from ._values import INTEGER_CODES

Shape = tuple[int, ...]


def chosen(type: Any, out: Any, default: Type) -> Type | None:
    """The type that was asked for. None leaves it to `out`."""
    if type is not None:
        return type_from(type)
    return default if out is None else None


def index_type(array: Any) -> Type:
    """For counts and positions."""
    library = library_of(array.__class__)
    return built_in_type(library.widest_integer() if library else "long")


def total_type(array: Any, own: Type) -> Type:
    """For sums and products, which widen integers as NumPy's do."""
    if own.name not in INTEGER_CODES:
        return own
    return built_in_type("u" * own.name.startswith("u") + index_type(array).name)


def with_extent(shape: Shape, axis: int, extent: int, function: str) -> Shape:
    if not -len(shape) <= axis < len(shape):
        raise ValueError(
            f"{function}(): 'axis' is {axis}, which is no axis of the shape {shape}"
        )
    extents = list(shape)
    extents[axis] = extent
    return tuple(extents)

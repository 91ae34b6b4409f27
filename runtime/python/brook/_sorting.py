"""The standard library: sorts, which are stable, and histograms."""

from __future__ import annotations

from typing import Any

from ._brook import LibraryCall
from ._results import chosen, index_type, with_extent
from ._values import plain


def sort(
    values: Any, axis: int = -1, *, descending: bool = False, out: Any = None
) -> Any:
    """Each line, sorted. A NaN is above every number."""
    call = LibraryCall("sort")
    call.output("out", out, *call.input("values", values))
    return call.run([int(bool(descending))], axis)


def sort_by_key(
    keys: Any, values: Any, axis: int = -1, *, descending: bool = False
) -> tuple[Any, Any]:
    """The sorted keys, and the values that have moved with them."""
    call = LibraryCall("sort_by_key")
    for type, shape in [call.input("keys", keys), call.input("values", values)]:
        call.output("out", None, type, shape)
    both: tuple[Any, Any] = call.run([int(bool(descending))], axis)
    return both


def argsort(
    keys: Any,
    axis: int = -1,
    *,
    descending: bool = False,
    type: Any = None,
    out: Any = None,
) -> Any:
    """The position in its line that each sorted key comes from."""
    call = LibraryCall("argsort")
    _, shape = call.input("keys", keys)
    call.output("out", out, chosen(type, out, index_type(keys)), shape)
    return call.run([int(bool(descending))], axis)


def histogram(
    values: Any,
    bins: int,
    range: tuple[float, float] | None = None,
    axis: int | None = None,
    *,
    type: Any = None,
    out: Any = None,
) -> Any:
    """The counts of equal bins over the range, or else of the integers from 0.

    With an axis, each line along it gets a histogram of its own.
    """
    call = LibraryCall("histogram")
    _, shape = call.input("values", values)
    shape = (bins,) if axis is None else with_extent(shape, axis, bins, "histogram")
    call.output("out", out, chosen(type, out, index_type(values)), shape)
    if range is None:
        return call.run(axis=axis)
    low, high = (plain(each, "histogram(): 'range'") for each in range)
    return call.run([low, high], axis)

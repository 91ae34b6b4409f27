"""The standard library: functions that select elements, or move them. All give copies."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ._brook import LibraryCall
from ._results import with_extent


def compact(values: Any, flags: Any, axis: int | None = None) -> Any:
    """The values whose flags are not zero, or with an axis the slices along it."""
    call = LibraryCall("compact")
    call.input("values", values)
    call.input("flags", flags)
    return call.run(axis=axis)


def gather(
    values: Any, indices: Any, axis: int | None = None, *, out: Any = None
) -> Any:
    """`values[indices]`, in row-major order or along an axis. Indices are clamped."""
    call = LibraryCall("gather")
    type, own = call.input("values", values)
    _, shape = call.input("indices", indices)
    if axis is not None and len(shape) == 1:
        shape = with_extent(own, axis, shape[0], "gather")
    call.output("out", out, type, shape)
    return call.run(axis=axis)


def scatter(values: Any, indices: Any, out: Any, axis: int | None = None) -> Any:
    """`out[indices] = values`. The last of equal indices wins, and one out of range is skipped."""
    call = LibraryCall("scatter")
    type, _ = call.input("values", values)
    call.input("indices", indices)
    call.output("out", out, type, None)
    return call.run(axis=axis)


def reshape(values: Any, shape: int | Sequence[int], *, out: Any = None) -> Any:
    """The same elements in row-major order. One extent may be -1, to take what is left."""
    call = LibraryCall("reshape")
    type, own = call.input("values", values)
    wanted = tuple(shape) if isinstance(shape, Sequence) else (shape,)
    if wanted.count(-1) == 1 and 0 not in wanted:
        left = math.prod(own) // -math.prod(wanted)
        wanted = with_extent(wanted, wanted.index(-1), left, "reshape")
    call.output("out", out, type, wanted)
    return call.run()


def _permute(values: Any, axes: Sequence[int] | None, out: Any) -> Any:
    call = LibraryCall("permute")
    type, shape = call.input("values", values)
    rank = len(shape)
    if axes is None and rank < 2:
        raise ValueError(
            f"transpose(): 'values' has the shape {shape}, with no two axes"
        )
    axes = [*range(rank - 2), -1, -2] if axes is None else axes
    order = [axis + rank if axis < 0 else axis for axis in axes]
    if sorted(order) != list(range(rank)):
        raise ValueError(f"permute(): {axes} is no order of the axes of {shape}")
    call.output("out", out, type, tuple(shape[axis] for axis in order))
    return call.run(order=order or [0])


def permute(values: Any, axes: Sequence[int], *, out: Any = None) -> Any:
    """Axis d of the result is axis `axes[d]` of the values."""
    return _permute(values, axes, out)


def transpose(values: Any, *, out: Any = None) -> Any:
    """Exchanges the last two axes."""
    return _permute(values, None, out)

"""The standard library: reductions.

Each goes along `axis`, which is one axis or several, or else along all. `keepdims` leaves those
in the result, with the extent 1. The result has the given `type`, or that of `out`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ._brook import LibraryCall, Type, built_in_type, reduced_shapes
from ._results import Shape, chosen, index_type, total_type

Axis = int | Sequence[int] | None


class Reduction(Protocol):
    def __call__(
        self,
        values: Any,
        axis: Axis = None,
        *,
        keepdims: bool = False,
        type: Any = None,
        out: Any = None,
    ) -> Any: ...


def _run(
    call: LibraryCall,
    shapes: tuple[Shape, Shape],
    keepdims: bool,
    type: Type | None,
    out: Any,
) -> Any:
    kept, dropped = shapes
    call.output("out", out, type, kept if keepdims else dropped, seen_as=kept)
    return call.run()


def _reduction(
    name: str, default_type: Callable[[Any, Type], Type], docstring: str
) -> Reduction:
    def reduce(
        values: Any,
        axis: Axis = None,
        *,
        keepdims: bool = False,
        type: Any = None,
        out: Any = None,
    ) -> Any:
        call = LibraryCall(name)
        own, shape = call.input("values", values)
        type = chosen(type, out, default_type(values, own))
        return _run(call, reduced_shapes(shape, axis, name), keepdims, type, out)

    reduce.__name__ = reduce.__qualname__ = name
    reduce.__doc__ = docstring
    return reduce


def _same(values: Any, own: Type) -> Type:
    return own


def _index(values: Any, own: Type) -> Type:
    return index_type(values)


def _bool(values: Any, own: Type) -> Type:
    return built_in_type("bool")


sum = _reduction("sum", total_type, "The sum, with the same bits on every device.")
product = _reduction("product", total_type, "The product.")
min = _reduction("min", _same, "The smallest value, ignoring NaNs.")
max = _reduction("max", _same, "The largest value, ignoring NaNs.")
argmin = _reduction("argmin", _index, "The row-major index of the first smallest.")
argmax = _reduction("argmax", _index, "The row-major index of the first largest.")
count = _reduction("count", _index, "How many values are not zero.")
any = _reduction("any", _bool, "Whether any value is not zero.")
all = _reduction("all", _bool, "Whether no value is zero.")


def dot(
    left: Any,
    right: Any,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    type: Any = None,
    out: Any = None,
) -> Any:
    """The sum of the products of two arrays of one shape."""
    call = LibraryCall("dot")
    own, shape = call.input("left", left)
    call.input("right", right)
    type = chosen(type, out, total_type(left, own))
    return _run(call, reduced_shapes(shape, axis, "dot"), keepdims, type, out)

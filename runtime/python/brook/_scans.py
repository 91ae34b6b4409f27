"""The standard library: scans."""

from __future__ import annotations

from typing import Any

from ._brook import LibraryCall
from ._generic import Generic
from ._kernel import Kernel
from ._results import chosen, total_type
from ._signature import Kind
from ._values import bytes_of

OPERATORS = ("plus", "times", "minimum", "maximum")  # As brook::Operator.
Operator = str | Kernel | Generic


def _scan(
    name: str, values: Any, op: Operator, axis: int, first: Any, type: Any, out: Any
) -> Any:
    call = LibraryCall(name)
    needs_first = name == "exclusive_scan" and not isinstance(op, str)
    if needs_first != (first is not None):
        raise TypeError(f"{name}() takes 'first' if, and only if, 'op' is a kernel")
    if op in OPERATORS:
        own, shape = call.input("values", values)
        default = total_type(values, own) if op in ("plus", "times") else own
        call.output("out", out, chosen(type, out, default), shape)
        return call.run([OPERATORS.index(op)], axis)
    kinds = [] if not hasattr(op, "_signature") else op._signature.parameters
    if isinstance(op, str) or [each.kind for each in kinds] != [
        Kind.INPUT,
        Kind.RESULT,
    ]:
        raise ValueError(
            f"{name}(): 'op' must be one of {', '.join(OPERATORS)}, "
            "or a reduction of one input with no constants"
        )
    kernel = op._instance_for(values)
    taken, given = kernel._types
    _, shape = call.input("values", values, taken)
    call.output("out", out, chosen(type, None, given), shape)
    start = bytes_of(first, given, f"{name}(): 'first'") if needs_first else b""
    return call.run(axis=axis, kernel=kernel._record, data=start)


def inclusive_scan(
    values: Any,
    op: Operator = "plus",
    axis: int = -1,
    *,
    type: Any = None,
    out: Any = None,
) -> Any:
    """Element i of each line becomes the elements up to i, joined by `op`.

    That is "plus", "times", "minimum", "maximum", or a `reduce` kernel.
    """
    return _scan("inclusive_scan", values, op, axis, None, type, out)


def exclusive_scan(
    values: Any,
    op: Operator = "plus",
    axis: int = -1,
    *,
    first: Any = None,
    type: Any = None,
    out: Any = None,
) -> Any:
    """The same without element i. Lines start from the identity, or for a kernel `first`."""
    return _scan("exclusive_scan", values, op, axis, first, type, out)

"""The standard library: matrix products and Fourier transforms."""

from __future__ import annotations

from typing import Any

from ._brook import LibraryCall, built_in_type
from ._results import chosen


def matrix_product(left: Any, right: Any, *, type: Any = None, out: Any = None) -> Any:
    """Multiplies the matrices in the last two axes. `right` may be a vector."""
    call = LibraryCall("matrix_product")
    own, rows = call.input("left", left)
    _, columns = call.input("right", right)
    shape = rows[:-1] + (columns[-1:] if len(columns) > 1 else ())
    call.output("out", out, chosen(type, out, own), shape)
    return call.run()


def _transform(name: str, values: Any, axis: int | None, out: Any) -> Any:
    call = LibraryCall(name)
    own, shape = call.input("values", values)
    type = built_in_type("complex128" if "double" in own.name else "complex64")
    call.output("out", out, type, shape)
    return call.run(axis=axis)


def fft(values: Any, axis: int = -1, *, out: Any = None) -> Any:
    """The Fourier transform of each line of real or complex numbers."""
    return _transform("fft", values, axis, out)


def inverse_fft(values: Any, axis: int = -1, *, out: Any = None) -> Any:
    """The inverse of `fft`, which divides by the length."""
    return _transform("inverse_fft", values, axis, out)


def fft2(values: Any, *, out: Any = None) -> Any:
    """The Fourier transform over the last two axes."""
    return _transform("fft2", values, None, out)


def inverse_fft2(values: Any, *, out: Any = None) -> Any:
    """The inverse of `fft2`."""
    return _transform("inverse_fft2", values, None, out)

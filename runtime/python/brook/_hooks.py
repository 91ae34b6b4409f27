"""The functions that the extension calls by name, for what is rare or needs NumPy."""

from __future__ import annotations

import sys
from typing import Any

from . import _devices, _stream, _types
from ._brook import DeviceHandle, StreamHandle, Type
from ._libraries import library_of
from ._stream import Stream, box_of
from ._types import dtype_of
from ._values import bytes_of

__all__ = ["Stream", "box_of", "bytes_of", "dtype_of", "library_of"]


def item_of(dtype: Any) -> tuple[str, bool] | None:
    """The scalar of a NumPy array, and whether it has complex numbers of that."""
    if not dtype.isnative or dtype.names:
        return None
    if dtype.name in _types.PART_OF_COMPLEX:
        return _types.PART_OF_COMPLEX[dtype.name], True
    scalar = _types.SCALAR_OF_DTYPE.get(dtype.name)
    return (scalar, False) if scalar else None


def struct_of(array: Any, subject: str) -> Type:
    return _types.struct_of(getattr(array, "dtype", "items"), subject)


def holds_struct(array: Any, type: Type) -> bool:
    dtype = getattr(array, "dtype", None)
    return bool(getattr(dtype, "names", None)) and dtype == dtype_of(type)


def why_unsuitable(array: Any, type: Type) -> str:
    if isinstance(array, StreamHandle):
        array = Stream._of(array)
    return _stream.why_unsuitable(array, type)


def current_device() -> DeviceHandle:
    return _devices.device()._handle


def flush_stdout() -> None:
    """Keeps a kernel's printf behind what Python has printed."""
    if sys.stdout:
        sys.stdout.flush()
